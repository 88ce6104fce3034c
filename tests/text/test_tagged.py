"""Documents keep their places and their ids, whatever the source."""

import json
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from w2v.text.settings import Tokenization
from w2v.text.tagged import read_tagged

TEXTS = ["The cat sat", "", "the dog\nsat down", "zebra", "cat"]
WORDS = [["the", "cat", "sat"], [], ["the", "dog", "sat", "down"], ["zebra"], ["cat"]]


def read(texts, ids=None, per_file=False, **settings):
    """Each document's words, by its id."""
    corpus, keys = read_tagged(texts, ids, per_file, {"min_count": 1} | settings)
    found = {key: [] for key in keys.all}
    for row, (start, end) in zip(corpus.tags.rows, pairwise(corpus.offsets), strict=True):
        found[keys.all[row]] = [corpus.vocabulary.words[n] for n in corpus.ids[start:end]]
    return found


@given(st.lists(st.text("ab \n\r\uffff.", max_size=12), max_size=8), st.booleans())
def test_any_texts_are_the_tokens_of_their_lines(texts, in_c):
    texts, split = ["a b", *texts], Tokenization(tokenizer="whitespace").tokenize
    lines = (text.replace("\uffff", " ").splitlines() for text in texts)
    expected = [[word for line in each for word in split(line)] for each in lines]
    found = read(iter(texts), tokenizer="whitespace" if in_c else str.split)
    assert found == dict(enumerate(expected))


@pytest.mark.parametrize(
    "source",
    [
        TEXTS,
        [text or None for text in TEXTS],
        WORDS,
        [words or float("nan") for words in WORDS],
        np.array(TEXTS),
        pd.Series([text or None for text in TEXTS], index=[5, 4, 3, 2, 1]),
        pl.DataFrame({"text": TEXTS}),
        [{"text": text} for text in TEXTS],
    ],
    ids=lambda source: type(source).__name__,
)
def test_without_ids_they_count_from_0(source):
    assert read(source) == dict(enumerate(WORDS))


def test_a_generator_may_use_one_list_for_all():
    def documents(words=[]):  # noqa: B006
        for each in WORDS:
            words[:] = each
            yield words

    assert read(documents()) == dict(enumerate(WORDS))


def test_rare_words_leave_a_document_in_its_place():
    corpus, _ = read_tagged(TEXTS, None, False, {"min_count": 2})
    assert (corpus.summary().documents, corpus.summary().empty_documents) == (5, 2)
    assert corpus.summary().words_read == 9
    assert read(TEXTS, min_count=2)[4] == ["cat"]


def test_phrases_and_segmenting_keep_the_places():
    phrases = w2v.Phrases(["new york"] * 9 + ["a b c d e f g h"], min_count=2, threshold=0.1)
    found = read(["in new", "york", "new york", "new\nyork"], phrases=phrases)
    assert list(found.values()) == [["in", "new"], ["york"], ["new_york"], ["new", "york"]]
    found = read(["我们喜欢音乐", "", "音乐"])
    assert list(found.values()) == [["我们", "喜欢", "音乐"], [], ["音乐"]]


def test_ids_come_from_a_list_or_a_column(tmp_path):
    frame = pd.DataFrame({"Key": list("vwxyz"), "body": TEXTS})
    expected = dict(zip("vwxyz", WORDS, strict=True))
    frame.to_csv(tmp_path / "t.csv", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    with (tmp_path / "t.csv").open("a") as file:
        file.write(",\r\n")
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, frame.to_dict("records"))))
    for source in frame, tmp_path / "t.csv", tmp_path / "t.jsonl":
        assert read(source, "key", column="body") == expected
    assert read(TEXTS, frame["Key"]) == expected
    assert list(read(TEXTS, np.arange(10.0, 15))) == [10, 11, 12, 13, 14]


def test_a_file_is_its_lines_or_with_per_file_one_document(tmp_path):
    (tmp_path / "a.txt").write_text("one two\n\nthree\n")
    (tmp_path / "b.txt").write_text("")
    (tmp_path / "c.txt").write_text("four")
    assert list(read(tmp_path / "a.txt").values()) == [["one", "two"], [], ["three"]]
    assert read(tmp_path, per_file=True) == {
        str(tmp_path / "a.txt"): ["one", "two", "three"],
        str(tmp_path / "b.txt"): [],
        str(tmp_path / "c.txt"): ["four"],
    }


@pytest.mark.parametrize(
    ("texts", "arguments", "message"),
    [
        (TEXTS, {"ids": [1, 2]}, "2 ids for 5 texts"),
        (TEXTS, {"ids": list("abcdb")}, "the id 'b' is that of more than one"),
        (TEXTS, {"ids": [1, 2, None, 4, 5]}, "document 2, counting from 0, has the id None"),
        (TEXTS, {"ids": "key"}, "names a column, and the texts are in no table"),
        (TEXTS, {"column": "text"}, "names a column, and the texts are in no table"),
        (pd.DataFrame({"text": TEXTS}), {"ids": "key"}, "no column named 'key'"),
        (TEXTS, {"per_file": True}, "needs a folder"),
        (["a b", ["a", "b"]], {}, "item 1 .* the same kind"),
        ([["a", "b"], "a b"], {}, "item 1 of `texts` is 'a b'"),
        ([__file__], {}, "these name files"),
        (w2v.Corpus(TEXTS, min_count=1), {}, "lost the places of its documents"),
        (["", None], {}, "holds no words"),
    ],
)
def test_what_cannot_be_placed_is_refused(texts, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        read(texts, **arguments)
