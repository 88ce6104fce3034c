"""Telling a file's format by its content, never by its name, and reading its vectors."""

import codecs
from base64 import b64decode
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from w2v._support.files import PathLike
from w2v._support.messages import warn
from w2v.formats import columns, fasttext, native, word2vec
from w2v.formats.layout import BASE64_KEY, could_be_benchmark, find_layout
from w2v.formats.native import Contents
from w2v.formats.stream import Stream, open_stream
from w2v.formats.word2vec import RowBuffer

# Those that start with a signature. Each has `recognises` and `read`; any other goes by its layout.
_SIGNED = native, fasttext, columns


def read_vectors(path: PathLike, limit: int | None, encoding: str) -> Contents:
    with open_vectors(path, encoding) as stream:
        for format in _SIGNED:
            if format.recognises(stream):
                contents: Contents = format.read(stream, limit, encoding)
                return contents
        rows, encoding = read_rows(stream, limit, encoding)
    keys, matrix = rows.finish(encoding)
    return Contents(keys, {"vectors": matrix}, {})


def open_vectors(path: PathLike, encoding: str) -> AbstractContextManager[Stream]:
    """In a zip archive, small files that hold no vectors are passed over."""

    def is_note(content: bytes) -> bool:
        return not _starts_vectors(Stream(Path(path), iter([content])), encoding)

    return open_stream(path, is_note)


def read_rows(stream: Stream, limit: int | None, encoding: str) -> tuple[RowBuffer, str]:
    """Of a text or binary file. Also returns the encoding that their keys have."""
    stream.refuse_other_files()
    stream, encoding = _with_ascii_and_lf(stream, encoding)
    layout = find_layout(stream)
    for title in layout.titles:
        warn(
            f"{stream.name}, line {title.number}: "
            f"{title.text.decode(errors='replace').strip()!r:.80} is taken for a heading"
        )
    for column in sorted(layout.dialect.unused):
        warn(f"{stream.name}: column {column + 1} is taken for an index or counts, not values")
    rows = RowBuffer(stream, layout, limit)
    _fill(stream, rows)
    if layout.base64_keys:
        rows.keys = [b64decode(key[4:]) if BASE64_KEY.fullmatch(key) else key for key in rows.keys]
    return rows, encoding


def _fill(stream: Stream, rows: RowBuffer) -> None:
    try:
        if rows.layout.kind == "binary":
            word2vec.read_binary(stream, rows)
        elif rows.layout.kind == "keyless":
            word2vec.read_projector(stream, rows)
        elif rows.layout.rows:
            word2vec.read_plain(stream, rows)
    except OSError as error:
        # After other damage, such as a failed checksum, no row can be trusted.
        if not isinstance(error.__cause__, EOFError):
            raise
        raise OSError(
            f"{stream.name}, row {len(rows) + 1}: the compressed file is cut short here or soon "
            f"after; get a whole copy{rows.salvage()}"
        ) from error


def _with_ascii_and_lf(stream: Stream, encoding: str) -> tuple[Stream, str]:
    """The parsers work on bytes. Also returns the encoding that the keys then have."""
    if b"0 \n".decode(encoding, "replace") != "0 \n":
        stream, encoding = Stream(stream.path, _as_utf8(stream, encoding)), "utf-8"
    if b"\n" not in stream.data and b"\r" in stream.data:
        stream = Stream(stream.path, (block.replace(b"\r", b"\n") for block in stream))
    # Only the file's byte order mark is skipped: one in a key is part of it.
    return stream, codecs.lookup(encoding).name.removesuffix("-sig")


def _as_utf8(stream: Stream, encoding: str) -> Iterator[bytes]:
    try:
        yield from map(str.encode, codecs.iterdecode(stream, encoding))
    except UnicodeError as error:
        raise ValueError(f"{stream.name} is not {encoding} text ({error})") from error


def holds_vectors(path: PathLike, encoding: str) -> bool:
    """Tells a file of vectors from a benchmark."""
    with open_vectors(path, encoding) as stream:
        if not (found := _starts_vectors(stream, encoding)):
            stream.refuse_other_files()
        return found


def _starts_vectors(stream: Stream, encoding: str) -> bool:
    if any(format.recognises(stream) for format in _SIGNED):
        return True
    with suppress(ValueError):
        return not could_be_benchmark(find_layout(_with_ascii_and_lf(stream, encoding)[0]))
    return False
