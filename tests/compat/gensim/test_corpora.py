"""What the layer reads: every kind of source, its corpus classes, and `simple_preprocess`."""

import gzip
from pathlib import Path

import gensim.models as theirs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v.compat.gensim as ours
from tests.compat.gensim.rig import SMALL, TOPICS, again
from tests.corpora import TEXT
from w2v.compat.gensim import LineSentence, Word2Vec


def test_every_source_gives_the_same_model():
    Path("plain.txt").write_text(TEXT)
    Path("saved.txt").write_bytes(b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n\r\n").encode())
    Path("packed.gz").write_bytes(gzip.compress(TEXT.encode()))
    expected = Word2Vec(TOPICS, **SMALL)
    for source in (
        {"sentences": (sentence for sentence in TOPICS)},
        {"sentences": map(str.split, TEXT.splitlines())},
        {"sentences": TEXT.splitlines()},
        {"sentences": np.array(TOPICS)},
        {"sentences": LineSentence("saved.txt")},
        {"sentences": LineSentence("saved.txt", limit=10**6)},
        {"sentences": ours.PathLineSentences("plain.txt")},
        {"sentences": ours.Text8Corpus("plain.txt", 10)},
        {"corpus_file": "packed.gz"},
    ):
        model = Word2Vec(**source, **SMALL)
        assert (model.corpus_count, model.corpus_total_words) == (600, 6000)
        np.testing.assert_array_equal(model.wv.vectors, expected.wv.vectors)


def test_an_iterator_serves_build_vocab_and_then_one_call_of_train():
    model, sentences = Word2Vec(**SMALL), iter(TOPICS)
    model.build_vocab(sentences)
    assert model.train(sentences, total_examples=600, epochs=3) == (18000, 18000)
    with pytest.raises(ValueError, match="used up"):
        model.train(sentences, total_examples=600, epochs=3)


@pytest.mark.parametrize("batch_words", [1, 50_000])
def test_no_text_is_lost_to_a_long_sentence_or_a_batch(batch_words):
    sentences = [["a", "b"] * 5000 + ["x", "y"] * 50]
    model = Word2Vec(batch_words=batch_words, **SMALL)
    model.build_vocab(sentences)
    before = model.wv[["x", "y"]]
    assert again(model, sentences) == (20200, 20200)
    assert (model.wv[["x", "y"]] != before).all()


def test_long_lines_count_as_gensims_sentences():
    Path("long.txt").write_text("ab cd " * 150_001 + "\n\nab\ncd")
    mine, expected = (m.Word2Vec().scan_vocab(corpus_file="long.txt") for m in (ours, theirs))
    assert mine == expected == (300_004, 33)


@pytest.mark.parametrize("kind", ["LineSentence", "PathLineSentences", "Text8Corpus"])
@pytest.mark.parametrize("length", [3, 10_000])
def test_corpora_yield_gensims_sentences(kind, length):
    Path("text").write_text("a b\tc d\u00a0e\n\n  \nf\u2028g h i j k l m\n" * 50 + "end")
    mine, expected = (getattr(m, kind)("text", length) for m in (ours, theirs.word2vec))
    assert list(mine) == list(mine) == list(expected)


def test_a_folder_is_read_in_order_with_a_limit_for_each_file():
    Path("folder").mkdir()
    for name in "ba":
        Path("folder", name).write_text(f"{name} one\n\n{name} two\n{name} three")
    mine, expected = (m.PathLineSentences("folder", limit=3) for m in (ours, theirs.word2vec))
    assert list(mine) == list(expected) == [["a", "one"], ["a", "two"], ["b", "one"], ["b", "two"]]


@given(st.text() | st.binary(), st.booleans())
def test_simple_preprocess_is_gensims(text, deacc):
    from gensim.utils import simple_preprocess

    assert ours.utils.simple_preprocess(text, deacc, 1) == simple_preprocess(text, deacc, 1)


def test_a_list_of_paths_is_read_once_so_that_a_pipe_loses_nothing(monkeypatch, tmp_path):
    (tmp_path / "text").write_text("one two three\n" * 50_000)
    with open(tmp_path / "text") as file:
        monkeypatch.setattr("sys.stdin", file)
        model = ours.Word2Vec()
        model.build_vocab([Path("-")])
    assert model.corpus_total_words == 150_000
