"""Pairs of words as users give them, and as rows of two tables."""

import os
import reprlib
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from w2v._support.arrays import Integers, Key, as_key
from w2v._support.files import PathLike
from w2v._support.keys import UnknownKeyError
from w2v.analysis.vocabulary import commonest, rows_of_items
from w2v.formats.dictionaries import read_dictionary
from w2v.vectors.queries import as_list
from w2v.vectors.vectors import Vectors

Pairs: TypeAlias = PathLike | Mapping[Any, Any] | Iterable[Sequence[Key]]


def listed_pairs(pairs: Pairs) -> list[tuple[Key, Key]]:
    """From a file, a mapping of a word to one or several, or an iterable. Each comes once."""
    if isinstance(pairs, str | os.PathLike):
        pairs = read_dictionary(pairs)
    elif isinstance(pairs, Mapping):
        pairs = [(word, one) for word, partners in pairs.items() for one in as_list(partners)]
    elif getattr(pairs, "ndim", 1) == 2:  # a data frame would yield its headings
        pairs = np.asarray(pairs, object).tolist()
    found: dict[tuple[Key, Key], None] = {}
    for pair in as_list(pairs):
        match list(map(as_key, as_list(pair))):
            case [str() | int() as first, str() | int() as second]:
                found[first, second] = None
            case _:
                raise TypeError(f"each of `pairs` must be two keys, not {reprlib.repr(pair)}")
    return list(found)


def rows_of_words(vectors: Vectors, words: Sequence[Key]) -> Integers:
    """-1 for an unknown word. One that is no key is found as a benchmark's would be."""
    rows = np.array([vectors._keys.find(word) for word in words], np.int64)
    if len(missing := np.flatnonzero(rows < 0)):
        rows[missing] = rows_of_items(vectors, [[words[n]] for n in missing.tolist()])[:, 0]
    return rows


def known_pairs(vectors: Vectors, pairs: Pairs) -> list[tuple[Key, Key]]:
    """As keys of one table. A pair with an unknown word is left out, with a warning."""
    listed = listed_pairs(pairs)
    words = list(dict.fromkeys(word for pair in listed for word in pair))
    keys = {
        word: vectors._keys.at([row])[0] if row >= 0 else word
        for word, row in zip(words, rows_of_words(vectors, words).tolist(), strict=True)
        if row >= 0 or vectors._spelt(word) is not None
    }
    known = [(keys[a], keys[b]) for a, b in listed if a in keys and b in keys]
    if not listed:
        raise ValueError("there are no pairs of words; give at least one")
    if len(known) < len(listed):
        unknown = UnknownKeyError(next(word for word in words if word not in keys), vectors._keys)
        if not known:
            raise unknown
        message = f"{len(listed) - len(known):,} of {len(listed):,} pairs are left out: {unknown}"
        warnings.warn(message, stacklevel=3)
    return list(dict.fromkeys(known))


def rows_of_pairs(source: Vectors, target: Vectors, pairs: list[tuple[Key, Key]]) -> Integers:
    """(pairs, 2), with -1 for an unknown word."""
    firsts, seconds = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    return np.column_stack([rows_of_words(source, firsts), rows_of_words(target, seconds)])


def shared_rows(source: Vectors, target: Vectors) -> Integers:
    """(n, 2): the keys that both have, by the rarer of their two ranks. None is a zero vector."""
    partners = np.array([target._keys.find(key) for key in source.keys], np.int64)
    rows = usable(source, target, np.column_stack([np.arange(len(source)), partners]))
    ranks = [np.argsort(commonest(side))[rows[:, n]] for n, side in enumerate((source, target))]
    return rows[np.argsort(np.maximum(*ranks), kind="stable")]


def usable(source: Vectors, target: Vectors, rows: Integers) -> Integers:
    """The pairs of rows in which both words have a direction."""
    rows = rows[(rows >= 0).all(axis=1)]
    return rows[np.logical_and(source._lengths[rows[:, 0]], target._lengths[rows[:, 1]])]
