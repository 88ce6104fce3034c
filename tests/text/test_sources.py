"""Every way to give a corpus, and every way to give it wrongly."""

import bz2
import gzip
import lzma
import os
import tarfile
import threading
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.corpora import decode

TEXT = "the café\nred fox jumps\n" * 25
SENTENCES = [line.split() for line in TEXT.splitlines()]


def read(sentences, **settings):
    return decode(w2v.Corpus(sentences, **{"min_count": 1, **settings}))


@pytest.fixture
def write(tmp_path):
    def write(content, name="corpus.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\N{BYTE ORDER MARK}" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", "\n\n \n"),
        TEXT.replace(" ", " \t"),
        TEXT.rstrip(),
    ],
    ids=["clean", "BOM", "CRLF", "CR", "empty lines", "tabs", "no last line end"],
)
@pytest.mark.parametrize("tokenizer", ["whitespace", str.split])
def test_files_as_people_save_them(write, text, tokenizer):
    assert read(write(text), tokenizer=tokenizer) == SENTENCES


@pytest.mark.parametrize(("module", "suffix"), [(gzip, ".gz"), (bz2, ".bz2"), (lzma, ".xz")])
def test_compression_is_known_by_name_or_by_content(write, module, suffix):
    packed = module.compress(TEXT.encode())
    assert read(write(packed, f"corpus{suffix}")) == SENTENCES
    assert read(str(write(packed, "corpus.txt"))) == SENTENCES
    assert read(write(packed * 2, f"joined{suffix}")) == SENTENCES * 2
    with pytest.raises(OSError, match=rf"cut{suffix}.*cut short"):
        read(write(packed[:-10], f"cut{suffix}"))


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_damaged_later_stream_is_not_taken_for_the_end(write, module):
    packed = module.compress(TEXT.encode())
    with pytest.raises(OSError, match="damaged"):
        read(write(packed + b"??" + packed[2:] + packed))


def test_a_file_ends_its_last_sentence(write):
    assert read([write("a b", "1"), write("c d", "2")]) == [["a", "b"], ["c", "d"]]


def test_a_folder_is_read_in_order_without_hidden_files_or_loops(write, tmp_path):
    write("c", "z.txt"), write("b", "inner/y"), write("a", "a.txt"), write("no", ".hidden")
    (tmp_path / "inner" / "up").symlink_to(tmp_path)
    assert read(tmp_path) == [["a"], ["b"], ["c"]]


@pytest.mark.unix
def test_a_named_pipe_loses_nothing(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_text, args=(TEXT, "utf-8"))
    writer.start()
    assert read(pipe) == SENTENCES
    writer.join()


@pytest.mark.parametrize(
    "source",
    [
        TEXT.splitlines,
        lambda: TEXT.splitlines(keepends=True),
        lambda: [TEXT],
        lambda: iter(TEXT.splitlines()),
        lambda: np.array(TEXT.splitlines()),
        lambda: SENTENCES,
        lambda: map(str.split, TEXT.splitlines()),
        lambda: (iter(tokens) for tokens in SENTENCES),
        lambda: [np.array(tokens) for tokens in SENTENCES],
    ],
)
def test_iterables_of_lines_or_of_tokens(source):
    assert read(source()) == SENTENCES


def test_token_lists_are_taken_as_they_are():
    assert read([["New York", "B52!"]]) == [["New York", "B52!"]]
    assert read(np.array([[300, -1], [2**40, 300]])) == [[300, -1], [2**40, 300]]
    with pytest.warns(UserWarning, match="not applied"):
        assert read([["A", "b"]], tokenizer="clean") == [["A", "b"]]


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ([["red", "fox"], "red hen"], "item 1 .* 'red hen'"),
        (["red fox", ["red", "hen"]], r"item 1 .* \['red', 'hen'\]"),
        (["red fox", None], "item 1 .* None"),
        ([Path(__file__), "red hen"], "item 1 .* 'red hen'"),
        ([b"red fox"], "item 0 .* b'red fox'.*as text"),
        ({"title": "red fox"}, "must be a path, or an iterable"),
        ([{"red", "fox"}], "item 0"),
        ([["red"], ["fox", 1.5]], "sentence 1 holds the token 1.5"),
        ([["red"], ["fox", 7]], "sentence 1 holds the token 7"),
        ([["red", ["fox"]]], r"sentence 0 holds the token \['fox'\]"),
        ([[1, 2**70]], "64 bits"),
        (42, "not 42"),
        (b"corpus.txt", "not b'corpus.txt'"),
    ],
)
def test_an_item_of_the_wrong_type_is_named(sentences, message):
    with pytest.raises(TypeError, match=message):
        read(sentences)


def test_a_tokenizer_that_returns_a_string_is_refused():
    with pytest.raises(TypeError, match="result of `tokenizer` is 'red fox'"):
        read(["Red fox"], tokenizer=str.lower)


def test_paths_and_text_are_not_taken_for_each_other(write):
    with pytest.raises(FileNotFoundError, match="put it in a list"):
        read("the quick brown fox")
    with pytest.raises(TypeError, match=r"pathlib\.Path"):
        read(iter([str(write(TEXT)), "missing.txt"]), tokenizer="whitespace")


def test_every_file_is_checked_before_any_is_read(write, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing\.txt does not exist"):
        read([write(b"\xff"), tmp_path / "missing.txt"])
    (tmp_path / "empty").mkdir()
    with pytest.raises(FileNotFoundError, match="holds no files"):
        read(tmp_path / "empty")


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("good_lines", [2, 1000])
def test_undecodable_text_names_the_file_the_line_and_the_option(write, good_lines, line_end):
    path = write((b"abcde " * 100 + line_end) * good_lines + b"caf\xe9 au lait")
    with pytest.raises(ValueError, match=rf"corpus\.txt, line {good_lines + 1}: .*0xe9.*encoding="):
        read(path)
    assert read(path, encoding="cp1252")[-1] == ["café", "au", "lait"]
    assert read(path, errors="ignore")[-1] == ["caf", "au", "lait"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32"])
def test_wide_encodings_are_never_taken_for_utf8(write, encoding):
    path = write("a b c\n".encode(encoding))
    with pytest.raises(ValueError, match="utf-16"):
        read(path)
    assert read(path, encoding=encoding) == [["a", "b", "c"]]


def test_an_archive_is_never_taken_for_text(write, tmp_path):
    with tarfile.open(tmp_path / "corpus.tar.gz", "w:gz") as archive:
        archive.add(write(TEXT), "corpus.txt")
    with pytest.raises(ValueError, match="archive"):
        read(tmp_path / "corpus.tar.gz")


def test_an_error_in_the_source_reaches_the_caller_and_ends_the_threads():
    def failing():
        yield from ["a b c"] * 200_000
        raise OSError("the disk is gone")

    before = threading.active_count()
    with pytest.raises(OSError, match="the disk is gone"):
        w2v.SkipGram(failing(), threads=3)
    assert threading.active_count() == before
