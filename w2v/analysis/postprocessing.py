"""Linear changes to a whole table. The result keeps its keys, counts, tokenizer and n-grams.

Maps and principal axes go a block at a time, in float64.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Floats, Mask, Values, blocks
from w2v._support.options import TRUE_OR_FALSE, whole_number
from w2v._support.resources import check_memory
from w2v.analysis.words import checked, frequencies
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


def centre(vectors: Vectors, *, weighted: bool = False) -> Vectors:
    """Take away the mean: that of the keys, or if `weighted`, that of the words of the corpus.

    >>> bool(abs(centre(vectors).matrix.mean(axis=0)).max() < 1e-6)
    True
    """
    weights = _weights(vectors, weighted)
    return Affine(mean_of(vectors.matrix, weights)).of_vectors(vectors)


def pca(vectors: Vectors, dimension: int) -> Vectors:
    """Centre, and keep the `dimension` directions of most variance, the greatest first.

    >>> pca(vectors, 10)["paris"].shape
    (10,)
    """
    dimension = whole_number(1, _dimension_of(vectors)).check("dimension", dimension)
    mean = mean_of(vectors.matrix)
    kept = principal_axes(vectors.matrix, mean).directions[:, :dimension]
    return Affine(mean, kept).of_vectors(vectors)


def remove_top(vectors: Vectors, components: int | None = None) -> Vectors:
    """All-but-the-top (Mu and Viswanath 2018): centre, and project out the top directions.

    By default, one for each 100 dimensions.

    >>> remove_top(vectors, 2).save("without-the-top.w2v")
    """
    dimension = _dimension_of(vectors)
    components = max(1, round(dimension / 100)) if components is None else components
    # Removing as many directions as the rows span would leave only rounding errors.
    spanned = min(dimension, len(vectors) - 1)
    components = whole_number(0, spanned - 1).check("components", components)
    mean = mean_of(vectors.matrix)
    top = principal_axes(vectors.matrix, mean).directions[:, :components]
    return Affine(mean, np.eye(dimension) - top @ top.T).of_vectors(vectors)


def whiten(vectors: Vectors, *, weighted: bool = False) -> Vectors:
    """Centre, and give each principal direction a variance of 1; one that has none stays 0.

    If `weighted`, each key counts by its frequency: Zipfian whitening (Yokoi et al. 2024).

    >>> whiten(vectors, weighted=True).save("white.w2v")
    """
    weights = _weights(vectors, weighted)
    mean = mean_of(vectors.matrix, weights)
    variances, directions = principal_axes(table_of(vectors).stored, mean, weights)
    if weights is None:
        variances = variances * len(vectors) / (len(vectors) - 1)  # of a sample
    deviations = np.where(variances > 0, np.sqrt(variances), np.inf)
    return Affine(mean, directions / deviations).of_vectors(vectors)


def _dimension_of(vectors: Vectors) -> int:
    if len(checked(vectors)) < 2:
        raise ValueError(f"post-processing needs two vectors or more, not {len(vectors)}")
    return int(vectors.matrix.shape[1])


def _weights(vectors: Vectors, weighted: bool) -> Values | None:
    _dimension_of(vectors)
    return frequencies(table_of(vectors)) if TRUE_OR_FALSE.check("weighted", weighted) else None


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
