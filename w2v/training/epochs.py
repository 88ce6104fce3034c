"""The epoch loop, which shuffles each epoch's chunks, feeds them to workers, and shows progress."""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from w2v._core.train import Plan
from w2v._support.messages import three_places
from w2v._support.progress import Move
from w2v.training.job import TrainingJob

Report: TypeAlias = Callable[[int, int, float], None]  # epoch from 0, its words so far, its loss

_SECONDS_BETWEEN_REPORTS = 0.1

# Stretches are what is shuffled: enough to mix the subjects, and long enough for a disk to read.
_STRETCHES, _SHORTEST_STRETCH, _LONGEST_STRETCH = 1024, 1 << 11, 1 << 20


@dataclass(frozen=True)
class Epoch:
    """One pass over the corpus."""

    loss: float  # nats per prediction: a (context, centre) pair, or one of CBOW's windows
    words_read: int  # tokens of the vocabulary
    words_trained: int  # those that subsampling kept
    seconds: float
    precision: str = "float32"  # or "int16", if all of it was trained so


@dataclass
class Totals:
    """The epoch under way. Chunks go out in order, so `words_read` is also where to resume."""

    words_read: int = 0
    words_trained: int = 0
    predictions: float = 0  # as many as word2vec.c would expect to make
    loss: float = 0
    seconds: float = 0
    words_in_int16: int = 0  # of those read

    @property
    def mean_loss(self) -> float:
        return self.loss / self.predictions if self.predictions else math.nan

    def add(self, other: "Totals") -> None:
        self.words_read += other.words_read
        self.words_trained += other.words_trained
        self.predictions += other.predictions
        self.loss += other.loss

    def record(self) -> Epoch:
        precision = "int16" if self.words_in_int16 == self.words_read else "float32"
        return Epoch(self.mean_loss, self.words_read, self.words_trained, self.seconds, precision)


class Chunk(NamedTuple):
    begin: int  # positions in the corpus
    end: int
    words_before: int  # in this epoch's order

    @property
    def length(self) -> int:
        return self.end - self.begin


class ChunkSource(Protocol):
    """It may hold its ids, as a corpus's `Windows` do, or make those of a chunk when asked."""

    def __len__(self) -> int:
        """The words of an epoch."""

    def plan(
        self,
        begin: int,
        end: int,
        *,
        seed: int,
        words_before: int,
        first_step: float,
        step_fall: float,
    ) -> Plan:
        """The windows of the words from `begin` to `end`."""


class Schedule(NamedTuple):
    """One epoch's seed and learning rate, which falls with each word."""

    source: ChunkSource
    seed: int
    epoch: int
    first_step: float
    step_fall: float

    def learning_rate(self, chunk: Chunk) -> float:
        return self.first_step - self.step_fall * self._words_before(chunk)

    def plan(self, chunk: Chunk) -> Plan:
        return self.source.plan(
            chunk.begin,
            chunk.end,
            seed=self.seed,
            words_before=self._words_before(chunk),
            first_step=self.first_step,
            step_fall=self.step_fall,
        )

    def _words_before(self, chunk: Chunk) -> int:
        return self.epoch * len(self.source) + chunk.words_before


class Workers(ABC):
    """A way to share an epoch's chunks out."""

    chunk_length: int  # in words

    @abstractmethod
    def train(
        self, chunks: Iterator[Chunk], schedule: Schedule, totals: Totals
    ) -> AbstractContextManager[threading.Event]:
        """As `worker_threads`. After the block, the weights hold just what `totals` counts."""

    def finish(self) -> None:  # noqa: B027
        """Bring the job's weights up to date, if they may be behind."""


class EpochLoop(AbstractContextManager["EpochLoop"]):
    def __init__(self, job: TrainingJob, source: ChunkSource, workers: Workers) -> None:
        self._job, self._source, self._workers = job, source, workers
        self._step_fall = job.learning_rate * (1 - job.last_step) / (job.epochs * len(source))

    def __exit__(self, *_: object) -> None:
        self._workers.finish()

    def run(
        self,
        epoch: int,
        number: int,
        totals: Totals,
        report: Report = lambda *_: None,
        pause: Callable[[], bool] = lambda: False,
        until: int | None = None,
    ) -> None:
        """Train the rest of an epoch, until `pause` says to stop or the loss is no longer finite.

        From 0, `epoch` counts within this run, and `number` within the model's history. `totals` is
        kept true whatever interrupts this. `report` and `pause` are called now and then. With
        `until`, it stops once so many of the epoch's words are read.
        """
        self._job.corpus.check_file()  # even the length of the source is read from the file
        job, workers, words = self._job, self._workers, len(self._source)
        seeds = np.random.SeedSequence(job.settings.seed, spawn_key=[number])
        seed, order = seeds.generate_state(2, np.uint64).tolist()
        schedule = Schedule(self._source, seed, epoch, job.learning_rate, self._step_fall)
        until, shortest = until or words, _SHORTEST_STRETCH * job.positions_per_word

        def may_go_on(_: Chunk) -> bool:
            job.corpus.check_file()
            return math.isfinite(totals.loss)

        started, is_paused = time.perf_counter(), False
        try:
            # Workers may stop short, to go on at another precision.
            while totals.words_read < until and math.isfinite(totals.loss) and not is_paused:
                span = totals.words_read, until
                rest = shuffled_chunks(words, workers.chunk_length, order, *span, shortest)
                with workers.train(takewhile(may_go_on, rest), schedule, totals) as ended:
                    while not (ended.wait(_SECONDS_BETWEEN_REPORTS) or (is_paused := pause())):
                        report(epoch, totals.words_read, totals.mean_loss)
        finally:
            totals.seconds += time.perf_counter() - started
        report(epoch, totals.words_read, totals.mean_loss)


def shuffled_chunks(
    words: int, length: int, seed: int, done: int, until: int, shortest: int = _SHORTEST_STRETCH
) -> Iterator[Chunk]:
    """From the first `done` words to the first `until`. Their order does not depend on `length`."""
    stretch = min(max(shortest, 1 << (words // _STRETCHES).bit_length()), _LONGEST_STRETCH)
    before = 0
    for start in np.random.default_rng(seed).permutation(range(0, words, stretch)).tolist():
        stop = min(start + stretch, words, start + until - before)
        for begin in range(start + max(0, done - before), stop, length):
            yield Chunk(begin, min(begin + length, stop), before + begin - start)
        before += stop - start


def reporting_to(move: Move, epochs: int, epoch_words: int) -> Report:
    first: tuple[int, float] | None = None  # a resumed run's earlier words are no part of its speed

    def report(epoch: int, words: int, loss: float) -> None:
        nonlocal first
        done, now = epoch * epoch_words + words, time.perf_counter()
        first = first or (done, now)
        speed = (done - first[0]) / (now - first[1] or 1) / 1e6
        figures = f"{speed:.2f}M words/s, loss {three_places(loss)}"
        move(done / (epochs * epoch_words), f"Epoch {epoch + 1}/{epochs}", figures)

    return report
