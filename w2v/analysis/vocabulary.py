"""What every analysis asks of a table's keys: where they are, and how common."""

import itertools
import operator
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from w2v._support.arrays import Floats, Integers, Key
from w2v.analysis.bootstrap import Values
from w2v.vectors.search import unit_rows
from w2v.vectors.vectors import Vectors

_MANDELBROT_SHIFT = 2.7  # in English, a word's frequency is near 1 / (rank + 2.7)
_KEYS_TO_TELL_SORTING = 200


def checked(vectors: Vectors) -> Vectors:
    """It is a table, and its values are finite."""
    if not isinstance(vectors, Vectors):
        raise TypeError(f"expected Vectors, such as `model.vectors`, not {type(vectors).__name__}")
    _ = vectors._lengths
    return vectors


def rows_in_any_case(keys: Sequence[Key], items: Sequence[Sequence[Key]]) -> Integers:
    """For each word of each item, the first row with that key in any letter case, or -1."""
    folded = [[str(word).upper() for word in item] for item in items]
    rows = dict.fromkeys(itertools.chain.from_iterable(folded), -1)
    for row, key in enumerate(map(str.upper, map(str, keys))):
        if rows.get(key) == -1:
            rows[key] = row
    return np.array([[rows[word] for word in item] for item in folded], np.int64)


def rows_of_items(vectors: Vectors, items: Sequence[Sequence[Key]]) -> Integers:
    """`rows_in_any_case`. A word that is no key in any case goes through the model's tokenizer."""
    rows, row_of = rows_in_any_case(vectors.keys, items), cache(vectors._row)
    for item, place in np.argwhere(rows < 0).tolist():
        rows[item, place] = row_of(items[item][place])
    return rows


def frequencies(vectors: Vectors) -> Values:
    """Each key's share of the corpus: by its count, or else by Zipf's law from its row."""
    if vectors.counts is not None and vectors.counts.max(initial=0) > 0:
        shares = vectors.counts.clip(min=0).astype(np.float64)
    elif _is_alphabetical(vectors):  # then the rows say nothing of it
        shares = np.ones(len(vectors))
    else:
        shares = 1 / (np.arange(1, len(vectors) + 1) + _MANDELBROT_SHIFT)
    return shares / float(shares.sum())


def commonest(vectors: Vectors) -> Integers:
    """All the rows, by falling frequency."""
    return np.argsort(-frequencies(vectors), kind="stable")


def commonest_with_direction(vectors: Vectors) -> Integers:
    rows = commonest(vectors)
    return rows[vectors._lengths[rows] > 0]


def units_of(vectors: Vectors, words: Iterable[Key]) -> Floats:
    """Their vectors at length 1."""
    rows = np.array([vectors._vector(word) for word in words], np.float64)
    return unit_rows(rows.reshape(-1, vectors.matrix.shape[1]))


def _is_alphabetical(vectors: Vectors) -> bool:
    if len(vectors) < _KEYS_TO_TELL_SORTING or vectors._keys.are_integers:
        return False
    keys = vectors._keys.at(range(_KEYS_TO_TELL_SORTING))
    return all(map(operator.lt, keys, keys[1:]))
