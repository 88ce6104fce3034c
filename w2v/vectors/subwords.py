"""Character n-grams (Bojanowski et al. 2017), which give a vector to a word that was never seen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from w2v._core.vectors import hash_ngrams, sum_rows
from w2v._support.arrays import Floats, Ids, Integers, Key
from w2v._support.options import whole_number
from w2v._support.streams import ENCODING
from w2v.formats.native import Arrays
from w2v.formats.stream import check_unchanged


class Subwords(NamedTuple):
    """Word w has the n-gram rows rows[starts[w] : starts[w + 1]]."""

    starts: Integers
    rows: Integers

    @classmethod
    def none(cls, size: int) -> Self:
        return cls(np.zeros(size + 1, np.int64), np.empty(0, np.int64))

    @property
    def lengths(self) -> Integers:
        return np.diff(self.starts)


@dataclass(frozen=True, eq=False)
class NgramIndex:
    """N-grams are hashed into `buckets`. Only those in `used` have a row, at their place there."""

    shortest: int
    longest: int
    buckets: int
    used: Ids
    encoding: str = "utf-8"  # of the bytes that are hashed

    @classmethod
    def of(cls, words: Iterable[Key], lengths: tuple[int, int], buckets: int) -> Self:
        return cls(*lengths, buckets, np.empty(0, np.uint32)).for_words(words)

    def for_words(self, words: Iterable[Key]) -> Self:
        """In order of first use, which keeps a word's rows together, and the busy ones too."""
        _, hashed = self.hash(words)
        return replace(self, used=hashed[np.sort(np.unique(hashed, return_index=True)[1])])

    def __len__(self) -> int:
        return len(self.used)

    def hashes_like(self, other: "NgramIndex") -> bool:
        return self.stored() == other.stored()

    def spell(self, words: Iterable[Key]) -> Subwords:
        """N-grams that have no row are left out."""
        starts, hashed = self.hash(words)
        rows = self.rows_of(hashed)
        found = np.concatenate([[0], np.cumsum(rows >= 0)])
        return Subwords(found[starts], rows[rows >= 0])

    def rows_of(self, buckets: Ids) -> Integers:
        """-1 for one that has none."""
        if not len(self):
            return np.full(len(buckets), -1, np.int64)
        order, ordered = self._sorted
        places = ordered.searchsorted(buckets).clip(max=len(self) - 1)
        return np.where(ordered[places] == buckets, order[places], -1)

    def stored(self) -> dict[str, Any]:
        names = "shortest", "longest", "buckets", "encoding"
        return {name: getattr(self, name) for name in names}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any], arrays: Arrays) -> Self:
        for name, least in ("shortest", 0), ("longest", 0), ("buckets", 1):
            whole_number(least, 2**31).check(name, stored[name])
        ENCODING.check("encoding", stored["encoding"])
        return cls(**stored, used=arrays["ngrams.buckets"])

    @cached_property
    def _sorted(self) -> tuple[Integers, Ids]:
        order = np.argsort(self.used)
        return order, self.used[order]

    def hash(self, words: Iterable[Key]) -> tuple[Integers, Ids]:
        starts, hashes = hash_ngrams(tuple(map(self._bytes, words)), self.shortest, self.longest)
        return starts, hashes % np.uint32(self.buckets)

    def _bytes(self, word: Key) -> bytes:
        try:
            return str(word).encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError:
            return str(word).encode("utf-8", "surrogatepass")


def compose(own: Floats, ngrams: Floats, subwords: Subwords) -> Floats:
    """Each word's mean of its own row and its n-grams' rows."""
    means = sum_rows(ngrams, *subwords)
    means += own
    means /= 1 + subwords.lengths[:, None]
    return means


def own_rows_for(means: Floats, ngrams: Floats, subwords: Subwords) -> Floats:
    """The inverse of `compose`."""
    scaled = np.multiply(means, 1 + subwords.lengths[:, None], dtype=np.float32)
    return np.subtract(scaled, sum_rows(ngrams, *subwords), out=scaled)


class Ngrams(NamedTuple):
    """What `Vectors` need for an unseen word: the mean of its n-grams' rows."""

    table: NgramIndex
    rows: Floats  # (len(table), d)

    def vector(self, word: str) -> Floats | None:
        """None if it shares no n-gram with any word."""
        if not len(rows := self.table.spell([word]).rows):
            return None
        check_unchanged(self.rows)
        return np.asarray(self.rows[rows].mean(axis=0), np.float32)

    def arrays(self) -> Arrays:
        return {"ngrams": self.rows, "ngrams.buckets": self.table.used}
