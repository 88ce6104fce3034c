"""Hogwild: threads take chunks in turn, and update the shared weights without locks.

Each trains its own copy of the busiest rows, since passing those between cores takes as long as the
arithmetic. csrc/train/hot_rows.h has the idea.
"""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from w2v._core.train import Replica, Trainer
from w2v._support.arrays import Ids, Values
from w2v._support.threads import worker_threads
from w2v.training.epochs import Chunk, Schedule, Totals, Workers
from w2v.training.job import TrainingJob
from w2v.training.losses import Loss
from w2v.training.staleness import (
    HIGHEST_RATE_WITH_COPIES,
    NGRAMS_LAG,
    exchange_periods,
    hogwild_lag,
)
from w2v.training.weights import aligned_zeros

_COPIED_VALUES = 1 << 22  # of each matrix, over all threads; a thread holds its share twice
# With more threads, a copy is exchanged as often as it is used. On 16, copies of both diverge.
_MOST_FOR_INPUTS, _MOST_FOR_OUTPUTS = 4, 32


class Hogwild(Workers):
    def __init__(self, job: TrainingJob, trainers: Sequence[Trainer]) -> None:
        self.chunk_length, self._threads = job.chunk_length, job.racing_threads
        self._hot_rows = [HotRows.of(job, *each) for each in zip(job.losses, trainers, strict=True)]

    @contextmanager
    def train(
        self, chunks: Iterator[Chunk], schedule: Schedule, totals: Totals
    ) -> Iterator[threading.Event]:
        lock = threading.Lock()
        replicas: dict[int, list[Replica]] = {}  # by thread

        def train_chunk() -> bool:
            with lock:
                chunk = next(chunks, None)
            if chunk:
                if (thread := threading.get_ident()) not in replicas:
                    replicas[thread] = [each.replica() for each in self._hot_rows]
                plan = schedule.plan(chunk)
                losses, counts = zip(*(each.train(plan) for each in replicas[thread]), strict=True)
                with lock:
                    totals.add(Totals(chunk.length, plan.survivors, counts[0], sum(losses)))
            return bool(chunk)

        try:
            with worker_threads(self._threads, train_chunk) as ended:
                yield ended
        finally:
            for replica in chain.from_iterable(replicas.values()):
                replica.exchange()


class HotRows(NamedTuple):
    """The rows that each thread copies, and how often it exchanges them."""

    trainer: Trainer
    due_inputs: Ids  # (LEVELS,) as in csrc/train/model.h
    due_outputs: Ids
    pairs_per_tick: int
    ranked: Ids  # the hot inputs, if words are means of rows

    @classmethod
    def of(cls, job: TrainingJob, loss: Loss, trainer: Trainer) -> Self:
        threads, rate, most = job.racing_threads, job.learning_rate, 0
        suits = job.settings.backend == "fused" and loss.has_tiles
        if suits and threads > 1 and rate <= HIGHEST_RATE_WITH_COPIES:
            most = _COPIED_VALUES // threads // trainer.matrices[0].shape[1]
        shares = job.shares
        met = loss.updates(shares) if most else shares  # a short text need not walk a whole tree
        inputs = shares[: most if threads <= _MOST_FOR_INPUTS and not job.skips_words else 0]
        outputs = met[: most if threads <= _MOST_FOR_OUTPUTS else 0]
        ranked: Ids = np.zeros(0, np.uint32)
        if trainer.parts and len(inputs):
            ranked, inputs = _rank_input_rows(trainer, shares, most)

        lag, windows = hogwild_lag(rate), job.epochs * job.corpus.length * job.centres.sum()
        ticks = windows * min(job.settings.window_size, 5) / lag
        due = exchange_periods(inputs * met.sum(), ticks), exchange_periods(outputs, ticks)
        return cls(trainer, *due, math.ceil(lag / threads), ranked[: due[0][-1]])

    def replica(self) -> Replica:
        """For the calling thread, in whose own memory it then lies."""
        dues = self.due_inputs, self.due_outputs
        row = self.trainer.matrices[0][0]
        inputs, outputs = (aligned_zeros(2 * int(due[-1]), len(row), row.dtype) for due in dues)
        return Replica(self.trainer, inputs, outputs, *dues, self.pairs_per_tick, self.ranked)


def _rank_input_rows(trainer: Trainer, shares: Values, most: int) -> tuple[Ids, Values]:
    """The busiest input rows, and the windows that each counts as. The trainer learns the ranks."""
    assert trainer.parts
    starts, items, _ = trainer.parts
    windows = np.bincount(items["row"], shares.repeat(np.diff(starts)))
    order = np.argsort(-windows).astype(np.uint32)
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    items["rank"] = ranks[items["row"]]
    return order[:most], windows[order[:most]] / min(len(items) / len(shares), NGRAMS_LAG)
