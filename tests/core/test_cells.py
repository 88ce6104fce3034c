"""The rows that C finds, against Python's csv module."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v._core.text import BACKSLASHED, DOUBLED, MAYBE_BARE, split_rows

CELLS = st.text('ab,;\t"\\\n é北😀\x85', max_size=6).map(lambda cell: cell.lstrip(" "))
TABLES = st.lists(st.lists(CELLS, min_size=1, max_size=4), max_size=6)


def written(rows, **dialect):
    csv.writer(file := io.StringIO(), lineterminator="\n", **dialect).writerows(rows)
    return file.getvalue()


@given(TABLES, st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_what_csv_writes_reads_back_with_its_lines(rows, separator, quoting):
    texts = [written([row], delimiter=separator, quoting=quoting) for row in rows]
    lines = [7 + "".join(texts[:n]).count("\n") for n in range(len(rows) + 1)]
    text = "".join(texts)
    assert split_rows(text, separator, DOUBLED, 7) == (rows, lines[:-1], len(text), lines[-1])


@given(TABLES)
def test_backslashes_escape_as_spark_writes_them(rows):
    text = written(rows, quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\")
    assert split_rows(text, ",", BACKSLASHED, 1)[0] == rows


@given(st.text('a,"\né😀', max_size=14))
def test_any_text_is_read_or_refused_as_by_csv(text):
    rows, _, used, _ = split_rows(text := text + "\n", ",", DOUBLED, 1)
    try:
        expected = [row or [""] for row in csv.reader(io.StringIO(text), strict=True)]
    except csv.Error:
        assert [] in rows or used < len(text)
    else:
        assert (rows, used) == (expected, len(text))


@given(st.text('a, "\\\n', max_size=14), st.integers(0, 14), st.sampled_from([0, 1, 2]))
def test_a_text_may_be_cut_anywhere(text, cut, quoting):
    first, lines, used, line = split_rows(text[:cut], ",", quoting, 1)
    rest, more_lines, _, last = split_rows(text[used:], ",", quoting, line)
    rows, all_lines, _, end = split_rows(text, ",", quoting, 1)
    assert (first + rest, lines + more_lines, last) == (rows, all_lines, end)


@pytest.mark.parametrize(
    ("text", "quoting", "rows"),
    [
        ('1, "a, b" ,c\n', DOUBLED, [["1", "a, b", "c"]]),
        ('"a" b,c\nd,e\n', DOUBLED, [[], ["d", "e"]]),
        ('"a,b"\n', MAYBE_BARE, [['"a', 'b"']]),
        ('"a" b,"c\n""d"""\n', MAYBE_BARE, [['"a" b', 'c\n"d"']]),
        ('1,"a\n2,b"\n', MAYBE_BARE, [["1", '"a'], ["2", 'b"']]),
        ('"C:\\new \\"x\\""\n', BACKSLASHED, [['C:\\new "x"']]),
    ],
)
def test_rows_that_no_csv_writer_makes(text, quoting, rows):
    assert split_rows(text, ",", quoting, 1)[0] == rows


def test_it_stops_at_so_many_rows():
    assert split_rows("a\n\nb\nc\n", ",", DOUBLED, 1, 3) == ([["a"], [""], ["b"]], [1, 2, 3], 5, 4)
