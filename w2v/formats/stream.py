"""A file of vectors, read once from the front, so that pipes and compressed files work too."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import read_only
from w2v._support.files import PathLike, check_readable
from w2v._support.packing import STANDARD_INPUT, IsNote, display_name, read_bytes
from w2v.formats.mapping import map_file

LONGEST_ROW = 8_000_000  # bytes


class Stream:
    """`data` is what has been read and not yet used."""

    def __init__(self, path: Path, blocks: Iterator[bytes]) -> None:
        self.path, self.name = path, display_name(path)
        self.data = b""
        self._blocks = blocks
        self.read_more()

    def read_more(self) -> bool:
        """False at the end. It doubles `data`, so that a long row is not copied over and over."""
        size = len(self.data)
        while len(self.data) <= 2 * size and (block := next(self._blocks, None)) is not None:
            self.data += block
        return len(self.data) > size

    def extend_row(self, place: str) -> bool:
        """Read more, where `data` is the start of the row at `place`."""
        if len(self.data) > LONGEST_ROW:
            raise ValueError(
                f"{self.name}, {place}: a row may take up to {LONGEST_ROW:,} bytes, and this is "
                "longer; is it a file of vectors?"
            )
        return self.read_more()

    def size_on_disk(self) -> int:
        return self.path.stat().st_size if self.path.is_file() else 0

    def skip(self, size: int) -> None:
        self.data = self.data[size:]

    def __iter__(self) -> Iterator[bytes]:
        yield self.data
        yield from self._blocks

    def whole(self) -> NDArray[np.uint8]:
        """Read-only: a memory map of the file, unless that is packed or a pipe."""
        if self.path.is_file():
            with self.path.open("rb") as file:
                if file.read(10) == self.data[:10]:
                    return map_file(self.path)
        unpacked = bytearray()
        for block in self:
            unpacked += block
        return read_only(np.frombuffer(unpacked, np.uint8))

    def with_lines(self, change: Callable[[bytes], bytes]) -> "Stream":
        """A stream that takes the place of this one, with each line changed."""

        def changed() -> Iterator[bytes]:
            while True:
                *lines, self.data = self.data.split(b"\n")
                yield b"".join(change(line) + b"\n" for line in lines)
                if not self.extend_row("after the last line end"):
                    yield change(self.data)
                    return

        return Stream(self.path, changed())


@contextmanager
def open_stream(path: PathLike, is_note: IsNote | None = None) -> Iterator[Stream]:
    if Path(path) != STANDARD_INPUT:
        check_readable(Path(path))
    with closing(read_bytes(Path(path), is_note)) as blocks:
        yield Stream(Path(path), blocks)
