"""The blocked search against gensim's, and against one query at a time."""

import tracemalloc

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from w2v import Vectors
from w2v.vectors import search
from w2v.vectors.vectors import table_of

KEYS = [f"k{row}" for row in range(60)]
MATRIX = np.random.default_rng(0).normal(size=(60, 7)).astype(np.float32)
OURS, THEIRS = Vectors(KEYS, MATRIX), KeyedVectors(7)
THEIRS.add_vectors(KEYS, MATRIX)


def some_keys(fewest):
    return st.lists(st.sampled_from(KEYS), min_size=fewest, max_size=6, unique=True)


def assert_alike(ours, theirs):
    assert [key for key, _ in ours] == [key for key, _ in theirs]
    assert dict(ours) == pytest.approx(dict(theirs), rel=1e-3, abs=1e-6)


@pytest.mark.filterwarnings("ignore:Call to deprecated")
@given(some_keys(1), st.integers(1, 6))
def test_both_methods_agree_with_gensim(keys, split):
    sides = keys[:split], keys[split:]
    assert_alike(OURS.most_similar(*sides), THEIRS.most_similar(*sides))
    assert_alike(OURS.most_similar(*sides, method="mul"), THEIRS.most_similar_cosmul(*sides))


def test_weights_and_vectors_agree_with_gensim():
    weights, mixed = {"k1": 2.5, "k2": -0.5}, ["k1", MATRIX[2]]
    assert_alike(OURS.most_similar(weights), THEIRS.most_similar(list(weights.items())))
    assert_alike(OURS.most_similar(mixed, "k3"), THEIRS.most_similar(mixed, ["k3"]))


@given(some_keys(3))
def test_the_odd_one_out_agrees_with_gensim(keys):
    assert OURS.odd_one_out(keys) == THEIRS.doesnt_match(keys)


@pytest.mark.parametrize("among", [None, KEYS[10:40], KEYS[::-3]])
@pytest.mark.parametrize("method", ["add", "mul"])
def test_small_blocks_and_among_change_no_answer(monkeypatch, among, method):
    whole = OURS.most_similar(["k11", "k2"], "k5", top=60, method=method)
    monkeypatch.setattr(search, "_SCORES_AT_A_TIME", 7)
    found = OURS.most_similar(["k11", "k2"], "k5", among=among, method=method)
    assert_alike(found, [(key, score) for key, score in whole if key in (among or KEYS)][:10])


def test_neighbours_is_most_similar_for_each_query():
    queries = [*KEYS * 20, MATRIX[3], {"k1": 1, "k2": -2}, ["k4", "k5", "k6"]]  # two blocks
    for query, rows, scores in zip(queries, *OURS.neighbours(queries, top=4), strict=True):
        found = [(KEYS[row], score) for row, score in zip(rows, scores, strict=True)]
        assert_alike(found, OURS.most_similar(query, top=4))
    assert OURS.neighbours(MATRIX, top=1)[0].ravel().tolist() == list(range(60))


def test_neighbours_with_too_few_candidates():
    rows, scores = OURS.neighbours(["k0", "k9"], among=["k0"])
    assert (rows.tolist(), scores[0, 0]) == ([[-1], [0]], -np.inf)
    assert OURS.neighbours(KEYS, top=99)[0].shape == (60, 59)
    assert OURS.neighbours([])[0].shape == (0, 10)


def test_memory_does_not_grow_with_queries_times_keys():
    vectors = Vectors(range(20_000), np.random.default_rng(0).normal(size=(20_000, 8)))
    tracemalloc.start()
    vectors.neighbours(range(2000))  # all its scores would take 160 MB
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000


@pytest.mark.parametrize("method", ["add", "mul"])
def test_analogies_in_bulk_are_those_asked_one_by_one(method):
    given = np.arange(60).reshape(20, 3)
    rows, _ = table_of(OURS).search.analogies(given, by_product=method == "mul")
    answers = [OURS.analogy(*(KEYS[row] for row in abc), method=method)[0][0] for abc in given]
    assert [KEYS[row] for [row] in rows] == answers


def test_the_highest_products_are_not_scaled():
    rows, scores = search.highest_products(MATRIX[:5], MATRIX, 99)
    np.testing.assert_array_equal(rows, np.argsort(-MATRIX[:5] @ MATRIX.T))
    np.testing.assert_allclose(scores[:, 0], (MATRIX[:5] @ MATRIX.T).max(axis=1), rtol=1e-5)
