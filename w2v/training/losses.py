"""The losses. Each knows the output rows that a prediction meets, what that costs, and its limits.

The step itself is in C. csrc/train/negatives.h draws from the unigram table. Rows and labels are
chosen in csrc/train/fused/tiles.c, and for the BLAS loop in csrc/train/targets.h.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from w2v._core.train import huffman_paths
from w2v._support.arrays import Floats, Ids, Integers, Values
from w2v._support.messages import setting

_MOST_SOFTMAX_WORDS = 20_000


class HuffmanTree(NamedTuple):
    """Each word's path from the root. Word w takes turns[starts[w] : starts[w + 1]]."""

    starts: Integers
    turns: Ids  # twice a node's row, plus 1 if its score should be high; the root is row 0

    @classmethod
    def of(cls, counts: Integers) -> Self:
        """The counts may be in any order; one below 1 is taken as 1."""
        order = np.argsort(-counts, kind="stable")
        starts, turns = huffman_paths(counts[order].clip(min=1))
        ranks = np.argsort(order)
        lengths = np.diff(starts)[ranks]
        ends = lengths.cumsum()
        places = np.repeat(starts[ranks + 1] - ends, lengths) + np.arange(len(turns))
        return cls(np.append(0, ends), turns[places])

    def sums(self, values: Values) -> Values:
        """For each node, the sum of the values of the words below it."""
        along = np.repeat(values, np.diff(self.starts))
        return np.asarray(np.bincount(self.turns >> 1, along, len(values)), np.float64)


def unigram_distribution(counts: Integers, exponent: float) -> Values:
    """(V,) each word's chance of being drawn as a negative."""
    weights = counts.astype(np.float64) ** exponent
    return weights / float(weights.sum())


@dataclass(frozen=True, eq=False)
class Loss(ABC):
    name: ClassVar[str]  # as the `loss` setting has it, and csrc/train/model.h
    gloss: ClassVar[str]  # for that setting's help
    step_factor: ClassVar[float] = 0.5  # of the default `stepsize`
    has_context_vectors: ClassVar[bool] = True  # whether the output rows are the words' own
    has_tiles: ClassVar[bool] = True  # of a few rows, as fixed point and threads' copies need
    runs_on_gpu: ClassVar[bool] = False

    outputs: Floats  # (V, padded d)
    negatives: int = 0
    unigrams: Values | None = None  # (V,) for a loss that draws negatives
    tree: HuffmanTree | None = None

    @classmethod
    def of(cls, outputs: Floats, negatives: int, unigrams: Values, counts: Integers) -> Self:
        """For a model whose words have these `counts`, in all its text."""
        return cls(outputs)

    @classmethod  # noqa: B027
    def check(cls, negatives: int, words: int = 0) -> None:
        """Refuse settings, or a size of vocabulary, that it cannot serve."""

    @property
    @abstractmethod
    def rows_met(self) -> int:
        """About how many output rows one prediction meets."""

    @abstractmethod
    def updates(self, centres: Values) -> Values:
        """(V,) how many windows meet each output row, from how many are around each word."""

    @property
    @abstractmethod
    def slope(self) -> float:
        """How fast an update's error changes with its score, in a model that knows nothing."""

    @property
    def at_chance(self) -> float:
        """A bound on the mean loss of a prediction by a model that knows nothing."""
        return math.log(2 * len(self.outputs))


class NegativeSampling(Loss):
    """The centre, against `negatives` words that are drawn by the `unigrams`."""

    name, gloss = "negative", "sampling"
    step_factor, runs_on_gpu = 1, True

    @classmethod
    def of(cls, outputs: Floats, negatives: int, unigrams: Values, counts: Integers) -> Self:
        return cls(outputs, negatives, unigrams)

    @classmethod
    def check(cls, negatives: int, words: int = 0) -> None:
        if not negatives:
            raise ValueError(
                f"with {setting('negative_rate', 0)}, negative sampling learns nothing; raise it, "
                f"or pass {setting('loss', 'hierarchical')}"
            )

    @property
    def rows_met(self) -> int:
        return 1 + self.negatives

    def updates(self, centres: Values) -> Values:
        return np.asarray(centres + centres.sum() * self.negatives * self.unigrams)

    @property
    def slope(self) -> float:
        return self.negatives / (1 + self.negatives) ** 2

    @property
    def at_chance(self) -> float:
        return (1 + self.negatives) * math.log(2)


class HierarchicalSoftmax(Loss):
    """The turns on the way to the centre in a Huffman `tree`, whose nodes are the output rows."""

    name, gloss = "hierarchical", "softmax"
    has_context_vectors, slope = False, 0.25

    @classmethod
    def of(cls, outputs: Floats, negatives: int, unigrams: Values, counts: Integers) -> Self:
        return cls(outputs, tree=HuffmanTree.of(counts))

    @property
    def rows_met(self) -> int:
        return len(self.outputs).bit_length()

    def updates(self, centres: Values) -> Values:
        assert self.tree
        return self.tree.sums(centres)


class ExactSoftmax(Loss):
    """The centre, against every word."""

    name, gloss = "softmax", "exact; small vocabularies"
    has_tiles, slope = False, 0.5  # `updates` counts each pair twice

    @classmethod
    def check(cls, negatives: int, words: int = 0) -> None:
        if words > _MOST_SOFTMAX_WORDS:
            raise ValueError(
                "exact softmax meets every word at every step, so it is limited to "
                f"{_MOST_SOFTMAX_WORDS:,} words, and this vocabulary has {words:,}; pass "
                f"{setting('loss', 'hierarchical')} or "
                f"{setting('max_vocabulary', _MOST_SOFTMAX_WORDS)}"
            )

    @property
    def rows_met(self) -> int:
        return len(self.outputs)

    def updates(self, centres: Values) -> Values:
        return centres + centres  # it pushes on each word about as much as it pulls


LOSSES: dict[str, type[Loss]] = {
    loss.name: loss for loss in (NegativeSampling, HierarchicalSoftmax, ExactSoftmax)
}
