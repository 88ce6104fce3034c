"""The C parser and writer of floats, against Python's and NumPy's."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from w2v._core.vectors import format_rows, inspect_line, read_text_rows, row_lengths


def parse(texts):
    line = f"key {' '.join(texts)}\n".encode()
    matrix = np.empty((1, len(texts)), np.float32)
    assert read_text_rows(line, [], matrix) == (len(line), 1)
    return matrix[0]


def write(values):
    return format_rows(values[None], ord(" "))[0].decode().split()


def assert_read_as_python_does(texts):
    with np.errstate(over="ignore"):
        expected = np.array([float(text) for text in texts]).astype(np.float32)
    np.testing.assert_array_equal(parse(texts).view(np.uint32), expected.view(np.uint32))


def floats_of_every_size():
    """Random ones, and those around each power of two, where the gaps change."""
    powers = np.arange(256, dtype=np.uint32) << 23
    bits = np.random.default_rng(0).integers(2**32, size=20_000, dtype=np.uint32)
    values = np.concatenate([bits, powers, powers + 1, powers - 1]).view(np.float32)
    return values[np.isfinite(values)]


def joined(*fields):
    return st.tuples(*fields).map("".join)


def digit_runs(fewest, most):
    return st.lists(st.sampled_from("0123456789"), min_size=fewest, max_size=most).map("".join)


SIGNS, POINT, NOTHING = st.sampled_from(["", "-", "+"]), st.just("."), st.just("")
WHOLE = joined(digit_runs(1, 25), NOTHING | POINT)
FRACTIONS = joined(digit_runs(0, 9), POINT, digit_runs(1, 30))
EXPONENTS = joined(st.sampled_from("eE"), SIGNS, digit_runs(1, 3))


@given(joined(SIGNS, WHOLE | FRACTIONS, NOTHING | EXPONENTS))
@example("1e99999999999999999999999")
@example("0e999")
@example("-0")
@example("0." + "0" * 400 + "25e400")
@example("3.4028235677973366e38")
@example("-Infinity")
def test_any_decimal(text):
    assert_read_as_python_does([text, text])  # the last of a line takes the path of single bytes


@pytest.mark.parametrize("style", ["f", ".9g", ".17g", ".18e"])
def test_numbers_as_other_programs_write_them(style):
    usual = np.random.default_rng(0).normal(size=5000).tolist()
    assert_read_as_python_does([format(x, style) for x in usual + floats_of_every_size().tolist()])


def test_numbers_halfway_between_two_floats():
    low = np.random.default_rng(0).normal(size=2000).astype(np.float32)
    halfway = (low.astype(float) + np.nextafter(low, np.inf)) / 2
    for values in halfway, np.nextafter(halfway, np.inf), np.nextafter(halfway, -np.inf):
        assert_read_as_python_does([repr(value) for value in values.tolist()])


@pytest.mark.parametrize("field", [".", "-", "e5", "1e", "1e+", "1.2.3", "0x10", "1_0", "nano"])
def test_what_is_not_a_number(field):
    assert inspect_line(f"key 1 {field} 2".encode()) == (b"key", 1, field.encode())


def test_nan_is_a_number_to_the_parser():
    assert np.isnan(parse(["nan", "-NaN"])).all()


def digits(text):
    return len(Decimal(text).normalize().as_tuple().digits)


def test_written_numbers_come_back_exactly_and_are_short():
    values = floats_of_every_size()
    texts = write(values)
    np.testing.assert_array_equal(parse(texts).view(np.uint32), values.view(np.uint32))
    assert_read_as_python_does(texts)
    # NumPy's may be shorter only by standing on the very boundary between two floats.
    for text, value in zip(texts, values, strict=True):
        if digits(text) > digits(shortest := str(value)):
            beside = np.nextafter(value, np.float32([-np.inf, np.inf])).tolist()
            assert 2 * Fraction(shortest) - Fraction(float(value)) in beside


def test_the_spelling_of_written_numbers():
    texts = ["0.0", "-0.0", "1.0", "0.1", "-123.456", "0.0001", "1e-05", "1.5e+06", "1e-45"]
    assert write(parse(texts)) == texts


@pytest.mark.parametrize(
    ("line", "key", "count"),
    [
        (b"the 1 2", b"the", 2),
        (b"  the  1\t2 \r", b"the  1", 1),
        (b"1999 1 2", b"1999", 2),
        (b"new york 1 2", b"new york", 2),
        (b"route 66 1 2", b"route", 3),
        (b"route 66\t1\t2", b"route 66", 2),
        (b"alone", b"alone", 0),
        (b" \r", b"", 0),
    ],
)
def test_where_a_key_ends(line, key, count):
    assert inspect_line(line) == (key, count, b"")


@given(st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=1))
def test_lengths_neither_overflow_nor_underflow(values):
    [length] = row_lengths(np.array([values], np.float32))
    assert length == pytest.approx(math.hypot(*values), rel=1e-6, abs=0)
