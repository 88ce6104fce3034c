"""Which occurrences are trained, and with which neighbours. csrc/train/windows.c lays them out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from w2v._core.train import Plan, Windows
from w2v._support.arrays import Ids, Values
from w2v._support.options import COUNT
from w2v.text.graphs.walks import WalkCorpus

T = TypeVar("T")


@overload
def drop_probability(frequency: float, threshold: float | None) -> float: ...
@overload
def drop_probability(frequency: ArrayLike, threshold: ArrayLike | None) -> Values: ...
def drop_probability(frequency: ArrayLike, threshold: ArrayLike | None) -> float | Values:
    """The chance that subsampling drops one occurrence of a word: max(0, (f - t)/f - sqrt(t/f)).

    `frequency` is the word's share of the corpus. A threshold of None or 0 drops nothing.

    >>> round(drop_probability(0.01, 1e-4), 2)
    0.89
    """
    f, t = np.broadcast_arrays(frequency, 0 if threshold is None else threshold)
    if not ((f >= 0) & (t >= 0)).all():
        raise ValueError("`frequency` and `threshold` must be numbers of at least 0")
    ratio = np.divide(t, f, out=np.ones(f.shape), where=(t > 0) & (t < f))
    chance: Values = np.maximum(0, 1 - ratio - np.sqrt(ratio))
    return chance if chance.ndim else float(chance)


def drop_thresholds(chances: Values) -> Ids:
    """Drop probabilities in units of 2^-32, for C to compare with random bits."""
    return np.minimum(chances * 2**32, 2**32 - 1).astype(np.uint32)


@dataclass(frozen=True)
class WalkWindows:
    """As `Windows`, for walks. A chunk has those that start in it, drawn on its own thread."""

    corpus: WalkCorpus
    drop_below: Ids
    reach: int
    dynamic: bool

    def __len__(self) -> int:
        return self.corpus.length

    def plan(self, begin: int, end: int, *, seed: int, **steps: Any) -> Plan:
        length = self.corpus.longest_sentence
        if not (numbers := range(-(-begin // length), -(-end // length))):
            return Plan()
        nodes, offsets = self.corpus.walks.draw(numbers, seed)
        ids = self.corpus.ids.take(nodes)
        windows = Windows(ids, offsets, self.drop_below, reach=self.reach, dynamic=self.dynamic)
        # Its positions count from 0, so it needs a seed of its own, and not the walks' either.
        return windows.plan(0, len(ids), seed=(seed + 1 + begin) % 2**64, **steps)


def retrieve_context(
    position: int, window_size: int, encoded_sentence: Sequence[T], dynamic_window: bool = False
) -> list[T]:
    """The ids within `window_size` of a position, or within a reach drawn from 1..`window_size`.

    >>> retrieve_context(1, 2, [10, 11, 12, 13, 14])
    [10, 12, 13]
    """
    reach = COUNT.check("window_size", window_size)
    if not 0 <= position < len(encoded_sentence):
        raise IndexError(f"position {position} is outside a sentence of {len(encoded_sentence)}")
    if dynamic_window:
        reach = int(np.random.default_rng().integers(1, reach + 1))
    before = encoded_sentence[max(0, position - reach) : position]
    return [*before, *encoded_sentence[position + 1 : position + 1 + reach]]
