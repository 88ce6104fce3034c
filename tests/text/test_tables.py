"""A column of a table gives what its texts give as a list."""

import csv
import gzip
import json
import lzma
import os
import sys
import threading
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import w2v
from tests.text.tabular import (
    COLUMNS,
    EXACT,
    EXPECTED,
    ROWS,
    TEXTS,
    as_csv,
    as_json_lines,
    as_parquet,
    as_spreadsheet,
    read,
    write,
)
from w2v._support import streams
from w2v.baselines import document_term_matrix, lsa
from w2v.text import columns, tables
from w2v.text.documents import read_documents, read_with_ids
from w2v.text.settings import ReadingSettings

FILES = {
    "commas": as_csv(),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "tabs": as_csv(delimiter="\t"),
    "bars": as_csv(delimiter="|"),
    "CR": as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "backslashes": as_csv(quoting=csv.QUOTE_NONNUMERIC, doublequote=False, escapechar="\\"),
    "spreadsheet": as_spreadsheet(),
    "titles": "sep=,\nReviews of films, as of 2024\n\n" + as_csv().rstrip("\n"),
    "R": '"review"\n' + as_csv([(str(n), t) for n, t in enumerate(TEXTS)], quoting=csv.QUOTE_ALL),
    "pandas": pd.DataFrame({"review": TEXTS}).to_csv(),
    "JSON Lines": as_json_lines(),
    "JSON Lines from Windows": (as_json_lines() + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "Parquet": as_parquet(),
}
FRAMES = {
    "pandas": pd.DataFrame,
    "pandas of objects": lambda columns: pd.DataFrame(columns, dtype=object).set_index("id"),
    "pandas in chunks": lambda columns: (pd.DataFrame(columns)[n : n + 9] for n in range(0, 99, 9)),
    "Polars": pl.DataFrame,
    "Polars, lazy": pl.LazyFrame,
    "Arrow": pa.table,
    "Arrow's batches": lambda columns: pa.table(columns).to_reader(9),
    "dicts": lambda columns: pa.table(columns).to_pylist(),
}


@pytest.mark.parametrize("form", FILES)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_of_any_name(tmp_path, form, pack):
    path = write(tmp_path / "data", FILES[form])
    path.write_bytes(pack(path.read_bytes()))
    assert read(path, column="Review") == EXPECTED
    with pytest.warns(UserWarning, match=r"data is a table, and its text is .* column 'review'"):
        assert read(path) == EXPECTED


@pytest.mark.parametrize("form", FRAMES)
def test_a_frame(form):
    assert read(FRAMES[form](COLUMNS), column="REVIEW") == EXPECTED
    with pytest.warns(UserWarning, match="the column 'review'") as caught:
        assert read(FRAMES[form](COLUMNS)) == EXPECTED
    assert len(caught) == 1


@pytest.mark.parametrize(
    "series", [pd.Series, pl.Series, pa.array, lambda x: pa.chunked_array([x])]
)
@pytest.mark.parametrize("texts", [TEXTS, EXPECTED, [[1, 2], [2, 3]]])
def test_a_series_of_texts_or_tokens_with_missing_cells(series, texts):
    corpus = w2v.Corpus(series([None] * 300 + [*texts, None, texts[0][:0]]), **EXACT)
    assert read(corpus, segment=None) == read(texts)
    assert (corpus.summary.rows, corpus.summary.missing_cells) == (len(texts) + 302, 302)


@pytest.mark.parametrize("form", [as_json_lines, as_parquet])
def test_a_file_of_token_lists(tmp_path, form):
    baskets = [["whole milk", "Tea"], None, [], ["Tea", "a,b"]]
    path = write(tmp_path / "data", form({"basket": baskets}))
    assert read(path) == [baskets[0], baskets[3]]


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.text(st.characters(exclude_categories=["Cs"]), min_size=1)), max_size=4)
    | st.lists(st.lists(st.integers(-99, 2**40)), max_size=4),
    st.sampled_from([repr, json.dumps, lambda tokens: str(np.array(tokens, object))]),
)
def test_lists_that_were_written_as_text(tmp_path_factory, lists, written):
    path = tmp_path_factory.mktemp("lists") / "a.csv"
    write(path, as_csv([("id", "items"), *enumerate(map(written, lists))]))
    found = read_documents(path, ReadingSettings(column="items"))
    assert found.texts == [tokens or "" for tokens in lists]


def test_a_backslash_that_escapes_nothing_stays_in_a_written_list(tmp_path):
    path = write(tmp_path / "a.csv", as_csv([("id", "items"), (1, r"['C:\dir', '\\d\45\777']")]))
    assert read(path, column="items") == [[r"C:\dir", r"\d%\777"]]


def test_a_long_written_list_takes_little_memory():
    cell = f"['{'a' * 10**6}', {'7, ' * 10**5}7]"
    tracemalloc.start()
    try:
        assert columns._WRITTEN_LIST.fullmatch(cell)
        assert tracemalloc.get_traced_memory()[1] < len(cell)
    finally:
        tracemalloc.stop()


def test_a_padded_header_does_not_pad_the_rows(tmp_path):
    path = write(tmp_path / "a.csv", "id,text" + "," * 1000 + "\n" + "1,a b c\n" * 20_000)
    tracemalloc.start()
    try:
        assert read_documents(path, ReadingSettings(column="text")).texts == ["a b c"] * 20_000
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_a_heading_of_many_accents_is_passed_over(tmp_path):
    path = write(tmp_path / "a.jsonl", as_json_lines({"\u0301\u0316" * 10**6: [1], "Text": ["a"]}))
    assert read(path, column="text") == [["a"]]


def test_lists_that_pandas_wrote_to_a_csv_file(tmp_path):
    baskets = [["whole milk", "baker's bread", "jam, red"], ["whole milk", "tea", "jam"]] * 9
    pd.DataFrame({"items": baskets}).to_csv(path := tmp_path / "a.csv")
    assert read(path, column="items") == read(pd.read_csv(path)["items"]) == baskets
    write(path, path.read_text() + "18,['tea' ... 'jam']\n")  # as NumPy shortens a long one
    with pytest.raises(
        TypeError, match=r"line 20: .* where a list of tokens, as in other rows, is"
    ):
        read(path, column="items")
    write(path, path.read_text().replace("0,", "0,tea\n1,", 1))
    with pytest.raises(TypeError, match=r"line 2: .* has 'tea', where a list of tokens"):
        read_documents(path, ReadingSettings(column="items"))


def test_a_column_as_an_array_is_its_texts():
    assert read(pd.DataFrame(COLUMNS)[["review"]].to_numpy()) == EXPECTED


@pytest.mark.parametrize("items", [[None, "a b"], ["a b", np.nan], [["a", "b"], pd.NA]])
def test_a_missing_value_in_a_list_is_called_that(items):
    with pytest.raises(TypeError, match=r"item \d of `sentences` is .*, which is a missing value"):
        read(items)


def test_missing_cells_are_counted_and_a_number_is_text(tmp_path):
    cells = ["a b", None, np.nan, pd.NA, " ", 42, "null"]
    corpus = w2v.Corpus(pd.DataFrame({"text": cells}), min_count=1)
    assert read(corpus) == [["a", "b"], ["42"], ["null"]]
    assert "Dropped    4 missing cells" in str(corpus.summary)

    sheet = write(tmp_path / "a.csv", "My notes\nid,text\n1,a b\n2,\n,\n3, \n")
    w2v.Corpus(sheet, column="text", min_count=1).save(tmp_path / "saved")
    summary = w2v.Corpus.load(tmp_path / "saved").summary
    assert (summary.words_read, summary.words_dropped, summary.columns) == (2, 0, ("text",))
    assert (summary.rows, summary.missing_cells, summary.lines_left_out) == (4, 3, 1)


@settings(max_examples=60)
@given(
    st.lists(st.text('ab,;\t"\n\\ é', max_size=12), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.integers(16, 64),
)
def test_any_texts_in_blocks_of_any_size(tmp_path_factory, texts, separator, size):
    rows = [("id", "text"), *enumerate(texts := ["a", *texts])]
    path = write(tmp_path_factory.getbasetemp() / "any", as_csv(rows, delimiter=separator))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "BLOCK_SIZE", size)
        patch.setattr("w2v.text.detection._BLOCKS_SAMPLED", 20)
        assert read(path, column="text", tokenizer="whitespace") == read(
            texts, tokenizer="whitespace"
        )


@pytest.mark.parametrize("form", [as_json_lines, lambda c: pd.DataFrame(c).to_csv(), as_parquet])
def test_cells_longer_than_the_sample(tmp_path, form):
    books = [f'{word}, "then"\n' * 60_000 for word in ("one", "two")]
    path = write(tmp_path / "books", form({"text": books}))
    assert w2v.SkipGram(path, column="text").word2count == w2v.SkipGram(books).word2count


@pytest.mark.parametrize("ids", [range(1000, 6000), range(90, -4910, -1), range(0, 15000, 3)])
def test_ids_that_pandas_keeps_as_a_range(tmp_path, ids):
    frame = pd.DataFrame({"text": [f"a b {id}" for id in ids]}, pd.Index(ids, name="id"))
    frame.to_parquet(path := tmp_path / "a.parquet", row_group_size=700)
    found = read_with_ids(path, ReadingSettings(column="text"), None)
    assert found == (list(frame["text"]), "id", list(ids))


def test_a_range_gives_no_ids_to_rows_that_were_filtered_since(tmp_path):
    frame = pd.DataFrame({"text": ["a b", "c d", "e f"]}, pd.RangeIndex(7, 10, name="id"))
    pq.write_table(pa.Table.from_pandas(frame).take([0, 2]), path := tmp_path / "a.parquet")
    assert read_with_ids(path, ReadingSettings(), None) == (["a b", "e f"], "row", range(1, 3))


def test_a_range_does_not_repeat_a_column(tmp_path):
    frame = pd.DataFrame({"id": [7, 8], "text": ["a b", "c d"]}, pd.RangeIndex(7, 9, name="id"))
    frame.to_parquet(path := tmp_path / "a.parquet")
    found = read_with_ids(path, ReadingSettings(column="text"), None)
    assert found == (["a b", "c d"], "id", [7, 8])


def test_a_folder_from_spark(tmp_path):
    parts = {"_committed_1": '{"added": ["a"]}', "part-0": "id,review\n", "part-1": as_csv()}
    for name, content in parts.items():
        write(tmp_path / name, content)
    with pytest.warns(UserWarning, match="part-1 is a table"):
        corpus = w2v.Corpus(tmp_path, **EXACT)
    assert (read(corpus, segment=None), corpus.summary.columns) == (EXPECTED, ("review",))


@pytest.mark.unix
def test_a_folder_of_unlike_tables(tmp_path):
    for name, content in enumerate(
        [FILES["Parquet"], FILES["spreadsheet"], "", FILES["JSON Lines"]]
    ):
        write(tmp_path / f"year={name}" / "part[0]*'", content)
    write(tmp_path / "year=0" / "part0'", as_parquet({"review": ["only once"]}))
    assert read(tmp_path, column="review") == [["only", "once"], *EXPECTED * 3]
    write(tmp_path / "z.md", "Some notes, on the data")
    with pytest.raises(ValueError, match=r"z.md has no header that names 'review'.*'Some notes"):
        read(tmp_path, column="review")


@pytest.mark.unix
@pytest.mark.parametrize("form", ["spreadsheet", "JSON Lines"])
def test_a_pipe_and_an_open_file(tmp_path, form):
    path = write(tmp_path / "data", FILES[form])
    with path.open(encoding="utf-8", newline="") as file:
        assert read(file, column="review") == EXPECTED
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[path.read_bytes()]).start()
    assert read(pipe, column="review") == EXPECTED


def test_other_settings_apply_to_the_cells(tmp_path):
    path = write(tmp_path / "a.csv", "film;genres\n1;Café Noir|Drama\n".encode("cp1252"))
    items = read(path, column="genres", delimiter="|", encoding="cp1252")
    assert items == [["Café Noir", "Drama"]]
    with pytest.raises(ValueError, match="holds prose, which `delimiter=';'` would cut"):
        read(write(path, as_spreadsheet()), column="review", delimiter=";")


@pytest.mark.parametrize("form", ["commas", "JSON Lines", "Parquet"])
@pytest.mark.parametrize("column", ["reveiw", '"; DROP TABLE file; --', "#2", "*", 1, "3"])
def test_a_wrong_name_lists_the_columns(tmp_path, form, column):
    with pytest.raises(ValueError, match=r"no column named .*; it has 'id', 'review', 'stars'$"):
        read(write(tmp_path / "data", FILES[form]), column=column)


def test_a_name_is_only_a_name(tmp_path):
    name = "a.b\" FROM read_text('x'); --"
    assert (
        read(write(tmp_path / "a", as_parquet({name: TEXTS, "b": TEXTS})), column=name) == EXPECTED
    )


@pytest.mark.parametrize("form", [pd.DataFrame, as_parquet, lambda c: pd.DataFrame(c).to_csv()])
def test_letter_case_tells_two_columns_apart(tmp_path, form):
    source = form({"Text": ["a b"], "TEXT": ["c d"]})
    source = source if isinstance(source, pd.DataFrame) else write(tmp_path / "a", source)
    assert read(source, column="TEXT") == [["c", "d"]]
    with pytest.raises(ValueError, match="more than one column named 'text'"):
        read(source, column="text")


@pytest.mark.parametrize(
    ("form", "row", "message"),
    [
        ("commas", "9,too, many,5\n", "line 48: the row has 4 cells, where line 1 has 3"),
        ("commas", "9,cut sho", "line 48: the row has 2 cells"),
        ("commas", '9,"a "b" c",5\n', "line 48: text follows the quote"),
        ("commas", '9,"never closed,5\n10,a,5\n', "line 48: a quote opens a cell, and none closes"),
        ("JSON Lines", '{"review": "cut', "line 46: .* is not JSON"),
        ("JSON Lines", '{"review": {"a": 1}}', "line 46: the column 'review' has {'a': 1}"),
        ("JSON Lines", '{"review": ["a"]}', r"line 46: .* has \['a'\], where text, as in other"),
        ("JSON Lines", '{"review": [{"role": "user"}]}', "line 46: the column 'review' has"),
        ("JSON Lines", "7", "line 46: 7 is not"),
        ("JSON Lines", '["a b"]', r"line 46: \['a b'\] is not"),
    ],
)
def test_a_broken_row_names_its_file_and_line(tmp_path, form, row, message):
    with pytest.raises((TypeError, ValueError), match=f"data, {message}"):
        read(write(tmp_path / "data", FILES[form] + row), column="review")


def test_lines_are_counted_through_many_blocks(tmp_path):
    text = as_csv([ROWS[0], *ROWS[1:] * 600]) + "oops\n"
    with pytest.raises(ValueError, match=f"line {text.count(chr(10))}: the row has 1 cell"):
        read(write(tmp_path / "a", text), column="review")


def test_an_open_quote_is_refused_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "LONGEST_TOKEN", 1000)
    with pytest.raises(ValueError, match=r"line 2: .* none closes it in 1,000 characters"):
        read(write(tmp_path / "a", 'id,text\n1,"a\n' + "2,b\n" * 1000), column="text")


def test_other_mistakes(tmp_path):
    parquet = write(tmp_path / "a", FILES["Parquet"])
    for source in parquet, write(tmp_path / "c", as_csv()), pl.DataFrame(COLUMNS):
        with pytest.raises(TypeError, match=r"'stars' of .* holds numbers, such as 3"):
            read(source, column="stars")
    with pytest.raises(TypeError, match="`column` is for a table, and item 0"):
        read(TEXTS, column="review")
    with pytest.raises(TypeError, match="b differs from those before it"):
        read([parquet, write(tmp_path / "b", as_json_lines({"review": EXPECTED}))], column="review")
    with pytest.raises(OSError, match="a as Parquet; is it damaged or cut short"):
        read(write(parquet, FILES["Parquet"][:-20]))


def test_what_would_give_its_names_is_refused(monkeypatch):
    class Graph(list):
        pass

    class Lazy(list):
        columns = dtypes = ()

    monkeypatch.setitem(sys.modules, "networkx", type("nx", (), {"Graph": Graph}))
    with pytest.raises(TypeError, match=r"is a graph.*Node2Vec"):
        read(Graph(["a", "b"]))
    with pytest.raises(TypeError, match="a table of a library other than"):
        read(Lazy(["id", "text"]))


def test_a_series_of_paths_is_still_files(tmp_path):
    assert read(pd.Series([write(tmp_path / "a", "b c")])) == [["b", "c"]]


@pytest.mark.filterwarnings("ignore:training barely")
def test_an_update_follows_the_column_or_takes_prose(tmp_path):
    both = {"title": ["a b"], "body": ["c d e f g h i j k l m n"]}
    w2v.SkipGram(pd.DataFrame(both), column="title", min_count=1).train(progress=False).save(
        tmp_path / "model"
    )
    model = w2v.load(tmp_path / "model").update(write(tmp_path / "a", as_parquet(both)))
    model.update(["x y"]).update(prose := write(tmp_path / "b", "x z")).update(pd.Series(["x y"]))
    assert model.word2count == {"a": 2, "b": 2, "x": 3, "y": 2, "z": 1}
    assert model.summary.words_read == 2
    with pytest.raises(ValueError, match="no header that names 'body'"):
        model.update(prose, column="body")


@pytest.mark.parametrize(
    "first", [pd.Series(TEXTS), pd.Series(TEXTS, name="review"), pd.DataFrame({"review": TEXTS})]
)
@pytest.mark.filterwarnings("ignore:.* tokens are not among")
def test_prose_after_a_table_is_still_prose(tmp_path, first):
    column = "review" if isinstance(first, pd.DataFrame) else None
    path = write(tmp_path / "a.txt", "Zebra\nReview\n" + "a b c d e f g h i\n" * 30 + "well, yes\n")
    assert w2v.SkipGram(first, column=column, **EXACT).update(path).summary.words_read == 274
    assert document_term_matrix(first, column=column, **EXACT).transform(path).shape[0] == 33


def test_a_column_that_an_update_names_must_be_there():
    model = w2v.SkipGram(pd.DataFrame(COLUMNS), column="review", **EXACT)
    with pytest.raises(ValueError, match="no column named 'review'"):
        model.update(pd.DataFrame({"title": TEXTS}), column="review")


def test_records_and_cells_of_other_kinds():
    record = {}
    assert read(record.update(text=text) or record for text in TEXTS) == EXPECTED
    assert read(pd.Series([range(2), (1, 2)])) == [[0, 1], [1, 2]]


def test_quotes_between_tabs_that_the_sample_did_not_show(tmp_path):
    late = ['"opens here', "a b", 'closes here"', '"the cat" sat']
    text = "id\ttext\n" + "1\tsome words\n" * 50_000 + "".join(f"2\t{cell}\n" for cell in late)
    found = read(
        write(tmp_path / "a", text + '3\t"two\nlines"\n'), column="text", tokenizer="whitespace"
    )
    assert found[50_000:] == [*map(str.split, late), ["two"], ["lines"]]


def test_the_column_that_is_chosen_holds_for_later_tables():
    first, later = {"a": ["b c d e f"], "z": ["g"]}, {"a": ["h"], "z": ["i j k l m"]}
    with pytest.warns(UserWarning, match="the column 'a'"):
        model = w2v.SkipGram([pd.DataFrame(first), pd.DataFrame(later)], min_count=1)
    assert model.update(pd.DataFrame(later)).word2count == dict.fromkeys("bcdef", 1) | {"h": 2}
    assert model.settings.column == "a"


@pytest.mark.filterwarnings("ignore:.* get a vector of zeros")
def test_phrases_and_baselines_take_a_column(tmp_path):
    path = write(tmp_path / "a", as_spreadsheet([*ROWS, (99, "", 1)]))
    found = w2v.Phrases(path, 1, column="review", segment=False).scores
    assert found == w2v.Phrases(TEXTS, 1, segment=False).scores != {}
    path = write(path, as_csv([*ROWS, ("", "", "")]) + "\n")
    table = document_term_matrix(path, column="review", **EXACT)
    assert (table.matrix != document_term_matrix([*TEXTS, ""], **EXACT).matrix).nnz == 0
    space = lsa(pl.DataFrame(COLUMNS), column="review", embedding_dimension=5, **EXACT)
    rows = space.transform(TEXTS)
    np.testing.assert_array_equal(space.transform(pd.DataFrame(COLUMNS)), rows)
    np.testing.assert_array_equal(
        space.transform(pd.DataFrame({"a": TEXTS, "b": TEXTS}), column="a"), rows
    )


def test_real_reviews_in_every_form(real_data, tmp_path):
    original = real_data / "documents" / "imdb-10k.csv.xz"
    with lzma.open(original, "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    columns = dict(zip(rows[0], map(list, zip(*rows[1:], strict=True)), strict=True))
    files = as_json_lines(columns), as_parquet(columns), as_spreadsheet(rows)
    sources = [write(tmp_path / str(n), content) for n, content in enumerate(files)]
    expected = list(w2v.SkipGram(columns["review"], min_count=1).word2count.items())
    for source in original, *sources, pd.DataFrame(columns), pl.DataFrame(columns):
        model = w2v.SkipGram(source, column="review", min_count=1)
        assert list(model.word2count.items()) == expected
