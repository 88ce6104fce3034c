"""`read_table`, and that all its users read `#` lines and quotes alike."""

import pytest

from w2v.formats import benchmarks, tables

READERS = {  # each with two rows, and how to list what it returns
    "words": ("cat|dog|9", "#tag|sun|2", benchmarks.read_word_pairs),
    "sentences": ("a b c|d e f|4", "#tag it is|g h i|1", benchmarks.read_sentence_pairs),
    "dictionary": ("cat|chat", "#tag|mot", benchmarks.read_dictionary),
    "analogies": ("a|b|c|d", "#tag|f|g|h", lambda path: benchmarks.read_analogies(path)["all"]),
}


@pytest.fixture
def write(tmp_path):
    def write(*lines):
        (tmp_path / "table").write_text("".join(f"{line}\n" for line in lines))
        return tmp_path / "table"

    return write


def has_two(fields):
    return len(fields) == 2


@pytest.mark.parametrize("separator", "\t;,")
@pytest.mark.parametrize("reader", READERS)
def test_one_rule_for_comments(write, reader, separator):
    row, tagged, read = READERS[reader]
    comments = "#", "#note", "# a remark, with; marks", f"# {row}", f"##{row}"
    lines = *comments, row, *comments, tagged, row, *comments
    found = read(write(*(line.replace("|", separator) for line in lines)))
    assert [each[0] for each in found] == [line.split("|")[0] for line in (row, tagged, row)]


def test_rows_know_their_lines(write):
    path = write("# note", "", 'a,"b', 'c"', ",,", "d , e,,")
    assert tables.read_table(path, has_two) == [(3, ["a", "b\nc"]), (6, ["d", "e"])]


@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        (["a b\tc", "d\te f"], [["a b", "c"], ["d", "e f"]]),
        (["a;1,5", "b;2,5"], [["a", "1,5"], ["b", "2,5"]]),
        (["a,b", "odd"], [["a", "b"], ["odd"]]),
        (['"a" b', "c  d"], [["a", "b"], ["c", "d"]]),
        (['"a, b", c', 'd, "e"'], [["a, b", "c"], ["d", "e"]]),
        (['"a" b\tc', 'd\t"e"'], [['"a" b', "c"], ["d", '"e"']]),
        (['"a"\t"b ""c"""'], [["a", 'b "c"']]),
        (['# from "a paper"', '"a"\t"b"'], [["a", "b"]]),
    ],
)
def test_separators_and_quotes(write, lines, rows):
    assert [row.fields for row in tables.read_table(write(*lines), has_two)] == rows


def test_a_corpus_is_not_held_as_a_table(write, monkeypatch):
    monkeypatch.setattr(tables, "_MOST_CHARACTERS", 10)
    with pytest.raises(ValueError, match="over 10 characters; is it a benchmark"):
        tables.read_table(write("a b", "c d", "e f"), has_two)


def test_a_table_that_does_not_decode_names_its_line(write):
    (path := write()).write_bytes(b"cat chat\nsummer \xe9t\xe9\n")
    with pytest.raises(ValueError, match=r"table, line 2: .*0xe9.*save the file as UTF-8"):
        tables.read_table(path, has_two)


def test_counting_up():
    assert all(map(tables.counts_up, [["0", "1"], [b"1", b"2"]]))
    assert not any(map(tables.counts_up, [["2", "3"], ["0", "x"], ["1", "1"], ["²"]]))
