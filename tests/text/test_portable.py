"""The exported tokenizer against our own, in the library that runs it."""

import sys
import unicodedata
import warnings
from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import w2v
from w2v.analysis import SentenceEncoder
from w2v.analysis.sentences import _look_up
from w2v.text.settings import Tokenization
from w2v.vectors.vectors import table_of, vectors_of

StaticModel = pytest.importorskip("model2vec").StaticModel

# The library has Unicode 9's tables for NFC, and the latest for case. These marks are older.
OLD = unicodedata.ucd_3_2_0
ANY = st.characters(exclude_categories=["Cs", "Cn"]).filter(
    lambda c: OLD.category(c) != "Cn" or unicodedata.category(c)[0] != "M"
)
TRICKY = st.sampled_from(
    [
        *"aAbB 019,.-_'\"$\t\r\n\0\x1c\x85\xa0\xad\u200b\u200c\u200d\u0301\u0307\u0323\ufe0f\uffff",
        *"İıΣσςΑΩ\u2126ǅẞ٫٬٣²中かกั한\u1100\u1161क्▁🙂🏽🇫🇷",
        *("000", ",000", "  ", ".5"),
    ]
)
TEXT = st.lists(TRICKY | TRICKY | ANY, max_size=25).map("".join)


def vectors_with(keys, **how):
    vectors = w2v.Vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 4)))
    tokenization = Tokenization.from_keywords(how) if how else None
    return vectors_of(replace(table_of(vectors), tokenization=tokenization))


def exported(vectors, folder):
    vectors.save(folder, "model2vec")
    return StaticModel.from_pretrained(folder)


def our_rows(vectors, texts):
    known = _look_up(texts, vectors, None)
    return [rows.tolist() for rows in np.split(known.rows[known.ids], known.offsets[1:-1])]


def check_same_rows(vectors, texts, folder):
    """Model2Vec has its own build of the library, and sentence-transformers takes Python's."""
    model, ours = exported(vectors, folder), our_rows(vectors, texts)
    for text, rows, theirs in zip(texts, ours, model.tokenize(texts), strict=True):
        assert theirs == model.tokenizer.encode(text).ids == rows, ascii(text)
    return ours


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("export")


@pytest.fixture(scope="module", params=["unicode", "clean", "words"])
def splitters(request, tmp_path_factory):
    vectors = vectors_with(["a"], tokenizer=request.param)
    normalizer = exported(vectors, tmp_path_factory.mktemp("export")).tokenizer.normalizer
    return (
        lambda text: vectors.tokenize(text.replace("\uffff", " ")),
        lambda text: list(
            filter(None, normalizer.normalize_str(text).replace("\n", " ").split(" "))
        ),
    )


@settings(max_examples=1000)
@given(TEXT)
@example(
    "L'İSTANBUL ΟΔΟΣ, ΑΣ.Σ co\xadop 1,000.5 12,34 1,2,3 v1.2 👩🏽\u200d💻🇫🇷🇫🇷 ก\u200bก e\u0301"
)
def test_any_text_is_split_alike(splitters, text):
    ours, theirs = splitters
    assert theirs(text) == ours(text)


def test_every_character_is_split_alike(splitters):
    ours, theirs = splitters
    every = map(chr, range(sys.maxunicode + 1))
    assigned = [c for c in every if unicodedata.category(c) not in ("Cs", "Cn", "Co")]
    text = " ".join(f"a{c}" for c in assigned)
    assert theirs(text) == ours(text)


WORDS = st.lists(st.sampled_from([*"abAB.-_'1İΣω\u2126Ω\u0301中", "ab"]), min_size=1, max_size=3)
WORDS = WORDS.map("".join)


@settings(max_examples=25)
@given(st.lists(WORDS, min_size=1, max_size=40, unique=True), st.lists(TEXT, max_size=5))
def test_other_programs_keys_are_respelt_alike(folder, keys, texts):
    forms = [form for key in keys for form in (key, key.upper(), key.lower(), key.title())]
    texts += [f"{a} ({a}), {a}-{b}\xa0{a}{b} -" for a, b in zip(forms, forms[::-1], strict=True)]
    # Whether a sigma ends its word is decided once, and not again for each part.
    texts = [text for text in texts if "Σ" not in text] + forms
    assert any(check_same_rows(vectors_with(keys), texts, folder))


def test_a_token_is_tried_as_it_is_in_lower_case_bare_and_in_parts(folder):
    keys = ["the", "Paris", "paris", "u.s.", "well-known", "well", ",", "[UNK]", "a"]
    text = "The Paris, PARIS U.S. (Well-known) well-a , [UNK] abba"
    [rows] = check_same_rows(vectors_with(keys), [text], folder)
    assert [keys[row] for row in rows] == [*keys[:6], "a", ",", "[UNK]"]


@pytest.mark.parametrize("tokenizer", ["unicode", "words", "whitespace"])
def test_phrases_are_joined_alike(folder, tokenizer):
    random = np.random.default_rng(0)
    parts = ["New York", "New York Times", "Bank of the West", "York Times", "of", "the", "Bank"]
    parts += [f"w{n}" for n in range(30)]
    lines = [" ".join(random.choice(parts, 8)) for _ in range(500)]
    phrases = w2v.Phrases(
        lines, 0.3, 2, scoring="npmi", connectors=["of", "the"], tokenizer=tokenizer
    )
    vectors = vectors_with(["a"], phrases=phrases)
    keys = sorted(set(chain.from_iterable(map(vectors.tokenize, lines))))
    assert {"new_york", "new_york_times", "bank_of_the_west"} <= set(map(str.lower, keys))
    words, gaps = " ".join(parts[:7]).split(), [" "] * 9 + ["  ", ", ", " - ", "\n", " \r\n", " x "]
    texts = ["".join(random.choice(words) + random.choice(gaps) for _ in range(9)) for _ in lines]
    check_same_rows(vectors_with(keys, phrases=phrases), lines + texts, folder)


@pytest.mark.parametrize("delimiter", ",\t|^")
def test_items_are_split_alike(folder, delimiter):
    keys = ["whole milk", "Tea", "tea", "nuts, salted", '7" nails', "milk"]
    rows = [
        " whole milk ,,Tea,rye bread",
        'tea, "nuts, salted","7"" nails"\r\n7" nails,"milk"',
        ",",
    ]
    keys, rows = ([text.replace(",", delimiter) for text in each] for each in (keys, rows))
    found = check_same_rows(vectors_with(keys, delimiter=delimiter), rows, folder)
    assert found == [[0, 1], [2, 3, 4, 4, 5], []]


def test_integer_keys_are_read_from_their_digits(folder):
    found = check_same_rows(vectors_with([7, 0, -5, 70]), ["7, 007 -5 -0 00 70 8 x7"], folder)
    assert found == [[0, 0, 2, 1, 1, 3]]


def test_keys_that_no_text_gives_keep_their_rows(folder):
    vectors = vectors_with(["new york", "", "caf\udce9", "a\t", "A", "new"])
    with pytest.warns(UserWarning, match="no text will reach 4 of the 6 exported keys.*'new york'"):
        assert check_same_rows(vectors, ["new york A xyz"], folder) == [[5, 4]]
    assert np.array_equal(StaticModel.from_pretrained(folder).embedding, vectors.matrix)


def test_a_model_of_segmented_text_is_refused(tmp_path):
    """Without ICU's dictionary, an unknown word would be taken for the keys that it has in it."""
    with pytest.raises(ValueError, match=r"as ICU does.*`segment=False` on text that is split"):
        vectors_with(["北京", "大学"], segment=True).save(tmp_path / "out", "model2vec")
    assert not list(tmp_path.iterdir())


def test_subwords_are_left_behind_with_a_warning(folder):
    lines = ["the cats sat on the mats"] * 20
    with warnings.catch_warnings(action="ignore"):
        vectors = w2v.SkipGram(lines, subwords=(3, 4), subsampling=None).train().vectors
    with pytest.warns(UserWarning, match="no n-grams"):
        model = exported(vectors, folder)
    [ours] = SentenceEncoder(vectors, "mean", 0).transform(["the cats"])
    assert model.encode("the cats cat") == pytest.approx(ours, abs=1e-6)


def spaced_phrases(**how):
    return w2v.Phrases([["a", "b"]] * 9, 0.1, scoring="npmi", **how)


@pytest.mark.parametrize(
    ("keys", "how", "problem"),
    [
        (["a"], {"tokenizer": "stem:french"}, "as the stem:french tokenizer does"),
        (["a"], {"tokenizer": "lemma"}, "as the lemma tokenizer does"),
        (["a"], {"tokenizer": str.split}, "as a custom tokenizer does"),
        (["a"], {"delimiter": ",", "phrases": spaced_phrases()}, "phrases among items"),
        (["a"], {"phrases": spaced_phrases(joiner=" ")}, "phrases with white space"),
        (["a b"], {}, "needs a key that a text could hold"),
    ],
)
def test_what_cannot_be_restated_is_refused(tmp_path, keys, how, problem):
    with pytest.raises(ValueError, match=problem):
        vectors_with(keys, **how).save(tmp_path / "out", "model2vec")
    assert not list(tmp_path.iterdir())
