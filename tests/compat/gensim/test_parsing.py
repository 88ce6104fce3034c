"""`parsing`, against gensim's."""

import lzma
from itertools import islice
from pathlib import Path

import pytest
from gensim.parsing import preprocessing as theirs
from hypothesis import given
from hypothesis import strategies as st

from tests.compat.alike import outcome
from w2v.compat.gensim.parsing import preprocessing as ours

PIECES = [*"<>/ \t\n\xa0_-'.\\]aZé7٣", "the", "The", "<b>", "ponies", "possibly", "trekking"]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
ENDINGS = "s sses ies eed ed ing y ational bli logi iveness alize ical ement ion ous e ll"
WORDS = st.tuples(st.text("aeiybklstzÉ", max_size=6), st.sampled_from(["", *ENDINGS.split()]))
FILTERS = [name for name in vars(theirs) if name.startswith(("strip_", "split_", "stem", "lower_"))]


@given(TEXTS | TEXTS.map(str.encode) | st.binary())
def test_each_filter_is_gensims(text):
    for name in *FILTERS, "remove_stopwords", "preprocess_string":
        assert outcome(getattr(ours, name), text) == outcome(getattr(theirs, name), text), name


@given(st.lists(WORDS.map("".join), min_size=10).map(" ".join))
def test_made_up_words_have_gensims_stems(text):
    assert ours.stem_text(text) == theirs.stem_text(text)


@pytest.mark.parametrize("name", ["corpora/enwiki-100mb.txt.xz", "documents/imdb-10k.csv.xz"])
def test_real_text_gives_gensims_tokens(real_data, name):
    with lzma.open(real_data / name) as file:
        lines = list(islice(file, 200))
    assert ours.preprocess_documents(lines) == theirs.preprocess_documents(lines)


def test_stop_words_are_gensims_and_can_be_replaced(monkeypatch):
    assert ours.STOPWORDS == theirs.STOPWORDS
    assert ours.remove_stopwords("the cat", set()) == "the cat"
    monkeypatch.setattr(ours, "STOPWORDS", {"cat"})
    assert ours.preprocess_string("the cat") == ["the"]


def test_files_are_read_in_order():
    for name in "ba":
        Path(f"{name}.txt").write_text(name)
    assert ours.read_files("*.txt") == [b"a", b"b"]
