"""Room in memory and on disk: above all, refusing work that cannot fit before it starts."""

import ctypes
import math
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from w2v._support.container import most_memory
from w2v._support.files import PathLike


def in_units(size: float) -> str:
    """
    >>> in_units(2_340_000_000)
    '2.3 GB'
    """
    power = min(int(math.log10(max(size, 1000))) // 3, 4)
    return f"{size / 1000**power:,.1f} {' kMGT'[power]}B"


def memory_limit() -> float:
    """The least of the machine's memory, the container's, and what this process may address."""
    limits = [most_memory()]
    with suppress(ImportError):
        import resource

        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)  # -1 means none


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


def check_disk(size: float, folder: PathLike, purpose: str, remedy: str) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise OSError(
            f"{purpose} needs about {in_units(size)} in {folder}, which has {in_units(free)} "
            f"free; {remedy}"
        )


def check_room(path: PathLike, *sizes: int) -> None:
    """For files of these sizes, at `path` or beside it."""
    if max(sizes) > (limit := _file_size_limit()):
        raise OSError(
            f"writing {path} needs a file of about {in_units(max(sizes))}, and this process may "
            f"write {in_units(limit)}; raise `ulimit -f`"
        )
    if (folder := Path(os.path.realpath(path)).parent).is_dir():  # or else the writer reports it
        check_disk(sum(sizes), folder, f"writing {path}", "make room, or choose another disk")


def _file_size_limit() -> float:
    """Python ignores SIGXFSZ, so a write past this limit raises an error."""
    with suppress(ImportError):
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_FSIZE)[0]) != resource.RLIM_INFINITY:
            return limit
    return math.inf
