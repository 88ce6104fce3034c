"""Telling by its content whether a file is an earlier output of some kind.

The readers take whatever could be vectors, even a corpus of ids. This takes only what we write.
"""

import re
from contextlib import closing, suppress
from pathlib import Path

from w2v._support.packing import read_bytes
from w2v.formats import native, projector
from w2v.formats.layout import could_be_text
from w2v.formats.stream import LONGEST_ROW

_DESCRIPTIONS = {
    "model": "a model",
    "checkpoint": "an unfinished checkpoint",
    "checkpoint corpus": "the corpus of a checkpoint",
    "corpus": "an encoded corpus",
    "phrases": "phrases",
    "w2v": "bare vectors in w2v's own format",
    "text": "vectors in the text format",
    "binary": "vectors in the binary format",
    "glove": "vectors in the glove format",
    "projector": "a pair of files for the projector",
    "npy": "a matrix of float32",
    "neighbours": "a table of neighbours",
    "classes": "a table of classes",
    "picture": "a plot",
    "report": "a report",
}

_NUMBER = rb"-?\d+(?:\.\d+|(?:\.\d+)?e[-+]\d+)"  # never a bare integer
_CELL = rb'(?:"(?:[^"]|"")*"|[^\n]*)'
_JSON_KEY = rb'\{"key": (?:"(?:[^"\\]|\\.)*"|-?\d+), '
_STARTS = {
    "npy": rb"\x93NUMPY....\{'descr': '<f4', 'fortran_order': False, 'shape': \(\d+, \d+\)",
    "neighbours": rb'key([,\t])rank\1neighbour\1score\n|\[?%b"neighbours": \[' % _JSON_KEY,
    "classes": rb'key([,\t])class\n%b\1"?-?\d"?\n|\[%b"class": -?\d\}' % (_CELL, _JSON_KEY),
    "picture": rb"(?:\x89PNG.{,99}Software\0|<\?xml.{,999}<dc:title>)w2v",
    "report": rb'<!doctype html>.*<canvas [^>]*"A map of the keys',
}


def description(kind: str) -> str:
    """The other kinds are the classes of `w2v.compat.gensim`."""
    return _DESCRIPTIONS.get(kind, f"a saved {kind}")


def holds(path: Path, kind: str) -> bool:
    """For the projector, `path` is the first of the pair."""
    with suppress(OSError, ValueError):  # we write nothing that cannot be read
        start = _start_of(path)
        if kind in _STARTS:
            return bool(re.match(_STARTS[kind], start, re.DOTALL))
        if kind == "projector":
            lines = map(_count_lines, (path, projector.keys_path(path)))
            return _has_rows(start, kind) and len(set(lines)) == 1
        if kind in ("text", "binary", "glove"):
            return _has_rows(start, kind)
    return native_kind(path) == kind


def native_kind(path: Path) -> str | None:
    """Finer than `native.kind_of`, for which a checkpoint is a model, and gensim's is vectors."""
    with suppress(OSError, ValueError), native.blaming(path):
        if contents := native.peek(path):
            if "compat" in contents.metadata:
                return str(contents.metadata["compat"]["class"])
            if contents.metadata.get("run", {}).get("totals"):
                return "checkpoint"
            if contents.kind == "shards" or path.resolve().suffix == ".checkpoint-corpus":
                return "checkpoint corpus"
            return "w2v" if contents.kind == "vectors" else contents.kind
    return None


def _has_rows(start: bytes, format: str) -> bool:
    first, _, rest = start.partition(b"\n")
    if format == "projector":
        row, rows = rb"%b(?:\t%b){%d}\n" % (_NUMBER, _NUMBER, first.count(b"\t")), start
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


def _start_of(path: Path) -> bytes:
    start = bytearray()
    with closing(read_bytes(path)) as blocks:
        while len(start) < LONGEST_ROW and (block := next(blocks, None)):
            start += block
    return bytes(start)


def _count_lines(path: Path) -> int:
    return sum(block.count(b"\n") for block in read_bytes(path))
