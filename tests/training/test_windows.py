"""Subsampling, and the public functions that show it and a window."""

import math

import numpy as np
import pytest

import w2v
from tests.corpora import (
    two_topics,
)


def test_drop_probability_of_scalars_and_arrays():
    assert w2v.drop_probability(0.01, 1e-4) == pytest.approx(0.89)
    assert w2v.drop_probability(0.5, None) == 0
    chances = w2v.drop_probability(np.array([0, 1e-5, 2e-4, 4e-4, 1]), 1e-4)
    assert chances.tolist() == pytest.approx([0, 0, 0, 0.25, 0.9899])
    assert w2v.drop_probability(0.01, [0, 1e-4]).tolist() == pytest.approx([0, 0.89])
    with pytest.raises(ValueError, match="at least 0"):
        w2v.drop_probability(math.nan, 1e-4)


def test_retrieve_context():
    sentence = [10, 11, 12, 13, 14]
    assert w2v.retrieve_context(0, 2, sentence) == [11, 12]
    assert w2v.retrieve_context(4, 9, np.array(sentence)) == [10, 11, 12, 13]
    drawn = {tuple(w2v.retrieve_context(2, 2, sentence, dynamic_window=True)) for _ in range(100)}
    assert drawn == {(11, 13), (10, 11, 13, 14)}
    with pytest.raises(IndexError, match="position 5"):
        w2v.retrieve_context(5, 2, sentence)


def test_subsampling_thins_occurrences_anew_each_epoch():
    model = w2v.SkipGram(two_topics(2000), subsampling=1e-3, epochs=4).train()
    counts = np.array(list(model.word2count.values()))
    expected = counts @ (1 - w2v.drop_probability(counts / counts.sum(), 1e-3))
    trained = [epoch.words_trained for epoch in model.history]
    assert trained == pytest.approx([expected] * 4, rel=0.07)
    assert len(set(trained)) > 1
