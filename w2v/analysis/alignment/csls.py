"""Cross-domain similarity local scaling (Conneau et al. 2018): 2 cos(x, y) - r(x) - r(y).

r, a row's hubness, is its mean cosine to its ten nearest rows in the other space. Taking it away
keeps a word that is near to everything from being every word's translation. Rows have length 1.
"""

import numpy as np

from w2v._support.arrays import Floats, Integers
from w2v.vectors.search import highest_products

_NEIGHBOURS = 10


def hubness(rows: Floats, others: Floats) -> Floats:
    return np.asarray(highest_products(rows, others, _NEIGHBOURS)[1].mean(axis=1), np.float32)


def best_matches(x: Floats, y: Floats) -> Integers:
    """For each row of `x`, the row of `y` with the highest score."""
    # r(x) does not change the order, and r(y) fits in one more column of a plain product.
    queries = np.column_stack([x, np.ones(len(x), np.float32)])
    return highest_products(queries, np.column_stack([y, -hubness(y, x) / 2]), 1)[0][:, 0]


def mutual_matches(x: Floats, y: Floats) -> tuple[Integers, Integers]:
    """The rows of `x` and of `y` that are each other's best."""
    forward, backward = best_matches(x, y), best_matches(y, x)
    mutual = np.flatnonzero(backward[forward] == np.arange(len(x)))
    return mutual, forward[mutual]
