"""Walks in C, against the exact chances of each step."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import binom

from tests.graphs import chances
from w2v._core.train import Walker

BIASES = 0.01, 0.25, 1, 4, 100


def random_weights(size, is_weighted, is_directed, seed=0):
    """Node 0 is a hub, and the last two are leaves of it."""
    random = np.random.default_rng(seed)
    weights = (random.random((size, size)) < 0.35).astype(np.float32)
    weights[-2:], weights[:, -2:] = 0, 0
    weights[0], weights[-1, 0] = 1, 1
    if is_weighted:
        weights *= np.exp(random.normal(size=weights.shape))
    np.fill_diagonal(weights, 0)
    return weights if is_directed else np.triu(weights) + np.triu(weights).T


def walk(weights, is_directed, numbers, length, **how):
    rows = csr_array(weights)
    values = None if (rows.data == 1).all() else rows.data
    walker = Walker(
        rows.indptr.astype(np.int64), rows.indices.astype(np.uint32), values, is_directed
    )
    starts = (numbers % len(weights)).astype(np.uint32)
    return walker.walk(starts, numbers, length, **{"p": 1, "q": 1, "seed": 0} | how)


def least_likely(weights, nodes, lengths, p, q):
    """The smallest binomial tail of any step's count, times the number of steps that may be."""
    size = len(weights)
    first = np.zeros((size, size))
    np.add.at(first, tuple(nodes[lengths > 1, :2].T), 1)
    triples = np.lib.stride_tricks.sliding_window_view(nodes, 3, axis=1)
    triples = triples[np.arange(triples.shape[1]) + 2 < lengths[:, None]]
    later = np.bincount(triples @ [size**2, size, 1], minlength=size**3).reshape(3 * [size])
    cases = [(first[v], weights[v] / weights[v].sum()) for v in np.flatnonzero(first.any(axis=1))]
    cases += [
        (later[t, v], chances(weights, t, v, p, q)) for t, v in np.argwhere(later.any(axis=2))
    ]
    counts, expected = map(np.array, zip(*cases, strict=True))
    totals, expected = counts.sum(axis=1, keepdims=True), expected.clip(max=1)
    tails = np.minimum(binom.cdf(counts, totals, expected), binom.sf(counts - 1, totals, expected))
    return tails.min() * 2 * np.count_nonzero(expected)


@pytest.mark.statistical
@pytest.mark.parametrize("is_directed", [False, True])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("p", BIASES)
def test_steps_have_the_second_order_chances(p, is_weighted, is_directed):
    weights = random_weights(14, is_weighted, is_directed)
    for q in BIASES:
        walks = walk(weights, is_directed, np.arange(50_000), 8, p=p, q=q)
        assert least_likely(weights, *walks, p, q) > 1e-4


@pytest.mark.statistical
@pytest.mark.parametrize(("p", "q"), [(4.8, 4), (4, 4.8)])
def test_that_check_sees_a_bias_that_is_a_fifth_off(p, q):
    weights = random_weights(14, True, False)
    assert least_likely(weights, *walk(weights, False, np.arange(50_000), 8, p=4, q=4), p, q) < 1e-4


biases = st.sampled_from([1e-30, 0.5, 1, 3, 1e30])


@given(st.integers(3, 40), st.booleans(), st.booleans(), biases, biases, st.integers(0, 2**64 - 1))
def test_a_walk_follows_edges_and_depends_only_on_its_number(
    size, is_weighted, is_directed, p, q, seed
):
    weights, how = random_weights(size, is_weighted, is_directed, seed), {"p": p, "q": q}
    nodes, lengths = walk(weights, is_directed, np.arange(50), 9, seed=seed, **how)
    for path in (row[:length] for row, length in zip(nodes, lengths, strict=True)):
        assert weights[path[:-1], path[1:]].all()
        assert len(path) == 9 or not weights[path[-1]].any()
    some = np.array([41, 3, 17])
    assert np.array_equal(walk(weights, is_directed, some, 9, seed=seed, **how)[0], nodes[some])


@pytest.mark.parametrize(("p", "q"), [(1e9, 1e9), (1e-9, 1e-9), (1e9, 1e-9)])
def test_a_hub_takes_no_scan_of_its_edges(p, q):
    """Or this would take 10^11 steps, and meet the time limit of every test."""
    leaves = 1_000_000
    offsets = np.append(0, leaves + np.arange(leaves + 1))
    targets = np.append(np.arange(1, leaves + 1), np.zeros(leaves)).astype(np.uint32)
    numbers = np.arange(1, 20_001)
    walker = Walker(offsets, targets, None, False)
    nodes, _ = walker.walk(numbers.astype(np.uint32), numbers, 12, p=p, q=q, seed=0)
    assert not nodes[:, 1::2].any()
    assert len(np.unique(nodes[:, 10])) > 19_000


@pytest.mark.parametrize(
    ("offsets", "targets", "weights"),
    [
        ([0, 2, 1], [1], None),
        ([0, 1, 1], [2], None),
        ([0, 1, 1], [1], [0]),
        ([0, 1, 1], [1], [1, 1]),
    ],
)
def test_c_is_given_only_whole_graphs(offsets, targets, weights):
    with pytest.raises(ValueError, match="the C core needs"):
        Walker(np.array(offsets), np.uint32(targets), weights and np.float32(weights), True)
