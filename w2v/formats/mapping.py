"""Memory maps of files that another program may write into, as `cp` does.

A map shows the new bytes, and reading past a new end kills the process. So what outlives the
loading of a file is read into memory, or, if it is very large, checked before each use.
"""

import mmap
import os
import weakref
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Array

MOST_READ = 1 << 28  # bytes of one array


class _Map(mmap.mmap):
    """It watches the open file and not its name, so a renaming is no change."""

    _path: Path
    _descriptor: int
    _first_stamp: tuple[int, int]

    def __new__(cls, path: Path) -> Self:
        with path.open("rb") as file:
            mapped = super().__new__(cls, file.fileno(), 0, access=mmap.ACCESS_READ)
            mapped._descriptor = os.dup(file.fileno())
        weakref.finalize(mapped, os.close, mapped._descriptor)
        mapped._path, mapped._first_stamp = path, mapped._stamp()
        return mapped

    def check(self) -> None:
        if self._stamp() != self._first_stamp:
            raise OSError(
                f"{self._path} was changed while it was open; load it again. "
                "To replace a large file that is in use, rename the new one over it, as mv does"
            )

    def bytes_of(self, view: NDArray[Any]) -> bytes:
        """From the file, since a copy from the map would hold the pages of both."""
        with open(self._descriptor, "rb", closefd=False) as file:
            file.seek(view.ctypes.data - np.frombuffer(self, np.uint8).ctypes.data)
            data = file.read(view.nbytes)
        self.check()
        return data

    def _stamp(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns


def map_file(path: Path) -> NDArray[np.uint8]:
    """Read-only."""
    return np.frombuffer(_Map(path), np.uint8)


def in_memory(array: Array) -> Array:
    """A contiguous view of a map as a read-only array of its own; any other array as it is."""
    if (mapped := _map_of(array)) is None:
        return array
    return cast(Array, np.frombuffer(mapped.bytes_of(array), array.dtype).reshape(array.shape))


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
