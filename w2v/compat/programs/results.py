"""What word2vec.c makes of its vectors: a file of them, or their classes."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, Integers, blocks
from w2v.formats import binary
from w2v.vectors.search import highest_products, unit_rows

_ROUNDS = 10
_DECIMALS = 6
_NUMBERS_AT_A_TIME = 1 << 15


def vector_file(words: Sequence[bytes], vectors: Floats, is_binary: bool) -> Iterator[bytes]:
    yield b"%d %d\n" % vectors.shape
    if is_binary:
        yield from binary.encode_rows(words, vectors)
    else:
        parts = blocks(len(vectors), 1 + _NUMBERS_AT_A_TIME // vectors.shape[1])
        lines = chain.from_iterable(with_six_decimals(vectors[part]) for part in parts)
        yield from (b"%b %b \n" % row for row in zip(words, lines, strict=True))


def with_six_decimals(matrix: Floats) -> list[bytes]:
    """Each row as by "%f", and five times as fast. The values are below 4,000."""
    values = matrix.reshape(-1)
    # A float32 times a million is exact in a double, so this rounds as printf does.
    rest = np.rint(np.abs(values, dtype=np.float64) * 10**_DECIMALS).astype(np.uint32)
    cells = np.zeros((len(values), 13), np.uint8)  # sign, 4 digits, point, decimals, separator
    for column in (*range(11, 5, -1), *range(4, 0, -1)):
        is_shown = (rest > 0) | (column >= 4)
        rest, digit = np.divmod(rest, 10)
        cells[:, column] = (ord("0") + digit) * is_shown
    cells[:, 0], cells[:, 5], cells[:, 12] = ord("-") * np.signbit(values), ord("."), ord(" ")
    cells[matrix.shape[1] - 1 :: matrix.shape[1], 12] = ord("\n")
    return cells.tobytes().replace(b"\0", b"").splitlines()


def classes(vectors: Floats, count: int) -> Integers:
    """The original's k-means, which starts with row i in class i mod `count`."""
    labels = np.arange(len(vectors)) % min(count, len(vectors))
    for _ in range(_ROUNDS):
        used, sizes = np.unique(labels, return_counts=True)
        sums = sum_rows(vectors, np.append(0, sizes.cumsum()), np.argsort(labels, kind="stable"))
        labels = used[highest_products(vectors, unit_rows(sums), 1)[0][:, 0]]
    return labels
