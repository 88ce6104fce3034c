"""word2vec's text and binary formats, with gensim's options."""

import os
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from w2v._support.decoding import ENCODING
from w2v._support.files import PathLike
from w2v._support.options import whole_number
from w2v._support.packing import write_bytes
from w2v.compat.gensim._table import Array
from w2v.formats import text
from w2v.formats.counts import read_counts
from w2v.formats.reading import open_vectors, read_rows
from w2v.formats.rows import CutShortError


def read(
    path: PathLike,
    binary: bool,
    encoding: str,
    errors: str,
    limit: int | None = None,
    dtype: DTypeLike = np.float32,
    no_header: bool = False,
) -> tuple[Sequence[Any], Array]:
    """The content decides the layout, and flags that disagree with it get a warning."""
    if binary and no_header:
        raise NotImplementedError("a binary file always has a header; leave `no_header` out")
    limit = whole_number(1).or_none().check("limit", limit or None)
    with open_vectors(path, ENCODING.check("encoding", encoding)) as stream:
        rows, encoding = read_rows(stream, limit, encoding)
    if len(rows) < (rows.declared or 0) and not rows.is_full:
        problem = f"the file ends, but its header declares {rows.declared} rows"
        raise rows.error(f"row {len(rows) + 1}", problem, "get a whole copy", CutShortError)
    is_binary = rows.layout.kind == "binary"
    for name, given, true in (
        ("binary", binary, is_binary),
        ("no_header", no_header, rows.declared is None),
    ):
        if bool(given) != true:
            warnings.warn(
                f"{path} is read with `{name}={true}`, as its content needs", stacklevel=3
            )
    keys, matrix = rows.finish(encoding, errors)
    if np.dtype(dtype).itemsize > matrix.itemsize and not is_binary:
        matrix = _with_all_digits(path, rows.layout.rows[0].number if len(rows) else 1, matrix)
    return keys.all, matrix.astype(dtype, copy=False)


def _with_all_digits(path: PathLike, first_line: int, rounded: Array) -> Array:
    """Our parser makes float32, so wider floats take a second, slower pass."""
    exact = np.zeros(rounded.shape)
    with open_vectors(path, "utf-8") as stream:
        lines = filter(bytes.strip, b"".join(stream).splitlines()[first_line - 1 :])
    try:
        for row, line in zip(exact, lines, strict=False):
            row[:] = list(map(float, line.split()[-len(row) :]))
        if np.allclose(exact, rounded, rtol=1e-6, atol=1e-37):
            return exact
    except ValueError:
        pass
    raise ValueError(f"{path} is not laid out plainly enough for float64; leave `datatype` out")


def counts_of(path: PathLike, keys: Sequence[Any], encoding: str, errors: str) -> Array:
    counts = {word.decode(encoding, errors): count for word, count in read_counts(path).items()}
    if missing := [key for key in keys if key not in counts]:
        message = f"{path} lacks {len(missing):,} keys, such as {missing[0]!r:.60}; they count 0"
        warnings.warn(message, stacklevel=3)
    return np.array([counts.get(key, 0) for key in keys], np.int64)


def encode_rows(keys: Sequence[bytes], matrix: Array, binary: bool) -> Iterable[bytes]:
    if binary:  # with no LF after a row, unlike word2vec.c's
        return map(b" ".join, zip(keys, map(bytes, matrix.astype("<f4", copy=False)), strict=True))
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise ValueError(f"the vector of {keys[int(finite.argmin())]!r} holds NaN or infinity")
    if matrix.dtype == np.float32:
        return text.encode_rows(keys, matrix)
    numbers = (f"{' '.join(map(str, row))}\n".encode() for row in matrix)
    return map(b" ".join, zip(keys, numbers, strict=True))


def write(path: PathLike, pieces: Iterable[bytes], append: bool) -> None:
    """An append that fails is taken back."""
    from xopen import xopen

    if not (append and os.path.exists(path)):
        with write_bytes(path) as file:
            return file.writelines(pieces)
    size = os.path.getsize(path)
    try:
        with xopen(path, "ab", threads=0) as file:
            file.writelines(pieces)
    except BaseException:
        os.truncate(path, size)
        raise
