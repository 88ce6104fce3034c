"""A file of vectors: read once from the front, so that pipes work too, or else mapped.

Another program may write into a mapped file, as `cp` does. The map then shows the new bytes, and
reading past a new end kills the process. So what outlives the loading of a file is read into
memory, or, if it is very large, checked before each use.
"""

import codecs
import mmap
import os
import re
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Array, read_only
from w2v._support.files import PathLike, display_name, open_to_map
from w2v._support.streams import IsNote, is_plain_file, read_bytes

LONGEST_ROW = 8_000_000  # bytes
MOST_READ = 1 << 28  # bytes of one array

_OTHER_FILES = {
    rb"\x80[\2-\5]": (
        "a pickle, such as gensim's own format, and opening one can run code; "
        "if you trust it, run: w2v convert --from gensim FILE OUTPUT.w2v, or --from pickle if it "
        "holds w2v's own objects"
    ),
    rb"\x93NUMPY": "a NumPy array, which has no keys; use Vectors(keys, numpy.load(path))",
    rb".{257}ustar[\0 ]": "a tar archive; unpack it",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file itself with git lfs pull",
    rb"(\d+ ){6}[^\s\d]+ [^\s\d]+\r?\n0 ": (
        "a floret table, whose rows are hash buckets and not words; "
        "open the .vec file that was written beside it"
    ),
}


class Stream:
    """`data` is what has been read and not yet used. A UTF-8 byte order mark is skipped."""

    def __init__(self, path: Path, blocks: Iterator[bytes]) -> None:
        self.path, self.name = path, display_name(path)
        self.data = b""
        self._blocks = blocks
        self.read_more()
        self.data = self.data.removeprefix(codecs.BOM_UTF8)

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
        if is_plain_file(self.path):
            return np.frombuffer(_Map(self.path), np.uint8)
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

    def refuse_other_files(self) -> None:
        for signature, description in _OTHER_FILES.items():
            if re.match(signature, self.data, re.DOTALL):
                raise ValueError(f"{self.name} is {description}")

    def refuse_utf16(self, advice: str) -> None:
        """For the readers that parse bytes, and so have no decoder to fail."""
        if self.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise ValueError(f"{self.name} is UTF-16 text; {advice}")


@contextmanager
def open_stream(path: PathLike, is_note: IsNote | None = None) -> Iterator[Stream]:
    with closing(read_bytes(Path(path), is_note)) as blocks:
        yield Stream(Path(path), blocks)


class _Map(mmap.mmap):
    """It watches the open file and not its name, so a renaming is no change."""

    _path: Path
    _descriptor: int
    _first_fingerprint: tuple[int, int]

    def __new__(cls, path: Path) -> Self:
        with open(open_to_map(path), "rb") as file:
            self = super().__new__(cls, file.fileno(), 0, access=mmap.ACCESS_READ)
            self._descriptor = os.dup(file.fileno())
        weakref.finalize(self, os.close, self._descriptor)
        self._path, self._first_fingerprint = path, self._fingerprint()
        return self

    def check(self) -> None:
        if self._fingerprint() != self._first_fingerprint:
            raise OSError(
                f"{self._path} was changed while it was open; load it again. "
                "To replace a large file that is in use, rename the new one over it, as mv does"
            )

    def copy_of(self, view: NDArray[Any]) -> NDArray[Any]:
        """From the file, since a copy from the map would hold the pages of both."""
        data = np.empty(view.nbytes, np.uint8)  # unlike bytes, it gets huge pages
        with open(self._descriptor, "rb", closefd=False) as file:
            file.seek(view.ctypes.data - np.frombuffer(self, np.uint8).ctypes.data)
            file.readinto(data.data)
        self.check()
        return np.frombuffer(data.data.toreadonly(), view.dtype).reshape(view.shape)

    def _fingerprint(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns


def in_memory(array: Array) -> Array:
    """A contiguous view of a map as a read-only array of its own; any other array as it is."""
    if (mapped := _map_of(array)) is None:
        return array
    return cast(Array, mapped.copy_of(array))


def in_memory_unless_large(array: Array) -> Array:
    """Whoever keeps the result calls `check_unchanged` before each use."""
    return array if array.nbytes > MOST_READ else in_memory(array)


def check_unchanged(array: NDArray[Any]) -> None:
    """An OSError if this is a view of a file that has been written to since it was opened."""
    if (mapped := _map_of(array)) is not None:
        mapped.check()


def _map_of(array: NDArray[Any]) -> _Map | None:
    owner: object = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    return owner.obj if isinstance(owner, memoryview) and isinstance(owner.obj, _Map) else None
