"""The defaults, on real text."""

import itertools
import lzma

import w2v
from w2v.analysis import evaluate_similarity


def test_defaults_on_a_million_words_of_wikipedia(real_data):
    with lzma.open(real_data / "corpora" / "enwiki-100mb.txt.xz", "rt", encoding="utf-8") as file:
        prose = (line for line in file if not line.startswith(("<doc", "</doc")))
        sentences = itertools.islice(filter(None, map(w2v.preprocess_line, prose)), 19_000)
        vectors = w2v.SkipGram(sentences, threads=1).train().vectors
    similarity = real_data / "similarity"
    assert evaluate_similarity(vectors, similarity / "wordsim353-all.txt").spearman >= 0.58
    assert evaluate_similarity(vectors, similarity / "men.txt").spearman >= 0.56
