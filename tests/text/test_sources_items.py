"""Arrays of ids, and files of baskets."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.corpora import decode
from tests.text.reference import words_of
from w2v.text import counting

BASKETS = [["whole milk", "cream cheese", "Äpfel"], ["tea", "whole milk"]]


@given(
    st.lists(st.lists(st.integers(0, 6), max_size=9), max_size=9),
    st.sampled_from(["uint8", "int16", ">i4", "uint64", "int64"]),
    st.integers(1, 20),
)
def test_ids_with_offsets_are_their_lists(sentences, dtype, block_size):
    sentences.append([100, 100])
    ids = np.array([id for sentence in sentences for id in sentence], dtype)
    offsets = np.cumsum([0, *map(len, sentences)]).astype(dtype)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "BLOCK_SIZE", block_size)
        corpus = w2v.Corpus.from_ids(ids, offsets, min_count=2)
    listed = w2v.Corpus(sentences, min_count=2)
    assert (decode(corpus), words_of(corpus)) == (decode(listed), words_of(listed))
    assert {type(word) for word in words_of(corpus)} == {int}


def test_ids_may_be_sparse_and_negative():
    corpus = w2v.Corpus.from_ids([2**62, -5, -5], [0, 1, 3], min_count=1)
    assert decode(corpus) == [[2**62], [-5, -5]]


@pytest.mark.parametrize(
    ("ids", "offsets", "message"),
    [
        ([1, 2, 3], [0, 2], r"rise from 0 to len\(ids\), which is 3"),
        ([1, 2, 3], [1, 3], "rise from 0"),
        ([1, 2, 3], np.array([0, 2, 1, 3], np.uint8), "rise from 0"),
        ([1, 2, 3], [], "rise from 0"),
        ([1.0, 2.0], [0, 2], "`ids` must be integers"),
        ([[1, 2]], [0, 2], "in one dimension"),
        (np.array([2**63], np.uint64), [0, 1], "does not fit"),
        ([], [0], "holds no words"),
    ],
)
def test_ids_and_offsets_that_do_not_fit(ids, offsets, message):
    with pytest.raises((TypeError, ValueError), match=message):
        w2v.Corpus.from_ids(ids, offsets)


@pytest.mark.parametrize(
    ("text", "delimiter"),
    [
        ("whole milk,cream cheese ,Äpfel\ntea,whole milk", ","),
        ("\ufeffwhole milk, cream cheese, Äpfel\r\n,,\r\n\r\ntea,whole milk,\r\n", ","),
        ('"whole milk", "cream cheese","Äpfel"\r"tea","whole milk",""\r', ","),
        ("whole milk;cream cheese;Äpfel\ntea;whole milk;\n", ";"),
        ('whole milk\t"cream cheese"\tÄpfel\ntea\t\twhole milk\n', "\t"),
    ],
)
def test_baskets_as_people_save_them(text, delimiter, tmp_path):
    (path := tmp_path / "baskets.csv").write_bytes(text.encode())
    assert decode(w2v.Corpus(path, delimiter=delimiter, min_count=1)) == BASKETS


ITEMS = st.text('ab ,;"é', min_size=1).filter(lambda item: item == item.strip())


@given(st.lists(st.lists(ITEMS, min_size=1), min_size=1), st.sampled_from(",;\t| "))
def test_what_csv_writes_is_read_back(baskets, delimiter):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(baskets)
    assert decode(w2v.Corpus([file.getvalue()], delimiter=delimiter, min_count=1)) == baskets


def test_an_inch_is_no_quote_but_an_open_quote_is_refused():
    assert decode(w2v.Corpus(['12" pizza,tea'], delimiter=",", min_count=1)) == [
        ['12" pizza', "tea"]
    ]
    with pytest.raises(ValueError, match=r"""row 'tea,"nuts' opens a quote"""):
        w2v.Corpus(['tea,"nuts', 'salted",milk'], delimiter=",")


def test_quotes_around_a_part_of_an_item_go_as_in_pythons_csv():
    corpus = w2v.Corpus(['"Heroes" (live)\t"Low"'], delimiter="\t", min_count=1)
    assert decode(corpus) == [["Heroes (live)", "Low"]]


def test_a_row_that_csv_refuses_is_named():
    with pytest.raises(ValueError, match=r"the row '\"xx.* cannot be read as CSV"):
        w2v.Corpus([f'"{"x" * 200_000}",tea'], delimiter=",")


def test_the_wrong_delimiter_is_named():
    with pytest.raises(ValueError, match="`delimiter`"):
        w2v.SkipGram(["a;b", "c;d"] * 5, delimiter=",").train()


def test_a_delimiter_goes_with_no_tokenizer_and_is_remembered(tmp_path):
    with pytest.raises(ValueError, match="takes the place of `tokenizer`"):
        w2v.Corpus(["a,b"], delimiter=",", tokenizer="words")
    model = w2v.SkipGram(["Ice Tea,7 Up"] * 50, delimiter=",", subsampling=None).train()
    model.save(tmp_path / "model")
    assert w2v.Vectors.load(tmp_path / "model").tokenize("7 Up , Gin") == ["7 Up", "Gin"]
