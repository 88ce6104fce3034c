"""Counts add up over several texts, even those from when a word was too rare to be kept."""

import pytest

import w2v
from w2v.text.corpus import already_encoded, read_more


@pytest.mark.parametrize("kind", [str, int])
def test_a_rare_word_enters_once_its_counts_reach_the_least(kind):
    common, rare, rarer = map(kind, (1, 2, 3))
    first = already_encoded(w2v.Corpus([[common] * 3 + [rare, rarer]], min_count=3))
    vocabulary, seen = first.vocabulary, []
    for _ in range(2):
        more = read_more([[common, rare]], first.settings, set(), vocabulary)
        vocabulary = vocabulary.plus(more.vocabulary)
        seen.append((vocabulary.counts_by_word, sorted(vocabulary.rare.counts)))
    assert seen == [({common: 4}, [1, 2]), ({common: 5, rare: 3}, [1])]
