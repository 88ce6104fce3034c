"""The truncated SVD of a sparse matrix, and its rows as vectors. SciPy loads on first use."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Floats
from w2v._support.keys import Keys
from w2v._support.messages import setting, warn
from w2v._support.resources import check_memory
from w2v._support.sparse import Sparse
from w2v.text.settings import ReadingSettings, Tokenization
from w2v.text.vocabulary import Vocabulary
from w2v.vectors.linear import with_fixed_signs
from w2v.vectors.table import EmbeddingTable
from w2v.vectors.vectors import Vectors, vectors_of

_ROUNDING = 1e-5  # of the largest singular value, or of a column's length
_NOTABLE_SHARE_OF_ZEROS = 0.01  # headings make a few in any real text


class CountedWords:
    """The words of a count model, which its vectors carry as a trained model's do."""

    def __init__(self, vocabulary: Vocabulary, reading: ReadingSettings) -> None:
        self.keys, self.counts, self.reading = Keys.of(vocabulary.words), vocabulary.counts, reading

    def with_rows(self, matrix: Floats, remedy: str) -> Vectors:
        """`remedy` tells how to get fewer rows of zeros."""
        zeros = np.flatnonzero(~matrix.any(axis=1))
        if len(zeros) == len(matrix):
            raise ValueError(f"every word would get a vector of zeros; {remedy}")
        if len(zeros) > _NOTABLE_SHARE_OF_ZEROS * len(matrix):
            warn(
                f"{len(zeros):,} of {len(matrix):,} words, such as "
                f"{self.keys.all[zeros[0]]!r:.60}, get a vector of zeros; {remedy}"
            )
        tokenization = self.reading.only(Tokenization)
        return vectors_of(EmbeddingTable(self.keys, matrix, self.counts, tokenization))


def by_cell(matrix: Sparse, of_rows: NDArray[Any]) -> NDArray[Any]:
    """For each stored cell, the value of its row."""
    return np.repeat(of_rows, np.diff(matrix.indptr))


def size_of(matrix: Sparse) -> int:
    return int(matrix.data.nbytes + matrix.indices.nbytes)


class Svd(NamedTuple):
    """The matrix is about U @ diag(values) @ directions.T. Past its rank, both are 0."""

    values: Floats  # (d,) falling
    directions: Floats  # (columns, d); the largest value in each is positive

    def project(self, matrix: Sparse, power: float = 1) -> Floats:
        """For the matrix's own rows, U times the singular values to this power."""
        scales = np.where(self.values > 0, self.values, 1) ** (power - 1)
        rows: Floats = matrix.astype(np.float32, copy=False) @ (self.directions * scales)
        return rows


def truncated_svd(matrix: Sparse, dimension: int) -> Svd:
    from scipy.sparse.linalg import svds

    height, width = matrix.shape
    basis = min(2 * dimension + 1, height, width)  # how many vectors ARPACK keeps
    check_memory(
        3 * size_of(matrix) + 20 * dimension * (height + width) + 32 * basis**2,
        f"the SVD of a {height:,} by {width:,} matrix, to {dimension:,} dimensions,",
        f"lower {setting('embedding_dimension')} or {setting('max_vocabulary')}",
    )
    matrix = matrix.astype(np.float32, copy=False)
    svd = Svd(np.zeros(dimension, np.float32), np.zeros((width, dimension), np.float32))
    if not matrix.data.any():
        return svd
    if basis == min(height, width):
        values, directions = _in_full(matrix)
    else:
        start = np.random.default_rng(0).standard_normal(min(height, width), np.float32)
        _, values, transposed = svds(matrix, dimension, v0=start)
        directions = transposed.T

    kept = np.argsort(-values, kind="stable")[:dimension]
    kept = kept[values[kept] > _ROUNDING * values.max()]
    values, directions = values[kept], with_fixed_signs(directions[:, kept])
    # Words that keep to themselves may lie outside every direction, with only noise to point them.
    whole = np.sqrt(matrix.power(2).sum(axis=0))
    within = np.linalg.norm(directions * values, axis=1)
    directions[(within < _ROUNDING * whole) | (whole == 0)] = 0
    svd.values[: len(kept)], svd.directions[:, : len(kept)] = values, directions
    return svd


def _in_full(matrix: Sparse) -> tuple[NDArray[Any], NDArray[Any]]:
    """All singular values and right vectors, from the matrix's square on its shorter side."""
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall = (matrix.T if is_wide else matrix).astype(np.float64)
    squares, directions = np.linalg.eigh((tall.T @ tall).toarray())
    values = np.sqrt(squares.clip(min=0))
    return values, tall @ directions / np.where(values > 0, values, 1) if is_wide else directions
