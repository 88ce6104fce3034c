"""Reading a file of vectors, in whichever format its content shows."""

import codecs
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from w2v._support.files import PathLike
from w2v.formats import binary, deeplearning4j, fasttext, native, projector, text
from w2v.formats.layout import Layout, could_be_benchmark, find_layout, refuse_other_files
from w2v.formats.rows import Rows
from w2v.formats.stream import Stream, open_stream


def open_vectors(path: PathLike, encoding: str) -> AbstractContextManager[Stream]:
    """In a zip archive, small files that hold no vectors are passed over."""

    def is_note(content: bytes) -> bool:
        return not _starts_vectors(Stream(Path(path), iter([content])), encoding)

    return open_stream(path, is_note)


def read_vectors(path: PathLike, limit: int | None, encoding: str) -> native.Contents:
    with open_vectors(path, encoding) as stream:
        if native.recognises(stream):
            contents = native.expect(native.parse(stream, limit), stream.name, "vectors", "model")
            return contents.keeping("vectors", "ngrams")
        if fasttext.recognises(stream):
            return fasttext.read(stream, limit, encoding).keeping("ngrams")
        rows, encoding = read_rows(stream, limit, encoding)
    keys, matrix = rows.finish(encoding)
    return native.Contents(keys, {"vectors": matrix}, {})


def read_rows(stream: Stream, limit: int | None, encoding: str) -> tuple[Rows, str]:
    """Of a text or binary file. Also returns the encoding that their keys have."""
    refuse_other_files(stream)
    stream, encoding = _with_ascii_and_lf(stream, encoding)
    layout = find_layout(stream)
    for title in layout.titles:
        warnings.warn(
            f"{stream.name}, line {title.number}: "
            f"{title.text.decode(errors='replace').strip()!r:.80} is taken for a heading",
            stacklevel=2,
        )
    for column in sorted(layout.dialect.unused):
        message = f"{stream.name}: column {column + 1} is taken for an index or counts, not values"
        warnings.warn(message, stacklevel=2)
    rows = Rows(stream, layout, limit)
    _fill(stream, layout, rows)
    if layout.base64_keys:
        rows.keys = list(map(deeplearning4j.decode, rows.keys))
    return rows, encoding


def holds_vectors(path: PathLike, encoding: str) -> bool:
    """Tells a file of vectors from a benchmark."""
    with open_vectors(path, encoding) as stream:
        if not (native.recognises(stream) or fasttext.recognises(stream)):
            refuse_other_files(stream)
        return _starts_vectors(stream, encoding)


def _starts_vectors(stream: Stream, encoding: str) -> bool:
    if native.recognises(stream) or fasttext.recognises(stream):
        return True
    try:
        return not could_be_benchmark(find_layout(_with_ascii_and_lf(stream, encoding)[0]))
    except ValueError:
        return False


def _fill(stream: Stream, layout: Layout, rows: Rows) -> None:
    try:
        if layout.kind == "binary":
            binary.read(stream, rows)
        elif layout.rows:
            (projector.read if layout.kind == "keyless" else text.read)(stream, layout, rows)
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
