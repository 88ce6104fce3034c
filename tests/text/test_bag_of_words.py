import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v import Phrases
from w2v.text import bag_of_words as bags
from w2v.text.settings import Tokenization

PHRASES = Phrases(["a b", "c a", "b b c"] * 20, threshold=0.01, min_count=1, passes=2)
SENTENCES = st.lists(st.text("abc  \n\r\0.1ÉΣ\x85\U0001f600", max_size=12), min_size=1, max_size=9)


def unpacked(found):
    parts = np.split(found.ids, found.offsets[1:-1])
    return [[found.words[id] for id in part] for part in parts]


@pytest.mark.parametrize("phrases", [None, PHRASES])
@given(st.sampled_from(["unicode", "clean", "words", "whitespace"]), SENTENCES)
def test_c_finds_the_tokens_that_python_does(phrases, tokenizer, sentences):
    tokenization = Tokenization(tokenizer=tokenizer, phrases=phrases)
    plain = list(bags._token_lists(sentences, tokenization))
    assert unpacked(bags._read(sentences, tokenization, 1)[1]) == plain
    assert unpacked(bags.bags_of(sentences, tokenization)) == plain


def test_sentences_keep_their_places_across_blocks():
    sentences = [" ".join(["word"] * (n % 7)) for n in range(90_000)]
    found = bags.bags_of(sentences, Tokenization())
    assert np.diff(found.offsets).tolist() == [n % 7 for n in range(90_000)]


def test_lists_of_tokens_are_not_tokenised_but_have_their_phrases_joined():
    found = bags.bags_of([["A!", "a", "b"], [], "A! b"], Tokenization(phrases=PHRASES))
    assert unpacked(found) == [["A!", "a_b"], [], ["a_b"]]
