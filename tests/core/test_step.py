"""Each kernel's update against the reference, and the reference against finite differences."""

import ctypes
import itertools
import sys
from functools import cache, partial
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import cython_blas
from scipy.special import expit, log_expit

from tests.core import reference
from tests.core.rig import make_trainer, make_windows, plan, random_weights
from w2v._core.train import kernels
from w2v.training.weights import Weights

DIMENSIONS = 1, 7, 16, 100, 301
LOSSES = "negative", "hierarchical", "softmax"
SIGMOID_ERROR = 2e-4
both_models = pytest.mark.parametrize("cbow", [False, True], ids=["skip-gram", "cbow"])


def assert_matches_reference(kernel, weights, chunk, *, cbow, loss, negatives=5, tolerance=1e-3):
    trainer = make_trainer(weights, kernel, cbow=cbow, loss=loss, negatives=negatives)
    before = np.array([weights.inputs, weights.outputs], np.float64)
    expected = before.copy()
    expected_loss = reference.replay(trainer, kernel, *expected, chunk, cbow=cbow, loss=loss)

    total_loss, _ = trainer.train(chunk)

    assert total_loss == pytest.approx(expected_loss, rel=tolerance, abs=1e-3)
    steps = sum(step for _, _, step, _ in chunk)
    slack = SIGMOID_ERROR * steps * np.abs(before).max() * (1 + negatives) * 3
    for got, wanted, old in zip([weights.inputs, weights.outputs], expected, before, strict=True):
        largest_change = np.abs(wanted - old).max()
        assert largest_change > 0
        assert np.abs(got - wanted).max() <= tolerance * largest_change + slack
        assert not ((wanted == old) & (got != old)).any()
    dimension = weights.inputs.shape[1]
    assert not weights.padded_inputs[:, dimension:].any()
    assert not weights.padded_outputs[:, dimension:].any()


@cache
def one_window(size, context_words, negatives=0):
    """A window that meets no row twice, so that its step is exact however large."""
    trainer = make_trainer(Weights(size, 1), "portable", negatives=negatives)
    for seed in itertools.count(1000 * negatives):
        words = np.random.default_rng(seed).choice(size, context_words + 1, replace=False)
        windows = make_windows([words], size, reach=context_words)
        chunk = plan(windows, context_words // 2, context_words // 2 + 1, step=0.2, seed=seed)
        [(centre, _, _, random)] = chunk
        for _ in range(context_words):  # the BLAS loop draws anew for each
            rows, _, random = trainer.targets(centre, random)
            if len(set(rows)) < len(rows):
                break
        else:
            return chunk


@pytest.mark.parametrize(
    "objective",
    [
        partial(reference.logistic, weights=np.array([1, -2.5, 0, 0.4])),
        partial(reference.softmax, centre=2),
    ],
    ids=["logistic", "softmax"],
)
@pytest.mark.parametrize("dimension", [1, 7, 100])
def test_reference_gradients_match_finite_differences(objective, dimension):
    A, B = np.split(np.random.default_rng(0).normal(size=(7, dimension)) / dimension**0.25, [3])
    _, *gradients = objective(A, B)
    for matrix, gradient in zip((A, B), gradients, strict=True):
        for at in np.ndindex(matrix.shape):
            losses, middle = [], matrix[at]
            for matrix[at] in middle + 1e-6, middle - 1e-6, middle:
                losses.append(objective(A, B)[0])
            assert gradient[at] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-7)


@both_models
@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_a_step_with_1_to_25_negatives(kernel, cbow, dimension):
    for negatives in range(1, 26):
        context_words = [1, 2, 5, 10, 19][negatives % 5]
        size = 30 + context_words * negatives**2 // 8  # so that such a window is soon drawn
        weights, chunk = random_weights(size, dimension), one_window(size, context_words, negatives)
        assert_matches_reference(
            kernel, weights, chunk, cbow=cbow, loss="negative", negatives=negatives
        )


def test_every_length_of_a_row_s_last_register(kernel):
    for dimension in range(1, 36):
        weights = random_weights(30, dimension)
        chunk = one_window(30, 5)
        assert_matches_reference(kernel, weights, chunk, cbow=True, loss="hierarchical")


@pytest.mark.parametrize("dimension", DIMENSIONS)
@pytest.mark.parametrize("loss", LOSSES)
def test_cbow_with_a_summed_context(kernel, dimension, loss):
    weights = random_weights(200, dimension)
    assert_matches_reference(kernel, weights, one_window(200, 4, 5), cbow="summed", loss=loss)


@both_models
@pytest.mark.parametrize("dimension", DIMENSIONS)
@pytest.mark.parametrize("loss", ["hierarchical", "softmax"])
@pytest.mark.parametrize(("size", "context_words"), [(2, 1), (23, 5), (700, 35)])
def test_a_softmax_step(kernel, cbow, dimension, loss, size, context_words):
    weights = random_weights(size, dimension)
    chunk = one_window(size, context_words)
    assert_matches_reference(kernel, weights, chunk, cbow=cbow, loss=loss)


@given(
    kernel=st.sampled_from([*kernels(), "blas"]),
    cbow=st.booleans(),
    loss=st.sampled_from(LOSSES),
    dimension=st.integers(1, 70),
    negatives=st.integers(1, 25),
    reach=st.integers(1, 25),
    sentence=st.lists(st.integers(0, 9), min_size=2, max_size=40),
)
def test_a_run_of_steps_with_repeated_words(
    kernel, cbow, loss, dimension, negatives, reach, sentence
):
    """The BLAS loop reads a row that a step meets twice after its first change: a second-order
    difference, which the small step keeps below the tolerance."""
    windows = make_windows([sentence], 10, reach=reach, dynamic=True)
    chunk = plan(windows, 0, len(sentence), step=3e-4)
    weights = random_weights(10, dimension)
    assert_matches_reference(
        kernel, weights, chunk, cbow=cbow, loss=loss, negatives=negatives, tolerance=0.01
    )


@pytest.mark.parametrize("integer", [ctypes.c_int32, ctypes.c_int64])
def test_the_blas_loop_suits_either_size_of_integer(integer, monkeypatch):
    count, floats = ctypes.POINTER(integer), ctypes.POINTER(ctypes.c_float)
    seen = set()

    @ctypes.CFUNCTYPE(ctypes.c_float, count, floats, count, floats, count)
    def sdot(n, x, x_step, y, y_step):
        seen.add((n[0], x_step[0], y_step[0]))
        return 0

    @ctypes.CFUNCTYPE(None, count, floats, floats, count, floats, count)
    def saxpy(n, a, x, x_step, y, y_step):
        seen.add((n[0], x_step[0], y_step[0]))

    capsule_type = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)
    capsule = capsule_type(("PyCapsule_New", ctypes.pythonapi))
    for name, function in ("sdot", sdot), ("saxpy", saxpy):
        monkeypatch.setitem(cython_blas.__pyx_capi__, name, capsule(function, None, None))
    make_trainer(random_weights(9, 7), "blas").train(one_window(9, 4))
    assert seen == {(7, 1, 1)}


def test_the_kernels_are_those_whose_features_numpy_finds():
    has = import_module("numpy._core._multiarray_umath").__cpu_features__
    needs = {"avx512": "AVX512BW AVX512VNNI", "avx2": "AVX2 FMA3", "neon": "ASIMD", "portable": ""}
    possible = [name for name, features in needs.items() if all(map(has.get, features.split()))]
    # macOS saves the registers of AVX-512 only once they are used.
    assert list(kernels()) == possible or (sys.platform, kernels()[0]) == ("darwin", "avx2")


@both_models
@pytest.mark.parametrize("loss", LOSSES)
def test_predictions_are_counted_as_pairs_or_windows(kernel, cbow, loss):
    chunk = plan(make_windows([range(9), [3], [4, 5]], 9, reach=3), 0, 12)
    _, predictions = make_trainer(random_weights(9, 4), kernel, cbow=cbow, loss=loss).train(chunk)
    assert predictions == (9 + 2 if cbow else 2 * (8 + 7 + 6) + 2)


@both_models
@pytest.mark.parametrize("fused", kernels())
@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_whole_tiles_at_a_large_step(fused, cbow, dimension):
    """Over several sentences, with more columns than a product takes at once."""
    sentences = np.split(np.random.default_rng(0).integers(50, size=30), [1, 3, 17])
    chunk = plan(make_windows(sentences, 50, reach=4, dynamic=True), 0, 30, step=0.02)
    weights = random_weights(50, dimension)
    assert_matches_reference(fused, weights, chunk, cbow=cbow, loss="negative", negatives=33)


@pytest.mark.parametrize("centre", [0, 1])
def test_sigmoid_and_loss_are_close_and_never_clipped(kernel, centre):
    weights = Weights(2, 1)
    trainer = make_trainer(weights, kernel, loss="hierarchical")
    _, (label,), _ = trainer.targets(centre, 0)
    chunk = plan(make_windows([[centre, 0]], 2, reach=1), 0, 1, step=1)
    for score in [*np.linspace(-12, 12, 601), -90, 90]:
        weights.inputs[0], weights.outputs[0] = 1, score
        loss, _ = trainer.train(chunk)
        gradient = weights.outputs[0, 0] - score
        assert gradient == pytest.approx(label * expit(-label * score), abs=SIGMOID_ERROR)
        assert loss == pytest.approx(-log_expit(label * score), abs=2 * SIGMOID_ERROR)
