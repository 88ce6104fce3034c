"""Training in 16-bit fixed point, on a copy of the float32 weights, while that loses nothing.

Which of the two trains next follows from the weights alone, so a resumed run needs no record of it:
weights that fixed point has left are multiples of its unit, and those that floats left are not.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, takewhile
from typing import TypeAlias, TypeVar

import numpy as np

from w2v._core.train import ONE, Trainer, to_fixed, to_floats
from w2v._support.arrays import Floats
from w2v._support.messages import setting, warn
from w2v._support.resources import return_freed_memory
from w2v._support.threads import map_blocks
from w2v.training.epochs import Chunk, Schedule, Totals, Workers
from w2v.training.job import TrainingJob
from w2v.training.settings import Settings
from w2v.training.weights import ROWS_AT_A_TIME, PaddedRows, aligned_zeros

T = TypeVar("T")
# From a trainer for each loss, which share their inputs.
MakeWorkers: TypeAlias = Callable[[Sequence[Trainer]], Workers]

_FULL = 2**15 - 1
_NEAR_FULL = _FULL * 3 // 4  # floats take over
_HELD = _FULL * 31 // 32  # a weight that was held at the limit may have left it since
_WORDS_BETWEEN_CHECKS = 64  # for each row of the weights, so that checks take under 1% of the time
_LOWEST_STEP, _HIGHEST_STEP = 0.005, 0.2
_HARDEST_PUSH = 5  # negatives times step; with more, the first steps may fling rows to the limit
_WIDEST_MEAN = 1024  # a row's share of a wider one is not held to within 3%
_NGRAM_UNIT = 4  # n-grams' rows grow larger than others, so they are this much coarser
_LARGE = 1 << 25  # bytes of weights
_FEWEST_WORDS = 2  # in an epoch, for each row; with fewer, rounding them outweighs training them


def check_precision(settings: Settings, on_cluster: bool = False, mean_of: int = 0) -> None:
    if settings.precision == "int16" and (cause := _obstacle(settings, on_cluster, mean_of)):
        raise ValueError(
            f"{setting('precision', 'int16')} cannot be used with {cause}; pass "
            f"{setting('precision', 'auto')}"
        )


def suits_fixed_point(job: TrainingJob) -> bool:
    settings, rate, mean_of = job.settings, job.learning_rate, job.cbow * job.widest_context
    check_precision(settings, mean_of=mean_of)
    if settings.precision != "auto":
        return settings.precision == "int16"
    # A sum of rows could pass the limit unseen.
    is_plain = not (job.has_given_weights or job.summed or job.lock_factors is not None)
    is_long = job.corpus.length >= _FEWEST_WORDS * (len(job.inputs) + job.size * len(job.losses))
    push = rate * max(loss.negatives for loss in job.losses)
    is_steady = _LOWEST_STEP <= rate <= _HIGHEST_STEP and push <= _HARDEST_PUSH
    obstacle = _obstacle(settings, False, mean_of, has_ngrams=bool(job.subwords))
    return is_plain and is_long and is_steady and not obstacle


def _obstacle(
    settings: Settings, on_cluster: bool, mean_of: int, has_ngrams: bool = False
) -> str | None:
    """What rules fixed point out, if anything does. `mean_of` is the most words in CBOW's mean."""
    # With more dimensions, starting weights of 1/d would round to 0.
    dimension, with_ngrams = settings.embedding_dimension, ONE // _NGRAM_UNIT
    ngrams_vanish = bool(has_ngrams or settings.subwords) and dimension > with_ngrams
    obstacles = {
        setting("backend", settings.backend): settings.backend != "fused",
        setting("cluster"): on_cluster,
        setting("loss", settings.loss): not settings.loss_type.has_tiles,
        f"{setting('subwords')} in over {with_ngrams:,} dimensions": ngrams_vanish,
        f"over {ONE:,} dimensions": dimension > ONE,
        f"CBOW on contexts of over {_WIDEST_MEAN:,} words": mean_of > _WIDEST_MEAN,
    }
    return next((name for name, applies in obstacles.items() if applies), None)


class Int16Weights:
    """The trainers' matrices in fixed point, and trainers on those."""

    def __init__(
        self, trainers: Sequence[Trainer], dimension: int, threads: int | None = 1
    ) -> None:
        floats, self._threads = _matrices_of(trainers), threads
        self._is_large = sum(matrix.nbytes for matrix in floats) > _LARGE
        self._free_memory()
        inputs, *outputs = (aligned_zeros(len(matrix), dimension, np.int16) for matrix in floats)
        self.trainers = [
            each.on(inputs, rows) for each, rows in zip(trainers, outputs, strict=True)
        ]
        ones = [np.full(len(matrix), ONE, np.float32) for matrix in floats]
        if trainers[0].parts and len(inputs) > len(outputs[0]):
            ones[0] /= _coarsen_ngrams(self.trainers)
        self._pairs = list(zip(floats, [inputs, *outputs], ones, strict=True))

    def round_inputs(self) -> None:
        """Make the floats what fixed point holds."""
        self._convert(
            lambda floats, fixed, ones: np.divide(
                fixed[:, : floats.shape[1]], ones[:, None], floats
            ),
            self._pairs[0],
        )

    def load(self) -> bool:
        """Returns whether fixed point holds the floats exactly."""
        are_exact = [all(self._convert(to_fixed, pair)) for pair in self._pairs]
        return all(are_exact)

    def store(self) -> None:
        for pair in self._pairs:
            self._convert(to_floats, pair)

    def hand_over(self) -> None:
        """Store each and let it go. New outputs take no memory until then, so they come last."""
        self.trainers.clear()
        while self._pairs:
            self._free_memory()
            self._convert(to_floats, self._pairs[0])
            del self._pairs[0]

    def peak(self) -> int:
        return max(trainer.peak() for trainer in self.trainers)

    def _convert(self, convert: Callable[..., T], pair: Sequence[PaddedRows]) -> list[T]:
        def of_block(block: slice) -> T:
            return convert(*(each[block] for each in pair))

        return map_blocks(of_block, len(pair[0]), ROWS_AT_A_TIME, self._threads)

    def _free_memory(self) -> None:
        if self._is_large:
            return_freed_memory()


class FixedPoint(Workers):
    """Workers on the 16-bit weights. Unless they are forced, they stop short when those near their
    limit, and the rest of the run goes to workers on the floats.

    If it `is_watched`, the floats are up to date whenever it is not at work. Otherwise they wait
    for the last epoch, or for `finish`, which saves time and memory.
    """

    def __init__(self, job: TrainingJob, make_workers: MakeWorkers, is_watched: bool) -> None:
        self._make_workers, self._is_watched = make_workers, is_watched
        self._trainers = trainers = job.trainers()
        self._is_forced, matrices = job.settings.precision == "int16", _matrices_of(trainers)
        self._interval = _WORDS_BETWEEN_CHECKS * sum(map(len, matrices))
        self._epochs, self._has_warned = job.epochs, False

        int16 = Int16Weights(trainers, job.settings.embedding_dimension, job.settings.threads)
        is_exact, peak = int16.load(), int16.peak()
        if self._is_forced and not (is_exact or 0 < peak < _FULL):
            raise ValueError(
                f"{setting('precision', 'int16')} holds weights from {1 / ONE:.4f} to "
                f"{_FULL / ONE:.0f} in size, and this model's are "
                f"{'larger' if peak else 'smaller'}; pass {setting('precision', 'auto')}"
            )
        if not (is_exact or self._is_forced or _are_trained(matrices)) and 0 < peak < _NEAR_FULL:
            int16.round_inputs()  # they are random
            is_exact = True
        self._int16 = int16 if is_exact or self._is_forced else None
        self._workers: Workers | None = make_workers(int16.trainers if self._int16 else trainers)
        self.chunk_length, self._are_loaded = self._workers.chunk_length, True

    @contextmanager
    def train(
        self, chunks: Iterator[Chunk], schedule: Schedule, totals: Totals
    ) -> Iterator[threading.Event]:
        if self._int16 and not (self._are_loaded or self._int16.load() or self._is_forced):
            self._int16 = self._workers = None  # whoever watches has changed the floats
        self._are_loaded = True
        first = list(islice(chunks, 1))
        if not all(map(self._has_headroom, first)):
            self.finish()
        self._workers = self._workers or self._make_workers(self._trainers)
        before = totals.words_read
        try:
            allowed = chain(first, takewhile(self._has_headroom, chunks))
            with self._workers.train(allowed, schedule, totals) as ended:
                yield ended
        finally:
            totals.words_in_int16 += totals.words_read - before if self._int16 else 0
            if self._int16 and self._is_watched:
                self._int16.store()
                self._are_loaded = False
        if self._int16 and self._int16.peak() >= _HELD:
            self._int16.store()  # for the check on divergence
            if not self._has_warned:
                self._has_warned = True
                warn(
                    "some weights reached the limit of 16-bit training, and were held there; pass "
                    f"{setting('precision', 'float32')}, or lower {setting('stepsize')}"
                )
        if (schedule.epoch + 1, totals.words_read) == (self._epochs, len(schedule.source)):
            self.finish()

    def finish(self) -> None:
        """Leave fixed point for good."""
        if not self._int16:
            return
        self._workers = None
        try:
            if self._are_loaded:
                self._int16.hand_over()
        except KeyboardInterrupt:  # the wait is short, and the whole run is at stake
            self._int16.hand_over()
            raise
        finally:
            self._int16 = None

    def _has_headroom(self, chunk: Chunk) -> bool:
        """Checks fall on each epoch's first chunk, and on the same ones however it is paused."""
        is_due = -chunk.words_before % self._interval < chunk.length
        return self._is_forced or not (is_due and self._int16 and self._int16.peak() >= _NEAR_FULL)


def _coarsen_ngrams(trainers: Sequence[Trainer]) -> Floats:
    """Returns each input row's unit. A word's own row may have a high rate, and grows with it."""
    assert trainers[0].parts
    starts, items, batch = trainers[0].parts
    units, items = np.full(len(trainers[0].matrices[0]), _NGRAM_UNIT, np.float32), items.copy()
    own = items[starts[:-1]]
    units[own["row"]] *= np.ldexp(0.5, np.frexp(own["rate"].clip(min=1))[1])  # a power of 2
    items["share"] *= units[items["row"]]
    items["rate"] /= units[items["row"]]
    for trainer in trainers:
        trainer.set_parts(starts, items, batch)
    return units


def _matrices_of(trainers: Sequence[Trainer]) -> list[PaddedRows]:
    return [trainers[0].matrices[0], *(trainer.matrices[1] for trainer in trainers)]


def _are_trained(matrices: Sequence[Floats]) -> bool:
    return any(outputs[0].any() or outputs.any() for outputs in matrices[1:])
