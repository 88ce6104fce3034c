"""word2vec's binary format.

header   V, space, d, LF, in ASCII
row      key, space, d little-endian float32, and then LF from word2vec.c but not from gensim
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from w2v._core.vectors import read_binary_rows
from w2v._support.arrays import Floats
from w2v.formats.rows import CutShortError, Rows
from w2v.formats.stream import Stream

_HEADER = re.compile(rb" *\d+[ \t]+\d+ *\n")
_ROWS_JUDGED = 100


def read(stream: Stream, rows: Rows) -> None:
    """Any bytes make numbers, so a wrong dimension shows only in what lies between the vectors.

    All rows or none end in LF, no key has a NUL, and the file ends where a row does.
    """
    header = _HEADER.match(stream.data)
    if not header:
        raise rows.error(
            "line 1",
            "this binary file was saved or sent as text, which spoils its values",
            "get an unconverted copy",
        )
    stream.skip(header.end())
    size = 4 * rows.dimension
    line_ends = _has_line_ends(stream, rows.dimension)
    while True:
        matrix = rows.with_room_for(len(stream.data) // size + 1)
        stream.skip(read_binary_rows(stream.data, rows.keys, matrix, line_ends))
        place, (key, _, rest) = f"row {len(rows) + 1}", stream.data.partition(b" ")
        # Spaces in a key may put its values up to `size` bytes further on.
        if rows.is_full or b"\0" in key or len(rest) > 2 * size or not stream.extend_row(place):
            break
    if len(rest) == size and b"\0" not in key and not rows.is_full:  # only the last LF is missing
        stream.skip(read_binary_rows(stream.data, rows.keys, rows.with_room_for(1), False))
    if could_be_big_endian(rows.with_room_for(0)[: len(rows)]):
        raise ValueError(
            f"{stream.name} holds big-endian floats, as Java writes them, but word2vec's binary "
            "format is little-endian; write it again in that byte order, or as text"
        )
    if rows.is_full:
        return
    if b"\0" in key or len(rest) > size:
        problem = f"this is not a key and {rows.dimension} float32 values, as the header says"
        raise rows.error(place, problem, "check the header, get an undamaged copy")
    if stream.data.strip(b"\n"):
        raise rows.error(
            place,
            f"the file ends inside this row, of the {rows.declared} that its header declares",
            f"if the dimension really is {rows.dimension}, get a whole copy",
            CutShortError,
        )


def could_be_big_endian(matrix: Floats) -> bool:
    """With their bytes in the wrong order, most floats have sizes that no trained vector has."""
    sample = matrix[:: 1 + len(matrix) // _ROWS_JUDGED]
    values = sample[sample.view(np.uint32) != 0]
    absurd = _count_absurd(values)
    return absurd > len(values) / 4 and absurd > 10 * _count_absurd(values.byteswap())


def _count_absurd(values: Floats) -> int:
    sizes = np.abs(values)
    return int(np.count_nonzero(~((sizes == 0) | ((sizes > 1e-15) & (sizes < 1e15)))))


def _has_line_ends(stream: Stream, dimension: int) -> bool:
    row_end = stream.data.find(b" ") + 1 + 4 * dimension
    while len(stream.data) <= 2 * row_end and stream.read_more():
        pass
    if not stream.data.startswith(b"\n", row_end):  # the key may have spaces in it
        row_end = read_binary_rows(stream.data, [], np.empty((1, dimension), np.float32), False)
    return stream.data.startswith(b"\n", row_end)


def encode_rows(keys: Sequence[bytes], matrix: Floats) -> Iterator[bytes]:
    return (b"%b %b\n" % (key, row.tobytes()) for key, row in zip(keys, matrix, strict=True))
