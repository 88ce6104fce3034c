"""Tables with an index or counts among their columns."""

import pytest

from tests.formats.samples import GLOVE, TABLE
from w2v import Vectors

VALUES = [[0.5, -1.25], [0.75, 2.5], [-0.125, 3.5]]
pytestmark = pytest.mark.filterwarnings("ignore:.* is taken for")


def table(heading, row, separator=","):
    cells = zip(["cat", "7", "dog"], [105, 33, 78], [900, 80, 80], VALUES, strict=True)
    rows = [
        row.format(n=n, word=word, id=id, count=count, values=f"{x},{y}")
        for n, (word, id, count, (x, y)) in enumerate(cells)
    ]
    return "".join(f"{line}\n" for line in [heading, *rows] if line).replace(",", separator)


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " "])
@pytest.mark.parametrize(
    ("heading", "row"),
    [
        (",word,0,1", "{n},{word},{values}"),
        (",word,0,1", "{id},{word},{values}"),  # a frame that was sorted or filtered
        (",0,1,2", "{n},{word},{values}"),
        (",0,1,word", "{n},{values},{word}"),
        ('"word","V1","V2"', '"{n}","{word}",{values}'),  # from R
        ("word,count,d0,d1", "{word},{count},{values}"),
        ("word,x,y,frequency", "{word},{values},0.{count}"),
        ("id,token,count,0,1", "{id},{word},{count},{values}"),
        ("", "{n},{word},{values}"),
    ],
)
def test_words_among_other_columns(load, heading, row, separator):
    found = load(table(heading, row, separator))
    assert found == dict(zip(["cat", "7", "dog"], VALUES, strict=True))


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        (",movieId,0,1", "{n},{id},{values}"),
        ("index,key,count,d0,d1", "{n},{id},{count},{values}"),
        ("id,count,d0,d1", "{id},{count},{values}"),
        (",0,1", "{id},{values}"),
    ],
)
def test_integer_keys_under_a_heading(load, heading, row):
    assert load(table(heading, row)) == dict(zip(["105", "33", "78"], VALUES, strict=True))


def test_a_column_that_is_left_out_is_reported(load):
    text = table("word,count,x,y", "{word},{count},{values}", ";").replace(".", ",")
    with pytest.warns(UserWarning, match="column 2 is taken for an index or counts"):
        assert load("My words\n" + text)["cat"] == VALUES[0]


@pytest.mark.parametrize("separator", ",\t ")
@pytest.mark.parametrize(
    ("heading", "row", "message"),
    [
        ("", "{n},{id},{values}", "line 1: 105 starts a column of integers among decimals"),
        ("", "{word},{count},{values}", "900 starts a column of integers"),
        ("", "{word},{values},{count}", "900 starts a column of integers"),
        (",0,1,2", "{n},{id},{values}", "line 2: 105 starts a column of integers"),
        ("word,cluster,x,y", "{word},{n},{values}", "0 starts a column of integers"),
        ("word,idf,d0,d1", "{word},0.{count},{values}", "'idf' is not numbered like the values"),
    ],
)
def test_a_column_that_may_not_be_values_is_refused(load, heading, row, message, separator):
    with pytest.raises(ValueError, match=message):
        load(table(heading, row, separator))


@pytest.mark.parametrize(
    ("heading", "row", "first"),
    [
        ("", "{n},{values}", VALUES[0]),
        ("", "{n},1,{values}", [1, *VALUES[0]]),
        ("", "{n},{id},{count}", [105, 900]),
        ("", "{n},{id}.0,{values}", [105, *VALUES[0]]),
        ("3,3", "{n},{id},{values}", [105, *VALUES[0]]),
    ],
)
def test_keys_that_count_up_are_keys(load, heading, row, first):
    found = load(table(heading, row, " "))
    assert (list(found), found["0"]) == (["0", "1", "2"], first)


def test_a_short_row_is_an_error_and_shifts_nothing(load):
    with pytest.raises(ValueError, match="line 5: found 1 numbers after 'hen'"):
        load(table("word,count,d0,d1", "{word},{count},{values}") + "hen,0.5,0.5\n")


def test_a_heading_of_only_keys_and_values_drops_no_column(load):
    assert load("word a1 a2 b1\n" + GLOVE) == TABLE


def test_a_wide_row_of_integers_is_judged_quickly(tmp_path):
    (tmp_path / "wide").write_text("".join(f"{key}{' 7' * 100_000}\n" for key in "abc"))
    assert Vectors.load(tmp_path / "wide").matrix.shape == (3, 100_000)
