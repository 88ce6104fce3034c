"""Our own file."""

import bz2
import gc
import gzip
import json
import lzma
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import w2v
from tests.corpora import two_topics
from w2v import Vectors
from w2v._support.files import remove_file
from w2v.compat import gensim
from w2v.formats import native
from w2v.text.corpus import corpus_from
from w2v.training.state import any_corpus_from
from w2v.vectors import table

VERSION_2 = Path(__file__).parents[1] / "data" / "version-2.w2v"
SMALL = Vectors(["é", "new york", ""], [[1, 2], [3, 4], [5, 6]], [30, 20, 10])


@pytest.fixture
def path(tmp_path):
    SMALL.save(tmp_path / "v.w2v")
    return tmp_path / "v.w2v"


def overwrite(path, old, new):
    """In place, as no w2v function does."""
    with path.open("r+b") as file:
        file.seek(path.read_bytes().rindex(np.float32(old).tobytes()))
        file.write(np.float32(new).tobytes())


def test_the_matrix_is_read_only(path):
    vectors = Vectors.load(path)
    with pytest.raises(ValueError, match="WRITEABLE"):
        vectors.matrix.flags.writeable = True


def test_saving_over_an_open_file_leaves_its_vectors_as_they_were(path):
    vectors = Vectors.load(path)
    vectors.subset(["é"]).save(path)
    assert (vectors[""].tolist(), len(Vectors.load(path))) == ([5, 6], 1)


@pytest.mark.parametrize("keys", [SMALL.keys, (5, -1, 2**62)])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("limit", [1, 2, 3, 4, None])
def test_limit_and_packing(path, keys, pack, limit):
    Vectors(keys, SMALL.matrix, SMALL.counts).save(path)
    path.write_bytes(pack(path.read_bytes()))
    vectors = Vectors.load(path, limit=limit)
    assert vectors.keys == keys[:limit]
    assert (keys[2] in vectors) == (len(vectors) == 3)
    np.testing.assert_array_equal(vectors.matrix, SMALL.matrix[:limit])
    np.testing.assert_array_equal(vectors.counts, SMALL.counts[:limit])


@pytest.mark.parametrize("dtype", ["float32", np.float16])
def test_safetensors_opens_it_in_either_precision(path, dtype):
    matrix = np.random.default_rng(0).normal(size=(9, 5)).astype(np.float32)
    Vectors(range(9), matrix).save(path, dtype=dtype)
    assert (version_of(path), load_file(path)["vectors"].dtype) == (6, dtype)
    vectors = Vectors.load(path)
    assert vectors.matrix.dtype == vectors[0].dtype == np.float32
    np.testing.assert_array_equal(vectors.matrix, matrix.astype(dtype))


def test_format_version_2_opens():
    vectors = Vectors.load(VERSION_2)
    assert (vectors.keys, vectors.counts.tolist()) == (("the", "café"), [20, 10])
    assert vectors.matrix.tolist() == [[1, -0.5], [0.0999755859375, 3]]


@pytest.mark.parametrize("size", [1e5, 1e-6])
def test_float16_never_overflows_or_wipes_out_a_vector(path, size):
    with pytest.raises(ValueError, match="float16 cannot hold the vector of 'b'"):
        Vectors("zb", [[0, 0], [0, -size]]).save(path, dtype="float16")


def test_nan_in_a_large_file_is_found_before_it_can_spread(path, monkeypatch):
    overwrite(path, 3, np.nan)
    with pytest.raises(ValueError, match=r"damaged.*'new york' holds NaN"):
        Vectors.load(path)
    monkeypatch.setattr(table, "_BYTES_CHECKED_AT_ONCE", 0)
    vectors = Vectors.load(path)
    for use in (
        lambda: vectors.most_similar("é"),
        lambda: vectors.similarity("é", "new york"),
        lambda: vectors.odd_one_out(vectors.keys),
        lambda: vectors.save(path),
    ):
        with pytest.raises(ValueError, match="'new york' holds NaN"):
            use()


@pytest.mark.parametrize(
    "arrays",
    [
        {"keys.offsets": np.array([0, 1, 10, 10])},  # inside a character
        {"keys.offsets": np.array([0, 10, 10, 10])},  # the empty key twice
        {"keys.offsets": np.array([0, 2, 10])},
        {"keys.utf8": np.full(10, 0xFF, np.uint8)},
        {"vectors": np.zeros((3, 2), np.int64)},
        {"vectors": np.zeros(3, np.float32)},
    ],
)
def test_arrays_that_do_not_fit(path, arrays):
    changed = path.with_name("changed")
    save_file(load_file(path) | arrays, changed, {"w2v": '{"version": 1}'})
    with pytest.raises(ValueError, match="changed is not a w2v file, or is damaged"):
        Vectors.load(changed)


def test_bytes_after_the_arrays_are_damage(path):
    path.write_bytes(path.read_bytes() + bytes(8))
    with pytest.raises(ValueError, match="other bytes follow its arrays"):
        Vectors.load(path)


def test_c_is_never_given_arrays_that_are_not_aligned(path):
    data = path.read_bytes()
    size = int.from_bytes(data[:8], "little")
    header, arrays = data[8 : 8 + size] + b" ", data[8 + size :]
    path.write_bytes(len(header).to_bytes(8, "little") + header + arrays)
    with pytest.raises(ValueError, match="is not aligned"):
        Vectors.load(path)


def version_of(path):
    with safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["w2v"])["version"]


def test_every_kind_of_file_has_the_same_version(model, tmp_path):
    corpus = w2v.Corpus(two_topics(50))
    for name, each in ("model", model), ("vectors", model.vectors), ("corpus", corpus):
        each.save(tmp_path / name)
    w2v.Phrases(corpus).save(tmp_path / "phrases")
    gensim.Phrases(two_topics(50)).save(tmp_path / "compat phrases")
    shards = native.load(VERSION_2.with_name("version-5.w2v.checkpoint-corpus"), "shards")
    native.write(tmp_path / "shards", corpus_from(shards).contents())
    for kind, opener in ("recommender", w2v.load), ("index", w2v.Index.load):
        opener(VERSION_2.with_name(f"version-6-{kind}.w2v")).save(tmp_path / kind)
    w2v.load(VERSION_2.with_name("version-6-ensemble.w2v")).save(tmp_path / "ensemble")
    runs = w2v.Ensemble(two_topics(), runs=2, embedding_dimension=4)
    runs.train(checkpoint=tmp_path / "unfinished ensemble", callback=lambda *_: False)
    for kind, name in ("graph", "node2vec"), ("tagged", "doc2vec"):
        stored = native.load(VERSION_2.with_name(f"version-6-{name}.w2v.checkpoint-corpus"), kind)
        native.write(tmp_path / kind, any_corpus_from(stored).contents())
    found = {native.kind_of(path): version_of(path) for path in tmp_path.iterdir()}
    assert found == dict.fromkeys(native._KINDS, 6)


@pytest.mark.parametrize("version", [0, 7, "6"])
def test_an_unknown_version_asks_for_an_upgrade(path, version):
    save_file(load_file(path), path, {"w2v": json.dumps({"version": version})})
    with pytest.raises(ValueError, match=f"format version {version!r}; upgrade w2v"):
        Vectors.load(path)


def test_a_mapped_file_can_be_replaced_and_removed(tmp_path, monkeypatch):
    monkeypatch.setattr("w2v.formats.stream.MOST_READ", 0)
    w2v.Vectors(["a"], [[1, 2]]).save(path := tmp_path / "дані.w2v")
    old = w2v.Vectors.load(path)
    w2v.Vectors(["b"], [[3, 4]]).save(path)
    new = w2v.Vectors.load(path)
    remove_file(path)
    assert not path.exists()
    assert (old["a"].tolist(), new["b"].tolist()) == ([1, 2], [3, 4])
    del old, new
    gc.collect()
    assert list(tmp_path.iterdir()) == []
