"""Whether one model really beats another."""

from dataclasses import dataclass

import numpy as np

from w2v.analysis import bootstrap
from w2v.analysis.bootstrap import Interval
from w2v.analysis.evaluation import Score


@dataclass(frozen=True)
class Comparison:
    first: float  # each model's score on the items that both cover
    second: float
    difference: float  # second - first
    interval: Interval  # of the difference; if it holds 0, the benchmark cannot tell them apart
    covered: int
    total: int


def compare(first: Score, second: Score) -> Comparison:
    """A paired comparison of two results of one `evaluate_` function.

    Both models meet the same resamples of the items that both cover. That shows a small difference
    which two separate intervals would hide, and a larger vocabulary neither helps nor harms.
    """
    if not (isinstance(first, Score) and isinstance(second, Score)):
        raise TypeError("compare takes two results of evaluate_similarity, or of its siblings")
    if first._items != second._items:
        raise ValueError("these scores are of different benchmarks; evaluate both on the same one")
    shared = np.flatnonzero(~np.isnan(first._outcomes + second._outcomes))
    of_first, of_second = first._statistic(shared), second._statistic(shared)
    a, b = bootstrap.estimate(of_first, len(shared)), bootstrap.estimate(of_second, len(shared))
    interval = bootstrap.interval(lambda counts: of_second(counts) - of_first(counts), len(shared))
    return Comparison(a, b, b - a, interval, len(shared), len(first._items))
