"""Merging the workers' changes to one matrix into the change that one machine would have made.

A logistic step mends a share of a row's error: the step size, times the sigmoid's slope, times the
mean square, in the error's direction, of the rows that it meets. So with q the sum of those shares
over its round, a worker mends 1 - exp(-q) of the error. One machine, given all their text in turn,
would mend 1 - exp(-sum of q), and the sum of the changes is scaled to match:

    scale = (1 - exp(-sum of q)) / sum of (1 - exp(-q))

That is the sum for a rare word, and the mean for a row that each worker has mended whole. But q
differs a hundredfold between directions. So the change is scaled apart along each principal axis
of the rows that it met.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from w2v._core.merge import add_changes, take_changes
from w2v._support.arrays import Floats, Ids, Integers
from w2v._support.threads import map_ahead
from w2v.training.loads import Loads

MOST_DIMENSIONS = 2048  # the axes take its cube in time
_SAMPLED_ROWS = 2048
_LEVELS_PER_OCTAVE = 4  # rows whose loads are this close share their scales
_HARMLESS_EXCESS = 0.15  # such axes are left as they are, and for a rare word that is nearly all
_LEAST = 1e-20
_VALUES_AT_A_TIME = 1 << 17  # a block fits a core's own cache


class Changes(NamedTuple):
    """As in csrc/merge/changes.h. The rows rise."""

    rows: Ids
    values: NDArray[np.uint16]


class Axes(NamedTuple):
    directions: Floats  # (d, d), one in each row
    mean_squares: NDArray[np.float64]  # (d,) along each, falling

    @classmethod
    def of(cls, rows: Floats) -> Self:
        with np.errstate(all="ignore"):  # divergence is reported by the driver
            moments = np.nan_to_num(rows.T @ rows / len(rows)).astype(np.float64)
        mean_squares, directions = np.linalg.eigh(moments)
        return cls(
            directions.T[::-1].astype(np.float32, order="C"), mean_squares[::-1].clip(min=_LEAST)
        )


def typical_rows(loads: Loads) -> Integers:
    """A sample, in which each row is as common as it is in training."""
    quantiles = (np.arange(_SAMPLED_ROWS) + 0.5) / _SAMPLED_ROWS
    return np.asarray(loads.cumsum().searchsorted(quantiles * loads.sum()), np.int64)


def scales(exposures: NDArray[np.float64], mean_squares: NDArray[np.float64]) -> Floats:
    """(n, d) from (n, workers): each worker's q for a mean square of 1."""
    q = exposures.clip(min=_LEAST)[:, :, None] * mean_squares
    return np.asarray(np.expm1(-q.sum(axis=1)) / np.expm1(-q).sum(axis=1), np.float32)


class Merger:
    """For one matrix. Its rows may be shared out among the workers in any way."""

    def __init__(self, loads: Loads, threads: int) -> None:
        """`loads` are per word of the corpus, and times the slope."""
        levels = np.rint(_LEVELS_PER_OCTAVE * np.log2(loads.clip(min=_LEAST)))
        levels, self._level_of_row = np.unique(levels, return_inverse=True)
        self._loads, self._threads = np.exp2(levels / _LEVELS_PER_OCTAVE), threads

    def merge(self, parts: Sequence[Changes], efforts: NDArray[np.float64], met: Axes) -> Changes:
        """`efforts` are the sums of the workers' step sizes, over their words in this round."""
        excess = 1 - scales(np.outer(self._loads, efforts), met.mean_squares)  # (levels, d)
        dimension = len(met.directions)
        is_changed = np.zeros(len(self._level_of_row), bool)
        for part in parts:
            is_changed[part.rows] = True
        changed = np.flatnonzero(is_changed).astype(np.uint32)
        places = is_changed.cumsum(dtype=np.uint32) - np.uint32(1)
        length = max(_VALUES_AT_A_TIME // dimension, dimension)

        def merge_block(first: int) -> Changes:
            rows = changed[first : first + length]
            total = np.zeros((len(rows), dimension), np.float32)
            for part in parts:
                within = slice(*part.rows.searchsorted((rows[0], rows[-1] + 1)))
                add_changes(total, None, places[part.rows[within]] - first, part.values[within])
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
