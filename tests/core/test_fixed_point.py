"""Each kernel on 16-bit rows, bit for bit against plain NumPy."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from tests.core import reference
from tests.core.rig import (
    in_fixed_point,
    make_trainer,
    make_windows,
    plan,
    random_weights,
    set_parts,
)
from w2v._core.train import ONE, kernels, to_fixed, to_floats
from w2v.training.fixed_point import Int16Weights
from w2v.training.weights import Weights, aligned_zeros

F = np.float32
LOWEST, HIGHEST = -(2**15), 2**15 - 1
NODES = np.array([0, 0.25, 0.75, 1])
TAILS = [np.where(place < 8, expit(-place / F(0.8)), 0) for place in np.arange(8)[:, None] + NODES]
CUBICS = np.linalg.solve(np.vander(NODES), np.transpose(TAILS)).astype(F)  # (4, 8)


def gradients(scores, weights, step):
    """csrc/train/sigmoid.h, with each operation rounded to float32."""
    place = np.minimum(np.abs(scores) * F(0.8), F(7.99999))
    tail = F(0)
    for terms in CUBICS:
        tail = tail * (place - np.trunc(place)) + terms[place.astype(int)]
    is_wrong = np.signbit(scores) != np.signbit(weights)
    return weights * F(step) * (F(0.5) - np.where(is_wrong, tail - F(0.5), F(0.5) - tail))


def add_product(matrix, rows, cells, others, largest, bits):
    """matrix[rows] += cells @ others, rounded down after a dither, for 64 others at a time."""
    shift = min(14 - math.ceil(math.log2(largest)), 30)
    whole = np.rint(cells.astype(float) * 2**shift).astype(np.int64)
    for first in range(0, len(others), 64):
        sums = whole[:, first : first + 64] @ others[first : first + 64]
        changes = ((sums + (bits % 2**32 >> 32 - shift)).astype(np.int32) >> shift).clip(
            LOWEST, HIGHEST
        )
        for row, change in zip(rows, changes, strict=True):
            matrix[row] = (matrix[row] + change).clip(LOWEST, HIGHEST)


def train_in_integers(inputs, outputs, tiles, cbow):
    for tile in tiles:
        weights, largest = tile.output_weights, 4 * F(tile.step) * F(tile.heaviest)
        rows, sinks, places = inputs[tile.inputs], inputs, tile.inputs
        if cbow:
            is_in, places = tile.input_weights, range(weights.shape[1])
            shares = is_in * (1 / is_in.sum(axis=0).clip(min=1))
            taken, given = (is_in, shares) if cbow == "summed" else (shares, is_in)
            rows, sinks = np.zeros((2, len(places), inputs.shape[1]), np.int64)
            add_product(rows, places, taken.T, inputs[tile.inputs], 1, tile.random >> 16)
        columns = outputs[tile.outputs]
        scores = (columns @ rows.T).astype(np.int32).astype(F) / F(ONE**2)
        cells = gradients(scores, weights, tile.step)
        add_product(sinks, places, cells.T, columns, largest, tile.random)
        add_product(outputs, tile.outputs, cells, rows, largest, tile.random >> 32)
        if cbow:
            add_product(inputs, tile.inputs, given, sinks, 1, tile.random >> 16)


def assert_exact(trainer, chunk, cbow):
    before = np.array(trainer.matrices, np.int64)
    expected = before.copy()
    train_in_integers(*expected, trainer.tiles(chunk), cbow)
    trainer.train(chunk)
    np.testing.assert_array_equal(trainer.matrices, expected)
    return expected - before


@pytest.mark.parametrize("kernel", kernels())
@given(
    cbow=st.sampled_from([False, True, "summed"]),
    loss=st.sampled_from(["negative", "hierarchical"]),
    dimension=st.integers(1, 130),
    negatives=st.integers(1, 30),
    reach=st.integers(1, 40),
    step=st.floats(1e-6, 0.2),
    sentences=st.lists(
        st.lists(st.integers(0, 19), min_size=1, max_size=20), min_size=1, max_size=3
    ),
)
def test_any_job(kernel, cbow, loss, dimension, negatives, reach, step, sentences):
    windows = make_windows(sentences, 20, reach=reach, dynamic=True)
    weights = random_weights(20, dimension)
    floats = make_trainer(weights, kernel, cbow=cbow, loss=loss, negatives=negatives)
    assert_exact(in_fixed_point(floats, dimension), plan(windows, 0, len(windows), step=step), cbow)


@pytest.mark.parametrize("kernel", kernels())
@pytest.mark.parametrize("cbow", [False, True])
def test_a_row_at_the_limit_stays_there(kernel, cbow):
    weights = Weights(9, 2)
    weights.inputs[:], weights.outputs[:] = (15.99, -15.99), (1, 1)
    trainer = in_fixed_point(make_trainer(weights, kernel, cbow=cbow, negatives=0), 2)
    chunk = plan(make_windows([range(9)], 9, reach=2), 0, 9)
    assert assert_exact(trainer, chunk, cbow).any()
    assert trainer.peak() >= HIGHEST
    assert (trainer.matrices[0][:, 0] > 0).all()


@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize("ngrams", [0, 30])
@pytest.mark.statistical
def test_changes_far_below_the_unit_add_up_as_in_floats(cbow, ngrams):
    random, size = np.random.default_rng(0), 12
    weights = Weights.copy_of(
        *(random.integers(-200, 200, (n, 8)) / 256 for n in (size, size, ngrams))
    )
    floats = make_trainer(weights, kernels()[0], cbow=cbow)
    if ngrams:
        parts = np.column_stack([range(size), random.integers(size, size + ngrams, (size, 3))])
        rates = random.choice([0.5, 1, 2], size + ngrams).astype(F)
        set_parts(floats, np.arange(size + 1) * 4, parts.ravel(), rates, 8)
    int16, before = Int16Weights([floats], 8), [matrix.copy() for matrix in floats.matrices]
    assert int16.load()
    windows = make_windows([random.integers(size, size=100_000)], size, reach=2)
    for trainer in floats, *int16.trainers:
        trainer.train(plan(windows, 0, len(windows), step=5e-5))
    after = [matrix.copy() for matrix in floats.matrices]
    int16.store()
    for old, new, rounded in zip(before, after, floats.matrices, strict=True):
        assert 0 < np.linalg.norm(rounded - new) < 0.3 * np.linalg.norm(new - old)


@pytest.mark.parametrize("kernel", kernels())
@pytest.mark.parametrize("cbow", [False, True])
def test_words_with_subwords_have_the_same_bits_on_every_kernel_and_follow_floats(kernel, cbow):
    random, size = np.random.default_rng(0), 20
    lengths = random.integers(1, 90, size)
    starts, rows = np.cumsum([0, *lengths]), random.integers(3 * size, size=lengths.sum())
    chunk = plan(make_windows([random.permutation(size)], size, reach=3), 0, size, step=0.01)
    values = [random.integers(-200, 200, (n, 40)) / 256 for n in (size, size, 2 * size)]
    trainers = [make_trainer(Weights.copy_of(*values), k, cbow=cbow) for k in (kernel, "portable")]
    for trainer in trainers:
        set_parts(trainer, starts, rows, np.ones(3 * size), 4)
    fixed, portable = (in_fixed_point(trainer, 40) for trainer in trainers)
    before = trainers[0].matrices[0].copy()
    for trainer in trainers[0], fixed, portable:
        trainer.train(chunk)
    assert all(map(np.array_equal, fixed.matrices, portable.matrices))
    change = trainers[0].matrices[0] - before
    error = fixed.matrices[0][:, :48] * 4 / ONE - before - change
    assert np.linalg.norm(error) < 0.1 * np.linalg.norm(change)


@pytest.mark.parametrize("parts", [1, 3, 32, 64, 65, 500])
def test_a_mean_of_many_rows_may_be_as_large_as_a_row(parts):
    weights = Weights(2, 1, ngrams=1)
    weights.padded_inputs[:, 0], weights.outputs[:] = 15, 0.25
    floats = make_trainer(weights, kernels()[0], negatives=0)
    set_parts(floats, [0, parts, 2 * parts], [2] * 2 * parts, np.ones(3), 1)
    chunk = plan(make_windows([[0, 1]], 2, reach=1), 0, 2, step=1e-6)
    loss, _ = in_fixed_point(floats, 1).train(chunk)
    assert loss == pytest.approx(floats.train(chunk)[0], rel=0.02)


def test_the_peak_takes_in_a_mean_that_is_beyond_its_rows():
    weights = Weights(2, 3, ngrams=1)
    weights.inputs[0, 1], weights.ngrams[0, 1], weights.outputs[1, 2] = -20, -16, 3
    trainer = make_trainer(weights, "portable")
    set_parts(trainer, [0, 2, 3], [0, 2, 1], np.ones(3), 1)
    assert in_fixed_point(trainer, 3).peak() == 18 * ONE


@given(st.lists(st.floats(width=32, allow_nan=False), min_size=1, max_size=40))
def test_floats_round_to_the_nearest_and_keep_their_bits_until_they_change(values):
    floats, fixed = aligned_zeros(2, len(values)), aligned_zeros(2, len(values), np.int16)
    floats[:, : len(values)] = values
    expected = np.rint(floats.astype(float) * ONE).clip(LOWEST, HIGHEST)
    assert to_fixed(floats, fixed, np.full(2, ONE, F)) == (expected / ONE == floats).all()
    assert (fixed[:, : floats.shape[1]] == expected).all()

    before = floats.copy()
    fixed[1, 0] ^= 1
    to_floats(floats, fixed, np.full(2, ONE, F))
    assert floats[0].tobytes() == before[0].tobytes()
    assert (floats[1] * ONE == fixed[1, : floats.shape[1]]).all()


def test_the_integer_reference_follows_the_float_one():
    trainer = in_fixed_point(make_trainer(random_weights(30, 20), "portable"), 20)
    tiles = list(trainer.tiles(plan(make_windows([range(30)], 30, reach=3), 0, 30, step=0.02)))
    before = np.array(trainer.matrices, np.int64)
    whole, real = before.copy(), before / ONE
    train_in_integers(*whole, tiles, cbow=False)
    reference.train_tiles(*real, tiles, cbow=False, loss="negative")
    assert np.linalg.norm(whole - real * ONE) < 0.02 * np.linalg.norm(whole - before)
