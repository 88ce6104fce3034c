"""Quality on real text."""

import itertools
import lzma

import pytest

import w2v
from w2v.analysis import evaluate_similarity


@pytest.fixture(scope="module")
def million_words(real_data):
    with lzma.open(real_data / "corpora" / "enwiki-100mb.txt.xz", "rt", encoding="utf-8") as file:
        prose = (line for line in file if not line.startswith(("<doc", "</doc")))
        return w2v.Corpus(itertools.islice(filter(None, map(w2v.preprocess_line, prose)), 19_000))


@pytest.fixture
def spearman(real_data):
    def score(model, name):
        return evaluate_similarity(model.vectors, real_data / "similarity" / name).spearman

    return score


def test_defaults_on_a_small_corpus(million_words, spearman):
    model = w2v.SkipGram(million_words, threads=1).train()
    assert spearman(model, "wordsim353-all.txt") >= 0.58
    assert spearman(model, "men.txt") >= 0.56


def test_hierarchical_softmax_learns_as_well_on_many_threads(million_words, spearman):
    one, many = (
        w2v.SkipGram(million_words, loss="hierarchical", epochs=2, threads=threads).train()
        for threads in (1, 16)
    )
    assert spearman(many, "men.txt") >= spearman(one, "men.txt") - 0.05
