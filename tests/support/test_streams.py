"""Compressed files and zip archives."""

import bz2
import gzip
import io
import struct
import zipfile

import pytest
from xopen import xopen

import w2v
from tests.corpora import decode
from tests.formats.samples import FILES, GLOVE, TABLE, TEXT, binary
from w2v._support.streams import read_bytes
from w2v.compat.gensim import KeyedVectors
from w2v.formats import native
from w2v.formats.benchmarks import read_word_pairs
from w2v.formats.detection import holds_vectors

NOTES = {
    "README": "Trained on Wikipedia\nDimension 3\nWindow 5\n",
    "LICENSE": "CC BY 4.0\n",
    "meta.json": '{\n "dimensions": 3,\n "id": 40\n}\n',
    "docs/how it was made.txt": "",
}


def archive(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as file:
        for name, content in files.items():
            file.writestr(name, content)
    return packed.getvalue()


def compressed(path, content):
    with xopen(path, "wb", threads=0) as file:
        file.write(content)
    return path.read_bytes()


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst", "zip"])
def test_a_corpus_that_is_cut_short_is_an_error(tmp_path, suffix):
    path, text = tmp_path / f"corpus.{suffix}", b"".join(b"w%d x\n" % n for n in range(40_000))
    whole = archive({"corpus": text}) if suffix == "zip" else compressed(path, text)
    path.write_bytes(whole)
    assert b"".join(read_bytes(path)) == text
    for length in 8, len(whole) // 2, len(whole) - 5, len(whole) - 1:
        path.write_bytes(whole[:length])
        with pytest.raises(OSError, match=rf"corpus\.{suffix}.*cut short"):
            w2v.Corpus(path, tokenizer="whitespace")


def test_zstd_may_start_with_a_skippable_frame(load, tmp_path):
    frame = compressed(tmp_path / "v.zst", TEXT.encode())
    assert load(struct.pack("<3I", 0x184D2A50, 4, len(frame)) + frame) == TABLE


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_vectors_are_found_among_notes(load, content):
    assert load(archive(NOTES | {"vectors": content})) == TABLE


def test_of_a_binary_file_and_its_text_copy_the_first_is_read(load):
    rounded = TEXT.replace("0.125", "0.13")
    assert load(archive(NOTES | {"model.txt": rounded, "model.bin": binary()})) == TABLE


def test_other_ways_in_find_them_too(tmp_path):
    (path := tmp_path / "v.zip").write_bytes(archive(NOTES | {"model.txt": TEXT}))
    assert (native.kind_of(path), holds_vectors(path, "utf-8")) == (None, True)
    vectors = KeyedVectors.load_word2vec_format(path, datatype=float)
    assert vectors.vectors.tolist() == list(TABLE.values())


@pytest.mark.parametrize(
    "other",
    [{"b.txt": GLOVE}, {"b.bin": binary()}, {"b.gz": gzip.compress(b"")}, {"b": bytes(2**21)}],
    ids=["text", "binary", "compressed", "large"],
)
def test_another_file_that_may_be_the_vectors_is_no_note(load, other):
    with pytest.raises(ValueError, match=r"archive of 2 files, \['a.txt', 'b"):
        load(archive(NOTES | {"a.txt": TEXT} | other))


@pytest.mark.parametrize("name", ["README", "b.txt"])
def test_no_text_of_a_corpus_is_taken_for_a_note(tmp_path, name):
    (path := tmp_path / "c.zip").write_bytes(archive({"a.txt": "a b\n" * 99, name: "c d\n"}))
    with pytest.raises(ValueError, match="archive of 2 files"):
        w2v.Corpus(path)


@pytest.mark.parametrize(("at", "value", "cause"), [(8, 1, "encrypted"), (10, 9, "method")])
def test_a_zip_that_python_cannot_open_is_not_called_damaged(load, at, value, cause):
    packed = bytearray(archive({"v": TEXT}))
    packed[packed.index(b"PK\1\2") + at] = value
    with pytest.raises(ValueError, match=f"{cause}.*; unpack it"):
        load(packed)


@pytest.mark.parametrize("word", ["BZhang", "BZh9", "PKU"])
def test_text_that_starts_like_a_signature_is_text(tmp_path, load, word):
    (path := tmp_path / "file").write_text(f"{word} wrote\n")
    assert decode(w2v.Corpus(path, tokenizer="whitespace", min_count=1)) == [[word, "wrote"]]
    path.write_text(f"{word}\tLi\t3\n")
    assert read_word_pairs(path) == [(word, "Li", 3)]
    w2v.Vectors([word, "Li"], [[1, 2], [3, 4]]).save(path, "glove")
    assert load(path.read_bytes()) == {word: [1, 2], "Li": [3, 4]}


def test_an_empty_bzip2_file_is_no_text(tmp_path):
    (path := tmp_path / "file").write_bytes(bz2.compress(b""))
    assert list(read_bytes(path)) == []
