"""95% percentile intervals, from resampling a benchmark's items. The same input gives the same one.

A resample is a count for each item. Ranks then come from running sums, with one sort in all.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import blocks

Values: TypeAlias = NDArray[np.float64]
Interval: TypeAlias = tuple[float, float]
Statistic: TypeAlias = Callable[[Values], Values]  # from counts (resamples, items) to (resamples,)

_RESAMPLES = 1000
_COUNTS_AT_A_TIME = 1 << 17


def spearman(x: Values, y: Values) -> Statistic:
    """NaN for a resample in which all of x, or all of y, are alike."""
    x_ranks, y_ranks = _centred_ranks(x), _centred_ranks(y)

    def correlate(counts: Values) -> Values:
        a, b = x_ranks(counts), y_ranks(counts)
        ab, aa, bb = (np.einsum("ij,ij,ij->i", counts, p, q) for p, q in ((a, b), (a, a), (b, b)))
        return _ratio(ab, np.sqrt(aa * bb))

    return correlate


def mean(values: Values) -> Statistic:
    return lambda counts: _ratio(counts @ values, counts.sum(axis=1))


def estimate(statistic: Statistic, items: int) -> float:
    return float(statistic(np.ones((1, items)))[0]) if items else math.nan


def interval(statistic: Statistic, items: int) -> Interval:
    if items < 3:
        return math.nan, math.nan
    random, results = np.random.default_rng(0), np.empty(_RESAMPLES)
    for block in blocks(_RESAMPLES, 1 + _COUNTS_AT_A_TIME // items):
        draws = random.integers(items, size=(len(results[block]), items))
        counts = [np.bincount(drawn, minlength=items) for drawn in draws]
        results[block] = statistic(np.array(counts, np.float64))
    results = results[~np.isnan(results)]
    low, high = np.percentile(results, [2.5, 97.5]) if len(results) else (math.nan, math.nan)
    return float(low), float(high)


def _centred_ranks(values: Values) -> Callable[[Values], Values]:
    """Equal values share the mean of their ranks."""
    order = np.argsort(values)
    _, group_of, sizes = np.unique(values, return_inverse=True, return_counts=True)
    last = sizes.cumsum()[group_of]  # each item's group is order[first:last]
    first = last - sizes[group_of]

    def rank(counts: Values) -> Values:
        below = np.zeros((len(counts), len(values) + 1))
        np.cumsum(counts[:, order], axis=1, out=below[:, 1:])
        return (below[:, first] + below[:, last] - below[:, -1:]) / 2

    return rank


def _ratio(above: Values, below: Values) -> Values:
    return above / np.where(below > 0, below, np.nan)
