"""The merge and the rounds, against their formulas."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v._core.merge import add_changes, take_changes
from w2v.training.cluster import merge
from w2v.training.cluster.merge import Changes, Merger, RowAxes, rounds


def merged(changes, updates, efforts, met, threads=1):
    """From (workers, rows, d) to (rows, d)."""
    shares = [Changes(*take_changes(each, None, each.shape[1])) for each in changes.astype("f4")]
    result = np.zeros(changes.shape[1:], np.float32)
    add_changes(result, None, *Merger(updates, threads).merge(shares, efforts, RowAxes.of(met)))
    return result


@pytest.mark.parametrize("excess", [0, merge._HARMLESS_EXCESS])
@given(st.integers(1, 5), st.integers(1, 8), st.integers(1, 3), st.integers(0, 99))
def test_on_a_quadratic_loss_it_gives_one_machines_change(
    excess, workers, dimension, threads, seed
):
    """Each row descends towards 0, with a curvature of its updates times the rows' moments."""
    random = np.random.default_rng(seed)
    met = random.normal(size=(50, dimension)) * 10 ** random.uniform(-1, 1, dimension)
    met = met @ np.linalg.qr(random.normal(size=(dimension, dimension)))[0]
    updates, efforts = 2.0 ** random.integers(-12, 8, 60), random.uniform(0.5, 2, workers)
    start = random.normal(size=(60, dimension))
    curvatures, axes = np.linalg.eigh(met.T @ met / len(met))

    def change(effort):
        return (start @ axes * np.expm1(-effort * np.outer(updates, curvatures))) @ axes.T

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(merge, "_VALUES_AT_A_TIME", 16)
        patch.setattr(merge, "_HARMLESS_EXCESS", excess)
        result = merged(np.stack([*map(change, efforts)]), updates, efforts, met, threads)
    expected = change(efforts.sum())
    assert (
        np.linalg.norm(result - expected, axis=1)
        < (0.01 + excess / (1 - excess)) * np.linalg.norm(expected, axis=1)
    ).all()


def test_rare_rows_are_summed_busy_ones_averaged_and_idle_ones_left():
    changes = np.array([[[4], [4], [0]], [[2], [2], [0]]])
    result = merged(changes, np.array([1e-9, 1e9, 1]), np.ones(2), np.ones((1, 1)))
    assert result.tolist() == [[6], [3], [0]]


@given(st.lists(st.integers(0, 10**7), min_size=1, max_size=6).filter(any), st.integers(1, 3))
def test_rounds_cover_each_shard_once_an_epoch_and_resume_alike(sizes, epochs):
    whole = list(rounds(sizes, 1000, epochs, 0, 0))
    for epoch in range(epochs):
        own = [round for round in whole if round.epoch == epoch]
        assert (own[0].starts, own[-1].stops) == ([0] * len(sizes), sizes)
        assert all(earlier.stops == later.starts for earlier, later in pairwise(own))
        assert all(np.less_equal(round.starts, round.stops).all() for round in own)
    middle = whole[len(whole) // 2]
    resumed = rounds(sizes, 1000, epochs, middle.epoch, sum(middle.starts))
    assert list(resumed) == whole[len(whole) // 2 :]


def test_rounds_start_short_and_stay_few():
    planned = list(rounds([10**11 // 32] * 32, 3_000_000, 5, 0, 0))
    assert planned[0].stops[0] < 50_000
    assert 100 < len(planned) < 250
    assert len(list(rounds([10**7], 70_000, 5, 0, 0))) == 5
