"""Quality on real text."""

import pytest

import w2v
from w2v.analysis import evaluate_similarity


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
