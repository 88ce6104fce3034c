"""Structure within one table: a relation's offset, the axis between two poles, and word classes."""

import math
from collections.abc import Iterable

import numpy as np

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, Integers, Key, read_only
from w2v._support.messages import setting, warn
from w2v._support.options import COUNT, SEED
from w2v.analysis.words import Pairs, checked, known_pairs
from w2v.vectors.queries import SHORTEST_DIRECTION, axis_between, places_on, units_of
from w2v.vectors.search import highest_products, unit_rows
from w2v.vectors.vectors import Vectors

_MOST_ROUNDS = 100
_SETTLED = 1e-3  # the share of the keys that may still change class
_SAMPLED_PER_CLASS, _FEWEST_SAMPLED = 10, 10_000


class Relation:
    """What leads from the first word of each example to its second: their mean offset (3CosAvg).

    `pairs` is a file, a mapping, or pairs of keys. `consistency` is the mean cosine between the
    offsets of two examples: 1 if all are parallel, and near 0 if they are unrelated. `examples`
    has, for each pair, its offset's cosine to the mean of the others. Both are NaN for one pair.

    >>> capital = Relation(vectors, {"france": "paris", "italy": "rome"})
    >>> [(city, cosine)] = capital.apply("japan")
    """

    def __init__(self, vectors: Vectors, pairs: Pairs) -> None:
        self._vectors, table = vectors, checked(vectors)
        known = known_pairs(table, pairs)
        firsts, seconds = (units_of(table, side) for side in zip(*known, strict=True))
        self.offset = read_only((seconds - firsts).mean(axis=0).astype(np.float32))
        if np.linalg.norm(self.offset) < SHORTEST_DIRECTION:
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

    >>> [word for word, cosine in project(vectors, ["poor", "rich"], "poor", "rich")]
    ['rich', 'poor']
    """
    return places_on(checked(vectors), axis_between(negative, positive), words)


def _warn_of_header(first: tuple[Key, Key], cosines: list[float]) -> None:
    """A header such as "country,capital" is a pair of known words too."""
    own, *others = cosines
    if len(others) > 1 and own < min(others) and own + 0.15 < np.median(others) > 0.3:
        warn(
            f"the first example, {first!r:.120}, fits worst, with a cosine of {own:.2f} against "
            f"{np.median(others):.2f}; if it is a header, remove it"
        )


def word_classes(vectors: Vectors, classes: int = 100, *, seed: int = 0) -> dict[Key, int]:
    """Each key's class by k-means on the cosine, from 0 in the order of the keys; -1 for zeros.

    >>> word_classes(vectors, 5)[vectors.keys[0]]
    0
    """
    rows = np.flatnonzero(checked(vectors).lengths)
    if COUNT.check("classes", classes) > len(rows):
        raise ValueError(
            f"{setting('classes', classes)} is more than the {len(rows):,} non-zero vectors; "
            "lower it"
        )
    random = np.random.default_rng(SEED.check("seed", seed))
    labels = np.full(len(vectors), -1)
    labels[rows] = k_means(unit_rows(vectors.matrix[rows]), classes, random)
    return dict(zip(vectors.keys, labels.tolist(), strict=True))


def k_means(units: Floats, classes: int, random: np.random.Generator) -> Integers:
    """Rows have length 1. Classes are numbered in order of first sight."""
    centres, labels = _first_centres(units, classes, random), np.full(len(units), -1)
    for _ in range(_MOST_ROUNDS):
        nearest, cosines = (column[:, 0] for column in highest_products(units, centres, 1))
        changed, labels = np.count_nonzero(nearest != labels), nearest
        if changed <= _SETTLED * len(units):
            break
        sizes = np.bincount(labels, minlength=classes)
        centres = unit_rows(sum_rows(units, np.append(0, sizes.cumsum()), np.argsort(labels)))
        if len(empty := np.flatnonzero(sizes == 0)):  # each starts again at an ill-served row
            centres[empty] = units[np.argsort(cosines)[: len(empty)]]
    _, firsts, labels = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[labels]


def _first_centres(units: Floats, classes: int, random: np.random.Generator) -> Floats:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007), on a sample."""
    size = max(_SAMPLED_PER_CLASS * classes, _FEWEST_SAMPLED)
    sample, tries = units[random.permutation(len(units))[:size]], 2 + int(np.log(classes))
    chosen, gaps = [], np.full(len(sample), 2.0)
    for _ in range(classes):
        candidates = random.choice(len(sample), tries, p=gaps / gaps.sum())
        outcomes = np.minimum(gaps, 1 - sample[candidates] @ sample.T).clip(min=1e-12)
        best = outcomes.sum(axis=1).argmin()
        chosen.append(candidates[best])
        gaps = outcomes[best]
    return sample[chosen]
