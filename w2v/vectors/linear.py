"""Linear maps of rows: means, principal axes and rotations. All go in blocks, in float64."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Floats, Mask, Values, blocks
from w2v._support.resources import check_memory
from w2v.vectors.table import EmbeddingTable
from w2v.vectors.vectors import Vectors, table_of, vectors_of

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

    def of_table(self, table: EmbeddingTable, zeroed: Mask | None = None) -> EmbeddingTable:
        """An unseen word is a mean of n-gram rows, so mapping those maps it too."""
        ngrams = table.ngrams and table.ngrams._replace(rows=self.of_rows(table.ngrams.rows))
        matrix = self.of_rows(table.matrix)
        if zeroed is not None:
            matrix[zeroed] = 0
        return replace(table, stored=matrix, ngrams=ngrams)

    def of_vectors(self, vectors: Vectors) -> Vectors:
        return vectors_of(self.of_table(table_of(vectors)), type(vectors))


class PrincipalAxes(NamedTuple):
    variances: Values  # (d,) falling; exactly 0 along an axis where the rows do not vary
    directions: Values  # (d, d) a column for each, whose largest value is positive

    def whitening(self, power: float = 0.5) -> Values:
        """(d, d), dividing each axis by this power of its variance. One that has none stays 0."""
        varies = self.variances > 0
        return np.asarray(self.directions * np.where(varies, self.variances, 1) ** -power * varies)


def mean_of(rows: Floats, weights: Values | None = None) -> Values:
    """`weights` add up to 1."""
    weights = _even(rows) if weights is None else weights
    sums = (weights[block] @ rows[block] for block in _blocks_of(rows))
    return sum(sums, np.zeros(rows.shape[1]))


def principal_axes(
    rows: NDArray[Any], centre: Values, weights: Values | None = None
) -> PrincipalAxes:
    """Of the rows' spread around `centre`. What their type's rounding could cause is no spread."""
    check_dimension(dimension := rows.shape[1])
    roots = np.sqrt(_even(rows) if weights is None else weights)[:, None]
    moments = np.zeros((dimension, dimension))
    for block in _blocks_of(rows):
        scaled = (rows[block] - centre) * roots[block]
        moments += scaled.T @ scaled
    variances, directions = (part[..., ::-1] for part in np.linalg.eigh(moments))
    rounding = 4 * float(np.finfo(rows.dtype).eps)
    floor = rounding**2 * (variances.sum() + centre @ centre) / dimension
    return PrincipalAxes(np.where(variances > floor, variances, 0), with_fixed_signs(directions))


def with_fixed_signs(directions: NDArray[Any]) -> NDArray[Any]:
    """Each column with its largest value positive, whichever way a solver pointed it."""
    largest = directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])]
    return np.asarray(directions * np.sign(largest))


def procrustes(x: Floats, y: Floats) -> Values:
    """The orthogonal W for which x @ W is nearest to y (Schönemann 1966)."""
    u, _, vt = np.linalg.svd((x.T @ y).astype(np.float64))
    return np.asarray(u @ vt)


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
