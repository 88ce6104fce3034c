"""`downloader`, on a folder that is laid out as gensim's."""

import gzip
import json
from pathlib import Path

import pytest
from gensim import downloader as theirs

from w2v.compat.gensim import Word2Vec, downloader


@pytest.fixture
def put(monkeypatch):
    """Call it with a name and the bytes of its file."""
    monkeypatch.setattr(downloader, "BASE_DIR", "data")

    def put(name, content):
        (folder := Path("data", name)).mkdir(parents=True)
        (folder / "__init__.py").write_text("raise SystemExit('this must not run')")
        (folder / f"{name}.gz").write_bytes(gzip.compress(content))

    return put


@pytest.mark.parametrize("name", ["glove-twitter-25", "word2vec-google-news-300"])
def test_vectors(put, tables, name):
    tables[1].save_word2vec_format("table", binary="google" in name)
    put(name, Path("table").read_bytes())
    assert downloader.load(name).vectors.tolist() == tables[1].vectors.tolist()


def test_corpora(put):
    put("text8", b" a b" * 6000)
    put("20-newsgroups", b'{"topic": "sci.med"}\n{"topic": "sci.space"}\n')
    text, posts = downloader.load("text8"), downloader.load("20-newsgroups")
    assert list(map(len, text)) == [10_000, 2000]
    assert text.fn == downloader.load("text8", return_path=True)
    assert len(Word2Vec(text, epochs=1).wv) == 2
    assert list(posts) == list(posts) == [{"topic": "sci.med"}, {"topic": "sci.space"}]


def test_what_cannot_be_had_says_what_to_do(put):
    put("fake-news", b"")
    with pytest.raises(ValueError, match=r"--download text8 \(the folder has fake-news\)"):
        downloader.load("text8")
    with pytest.raises(ValueError, match="return_path=True"):
        downloader.load("fake-news")
    with pytest.raises(ValueError, match="--info"):
        downloader.info()


def test_the_catalogue_is_read_as_gensim_reads_it(put, monkeypatch):
    put("text8", b"")
    catalogue = {"corpora": {"text8": {"parts": 1}}, "models": {"old": {"latest": False}}}
    Path("data", "information.json").write_text(json.dumps(catalogue))
    monkeypatch.setattr(theirs, "_load_info", lambda: catalogue)
    for arguments in (), ("old",), ("text8",), (None, False), (None, True, True):
        assert downloader.info(*arguments) == theirs.info(*arguments)
    with pytest.raises(ValueError, match="it has old, text8"):
        downloader.info("text9")
