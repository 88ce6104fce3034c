"""Cutting a plain file at white space, so that each part can be read and decoded on its own."""

import codecs
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from w2v._core.text import LONGEST_TOKEN
from w2v._support.packing import BLOCK_SIZE, read_bytes

PART_SIZE = 4 * BLOCK_SIZE  # bytes; longer ones are no faster, and take more memory
ANY_BREAK = re.compile(rb"[\r\n\t ]")

# In these, a byte that looks like a space or a line end is one, whatever came before it.
_SEEKABLE_ENCODINGS = "utf-8", "ascii", "iso8859", "cp125"
_GLANCE = 1 << 12  # bytes


class Part(NamedTuple):
    """All but the first start with a break, so nothing in them is taken for a byte order mark."""

    path: Path
    start: int
    stop: int
    encoding: str
    errors: str
    whole: Callable[[], Iterator[str]]  # reads the file from its start

    def read(self) -> str:
        with self.path.open("rb") as file:
            file.seek(self.start)
            data = file.read(self.stop - self.start)
        try:
            return data.decode(self.encoding, self.errors)
        except UnicodeError:
            check(self.whole())
            raise


def is_seekable(path: Path, encoding: str) -> bool:
    with path.open("rb") as file:
        is_unpacked = file.read(BLOCK_SIZE) == next(read_bytes(path), None)
    return is_unpacked and codecs.lookup(encoding).name.startswith(_SEEKABLE_ENCODINGS)


def check(whole: Iterator[str]) -> None:
    """Only a reader that starts at the start can name the line of a fault."""
    for _ in whole:
        pass


def parts_of(
    path: Path, encoding: str, errors: str, whole: Callable[[], Iterator[str]]
) -> Iterator[Part]:
    next(whole())  # only so that a binary file is refused
    start, size = 0, path.stat().st_size
    with path.open("rb") as file:
        while start < size:
            stop = _next_break(file, start + PART_SIZE, whole)
            yield Part(path, start, stop, encoding, errors, whole)
            start = stop


def _next_break(file: IO[bytes], start: int, whole: Callable[[], Iterator[str]]) -> int:
    """Or a place at or past the end of the file."""
    position = file.seek(start)
    while block := file.read(_GLANCE):
        if found := ANY_BREAK.search(block):
            return position + found.start()
        if position - start <= LONGEST_TOKEN < position - start + len(block):
            check(whole())
        position += len(block)
    return position
