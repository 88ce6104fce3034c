"""The card as a crew for the epoch loop. The weights stay on it, and the corpus streams through."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np

from w2v._core.train import Windows, alias_table
from w2v._support.signals import signals_deferred
from w2v._support.threads import workers
from w2v.text.corpus import Corpus
from w2v.training.chunks import Chunk, Planner, reach_of, work_per_word
from w2v.training.cuda.batches import Batch, Room
from w2v.training.cuda.card import PLANNERS, Shape, check_fits_on_card, copy_to_card, kernels_for
from w2v.training.cuda.pacing import Pace
from w2v.training.epochs import Totals
from w2v.training.loads import Usage, is_dynamic, loads_of
from w2v.training.sampling import drop_thresholds
from w2v.training.state import Run, State

_LONGEST_SPAN = 1 << 14  # a block plans a chunk, and a batch should keep the whole card busy
_MOST_WORDS = 1 << 22  # in a batch, margins and all
_MOST_WORK = 1 << 26  # multiply-adds for a walker in one launch, so that Ctrl-C is prompt
_WINDOW_BYTES = 24


class Walkers:
    def __init__(self, state: State, run: Run, usage: Usage) -> None:
        import cupy

        settings, corpus, size = state.settings, run.corpus, len(state.vocabulary)
        assert isinstance(corpus, Corpus)
        self._kernels = kernels_for(state.kind, settings)
        self._threads = Shape.of(state.kind, settings).threads
        check_fits_on_card(size, settings.embedding_dimension)

        kept = usage.kept.sum()
        inputs, outputs = (
            each * len(corpus._ids) / kept for each in loads_of(state, corpus, usage)
        )
        pace = Pace.of((inputs, outputs), kept, settings, self._kernels.most_walkers)
        if run.frozen is not None:
            pace.input_caps[run.frozen] = 0
        if run.frozen_outputs(settings) is not None:
            pace.output_caps[run.frozen] = 0
        self.count = pace.walkers

        reach = min(reach_of(corpus, settings), corpus._longest_sentence)
        words = self.count * max(1, _MOST_WORK // work_per_word(corpus, settings, size))
        self.span = min(words, _LONGEST_SPAN)
        margins = 2 * reach * len(corpus._ids) / kept
        self._chunks_in_batch = max(
            1, int(min(words / self.span, _MOST_WORDS / (self.span + margins)))
        )

        self._device, self._stream = cupy.cuda.Device(), cupy.cuda.Stream()
        self._weights = [(matrix, copy_to_card(matrix)) for matrix in state.weights.padded]
        (_, inputs), (_, outputs) = self._weights
        self._model = (
            *(inputs, copy_to_card(pace.input_caps), outputs, copy_to_card(pace.output_caps)),
            *(copy_to_card(alias_table(usage.chances)), np.uint32(size)),
        )
        tables = drop_thresholds(usage.drops), usage.words.astype(np.uint32)
        self._tables = tuple(map(copy_to_card, tables))
        reach = reach_of(corpus, settings)
        reaches = (reach * (settings.context != side) for side in ("left", "right"))
        self._reach = *map(np.uint32, reaches), np.uint32(is_dynamic(settings))
        self._words, self._sentences = Room(np.uint32), Room(np.uint32)
        self._windows = Room(np.uint8)
        self._batches = deque([Batch(), Batch()])  # the older one first

    @contextmanager
    def at_work(
        self, chunks: Iterator[Chunk], planner: Planner, totals: Totals
    ) -> Iterator[threading.Event]:
        def launch() -> bool:
            with self._device:
                totals.add(self._batches[0].collect())
                if dealt := list(islice(chunks, self._chunks_in_batch)):
                    self._launch(self._batches[0], dealt, planner)
                    self._batches.rotate()
            return bool(dealt)

        try:
            with workers(1, launch) as ended:
                yield ended
        finally:
            with signals_deferred(), self._device:
                for batch in self._batches:
                    totals.add(batch.collect())
                for here, there in self._weights:
                    there.get(self._stream, out=here)

    def _launch(self, batch: Batch, chunks: list[Chunk], planner: Planner) -> None:
        stream, count = self._stream, sum(chunk.length for chunk in chunks)
        excerpts, ids = batch.send(planner.windows, chunks, planner.seed, stream)
        words, sentences = self._words.first(len(ids)), self._sentences.first(len(ids))
        windows, totals = (
            self._windows.first(_WINDOW_BYTES * count),
            batch.room_for_totals(self.count),
        )
        seed, steps = np.uint64(planner.seed), (planner.step(chunks[0]), planner.step_fall)
        with stream:
            arguments = excerpts, ids, *self._tables, seed, *self._reach, words, sentences, windows
            self._kernels.plan((len(chunks),), (PLANNERS,), arguments)
            arguments = *self._model, words, windows, np.uint32(count), *np.float32(steps), totals
            self._kernels.walk((self.count,), (self._threads,), arguments)
        batch.send_back(count, totals, stream)
