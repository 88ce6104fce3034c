"""The two matrices, laid out for the kernels."""

from collections.abc import Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from w2v._core.train import LINE
from w2v._support.arrays import Floats
from w2v._support.threads import map_blocks

PaddedRows: TypeAlias = NDArray[Any]  # padded, of float32 or of int16; see csrc/train/rows.h

_HUGE_PAGE = 1 << 21
ROWS_AT_A_TIME = 4096


class Weights:
    """`inputs` and `outputs` (V, d), `ngrams` (G, d) and `documents` (D, d) are views.

    The n-grams' rows, or else the documents', follow the words' own in `padded_inputs`.
    """

    def __init__(self, size: int, dimension: int, ngrams: int = 0, documents: int = 0) -> None:
        self.padded_inputs = aligned_zeros(size + ngrams + documents, dimension)
        self.padded_outputs = aligned_zeros(size, dimension)
        unpadded = self.padded_inputs[:, :dimension]
        self.inputs, self.ngrams, self.documents = np.split(unpadded, [size, size + ngrams])
        self.outputs = self.padded_outputs[:, :dimension]

    @classmethod
    def initial(
        cls,
        size: int,
        dimension: int,
        seed: int,
        ngrams: int = 0,
        threads: int | None = 1,
        documents: int = 0,
    ) -> Self:
        """Random inputs and documents, and the rest zero."""
        weights = cls(size, dimension, ngrams, documents)
        fill_at_random(weights.inputs, seed, threads)
        fill_at_random(weights.documents, [seed, 1], threads)
        return weights

    @classmethod
    def copy_of(
        cls,
        inputs: Floats,
        outputs: Floats,
        ngrams: Floats | None = None,
        documents: Floats | None = None,
    ) -> Self:
        ngrams, documents = (inputs[:0] if each is None else each for each in (ngrams, documents))
        size, dimension = inputs.shape
        weights = cls(size, dimension, len(ngrams), len(documents))
        weights.inputs[:], weights.outputs[:] = inputs, outputs
        weights.ngrams[:], weights.documents[:] = ngrams, documents
        return weights

    @property
    def padded(self) -> tuple[Floats, Floats]:
        return self.padded_inputs, self.padded_outputs

    @property
    def nbytes(self) -> int:
        return self.padded_inputs.nbytes + self.padded_outputs.nbytes

    def largest(self) -> float:
        """The greatest magnitude; NaN if any weight is.

        With n-grams, a word's own row is rightly many times its vector, and so is left out.
        """
        inputs = self.padded_inputs[len(self.inputs) if len(self.ngrams) else 0 :]
        return float(np.max([(rows.max(), -rows.min()) for rows in (inputs, self.padded_outputs)]))

    def __reduce__(self) -> tuple[Any, ...]:
        # pickle keeps neither views nor alignment, and Ray shares only contiguous arrays
        matrices = self.inputs, self.outputs, self.ngrams, self.documents
        return self.copy_of, tuple(map(np.ascontiguousarray, matrices))


def fill_at_random(
    matrix: Floats, seed: int | Sequence[int] | None, threads: int | None = 1
) -> None:
    """Uniform in ±1/d."""
    seeds, dimension = np.random.SeedSequence(seed), matrix.shape[1]

    def fill(block: slice) -> None:
        bits = np.random.PCG64(seeds).advance(block.start * dimension // 2)  # two floats a draw
        drawn = np.random.Generator(bits).random(matrix[block].shape, np.float32)
        matrix[block] = (2 * drawn - 1) / dimension

    map_blocks(fill, len(matrix), ROWS_AT_A_TIME, threads)


def row_bytes(dimension: int, dtype: DTypeLike = np.float32) -> int:
    return -(-dimension * np.dtype(dtype).itemsize // LINE) * LINE


def aligned_zeros(size: int, dimension: int, dtype: DTypeLike = np.float32) -> PaddedRows:
    """Large ones take no memory until they are written."""
    stride = row_bytes(dimension, dtype)
    # NumPy asks for huge pages for large arrays. Starting on one puts the busiest rows there too.
    alignment = _HUGE_PAGE if size * stride >= _HUGE_PAGE else LINE
    memory = np.zeros(size * stride + alignment, np.uint8)
    start = -memory.ctypes.data % alignment
    return memory[start : start + size * stride].reshape(size, stride).view(dtype)
