"""The TensorBoard projector's pair of files: rows of tab-separated numbers, and a key a line."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

from w2v._support.arrays import Floats
from w2v._support.files import PathLike, check_writable
from w2v._support.packing import split_suffixes, write_bytes
from w2v.formats import text
from w2v.formats.dialects import counts_up
from w2v.formats.layout import Layout
from w2v.formats.rows import Rows
from w2v.formats.stream import Stream, open_stream

# The projector skips a blank line, and a spreadsheet runs a formula, so an apostrophe goes before
# these. Apostrophes may lead, so that taking one off undoes it. -1 and @user need none.
_NEEDS_GUARD = re.compile(r"""'*(?:[\s\ufeff]+\Z|[\s"]*(?![-+@][\w.]*\Z)[-+=@].)""", re.DOTALL)


def keys_path(path: PathLike) -> Path:
    stem, suffix, compression = split_suffixes(path)
    return Path(path).with_name(f"{stem}_metadata{suffix}{compression}")


def read(stream: Stream, layout: Layout, rows: Rows) -> None:
    path = keys_path(stream.path)
    if not path.is_file():
        raise ValueError(
            f"{stream.name} seems to hold numbers with no keys; put them in {path}, one a line. "
            "If its first column is the keys, add a first line 'rows dimension'"
        )
    with open_stream(path) as file:
        lines = b"".join(file).removeprefix(codecs.BOM_UTF8).splitlines()
    keys = [line for line in lines if line.strip()]
    if len(keys) > 1 and b"\t" in keys[0]:  # several columns, which the projector wants headed
        keys = _key_column(keys[1:])
    elif list(map(_guarded, bare := list(map(_unguarded, keys)))) == keys:  # as `write` leaves them
        keys = bare

    text.read(stream, layout, rows)
    if len(keys) < len(rows) or (len(keys) > len(rows) and not rows.is_full):
        raise ValueError(
            f"{path} has {len(keys):,} keys, but {stream.name} has {len(rows):,} rows; "
            "they must be a pair, and both whole"
        )
    rows.keys = keys[: len(rows)]


def _key_column(lines: Sequence[bytes]) -> list[bytes]:
    """The first, unless it only numbers the rows and the second tells them apart."""
    first, second, *_ = zip(*((line + b"\t").split(b"\t") for line in lines), strict=False)
    return list(second if counts_up(first) and len(set(second)) == len(second) else first)


def _guarded(key: bytes) -> bytes:
    return b"'" + key if _NEEDS_GUARD.match(key.decode(errors="replace")) else key


def _unguarded(key: bytes) -> bytes:
    return key[1:] if _guarded(key[1:]) == key else key


def write(path: PathLike, keys: Sequence[bytes], matrix: Floats) -> None:
    check_writable(path)
    with write_bytes(keys_path(path)) as keys_file:
        keys_file.writelines(_guarded(key) + b"\n" for key in keys)
        keys_file.close()  # a full disk shows now, while neither file has been replaced
        with write_bytes(path) as file:
            file.writelines(text.format_numbers(matrix, "\t"))
