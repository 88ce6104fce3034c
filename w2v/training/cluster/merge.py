"""When the workers' changes are merged, and how, so as to give what one machine would have.

Workers lose most by missing each other's changes while the weights are young. So the rounds between
merges start short, and grow with the text that has been trained.

The sum of the changes is scaled by `merge_scales`. A row's q, as in staleness.py, differs a
hundredfold between directions, so each principal axis of the rows that it met has its own scale.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from w2v._core.merge import add_changes, take_changes
from w2v._support.arrays import Floats, Ids, Values
from w2v._support.threads import map_ahead
from w2v.training.staleness import merge_scales

# These two are times log2 of the workers; one alone has nothing to catch up on.
_ROUNDS = 25  # in a run, at least
_TO_GROW = 1.6  # how many times a round's length must be trained before it
_FIRST, _FIRST_OF_LONGEST = 1 << 15, 1 / 16  # words for each worker; and as a share, at most
# For each worker, at most: enough that training outlasts the merge, and Ray's calls.
_WORDS_PER_ROW, _ENOUGH_WORDS = 512, 1 << 22

MOST_DIMENSIONS = 2048  # the axes take its cube in time
_LEVELS_PER_OCTAVE = 4  # rows whose updates are this close share their scales
_HARMLESS_EXCESS = 0.15  # such axes are left as they are, and for a rare word that is nearly all
_LEAST = 1e-20
_VALUES_AT_A_TIME = 1 << 17  # a block fits a core's own cache


class Round(NamedTuple):
    epoch: int  # of the run
    starts: list[int]  # for each worker, in words of its shard
    stops: list[int]


def rounds(sizes: Sequence[int], rows: int, epochs: int, epoch: int, done: int) -> Iterator[Round]:
    """Those that follow the first `done` words of `epoch`, for shards of these sizes.

    Each round takes the same share of every shard.
    """
    words, workers = sum(sizes), sum(map(bool, sizes))
    pace = math.log2(workers)
    first = longest = float(workers * max(_WORDS_PER_ROW * rows, _ENOUGH_WORDS))
    if pace:
        longest = min(longest, epochs * words / (_ROUNDS * pace))
        first = min(workers * _FIRST, longest * _FIRST_OF_LONGEST)

    def positions(at_least: float) -> list[int]:
        def after(nominal: int) -> list[int]:
            return [size * nominal // words for size in sizes]

        return after(bisect_left(range(words), at_least, key=lambda nominal: sum(after(nominal))))

    while epoch < epochs:
        length = min(max(first, (epoch * words + done) / max(1, _TO_GROW * pace)), longest)
        left_in_epoch = max(1, round((words - done) / length))
        stops = positions(done + (words - done) / left_in_epoch)
        yield Round(epoch, positions(done), stops)
        epoch, done = divmod(epoch * words + sum(stops), words)


class Changes(NamedTuple):
    """As in csrc/merge/changes.h. The rows rise."""

    rows: Ids
    values: NDArray[np.uint16]


class RowAxes(NamedTuple):
    directions: Floats  # (d, d), one in each row
    mean_squares: Values  # (d,) along each, falling

    @classmethod
    def of(cls, rows: Floats) -> Self:
        with np.errstate(all="ignore"):  # divergence is reported by the driver
            moments = np.nan_to_num(rows.T @ rows / len(rows)).astype(np.float64)
        mean_squares, directions = np.linalg.eigh(moments)
        return cls(
            directions.T[::-1].astype(np.float32, order="C"), mean_squares[::-1].clip(min=_LEAST)
        )


class Merger:
    """For one matrix. Its rows may be shared out among the workers in any way."""

    def __init__(self, updates: Values, threads: int) -> None:
        """`updates` are per word of the corpus, and times the slope."""
        levels = np.rint(_LEVELS_PER_OCTAVE * np.log2(updates.clip(min=_LEAST)))
        levels, self._level_of_row = np.unique(levels, return_inverse=True)
        self._updates, self._threads = np.exp2(levels / _LEVELS_PER_OCTAVE), threads

    def merge(self, changes: Sequence[Changes], efforts: Values, met: RowAxes) -> Changes:
        """`efforts` are the sums of the workers' step sizes, over their words in this round."""
        excess = 1 - merge_scales(np.outer(self._updates, efforts), met.mean_squares)  # (levels, d)
        dimension = len(met.directions)
        is_changed = np.zeros(len(self._level_of_row), bool)
        for each in changes:
            is_changed[each.rows] = True
        changed = np.flatnonzero(is_changed).astype(np.uint32)
        places = is_changed.cumsum(dtype=np.uint32) - np.uint32(1)
        length = max(_VALUES_AT_A_TIME // dimension, dimension)

        def merge_block(first: int) -> Changes:
            rows = changed[first : first + length]
            total = np.zeros((len(rows), dimension), np.float32)
            for each in changes:
                within = slice(*each.rows.searchsorted((rows[0], rows[-1] + 1)))
                add_changes(total, None, places[each.rows[within]] - first, each.values[within])
            levels = self._level_of_row[rows]
            damped = np.count_nonzero(excess[levels.max()] > _HARMLESS_EXCESS)
            with np.errstate(all="ignore"):
                along = total @ met.directions[:damped].T
                # For one axis or none, as most blocks have, `@` takes ten times as long as `dot`.
                total -= (along * excess[levels, :damped]).dot(met.directions[:damped])
            kept, values = take_changes(total, None, dimension)
            return Changes(rows[kept], values)

        blocks = map_ahead(merge_block, range(0, len(changed), length), self._threads)
        return _joined(blocks, len(changed), dimension)


def _joined(blocks: Iterable[Changes], most: int, dimension: int) -> Changes:
    rows, values, end = np.empty(most, np.uint32), np.empty((most, dimension), np.uint16), 0
    for block in blocks:
        place = slice(end, end := end + len(block.rows))
        rows[place], values[place] = block
    return Changes(rows[:end], values[:end])
