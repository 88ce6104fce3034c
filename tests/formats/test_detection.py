"""Sound files of vectors open with no flags, however they were saved."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.samples import FILES, GLOVE, TABLE, TEXT, binary
from w2v import Vectors
from w2v._support import streams

each_file = pytest.mark.parametrize("content", FILES.values(), ids=FILES)


def zipped(content, *others):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name in "folder/vectors.txt", *others:
            file.writestr(name, content)
    return archive.getvalue()


@each_file
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
def test_every_format_in_every_packing(load, content, pack):
    assert list(load(pack(content)).items()) == list(TABLE.items())


def test_glove_needs_no_flag(load):
    assert load("the 1 2\ncat 3 4\n") == {"the": [1, 2], "cat": [3, 4]}


def test_a_zip_must_hold_one_file_besides_hidden_ones(load):
    assert load(zipped(TEXT, "__MACOSX/._vectors.txt", ".DS_Store")) == TABLE
    with pytest.raises(ValueError, match=r"2 files.*other\.txt"):
        load(zipped(TEXT, "other.txt"))


@pytest.mark.unix
@each_file
def test_a_pipe_is_read_once(content):
    reading, writing = os.pipe()
    os.write(writing, content)
    os.close(writing)
    assert Vectors.load(f"/dev/fd/{reading}").matrix.tolist() == list(TABLE.values())
    os.close(reading)


@each_file
@pytest.mark.parametrize("limit", [1, 2, 3, 99])
def test_limit(load, content, limit):
    assert load(content, limit=limit) == dict(list(TABLE.items())[:limit])


@pytest.mark.parametrize("format", ["text", "binary", "glove"])
@pytest.mark.parametrize("block_size", [300, 301, 4099])
def test_rows_may_straddle_blocks(tmp_path, monkeypatch, format, block_size):
    matrix = np.random.default_rng(0).normal(size=(400, 90))
    vectors = Vectors([f"é{'x' * (row % 7)}{row}" for row in range(400)], matrix)
    vectors.save(tmp_path / "v.gz", format)
    monkeypatch.setattr(streams, "BLOCK_SIZE", block_size)
    loaded = Vectors.load(tmp_path / "v.gz")
    assert loaded.keys == vectors.keys
    np.testing.assert_array_equal(loaded.matrix, vectors.matrix)


@given(
    text=st.sampled_from([TEXT, GLOVE]),
    separator=st.sampled_from([" ", "  ", "\t", ",", ", ", ";"]),
    trailing=st.booleans(),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    mark=st.sampled_from(["", "\N{BYTE ORDER MARK}"]),
)
def test_text_as_people_save_it(load, text, separator, trailing, line_end, mark):
    text = text.replace("\n", " " * trailing + line_end).replace(" ", separator)
    assert load(mark + text) == TABLE


@pytest.mark.parametrize("separator", " \t;")
def test_decimal_commas(load, separator):
    assert load(GLOVE.replace(".", ",").replace(" ", separator)) == TABLE


@pytest.mark.parametrize("separator", "\t;,")
def test_quoted_cells(load, separator):
    text = '"a, b"|"1.5"|"2"\n"say ""hi"""|"3"|"4"\n'.replace("|", separator)
    assert load(text) == {"a, b": [1.5, 2], 'say "hi"': [3, 4]}


@pytest.mark.parametrize("separator", " \t")
def test_punctuation_is_a_key_like_any_other(load, separator):
    keys = ['"', ",", ";", "#", '"a', ".", "-", "nan", "1,5"]
    text = "".join(f"{key}{separator}{row}.5{separator}1\n" for row, key in enumerate(keys))
    assert load(text) == {key: [row + 0.5, 1] for row, key in enumerate(keys)}


@pytest.mark.parametrize(
    "text",
    [
        "My vectors\n" + TEXT,
        "word x y z\n" + GLOVE,
        ",0,1,2\n" + GLOVE.replace(" ", ","),  # from pandas
        '"","0","1","2"\n' + GLOVE.replace(" ", ","),
        ";0;1;2\n" + GLOVE.replace(" ", ";").replace(".", ","),
        "\t0\t1\t2\n" + GLOVE.replace(" ", "\t"),
        "word 0 1 2\n" + GLOVE,
        "Word,1,2,3\n" + GLOVE.replace(" ", ","),
    ],
)
def test_a_heading_is_skipped_aloud(load, text):
    with pytest.warns(UserWarning, match="line 1: .* is taken for a heading"):
        assert load(text) == TABLE


def test_a_first_row_that_counts_up_is_a_heading_only_if_it_is_long(load):
    assert load("cat 1 2 3\ndog 0.5 1 1\n")["cat"] == [1, 2, 3]
    with pytest.warns(UserWarning, match="taken for a heading"):
        assert list(load("product 1 2 3 4 5\ndog 0.5 1 1 1 1\n")) == ["dog"]


@pytest.mark.parametrize("separator", " \t")
@pytest.mark.parametrize("inner_quote", ['\\"', '""'])
def test_quoted_keys_as_r_writes_them(load, separator, inner_quote):
    text = f'"route 66"|1.5|2\r\n"{inner_quote}"|3|4\r\n'.replace("|", separator)
    assert load(text) == {"route 66": [1.5, 2], '"': [3, 4]}


def test_quotes_on_only_some_keys_are_kept(load):
    assert list(load('a 1 2\n"b" 3 4\n')) == ["a", '"b"']
    assert list(load('"\t1\t2\n""""\t3\t4\n')) == ['"', '""""']


@pytest.mark.filterwarnings("ignore:.*the key has a space")
def test_keys_that_a_csv_writer_had_to_quote(load):
    assert list(load('a\t1\t2\n""""\t3\t4\n')) == ["a", '"']
    assert list(load('a 1 2\n"new york" 3 4\n"5""" 5 6\n')) == ["a", "new york", '5"']


@pytest.mark.parametrize("header", ["3 2 17\n", ""])
def test_deeplearning4j(load, header):
    text = header + "B64:Y2F0 1.0 2.0\nB64:bmV3IHlvcms= 3.0 4.0\nB64:w6k= 5.0 6.0E-1\n"
    assert list(load(text)) == ["cat", "new york", "é"]
    assert load(text, limit=1) == {"cat": [1, 2]}


def test_other_files_are_not_taken_for_deeplearning4js(load):
    assert load("1 2\nB64:Y2F0 1 2\n") == {"B64:Y2F0": [1, 2]}
    assert load("1 2 3\n4 5 6\n") == {"1": [2, 3], "4": [5, 6]}


def test_a_tab_ends_the_key_whatever_separates_the_numbers(load):
    assert load("a\t0.5,1,2\nb\t3,4.5,5\n") == {"a": [0.5, 1, 2], "b": [3, 4.5, 5]}


@pytest.mark.parametrize("separator", " ,")
def test_an_empty_key_is_reported(load, separator):
    with pytest.warns(UserWarning, match="row 2 .*the key is empty"):
        assert load("a 1 2\n 3 4\nb 5 6\n".replace(" ", separator))[""] == [3, 4]


@given(
    keys=st.lists(st.text("ab é.", min_size=1, max_size=14), min_size=1, max_size=9, unique=True),
    line_end=st.sampled_from([b"\n", b""]),
    block_size=st.sampled_from([300, 4099]),
)
@pytest.mark.filterwarnings("ignore:.*the key has a space")
def test_binary_keys_with_spaces_as_gensim_writes_them(load, keys, line_end, block_size):
    matrix = np.random.default_rng(len("".join(keys))).standard_normal((len(keys), 50), np.float32)
    table = dict(zip(keys, matrix.tolist(), strict=True))
    with mock.patch.object(streams, "BLOCK_SIZE", block_size):
        assert load(binary(table, line_end)) == table


def test_keys_with_spaces(load):
    with pytest.warns(UserWarning, match=r"row 1 \('new york'\): the key has a space"):
        assert "new york" in load(binary({"new york": [0.1] * 9, "rome": [0.2] * 9}, b""))
    assert load("route 66\t1\t2\nrome\t3\t4\n") == {"route 66": [1, 2], "rome": [3, 4]}
    with pytest.warns(UserWarning, match=r"row 2 \('\. \. \.'\): the key has a space"):
        assert load("the 1 2\n. . . 3 4\n") == {"the": [1, 2], ". . .": [3, 4]}  # as in GloVe 840B


def test_only_ascii_blanks_separate(load):
    keys = ["a\N{NO-BREAK SPACE}b", "\N{IDEOGRAPHIC SPACE}", "\x85", "\N{LINE SEPARATOR}"]
    assert list(load("".join(f"{key} 1 2\n" for key in keys))) == keys


@pytest.mark.parametrize("line_end", [b"\n", b""])
def test_binary_values_may_look_like_separators(load, line_end):
    values = np.frombuffer(b"\n\n\n\n    x y \r\n\0\0", "<f4").tolist()
    table = {"a": values, "b": values[::-1]}
    assert load(binary(table, line_end)) == table


@pytest.mark.parametrize("format", ["w2v", "text", "binary", "glove", "projector"])
def test_keys_cut_inside_a_character_stay_distinct_and_round_trip(tmp_path, format):
    table = dict(zip(["the", "caf\udcc3", "caf\udcc4"], [[1, 2], [3, 4], [5, 6]], strict=True))
    (original := tmp_path / "original").write_bytes(binary(table))
    assert b"\x63\x61\x66\xc3 " in original.read_bytes()
    with pytest.warns(UserWarning, match=r"row 2 .* and 1 more: the key is not utf-8"):  # noqa: PT031
        vectors = Vectors.load(original)
        vectors.save(tmp_path / "copy", format)
        Vectors.load(tmp_path / "copy").save(tmp_path / "back", "binary")
    assert {key: vectors[key].tolist() for key in vectors} == table
    assert (tmp_path / "back").read_bytes() == original.read_bytes()


def test_other_encodings(load):
    assert load(TEXT.encode("cp1252"), encoding="cp1252") == TABLE
    assert load(TEXT.encode("utf-16"), encoding="utf-16") == TABLE
    with pytest.raises(ValueError, match="UTF-16 text; pass `encoding='utf-16'`"):
        load(TEXT.encode("utf-16"))


def test_projector_metadata_with_several_columns(tmp_path):
    (tmp_path / "v.tsv").write_text("0.5\t1\n2\t3\n")
    with pytest.raises(ValueError, match=r"no keys; put them in .*v_metadata\.tsv"):
        Vectors.load(tmp_path / "v.tsv")
    (tmp_path / "v_metadata.tsv").write_text("word\tcount\nnew york\t9\nrome\t8\n")
    assert Vectors.load(tmp_path / "v.tsv")["new york"].tolist() == [0.5, 1]
    assert Vectors.load(tmp_path / "v.tsv", limit=1).keys == ("new york",)
    for metadata, keys in ("\tword\n0\ta\n1\tb\n", "ab"), ("id\tkind\n0\ta\n1\ta\n", "01"):
        (tmp_path / "v_metadata.tsv").write_text(metadata)
        assert Vectors.load(tmp_path / "v.tsv").keys == tuple(keys)
    (tmp_path / "v_metadata.tsv").write_text("a\nb\nc\n")
    with pytest.raises(ValueError, match=r"has 3 keys, but .* has 2 rows"):
        Vectors.load(tmp_path / "v.tsv")
