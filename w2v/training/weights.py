"""The two matrices, laid out for the kernels."""

from typing import Any, Self

import numpy as np

from w2v._core.train import LINE
from w2v._support.arrays import Floats

_HUGE_PAGE = 1 << 21
_ROWS_AT_A_TIME = 4096


class Weights:
    """`inputs` and `outputs` are (V, d) views of `padded_inputs` and `padded_outputs`."""

    def __init__(self, size: int, dimension: int) -> None:
        self.padded_inputs = _aligned_zeros(size, dimension)
        self.padded_outputs = _aligned_zeros(size, dimension)
        self.inputs = self.padded_inputs[:, :dimension]
        self.outputs = self.padded_outputs[:, :dimension]

    @classmethod
    def initial(cls, size: int, dimension: int, seed: int) -> Self:
        """Inputs uniform in ±1/d, and outputs zero."""
        weights, random = cls(size, dimension), np.random.default_rng(seed)
        for start in range(0, size, _ROWS_AT_A_TIME):
            rows = weights.inputs[start : start + _ROWS_AT_A_TIME]
            rows[:] = (2 * random.random(rows.shape, np.float32) - 1) / dimension
        return weights

    @classmethod
    def copy_of(cls, inputs: Floats, outputs: Floats) -> Self:
        weights = cls(*inputs.shape)
        weights.inputs[:], weights.outputs[:] = inputs, outputs
        return weights

    def largest(self) -> float:
        """The greatest magnitude; NaN if any weight is."""
        matrices = self.padded_inputs, self.padded_outputs
        return float(np.max([(matrix.max(), -matrix.min()) for matrix in matrices]))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.copy_of, (self.inputs, self.outputs)  # pickle keeps neither views nor alignment


def _aligned_zeros(size: int, dimension: int) -> Floats:
    stride = -(-dimension // LINE) * LINE
    length = 4 * size * stride
    # NumPy asks for huge pages for large arrays. Starting on one puts the busiest rows there too.
    alignment = _HUGE_PAGE if length >= _HUGE_PAGE else 4 * LINE
    memory = np.empty(length + alignment, np.uint8)
    start = -memory.ctypes.data % alignment
    matrix = memory[start : start + length].view(np.float32).reshape(size, stride)
    matrix.fill(0)
    return matrix
