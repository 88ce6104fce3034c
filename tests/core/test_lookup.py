"""The C top scores against a sort, and the C key index against a dict."""

from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v._core.vectors import KeyIndex, TopScores
from w2v._support.arrays import blocks


@given(st.integers(0, 1000), st.integers(1, 200), st.integers(1, 30), st.integers(1, 100))
def test_top_scores_are_those_of_a_stable_sort(seed, candidates, top, block_size):
    random = np.random.default_rng(seed)
    products = random.integers(-9, 9, (3, candidates)).astype(np.float32)  # many ties
    scales = random.choice(np.float32([0.5, 1, 2]), candidates)
    excluded = random.integers(-1, candidates, (3, 4))
    best = TopScores(top, excluded)
    for block in blocks(candidates, block_size):
        best.offer(products[:, block].copy(), scales[block], np.arange(candidates)[block])

    for scores, own, rows, found in zip(products * scales, excluded, *best.finish(), strict=True):
        expected = [row for row in np.argsort(-scores, kind="stable") if row not in own][:top]
        missing = top - len(expected)
        assert rows.tolist() == expected + [-1] * missing
        assert found.tolist() == scores[expected].tolist() + [-np.inf] * missing


def test_top_scores_refuse_arrays_that_do_not_fit():
    with pytest.raises(ValueError, match="room for a score"):
        TopScores(0, np.zeros((1, 1), np.int64))
    with pytest.raises(ValueError, match="a product for each"):
        TopScores(1, np.zeros((1, 1), np.int64)).offer(
            np.ones((1, 2), np.float32), np.ones(3, np.float32), np.arange(3)
        )


KEYS = st.text("ab\0", max_size=3) | st.text("ab", min_size=7, max_size=18)


@given(st.lists(KEYS, max_size=60), st.lists(KEYS))
def test_the_key_index_finds_first_rows(keys, others):
    text = np.frombuffer("".join(keys).encode(), np.uint8)
    index = KeyIndex(text, np.array([0, *accumulate(map(len, keys))]))
    for key in keys + others:
        assert index.find(key.encode()) == (keys.index(key) if key in keys else -1)
    repeats = (row for row, key in enumerate(keys) if keys.index(key) < row)
    assert index.first_repeat == next(repeats, -1)
    assert index.decode(range(len(keys))) == keys
    with pytest.raises(IndexError):
        index.decode([len(keys)])


@pytest.mark.parametrize(
    "offsets",
    [[], [1, 4], [0, 3], [0, 5], [0, 9, 4], [0, -(2**63), 1, 4], [0, 2**62 + 1, -(2**62), 4]],
)
def test_the_key_index_refuses_offsets_outside_its_text(offsets):
    with pytest.raises(ValueError, match="offsets"):
        KeyIndex(np.zeros(4, np.uint8), np.array(offsets, np.int64))
