"""The C tokenizers against their definitions in Python, and those against their descriptions."""

import string
import sys
import unicodedata
from collections import Counter
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.corpora import decode
from tests.text.reference import counts_of
from w2v.text.tokenizers import TOKENIZERS

pytestmark = pytest.mark.filterwarnings("ignore:the tokenizer 'clean' deleted")

SIMPLE = ["clean", "words", "whitespace"]
ALL_OF_UNICODE = "".join(map(chr, range(sys.maxunicode + 1)))
awkward_text = st.text(
    st.sampled_from("aAbΣσςİı'.,-9²٣ \t\r\n\x85\u2028\0é中😀\ud800") | st.characters()
)


def is_punctuation(character):
    return unicodedata.category(character).startswith("P") or character in string.punctuation


def described(name, line):
    """Each tokenizer as the manual words it, with no table."""
    if name == "clean":
        return "".join(c for c in line.lower() if not is_punctuation(c) and not c.isdigit()).split()
    if name == "words":
        return "".join(" " if is_punctuation(c) else c for c in line.lower()).split()
    return line.split()


def expected_sentences(name, text):
    lines = text.replace("\r", "\n").split("\n")
    return [tokens for line in lines if (tokens := described(name, line))]


@pytest.mark.parametrize(
    ("name", "tokens"),
    [
        ("clean", ["dont", "email", "b", "ça"]),
        ("words", ["don", "t", "e", "mail", "b52", "ça", "3"]),
        ("whitespace", ["Don’t", "e-mail", "B52,", "«Ça»", "$3"]),
    ],
)
def test_an_example(name, tokens):
    line = "Don’t e-mail\tB52, «Ça»\N{NO-BREAK SPACE}$3"
    assert decode(w2v.Corpus([line], tokenizer=name, min_count=1)) == [tokens]


@pytest.mark.parametrize("name", SIMPLE)
def test_every_code_point(name):
    text = " ".join(f"a{ALL_OF_UNICODE[at : at + 8]}z" for at in range(0, len(ALL_OF_UNICODE), 8))
    # Without these two capitals no block is lower-cased in Python, so the table does it all.
    text = text.replace("Σ", "").replace("İ", "")
    expected = expected_sentences(name, text)
    assert decode(w2v.Corpus([text], tokenizer=name, min_count=1)) == expected
    assert TOKENIZERS[name](text) == [token for tokens in expected for token in tokens]


@given(st.sampled_from(SIMPLE), awkward_text, st.integers(1, 3), st.integers(2, 20))
def test_any_text_in_any_blocks_on_any_threads(name, text, threads, block_size):
    text += " end"
    with (
        patch("w2v.text.files.BLOCK_SIZE", block_size),
        patch("w2v.text.sources.BLOCK_SIZE", block_size),
    ):
        corpus = w2v.Corpus([text], tokenizer=name, min_count=1, threads=threads)
    expected = expected_sentences(name, text)
    assert decode(corpus) == expected
    counts = Counter(token for tokens in expected for token in tokens)
    assert list(counts_of(corpus).items()) == counts.most_common()


@given(awkward_text)
def test_preprocess_line_is_the_clean_tokenizer(line):
    assert w2v.preprocess_line(line) == described("clean", line)


def test_long_words_that_differ_only_at_one_end_stay_apart():
    stems = ["x" * length for length in [*range(40), 100_000]]
    words = [word for stem in stems for word in (f"{stem}a", f"{stem}a\0", f"b{stem}")]
    corpus = w2v.Corpus([" ".join(words)] * 2, tokenizer="whitespace", min_count=1)
    assert counts_of(corpus) == dict.fromkeys(words, 2)


def test_a_tokenizer_that_runs_out_does_not_end_the_text():
    with pytest.raises(RuntimeError, match="StopIteration"):
        w2v.Corpus(["a b", " ", "c d"], tokenizer=lambda line: [next(iter(line.split()))])
