"""The formats that vectors are written in. What one could not give back is refused first."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from w2v._support.arrays import Floats, Key
from w2v._support.files import PathLike
from w2v._support.messages import setting
from w2v._support.options import one_of
from w2v._support.streams import is_packed, read_bytes, split_suffixes, write_bytes
from w2v.formats import columns, model2vec, native, word2vec
from w2v.formats.layout import (
    BASE64_KEY,
    PLAIN,
    SAMPLE_LINES,
    choose_dialect,
    could_be_text,
    could_be_values,
    could_end_in_values,
    with_quoting,
)
from w2v.formats.native import Contents
from w2v.formats.parquet import column_of
from w2v.formats.stream import LONGEST_ROW

_WORD = re.compile(rb"[^\s\0]+")
_LABEL = re.compile(rb" *[^\s\0][^\t\n\r\0]*")
# With no header, the first key opens the file, where these mean other things.
_SIGNATURE = re.compile(rb"\xef\xbb\xbf|[\x80-\xc1\xf5-\xff]")
_LONGEST_NUMBER = len(" -0.000123456789")
_NUMBER = rb"-?\d+(?:\.\d+|(?:\.\d+)?e[-+]\d+)"  # as we write one: never a bare integer


class Format(NamedTuple):
    suffixes: tuple[str, ...]  # for which it is the default
    write: Callable[[PathLike, Contents], None]
    # Whether a file, given also its start, is as `write` leaves one. Readers take far more.
    wrote: Callable[[Path, bytes], bool]


def _write_rows(format: str, path: PathLike, contents: Contents) -> None:
    matrix = contents.arrays["vectors"]
    keys = encode_keys(contents.keys.all, matrix.shape[1], format)
    if format == "projector":
        return word2vec.write_projector(path, keys, matrix)
    header = b"" if format == "glove" else b"%d %d\n" % matrix.shape
    encode = word2vec.binary_rows if format == "binary" else word2vec.text_rows
    if format == "binary" and keys:
        problem = None
        if could_be_text(b"".join([header, *encode(keys[:SAMPLE_LINES], matrix[:SAMPLE_LINES])])):
            problem = "bytes would pass for text"
        elif word2vec.could_be_big_endian(matrix):
            problem = "extreme sizes would pass for big-endian floats"
        if problem:
            raise ValueError(
                f"the binary format cannot hold these vectors, whose {problem}; save with "
                f"{setting('format', 'text')} or {setting('format', 'w2v')}"
            )
    with write_bytes(path) as file:
        file.write(header)
        file.writelines(encode(keys, matrix))


def _wrote_rows(format: str, path: Path, start: bytes) -> bool:
    first, _, rest = start.partition(b"\n")
    if format == "projector":
        row, rows = rb"%b(?:\t%b){%d}\n" % (_NUMBER, _NUMBER, first.count(b"\t")), start
        pair = (read_bytes(file) for file in (path, word2vec.keys_path(path)))
        if len({sum(block.count(b"\n") for block in file) for file in pair}) > 1:
            return False
    elif format == "glove":
        row, rows = rb"\S+(?: %b){%d}\n" % (_NUMBER, first.count(b" ") or 1), start
    elif not (header := re.fullmatch(rb"\d+ ([1-9]\d{,6})", first)):
        return False
    elif format == "text":
        row, rows = rb"\S+(?: %b){%b}\n" % (_NUMBER, header[1]), rest
    elif could_be_text(start):
        return False
    else:
        row, rows = rb"\S+ .{%d}\n" % (4 * int(header[1])), rest
    return bool(re.match(rb"(?:%b){3}|(?:%b)+\Z" % (row, row), rows, re.DOTALL))


def _wrote_native(path: Path, start: bytes) -> bool:
    contents = native.peek(path)
    return bool(contents and contents.kind == "vectors" and "compat" not in contents.metadata)


def _of_rows(name: str, *suffixes: str) -> Format:
    return Format(suffixes, partial(_write_rows, name), partial(_wrote_rows, name))


FORMATS = {
    "w2v": Format((".w2v",), native.write, _wrote_native),
    "text": _of_rows("text", ".txt", ".vec"),
    "binary": _of_rows("binary", ".bin"),
    "glove": _of_rows("glove"),
    "projector": _of_rows("projector"),
    "parquet": Format((".parquet",), columns.write, columns.wrote),
    "model2vec": Format((), model2vec.write, model2vec.wrote),
}
FORMAT_BY_SUFFIX = {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes}


def choose_format(path: PathLike, format: str | None, dtype: DTypeLike = "float32") -> str:
    _, suffix, compression = split_suffixes(path)
    format = FORMAT_BY_SUFFIX.get(suffix.lower(), "w2v") if format is None else format
    one_of(*FORMATS).check("format", format)
    if compression and format == "w2v":
        raise ValueError(
            f"cannot write {path}: w2v's own format is never compressed; drop {compression}, or "
            f"pass {setting('format', 'text')} or {setting('format', 'binary')}"
        )
    if compression and format == "parquet":
        raise ValueError(f"cannot write {path}: Parquet compresses itself; drop {compression}")
    if compression and format == "model2vec":
        raise ValueError(f"cannot write {path}: a folder is not compressed; drop {compression}")
    if _dtype_name(dtype) == "float16" and format != "w2v":
        raise ValueError(
            f"cannot write {path}: {setting('dtype', 'float16')} needs {setting('format', 'w2v')}"
        )
    return format


def files_of(path: str, format: str) -> list[str]:
    return [path, str(word2vec.keys_path(path))] if format == "projector" else [path]


def write_vectors(path: PathLike, contents: Contents, format: str | None, dtype: DTypeLike) -> None:
    format = choose_format(path, format, dtype)
    if _dtype_name(dtype) == "float16":
        halved = _halved(contents.keys.all, contents.arrays["vectors"])
        contents = contents._replace(arrays={**contents.arrays, "vectors": halved})
    FORMATS[format].write(path, contents)


def check_keys(keys: Sequence[Key], dimension: int, format: str) -> None:
    """Raise now what writing would raise after the work is done."""
    if format == "parquet":
        column_of(keys)
    elif format not in ("w2v", "model2vec"):
        encode_keys(keys, dimension, format)


def encode_keys(keys: Sequence[Key], dimension: int, format: str) -> list[bytes]:
    """For word2vec's formats and their like. None of those can escape anything."""

    def refusal(key: Key, reason: str) -> ValueError:
        return ValueError(
            f"the {format} format cannot hold the key {key!r:.200}, {reason}; rename it, or save "
            f"with {setting('format', 'w2v')}"
        )

    allowed = _LABEL if format == "projector" else _WORD
    encoded = []
    for key in map(str, keys):
        encoded.append(data := _bytes_of(key))
        if data.decode(errors="surrogateescape") != key:
            raise refusal(key, "which is not valid Unicode")
        if not allowed.fullmatch(data):
            raise refusal(key, "which is empty, or has NUL or white space in it")
        if len(data) + _LONGEST_NUMBER * dimension >= LONGEST_ROW:
            raise refusal(key, f"whose row could take over {LONGEST_ROW:,} bytes")

    first = encoded[:SAMPLE_LINES]  # a reader tells the layout from these
    trial_rows = [data + b" 0.0" for data in first]
    if format in ("text", "glove") and dimension == 1:
        for key, row in zip(map(str, keys), trial_rows, strict=False):
            if choose_dialect([row]) != PLAIN:
                raise refusal(key, "which would pass for a spreadsheet's row")
    if format in ("glove", "projector"):
        if not keys:
            raise ValueError(f"the {format} format needs at least one row")
        if _SIGNATURE.match(encoded[0]) or is_packed(encoded[0]):
            raise refusal(keys[0], "which as the first would pass for another format's signature")
    if format == "glove":
        if could_be_values(first) or could_end_in_values(first):
            raise refusal(keys[0], "which with those after it would pass for a column of values")
        if with_quoting(PLAIN, trial_rows) != PLAIN:
            raise refusal(keys[0], "which with those after it would lose its quotes")
        if all(map(BASE64_KEY.fullmatch, first)):
            raise refusal(keys[0], "which with those after it would pass for Base64")
    return encoded


def _bytes_of(key: str) -> bytes:
    try:
        return key.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return b""


def _dtype_name(dtype: DTypeLike) -> str:
    name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
    return str(one_of("float32", "float16").check("dtype", name))


def _halved(keys: Sequence[Key], matrix: Floats) -> NDArray[np.float16]:
    largest, limits = np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), np.finfo(np.float16)
    unfit = (largest > limits.max) | ((largest > 0) & (largest < limits.smallest_normal))
    if unfit.any():
        raise ValueError(
            f"float16 cannot hold the vector of {keys[unfit.argmax()]!r:.200}, whose largest value "
            f"has size {largest[unfit.argmax()]:g}; scale the vectors, or keep "
            f"{setting('dtype', 'float32')}"
        )
    return matrix.astype(np.float16)
