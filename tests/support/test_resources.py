"""The memory and the disk that may be used follow what the process is allowed."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from tests.limits import files_limited
from w2v._support import resources

V1 = "5:memory:/docker/1f\n4:cpuset:/\n3:cpu,cpuacct:/docker/1f\n0::/"


@pytest.fixture
def confine(monkeypatch, tmp_path):
    """Call it with the process's control groups, and their files."""

    def arrange(membership, files):
        for name, text in (files | ({"own": membership} if membership else {})).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr(resources, "_MEMBERSHIP", tmp_path / "own")
        monkeypatch.setattr(resources, "_CONTROL_GROUPS", tmp_path)

    return arrange


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/job/step", {"job/memory.max": 10**8, "job/step/memory.max": "max"}),
        ("0::/a/b:c", {"a/memory.max": 10**9, "a/b:c/memory.max": 10**8, "d/memory.max": 1}),
        (V1, {"memory/memory.limit_in_bytes": 10**8}),
    ],
)
def test_memory_is_that_of_the_tightest_group(confine, membership, files):
    confine(membership, files)
    assert resources.memory_limit() == 10**8
    resources.check_memory(10**8, "this", "do less")
    with pytest.raises(MemoryError, match=r"this needs 200.0 MB .* may have 100.0 MB; do less"):
        resources.check_memory(2 * 10**8, "this", "do less")


@pytest.mark.parametrize("membership", [None, "0::/"])
def test_with_no_limit_memory_is_the_machines(confine, membership):
    confine(membership, {"memory.max": "max"})
    assert 10**8 < resources.memory_limit() < 2**50


@pytest.mark.unix
def test_files_must_fit_the_disk_together_and_the_limit_each(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5000))
    with files_limited(3000):
        resources.check_space(tmp_path / "file", 3000, 2000)
        with pytest.raises(OSError, match=r"about 6.0 kB in .* has 5.0 kB free"):
            resources.check_space(tmp_path / "file", 3000, 3000)
        with pytest.raises(OSError, match="raise `ulimit -f`"):
            resources.check_space(tmp_path / "file", 3001)


def test_a_spool_keeps_its_order_as_it_moves_to_disk(monkeypatch):
    monkeypatch.setattr(resources, "MOST_IN_MEMORY", 50)
    with resources.Spool(np.uint32) as spool:
        for part in np.split(np.arange(100), 20):
            spool.append(part)
        assert (len(spool), spool.array().tolist()) == (100, list(range(100)))
