"""From the tokens of some sentences to the vectors of those that are known."""

import re
import warnings
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, Integers, Key
from w2v.text.bags import Bags
from w2v.vectors.vectors import Vectors

_BETWEEN_PUNCTUATION = re.compile(r"\w(?:.*\w)?", re.DOTALL)
_PART = re.compile(r"\w+")
_SUSPICIOUS_SHARE_OF_TOKENS = 0.1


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


def respelt(bags: Bags, vectors: Vectors) -> Bags:
    """A token that is no key loses its capitals or its punctuation, and may become several."""
    spellings = [_respellings(word, vectors) for word in bags.words]
    sizes = np.array(list(map(len, spellings)), np.int64)
    firsts, repeats = (sizes.cumsum() - sizes)[bags.ids], sizes[bags.ids]
    starts = np.concatenate([[0], repeats.cumsum()])  # of each old token, among the new
    ids = np.repeat(firsts - starts[:-1], repeats) + np.arange(starts[-1])
    return Bags(list(chain.from_iterable(spellings)), ids.astype(np.uint32), starts[bags.offsets])


def warn_if_untidy(bags: Bags, vectors: Vectors) -> None:
    """For raw text that meets a model of tidied text, which was split at white space."""
    counts = np.bincount(bags.ids, minlength=len(bags.words))
    untidy = [
        n
        for n, word in enumerate(bags.words)
        if _find(word, vectors) < 0 <= _find(_respellings(word, vectors)[0], vectors)
    ]
    if (lost := counts[untidy].sum()) > _SUSPICIOUS_SHARE_OF_TOKENS * len(bags.ids):
        warnings.warn(
            f"{lost:,} of {len(bags.ids):,} tokens, such as {bags.words[untidy[0]]!r:.60}, are "
            "unknown only for their capitals or punctuation, since the model split its text at "
            "white space; pass `tokenizer='clean'` or `tokenizer='words'`",
            stacklevel=2,
        )


def warn_of_empty(known: Known, sentences: Sequence[object]) -> None:
    if len(empty := np.flatnonzero(known.lengths == 0)):
        warnings.warn(
            f"{len(empty):,} of {len(sentences):,} sentences have no known word, and get a zero "
            f"vector; the first is {sentences[empty[0]]!r:.80}",
            stacklevel=3,
        )


def _find(word: Key, vectors: Vectors) -> int:
    return vectors._keys.find(vectors._keys.typed(word))


def _respellings(word: Key, vectors: Vectors) -> list[Key]:
    """The first of its forms that is a key; or else its parts between punctuation, likewise."""
    if _find(word, vectors) >= 0 or not (bare := _BETWEEN_PUNCTUATION.search(text := str(word))):
        return [word]
    for form in text.lower(), bare[0], bare[0].lower():
        if _find(form, vectors) >= 0:
            return [form]
    if len(parts := _PART.findall(text)) == 1:
        return [*parts]
    return [key for part in parts for key in _respellings(part, vectors)]
