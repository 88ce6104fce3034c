"""Subsampling, windows and the step's schedule."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, chisquare

import w2v
from tests.core.rig import make_windows, plan
from w2v._core.train import Windows
from w2v.training.windows import drop_probability, drop_thresholds

lengths = st.lists(st.integers(1, 30), min_size=1, max_size=8)


def numbered(lengths):
    """Sentences in which each word is its own position."""
    return [list(range(a, b)) for a, b in pairwise(np.cumsum([0, *lengths]))]


@given(lengths, st.integers(1, 40))
def test_fixed_windows_are_those_of_retrieve_context(lengths, reach):
    sentences, total = numbered(lengths), sum(lengths)
    chunk = plan(make_windows(sentences, total, reach=reach), 0, total)
    assert chunk.survivors == total
    assert [(centre, context) for centre, context, _, _ in chunk] == [
        (word, w2v.retrieve_context(position, reach, sentence))
        for sentence in sentences
        for position, word in enumerate(sentence)
        if len(sentence) > 1
    ]


@given(lengths, st.integers(1, 9), st.booleans(), st.integers(0, 2**32 - 1), st.data())
def test_how_the_corpus_is_cut_changes_nothing(lengths, reach, dynamic, drop_below, data):
    total = sum(lengths)
    windows = make_windows(
        numbered(lengths), total, reach=reach, dynamic=dynamic, drop_below=drop_below
    )
    cuts = sorted({0, total} | data.draw(st.sets(st.integers(0, total))))
    whole, parts = plan(windows, 0, total), [plan(windows, a, b) for a, b in pairwise(cuts)]
    assert [window for part in parts for window in part] == list(whole)
    assert sum(part.survivors for part in parts) == whole.survivors


def test_windows_close_up_over_dropped_words():
    windows = make_windows(numbered([500]), 500, reach=2, drop_below=2**31)
    centres, contexts, _, _ = zip(*plan(windows, 0, 500), strict=True)
    assert 200 < len(centres) < 300
    assert list(contexts) == [w2v.retrieve_context(n, 2, centres) for n in range(len(centres))]


@pytest.mark.parametrize("drop_below", [0, 3 * 2**30])
def test_a_dynamic_reach_is_uniform_and_symmetric(drop_below):
    windows = make_windows(numbered([50_000]), 50_000, reach=5, dynamic=True, drop_below=drop_below)
    inner = list(plan(windows, 0, 50_000))[5:-5]
    assert all(sum(w < centre for w in near) * 2 == len(near) for centre, near, _, _ in inner)
    reaches = Counter(len(context) // 2 for _, context, _, _ in inner)
    assert sorted(reaches) == [1, 2, 3, 4, 5]
    assert chisquare(list(reaches.values())).pvalue > 0.001


def test_drop_rates_fit_the_formula():
    counts, threshold = np.array([150_000, 40_000, 8_000, 1_500, 400, 100]), 1e-3
    ids = np.random.default_rng(0).permutation(np.arange(6, dtype=np.uint32).repeat(counts))
    drop_below = drop_thresholds(drop_probability(counts / counts.sum(), threshold))
    windows = Windows(ids, np.array([0, len(ids)]), drop_below, reach=1, dynamic=False)
    kept = Counter(centre for centre, *_ in plan(windows, 0, len(ids)))
    for word, count in enumerate(counts):
        f = count / counts.sum()
        chance = max(0, (f - threshold) / f - (threshold / f) ** 0.5)
        assert binomtest(count - kept[word], count, chance).pvalue > 0.001


def test_another_seed_drops_other_words_and_draws_other_negatives():
    windows = make_windows(numbered([4000]), 4000, reach=1, drop_below=2**31)
    first, second = ({w[0]: w[3] for w in plan(windows, 0, 4000, seed=seed)} for seed in (1, 2))
    assert binomtest(len(first.keys() & second.keys()), 4000, 0.25).pvalue > 0.001
    assert len({*first.values(), *second.values()}) == len(first) + len(second)


@pytest.mark.parametrize("words_before", [0, 3_000_000_000, 5_000_000_000])
def test_the_step_falls_linearly_past_32_bits(words_before):
    windows = make_windows(numbered([20]), 20, reach=1)
    fall = 0.05 / (words_before + 1e6)
    chunk = windows.plan(10, 20, seed=0, words_before=words_before, first_step=0.05, step_fall=fall)
    expected = 0.05 - fall * (words_before + np.arange(10))
    np.testing.assert_allclose([step for _, _, step, _ in chunk], expected, rtol=1e-7)
