"""Scoring an encoder on pairs of sentences."""

import numpy as np

from w2v._support.files import PathLike
from w2v.analysis import bootstrap
from w2v.analysis.evaluation import SimilarityScore
from w2v.analysis.sentences.encoder import SentenceEncoder
from w2v.formats.sentence_pairs import read_sentence_pairs
from w2v.vectors.search import unit_rows


def evaluate_sentences(encoder: SentenceEncoder, path: PathLike) -> SimilarityScore:
    """Spearman's correlation between cosines and the scores of a file of sentence pairs.

    If `encoder` is not fitted, a copy of it is fitted on the file's sentences, without the scores.
    Every pair is scored. One with a sentence of no known word has a cosine of 0, and is not
    counted in `covered`.
    """
    if not isinstance(encoder, SentenceEncoder):
        raise TypeError(f"expected a SentenceEncoder(vectors), not {type(encoder).__name__}")
    pairs = read_sentence_pairs(path)
    known = encoder._read([sentence for pair in pairs for sentence in pair[:2]])
    covered = int(known.lengths.reshape(-1, 2).all(axis=1).sum())
    cosines = np.zeros(len(pairs))
    if covered:
        encode = encoder._encode if encoder._is_fitted else encoder.__sklearn_clone__()._learn
        units = unit_rows(encode(known))
        cosines[:] = np.einsum("ij,ij->i", units[::2], units[1::2])
    statistic = bootstrap.spearman(cosines, np.array([pair.score for pair in pairs]))
    spearman = bootstrap.estimate(statistic, len(pairs))
    return SimilarityScore(spearman, covered, len(pairs))._of(pairs, cosines)
