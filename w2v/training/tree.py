"""The tree of hierarchical softmax, as each word's path from the root."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from w2v._core.train import huffman_paths
from w2v._support.arrays import Ids, Integers


class Paths(NamedTuple):
    """Word w takes turns[starts[w] : starts[w + 1]]. The root is output row 0."""

    starts: Integers
    turns: Ids  # twice a node's row, plus 1 if its score should be high

    @classmethod
    def huffman(cls, counts: Integers) -> Self:
        """The counts may be in any order; one below 1 is taken as 1."""
        order = np.argsort(-counts, kind="stable")
        starts, turns = huffman_paths(counts[order].clip(min=1))
        ranks = np.argsort(order)
        lengths = np.diff(starts)[ranks]
        ends = lengths.cumsum()
        places = np.repeat(starts[ranks + 1] - ends, lengths) + np.arange(len(turns))
        return cls(np.append(0, ends), turns[places])

    def sums(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each node, the sum of the values of the words below it."""
        along = np.repeat(values, np.diff(self.starts))
        return np.asarray(np.bincount(self.turns >> 1, along, len(values)), np.float64)
