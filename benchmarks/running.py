"""What every benchmark needs: its arguments, a clock, a process of its own, and a table."""

import multiprocessing
import os
import resource
import subprocess
import sys
import time
import venv
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

from benchmarks.data import write_corpora

T = TypeVar("T")

Table: TypeAlias = Iterator[Sequence[object]]  # the headings, and then the rows


class Bench(NamedTuple):
    data: Path
    scratch: Path  # a folder that lasts as long as the command
    seeds: range
    threads: Sequence[int]

    def corpus(self, name: str = "whole") -> Path:
        """Or "small". Both are written when one is first asked for."""
        if not (path := self.scratch / name).exists():
            in_new_process(write_corpora, self.data, self.scratch)
        return path

    def environment(self, name: str, *installs: Sequence[str]) -> Path:
        """The Python of a peer's own, after a `pip install` with each of these arguments.

        It is kept for later runs if W2V_PEERS names a folder.
        """
        folder = Path(os.environ.get("W2V_PEERS", self.scratch), name)
        python, log = folder / "bin" / "python", folder / "installed.txt"
        if not python.exists():
            venv.create(folder, with_pip=True)
        log.touch()
        for arguments in installs:
            if (line := " ".join(arguments)) not in log.read_text().splitlines():
                command = [str(python), "-I", "-m", "pip", "install", "-q", *arguments]
                subprocess.run(command, check=True)
                log.write_text(f"{log.read_text()}{line}\n")
        return python


class Suite(NamedTuple):
    """A module's jobs. Those that are asked for run together, in a new process."""

    run: Callable[[Bench, list[str]], None]
    groups: Mapping[str, Mapping[str, str]]  # for each, its jobs and what they measure
    files: Sequence[str] = ()  # of DATA, which are looked for before anything runs

    @property
    def jobs(self) -> list[str]:
        return [job for jobs in self.groups.values() for job in jobs]


def summaries(jobs: Mapping[str, Callable[..., object]]) -> dict[str, str]:
    """The first line of each one's docstring."""
    return {name: (job.__doc__ or "").partition("\n")[0] for name, job in jobs.items()}


def in_new_process(function: Callable[..., T], *arguments: object) -> T:
    """A child starts from its parent's peak memory.

    So a module that measures memory imports nothing large, except within its children.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def jobs_apart(jobs: Mapping[str, Callable[[Bench], Table]]) -> Callable[[Bench, list[str]], None]:
    """A suite's `run`. Each job has a process, or its memory would count in the next one's."""
    return partial(_run_apart, jobs)


def _run_apart(
    jobs: Mapping[str, Callable[[Bench], Table]], bench: Bench, names: list[str]
) -> None:
    for name in names:
        in_new_process(_print_job, jobs[name], bench, name)


def _print_job(job: Callable[[Bench], Table], bench: Bench, name: str) -> None:
    print_table(job(bench), name)


def timed(function: Callable[..., T], *arguments: object) -> tuple[float, T]:
    started = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - started, result


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def print_table(rows: Iterable[Sequence[object]], title: str = "") -> None:
    """In Markdown, each row as it comes. After an empty row, another table starts."""
    if title:
        print(f"### {title}\n")
    is_heading = True
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |" if row else "", flush=True)
        if is_heading:
            print(f"| {' | '.join(['---'] * len(row))} |", flush=True)
        is_heading = not row
    print(flush=True)
