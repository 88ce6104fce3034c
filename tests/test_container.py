"""The default thread count, and the memory that may be used, follow what the process is allowed."""

import os

import pytest

import w2v
from tests.corpora import two_topics
from w2v._support import container
from w2v._support.room import memory_limit

V1 = "5:memory:/docker/1f\n4:cpuset:/\n3:cpu,cpuacct:/docker/1f\n0::/"


@pytest.fixture
def confine(monkeypatch, tmp_path):
    """Call it with the process's groups, and their files. It may run on 12 cores."""

    def arrange(membership, files):
        for name, text in (files | ({"own": membership} if membership else {})).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr(container, "_MEMBERSHIP", tmp_path / "own")
        monkeypatch.setattr(container, "_GROUPS", tmp_path)
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(12), raising=False)

    return arrange


@pytest.mark.parametrize(
    ("membership", "files", "threads"),
    [
        (None, {}, 12),
        ("0::/", {"cpu.max": "max 100000"}, 12),
        ("0::/", {"cpu.max": "6400000 100000"}, 12),
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "1000 100000"}, 1),
        ("0::/a/b:c", {"a/cpu.max": "40 10", "a/b:c/cpu.max": "80 10", "d/cpu.max": "1 10"}, 4),
        (V1, {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 12),
        (V1, {"cpu/cpu.cfs_quota_us": 200000, "cpu/cpu.cfs_period_us": 100000}, 2),
    ],
)
def test_default_threads(confine, membership, files, threads):
    confine(membership, files)
    assert w2v.SkipGram(two_topics(10)).settings.threads == threads


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/job/step", {"job/memory.max": 10**8, "job/step/memory.max": "max"}),
        (V1, {"memory/memory.limit_in_bytes": 10**8}),
    ],
)
def test_memory(confine, membership, files):
    confine(membership, files)
    assert memory_limit() == 10**8
