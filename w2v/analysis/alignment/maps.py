"""The linear maps that bring paired rows together. Row n of `x` and row n of `y` are a pair."""

import numpy as np

from w2v._support.arrays import Floats
from w2v.analysis.bootstrap import Values

_FEWEST_TO_TELL, _STANDARD_ERRORS = 30, 3


def procrustes(x: Floats, y: Floats) -> Values:
    """The orthogonal W for which x @ W is nearest to y (Schönemann 1966)."""
    u, _, vt = np.linalg.svd(_moments(x, y))
    return np.asarray(u @ vt)


def reweighted(x: Floats, y: Floats) -> tuple[Values, Values]:
    """A map for each side, which also shrinks the directions in which the pairs disagree.

    This is Procrustes between the whitened sides, with each direction scaled by the root of its
    correlation, and the whitening then undone (Artetxe et al. 2018). Rows have length 1.
    """
    (whiten_x, restore_x), (whiten_y, restore_y) = _whitening(x), _whitening(y)
    u, correlations, vt = np.linalg.svd(whiten_x @ _moments(x, y) @ whiten_y)
    scales = np.sqrt(correlations)
    # Ending in `u @ vt` leaves y on its own axes, so the mapped x can also be used with y as it is.
    return (
        whiten_x @ (u * scales) @ u.T @ restore_x @ u @ vt,
        whiten_y @ (vt.T * scales) @ vt @ restore_y,
    )


def are_unrelated(x: Floats, y: Floats) -> bool:
    """Does a rotation fail to bring held-out pairs nearer than rows that are not pairs?"""
    is_held_out = np.arange(len(x)) % 5 == 0
    if (count := np.count_nonzero(is_held_out)) < _FEWEST_TO_TELL:
        return False
    mapped, partners = x[is_held_out] @ procrustes(x[~is_held_out], y[~is_held_out]), y[is_held_out]
    gains = np.einsum("ij,ij->i", mapped, partners - np.roll(partners, count // 2, axis=0))
    return bool(gains.mean() <= _STANDARD_ERRORS * gains.std() / np.sqrt(count))


def _whitening(rows: Floats) -> tuple[Values, Values]:
    """And its inverse. Adding the identity keeps a small dictionary from being overfitted."""
    variances, axes = np.linalg.eigh(_moments(rows, rows) + np.eye(rows.shape[1]))
    return axes / np.sqrt(variances) @ axes.T, axes * np.sqrt(variances) @ axes.T


def _moments(x: Floats, y: Floats) -> Values:
    return (x.T @ y).astype(np.float64)
