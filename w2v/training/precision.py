"""Training in 16-bit fixed point, on twins of the float32 weights, while that loses nothing.

Which of the two trains next follows from the weights alone, so a resumed run needs no record of it:
weights that fixed point has left are multiples of its unit, and those that floats left are not.
"""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, takewhile
from typing import TypeAlias

import numpy as np

from w2v._core.train import ONE, Trainer, to_fixed, to_floats
from w2v._support.arrays import Floats
from w2v._support.room import return_freed_memory
from w2v.training.chunks import Chunk, Planner
from w2v.training.epochs import Crew, Totals
from w2v.training.settings import Settings
from w2v.training.weights import Rows, aligned_zeros

# From a trainer for each loss, which share their inputs.
CrewMaker: TypeAlias = Callable[[Sequence[Trainer]], Crew]

_FULL = 2**15 - 1
_NEAR_FULL = _FULL * 3 // 4  # floats take over
_HELD = _FULL * 31 // 32  # a weight that was held at the limit may have left it since
_WORDS_BETWEEN_CHECKS = 64  # for each row of the weights, so that checks take under 1% of the time
_LOWEST_STEP, _HIGHEST_STEP = 0.005, 0.2
_HARDEST_PUSH = 5  # negatives times step; with more, the first steps may fling rows to the limit
_WIDEST_MEAN = 1024  # a row's share of a wider one is not held to within 3%
_NGRAM_UNIT = 4  # n-grams' rows grow larger than others, so they are this much coarser
_ADVICE = "pass `precision='auto'`"
_LARGE = 1 << 25  # bytes of weights
_FEWEST_WORDS = 2  # in an epoch, for each row; with fewer, rounding them outweighs training them


def obstacle(
    kind: str, settings: Settings, on_cluster: bool, context: int = 0, ngrams: bool = False
) -> str | None:
    """What rules fixed point out, if anything does. `context` is the most words in a window."""
    # With more, starting weights of 1/d would round to 0.
    most, with_ngrams = ONE, ONE // _NGRAM_UNIT
    has_ngrams, dimension = ngrams or bool(settings.subwords), settings.embedding_dimension
    is_too_wide = kind == "cbow" and context > _WIDEST_MEAN
    obstacles = {
        f"`backend={settings.backend!r}`": settings.backend != "fused",
        "a `cluster`": on_cluster,
        "`loss='softmax'`": settings.loss == "softmax",
        f"`subwords` in over {with_ngrams:,} dimensions": has_ngrams and dimension > with_ngrams,
        f"over {most:,} dimensions": dimension > most,
        f"CBOW on contexts of over {_WIDEST_MEAN:,} words": is_too_wide,
    }
    return next((name for name, applies in obstacles.items() if applies), None)


def check_precision(kind: str, settings: Settings, on_cluster: bool, context: int = 0) -> None:
    if settings.precision == "int16" and (cause := obstacle(kind, settings, on_cluster, context)):
        raise ValueError(f"`precision='int16'` cannot be used with {cause}; {_ADVICE}")


def crew_at_precision(
    make_crew: CrewMaker,
    trainers: Sequence[Trainer],
    settings: Settings,
    words: int,
    *,
    suits: bool,
    is_watched: bool = True,
) -> tuple[Crew, Callable[[], None]]:
    """Also what brings the floats up to date, whenever training stops.

    An epoch has so many `words`. A job that `suits` has no obstacle, and no given or slowed rows.
    """
    if not _may_use_fixed_point(trainers, settings, words, suits):
        return make_crew(trainers), lambda: None
    crew = FixedPoint(make_crew, trainers, settings, is_watched)
    return crew, crew.finish


def _may_use_fixed_point(
    trainers: Sequence[Trainer], settings: Settings, words: int, suits: bool
) -> bool:
    if settings.precision != "auto":
        return settings.precision == "int16"
    is_long = words >= _FEWEST_WORDS * sum(map(len, _matrices_of(trainers)))
    step, negatives = settings.stepsize or 0, settings.negative_rate * (settings.loss == "negative")
    is_steady = _LOWEST_STEP <= step <= _HIGHEST_STEP and negatives * step <= _HARDEST_PUSH
    return suits and is_long and is_steady


class Twins:
    """The trainers' matrices in fixed point, and trainers on those."""

    def __init__(self, trainers: Sequence[Trainer], dimension: int) -> None:
        floats = _matrices_of(trainers)
        self._is_large = sum(matrix.nbytes for matrix in floats) > _LARGE
        self._make_room()
        inputs, *outputs = (aligned_zeros(len(matrix), dimension, np.int16) for matrix in floats)
        self.trainers = [
            each.on(inputs, rows) for each, rows in zip(trainers, outputs, strict=True)
        ]
        ones = [np.full(len(matrix), ONE, np.float32) for matrix in floats]
        if len(inputs) > len(outputs[0]):
            ones[0] /= _coarsen_parts(self.trainers)
        self._pairs = list(zip(floats, [inputs, *outputs], ones, strict=True))

    def round_inputs(self) -> None:
        """Make the floats what their twin holds."""
        floats, fixed, ones = self._pairs[0]
        np.divide(fixed[:, : floats.shape[1]], ones[:, None], out=floats)

    def load(self) -> bool:
        """Returns whether they hold the floats exactly."""
        are_exact = [to_fixed(*pair) for pair in self._pairs]
        return all(are_exact)

    def store(self) -> None:
        for pair in self._pairs:
            to_floats(*pair)

    def hand_over(self) -> None:
        """Store each and let it go. New outputs take no memory until then, so they come last."""
        self.trainers.clear()
        while self._pairs:
            self._make_room()
            to_floats(*self._pairs[0])
            del self._pairs[0]

    def peak(self) -> int:
        return max(trainer.peak() for trainer in self.trainers)

    def _make_room(self) -> None:
        if self._is_large:
            return_freed_memory()


class FixedPoint:
    """A crew on the twins. Unless it is forced, it stops short when they near their limit, and the
    rest of the run goes to a crew on the floats.

    If it `is_watched`, the floats are up to date whenever it is not at work. Otherwise they wait
    for the last epoch, or for `finish`, which saves time and memory.
    """

    def __init__(
        self,
        make_crew: CrewMaker,
        trainers: Sequence[Trainer],
        settings: Settings,
        is_watched: bool,
    ) -> None:
        self._make_crew, self._trainers, self._is_watched = make_crew, trainers, is_watched
        self._is_forced, matrices = settings.precision == "int16", _matrices_of(trainers)
        self._interval = _WORDS_BETWEEN_CHECKS * sum(map(len, matrices))
        self._epochs, self._has_warned = settings.epochs, False

        twins = Twins(trainers, settings.embedding_dimension)
        is_exact, peak = twins.load(), twins.peak()
        if self._is_forced and not (is_exact or 0 < peak < _FULL):
            raise ValueError(
                f"`precision='int16'` holds weights from {1 / ONE:.4f} to {_FULL / ONE:.0f} in "
                f"size, and this model's are {'larger' if peak else 'smaller'}; {_ADVICE}"
            )
        if not (is_exact or self._is_forced or _are_trained(matrices)) and 0 < peak < _NEAR_FULL:
            twins.round_inputs()  # they are random
            is_exact = True
        self._twins = twins if is_exact or self._is_forced else None
        self._crew: Crew | None = make_crew(twins.trainers if self._twins else trainers)
        self.span, self._are_loaded = self._crew.span, True

    @contextmanager
    def at_work(
        self, chunks: Iterator[Chunk], planner: Planner, totals: Totals
    ) -> Iterator[threading.Event]:
        if self._twins and not (self._are_loaded or self._twins.load() or self._is_forced):
            self._twins = self._crew = None  # whoever watches has changed the floats
        self._are_loaded = True
        if first := next(chunks, None):
            chunks = chain([first], chunks)
            if not self._has_room(first):
                self.finish()
        self._crew = self._crew or self._make_crew(self._trainers)
        before = totals.words_read
        try:
            allowed = takewhile(self._has_room, chunks)
            with self._crew.at_work(allowed, planner, totals) as ended:
                yield ended
        finally:
            totals.words_in_int16 += totals.words_read - before if self._twins else 0
            if self._twins and self._is_watched:
                self._twins.store()
                self._are_loaded = False
        if self._twins and self._twins.peak() >= _HELD:
            self._twins.store()  # for the check on divergence
            self._warn_of_the_limit()
        if (planner.epoch + 1, totals.words_read) == (self._epochs, len(planner.windows)):
            self.finish()

    def finish(self) -> None:
        """Leave fixed point for good."""
        if not self._twins:
            return
        self._crew = None
        try:
            if self._are_loaded:
                self._twins.hand_over()
        except KeyboardInterrupt:  # the wait is short, and the whole run is at stake
            self._twins.hand_over()
            raise
        finally:
            self._twins = None

    def _warn_of_the_limit(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(
                "some weights reached the limit of 16-bit training, and were held there; pass "
                "`precision='float32'`, or lower `stepsize`",
                stacklevel=1,
            )

    def _has_room(self, chunk: Chunk) -> bool:
        """Checks fall on each epoch's first chunk, and on the same ones however it is paused."""
        is_due = -chunk.words_before % self._interval < chunk.length
        return self._is_forced or not (is_due and self._twins and self._twins.peak() >= _NEAR_FULL)


def _coarsen_parts(trainers: Sequence[Trainer]) -> Floats:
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


def _matrices_of(trainers: Sequence[Trainer]) -> list[Rows]:
    return [trainers[0].matrices[0], *(trainer.matrices[1] for trainer in trainers)]


def _are_trained(matrices: Sequence[Floats]) -> bool:
    return any(outputs[0].any() or outputs.any() for outputs in matrices[1:])
