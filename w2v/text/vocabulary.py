"""The words that a corpus or a model knows."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Integers, Key, read_only


class Vocabulary:
    """Words and their counts, most frequent first. A word's id is its place here."""

    def __init__(self, words: Iterable[Key], counts: Integers) -> None:
        self.words = tuple(words)
        self.counts = read_only(counts)
        self.total = int(counts.sum())

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def ids(self) -> dict[Key, int]:
        return {word: id for id, word in enumerate(self.words)}

    @cached_property
    def counts_by_word(self) -> dict[Key, int]:
        return dict(zip(self.words, self.counts.tolist(), strict=True))

    def chances(self, exponent: float) -> NDArray[np.float64]:
        """(V,) the counts to this power, scaled to sum to 1."""
        weights = self.counts.astype(np.float64) ** exponent
        return weights / float(weights.sum())

    @property
    def is_possible(self) -> bool:
        """For counts that come from a file."""
        return bool((self.counts > 0).all() and self.counts.sum(dtype=float) < 2**62)

    def ids_of(self, words: Iterable[Key]) -> Integers:
        return np.fromiter(map(self.ids.__getitem__, words), np.int64)

    def plus(self, other: "Vocabulary") -> "Vocabulary":
        """The counts added up. Among equals, our words stay first."""
        added = Counter(self.counts_by_word)
        added.update(other.counts_by_word)
        words, counts = zip(*added.most_common(), strict=True)
        return Vocabulary(words, np.array(counts, np.int64))
