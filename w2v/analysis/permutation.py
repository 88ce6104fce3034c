"""The permutation test behind `changes`. docs/stability.md has the method and its reasons.

Arrays with an axis S have the real periods first, and then each shuffle.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, Integers, Mask, Values
from w2v.analysis.contexts import MeanContexts
from w2v.text.periods import Periods
from w2v.vectors.search import unit_rows

FEWEST_BLOCKS = 5  # that hold a word, on each side of a comparison

_BLOCKS_PER_PERIOD = 50  # when they are longest
_FEWEST_FILES = 10  # in each period, for them to serve as its blocks
_SHORTEST_BLOCK = 64  # words
_MOST_BLOCKS = 100_000
_WORDS_FOR_IMBALANCE = 3000
_NEARLY = 0.85
_COLLOCATES = 2
_LEAST_SPREAD, _LEAST_DEVIATION = 0.02, 0.02


class Movement(NamedTuple):
    """Of one word, in the comparison where it is greatest."""

    ratios: Values  # (S,) the squared difference over its variance; NaN if it cannot be told
    comparison: int
    distance: float  # 1 - cosine
    noise: float  # the median of that in the shuffles


class BlockPermutation:
    """Blocks of whole documents change periods at random, and each period keeps its size."""

    def __init__(
        self, periods: Periods, contexts: MeanContexts, shuffles: int, random: np.random.Generator
    ) -> None:
        self._periods, self._contexts, self._random = periods, contexts, random
        count = len(periods.names)
        # (comparisons, periods) one side of each: all before a period, or one period alone.
        self.sides: Mask = np.vstack(
            [np.tri(count, dtype=bool)[:-1], np.eye(count, dtype=bool)[1:-1]]
        )
        self.cuts = self._choose_blocks()
        real = contexts.periods_of(self.cuts[:-1]).astype(np.int8)
        shuffled = (self._shuffled(self.cuts) for _ in range(shuffles))
        self._labels = np.column_stack([real, *shuffled])  # (blocks, S)

    def movement(self, word: int, without: Integers | None = None) -> Movement | None:
        """None if it is too rare in the real periods. Its contexts are taken `without` some."""
        rows, labels = self._by_block(word, without)
        if not self._can_compare(self.sides[:, labels[:, 0]].sum(axis=1), len(rows)).any():
            return None
        centred = rows - (mean := rows.mean(axis=0))
        squares = np.einsum("ij,ij->i", centred, centred)
        columns = np.column_stack([centred, squares, np.ones_like(squares)])
        totals = self.sides.astype(np.float32) @ self._period_sums(columns, labels)
        sums, square, size = totals[..., :-2], totals[..., -2], totals[..., -1]  # (S, comparisons)

        # Welch's statistic. The other side's sum is minus this one's.
        is_fit, length = self._can_compare(size, len(rows)), np.einsum("...i,...i", sums, sums)
        sizes = np.array([size, len(rows) - size], np.float64).clip(min=2)
        spreads = (np.array([square, squares.sum() - square]) - length / sizes).clip(min=0)
        spreads += _LEAST_SPREAD * sizes
        ratios = length * (1 / sizes).sum(axis=0) ** 2 / (spreads / sizes / (sizes - 1)).sum(axis=0)
        ratios[~is_fit] = np.nan

        best = int(np.nanargmax(ratios[0]))
        own, other = sizes[:, :, best, None]
        # A shuffle evens out the word's counts, so its sum is scaled to the real ones.
        scaled = sums[:, best] * np.sqrt(own[0] * other[0] / (own * other))
        distances = _distances(mean + scaled / own[0], mean - scaled / other[0])
        noise = np.median(distances[1:])
        return Movement(np.fmax.reduce(ratios, axis=1), best, float(distances[0]), float(noise))

    def p_without_collocates(self, word: int, comparison: int) -> float:
        """Its p-value without the words that do most to move it.

        A word has not changed just because one or two others near it have come or gone.
        """
        positions = self._contexts.occurrences(word)
        is_first = self.sides[comparison, self._contexts.periods_of(positions)]
        rest = self.movement(word, self._contexts.most_telling(positions, is_first, _COLLOCATES))
        assert rest
        return float(np.mean(rest.ratios >= rest.ratios[0]))

    def trajectory(self, word: int) -> Values:
        """(S, periods) the distance from the first period that has enough of it, or else NaN.

        These shuffles are of the word's own blocks, so that each period keeps its count.
        """
        rows, labels = self._by_block(word)
        labels[:, 1:] = labels[:, :1]
        np.random.default_rng(word).permuted(labels[:, 1:], axis=0, out=labels[:, 1:])
        is_known = np.bincount(labels[:, 0], minlength=len(self._periods.names)) >= FEWEST_BLOCKS
        sums = self._period_sums(rows, labels)
        return np.where(is_known, _distances(sums, sums[:, is_known.argmax(), None]), np.nan)

    def _by_block(
        self, word: int, without: Integers | None = None
    ) -> tuple[Floats, NDArray[np.int8]]:
        """For each block that has it: its mean context (n, d), and the block's periods (n, S).

        A block counts once, so that one document which repeats a word cannot move it.
        """
        positions = self._contexts.occurrences(word)
        blocks, sizes = np.unique(
            self.cuts.searchsorted(positions, "right") - 1, return_counts=True
        )
        starts, every = np.append(0, sizes.cumsum()), np.arange(len(positions))
        rows = sum_rows(self._contexts.at(positions, without), starts, every)
        rows /= sizes[:, None]
        return rows, self._labels[blocks]

    def _period_sums(self, rows: Floats, labels: NDArray[np.int8]) -> Floats:
        """(S, periods, columns)"""
        count, shuffles = len(self._periods.names), labels.shape[1]
        sizes = np.bincount(
            (labels + count * np.arange(shuffles)).ravel(), minlength=count * shuffles
        )
        order = np.argsort(labels.T, axis=1, kind="stable").ravel()
        return sum_rows(rows, np.append(0, sizes.cumsum()), order).reshape(shuffles, count, -1)

    @staticmethod
    def _can_compare(size: NDArray[np.number], total: int) -> Mask:
        return np.asarray(np.minimum(size, total - size) >= FEWEST_BLOCKS)

    def _shuffled(self, cuts: Integers) -> NDArray[np.int8]:
        """A period for each block."""
        order, labels = self._random.permutation(len(cuts) - 1), np.empty(len(cuts) - 1, np.int8)
        lengths = np.diff(cuts)[order]
        labels[order] = self._contexts.periods_of(lengths.cumsum() - 1 - lengths // 2)
        return labels

    def _choose_blocks(self) -> Integers:
        """Where they start among the corpus's ids, and then its end.

        Lines of one article are alike, and shuffling them apart would understate chance. So blocks
        grow until a shuffle leaves words as unevenly spread as the real periods do. The last
        step is to whole files.
        """
        offsets, bounds = self._periods.corpus.offsets, self._periods.bounds
        longest = max(int(offsets[-1]) // (len(self._periods.names) * _BLOCKS_PER_PERIOD), 1)
        pieces = (np.arange(offsets[n], offsets[n + 1], longest) for n in self._long_lines())
        finest = np.unique(np.concatenate([offsets, *pieces]))
        cuts = np.union1d(finest[:: 1 + len(finest) // _MOST_BLOCKS], bounds)

        real = self._imbalance(bounds, np.arange(len(bounds) - 1))
        length, wanted = max(_SHORTEST_BLOCK // 2, offsets[-1] // _MOST_BLOCKS), _NEARLY * real
        while length < longest and self._imbalance(cuts, self._shuffled(cuts)) < wanted:
            length, wanted = min(2 * length, longest), real
            cuts = np.union1d(
                finest[finest.searchsorted(np.arange(0, offsets[-1], length))], bounds
            )
        if length >= longest and (files := self._periods.files) is not None:
            starts = np.union1d(offsets[1 + np.flatnonzero(np.diff(files))], bounds)
            are_plenty = np.diff(starts.searchsorted(bounds)).min() >= _FEWEST_FILES
            if are_plenty and len(starts) < len(cuts):
                return starts
        return cuts

    def _long_lines(self) -> Integers:
        """Those that are a whole period's text, or much of it, with its line ends lost."""
        periods = self._periods
        if periods.files is None:
            return np.empty(0, np.int64)
        lines = np.diff(periods.starts)
        most = np.where(lines < FEWEST_BLOCKS, 0, np.diff(periods.bounds) / 2).repeat(lines)
        return np.flatnonzero(np.diff(periods.corpus.offsets) > most)

    def _imbalance(self, cuts: Integers, labels: NDArray[np.integer]) -> float:
        """The median word's chi-square, for its counts in the periods."""
        starts, count = self._contexts.starts[: _WORDS_FOR_IMBALANCE + 1], len(self._periods.names)
        words = np.repeat(np.arange(size := len(starts) - 1), np.diff(starts))
        periods = labels[cuts.searchsorted(self._contexts.positions[: starts[-1]], "right") - 1]
        counts = np.bincount(words * count + periods, minlength=size * count).reshape(size, count)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / counts.sum()).clip(min=1e-9)
        return float(np.median(((counts - expected) ** 2 / expected).sum(axis=1)))


def _distances(first: NDArray[np.floating], second: NDArray[np.floating]) -> Values:
    cosines = (unit_rows(first) * unit_rows(second)).sum(axis=-1)
    return np.asarray(1 - cosines, np.float64).clip(0, 2)


def significance(ratios: Values) -> Values:
    """Each word's p-value, from its `ratios` (words, S).

    A word's own shuffles cannot give a p-value below 1 / S, which is too coarse for thousands of
    words. Past those, the shuffles of all words serve, each in its own standard deviations.
    """
    roots = ratios ** (1 / 3)  # nearly normal (Wilson and Hilferty 1931)
    is_known = ~np.isnan(roots)
    mean, deviation = np.nanmean(roots, 1, keepdims=True), np.nanstd(roots, 1, keepdims=True)
    # Each is measured against the others alone, or a large one would hide itself.
    others = is_known.sum(axis=1, keepdims=True) - 1
    gaps = np.nan_to_num(roots - mean) * (others + 1) / others.clip(min=1)
    variances = ((others + 1) * deviation**2 - gaps**2 * others / (others + 1)) / others.clip(min=1)
    scores = gaps / np.sqrt(variances.clip(min=_LEAST_DEVIATION**2))
    null = np.sort(scores[:, 1:][is_known[:, 1:]])
    pooled = (1 + len(null) - null.searchsorted(scores[:, 0])) / (1 + len(null))
    own = (ratios[:, 1:] >= ratios[:, :1]).sum(axis=1) / (others[:, 0] + 1)
    return np.asarray(np.maximum(pooled, own))


def q_values(p: Values) -> Values:
    """The least false discovery rate at which each is a discovery (Benjamini and Hochberg 1995)."""
    from scipy.stats import false_discovery_control

    return np.asarray(false_discovery_control(p))
