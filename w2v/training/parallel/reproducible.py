"""Training whose result does not depend on the threads.

A fixed number of replicas of the weights each train a chunk per round, and threads only share the
replicas out. Between rounds, rows are merged by adding up the replicas' changes: the busiest after
every round, and the others after every 2nd, 4th, 8th, ..., so that merging costs little. A cycle
ends with a merge of every row, and only then do the model's weights change.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, Self, TypeAlias

import numpy as np

from w2v._core.merge import DUE, merge_rows
from w2v._core.train import ONE, Trainer
from w2v._support.arrays import Floats, Integers, Values, blocks
from w2v._support.messages import setting
from w2v._support.resources import check_memory
from w2v._support.threads import worker_threads
from w2v.training.epochs import Chunk, Schedule, Totals, Workers
from w2v.training.job import MOST_WORK, TrainingJob
from w2v.training.staleness import is_round_too_long, merge_schedule, typical_rows
from w2v.training.weights import PaddedRows, aligned_zeros, row_bytes

Tasks: TypeAlias = list[Callable[[], Any]]

_MOST_REPLICAS = 8
_BYTES_FOR_REPLICAS = 1 << 32  # a larger model gets fewer, but two at least
_LONGEST_CHUNK, _SHORTEST_CHUNK = 1 << 12, 1 << 9
_FEWEST_WORDS = 1 << 21  # one thread trains an epoch of these in about a second
_FEWEST_KEPT = 1 << 7  # per chunk, after subsampling; with fewer, the merges outweigh the work
_CYCLE = 16  # words per row of the weights, at most; longer is faster, but leaves rare words stale
_SAMPLED_ROWS = 512
_ROWS_FOR_A_THREAD = 256  # fewer are merged before another thread could wake


class Replicas(Workers):
    def __init__(self, job: TrainingJob, trainer: Trainer, count: int, chunk_length: int) -> None:
        self.chunk_length, self._count = chunk_length, count
        self._threads = min(job.settings.threads or 1, count)
        with ThreadPoolExecutor(self._threads) as pool:
            self._inputs, self._outputs = pool.map(
                lambda rows, updates: ReplicatedMatrix(rows, chunk_length * updates, count),
                trainer.matrices,
                job.updates(),
            )
        self._trainers = list(map(trainer.on, self._inputs.copies, self._outputs.copies))
        self._rounds_in_cycle = max(1, _CYCLE * 2 * job.size // (count * chunk_length))
        self._rounds_done, self._cycle = 0, Totals()  # these outlast a pause, so it loses nothing

    @classmethod
    def if_worthwhile(cls, job: TrainingJob, trainer: Trainer) -> Self | None:
        """None where one thread does better. The choice depends on nothing but the job.

        That is for a small corpus; for a vocabulary so small that its rows are busy or dropped; for
        n-grams, which have twenty times the rows to merge; and for documents.
        """
        if job.subwords or job.tags:
            return None
        size = 2 * job.size * row_bytes(job.settings.embedding_dimension)  # as floats
        count = min(max(_BYTES_FOR_REPLICAS // size, 2), _MOST_REPLICAS)
        length, updates = min(_LONGEST_CHUNK, MOST_WORK // job.work_per_word), job.updates()
        while length >= _SHORTEST_CHUNK and any(
            is_round_too_long(each, job.learning_rate, count, length) for each in updates
        ):
            length //= 2
        is_thin = length < _SHORTEST_CHUNK or length * job.centres.sum() < _FEWEST_KEPT
        if is_thin or job.corpus.length < _FEWEST_WORDS:
            return None
        check_memory(
            (count + 2) * size,
            f"{setting('reproducible', True)}, with its {count + 1} copies of the weights,",
            "train on one thread without it, which repeats as well",
        )
        return cls(job, trainer, count, length)

    @contextmanager
    def train(
        self, chunks: Iterator[Chunk], schedule: Schedule, totals: Totals
    ) -> Iterator[threading.Event]:
        with ThreadPoolExecutor(self._threads, thread_name_prefix="w2v") as pool:
            rounds = self._rounds(chunks, schedule, totals, partial(self._share_out, pool))
            with worker_threads(1, lambda: next(rounds, False)) as ended:
                yield ended

    def _share_out(self, pool: ThreadPoolExecutor, tasks: Tasks) -> list[Any]:
        """As pool.map, but this thread works too, and the others are woken only once."""
        waiting, results = enumerate(tasks), [None] * len(tasks)

        def work(_: int) -> None:
            for number, task in waiting:
                results[number] = task()

        others = pool.map(work, range(1, min(self._threads, len(tasks))))
        work(0)
        list(others)
        return results

    def _rounds(
        self,
        chunks: Iterator[Chunk],
        schedule: Schedule,
        totals: Totals,
        share_out: Callable[[Tasks], list[Any]],
    ) -> Iterator[bool]:
        """Yields after each."""
        matrices, per_cycle = (self._inputs, self._outputs), self._count * self._rounds_in_cycle
        while cycle := _dealt(list(islice(chunks, per_cycle)), self._count):
            if not self._rounds_done:
                for matrix, met in matrices, matrices[::-1]:
                    matrix.schedule(schedule.learning_rate(cycle[0][0]), len(cycle), met.spreads())
            for number, dealt in islice(enumerate(cycle, 1), self._rounds_done, None):
                tasks = [
                    partial(_train, trainer, schedule, chunk)
                    for trainer, chunk in zip(self._trainers, dealt, strict=False)
                ]
                # That reads only merged rows, and fills the wait for the last replica.
                *results, (of_inputs, of_outputs) = share_out(
                    [*tasks, lambda: [matrix.main_direction() for matrix in matrices]]
                )
                for result in results:
                    self._cycle.add(result)

                is_last = number == len(cycle)
                due = None if is_last else number
                share_out(
                    self._outputs.merges(due, of_inputs, self._threads)
                    + self._inputs.merges(due, of_outputs, self._threads)
                )
                self._rounds_done = number
                if is_last:
                    totals.add(self._cycle)
                    self._rounds_done, self._cycle = 0, Totals()
                yield True


class ReplicatedMatrix:
    """The replicas' copies of one matrix, and when each row is merged."""

    def __init__(self, result: PaddedRows, updates: Values, replicas: int) -> None:
        """`result` is the model's matrix, and `updates` are per round and replica."""
        rows, stride = result.shape
        self._result, self._base = result, result.copy()
        self.copies = aligned_zeros(replicas * rows, stride, result.dtype).reshape(-1, rows, stride)
        self.copies[:] = result
        self._due = np.empty(rows, DUE)
        self._due["row"] = order = np.argsort(-updates, kind="stable")
        self._updates = np.maximum(replicas * updates[order], 1e-30)
        self._sample = order[typical_rows(self._updates, _SAMPLED_ROWS)]

    def main_direction(self) -> Floats:
        """That of the rows, as often as training meets them."""
        return _main_direction(self._as_floats(self._sample[::8]), 2)[0]

    def spreads(self) -> tuple[float, float]:
        """Their mean square along that direction, and the highest across it."""
        rows = self._as_floats(self._sample)
        direction, along = _main_direction(rows, 2)
        with np.errstate(all="ignore"):
            rest = rows - np.outer(_products(rows, direction), direction)
        return along, _main_direction(rest, 4)[1]

    def schedule(self, rate: float, rounds: int, spreads: tuple[float, float]) -> None:
        """For a cycle of `rounds`, given the spreads of the other matrix. The periods rise."""
        self._periods, self._due["along"], self._due["across"] = merge_schedule(
            self._updates, rate, rounds, len(self.copies), spreads
        )

    def merges(self, round: int | None, direction: Floats, shares: int) -> list[Callable[[], None]]:
        """Tasks that merge the rows due after a round; after the last, None, all are."""
        due, result = self._due, self._result if round is None else None
        if round is not None:
            due = due[: self._periods.searchsorted(round & -round, "right")]
        return [
            partial(merge_rows, self._base, self.copies, result, due[share], direction)
            for share in blocks(len(due), max(_ROWS_FOR_A_THREAD, -(-len(due) // shares)))
        ]

    def _as_floats(self, rows: Integers) -> Floats:
        one = ONE if self._base.dtype == np.int16 else 1
        return np.divide(self._base[rows], one, dtype=np.float32)


def _train(trainer: Trainer, schedule: Schedule, chunk: Chunk) -> Totals:
    plan = schedule.plan(chunk)
    loss, predictions = trainer.train(plan)
    return Totals(chunk.length, plan.survivors, predictions, loss)


def _dealt(chunks: list[Chunk], replicas: int) -> list[list[Chunk]]:
    """Rounds, in which each replica follows its own range of the text, so that subjects differ.

    The step goes by the round, as if the text were in this order.
    """
    count = -(-len(chunks) // replicas)
    rounds, before = [chunks[first::count] for first in range(count)], 0
    for dealt in rounds:
        for replica, chunk in enumerate(dealt):
            dealt[replica] = chunk._replace(words_before=chunks[0].words_before + before)
            before += chunk.length
    return rounds


def _products(rows: Floats, vector: Floats) -> Floats:
    """rows @ vector. BLAS and einsum add up in an order that depends on the machine."""
    return np.asarray((rows * vector).sum(axis=1))


def _main_direction(rows: Floats, iterations: int) -> tuple[Floats, float]:
    """With the mean square along it, by power iteration."""
    direction, length = rows.sum(axis=0), 0.0
    with np.errstate(all="ignore"):  # divergence is reported after the epoch
        for _ in range(iterations):
            direction = _products(rows.T, _products(rows, direction))
            length = np.sqrt(np.square(direction).sum())
            direction /= length or 1
    return direction, float(length) / len(rows)
