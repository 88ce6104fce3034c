"""From the tokens of some sentences to the vectors of those that are known."""

import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, Integers, Key, ragged_take
from w2v.text.bags import Bags, Sentence, bags_of
from w2v.text.phrases import Phrases
from w2v.text.pipeline import Pipeline
from w2v.vectors.vectors import Vectors

_BETWEEN_PUNCTUATION = re.compile(r"\w(?:.*\w)?", re.DOTALL)
_PART = re.compile(r"\w+")


class Known(NamedTuple):
    """Sentence s has the vectors table[ids[offsets[s] : offsets[s + 1]]]."""

    table: Floats  # a row for each distinct token that is known
    rows: Integers  # where each is in the Vectors; -1 if it was spelt from n-grams
    ids: Integers
    offsets: Integers

    @property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)


def look_up(bags: Bags, vectors: Vectors) -> Known:
    rows = np.array([_find(word, vectors) for word in bags.words], np.int64)
    is_known = rows >= 0
    table = np.zeros((len(rows), vectors.matrix.shape[1]), np.float32)
    table[is_known] = vectors.matrix[rows[is_known]]
    if ngrams := vectors._ngrams:
        unseen = np.flatnonzero(~is_known)
        spellings = ngrams.table.spell(bags.words[n] for n in unseen.tolist())
        table[unseen] = sum_rows(ngrams.rows, *spellings) / spellings.lengths.clip(min=1)[:, None]
        is_known[unseen] = spellings.lengths > 0

    ids, offsets = bags.keeping(is_known)
    return Known(table[is_known], rows[is_known], (np.cumsum(is_known) - 1)[ids], offsets)


def respelt_bags(sentences: list[Sentence], pipeline: Pipeline, vectors: Vectors) -> Bags:
    """In a string, an unknown token loses its capitals or punctuation, and may become several."""
    in_phrases = _words_in(pipeline.phrases) if pipeline.phrases else ()

    @cache
    def respell(token: Key) -> list[Key]:
        return _respellings(token, lambda form: form in in_phrases or _find(form, vectors) >= 0)

    def split(line: str) -> Iterable[Key]:
        return chain.from_iterable(map(respell, next(pipeline._split_all([line]))))

    if in_phrases or not all(isinstance(sentence, str) for sentence in sentences):
        return bags_of(sentences, pipeline._with(split))
    bags = bags_of(sentences, pipeline)  # the same, but split in C
    return _replaced(bags, list(map(respell, bags.words)))


def warn_of_empty(known: Known, sentences: Sequence[object]) -> None:
    if len(empty := np.flatnonzero(known.lengths == 0)):
        warnings.warn(
            f"{len(empty):,} of {len(sentences):,} sentences have no known word, and get a zero "
            f"vector; the first is {sentences[empty[0]]!r:.80}",
            stacklevel=3,
        )


def _find(word: Key, vectors: Vectors) -> int:
    return vectors._keys.find(vectors._keys.typed(word))


@lru_cache(1)
def _words_in(phrases: Phrases) -> set[str]:
    """Some are no keys, for they never came alone."""
    return {word for scores in phrases._rules.passes for words in scores for word in words}


def _respellings(word: Key, is_known: Callable[[Key], bool]) -> list[Key]:
    """The first of its forms that is known; or else its parts between punctuation, likewise."""
    if is_known(word) or not (bare := _BETWEEN_PUNCTUATION.search(text := str(word))):
        return [word]
    for form in text.lower(), bare[0], bare[0].lower():
        if is_known(form):
            return [form]
    if len(parts := _PART.findall(text)) == 1:
        return [*parts]
    return [key for part in parts for key in _respellings(part, is_known)]


def _replaced(bags: Bags, spellings: Sequence[Sequence[Key]]) -> Bags:
    """With the tokens spellings[n] in place of each word n."""
    words, firsts = list(chain.from_iterable(spellings)), np.cumsum([0, *map(len, spellings)])
    ids, starts = ragged_take(firsts, np.arange(len(words), dtype=np.uint32), bags.ids)
    return Bags(words, ids, starts[bags.offsets])
