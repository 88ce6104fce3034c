"""Writing vectors: the bytes, gensim's reading of them, and whole files or none."""

import struct

import numpy as np
import pytest
from gensim.models import KeyedVectors

from w2v import Vectors
from w2v._support.files import whole_file

SMALL = Vectors(["café", "b"], [[1, 0.5], [-2, 0]])


def test_the_bytes_of_both_word2vec_formats(tmp_path):
    SMALL.save(tmp_path / "v.txt")
    SMALL.save(tmp_path / "v", format="binary")
    assert (tmp_path / "v.txt").read_bytes() == "2 2\ncafé 1.0 0.5\nb -2.0 0.0\n".encode()
    rows = struct.pack("<2f", 1, 0.5), struct.pack("<2f", -2, 0)
    assert (tmp_path / "v").read_bytes() == b"2 2\ncaf\xc3\xa9 %s\nb %s\n" % rows


@pytest.mark.parametrize("name", ["v.txt", "v.vec", "v.txt.gz", "v.bin", "v.bin.bz2"])
def test_gensim_reads_the_same_float32_values(tmp_path, name):
    random = np.random.default_rng(0)
    matrix = random.normal(size=(50, 7)) * 10.0 ** random.integers(-30, 30, (50, 7))
    vectors = Vectors([f"é{n}" for n in range(50)], matrix)
    vectors.save(tmp_path / name)
    read = KeyedVectors.load_word2vec_format(tmp_path / name, binary=".bin" in name)
    assert tuple(read.index_to_key) == vectors.keys
    np.testing.assert_array_equal(read.vectors, vectors.matrix)


@pytest.mark.parametrize("format", ["text", "binary"])
@pytest.mark.parametrize("key", ["new york", "a\nb", ""])
def test_a_key_that_the_format_cannot_hold_is_refused_first(tmp_path, format, key):
    with pytest.raises(ValueError, match="cannot hold the key") as error:
        Vectors(["rome", key], np.eye(2)).save(tmp_path / "v", format)
    assert repr(key) in str(error.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "format"), [("v", "npy"), ("v.w2v.gz", None)])
def test_an_impossible_format(tmp_path, name, format):
    with pytest.raises(ValueError, match="format"):
        SMALL.save(tmp_path / name, format)


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file(tmp_path, error):
    def write_half():
        with whole_file(tmp_path / "v") as draft:
            draft.write_text("half")
            raise error

    (tmp_path / "v").write_text("old")
    with pytest.raises(type(error)):
        write_half()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("v", "old")]


def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    (target := tmp_path / "target").touch(0o640)
    (link := tmp_path / "link").symlink_to(target)
    SMALL.save(link)
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o640
    assert Vectors.load(target).keys == SMALL.keys
