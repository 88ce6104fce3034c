"""Changes as they travel between workers, and the merge of replicas, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v._core.merge import DUE, add_changes, merge_rows, take_changes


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


@given(st.integers(1, 8), st.sampled_from([16, 112]), st.sets(st.integers(0, 9)), st.booleans())
def test_merging_scales_the_summed_change_along_and_across(replicas, stride, rows, is_last):
    random = np.random.default_rng(replicas)
    base, result, *copies = random.normal(size=(2 + replicas, 10, stride)).astype(np.float32)
    copies, direction = np.array(copies), result[0] / np.linalg.norm(result[0])
    due = np.array([(row, *random.random(2)) for row in rows], DUE)

    expected = np.array([base, result, *copies], float)
    for row, along, across in due.tolist():
        change = (copies[:, row] - base[row].astype(float)).sum(axis=0)
        parallel = (change @ direction) * direction
        expected[:, row] = base[row] + along * parallel + across * (change - parallel)
    expected[1] = expected[1] if is_last else result

    merge_rows(base, copies, result if is_last else None, due, direction)
    np.testing.assert_allclose([base, result, *copies], expected, atol=2e-5)


def test_merging_in_fixed_point_rounds_to_the_nearest_and_saturates():
    random = np.random.default_rng(0)
    base = random.integers(-32000, 32000, (5, 64), np.int16)
    base[0, :2] = 32000, -32000
    changes = random.integers(-700, 700, (8, 5, 64), np.int16)
    changes[:, 0, :2] = 700, -700
    copies, due = base + changes, np.array([(row, 0.25, 0.25) for row in range(5)], DUE)
    expected = (base + np.rint(changes.sum(axis=0) / 4)).clip(-(2**15), 2**15 - 1)
    merge_rows(base, copies, None, due, np.full(64, 0.125, np.float32))
    assert (base == expected).all()
    assert (copies == expected).all()
