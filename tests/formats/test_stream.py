"""Writing into a file that is open changes no answer, and never crashes."""

import os
import pickle
import tracemalloc
import warnings

import numpy as np
import pytest

import w2v
from tests.formats.samples import fasttext_model
from w2v import Vectors
from w2v.formats import native, stream
from w2v.text.corpus import already_encoded
from w2v.vectors.vectors import table_of

TEXT = ["new york is big", "rome is old", "paris is new"] * 20


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    path = tmp_path_factory.mktemp("mapping") / "file"
    phrases = w2v.Phrases(TEXT, threshold=0.1, min_count=1)
    corpus = w2v.Corpus(TEXT, phrases=phrases, min_count=1)
    with warnings.catch_warnings(action="ignore"):  # of how little it learns
        model = w2v.SkipGram(corpus, embedding_dimension=4, subwords=(2, 3), epochs=1).train()
    saved = {"phrases": phrases, "corpus": corpus, "model": model, "vectors": model.vectors}
    found = {"fastText": fasttext_model()}
    for kind, each in saved.items():
        each.save(path)
        found[kind] = path.read_bytes()
    return found


@pytest.fixture
def written(files, tmp_path):
    def written(kind):
        (path := tmp_path / "open").write_bytes(files[kind])
        os.utime(path, (0, 0))  # a file system's clock may not tick during a test
        return path

    return written


@pytest.fixture
def all_large(monkeypatch):
    monkeypatch.setattr(stream, "MOST_READ", 0)


def blank(path):
    path.write_bytes(bytes(path.stat().st_size))


@pytest.mark.parametrize(
    ("kind", "load"),
    [
        *((kind, Vectors.load) for kind in ("vectors", "model", "fastText")),
        ("model", w2v.load),
        ("corpus", w2v.Corpus.load),
        ("phrases", w2v.Phrases.load),
    ],
)
def test_an_ordinary_file_is_read_into_memory(written, kind, load):
    loaded = load(path := written(kind))
    before = pickle.dumps(loaded)
    blank(path)
    assert pickle.dumps(loaded) == before


@pytest.mark.unix
@pytest.mark.usefixtures("all_large")
@pytest.mark.parametrize("kind", ["vectors", "model", "fastText"])
@pytest.mark.parametrize("change", [blank, lambda path: path.write_bytes(b"")])
def test_a_change_to_a_large_file_is_an_error(written, kind, change):
    vectors = Vectors.load(path := written(kind))
    keys, subset = vectors.keys, vectors.subset(vectors.keys[:1])
    fetched, values = vectors[keys[0]], vectors[keys[0]].tolist()
    vectors.most_similar(keys[0])
    change(path)
    for use in (
        lambda: vectors[keys[0]],
        lambda: vectors["news"],
        lambda: subset["news"],
        lambda: vectors.matrix,
        lambda: vectors.most_similar(fetched),
        lambda: vectors.subset(keys),
        lambda: vectors.save(path.with_name("copy")),
        lambda: pickle.dumps(vectors),
    ):
        with pytest.raises(OSError, match="open was changed while it was open; load it again"):
            use()
    assert fetched.tolist() == values
    assert keys[1] in vectors


@pytest.mark.unix
@pytest.mark.usefixtures("all_large")
def test_a_change_to_a_large_corpus_can_be_found(written):
    corpus = w2v.Corpus.load(path := written("corpus"))
    already_encoded(corpus).check_file()
    blank(path)
    for use in w2v.SkipGram, w2v.Phrases, pickle.dumps:
        with pytest.raises(OSError, match="was changed"):
            use(corpus)


@pytest.mark.usefixtures("all_large")
def test_renaming_over_a_large_file_is_no_change(written):
    vectors = Vectors.load(path := written("vectors"))
    before = vectors.most_similar(vectors.keys[0])
    Vectors(["rome"], [[1]]).save(path)
    assert vectors.most_similar(vectors.keys[0]) == before


@pytest.mark.parametrize(
    ("read", "most"),
    [(Vectors.load, 1.2), (lambda path: Vectors.load(path, limit=1), 0.2), (native.peek, 0.2)],
)
def test_only_what_is_kept_is_read(tmp_path, read, most):
    matrix = np.ones((100, 20_000), np.float32)
    keys, arrays, _ = table_of(Vectors(range(100), matrix)).contents()
    native.write(tmp_path / "m", native.Contents(keys, {**arrays, "w0": matrix}, {}))
    native.peek(tmp_path / "m")  # so that its imports are not counted
    tracemalloc.start()
    read(tmp_path / "m")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < most * matrix.nbytes


@pytest.mark.unix
def test_a_large_corpus_that_changes_under_training_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr("w2v.formats.stream.MOST_READ", 0)
    w2v.Corpus([["a", "b"]] * 5000).save(path := tmp_path / "corpus")
    model = w2v.SkipGram(path)
    with pytest.raises(OSError, match="changed while it was open"):
        model.train(callback=lambda *_: path.write_bytes(b"short"))
    assert len(model.history) == 1
