"""The limits that Linux's control groups set, as for Docker, Kubernetes, systemd and Slurm."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def most_cores() -> float:
    """The processor time that this process may have, per second."""
    version_1 = "cpu.cfs_quota_us", "cpu.cfs_period_us"
    quotas = [*_limits("cpu", "cpu.max"), *_limits("cpu", *version_1)]
    return min((quota / period for quota, period in quotas), default=math.inf)


def most_memory() -> float:
    sizes = [*_limits("memory", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    return min((size for [size] in sizes), default=math.inf)


def _limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files, for each group that has them. "max" and -1 mean no limit."""
    for folder in _groups(controller):
        with suppress(OSError, ValueError):
            numbers = [int(word) for name in names for word in (folder / name).read_text().split()]
            if min(numbers) > 0:
                yield numbers


def _groups(controller: str) -> Iterator[Path]:
    """This process's, and those above it. Version 1 has a tree for each controller."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text(errors="surrogateescape").splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                tree, own = _GROUPS / (controllers and controller), Path(path.lstrip("/"))
                yield from (tree / each for each in (own, *own.parents))
