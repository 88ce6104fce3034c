"""Training whose result does not depend on the threads.

A fixed number of lanes each train their own copy of the weights, a chunk per round, and threads
only share the lanes out. Between rounds, rows are merged by adding up the lanes' changes.

A row is merged before those changes are large enough to overshoot together: the busiest after every
round, and the others after every 2nd, 4th, 8th, ..., so that merging costs little. A cycle ends
with a merge of every row, and only then do the model's weights change.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, Self, TypeAlias

from w2v._core import train as core
from w2v._support.room import check_memory
from w2v._support.threads import workers
from w2v.training.chunks import MOST_WORK, Chunk, Planner
from w2v.training.copies import LEAST_ACROSS, Copies
from w2v.training.epochs import Totals
from w2v.training.loads import Loads
from w2v.training.settings import Settings
from w2v.training.weights import row_bytes

Tasks: TypeAlias = list[Callable[[], Any]]

_MOST_LANES = 8
_BYTES_FOR_LANES = 1 << 32  # a larger model gets fewer, but two at least
_LONGEST_SPAN, _SHORTEST_SPAN = 1 << 12, 1 << 9
_FEWEST_WORDS = 1 << 21  # one thread trains an epoch of these in about a second
_FEWEST_KEPT = 1 << 7  # per chunk, after subsampling; with fewer, the merges outweigh the work
_CYCLE = 16  # words per row of the weights, at most; longer is faster, but leaves rare words stale
_MOST_LOAD_SCALED = 0.4  # rounds are shortened until no more of it falls on rows that are too busy


class Lanes:
    def __init__(
        self,
        trainer: core.Trainer,
        loads: tuple[Loads, Loads],
        count: int,
        span: int,
        threads: int,
    ) -> None:
        self.span, self._count = span, count
        self._threads = min(threads, count)
        with ThreadPoolExecutor(self._threads) as pool:
            self._inputs, self._outputs = pool.map(
                lambda rows, load: Copies(rows, span * load, count), trainer.matrices, loads
            )
        self._trainers = list(map(trainer.on, self._inputs.copies, self._outputs.copies))
        self._rounds_in_cycle = max(1, _CYCLE * sum(map(len, loads)) // (count * span))
        self._rounds_done, self._cycle = 0, Totals()  # these outlast a pause, so it loses nothing

    @classmethod
    def if_worthwhile(
        cls,
        trainer: core.Trainer,
        loads: tuple[Loads, Loads],
        settings: Settings,
        words: int,
        share_kept: float,
        work_per_word: int,
    ) -> Self | None:
        """None for a small corpus, or a vocabulary so small that its rows are busy or dropped.

        One thread does those better. The choice depends on nothing but the job.
        """
        size = sum(map(len, loads)) * row_bytes(settings.embedding_dimension)  # as floats
        count = min(max(_BYTES_FOR_LANES // size, 2), _MOST_LANES)
        span = min(_LONGEST_SPAN, MOST_WORK // work_per_word)
        busy = 1 / (LEAST_ACROSS * (settings.stepsize or 1) * count)
        while span >= _SHORTEST_SPAN and any(
            load.sum(where=span * load > busy) > _MOST_LOAD_SCALED * load.sum() for load in loads
        ):
            span //= 2
        if span < _SHORTEST_SPAN or span * share_kept < _FEWEST_KEPT or words < _FEWEST_WORDS:
            return None
        check_memory(
            (count + 2) * size,
            f"`reproducible=True`, with its {count + 1} copies of the weights,",
            "train on one thread without it, which repeats as well",
        )
        return cls(trainer, loads, count, span, settings.threads or 1)

    @contextmanager
    def at_work(
        self, chunks: Iterator[Chunk], planner: Planner, totals: Totals
    ) -> Iterator[threading.Event]:
        with ThreadPoolExecutor(self._threads, thread_name_prefix="w2v") as pool:
            rounds = self._rounds(chunks, planner, totals, partial(self._share_out, pool))
            with workers(1, lambda: next(rounds, False)) as ended:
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
        planner: Planner,
        totals: Totals,
        share_out: Callable[[Tasks], list[Any]],
    ) -> Iterator[bool]:
        """Yields after each."""
        matrices = self._inputs, self._outputs
        while cycle := _dealt(
            list(islice(chunks, self._count * self._rounds_in_cycle)), self._count
        ):
            if not self._rounds_done:
                for matrix, met in matrices, matrices[::-1]:
                    matrix.schedule(planner.step(cycle[0][0]), len(cycle), met.spreads())
            for number, dealt in islice(enumerate(cycle, 1), self._rounds_done, None):
                tasks = [
                    partial(_train, trainer, planner, chunk)
                    for trainer, chunk in zip(self._trainers, dealt, strict=False)
                ]
                # That reads only merged rows, and fills the wait for the last lane.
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


def _train(trainer: core.Trainer, planner: Planner, chunk: Chunk) -> Totals:
    plan = planner.plan(chunk)
    loss, predictions = trainer.train(plan)
    return Totals(chunk.length, plan.survivors, predictions, loss)


def _dealt(chunks: list[Chunk], lanes: int) -> list[list[Chunk]]:
    """Rounds, in which each lane follows its own part of the text, so that their subjects differ.

    The step goes by the round, as if the text were in this order.
    """
    count = -(-len(chunks) // lanes)
    rounds, before = [chunks[first::count] for first in range(count)], 0
    for dealt in rounds:
        for lane, chunk in enumerate(dealt):
            dealt[lane] = chunk._replace(words_before=chunks[0].words_before + before)
            before += chunk.length
    return rounds
