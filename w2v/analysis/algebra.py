"""Directions with a meaning: a relation's offset, and the axis between two poles."""

import math
import warnings
from collections.abc import Iterable

import numpy as np

from w2v._support.arrays import Key, read_only
from w2v.analysis.pairs import Pairs, known_pairs
from w2v.analysis.vocabulary import checked, units_of
from w2v.vectors.queries import as_list
from w2v.vectors.search import unit_rows
from w2v.vectors.vectors import Vectors

_SHORTEST_DIRECTION = 1e-6  # between unit vectors; a shorter one is a rounding error


class Relation:
    """What leads from the first word of each example to its second: their mean offset (3CosAvg).

    `pairs` is a file, a mapping, or pairs of keys. `consistency` is the mean cosine between the
    offsets of two examples: 1 if all are parallel, and near 0 if they are unrelated. `examples`
    has, for each pair, its offset's cosine to the mean of the others. Both are NaN for one pair.
    """

    def __init__(self, vectors: Vectors, pairs: Pairs) -> None:
        self._vectors = checked(vectors)
        known = known_pairs(vectors, pairs)
        firsts, seconds = (units_of(vectors, side) for side in zip(*known, strict=True))
        self.offset = read_only((seconds - firsts).mean(axis=0).astype(np.float32))
        if np.linalg.norm(self.offset) < _SHORTEST_DIRECTION:
            raise ValueError(
                "the examples' offsets come to nothing; put each pair the same way round"
            )

        offsets = unit_rows(seconds - firsts).astype(np.float64)
        others = offsets.sum(axis=0) - offsets
        self.consistency, cosines = math.nan, [math.nan]
        if (count := len(known)) > 1:
            self.consistency = float(np.vdot(offsets, others)) / (count * (count - 1))
            cosines = np.einsum("ij,ij->i", offsets, unit_rows(others)).tolist()
        self.examples = dict(zip(known, cosines, strict=True))
        _warn_of_header(known[0], cosines)

    def apply(
        self, word: Key, top: int = 1, *, among: Iterable[Key] | None = None
    ) -> list[tuple[Key, float]]:
        """The keys nearest to `word` plus the offset, but for `word` itself, with their cosines."""
        return self._vectors.most_similar([word, self.offset], top=top, among=among)

    def __repr__(self) -> str:
        return f"<Relation: {len(self.examples):,} examples, consistency {self.consistency:.2f}>"


def project(
    vectors: Vectors,
    words: Iterable[Key] | None,
    negative: Key | Iterable[Key],
    positive: Key | Iterable[Key],
) -> list[tuple[Key, float]]:
    """Each word's cosine to the axis from one pole to the other, the most positive first.

    A pole is a key, or several, which is steadier. `words=None` means every key.
    """
    poles = as_list(negative), as_list(positive)
    if not all(poles):
        raise ValueError("each pole of an axis needs a key")
    start, end = (units_of(checked(vectors), pole).mean(axis=0) for pole in poles)
    if (length := np.linalg.norm(end - start)) < _SHORTEST_DIRECTION:
        raise ValueError(f"the poles {poles[0]!r:.80} and {poles[1]!r:.80} are in the same place")
    axis = (end - start) / length
    if words is None:
        keys, search = list(vectors.keys), vectors._search
        cosines = search.matrix @ axis.astype(np.float32) * search.scales
    else:
        keys = as_list(words)
        cosines = units_of(vectors, keys) @ axis
    order = np.argsort(-cosines, kind="stable").tolist()
    return [(keys[n], score) for n, score in zip(order, cosines[order].tolist(), strict=True)]


def _warn_of_header(first: tuple[Key, Key], cosines: list[float]) -> None:
    """A header such as "country,capital" is a pair of known words too."""
    own, *others = cosines
    if len(others) > 1 and own < min(others) and own + 0.15 < np.median(others) > 0.3:
        warnings.warn(
            f"the first example, {first!r:.120}, fits worst, with a cosine of {own:.2f} against "
            f"{np.median(others):.2f}; if it is a header, remove it",
            stacklevel=3,
        )
