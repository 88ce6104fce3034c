"""A worker trains a copy of the model on its shard, and merges all changes to its share of rows."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from w2v._core.merge import add_changes, rows_in_share, take_changes
from w2v._support.arrays import Floats, Integers
from w2v._support.room import check_memory
from w2v._support.threads import Item, Result, map_ahead
from w2v.text.pieces import Piece
from w2v.text.shards import Shards
from w2v.training.backends import make_loop
from w2v.training.cluster.calls import Lost
from w2v.training.cluster.merge import Axes, Changes, Merger, typical_rows
from w2v.training.cluster.reader import Reader
from w2v.training.cluster.rounds import Round
from w2v.training.epochs import LAST_STEP, Totals
from w2v.training.loads import loads_of, slope_of, usage_of, with_ngrams
from w2v.training.state import Run, State
from w2v.training.weights import Weights
from w2v.vectors.ngrams import compose

Share: TypeAlias = tuple[Changes, ...]  # to one worker's rows, of the inputs and of the outputs

_COPIES_OF_THE_WEIGHTS = 3  # trained, as last merged, and the changes going out and coming in


class Briefing(NamedTuple):
    """A run, as far as its rounds are merged."""

    state: State  # without its run
    run: Run  # whose text is the shards
    batch_size: int


def apply(share: Share, weights: Weights, mirror: Weights | None = None) -> None:
    """The driver and every worker do this alike, and so they hold the same bits."""
    mirrors = mirror.padded if mirror else (None, None)
    for matrix, other, changes in zip(weights.padded, mirrors, share, strict=True):
        add_changes(matrix, other, *changes)


class Worker(Reader):
    """Ray runs its methods one at a time, in the order of the calls."""

    def __init__(self, number: int, pieces: Sequence[Piece], settings: Mapping[str, Any]) -> None:
        super().__init__(pieces, settings)
        self._number, self._attempt = number, 0

    def whereabouts(self) -> tuple[str, int]:
        """Its node and process, once Ray has found it a place."""
        import ray

        return ray.get_runtime_context().get_node_id(), os.getpid()

    def prepare(self, attempt: int, briefing: Briefing) -> None:
        """The calls of other attempts are refused from now on."""
        from threadpoolctl import ThreadpoolController

        state, run, batch_size = briefing
        shards = run.corpus
        assert isinstance(shards, Shards)
        self._check_shard(shards, state.settings.context)
        check_memory(
            _COPIES_OF_THE_WEIGHTS * state.weights.nbytes,
            f"worker {self._number}",
            "lower `embedding_dimension` or `max_vocabulary`",
        )
        settings, weights = state.settings, state.weights
        self._state, self._first_epoch = state, run.first_epoch
        self._sizes = np.array([shard.words for shard in shards.each])
        self._merged = Weights.copy_of(weights.inputs, weights.outputs, weights.ngrams)
        self._threads, self._blas = settings.threads or 1, ThreadpoolController()
        # Ray copies what is returned. Fresh pages for it would cost as much as finding the changes.
        workers, dimension = len(shards.each), settings.embedding_dimension
        self._rooms = [
            np.empty((workers, rows_in_share(len(matrix), workers), dimension), np.uint16)
            for matrix in weights.padded
        ]

        usage = usage_of(state, shards)
        inputs, outputs = loads_of(state, shards, usage)
        self._typical = typical_rows(inputs), typical_rows(outputs)
        self._mergers = [
            Merger(slope_of(settings) * loads, self._threads)
            for loads in (with_ngrams(inputs, state, usage), outputs)
        ]

        if self._sizes[self._number]:
            seeds = np.random.SeedSequence([settings.seed, self._number])
            own = replace(
                settings,
                seed=int(seeds.generate_state(1, np.uint64)[0]),
                threads=1 if settings.reproducible else self._threads,
                reproducible=False,  # one thread repeats itself, and needs no lanes
                precision="float32",  # the others' changes come in as floats, after every round
            )
            self._loop = make_loop(
                replace(state, settings=own),
                replace(run, text=self._encoded(shards._vocabulary)),
                1 if settings.reproducible else batch_size,
            )
        self._attempt = attempt

    def _check_shard(self, shards: Shards, context: str) -> None:
        if self.encode(shards._vocabulary, context)[0] != shards.each[self._number]:
            first, last = self._pieces[0].path, self._pieces[-1].path
            where = first if first == last else f"the files from {first} to {last}"
            raise ValueError(
                f"the text of {where} has changed since this run first read it; put it back, or "
                "start anew"
            )

    def train(self, attempt: int, round: Round, *merged: Share) -> tuple[Totals | Share, ...]:
        """After taking in the last round. Returns its totals, and a share for each worker."""
        self._check(attempt)
        weights = self._state.weights
        self._on_threads(lambda share: apply(share, self._merged, weights), merged)

        start, stop = round.starts[self._number], round.stops[self._number]
        totals = Totals(words_read=start)
        if start < stop:
            self._loop.run(round.epoch, self._first_epoch + round.epoch, totals, until=stop)
        totals.words_read -= start

        def share_for(worker: int) -> Share:
            return tuple(
                Changes(*take_changes(now, before, room.shape[2], worker, len(room), room[worker]))
                for now, before, room in zip(
                    weights.padded, self._merged.padded, self._rooms, strict=True
                )
            )

        return totals, *self._on_threads(share_for, range(len(self._sizes)))

    def merge(self, attempt: int, round: Round, *shares: Share) -> Share:
        """This worker's own copy shows well enough what the rows met in this round."""
        self._check(attempt)
        state, (inputs, outputs) = self._state, self._typical
        starts, stops = np.array([round.starts, round.stops])
        done = round.epoch + (starts + stops).sum() / (2 * self._sizes.sum())
        assert state.settings.stepsize
        assert state.settings.epochs
        step = state.settings.stepsize * (1 - (1 - LAST_STEP) * done / state.settings.epochs)

        met = state.weights.outputs[outputs], self._word_inputs(inputs)
        with self._blas.limit(limits=1):  # the threads are ours, and BLAS's might change the bits
            return tuple(
                merger.merge(parts, step * (stops - starts), Axes.of(rows))
                for merger, rows, *parts in zip(self._mergers, met, *shares, strict=True)
            )

    def _word_inputs(self, ids: Integers) -> Floats:
        state = self._state
        if state.ngrams is None:
            return state.weights.inputs[ids]
        spellings = state.ngrams.spell(state.vocabulary.words[id] for id in ids.tolist())
        return compose(state.weights.inputs[ids], state.weights.ngrams, spellings)

    def _on_threads(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return list(map_ahead(work, items, self._threads))

    def _check(self, attempt: int) -> None:
        if attempt != self._attempt:
            raise Lost("a worker was restarted")
