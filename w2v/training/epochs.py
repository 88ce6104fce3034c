"""The epoch loop: threads take chunks of the corpus in turn, and hand each to C."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import chain, takewhile
from typing import NamedTuple, Protocol

import numpy as np

from w2v._core.train import Replica, Windows
from w2v._support.threads import workers
from w2v.training.chunks import Chunk, Planner, shuffled_chunks
from w2v.training.hot_rows import HotRows
from w2v.training.progress import Report, report_nothing
from w2v.training.settings import Settings

LAST_STEP = 1e-4  # as a share of the first
_SECONDS_BETWEEN_REPORTS = 0.1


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


class Crew(Protocol):
    """A way for threads to share an epoch's chunks."""

    @property
    def span(self) -> int:
        """The words in a chunk."""

    def at_work(
        self, chunks: Iterator[Chunk], planner: Planner, totals: Totals
    ) -> AbstractContextManager[threading.Event]:
        """As `workers`. After the block, the weights hold just the chunks that `totals` counts."""


class LockFree(NamedTuple):
    """Each thread takes the next chunk, and trains the shared weights on it, by each loss."""

    losses: Sequence[HotRows]
    threads: int
    span: int

    @contextmanager
    def at_work(
        self, chunks: Iterator[Chunk], planner: Planner, totals: Totals
    ) -> Iterator[threading.Event]:
        lock = threading.Lock()
        replicas: dict[int, list[Replica]] = {}  # by thread

        def train_chunk() -> bool:
            with lock:
                chunk = next(chunks, None)
            if chunk:
                if (thread := threading.get_ident()) not in replicas:
                    replicas[thread] = [each.replica() for each in self.losses]
                plan = planner.plan(chunk)
                losses, counts = zip(*(each.train(plan) for each in replicas[thread]), strict=True)
                with lock:
                    totals.add(Totals(chunk.length, plan.survivors, counts[0], sum(losses)))
            return bool(chunk)

        try:
            with workers(self.threads, train_chunk) as ended:
                yield ended
        finally:
            for replica in chain.from_iterable(replicas.values()):
                replica.exchange()


class EpochLoop:
    def __init__(
        self,
        settings: Settings,
        windows: Windows,
        crew: Crew,
        last_step: float = LAST_STEP,
        check_corpus: Callable[[], None] = lambda: None,
        finish: Callable[[], None] = lambda: None,
    ) -> None:
        """`finish` brings the weights up to date, if the crew may leave them behind."""
        if not (settings.epochs and settings.stepsize):
            raise ValueError("the epoch loop needs settings with nothing left out")
        self.epochs, self.words, self.finish = settings.epochs, len(windows), finish
        self._windows, self._crew, self._seed = windows, crew, settings.seed
        self._first_step, self._check_corpus = settings.stepsize, check_corpus
        self._step_fall = settings.stepsize * (1 - last_step) / (self.epochs * self.words)

    def run(
        self,
        epoch: int,
        number: int,
        totals: Totals,
        report: Report = report_nothing,
        pause: Callable[[], bool] = lambda: False,
        until: int | None = None,
    ) -> None:
        """Train the rest of an epoch, until `pause` says to stop or the loss is no longer finite.

        From 0, `epoch` counts within this run, and `number` within the model's history. `totals` is
        kept true whatever interrupts this. `report` and `pause` are called now and then. With
        `until`, it stops once so many of the epoch's words are read.
        """
        seeds = np.random.SeedSequence(self._seed, spawn_key=[number])
        seed, order = seeds.generate_state(2, np.uint64).tolist()
        planner = Planner(self._windows, seed, epoch, self._first_step, self._step_fall)
        until = until or self.words

        def may_go_on(_: Chunk) -> bool:
            self._check_corpus()
            return math.isfinite(totals.loss)

        started, is_paused = time.perf_counter(), False
        try:
            # A crew may stop short, to go on in another way.
            while totals.words_read < until and math.isfinite(totals.loss) and not is_paused:
                rest = shuffled_chunks(self.words, self._crew.span, order, totals.words_read, until)
                with self._crew.at_work(takewhile(may_go_on, rest), planner, totals) as ended:
                    while not (ended.wait(_SECONDS_BETWEEN_REPORTS) or (is_paused := pause())):
                        report(epoch, totals.words_read, totals.mean_loss)
        finally:
            totals.seconds += time.perf_counter() - started
        report(epoch, totals.words_read, totals.mean_loss)
