"""Counting beside training, on a small corpus and a larger one."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

import w2v
from benchmarks.running import Table, timed
from benchmarks.studies.material import WORD_SCORES, Material, means
from w2v.baselines import WordMatrix, cooccurrence, count_vectors, ppmi

Run = Callable[[], w2v.Vectors | WordMatrix]

_CANDIDATES = 30_000  # for the answer to an analogy


def methods(material: Material) -> Table:
    """The count models beside the trained ones.

    Each has its defaults, on the small corpus and on the whole. The time is from an encoded
    `Corpus`. Counts and PPMI are scored with all their columns, and the other vectors have 100
    dimensions. CBOW and skip-gram have the median time and the mean scores of the seeds.
    """
    yield "Words", "Method", "Seconds", *WORD_SCORES
    for size, lines in ("1M", material.small), ("16M", material.lines):
        for name, runs in _runs(w2v.Corpus(lines), material.seeds).items():
            seconds, scores = zip(*(_timed_and_scored(run, material) for run in runs), strict=True)
            yield size, name, f"{np.median(seconds):.1f}", *means(scores)


def _runs(corpus: w2v.Corpus, seeds: range) -> dict[str, Iterable[Run]]:
    def trained(kind: type[w2v.SkipGram | w2v.CBOW], seed: int) -> w2v.Vectors:
        return kind(corpus, seed=seed).train().vectors

    return {
        "Raw counts": [lambda: cooccurrence(corpus)],
        "PPMI": [lambda: ppmi(cooccurrence(corpus))],
        "PPMI with SVD": [lambda: count_vectors(corpus)],
        "The same, smoothing 0.75": [lambda: count_vectors(corpus, smoothing=0.75)],
        "LSA": [lambda: count_vectors(corpus, method="lsa")],
        "The same, TF-IDF": [lambda: count_vectors(corpus, method="lsa", weighting="tfidf")],
        "CBOW": [partial(trained, w2v.CBOW, seed) for seed in seeds],
        "Skip-gram": [partial(trained, w2v.SkipGram, seed) for seed in seeds],
    }


def _timed_and_scored(run: Run, material: Material) -> tuple[float, list[float]]:
    seconds, made = timed(run)
    if isinstance(made, WordMatrix):
        made = with_same_cosines(made, material.words_tested)
    return seconds, material.word_scores(made)


def with_same_cosines(table: WordMatrix, tested: set[str]) -> w2v.Vectors:
    """The whole rows would not fit in memory, and cutting columns lowers their scores.

    So a row is given in a basis of the tested words' rows, with one more value for the rest of its
    length. Every cosine to a tested word is then unchanged.
    """
    kept = [row for row, word in enumerate(table.words) if row < _CANDIDATES or word in tested]
    words, rows = [table.words[row] for row in kept], table.matrix[kept].astype(np.float64)
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    basis = np.flatnonzero(np.array([word in tested for word in words]) & (lengths > 0))
    products = (rows @ rows[basis].T).toarray() / lengths[basis]
    squares, axes = np.linalg.eigh(products[basis] / lengths[basis, None])
    inside = products @ (axes[:, squares > 1e-9] / np.sqrt(squares[squares > 1e-9]))
    outside = np.sqrt((lengths**2 - np.square(inside).sum(axis=1)).clip(min=0))
    return w2v.Vectors(words, np.column_stack([inside, outside]))
