"""csrc/merge/changes.c, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v._core.merge import add_changes, take_changes


def widened(values):
    return (values.astype(np.uint32) << 16).view(np.float32)


@given(st.integers(0, 700), st.integers(1, 40), st.integers(1, 7), st.integers(0, 99))
def test_the_shares_hold_each_changed_row_once_and_restore_it(size, dimension, shares, seed):
    random = np.random.default_rng(seed)
    before = random.normal(size=(size, dimension + 3)).astype(np.float32)
    now, changed = before.copy(), np.flatnonzero(random.random(size) < 0.3)
    now[changed, random.integers(dimension, size=len(changed))] += 10.0 ** random.integers(-4, 4)

    restored, mirror, all_rows = before.copy(), before.copy(), []
    for share in range(shares):
        rows, values = take_changes(now, before, dimension, share, shares)
        assert (np.diff(rows.astype(int)) > 0).all()
        np.testing.assert_allclose(widened(values), (now - before)[rows, :dimension], rtol=2**-8)
        add_changes(restored, mirror, rows, values)
        expected = before[rows, :dimension] + widened(values)
        np.testing.assert_array_equal(restored[rows, :dimension], expected)
        all_rows += rows.tolist()
    assert sorted(all_rows) == changed.tolist()
    np.testing.assert_array_equal(mirror, restored)
    np.testing.assert_array_equal(np.delete(restored, changed, 0), np.delete(before, changed, 0))


def test_rounding_has_no_bias():
    now = 1 + np.random.default_rng(0).random((1000, 100), np.float32)
    assert abs((widened(take_changes(now, None, 100)[1]) - now).mean()) < 1e-4


def test_ruin_travels_and_the_sign_of_zero_does_not():
    rows, values = take_changes(np.array([[-0.0], [np.nan], [-np.inf]], np.float32), None, 1)
    assert rows.tolist() == [1, 2]
    np.testing.assert_array_equal(widened(values), [[np.nan], [-np.inf]])


MATRIX, OTHER = np.zeros((3, 4), np.float32), np.zeros((2, 4), np.float32)


@pytest.mark.parametrize(
    "arguments",
    [
        (OTHER, 4),
        (None, 5),
        (None, 0),
        (None, 4, 2, 2),
        (None, 4, 0, 0),
        (None, 4, 0, 1, np.zeros((2, 4), np.uint16)),
    ],
)
def test_taking_from_unfit_matrices(arguments):
    with pytest.raises(ValueError, match="the C core needs"):
        take_changes(MATRIX, *arguments)


@pytest.mark.parametrize(
    ("mirror", "rows", "shape"),
    [(OTHER, [0], (1, 4)), (None, [3], (1, 4)), (None, [0, 1], (1, 4)), (None, [0], (1, 5))],
)
def test_adding_unfit_changes(mirror, rows, shape):
    with pytest.raises(ValueError, match="the C core needs"):
        add_changes(MATRIX, mirror, np.array(rows, np.uint32), np.zeros(shape, np.uint16))
