"""Long jobs, on the corpus of data.py.

Skip-gram has the settings of the job `skip-gram`, and one seed. Each run is a process of its own,
and is timed from the text file. It has two threads unless the table says otherwise.
"""

import hashlib
import multiprocessing
import os
import re
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.data import CORPUS
from benchmarks.running import Bench, Suite, Table, in_new_process, print_table, summaries, timed

SETTINGS: dict[str, Any] = {"tokenizer": "whitespace", "epochs": 5, "stepsize": 0.025}


def time_and_private_memory(
    work: Callable[..., int], *arguments: object
) -> tuple[float, float, int]:
    """Also what `work` returns."""
    import w2v.models.word2vec  # noqa: F401

    peak, done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.01):
            sizes = re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", Path("/proc/self/status").read_text())
            peak = max(peak, 1024 * sum(map(int, sizes)))

    threading.Thread(target=watch, daemon=True).start()
    seconds, result = timed(work, *arguments)
    done.set()
    return seconds, peak / 1e6, result


def train(corpus: Path, min_count: int) -> int:
    import w2v

    model = w2v.SkipGram(corpus, **SETTINGS, min_count=min_count, threads=2)
    return len(model.train(progress=False).vectors)


def ten_times(corpus: Path) -> Path:
    with (large := corpus.with_name("tenfold")).open("wb") as file:
        for _ in range(10):
            file.write(corpus.read_bytes())
    return large


def tenfold(corpus: Path) -> Table:
    """Time and memory for ten times the text. Linux only.

    The min count is 50 for the long text, so that both have one vocabulary. The short run is made
    before and after the long one, since machines drift. Private memory is `RssAnon` and `RssShmem`.
    It leaves out the mapped file of ids, whose pages the system can drop at any time.
    """
    large = ten_times(corpus)
    yield "Text", "Seconds", "Peak private MB", "Vocabulary"
    for name, path, min_count in ("once", corpus, 5), ("ten times", large, 50), ("once", corpus, 5):
        seconds, megabytes, size = in_new_process(time_and_private_memory, train, path, min_count)
        yield name, f"{seconds:.1f}", f"{megabytes:.0f}", f"{size:,}"


def reading_times(path: Path, counts: Sequence[int], turns: int) -> list[float]:
    import w2v

    def seconds(threads: int) -> float:
        return timed(lambda: w2v.Corpus(path, tokenizer="whitespace", threads=threads))[0]

    seconds(max(counts))
    runs = [list(map(seconds, counts)) for _ in range(turns)]
    return list(map(median, zip(*runs, strict=True)))


def reading(corpus: Path) -> Table:
    """Reading on 1, 2, 4, ... threads, up to all the cores, and at ten times the size.

    It times `Corpus(path)` in a process that has read the file once. A time is the median of five
    turns, or one turn for the long text. Beside these threads, the caller merges their counts.
    """
    counts = [2**power for power in range((os.cpu_count() or 1).bit_length())]
    yield "Text", "Threads", "Seconds", "Speed-up"
    for name, path, turns in ("once", corpus, 5), ("ten times", ten_times(corpus), 1):
        times = in_new_process(reading_times, path, counts, turns)
        for threads, seconds in zip(counts, times, strict=True):
            yield name, threads, f"{seconds:.2f}", f"{times[0] / seconds:.1f}"


def write_tables(corpus: Path, copies: int) -> dict[str, Path]:
    import pandas as pd

    lines = corpus.read_text("utf-8").splitlines() * copies
    frame = pd.DataFrame({"id": range(len(lines)), "text": lines})
    paths = {
        kind: corpus.with_name(f"{copies}.{kind}") for kind in ("txt", "csv", "parquet", "jsonl")
    }
    paths["txt"].write_bytes(corpus.read_bytes() * copies)
    frame.to_csv(paths["csv"], index=False)
    frame.to_parquet(paths["parquet"])
    frame.to_json(paths["jsonl"], orient="records", lines=True)
    return paths


def read(path: Path) -> int:
    import w2v

    return w2v.Corpus(
        path, column=None if path.suffix == ".txt" else "text", threads=2
    ).summary.words_read


def tables(corpus: Path) -> Table:
    """Reading the corpus as a column of a table, and at ten times the size. Linux only.

    pandas writes the tables, with its defaults and a column of ids. The forms take turns, and a
    time is the median of five, with DuckDB's import. Memory is as in `tenfold`.
    """
    yield "Copies", "Form", "Seconds", "Times the plain file's", "Peak private MB", "Words"
    for copies in 1, 10:
        paths = in_new_process(write_tables, corpus, copies)
        turns = [
            [in_new_process(time_and_private_memory, read, p) for p in paths.values()]
            for _ in range(5)
        ]
        medians = [list(map(median, zip(*runs, strict=True))) for runs in zip(*turns, strict=True)]
        for form, (seconds, megabytes, words) in zip(paths, medians, strict=True):
            ratio = seconds / medians[0][0]
            yield copies, form, f"{seconds:.2f}", f"{ratio:.2f}", f"{megabytes:.0f}", f"{words:,}"


def reproducibly(corpus: Path, threads: int, checkpoint: Path | None = None) -> tuple[str, str]:
    import w2v

    started = time.perf_counter()
    model = w2v.SkipGram(corpus, **SETTINGS, threads=threads, reproducible=True)
    model.train(checkpoint=checkpoint, checkpoint_interval=1, progress=False)
    seconds = time.perf_counter() - started
    content = repr(dict(model.word2count)).encode() + model.w0.tobytes() + model.w1.tobytes()
    return f"{seconds:.1f}", hashlib.sha256(content).hexdigest()[:16]


def progress_of(checkpoint: Path) -> float:
    """In epochs."""
    import w2v
    from w2v.models.model import state_of

    model = w2v.load(checkpoint)
    run = state_of(model).run
    return len(model.history) + (run.totals.words_read / model.total_words if run else 0)


def repeat(corpus: Path) -> Table:
    """Whether reproducible runs have the same bits, on any threads and when killed.

    They have 1, 2 and 5 threads. The last saves a checkpoint every second, is killed once that is
    past the first epoch, and is resumed. All four hashes must be equal.
    """
    yield "Run", "Seconds", "SHA-256 of the vocabulary and weights"
    for threads in 1, 2, 5:
        yield f"{threads} threads", *in_new_process(reproducibly, corpus, threads)

    checkpoint = corpus.with_name("checkpoint")
    spawn = multiprocessing.get_context("spawn")
    (doomed := spawn.Process(target=reproducibly, args=(corpus, 2, checkpoint))).start()
    while doomed.is_alive() and not (checkpoint.exists() and progress_of(checkpoint) > 1):
        time.sleep(1)
    doomed.kill()
    doomed.join()
    name = f"killed after {progress_of(checkpoint):.2f} epochs, and resumed on 3 threads"
    yield name, *in_new_process(reproducibly, corpus, 3, checkpoint)


def find_phrases(library: str, corpus: Path, scoring: str) -> tuple[float, int]:
    import gensim.models

    import w2v

    started = time.perf_counter()
    if library == "w2v":
        count = len(w2v.Phrases(corpus, scoring=scoring, tokenizer="whitespace", threads=2))
    else:
        settings = (
            {"scoring": "npmi", "threshold": 0.5} if scoring == "npmi" else {"threshold": 100}
        )
        found = gensim.models.Phrases(gensim.models.word2vec.LineSentence(str(corpus)), **settings)
        count = len(found.export_phrases())
    return time.perf_counter() - started, count


def phrases(corpus: Path) -> Table:
    """Finding phrases, beside gensim.

    It times one pass from the text file to the list of phrases, with thresholds of 100 and 0.5. The
    counts for `word2phrase` differ because gensim scales that score by the size of its vocabulary,
    where word2phrase and w2v scale it by the length of the text.
    """
    yield "Score", "gensim, s", "w2v, s", "Speed-up", "Phrases: gensim, w2v"
    for scoring in "word2phrase", "npmi":
        (theirs, their_count), (ours, our_count) = (
            in_new_process(find_phrases, library, corpus, scoring) for library in ("gensim", "w2v")
        )
        times = f"{theirs:.1f}", f"{ours:.2f}", f"{theirs / ours:.1f}"
        yield scoring, *times, f"{their_count:,}, {our_count:,}"


JOBS = {job.__name__: job for job in (tenfold, reading, tables, repeat, phrases)}


def run_jobs(bench: Bench, names: list[str]) -> None:
    for name in names:
        print_table(JOBS[name](bench.corpus()), name)


SUITE = Suite(run_jobs, {"long-jobs": summaries(JOBS)}, [CORPUS])
