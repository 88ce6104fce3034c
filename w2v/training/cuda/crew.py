"""The card as a crew of the epoch loop. The weights stay on it, and the corpus streams through."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from w2v._core.train import alias_table
from w2v._support.signals import signals_deferred
from w2v._support.threads import workers
from w2v.text.corpus import Corpus
from w2v.training.chunks import Chunk, Planner
from w2v.training.cuda.batches import Courier
from w2v.training.cuda.card import check_fits_on_card, kernels_for
from w2v.training.cuda.memory import copy_to_card
from w2v.training.cuda.pacing import pace_of
from w2v.training.cuda.windows import CardWindows
from w2v.training.epochs import Totals
from w2v.training.loads import Usage
from w2v.training.state import Run, State


class Walkers:
    def __init__(self, state: State, run: Run, usage: Usage) -> None:
        settings, corpus, size = state.settings, run.corpus, len(state.vocabulary)
        assert isinstance(corpus, Corpus)
        self._kernels = kernels_for(state.kind, settings)
        check_fits_on_card(size, settings.embedding_dimension)
        pace = pace_of(state, corpus, usage, self._kernels.most_walkers)
        self.count, self.span, self._chunks_in_batch = pace.walkers, pace.span, pace.chunks_in_batch
        all_rates = run.input_rates, run.output_rates(settings)
        limits = [  # (V, 2) as in step.cu
            np.column_stack([np.ones_like(caps) if rates is None else rates, caps])
            for rates, caps in zip(all_rates, pace.caps, strict=True)
        ]

        import cupy

        self._device, self._stream = cupy.cuda.Device(), cupy.cuda.Stream()
        self._weights = state.weights.padded
        arrays = *self._weights, *limits, alias_table(usage.chances)
        self._model: list[Any] = [*map(copy_to_card, arrays), np.uint32(size)]  # as `walk` has it
        self._windows = CardWindows(self._kernels, corpus, settings, usage)
        self._couriers = deque(Courier(self.count, self._stream) for _ in range(2))  # in turn
        self._device.synchronize()  # those copies were on the caller's stream

    @contextmanager
    def at_work(
        self, chunks: Iterator[Chunk], planner: Planner, totals: Totals
    ) -> Iterator[threading.Event]:
        def train_batch() -> bool:
            with self._device, self._stream:
                totals.add(self._couriers[0].collect())
                if batch := list(islice(chunks, self._chunks_in_batch)):
                    self._launch(self._couriers[0], batch, planner)
                    self._couriers.rotate()
            return bool(batch)

        before = replace(totals)
        try:
            with workers(1, train_batch) as ended:
                yield ended
        finally:
            with signals_deferred():
                self._bring_back(totals, before)

    def _launch(self, courier: Courier, batch: list[Chunk], planner: Planner) -> None:
        sent = courier.send(batch, planner)
        words, windows = self._windows.plan(sent, planner.seed)
        steps = np.float32(planner.step(batch[0])), np.float32(planner.step_fall)
        arguments = *self._model, words, windows, np.uint32(sent.words), *steps, sent.totals
        self._kernels.walk((self.count,), (self._kernels.threads,), arguments)
        courier.fetch_totals(sent)

    def _bring_back(self, totals: Totals, before: Totals) -> None:
        try:
            with self._device:
                for courier in self._couriers:
                    totals.add(courier.collect())
                for here, there in zip(self._weights, self._model, strict=False):
                    there.get(self._stream, out=here)
        except RuntimeError as error:
            vars(totals).update(vars(before))
            raise RuntimeError(
                f"the GPU failed ({error}), and the weights on it are lost; the model and any "
                "checkpoint are as they were at the last epoch or save, and can go on from there"
            ) from error
