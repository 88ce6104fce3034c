"""A query is keys and vectors, each with a weight. It gives a direction in a table."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from w2v._support.arrays import Floats, Integers, Key
from w2v._support.messages import setting, warn
from w2v._support.options import COUNT
from w2v.text.settings import Tokenization
from w2v.vectors.search import Search, unit_rows
from w2v.vectors.table import LARGEST_FLOAT32, EmbeddingTable, Item

Query: TypeAlias = Item | Mapping[Key, float] | Iterable[Item]
Term: TypeAlias = tuple[Item, float]

SHORTEST_DIRECTION = 1e-6  # between unit vectors; a shorter one is a rounding error


def as_list(given: Any) -> list[Any]:
    """Several things as a list, and one thing as a list of one."""
    is_vector = isinstance(given, np.ndarray) and given.dtype.kind == "f" and given.ndim == 1
    is_one = is_vector or isinstance(given, str | bytes | Mapping)
    return [given] if is_one or not isinstance(given, Iterable) else list(given)


def as_terms(positive: Query, negative: Query = ()) -> list[Term]:
    terms = _weighted(positive) + [(item, -weight) for item, weight in _weighted(negative)]
    if not terms:
        raise ValueError("the query is empty; give a key or a vector")
    if not all(abs(weight) <= LARGEST_FLOAT32 for _, weight in terms):
        raise ValueError("the query's weights must be finite numbers")
    return terms


def _weighted(query: Query) -> list[Term]:
    if isinstance(query, Mapping):
        return [(key, float(weight)) for key, weight in query.items()]
    return [(item, 1.0) for item in as_list(query)]


def axis_between(negative: Key | Iterable[Key], positive: Key | Iterable[Key]) -> list[Term]:
    """From the mean of one pole's keys to that of the other's."""
    start, end = as_list(negative), as_list(positive)
    if not (start and end):
        raise ValueError("each pole of an axis needs a key")
    return [(key, -1 / len(start)) for key in start] + [(key, 1 / len(end)) for key in end]


def rows_of(table: EmbeddingTable, words: Iterable[Key], tokenization: Tokenization) -> list[int]:
    listed = [words] if isinstance(words, str) else words
    return [tokenization.known_row_of(word, table.keys) for word in listed]


def units_of(table: EmbeddingTable, words: Iterable[Item]) -> Floats:
    """Their vectors at length 1."""
    rows = np.array([table.vector(word) for word in words], np.float64)
    return unit_rows(rows.reshape(-1, table.dimension))


def search_among(table: EmbeddingTable, among: Iterable[Key] | None, min_count: int) -> Search:
    search = table.search
    if among is not None:
        search = search.among(
            np.unique(np.array(rows_of(table, among, table.tokenizing()), np.int64))
        )
    if COUNT.check("min_count", min_count) == 1:
        return search
    if table.counts is None:
        raise ValueError(
            f"these vectors have no counts, so leave out {setting('min_count')}; most files have "
            f"the commonest keys first, and {setting('limit')} reads only those"
        )
    return search.among(search.candidates[table.counts[search.candidates] >= min_count])


def at_most(top: int, search: Search) -> int:
    return int(min(COUNT.check("top", top), len(search.candidates) or 1))


def directions(table: EmbeddingTable, queries: Sequence[Sequence[Term]]) -> Floats:
    """Each query's weighted sum, at length 1."""
    sums = np.zeros((len(queries), table.dimension))
    for total, terms in zip(sums, queries, strict=True):
        for item, weight in terms:
            if isinstance(item, np.ndarray):
                total += weight * table.vector(item)
            elif (row := table.row(item)) < 0:
                total += weight * unit_rows(table.vector(item))
            elif length := table.lengths[row]:
                total += weight / length * table.matrix[row]
    if not (pointing := sums.any(axis=1)).all():
        items = reprlib.repr([item for item, _ in queries[int(pointing.argmin())]])
        warn(f"the query {items} comes to a zero vector, so all its cosines are 0")
    return unit_rows(sums)


def own_rows(table: EmbeddingTable, queries: Sequence[Sequence[Term]]) -> Integers:
    """The rows of each query's keys, filled out with -1."""
    rows = np.full((len(queries), max(map(len, queries))), -1, np.int64)
    for own, terms in zip(rows, queries, strict=True):
        keys = [item for item, _ in terms if not isinstance(item, np.ndarray)]
        own[: len(keys)] = list(map(table.row, keys))
    return rows


def nearest_to(
    table: EmbeddingTable, terms: Sequence[Term], search: Search, top: int, by_product: bool = False
) -> list[tuple[Key, float]]:
    """But for the query's own keys."""
    top, excluded = at_most(top, search), own_rows(table, [terms])
    if by_product:
        units = directions(table, [[(item, 1)] for item, _ in terms])
        weights = np.array([weight for _, weight in terms])
        rows, scores = search.nearest_by_product(units, weights, excluded, top)
    else:
        rows, scores = search.nearest(directions(table, [terms]), excluded, top)
    found = rows >= 0
    return list(zip(table.keys.at(rows[found].tolist()), scores[found].tolist(), strict=True))


def places_on(
    table: EmbeddingTable, axis: Sequence[Term], words: Iterable[Key] | None
) -> list[tuple[Key, float]]:
    """The cosines of these words, or of all, the most positive first."""
    direction = np.array([weight for _, weight in axis]) @ units_of(table, (key for key, _ in axis))
    if (length := np.linalg.norm(direction)) < SHORTEST_DIRECTION:
        start, end = ([key for key, weight in axis if sign * weight > 0] for sign in (-1, 1))
        raise ValueError(f"the poles {start!r:.80} and {end!r:.80} are in the same place")
    direction = (direction / length).astype(np.float32)
    if words is None:
        keys, search = list(table.keys.all), table.search
        cosines = search.matrix @ direction * search.scales
    else:
        keys = as_list(words)
        cosines = units_of(table, keys) @ direction
    order = np.argsort(-cosines, kind="stable").tolist()
    return [(keys[n], score) for n, score in zip(order, cosines[order].tolist(), strict=True)]
