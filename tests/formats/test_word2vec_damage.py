"""A faulty file of vectors gets a message that names the place, and never invented numbers."""

import gzip
import io
import lzma
import os
import pickle
import re
import tracemalloc
import warnings
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.samples import FILES, GLOVE, TABLE, TEXT, binary
from w2v.formats.stream import LONGEST_ROW


def npy():
    np.save(file := io.BytesIO(), np.eye(2))
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace(" -4.0", ""), "line 3: found 2 numbers after 'café', but the header says 3"),
        (TEXT.replace("-4.0", "4 4"), "line 3: found 4 numbers.*pass `limit=1`"),
        (GLOVE.replace(" 2.0", ""), "line 1: found 2 numbers after 'the', but most .* have 3"),
        (GLOVE.replace("7.5", "n/a"), "line 3: 'n/a' is not a number"),
        (GLOVE.replace(" ", ",").replace("7.5", ""), "line 3: .* is not a number"),
        (GLOVE.replace(" ", ";").replace(".", ",", 8), "line 3: '0.125' is not a number"),
        ("3 4\n" + GLOVE, "line 2: found 3 numbers after 'the', but the header says 4"),
        ("3 0\n" + GLOVE, "line 1: the dimension must be from 1"),
        (TEXT + TEXT, "line 5: found 1 numbers"),
        (binary()[:-3], "row 3: the file ends inside this row.*pass `limit=2`"),
        (binary(header=(3, 2)), "row [12]: "),
        (binary(header=(3, 4)), "row [123]: "),
        (binary(header=(3, 2), line_end=b""), "row 2: this is not a key and 2 float32 values"),
        (binary().replace(b"\n", b"\r\n"), "saved or sent as text"),
        ("the,0.1 0.2 0.3\nof,-4.0 0.5 0.6\n", "line 1: b'the,0.1' seems to be a key and its"),
        ("the 0.1,0.2,0.3\nof 1e-5,0.5,0.6\nin 0.5,1,1\n", "seems to be a key and its first value"),
        ("the 0.1\t0.2\t0.3\n", "seems to be a key and its first value"),
        ("the|0.1 0.2 0.3\n", "seems to be a key and its first value"),
        ("version https://git-lfs.example/spec/v1\noid sha256:ab\nsize 123\n", "Git LFS pointer"),
        ("2 2 3 4 2 2166136261 < >\n0 0.1 0.2 \n1 0.3 0.4 \n", "a floret table.*open the .vec"),
        (GLOVE.replace("2.0", "n/a"), "line 1: 'n/a' is not a number"),
        ("a nan 1\nb nan 2\nc 1 3\n", "of its 3 rows, 2 hold NaN or infinity"),
        ("noun 1 2\nnoun 3 4\nnoun 5 6\n", "2 repeat an earlier key"),
        ("a 0.1000 0.2000 0.3000\nb 0.4000 0.5000 0.6", "line 2: the file is cut short"),
        ("", "is empty"),
        ("<!DOCTYPE html>\n<title>Not found</title>\n", "not a file of vectors.*DOCTYPE"),
        (pickle.dumps(TABLE), "a pickle.*can run code"),
        (npy(), "a NumPy array, which has no keys"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "a fastText model"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_errors(load, content, message):
    with pytest.raises(ValueError, match=message):
        load(content)


@pytest.mark.parametrize("line_end", [b"\n", b""])
@pytest.mark.parametrize("shape", [(3, 4), (2000, 5), (30, 300)])
@pytest.mark.parametrize("precision", [np.float16, np.float32])
def test_big_endian_floats_are_refused(load, line_end, shape, precision):
    matrix = np.random.default_rng(0).normal(size=shape).astype(precision).astype(">f4")
    matrix[0] = 0
    rows = (b"k%d %b%b" % (n, row.tobytes(), line_end) for n, row in enumerate(matrix))
    content = b"%d %d\n" % shape + b"".join(rows)
    for limit in None, 3:
        with pytest.raises(ValueError, match="holds big-endian floats"):
            load(content, limit=limit)


def test_tiny_values_are_not_taken_for_big_endian_ones(load):
    matrix = np.random.default_rng(0).random((9, 9), np.float32) * np.float32(1e-20)
    table = dict(zip("abcdefghi", matrix.tolist(), strict=True))
    assert load(binary(table)) == table


def test_the_limit_that_an_error_offers_works(load):
    assert load(binary()[:-3], limit=2) == load(TEXT[:-9], limit=2) == dict([*TABLE.items()][:2])


def test_a_compressed_file_cut_short(load):
    with pytest.raises(OSError, match="cut short"):
        load(gzip.compress(TEXT.encode())[:-9])


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_an_interrupted_download_offers_the_rows_that_came(load, pack):
    matrix = np.random.default_rng(0).standard_normal((3000, 100), np.float32)
    table = {f"k{row}": values for row, values in enumerate(matrix.tolist())}
    cut = pack(binary(table))[:800_000]
    with pytest.raises(OSError, match=r"row \d+: the compressed file is cut short") as caught:
        load(cut)
    limit = int(re.search(r"limit=(\d+)", str(caught.value))[1])
    assert load(cut, limit=limit) == dict([*table.items()][:limit])


@pytest.mark.parametrize(("declared", "message"), [(2, "all the same"), (10**15, "cut short")])
def test_a_wrong_count_is_reported_and_takes_no_memory(load, declared, message):
    for content in f"{declared} 3\n{GLOVE}", binary(header=(declared, 3)):
        with pytest.warns(UserWarning, match=f"declares {declared} rows.*row 3;.*{message}"):
            assert load(content) == TABLE


@pytest.mark.parametrize("dimension", [1_000_000, 10**20])
def test_a_huge_dimension_is_refused_before_memory_is_taken(load, dimension):
    tracemalloc.start()
    with pytest.raises(ValueError, match="dimension"):
        load(binary(header=(1_000_000, dimension)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000


@pytest.mark.parametrize("start", [GLOVE.encode(), GLOVE.replace(" ", ",").encode(), binary()])
def test_an_endless_row_is_refused(load, start):
    with pytest.raises(ValueError, match="a row may take up to"):
        load(gzip.compress(start + b"x" * 3 * LONGEST_ROW, 1))


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_anywhere_never_gives_a_wrong_number_in_silence(load, name):
    whole = FILES[name].replace(b" 6.0 ", b" 6.000 ")  # a longer last number could not be judged
    for length in range(len(whole)):
        with suppress(ValueError, UserWarning):  # warnings are errors here
            found = load(whole[:length])
            # With no header, nothing shows a cut between rows, or between numbers in the first.
            assert name == "GloVe" or found == TABLE
            assert all(row == TABLE[key][: len(row)] for key, row in found.items())


def test_a_last_line_with_no_line_end(load):
    assert load(TEXT[:-1]) == TABLE
    with pytest.warns(UserWarning, match="line 4 has no line end.*may be cut short"):
        assert load(TEXT[:-5])["42"] == [6, 7.5, 0]


@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_rows_that_are_not_finite_are_left_out(load, value):
    rest = {"the": TABLE["the"], "42": TABLE["42"]}
    for content in TEXT.replace("-4.0", str(value)), binary(TABLE | {"café": [0, value, 0]}):
        with pytest.warns(UserWarning, match=r"row 2 \('café'\): left out, for NaN or infinity"):
            assert load(content) == rest


def test_the_first_of_two_rows_with_one_key_is_kept(load):
    with pytest.warns(UserWarning, match=r"row 2 \('a'\) and 1 more: left out, since an earlier"):
        assert load("a 1 2\na 3 4\nb 5 6\na 7 8\nc 0 0\n") == {
            "a": [1, 2],
            "b": [5, 6],
            "c": [0, 0],
        }


@settings(max_examples=400)
@given(
    st.sampled_from(list(FILES.values())),
    st.integers(0, 60),
    st.integers(0, 9),
    st.binary(max_size=4) | st.text(' \t\r\n,;"0.e-', max_size=6).map(str.encode),
)
def test_any_damage_gives_finite_vectors_or_an_error_with_the_path(load, whole, at, lost, put):
    with warnings.catch_warnings(action="ignore"):
        try:
            outcome = load(whole[:at] + put + whole[at + lost :])
        except (ValueError, OSError) as error:
            outcome = str(error)
    assert (
        f"{os.sep}vectors" in outcome
        if isinstance(outcome, str)
        else np.isfinite([*outcome.values()]).all()
    )
