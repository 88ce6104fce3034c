"""Writing vectors, in any format. What a format could not give back is refused first."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike, NDArray

from w2v._support.arrays import Floats, Key
from w2v._support.files import PathLike
from w2v._support.options import one_of
from w2v._support.packing import split_suffixes, write_bytes
from w2v.formats import binary, deeplearning4j, native, projector, text
from w2v.formats.dialects import PLAIN, choose_dialect, with_quoting
from w2v.formats.layout import SAMPLE_LINES, could_be_text, could_be_values, could_end_in_values
from w2v.formats.stream import LONGEST_ROW

FORMAT_BY_SUFFIX = {".w2v": "w2v", ".txt": "text", ".vec": "text", ".bin": "binary"}

_FORMATS = one_of("w2v", "text", "binary", "glove", "projector")
_WORD = re.compile(rb"[^\s\0]+")
_LABEL = re.compile(rb" *[^\s\0][^\t\n\r\0]*")
# With no header, the first key opens the file, where these mean other things.
_SIGNATURE = re.compile(rb"BZh|\xef\xbb\xbf|\(\xb5|PK\x03|[\x1f\x80-\xc1\xf5-\xff]")
_LONGEST_NUMBER = len(" -0.000123456789")


def choose_format(path: PathLike, format: str | None, dtype: DTypeLike = "float32") -> str:
    _, suffix, compression = split_suffixes(path)
    format = FORMAT_BY_SUFFIX.get(suffix.lower(), "w2v") if format is None else format
    _FORMATS.check("format", format)
    if compression and format == "w2v":
        raise ValueError(
            f"cannot write {path}: w2v's own format is never compressed; "
            f"drop {compression}, or pass `format='text'` or `format='binary'`"
        )
    if _dtype_name(dtype) == "float16" and format != "w2v":
        raise ValueError(f"cannot write {path}: `dtype='float16'` needs `format='w2v'`")
    return format


def files_of(path: str, format: str) -> list[str]:
    return [path, str(projector.keys_path(path))] if format == "projector" else [path]


def write_vectors(path: PathLike, contents: native.Contents, format: str, dtype: DTypeLike) -> None:
    keys, matrix = contents.keys.all, contents.arrays["vectors"]
    if format == "w2v":
        arrays = dict(contents.arrays)
        if _dtype_name(dtype) == "float16":
            arrays["vectors"] = _halved(keys, matrix)
        native.write(path, contents._replace(arrays=arrays))
        return
    encoded = encode_keys(keys, matrix.shape[1], format)
    if format == "projector":
        projector.write(path, encoded, matrix)
        return
    header = b"" if format == "glove" else b"%d %d\n" % matrix.shape
    if format == "binary" and keys:
        first_rows = binary.encode_rows(encoded[:SAMPLE_LINES], matrix[:SAMPLE_LINES])
        if could_be_text(b"".join([header, *first_rows])):
            raise ValueError(
                "the binary format cannot hold these vectors, whose bytes would pass for text; "
                "save with `format='text'` or `format='w2v'`"
            )
        if binary.could_be_big_endian(matrix):
            raise ValueError(
                "the binary format cannot hold these vectors, whose extreme sizes would pass for "
                "big-endian floats; save with `format='text'` or `format='w2v'`"
            )
    with write_bytes(path) as file:
        file.write(header)
        file.writelines((binary if format == "binary" else text).encode_rows(encoded, matrix))


def encode_keys(keys: Sequence[Key], dimension: int, format: str) -> list[bytes]:
    """For a format other than our own. None of those can escape anything."""

    def refusal(key: Key, reason: str) -> ValueError:
        return ValueError(
            f"the {format} format cannot hold the key {key!r:.200}, {reason}; "
            "rename it, or save with `format='w2v'`"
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
        if _SIGNATURE.match(encoded[0]):
            raise refusal(keys[0], "which as the first would pass for another format's signature")
    if format == "glove":
        if could_be_values(first) or could_end_in_values(first):
            raise refusal(keys[0], "which with those after it would pass for a column of values")
        if with_quoting(PLAIN, trial_rows) != PLAIN:
            raise refusal(keys[0], "which with those after it would lose its quotes")
        if deeplearning4j.are_encoded(first):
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
            f"has size {largest[unfit.argmax()]:g}; scale the vectors, or keep `dtype='float32'`"
        )
    return matrix.astype(np.float16)
