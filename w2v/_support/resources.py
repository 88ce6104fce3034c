"""Memory and disk: refusing work that cannot fit before it starts, and spilling to disk."""

import ctypes
import math
import mmap
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from w2v._support.files import PathLike
from w2v._support.messages import in_units

MOST_IN_MEMORY = 1 << 27  # bytes of a Spool

_MEMBERSHIP, _CONTROL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_LARGER_DISK = "make room, or set the environment variable TMPDIR to a folder on a larger disk"


def memory_limit() -> float:
    """The least of the machine's memory, the container's, and what this process may address."""
    limits = [math.inf, *_control_group_limits()]
    if sys.platform == "win32":
        import psutil

        limits.append(psutil.virtual_memory().total)
    else:
        import resource

        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)  # -1 means none


def _control_group_limits() -> Iterator[int]:
    """As Docker, Kubernetes and Slurm set them, on this process's group or on one above it."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text("utf-8", errors="surrogateescape").splitlines():
            _, controller, path = line.split(":", 2)  # version 2 names no controller
            name = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller)
            group = Path(path.lstrip("/"))
            for folder in (group, *group.parents) if name else ():
                with suppress(OSError, ValueError):  # "max" means no limit
                    yield int((_CONTROL_GROUPS / controller / folder / str(name)).read_bytes())


def check_memory(size: int, purpose: str, remedy: str) -> None:
    if size > (limit := memory_limit()):
        raise MemoryError(
            f"{purpose} needs {in_units(size)} of memory, and this process may have "
            f"{in_units(limit)}; {remedy}"
        )


def return_freed_memory() -> None:
    """glibc keeps what reading has freed, tens of megabytes, and large arrays cannot reuse it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _check_disk(size: float, folder: PathLike, purpose: str, remedy: str) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise OSError(
            f"{purpose} needs about {in_units(size)} in {folder}, which has {in_units(free)} "
            f"free; {remedy}"
        )


def check_space(path: PathLike, *sizes: int) -> None:
    """For files of these sizes, at `path` or beside it."""
    if max(sizes) > (limit := _file_size_limit()):
        raise OSError(
            f"writing {path} needs a file of about {in_units(max(sizes))}, and this process may "
            f"write {in_units(limit)}; raise `ulimit -f`"
        )
    if (folder := Path(os.path.realpath(path)).parent).is_dir():  # or else the writer reports it
        _check_disk(sum(sizes), folder, f"writing {path}", "make room, or choose another disk")


def _file_size_limit() -> float:
    """Python ignores SIGXFSZ, so a write past this limit raises an error."""
    if sys.platform != "win32":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_FSIZE)[0]) != resource.RLIM_INFINITY:
            return limit
    return math.inf


class Spool:
    """An array that is built from its front, and moves to disk if it grows large.

    The file has no name, so it is gone with the array, however the process ends.
    """

    def __init__(self, dtype: DTypeLike, memory_share: float = 1) -> None:
        self._dtype, self._length = np.dtype(dtype), 0
        # It takes no memory until it is written. Unlike a bytearray, it grows without the GIL.
        self._held = np.empty(int(memory_share * MOST_IN_MEMORY) // self._dtype.itemsize, dtype)
        self._file: IO[bytes] | None = None

    def __len__(self) -> int:
        return self._length

    def expect(self, length: float) -> None:
        """Refuse now, if so many items would not fit."""
        if length > len(self._held):
            size = length * self._dtype.itemsize
            _check_disk(size, tempfile.gettempdir(), "the encoded corpus", _LARGER_DISK)

    def append(self, values: NDArray[Any]) -> None:
        start, self._length = self._length, self._length + len(values)
        if self._length <= len(self._held):
            self._held[start : self._length] = values
            return
        try:
            self._file = self._file or tempfile.TemporaryFile(prefix="w2v-")  # noqa: SIM115
            for part in self._held[:start], np.ascontiguousarray(values, self._dtype):
                self._file.write(part.data)
            self._file.flush()
        except OSError as error:
            size = in_units(self._length * self._dtype.itemsize)
            raise type(error)(
                f"the encoded corpus needs more than {size} in {tempfile.gettempdir()}: "
                f"{error.strerror}; {_LARGER_DISK}"
            ) from error
        self._held = np.empty(0, self._dtype)

    def array(self) -> NDArray[Any]:
        """Writable. Nothing can be appended after this."""
        if self._file:
            return np.frombuffer(mmap.mmap(self._file.fileno(), 0), self._dtype)
        self._held.resize(self._length, refcheck=False)
        return self._held

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            with suppress(OSError):  # a write that failed has been reported
                self._file.close()
