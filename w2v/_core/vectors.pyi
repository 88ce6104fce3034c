from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

def inspect_line(line: bytes) -> tuple[bytes, int, bytes]:
    """The key, how many numbers follow it, and the stray field that ends them, if any."""

def read_text_rows(data: bytes, keys: list[bytes], matrix: NDArray[np.float32]) -> tuple[int, int]:
    """Add rows to `keys`, and to `matrix` from row len(keys) on. Returns the bytes and lines used.

    Stops when the matrix is full, or before a line that has no LF or is neither blank nor a row.
    """

def read_binary_rows(
    data: bytes, keys: list[bytes], matrix: NDArray[np.float32], line_ends: bool
) -> int:
    """As `read_text_rows`. Stops before a row with NUL in its key, or without the expected LF."""

def format_rows(matrix: NDArray[np.float32], separator: int) -> list[bytes]:
    """A line of numbers for each row. They must be finite."""

def row_lengths(matrix: NDArray[np.float32]) -> NDArray[np.float64]:
    """Finite exactly for the rows whose values all are."""

def hash_ngrams(
    words: tuple[bytes, ...], shortest: int, longest: int
) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """`starts` and `hashes`: word w has hashes[starts[w] : starts[w + 1]]."""

def sum_rows(
    matrix: NDArray[np.float32], starts: NDArray[np.int64], rows: NDArray[np.int64]
) -> NDArray[np.float32]:
    """Row g is the sum of matrix[rows[starts[g] : starts[g + 1]]]."""

class KeyIndex:
    """Finds the rows of keys that lie end to end. It copies neither array."""

    @property
    def first_repeat(self) -> int:
        """The first row whose key an earlier row has, or -1."""

    def __init__(self, text: NDArray[np.uint8], offsets: NDArray[np.int64]) -> None: ...
    def find(self, key: bytes) -> int:
        """The first row with this key, or -1."""

    def decode(self, rows: Iterable[int]) -> list[str]: ...

class TopScores:
    """The `size` best rows for each query, but for its `excluded` rows (queries, any number)."""

    def __init__(self, size: int, excluded: NDArray[np.int64]) -> None: ...
    def offer(
        self, products: NDArray[np.float32], scales: NDArray[np.float32], rows: NDArray[np.int64]
    ) -> None:
        """Candidate i is rows[i], and scores products[query, i] * scales[i]."""

    def finish(self) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Rows and scores (queries, size), best first. A place left empty has -1 and -inf."""
