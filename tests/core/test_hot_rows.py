"""Threads' copies of the busiest rows, beside training the shared rows directly."""

from dataclasses import replace

import numpy as np
import pytest

from tests.core.rig import (
    in_fixed_point,
    make_trainer,
    make_windows,
    plan,
    random_weights,
    set_parts,
)
from tests.training.rig import make_job
from w2v._core.train import LEVELS, Replica, kernels
from w2v.training.parallel.hogwild import HotRows
from w2v.training.weights import Weights, aligned_zeros

SIZE = 2000
COUNTS = 10**9 // np.arange(1, SIZE + 1) ** 2


def hot_rows(trainer, threads=2):
    job = make_job(COUNTS, threads=threads, negative_exponent=1)
    # With no negatives, each output row is as busy as its word.
    return HotRows.of(job, replace(job.losses[0], negatives=0), trainer)


@pytest.mark.parametrize("fused", kernels())
@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize("threads", [2, 32])
def test_copies_lose_no_change(fused, loss, cbow, threads):
    chunk = plan(make_windows([np.arange(SIZE) ** 2 % 701], SIZE, reach=3), 0, SIZE, step=0.01)
    alone, among_idle_threads = random_weights(SIZE, 20), random_weights(SIZE, 20)
    make_trainer(alone, fused, loss=loss, cbow=cbow).train(chunk)
    hot = hot_rows(make_trainer(among_idle_threads, fused, loss=loss, cbow=cbow), threads)
    replica, idle = hot.replica(), hot.replica()
    replica.train(chunk)
    assert not np.allclose(among_idle_threads.outputs, alone.outputs, atol=1e-3)  # it has copies
    for each in replica, idle:
        each.exchange()
    np.testing.assert_allclose(among_idle_threads.outputs, alone.outputs, atol=2e-5)
    np.testing.assert_allclose(among_idle_threads.inputs, alone.inputs, atol=2e-5)


@pytest.mark.parametrize("cbow", [False, True])
def test_copies_in_fixed_point_lose_no_bit(cbow):
    chunk = plan(make_windows([np.arange(SIZE) ** 2 % 701], SIZE, reach=3), 0, SIZE, step=0.01)
    trainer = make_trainer(random_weights(SIZE, 20), "portable", cbow=cbow)
    alone, shared = in_fixed_point(trainer, 20), in_fixed_point(trainer, 20)
    alone.train(chunk)
    replica = hot_rows(shared).replica()
    replica.train(chunk)
    assert not np.array_equal(shared.matrices, alone.matrices)
    replica.exchange()
    assert np.array_equal(shared.matrices, alone.matrices)


def test_the_busiest_subwords_are_copied_wherever_they_lie():
    random, weights = np.random.default_rng(0), random_weights(SIZE, 20)
    weights = Weights.copy_of(weights.inputs, weights.outputs, weights.inputs[:500])
    rows = np.column_stack(
        [range(SIZE), SIZE + random.integers(499, size=SIZE), [SIZE + 499] * SIZE]
    )
    trainer = make_trainer(weights, "portable")
    set_parts(trainer, np.arange(SIZE + 1) * 3, rows.ravel(), np.ones(SIZE + 500), 8)
    chunk = plan(make_windows([np.arange(SIZE) ** 2 % 701], SIZE, reach=3), 0, SIZE, step=0.01)
    alone, shared = in_fixed_point(trainer, 20), in_fixed_point(trainer, 20)
    alone.train(chunk)
    hot = hot_rows(shared)
    assert hot.ranked[0] == SIZE + 499
    replica = hot.replica()
    replica.train(chunk)
    assert not np.array_equal(shared.matrices[0], alone.matrices[0])
    replica.exchange()
    assert all(map(np.array_equal, shared.matrices, alone.matrices))


def test_a_busier_row_is_exchanged_sooner_and_two_threads_changes_add_up():
    weights = random_weights(SIZE, 20)
    hot, before = hot_rows(make_trainer(weights, "portable")), weights.inputs.copy()
    chunk = plan(make_windows([[0, 99, 1500] * 100], SIZE, reach=1), 0, 300, step=1e-5)
    first, second = hot.replica(), hot.replica()
    first.train(chunk)
    assert np.flatnonzero((weights.inputs != before).any(axis=1)).tolist() == [0, 1500]
    second.train(chunk)
    first.exchange()
    once = weights.inputs[99] - before[99]
    second.exchange()
    assert once.any()
    np.testing.assert_allclose(weights.inputs[99] - before[99], 2 * once, atol=1e-4)


@pytest.mark.parametrize(("rows", "due"), [(4, 3), (6, [9] + [3] * (LEVELS - 1)), (22, 11)])
def test_copies_that_do_not_fit_are_refused(rows, due):
    trainer, copy = make_trainer(random_weights(10, 20), "portable"), aligned_zeros(rows, 20)
    due = np.full(LEVELS, due, np.uint32)
    with pytest.raises(ValueError, match="each hot row"):
        Replica(trainer, copy, copy, due, due, 1)
