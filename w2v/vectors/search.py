"""Cosine search over the rows of a matrix."""

import numpy as np

from w2v._support.arrays import Floats, Integers


def unit_rows(matrix: Floats) -> Floats:
    """Rows scaled to length 1, as a new array. Zero rows stay zero."""
    lengths = np.sqrt(np.einsum("...i,...i", matrix, matrix, dtype=np.float64))
    scaled = np.empty_like(matrix)
    np.divide(matrix, np.where(lengths > 0, lengths, 1)[..., None], out=scaled, casting="unsafe")
    return scaled


def best_rows(scores: Floats, top: int) -> Integers:
    """The rows of the `top` highest scores, best first; a tie goes to the earlier row.

    A score of minus infinity rules its row out.
    """
    cutoff = np.partition(scores, -top)[-top] if top < len(scores) else -np.inf
    rows = np.flatnonzero((scores >= cutoff) & (scores > -np.inf))
    return rows[np.argsort(-scores[rows], kind="stable")[:top]]
