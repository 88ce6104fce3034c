"""The longest token."""

import itertools

import pytest

import w2v
from tests.text.reference import words_of
from w2v._core import text as core
from w2v.compat.gensim.models.word2vec import Text8Corpus
from w2v.text import counting


@pytest.mark.parametrize(
    "read",
    [
        lambda token: w2v.Corpus([f"a {token} b"], min_count=1),
        lambda token: w2v.Corpus([f"a {token} b"], min_count=1, tokenizer=str.split),
        lambda token: w2v.Corpus([f"a,{token},b"], min_count=1, delimiter=","),
        lambda token: w2v.Corpus([["a", token, "b"]], min_count=1),
    ],
    ids=["text", "function", "items", "lists"],
)
def test_a_token_is_kept_whole_up_to_the_limit_and_refused_past_it(read, monkeypatch):
    monkeypatch.setattr(core, "LONGEST_TOKEN", 1000)
    assert "é" * 500 in words_of(read("é" * 500))
    with pytest.raises(ValueError, match=r"up to 1,000 bytes, and the one that starts with 'xéé"):
        read("x" + "é" * 500)


def test_an_endless_token_is_refused_without_being_read(monkeypatch):
    assert counting.LONGEST_TOKEN == 100_000_000
    blocks = itertools.repeat("x" * 2**18, 1000)
    monkeypatch.setattr(counting, "LONGEST_TOKEN", 10**6)
    monkeypatch.setattr("w2v.text.files.read_text", lambda *_: blocks)
    with pytest.raises(ValueError, match=r"up to 1,000,000 bytes.*no white space"):
        w2v.Corpus(__file__)
    assert len(list(blocks)) > 980


@pytest.mark.parametrize(
    ("settings", "part"),
    [
        ({}, "x"),
        ({"delimiter": ","}, "x "),
        ({"tokenizer": "stem"}, "x,"),
        ({"tokenizer": list}, "x"),
    ],
)
def test_an_endless_token_in_a_file_is_refused_with_its_line(settings, part, monkeypatch):
    blocks = itertools.chain([b"a b\r\nc,d\n"], itertools.repeat(part.encode() * 100, 100))
    monkeypatch.setattr("w2v.text.detection.read_bytes", lambda _: blocks)
    monkeypatch.setattr("w2v._support.streams.LONGEST_TOKEN", 1000)
    with pytest.raises(ValueError, match="standard input, line 3: a token may take up to 1,000"):
        w2v.Corpus("-", **settings)
    assert len(list(blocks)) > 80


def test_an_endless_token_is_refused_by_gensims_reader_too(monkeypatch):
    blocks = itertools.repeat("x" * 2**18, 1000)
    monkeypatch.setattr("w2v.compat.gensim._corpora.LONGEST_TOKEN", 10**6)
    monkeypatch.setattr("w2v.compat.gensim._corpora._texts_of", lambda _: blocks)
    with pytest.raises(ValueError, match="no white space"):
        next(iter(Text8Corpus(__file__)))
    assert len(list(blocks)) > 980
