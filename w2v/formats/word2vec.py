"""word2vec.c's text and binary formats.

    header       V, space, d, LF
    text row     key, then d times (space, number), LF
    binary row   key, space, d little-endian float32, LF

Keys are UTF-8 with no way to escape anything.
"""

import re
from collections.abc import Sequence

from w2v._support.arrays import Floats, Key
from w2v._support.files import PathLike, whole_file

_WRITABLE_KEY = re.compile(r"[^ \t\n\r\v\f\0\ud800-\udc7f\udd00-\udfff]+")


def check_keys(keys: Sequence[Key]) -> None:
    for key in keys:
        if not _WRITABLE_KEY.fullmatch(str(key)):
            raise ValueError(
                f"word2vec's formats cannot hold the key {key!r}, which is empty or has white "
                "space or a non-character in it; rename it, or save with `format='w2v'`"
            )


def write(path: PathLike, keys: Sequence[Key], matrix: Floats, *, binary: bool) -> None:
    from xopen import xopen

    check_keys(keys)
    numbers = b" %.9g" * matrix.shape[1]  # nine digits tell any two float32 values apart
    with whole_file(path) as draft, xopen(draft, "wb", threads=0) as file:
        file.write(b"%d %d\n" % matrix.shape)
        for key, row in zip(keys, matrix, strict=True):
            values = b" " + row.astype("<f4").tobytes() if binary else numbers % tuple(row.tolist())
            file.write(str(key).encode("utf-8", "surrogateescape") + values + b"\n")
