"""Reading, writing and searching vectors beside gensim, and the time that w2v takes to start.

There are 100,000 random vectors of 300 dimensions, so only `start-up` uses DATA. gensim writes the
files that both libraries read, which are then in the page cache. Each run is a process of its own,
the libraries take turns, and the table has the medians of `--seeds` runs. Importing is not timed,
nor is reading the vectors that are to be written or searched.

- w2v's writes include an `fsync`, and gensim's do not.
- `batch` is a loop over gensim's `most_similar`, against one call of w2v's `neighbours`.
- `query` is the median of 300 calls of `most_similar`, and `first-query` is the first call alone.
- `open` maps each library's own file into memory, and fetches one vector.

Agreement is that of the last two runs. For files, both must read or write the same values. For
queries, it counts the places in the lists of ten at which both have the same key, and gives the
largest gap between their cosines at any place, and the peak memory of w2v's process.
"""

import os
import statistics
import subprocess
import sys
import zlib
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.running import (
    Bench,
    Suite,
    Table,
    in_new_process,
    peak_megabytes,
    print_table,
    summaries,
    timed,
)

ROWS, MANY_ROWS, DIMENSION, QUERIES, SINGLE_QUERIES = 100_000, 1_000_000, 300, 10_000, 300
MATRIX_MEGABYTES = ROWS * DIMENSION * 4 / 1e6
IMPORTS_PER_SEED = 7

BESIDE_GENSIM = {
    "read-text": "Reading word2vec's text format, beside gensim.",
    "write-text": "Writing it.",
    "read-binary": "Reading word2vec's binary format, beside gensim.",
    "write-binary": "Writing it.",
    "batch": "The ten nearest to each of 10,000 keys, beside gensim.",
    "query": "The ten nearest to one key, beside gensim.",
    "first-query": "The same, just after loading.",
    "open": "Opening each library's own file of a million keys.",
}


class Gensim:
    suffix = ".kv"

    def __init__(self) -> None:
        from gensim.models import KeyedVectors

        self.kind = KeyedVectors

    def read(self, path: Path) -> Any:
        if path.suffix == self.suffix:
            return self.kind.load(str(path), mmap="r")
        return self.kind.load_word2vec_format(path, binary=path.suffix == ".bin")

    def write(self, vectors: Any, path: Path) -> None:
        vectors.save_word2vec_format(str(path), binary=path.suffix == ".bin")

    def contents(self, vectors: Any) -> tuple[Any, Any]:
        return vectors.index_to_key, vectors.vectors

    def search(self, vectors: Any, keys: list[str]) -> list[list[tuple[Any, float]]]:
        return [vectors.most_similar(key) for key in keys]


class W2v:
    suffix = ".w2v"

    def __init__(self) -> None:
        from w2v import Vectors

        self.kind = Vectors

    def read(self, path: Path) -> Any:
        return self.kind.load(path)

    def write(self, vectors: Any, path: Path) -> None:
        vectors.save(path)

    def contents(self, vectors: Any) -> tuple[Any, Any]:
        return vectors.keys, vectors.matrix

    def search(self, vectors: Any, keys: list[str]) -> list[list[tuple[Any, float]]]:
        rows, scores = (array.tolist() for array in vectors.neighbours(keys))
        return [
            [(vectors.keys[row], score) for row, score in zip(*found, strict=True)]
            for found in zip(rows, scores, strict=True)
        ]


class Run(NamedTuple):
    seconds: float
    result: Any  # what the two libraries must agree on
    peak_megabytes: float


def checksum(keys: Any, matrix: Any) -> int:
    return zlib.crc32(matrix, zlib.crc32(" ".join(keys).encode()))


def run_job(job: str, library_class: type[Gensim | W2v], folder: Path) -> Run:
    library = library_class()
    result: Any
    suffix = ".txt" if job.endswith("text") else ".bin"
    if job.startswith("read"):
        seconds, vectors = timed(library.read, folder / f"given{suffix}")
        result = checksum(*library.contents(vectors))
    elif job == "open":
        path = folder / f"many{library.suffix}"
        seconds, result = timed(lambda: library.read(path)["word999"].tolist())
    else:
        vectors = library.read(folder / "given.bin")
        keys = [f"word{row}" for row in range(0, ROWS, ROWS // QUERIES)]
        if job.startswith("write"):
            seconds, _ = timed(library.write, vectors, written := folder / f"written{suffix}")
            result = checksum(*W2v().contents(W2v().read(written)))
            written.unlink()
        elif job == "batch":
            seconds, result = timed(library.search, vectors, keys)
        else:
            asked = keys[: 1 if job == "first-query" else SINGLE_QUERIES]
            times, result = zip(*(timed(vectors.most_similar, key) for key in asked), strict=True)
            seconds = statistics.median(times)
    return Run(seconds, result, peak_megabytes())


def prepare(folder: Path, jobs: list[str]) -> None:
    import numpy as np

    def with_rows(size: int) -> Any:
        vectors = Gensim().kind(DIMENSION)
        matrix = np.random.default_rng(0).standard_normal((size, DIMENSION), np.float32) / 5
        vectors.add_vectors([f"word{row}" for row in range(size)], matrix)
        vectors.allocate_vecattrs(["count"], [np.int64])
        return vectors

    for suffix in [".bin", ".txt"] if "read-text" in jobs else [".bin"]:
        Gensim().write(with_rows(ROWS), folder / f"given{suffix}")
    if "open" in jobs:
        many = with_rows(MANY_ROWS)
        many.save(str(folder / "many.kv"))
        ours = W2v().kind(many.index_to_key, many.vectors, many.expandos["count"])
        ours.save(folder / "many.w2v")


def agreement(job: str, theirs: Run, ours: Run) -> str:
    if job not in ("batch", "query", "first-query"):
        return "same values" if theirs.result == ours.result else "DIFFERENT VALUES"
    pairs = [
        (a, b)
        for answers in zip(theirs.result, ours.result, strict=True)
        for a, b in zip(*answers, strict=True)
    ]
    same, gap = sum(a[0] == b[0] for a, b in pairs), max(abs(a[1] - b[1]) for a, b in pairs)
    memory = f"; {ours.peak_megabytes - MATRIX_MEGABYTES:.0f} MB beyond the matrix"
    return f"{same:,} of {len(pairs):,} places alike, cosines within {gap:.0e}{memory}"


def beside_gensim(bench: Bench, jobs: list[str]) -> Table:
    yield "Job", "gensim, s", "w2v, s", "Speed-up", "Agreement"
    in_new_process(prepare, bench.scratch, jobs)
    for job in jobs:
        runs = [  # in turns, so that a slow spell hits both alike
            [in_new_process(run_job, job, library, bench.scratch) for library in (Gensim, W2v)]
            for _ in bench.seeds
        ]
        theirs, ours = (statistics.median(pair[n].seconds for pair in runs) for n in (0, 1))
        yield job, f"{theirs:.3g}", f"{ours:.3g}", f"{theirs / ours:.2f}", agreement(job, *runs[-1])


def imports(bench: Bench) -> Table:
    """Importing w2v, beside NumPy.

    Each statement is timed within a new Python, in turns. The table has the medians of seven runs
    for each of `--seeds`.
    """
    statements = "import numpy", "import w2v", "from w2v import Vectors", "from w2v import *"
    code = "import time; t = time.perf_counter(); {}; print(time.perf_counter() - t)"
    commands = [[sys.executable, "-c", code.format(statement)] for statement in statements]
    repeats = IMPORTS_PER_SEED * len(bench.seeds)
    runs = [[float(subprocess.check_output(c)) for c in commands] for _ in range(repeats)]
    times = [statistics.median(column) for column in zip(*runs, strict=True)]
    yield "Statement", "Seconds", "Against NumPy's"
    for statement, seconds in zip(statements, times, strict=True):
        yield f"`{statement}`", f"{seconds:.3f}", f"{seconds / times[0]:.2f}"


def start_up(bench: Bench) -> Table:
    """The `w2v` command from start to end, beside a Python that only imports NumPy.

    The query is on the default model of the corpus. The commands take turns, with their bytecode
    and the model cached, and the table has the medians of seven runs for each of `--seeds`.
    """
    program, model = str(Path(sys.executable).with_name("w2v")), str(bench.scratch / "start.w2v")
    cached = {name: os.environ[name] for name in os.environ.keys() - {"PYTHONDONTWRITEBYTECODE"}}
    run = partial(subprocess.run, check=True, capture_output=True, env=cached)
    run([program, "train", str(bench.corpus()), "-o", model])
    commands = {
        'python -c "import numpy"': [sys.executable, "-c", "import numpy"],
        "w2v --help": [program, "--help"],
        "w2v similar MODEL king": [program, "similar", model, "king"],
    }
    repeats = 1 + IMPORTS_PER_SEED * len(bench.seeds)
    _, *runs = [[timed(run, each)[0] for each in commands.values()] for _ in range(repeats)]
    times = [statistics.median(column) for column in zip(*runs, strict=True)]
    yield "Command", "Seconds", "Against NumPy's"
    for command, seconds in zip(commands, times, strict=True):
        yield f"`{command}`", f"{seconds:.3f}", f"{seconds / times[0]:.2f}"


def run_jobs(bench: Bench, names: list[str]) -> None:
    if jobs := [name for name in names if name in BESIDE_GENSIM]:
        print_table(beside_gensim(bench, jobs))
    for name in filter(STARTING.__contains__, names):
        print_table(STARTING[name](bench), name)


STARTING = {"imports": imports, "start-up": start_up}
SUITE = Suite(run_jobs, {"vectors": BESIDE_GENSIM | summaries(STARTING)})
