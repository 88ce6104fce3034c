"""The epoch loop: threads take chunks of the corpus in turn, and hand each to C."""

import math
import threading
import time
from dataclasses import dataclass

import numpy as np

from w2v._core.train import Trainer, Windows
from w2v._support.threads import workers
from w2v.text.corpus import Corpus
from w2v.training.progress import Report
from w2v.training.sampling import drop_thresholds
from w2v.training.settings import Settings

_LAST_STEP = 1e-4  # as a share of the first
# Multiply-adds in a chunk: at most a fraction of a second's worth, so that Ctrl-C is prompt, and
# at least a millisecond's worth, so that threads seldom wait for Python.
_LEAST_WORK, _MOST_WORK = 2**25, 2**28
_ROW_OVERHEAD = 64  # the cost of meeting a row at all, in dimensions
_SECONDS_BETWEEN_REPORTS = 0.1


@dataclass(frozen=True)
class Epoch:
    """One pass over the corpus."""

    loss: float  # nats per prediction: a (context, centre) pair, or one of CBOW's windows
    words_read: int  # tokens of the vocabulary
    words_trained: int  # those that subsampling kept
    seconds: float


@dataclass
class Totals:
    """The epoch under way. Chunks go out in order, so `words_read` is also where to resume."""

    words_read: int = 0
    words_trained: int = 0
    predictions: int = 0
    loss: float = 0
    seconds: float = 0

    @property
    def mean_loss(self) -> float:
        return self.loss / self.predictions if self.predictions else math.nan

    def record(self) -> Epoch:
        return Epoch(self.mean_loss, self.words_read, self.words_trained, self.seconds)


class EpochLoop:
    def __init__(
        self, corpus: Corpus, settings: Settings, trainer: Trainer, batch_size: int
    ) -> None:
        if not (settings.epochs and settings.stepsize and settings.threads):
            raise ValueError("the epoch loop needs settings with nothing left out")
        self.epochs = settings.epochs
        self._trainer = trainer
        self._windows = Windows(
            corpus._ids,
            corpus._offsets,
            drop_thresholds(corpus._vocabulary, settings.subsampling),
            reach=settings.window_size,
            dynamic=settings.dynamic_window,
        )
        self._words = len(corpus._ids)
        self._span = chunk_span(corpus, settings, batch_size)
        self._threads = min(settings.threads, math.ceil(self._words / self._span))
        self._seed = settings.seed
        self._first_step = settings.stepsize
        self._step_fall = settings.stepsize * (1 - _LAST_STEP) / (settings.epochs * self._words)

    def run(self, epoch: int, totals: Totals, report: Report) -> None:
        """Train the rest of an epoch (from 0), or stop early if the loss is no longer finite.

        `totals` is kept true whatever interrupts this. `report` is called now and then.
        """
        seeds = np.random.SeedSequence(self._seed, spawn_key=[epoch])
        seed = int(seeds.generate_state(1, np.uint64)[0])
        starts = iter(range(totals.words_read, self._words, self._span))
        lock = threading.Lock()

        def train_chunk() -> bool:
            with lock:
                begin = next(starts, None)
            if begin is None or not math.isfinite(totals.loss):
                return False
            end = min(begin + self._span, self._words)
            plan = self._windows.plan(
                begin,
                end,
                seed=seed,
                words_before=epoch * self._words + begin,
                first_step=self._first_step,
                step_fall=self._step_fall,
            )
            loss, predictions = self._trainer.train(plan, self._threads)
            with lock:
                totals.words_read += end - begin
                totals.words_trained += plan.survivors
                totals.predictions += predictions
                totals.loss += loss
            return True

        started = time.perf_counter()
        try:
            with workers(self._threads, train_chunk) as ended:
                while not ended.wait(_SECONDS_BETWEEN_REPORTS):
                    report(epoch, totals.words_read, totals.mean_loss)
        finally:
            totals.seconds += time.perf_counter() - started
        report(epoch, totals.words_read, totals.mean_loss)


def chunk_span(corpus: Corpus, settings: Settings, batch_size: int) -> int:
    """The words in a chunk: `batch_size` sentences' worth, within the bounds on its work."""
    size = len(corpus._vocabulary)
    output_rows = {
        "negative": 1 + settings.negative_rate,
        "hierarchical": size.bit_length(),
        "softmax": size,
    }[settings.loss]
    input_rows = min(2 * settings.window_size, int(np.diff(corpus._offsets).max()))
    work = input_rows * output_rows * (settings.embedding_dimension + _ROW_OVERHEAD)
    wanted = batch_size * len(corpus._ids) // len(corpus)
    return max(1, min(max(wanted, _LEAST_WORK // work), _MOST_WORK // work))
