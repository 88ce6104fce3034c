"""Training one batch at a time, for hooks that run between batches.

A hook may read or change anything. So there is no working copy and no fixed point: the model's own
attributes become views of the rows that are trained. What else a batch needs is set up once, and
again only when something that it was made from has changed.
"""

import operator
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from w2v._core.train import Plan, Windows
from w2v._support.arrays import Floats, Ids, Integers
from w2v._support.threads import available_cores
from w2v.compat.gensim._files import Array
from w2v.compat.gensim._trainable import ALWAYS_KEPT, Trainable
from w2v.compat.gensim._training import locks_at, native_settings
from w2v.compat.gensim.models.keyedvectors import KeyedVectors
from w2v.text.corpus import EncodedCorpus
from w2v.text.settings import ReadingSettings
from w2v.text.summary import ReadingStats
from w2v.text.tagged import TaggedCorpus, Tags
from w2v.text.vocabulary import Vocabulary
from w2v.training.epochs import Totals
from w2v.training.job import TrainingJob
from w2v.training.parallel.hogwild import HotRows
from w2v.training.weights import aligned_zeros

_SETTINGS = operator.attrgetter(
    "window", "shrink_windows", "hs", "negative", "cbow_mean", "skips_words"
)
_SLOWEST_LEVEL = 6  # of hot rows; the rest are met too seldom in a batch to repay two exchanges


class InputMatrix(NamedTuple):
    """An attribute of a table, and the one that has its lock factors."""

    table: KeyedVectors
    name: str = "vectors"
    locks: str = "vectors_lockf"

    def get(self) -> Array:
        return getattr(self.table, self.name)  # type: ignore[no-any-return]

    def set(self, matrix: Array) -> None:
        setattr(self.table, self.name, matrix)

    def factors(self) -> Array:
        return np.asarray(getattr(self.table, self.locks))


Inputs: TypeAlias = Sequence[InputMatrix]


def inputs_of(table: KeyedVectors) -> list[InputMatrix]:
    """The words' own rows, and then any n-grams'."""
    if not hasattr(table, "vectors_ngrams"):
        return [InputMatrix(table)]
    ngrams = InputMatrix(table, "vectors_ngrams", "vectors_ngrams_lockf")
    return [InputMatrix(table, "vectors_vocab"), ngrams]


@contextmanager
def put_back(inputs: Inputs) -> Iterator[None]:
    """Afterwards these are the arrays that they were before, with the new values.

    Until then those are read-only, since a change that is made through one would be lost.
    """
    originals = [(each, each.get(), each.get().flags.writeable) for each in inputs]
    try:
        for _, original, _ in originals:
            original.flags.writeable = False
        yield
    finally:
        for each, original, was_writeable in originals:
            original.flags.writeable, trained = was_writeable, each.get()
            if was_writeable and original.shape == trained.shape:
                original[:] = trained
                each.set(original)
            else:
                each.set(np.ascontiguousarray(trained))


class BatchTrainer:
    """Threads may share one."""

    def __init__(self, model: Trainable, inputs: Callable[[], Inputs], number: int) -> None:
        """Each `number` has random draws of its own."""
        self._model, self._inputs, self._lock = model, inputs, threading.RLock()
        self._random = np.random.default_rng(None if model.seed is None else [model.seed, number])
        self._views: list[Floats] = []
        self._step: _Step | None = None
        self._arrays: list[object] = []
        self._values: list[object] = []
        self.totals = Totals()
        self.longest_sentence: int | None = None  # in words of the vocabulary; None until a batch

    def stack(self) -> Floats:
        """One padded matrix, of which the inputs are then views, in their order."""
        with self._lock:
            inputs = self._inputs()
            if not _are_same(self._views, matrices := [each.get() for each in inputs]):
                ends, dimension = np.cumsum(list(map(len, matrices))), self._model.vector_size
                self._rows = aligned_zeros(int(ends[-1]), dimension)
                self._views = np.split(self._rows[:, :dimension], ends[:-1])
                for each, view, matrix in zip(inputs, self._views, matrices, strict=True):
                    view[:] = matrix
                    each.set(view)
            return self._rows

    def train(
        self,
        sentences: Iterable[Any],
        alpha: float,
        cbow: bool,
        adds_loss: bool,
        tags: Tags | None = None,
    ) -> int:
        """Returns the number of words that were trained."""
        model, step = self._model, self._current_step(cbow)
        rows, offsets = _encode(sentences, model.wv.key_to_index)
        with self._lock:
            seed = int(self._random.integers(2**63))
            longest = int(np.diff(offsets).max(initial=0))
            self.longest_sentence = max(self.longest_sentence or 0, longest)
        if not len(rows):
            return 0
        # Each position is its own id, so that nothing here takes as long as the vocabulary is.
        windows = Windows(
            np.arange(len(rows), dtype=np.uint32),
            offsets,
            ~model.wv.expandos["sample_int"][rows].astype(np.uint32),
            reach=step.settings.window_size,
            dynamic=step.settings.has_dynamic_reach,
            words=rows,
        )
        if tags:
            windows.set_tags(tags.starts, tags.rows)
        plan = windows.plan(0, len(rows), seed=seed, words_before=0, first_step=alpha, step_fall=0)
        losses, predictions = zip(*step.train(plan, alpha), strict=True)
        with self._lock:
            self.totals.add(Totals(len(rows), plan.survivors, predictions[0], sum(losses)))
            model.running_training_loss += sum(losses) if adds_loss else 0
        return plan.survivors

    def _current_step(self, cbow: bool) -> "_Step":
        with self._lock:
            arrays, values = self._sources(cbow)
            if not (self._step and _are_same(arrays, self._arrays) and values == self._values):
                self._model.check_fits_together()
                self._step = _Step(_job_of(self._model, self._inputs(), self.stack(), cbow))
                self._arrays, self._values = self._sources(cbow)[0], values
            return self._step

    def _sources(self, cbow: bool) -> tuple[list[object], list[object]]:
        """What a step shares with the model, and what it has copied."""
        model, inputs = self._model, self._inputs()
        arrays = [*map(InputMatrix.get, inputs), *map(vars(model).get, ["syn1", "syn1neg"])]
        arrays += map(model.wv.expandos.get, ["point", "code"])
        tables = np.asarray(model.cum_table), *map(InputMatrix.factors, inputs)
        return [*arrays], [cbow, _SETTINGS(model), *(table.tobytes() for table in tables)]


class _Step:
    """A trainer for each loss, and each thread's copies of their hot rows."""

    def __init__(self, job: TrainingJob) -> None:
        self.settings, self._own = job.settings, threading.local()
        pairs = zip(job.losses, job.trainers(), strict=True)
        self._hot_rows = [_hottest(HotRows.of(job, *pair)) for pair in pairs]
        self._highest_rate = job.learning_rate  # that the copies' lag was chosen for

    def train(self, plan: Plan, alpha: float) -> Iterator[tuple[float, float]]:
        """Between batches, a thread holds no change of its own."""
        if alpha > self._highest_rate:
            yield from (each.trainer.train(plan) for each in self._hot_rows)
            return
        if not hasattr(self._own, "replicas"):
            self._own.replicas = [each.replica() for each in self._hot_rows]
        for replica in self._own.replicas:
            replica.exchange()
            result = replica.train(plan)
            replica.exchange()
            yield result


def _hottest(rows: HotRows) -> HotRows:
    inputs, outputs = (d.clip(max=d[_SLOWEST_LEVEL]) for d in (rows.due_inputs, rows.due_outputs))
    return rows._replace(due_inputs=inputs, due_outputs=outputs, ranked=rows.ranked[: inputs[-1]])


def _job_of(model: Any, inputs: Inputs, rows: Floats, cbow: bool) -> TrainingJob:
    """The text is yet to come, so the vocabulary's counts stand in for it."""
    table = model.wv
    vocabulary = Vocabulary(tuple(table.index_to_key), table.expandos["count"].clip(min=1))
    about = vocabulary, ReadingSettings(), ReadingStats(vocabulary.total, len(table), 0, 0), ()
    subwords = table.buckets_of(table.index_to_key) if getattr(table, "bucket", 0) else None
    locks = np.concatenate([locks_at(m.factors(), np.arange(len(m.get()))) for m in inputs])
    corpus = EncodedCorpus(*about, np.zeros(0, np.uint32), np.array([0, vocabulary.total]))
    if hasattr(model, "dv"):
        corpus = TaggedCorpus.of(corpus, Tags(np.zeros(2, np.int64), corpus.ids, len(model.dv)))
    return TrainingJob(
        losses=model.native_losses(),
        settings=replace(native_settings(model), threads=min(model.workers, available_cores())),
        cbow=cbow,
        corpus=corpus,
        rows=np.arange(len(table)),
        drops=1 - table.expandos["sample_int"] / ALWAYS_KEPT,
        inputs=rows,
        subwords=subwords if subwords and len(subwords.rows) else None,
        lock_factors=locks if (locks != 1).any() else None,
        summed=cbow and not model.cbow_mean,
        skips_words=model.skips_words,
        batch_size=0,
    )


def _encode(sentences: Iterable[Any], index: dict[Any, int]) -> tuple[Ids, Integers]:
    """The rows of the known words, and where each sentence starts among them."""
    lists = [each.split() if isinstance(each, str) else each for each in sentences]
    ends = np.cumsum([0, *map(len, lists)])
    rows = np.fromiter(map(index.get, chain.from_iterable(lists), repeat(-1)), np.int64)
    known = np.flatnonzero(rows >= 0)
    return rows[known].astype(np.uint32), known.searchsorted(ends)


def _are_same(these: Sequence[object], those: Sequence[object]) -> bool:
    return len(these) == len(those) and all(map(operator.is_, these, those))
