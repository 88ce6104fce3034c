"""The words that a corpus or a model knows, and the counts of those that are too rare so far."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from w2v._core.text import Lexicon
from w2v._support.arrays import Integers, Key, read_only
from w2v._support.keys import Keys
from w2v.text.blocks import as_bytes

MOST_RARE_WORDS = 1_000_000


class RareCounts(NamedTuple):
    """Of words outside the vocabulary, so that later text can add to them.

    Those of the latest text come first, and are the last to be forgotten. Only a word's fingerprint
    is kept, since rare words are often private, and models are shared.
    """

    fingerprints: NDArray[np.uint64]
    counts: Integers

    @classmethod
    def of(cls, fingerprints: NDArray[np.uint64], counts: Integers) -> Self:
        kept = np.flatnonzero(counts)
        if len(kept) > MOST_RARE_WORDS:
            kept = kept[np.argsort(-counts[kept], kind="stable")[:MOST_RARE_WORDS]]
        return cls(fingerprints[kept], counts[kept])

    def counts_of(self, fingerprints: NDArray[np.uint64]) -> Integers:
        """0 for a word that is not here."""
        if not len(self.counts):
            return np.zeros(len(fingerprints), np.int64)
        order = np.argsort(self.fingerprints)
        places = order.take(self.fingerprints[order].searchsorted(fingerprints), mode="clip")
        return np.where(self.fingerprints[places] == fingerprints, self.counts[places], 0)

    def plus(self, later: "RareCounts") -> "RareCounts":
        fingerprints = np.concatenate([later.fingerprints, self.fingerprints])
        counts = np.concatenate([later.counts + self.counts_of(later.fingerprints), self.counts])
        firsts = np.sort(np.unique(fingerprints, return_index=True)[1])
        return RareCounts(fingerprints[firsts], counts[firsts])

    def without(self, fingerprints: NDArray[np.uint64]) -> "RareCounts":
        """And within the bound."""
        kept = np.flatnonzero(~np.isin(self.fingerprints, fingerprints))[:MOST_RARE_WORDS]
        return RareCounts(self.fingerprints[kept], self.counts[kept])


class Vocabulary:
    """Words and their counts, most frequent first. A word's id is its place here."""

    rare = RareCounts(np.empty(0, np.uint64), np.empty(0, np.int64))

    def __init__(self, words: Iterable[Key], counts: Integers, rare: RareCounts = rare) -> None:
        self.words = tuple(words)
        self.counts = read_only(counts)
        self.total = int(counts.sum())
        self.rare = rare

    @classmethod
    def from_stored(cls, keys: Keys, arrays: Mapping[str, NDArray[Any]]) -> Self:
        rare = (arrays.get(name, none).copy() for name, none in _named(cls.rare).items())
        return cls(keys.all, arrays["counts"].copy(), RareCounts(*rare))

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"counts": self.counts, **_named(self.rare)}

    @property
    def nbytes(self) -> int:
        """About what it takes in a file."""
        return 24 * len(self) + 16 * len(self.rare.counts)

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
        counts = np.concatenate([self.counts, self.rare.counts])
        return bool((counts > 0).all() and counts.sum(dtype=float) < 2**62)

    def ids_of(self, words: Iterable[Key]) -> Integers:
        return np.fromiter(map(self.ids.__getitem__, words), np.int64)

    def plus(self, later: "Vocabulary") -> "Vocabulary":
        """The counts added up, from when a word was rare too. Among equals, ours stay first."""
        added = Counter(self.counts_by_word)
        added.update(later.counts_by_word)
        words, rare = list(added), self.rare.plus(later.rare)
        fingerprints = _fingerprints(words)
        counts = np.fromiter(added.values(), np.int64) + rare.counts_of(fingerprints)
        order = np.argsort(-counts, kind="stable")
        return Vocabulary(
            map(words.__getitem__, order.tolist()), counts[order], rare.without(fingerprints)
        )


def _named(rare: RareCounts) -> dict[str, NDArray[Any]]:
    return {f"rare.{name}": array for name, array in rare._asdict().items()}


def _fingerprints(words: list[Key]) -> NDArray[np.uint64]:
    lexicon = Lexicon()
    lexicon.count(as_bytes(words, isinstance(words[0], int)))
    return lexicon.fingerprints()
