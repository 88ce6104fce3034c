"""Word classes, by k-means on the cosine."""

import numpy as np

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, Integers, Key
from w2v._support.options import whole_number
from w2v.analysis.vocabulary import checked
from w2v.vectors.search import highest_products, unit_rows
from w2v.vectors.vectors import Vectors

_MOST_ROUNDS = 100
_SETTLED = 1e-3  # the share of the keys that may still change class
_SAMPLED_PER_CLASS, _FEWEST_SAMPLED = 10, 10_000


def word_classes(vectors: Vectors, classes: int = 100, *, seed: int = 0) -> dict[Key, int]:
    """Each key's class, numbered from 0 in the order of the keys. A zero vector gets -1."""
    rows = np.flatnonzero(checked(vectors)._lengths)
    if whole_number(1).check("classes", classes) > len(rows):
        raise ValueError(
            f"`classes={classes}` is more than the {len(rows):,} non-zero vectors; lower it"
        )
    random = np.random.default_rng(whole_number(0).check("seed", seed))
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
