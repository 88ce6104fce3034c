"""The job `skip-gram`, with workers of one thread each, on a Ray that is started here.

So no figure comes from a real network. Workers train in floats, and one machine in 16 bits. Where
there are several seeds, each one's figure follows in brackets. data.py explains the scores.
"""

import os
import signal
import statistics
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np

import w2v
from benchmarks.data import ANALOGIES, CORPUS, MEN, score
from benchmarks.running import Bench, Suite, Table, print_table, summaries
from w2v._core.merge import add_changes, take_changes
from w2v._support.arrays import Floats, Values
from w2v.training.cluster import pool
from w2v.training.cluster.connection import connected
from w2v.training.cluster.merge import Changes, Merger, Round, RowAxes, rounds
from w2v.training.cluster.worker import Worker

T = TypeVar("T")

SETTINGS: dict[str, Any] = {"tokenizer": "whitespace", "epochs": 5, "stepsize": 0.025, "threads": 1}


def new_model(
    bench: Bench, workers: int | None, role: type[Worker] = Worker, **settings: Any
) -> w2v.SkipGram:
    cluster = w2v.RayCluster("local", workers) if workers else None
    with patch.object(pool, "Worker", role):
        return w2v.SkipGram(bench.corpus(), cluster=cluster, **SETTINGS | settings)


def figures(values: Sequence[float], digits: int, middle: Callable[[Any], float]) -> str:
    each = ", ".join(f"{value:.{digits}f}" for value in values)
    return f"{middle(values):.{digits}f} ({each})" if len(values) > 1 else each


def quality(bench: Bench) -> Table:
    """Quality on 4 and 16 workers, beside one machine's in as many epochs."""
    yield "Workers", "MEN", "Analogy"
    for workers in None, 4, 16:
        models = (new_model(bench, workers, seed=seed).train() for seed in bench.seeds)
        runs = [score(model.vectors, bench.data) for model in models]
        columns = (figures(column, 3, statistics.mean) for column in zip(*runs, strict=True))
        yield workers or "One machine", *columns


def speed(bench: Bench) -> Table:
    """Speed on one and two workers, beside one thread with no Ray.

    The time is from the text to the weights, less the start of Ray's processes. The table has the
    medians of the seeds' times, and of their speed-ups.
    """
    start, starting = pool.WorkerPool.start, [0.0]

    def timed_start(*arguments: Any) -> None:
        started = time.perf_counter()
        start(*arguments)
        starting[0] += time.perf_counter() - started

    seconds: dict[int | None, list[float]] = {None: [], 1: [], 2: []}
    for seed in bench.seeds:  # in turns, so that a slow spell hits all alike
        for workers, times in seconds.items():
            starting[0], started = 0, time.perf_counter()
            with patch.object(pool.WorkerPool, "start", timed_start):
                new_model(bench, workers, seed=seed).train()
            times.append(time.perf_counter() - started - starting[0])
    yield "Workers", "Seconds", "Speed-up over one worker"
    for workers, times in seconds.items():
        ratios = [one / these for one, these in zip(seconds[1], times, strict=True)]
        columns = figures(times, 1, statistics.median), figures(ratios, 2, statistics.median)
        yield workers or "One thread, no Ray", *columns


def kill(bench: Bench) -> Table:
    """Whether a run that loses a worker ends with the same bits, and how late.

    One of four is killed half way through the third epoch. The seconds are those of the epochs.
    """

    def run(is_killed: bool) -> w2v.SkipGram:
        model = new_model(bench, 4)
        workers = model._pool
        assert workers
        _, process = workers.ask("whereabouts")[1]

        def after_epoch(model: w2v.SkipGram, epoch: int) -> None:
            if is_killed and epoch == 2:
                delay = model.history[-1].seconds / 2
                threading.Timer(delay, os.kill, (process, signal.SIGKILL)).start()

        return model.train(callback=after_epoch)

    yield "Run", "Words read", "Words trained", "MEN", "Analogy", "Seconds", "Same bits"
    calm, hit = run(False), run(True)
    for name, model in ("Undisturbed", calm), ("A worker killed in the third epoch", hit):
        history = model.history
        yield (
            name,
            f"{sum(epoch.words_read for epoch in history):,}",
            f"{sum(epoch.words_trained for epoch in history):,}",
            *(f"{each:.3f}" for each in score(model.vectors, bench.data)),
            f"{sum(epoch.seconds for epoch in history):.1f}",
            np.array_equal(model.w0, calm.w0) and np.array_equal(model.w1, calm.w1),
        )


def mean(changes: Floats) -> Floats:
    """Like the next, from (workers, rows, d). This is over those that changed each row."""
    return np.asarray(changes.sum(axis=0) / changes.any(axis=2).sum(axis=0)[:, None], np.float32)


def adasum(changes: Floats) -> Floats:
    if len(changes) == 1:
        return np.asarray(changes[0])
    a, b = map(adasum, np.array_split(changes, 2))
    ab, aa, bb = (np.einsum("ij,ij->i", *pair)[:, None] for pair in ((a, b), (a, a), (b, b)))
    return np.asarray((1 - ab / (2 * aa + 1e-30)) * a + (1 - ab / (2 * bb + 1e-30)) * b)


def merging_by(combine: Callable[[Floats], Floats]) -> type[Worker]:
    class RowByRow(Merger):
        def __init__(self) -> None: ...

        def merge(self, changes: Sequence[Changes], efforts: Values, met: RowAxes) -> Changes:
            rows = np.unique(np.concatenate([each.rows for each in changes]))
            dense = np.zeros((len(changes), len(rows), len(met.directions)), np.float32)
            for matrix, each in zip(dense, changes, strict=True):
                add_changes(matrix, None, rows.searchsorted(each.rows).astype("u4"), each.values)
            kept, values = take_changes(combine(dense), None, dense.shape[2])
            return Changes(rows[kept], values)

    class Rival(Worker):
        def prepare(self, *arguments: Any) -> None:
            super().prepare(*arguments)
            self._mergers = [RowByRow(), RowByRow()]

    return Rival


def damping_by(share: float) -> type[Worker]:
    """As if a step mended this share of the error, times its size, in every direction."""

    class Rival(Worker):
        def merge(self, *arguments: Any) -> Any:
            ones = np.ones(self._job.settings.embedding_dimension)
            slope = self._job.losses[0].slope
            alike = RowAxes(np.diag(ones).astype(np.float32), ones * share / slope)
            with patch.object(RowAxes, "of", lambda _: alike):
                return super().merge(*arguments)

    return Rival


def merges(bench: Bench) -> Table:
    """Quality with other ways to merge the workers' changes.

    Each has one seed. The last row is w2v's own merge, and the others exist only here.
    """

    def cell(role: type[Worker], workers: int) -> str:
        try:
            vectors = new_model(bench, workers, role).train().vectors
        except RuntimeError as error:
            if "diverged" not in str(error):
                raise
            return "diverges"
        return "{:.3f}, {:.3f}".format(*score(vectors, bench.data))

    yield "Merge", "4 workers: MEN, analogy", "16 workers"
    for name, role in {
        "Sum": merging_by(lambda changes: changes.sum(axis=0)),
        "Mean of the workers that changed the row": merging_by(mean),
        "Adasum, by row": merging_by(adasum),
        "Damped alike in all directions, by 0.05": damping_by(0.05),
        "The same, by 0.01": damping_by(0.01),
        "Damped along each axis": Worker,
    }.items():
        yield name, cell(role, 4), cell(role, 16)


class Metered(Worker):
    def prepare(self, *arguments: Any) -> None:
        super().prepare(*arguments)
        self.meter: Counter[str] = Counter()
        run = self._loop.run
        vars(self._loop)["run"] = lambda *a, **k: self.timed("training", lambda: run(*a, **k))

    def timed(self, name: str, work: Callable[[], T]) -> T:
        started = time.perf_counter_ns()
        result = work()
        self.meter[name] += time.perf_counter_ns() - started
        return result

    def train(self, attempt: int, round: Round, *merged: Any) -> Any:
        self.meter["words"] += round.stops[self._number] - round.starts[self._number]
        self.meter["rounds"] += 1
        result: Any = self.timed("train", lambda: Worker.train(self, attempt, round, *merged))
        self.meter["bytes"] += sum(a.nbytes for share in result[1:] for c in share for a in c)
        return result

    def merge(self, *arguments: Any) -> Any:
        return self.timed("merge", lambda: Worker.merge(self, *arguments))

    def reading(self) -> Counter[str]:
        return self.meter


def costs(bench: Bench) -> Table:
    """A worker's rates, and what they would come to on a large job.

    The first table is measured, on one of two workers at 300 dimensions. The second is a
    projection. For T words (epochs x corpus) and P weights (2 x vocabulary x dimension) on N nodes:

        seconds = T / (N x words a second on a node)
                + rounds x P x (seconds a weight to exchange + 4 x (N - 1) / N / bytes a second)

    It carries the rates to 100 billion words, 5 epochs and 3 million distinct words. It assumes
    that training scales evenly to 16 cores a node, that those cores find and merge changes 4 times
    as fast as one, and that every row changes in every round. It leaves out reading, and the slower
    memory of so large a model.
    """
    dimension, meter = 300, Counter[str]()
    model = new_model(bench, 2, Metered, embedding_dimension=dimension)

    def after_epoch(model: w2v.SkipGram, epoch: int) -> None:
        if epoch == model.settings.epochs and (workers := model._pool):
            meter.update(workers.ask("reading")[0])

    seconds = sum(epoch.seconds for epoch in model.train(callback=after_epoch).history)
    values = meter["rounds"] * 2 * model.vocab_size * dimension
    words_a_second = meter["words"] / meter["training"] * 1e9
    finding, merging = (meter["train"] - meter["training"]) / values, meter["merge"] / values
    rest = (seconds * 1e9 - meter["train"] - meter["merge"]) / values
    yield "Measured, for one worker of one thread", ""
    yield "Training", f"{words_a_second / 1e6:.2f}M words/s"
    yield "Changes sent in a round", f"{meter['bytes'] / values:.2f} bytes a weight"
    yield "Finding changes, and taking them in", f"{finding:.2f} ns a weight, each round"
    yield "Merging", f"{merging:.2f} ns"
    yield "Ray's copies, and waiting for the other worker", f"{rest:.2f} ns"

    words, vocabulary, epochs, cores, cores_for_memory = 100 * 10**9, 3 * 10**6, 5, 16, 4
    weights = 2 * vocabulary * dimension
    yield ()
    yield "Nodes", "Gb/s", "Rounds", "Minutes: training", "Merges", "Network", "All", "Speed-up"
    alone = epochs * words / (words_a_second * cores)
    yield 1, "", "", f"{alone / 60:.0f}", "", "", f"{alone / 60:.0f}", 1
    for nodes, gigabits in (4, 25), (32, 1), (32, 10), (32, 25), (32, 100):
        count = sum(1 for _ in rounds([words // nodes] * nodes, vocabulary, epochs, 0, 0))
        merge = count * weights * ((finding + merging) / cores_for_memory + rest) / 1e9
        network = count * 2 * (2 * weights) * (nodes - 1) / nodes * 8 / (gigabits * 1e9)
        parts = alone / nodes, merge, network
        minutes = (f"{part / 60:.0f}" for part in (*parts, sum(parts)))
        yield nodes, gigabits, count, *minutes, f"{alone / sum(parts):.1f}"


JOBS = {f"cluster-{job.__name__}": job for job in (quality, speed, kill, merges, costs)}


def run_jobs(bench: Bench, names: list[str]) -> None:
    bench.corpus()  # before any clock starts
    with connected("local"):
        for name in names:
            print_table(JOBS[name](bench), name)


SUITE = Suite(run_jobs, {"cluster": summaries(JOBS)}, [CORPUS, MEN, ANALOGIES])
