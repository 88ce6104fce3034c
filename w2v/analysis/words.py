"""What every analysis asks of a table's keys: where words and pairs of them are, and how common."""

import itertools
import operator
import os
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from w2v._support.arrays import Integers, Key, Values, as_key
from w2v._support.files import PathLike
from w2v._support.keys import UnknownKeyError
from w2v._support.messages import warn
from w2v.formats.benchmarks import read_dictionary
from w2v.vectors.queries import as_list
from w2v.vectors.table import EmbeddingTable
from w2v.vectors.vectors import Vectors, table_of

Pairs: TypeAlias = PathLike | Mapping[Any, Any] | Iterable[Sequence[Key]]

_MANDELBROT_SHIFT = 2.7  # in English, a word's frequency is near 1 / (rank + 2.7)
_KEYS_TO_TELL_SORTING = 200


def checked(vectors: Vectors) -> EmbeddingTable:
    """Their table, whose values are then known to be finite."""
    _ = (table := table_of(vectors)).lengths
    return table


def rows_in_any_case(keys: Sequence[Key], items: Sequence[Sequence[Key]]) -> Integers:
    """For each word of each item, the first row with that key in any letter case, or -1."""
    folded = [[str(word).upper() for word in item] for item in items]
    rows = dict.fromkeys(itertools.chain.from_iterable(folded), -1)
    for row, key in enumerate(map(str.upper, map(str, keys))):
        if rows.get(key) == -1:
            rows[key] = row
    return np.array([[rows[word] for word in item] for item in folded], np.int64)


def rows_of_items(table: EmbeddingTable, items: Sequence[Sequence[Key]]) -> Integers:
    """`rows_in_any_case`. A word that is no key in any case goes through the model's tokenizer."""
    rows, row_of = rows_in_any_case(table.keys.all, items), cache(table.row)
    for item, place in np.argwhere(rows < 0).tolist():
        rows[item, place] = row_of(items[item][place])
    return rows


def frequencies(table: EmbeddingTable) -> Values:
    """Each key's share of the corpus: by its count, or else by Zipf's law from its row."""
    if table.counts is not None and table.counts.max(initial=0) > 0:
        shares = table.counts.clip(min=0).astype(np.float64)
    elif _is_alphabetical(table):  # then the rows say nothing of it
        shares = np.ones(len(table))
    else:
        shares = 1 / (np.arange(1, len(table) + 1) + _MANDELBROT_SHIFT)
    return shares / float(shares.sum())


def commonest(table: EmbeddingTable) -> Integers:
    """All the rows, by falling frequency."""
    return np.argsort(-frequencies(table), kind="stable")


def commonest_with_direction(table: EmbeddingTable) -> Integers:
    rows = commonest(table)
    return rows[table.lengths[rows] > 0]


def _is_alphabetical(table: EmbeddingTable) -> bool:
    if len(table) < _KEYS_TO_TELL_SORTING or table.keys.are_integers:
        return False
    keys = table.keys.at(range(_KEYS_TO_TELL_SORTING))
    return all(map(operator.lt, keys, keys[1:]))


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


def _rows_of_words(table: EmbeddingTable, words: Sequence[Key]) -> Integers:
    """-1 for an unknown word. One that is no key is found as a benchmark's would be."""
    rows = np.array([table.keys.find(word) for word in words], np.int64)
    if len(missing := np.flatnonzero(rows < 0)):
        rows[missing] = rows_of_items(table, [[words[n]] for n in missing.tolist()])[:, 0]
    return rows


def known_pairs(table: EmbeddingTable, pairs: Pairs) -> list[tuple[Key, Key]]:
    """As keys of one table. A pair with an unknown word is left out, with a warning."""
    listed = listed_pairs(pairs)
    words = list(dict.fromkeys(word for pair in listed for word in pair))
    keys = {
        word: table.keys.at([row])[0] if row >= 0 else word
        for word, row in zip(words, _rows_of_words(table, words).tolist(), strict=True)
        if row >= 0 or table.spelt(word) is not None
    }
    known = [(keys[a], keys[b]) for a, b in listed if a in keys and b in keys]
    if not listed:
        raise ValueError("there are no pairs of words; give at least one")
    if len(known) < len(listed):
        unknown = UnknownKeyError(next(word for word in words if word not in keys), table.keys)
        if not known:
            raise unknown
        warn(f"{len(listed) - len(known):,} of {len(listed):,} pairs are left out: {unknown}")
    return list(dict.fromkeys(known))


def rows_of_pairs(
    source: EmbeddingTable, target: EmbeddingTable, pairs: list[tuple[Key, Key]]
) -> Integers:
    """(pairs, 2), with -1 for an unknown word."""
    firsts, seconds = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    return np.column_stack([_rows_of_words(source, firsts), _rows_of_words(target, seconds)])


def shared_rows(source: EmbeddingTable, target: EmbeddingTable) -> Integers:
    """(n, 2): the keys that both have, by the rarer of their two ranks. None is a zero vector."""
    partners = np.array([target.keys.find(key) for key in source.keys.all], np.int64)
    rows = usable(source, target, np.column_stack([np.arange(len(source)), partners]))
    ranks = [np.argsort(commonest(side))[rows[:, n]] for n, side in enumerate((source, target))]
    return rows[np.argsort(np.maximum(*ranks), kind="stable")]


def usable(source: EmbeddingTable, target: EmbeddingTable, rows: Integers) -> Integers:
    """The pairs of rows in which both words have a direction."""
    rows = rows[(rows >= 0).all(axis=1)]
    return rows[np.logical_and(source.lengths[rows[:, 0]], target.lengths[rows[:, 1]])]
