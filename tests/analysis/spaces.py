"""Made-up tables of vectors with a known structure."""

import numpy as np
from scipy.stats import ortho_group

from w2v import Vectors

HOSTILE = [
    "<script>alert(1)</script>",
    "</script><!--",
    "<img src=x onerror=alert(1)>",
    "$x$",
    r"$\frac$",
    "${title} &amp; \"'",
    "bell\x07\udc80",
]


def lumpy(size=400, dimension=8, seed=0):
    """Off centre, uneven and clustered, as real vectors are, with counts by Zipf's law."""
    random = np.random.default_rng(seed)
    centres = random.normal(size=(12, dimension)) * np.linspace(2, 0.7, dimension)
    matrix = (
        centres[random.zipf(1.3, size) % 12] + 0.6 * random.normal(size=(size, dimension)) + 0.5
    )
    return Vectors([f"w{n}" for n in range(size)], matrix, 100_000 // np.arange(1, size + 1))


def turned(vectors, prefix="", noise=0.0, seed=1):
    """The same space in other axes, and with a prefix on each key."""
    dimension = vectors.matrix.shape[1]
    rows = vectors.matrix + noise * np.random.default_rng(seed).normal(size=vectors.matrix.shape)
    matrix = rows @ ortho_group.rvs(dimension, random_state=seed) - 1
    return Vectors([f"{prefix}{key}" for key in vectors], matrix, vectors.counts)


def units(matrix):
    return matrix / np.linalg.norm(matrix, axis=-1, keepdims=True)
