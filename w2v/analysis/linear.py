"""Affine maps of a whole table, and its principal axes. Both go a block at a time, in float64."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Floats, blocks
from w2v._support.room import check_memory
from w2v.analysis.bootstrap import Values
from w2v.vectors.vectors import Vectors

_VALUES_AT_A_TIME = 1 << 20
_LARGEST_DIMENSION = 16_384  # the work grows with its cube


class Affine(NamedTuple):
    """x -> (x - mean) @ matrix"""

    mean: Values  # (d,)
    matrix: Values | None = None  # (d, new d)

    def of_rows(self, rows: Floats) -> Floats:
        width = len(self.mean) if self.matrix is None else self.matrix.shape[1]
        mapped = np.empty((len(rows), width), np.float32)
        for block in _blocks_of(rows):
            centred = rows[block] - self.mean
            mapped[block] = centred if self.matrix is None else centred @ self.matrix
        return mapped

    def of_vectors(self, vectors: Vectors, zeroed: NDArray[np.bool_] | None = None) -> Vectors:
        """An unseen word is a mean of n-gram rows, so mapping those maps it too."""
        ngrams = vectors._ngrams and vectors._ngrams._replace(
            rows=self.of_rows(vectors._ngrams.rows)
        )
        matrix = self.of_rows(vectors.matrix)
        if zeroed is not None:
            matrix[zeroed] = 0
        mapped = vectors._around(vectors._keys, matrix, vectors.counts)
        return mapped._carrying(vectors._pipeline, ngrams)


class Axes(NamedTuple):
    variances: Values  # (d,) falling; exactly 0 along an axis where the rows do not vary
    directions: Values  # (d, d) a column for each, whose largest value is positive


def mean_of(rows: Floats, weights: Values | None = None) -> Values:
    """`weights` add up to 1."""
    weights = _even(rows) if weights is None else weights
    return sum(
        (weights[block] @ rows[block] for block in _blocks_of(rows)), np.zeros(rows.shape[1])
    )


def principal_axes(rows: NDArray[Any], centre: Values, weights: Values | None = None) -> Axes:
    """Of the rows' spread around `centre`. What their type's rounding could cause is no spread."""
    check_dimension(dimension := rows.shape[1])
    roots = np.sqrt(_even(rows) if weights is None else weights)[:, None]
    moments = np.zeros((dimension, dimension))
    for block in _blocks_of(rows):
        scaled = (rows[block] - centre) * roots[block]
        moments += scaled.T @ scaled
    variances, directions = (part[..., ::-1] for part in np.linalg.eigh(moments))
    floor = (
        (4 * float(np.finfo(rows.dtype).eps)) ** 2 * (variances.sum() + centre @ centre) / dimension
    )
    return Axes(np.where(variances > floor, variances, 0), with_fixed_signs(directions))


def with_fixed_signs(directions: NDArray[Any]) -> NDArray[Any]:
    """Each column with its largest value positive, whichever way a solver pointed it."""
    largest = directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])]
    return np.asarray(directions * np.sign(largest))


def check_dimension(dimension: int) -> None:
    if dimension > _LARGEST_DIMENSION:
        raise ValueError(
            f"this works in up to {_LARGEST_DIMENSION:,} dimensions, and the vectors have "
            f"{dimension:,}; train smaller ones"
        )
    check_memory(40 * dimension**2, f"working in {dimension:,} dimensions", "train smaller vectors")


def _even(rows: Floats) -> Values:
    return np.full(len(rows), 1 / max(len(rows), 1))


def _blocks_of(rows: Floats) -> Iterator[slice]:
    return blocks(len(rows), max(_VALUES_AT_A_TIME // rows.shape[1], 1024))
