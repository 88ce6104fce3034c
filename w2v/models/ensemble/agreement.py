"""How far an ensemble's runs agree: intervals, shares of runs, and stability.

docs/stability.md says what each means, and docs/performance.md how often the intervals hold.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from w2v._core.vectors import row_lengths
from w2v._support.arrays import Floats, Integers, Key, Values, blocks
from w2v._support.messages import setting
from w2v._support.options import COUNT, SHARE
from w2v.formats.stream import check_unchanged
from w2v.vectors.queries import Term, rows_of
from w2v.vectors.search import QUERIES_AT_A_TIME, Search, unit_rows
from w2v.vectors.table import EmbeddingTable


class Estimate(NamedTuple):
    """A cosine, and the interval in which that of a fresh ensemble should fall."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Neighbour:
    """`share` is that of the runs whose own list has it, and `count` is its count in the corpus."""

    key: Key
    score: float
    low: float
    high: float
    share: float
    count: int


class Agreement:
    """`runs` (R, V, d) are aligned, and `mean` is theirs. A word that a run never saw has zeros."""

    def __init__(self, mean: EmbeddingTable, runs: Floats, are_resampled: bool) -> None:
        if len(runs) < 2:
            raise ValueError(
                "one run has nothing to agree with; train an ensemble with more "
                f"{setting('runs')}, or ask its `vectors` for the plain answer"
            )
        self._mean, self._runs, self._are_resampled = mean, runs, are_resampled
        self._searches: list[Search] = []

    def estimates(
        self, values: Sequence[float], words: Iterable[Key], query: Sequence[Term], level: float
    ) -> list[Estimate]:
        """For the `values` that are the mean's cosines between `words` and a query.

        The jackknife leaves out each run in turn. The spread of the runs' own cosines would not do:
        a single run's noise also shrinks them.
        """
        from scipy.special import stdtrit

        count, rows = len(self._runs), self.rows_of(words)
        directions = self._directions(query, without_each=True)
        spreads = np.empty(len(rows))
        for block in blocks(len(rows), QUERIES_AT_A_TIME):
            cosines = np.einsum("rnd,rd->rn", self._units(rows[block], True), directions)
            spreads[block] = cosines.std(axis=0, dtype=np.float64) * math.sqrt(count - 1)
        if self._are_resampled:  # more runs do not make the corpus any larger
            spreads *= math.sqrt(count)
        # The fresh ensemble errs as much as this one.
        reaches = math.sqrt(2) * stdtrit(count - 1, (1 + SHARE.check("level", level)) / 2) * spreads
        pairs = zip(values, reaches.tolist(), strict=True)
        return [Estimate(x, max(x - reach, -1.0), min(x + reach, 1.0)) for x, reach in pairs]

    def shares(self, found: Sequence[Key], query: Sequence[Term], candidates: Integers) -> Values:
        """For each of the mean's nearest, the share of the runs that have it among as many."""
        rows, hits = self.rows_of(found), np.zeros(len(found))
        own = self.rows_of(item for item, _ in query if not isinstance(item, np.ndarray))
        for search, direction in zip(self._each(), self._directions(query), strict=True):
            if len(rows) and search.matrix[own].any(axis=1).all():
                nearest = search.among(candidates).nearest(direction[None], own[None], len(rows))
                hits += np.isin(rows, nearest[0])
        return hits / len(self._runs)

    def stability(self, words: Iterable[Key], top: int) -> Values:
        """For each, the share of its `top` neighbours that two runs have in common, on average."""
        rows, size = self.rows_of(words), len(self._mean)
        top, shared = min(COUNT.check("top", top), size - 1), np.zeros(len(rows))
        for block in blocks(len(rows), QUERIES_AT_A_TIME):
            own, pairs = rows[block], []  # of a word's number and a neighbour's row
            for search in self._each():
                units = unit_rows(search.matrix[own])
                nearest = search.nearest(units, own[:, None], top)[0]
                pairs.append((size * np.arange(len(own))[:, None] + nearest)[units.any(axis=1)])
            distinct, runs = np.unique(np.concatenate(pairs), return_counts=True)
            shared[block] = np.bincount(distinct // size, runs * (runs - 1), len(own))
        return shared / (top * len(self._runs) * (len(self._runs) - 1))

    def rows_of(self, words: Iterable[Key]) -> Integers:
        """A word that is only spelt from n-grams has no runs, and so is unknown."""
        return np.array(rows_of(self._mean, words, self._mean.tokenizing()), np.int64)

    def _units(self, rows: Integers, without_each: bool) -> Floats:
        """(R, rows, d), in each run, or else in the mean of all the others."""
        check_unchanged(self._runs)
        own = self._runs[:, rows]
        return unit_rows(own.sum(axis=0, dtype=np.float64) - own if without_each else own)

    def _directions(self, query: Sequence[Term], without_each: bool = False) -> Floats:
        """(R, d), as `_units`."""
        total = np.zeros(self._runs.shape[::2])
        for item, weight in query:
            if isinstance(item, np.ndarray):
                total += weight * item
            else:
                total += weight * self._units(self.rows_of([item]), without_each)[:, 0]
        return unit_rows(total)

    def _each(self) -> list[Search]:
        check_unchanged(self._runs)
        self._searches = self._searches or [Search.of(run, row_lengths(run)) for run in self._runs]
        return self._searches
