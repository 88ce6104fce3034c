"""The driver's epoch loop. It deals out rounds, and keeps the weights as they were last merged.

So when anything is lost, every worker is given those again, and the round is redone.
"""

import math
import time
from collections.abc import Callable, Generator
from dataclasses import replace
from itertools import count
from typing import NamedTuple, Self

from w2v._support.signals import signals_deferred
from w2v.text.shards import Shards
from w2v.training.cluster.calls import Call, Lost
from w2v.training.cluster.rounds import Round, rounds
from w2v.training.cluster.team import Team
from w2v.training.cluster.worker import Briefing, apply
from w2v.training.epochs import Totals
from w2v.training.progress import Report
from w2v.training.state import Run, State


class _Dealt(NamedTuple):
    totals: list[Call]
    merged: list[Call]


class ClusterLoop:
    """It stands in for an `EpochLoop`, within a `with` block."""

    def __init__(self, team: Team, state: State, run: Run, batch_size: int) -> None:
        shards = run.corpus
        assert isinstance(shards, Shards)
        self._files, self._reading = shards._stamps, shards._settings
        self.epochs, self.words = state.settings.epochs or 0, shards._vocabulary.total
        self._team, self._state, self._run, self._batch_size = team, state, run, batch_size
        self._sizes, self._numbers = [shard.words for shard in shards.each], range(len(shards.each))
        self._steps = self._with_retries()  # it outlasts a pause, so workers need not stop for one

    def __enter__(self) -> Self:
        self._team.hire(self._files, replace(self._reading, threads=self._state.settings.threads))
        return self

    def __exit__(self, *_: object) -> None:
        self._steps.close()
        self._team.dismiss()

    def run(
        self, epoch: int, number: int, totals: Totals, report: Report, pause: Callable[[], bool]
    ) -> None:
        """`totals` are the run's own, to which each round is added."""
        started = time.perf_counter()
        try:
            for _ in self._steps:
                if totals.words_read:
                    report(epoch, totals.words_read, totals.mean_loss)
                if totals.words_read == self.words or not math.isfinite(totals.loss) or pause():
                    break
        finally:
            totals.seconds += time.perf_counter() - started

    def _with_retries(self) -> Generator[None]:
        """Like those below, it yields while it waits, and after each round."""
        for attempt in count(1):
            try:
                return (yield from self._attempt(attempt))
            except Lost as lost:
                yield from self._team.recover(lost, "the round")

    def _attempt(self, attempt: int) -> Generator[None]:
        team, state, run = self._team, self._state, self._run
        for host in team.hosts:
            host.warn_if_cramped(state.weights.nbytes)
        briefing = team.put(Briefing(replace(state, run=None), run, self._batch_size))
        yield from team.results([team.call(n, "prepare", attempt, briefing) for n in self._numbers])
        del briefing

        rows, done = len(state.weights.padded_inputs), run.totals.words_read
        last = None
        for round in rounds(self._sizes, rows, self.epochs, state.epochs_done, done):
            dealt = self._deal(attempt, round, last.merged if last else [])
            if last:  # only now, so that the workers do not wait for this process
                yield from self._take_in(last)
            last = dealt
        if last:
            yield from self._take_in(last)

    def _deal(self, attempt: int, round: Round, merged: list[Call]) -> _Dealt:
        """Changes go from worker to worker. Only what they merge into comes here."""
        call, returns = self._team.call, 1 + len(self._numbers)
        trained = (
            call(n, "train", attempt, round, *merged, returns=returns) for n in self._numbers
        )
        totals, *shares = zip(*trained, strict=True)
        merges = [call(n, "merge", attempt, round, *shares[n]) for n in self._numbers]
        return _Dealt(list(totals), merges)

    def _take_in(self, dealt: _Dealt) -> Generator[None]:
        results = yield from self._team.results([*dealt.totals, *dealt.merged])
        workers = len(self._sizes)
        with signals_deferred():  # the weights must hold just the rounds that the totals count
            for totals, share in zip(results[:workers], results[workers:], strict=True):
                self._run.totals.add(totals)
                apply(share, self._state.weights)
        self._team.losses = 0
        yield
