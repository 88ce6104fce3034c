"""Cosines to the rows of a matrix that its user may change at any time, even in place."""

import numpy as np

from w2v._core.vectors import row_lengths
from w2v._support.arrays import Floats, blocks
from w2v.compat.gensim._table import Array

_VALUES_AT_A_TIME = 1 << 20  # so that a block is still in cache for its second product


class Ruler:
    """Keeps each row's length, with a mark that shows if the row has changed since.

    The mark is the row's product with a fixed random vector. BLAS gives that in a third of the time
    that a length takes.
    """

    def __init__(self, size: int, dimension: int) -> None:
        self.shape = size, dimension
        self._probe = np.random.default_rng(0).standard_normal(dimension, np.float32)
        self._marks = np.full(size, np.nan, np.float32)
        self._scales = np.ones(size, np.float32)

    def scaled_products(self, matrix: Array, queries: Floats, rows: range) -> Floats:
        """(queries, rows), with each row taken at length 1. A zero row gives 0."""
        products = np.empty((len(queries), len(rows)), np.float32)
        for block in blocks(len(rows), 1 + _VALUES_AT_A_TIME // self.shape[1]):
            here = slice(rows[block].start, rows[block].stop)
            values = np.asarray(matrix[here], np.float32)
            marks, scales = values @ self._probe, self._scales[here]
            if len(changed := np.flatnonzero(marks != self._marks[here])):
                lengths = row_lengths(values[changed])
                scales[changed] = 1 / np.where(lengths > 0, lengths, 1)
                self._marks[here] = marks
            for query, out in zip(queries, products, strict=True):
                np.multiply(values @ query, scales, out=out[block])
        return products
