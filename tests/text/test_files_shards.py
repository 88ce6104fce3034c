"""However files are shared out, the readers together get each line once, in order."""

import gzip
import re
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from w2v.text.files import fingerprints_of
from w2v.text.settings import ReadingSettings
from w2v.text.sources import open_shard


def texts_by_reader(files, readers, **settings):
    found, reading = fingerprints_of(files), ReadingSettings(**settings)
    return ["".join(open_shard(found, n, readers, reading).strings()) for n in range(readers)]


def lines(text):
    return re.findall(r"[^\r\n]+", text)


@given(
    st.lists(
        st.text(["a", "é", "語", "\u0a0d", "\ufeff", " ", "\n", "\r"]), min_size=1, max_size=4
    ),
    st.integers(1, 9),
    st.sampled_from(["utf-8-sig", "utf-8", "utf-16"]),
    st.booleans(),
    st.sampled_from([2, 1000]),
)
def test_each_line_is_read_once(tmp_path_factory, texts, readers, encoding, packed, block):
    folder = tmp_path_factory.mktemp("shards")
    files = [folder / str(number) for number in range(len(texts))]
    for path, text in zip(files, texts, strict=True):
        path.write_bytes((gzip.compress if packed else bytes)(text.encode(encoding)))
    whole = "\n".join(texts)
    with (
        patch("w2v._support.streams.BLOCK_SIZE", 2 * block),
        patch("w2v.text.files.BLOCK_SIZE", block),
        patch("w2v.text.files.RANGE_SIZE", 4 * block),
    ):
        by_lines = texts_by_reader(files, readers, encoding=encoding, delimiter=",")
        by_words = texts_by_reader(files, readers, encoding=encoding)
    assert [line for text in by_lines for line in lines(text)] == lines(whole)
    assert [word for text in by_words for word in text.split()] == whole.split()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("end", ["\n", " "])
def test_one_file_is_shared_evenly_even_as_one_line(tmp_path, monkeypatch, pack, end):
    for module in "w2v._support.streams", "w2v.text.files":
        monkeypatch.setattr(f"{module}.BLOCK_SIZE", 5000)
    (path := tmp_path / "text").write_bytes(pack(f"some words{end}".encode() * 30_000))
    texts = texts_by_reader([path], 3)
    assert [len(text.split()) for text in texts] == pytest.approx([20_000] * 3, rel=0.2)
    assert end == " " or {line for text in texts for line in lines(text)} == {"some words"}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_line_is_never_cut_where_a_phrase_may_be(tmp_path, monkeypatch, pack):
    for module in "w2v._support.streams", "w2v.text.files":
        monkeypatch.setattr(f"{module}.BLOCK_SIZE", 100)
    (path := tmp_path / "text").write_bytes(pack(b"new york " * 5000))
    texts = texts_by_reader([path], 3, phrases=w2v.Phrases(["new york"]))
    assert sorted(len(text.split()) for text in texts) == [0, 0, 10_000]


def test_a_bad_byte_is_placed_within_the_whole_file(tmp_path):
    (path := tmp_path / "text").write_bytes(b"fine\n" * 100_000 + b"caf\xe9\n")
    with pytest.raises(ValueError, match=r"line 100001: .*byte 0xe9"):
        list(open_shard(fingerprints_of([path]), 1, 2, ReadingSettings()).strings())


def test_a_binary_file_is_refused(tmp_path):
    (path := tmp_path / "text").write_text("some words\n" * 9, "utf-16-le")
    with pytest.raises(ValueError, match="NUL bytes"):
        texts_by_reader([path], 2)
