"""An array that is built from its front, and moves to disk if it grows large."""

import mmap
import tempfile
from contextlib import suppress
from typing import IO, Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from w2v._support.room import check_disk, in_units

MOST_IN_MEMORY = 1 << 27  # bytes

_REMEDY = "make room, or set the environment variable TMPDIR to a folder on a larger disk"


class Spool:
    """The file has no name, so it is gone with the array, however the process ends."""

    def __init__(self, dtype: DTypeLike, memory_share: float = 1) -> None:
        self._dtype = np.dtype(dtype)
        self._most_in_memory = memory_share * MOST_IN_MEMORY
        self._held, self._size = bytearray(), 0
        self._file: IO[bytes] | None = None

    def __len__(self) -> int:
        return self._size // self._dtype.itemsize

    def expect(self, length: float) -> None:
        """Refuse now, if so many items would not fit."""
        if (size := length * self._dtype.itemsize) > self._most_in_memory:
            check_disk(size, tempfile.gettempdir(), "the encoded corpus", _REMEDY)

    def append(self, values: NDArray[Any]) -> None:
        self._held += np.ascontiguousarray(values, self._dtype).data
        self._size += len(values) * self._dtype.itemsize
        if self._size <= self._most_in_memory:
            return
        try:
            self._file = self._file or tempfile.TemporaryFile(prefix="w2v-")  # noqa: SIM115
            self._file.write(self._held)
            self._file.flush()
        except OSError as error:
            raise type(error)(
                f"the encoded corpus needs more than {in_units(self._size)} in "
                f"{tempfile.gettempdir()}: {error.strerror}; {_REMEDY}"
            ) from error
        self._held.clear()

    def array(self) -> NDArray[Any]:
        """Writable. Nothing can be appended after this."""
        memory = mmap.mmap(self._file.fileno(), 0) if self._file else self._held
        return np.frombuffer(memory, self._dtype)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            with suppress(OSError):  # a write that failed has been reported
                self._file.close()
