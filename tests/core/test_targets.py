"""The output rows of a prediction: sampled negatives, and paths in the Huffman tree."""

import heapq

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from tests.core.rig import make_trainer
from tests.training.rig import make_job
from w2v.training.losses import HuffmanTree
from w2v.training.weights import Weights


@pytest.mark.parametrize("exponent", [0.75, 1, 0, -0.5])
@pytest.mark.parametrize("scale", [1, 10**8], ids=["small counts", "counts past 32 bits"])
def test_negatives_fit_counts_to_the_exponent(exponent, scale):
    counts = scale * (5000 // np.arange(1, 301))
    [trainer] = make_job(counts, negative_rate=10_000, negative_exponent=exponent).trainers()

    drawn, random, centre = np.zeros(300), 1, 7
    for _ in range(40):
        rows, labels, random = trainer.targets(centre, random)
        assert (rows[0], labels[0], set(labels[1:])) == (centre, 1, {-1})
        drawn += np.bincount(rows[1:], minlength=300)
    assert drawn[centre] == 0
    drawn[centre] = 400_000 - drawn.sum()  # skipped, and not drawn again

    weights = counts.astype(float) ** exponent
    assert chisquare(drawn, 400_000 * weights / weights.sum()).pvalue > 0.001


def shortest_total_length(counts):
    heap, total = sorted(counts), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, joined)
        total += joined
    return total


@given(st.lists(st.integers(1, 9) | st.integers(1, 5_000_000_000), min_size=2, max_size=80))
def test_the_tree_is_an_optimal_prefix_code(counts):
    trainer = make_trainer(Weights(len(counts), 1), "portable", loss="hierarchical", counts=counts)
    paths = [trainer.targets(word, 0)[:2] for word in range(len(counts))]

    lengths = [len(rows) for rows, _ in paths]
    assert np.dot(counts, lengths) == shortest_total_length(counts)
    codes = {tuple(labels) for _, labels in paths}
    nodes = {(tuple(labels[:n]), row) for rows, labels in paths for n, row in enumerate(rows)}
    assert len(codes) == len(counts)
    assert codes.isdisjoint(prefix for prefix, _ in nodes)
    assert sorted(row for _, row in nodes) == list(range(len(counts) - 1))


def test_path_sums_add_up_the_words_below_each_node():
    trainer = make_trainer(Weights(40, 1), "portable", loss="hierarchical")
    values, expected = np.random.default_rng(0).random(40), np.zeros(40)
    for word, value in enumerate(values):
        expected[trainer.targets(word, 0)[0]] += value
    np.testing.assert_allclose(HuffmanTree.of(np.arange(40, 0, -1)).sums(values), expected)
