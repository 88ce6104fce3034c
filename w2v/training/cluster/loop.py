"""The driver's epoch loop. It deals out rounds, and keeps the weights as they were last merged.

So when anything is lost, every worker is given those again, and the round is redone.
"""

import math
import time
import warnings
from collections.abc import Callable, Generator
from dataclasses import replace
from itertools import count
from typing import NamedTuple, Self

from w2v._support.signals import signals_deferred
from w2v.text.shards import Shards
from w2v.training.cluster.rounds import Round, rounds
from w2v.training.cluster.team import Call, Lost, Team
from w2v.training.cluster.worker import Briefing, apply
from w2v.training.epochs import Totals
from w2v.training.progress import Report
from w2v.training.state import Run, State

_MOST_ATTEMPTS = 4  # at one round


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
        self._sizes = [shard.words for shard in shards.each]
        self._failures = 0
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
                self._failures += 1
                if self._failures == _MOST_ATTEMPTS:
                    raise RuntimeError(
                        f"one round failed {_MOST_ATTEMPTS} times, since {lost}; check the nodes' "
                        "memory, and Ray's logs"
                    ) from lost
                warnings.warn(f"{lost}; the round is being redone", stacklevel=1)

    def _attempt(self, attempt: int) -> Generator[None]:
        team, state, run = self._team, self._state, self._run
        if attempt > 1:
            yield from team.muster()
        briefing = team.put(Briefing(replace(state, run=None), run, self._batch_size))
        yield from team.waiting(team.call_all("prepare", attempt, briefing))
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
        team, workers = self._team, len(self._sizes)
        trained = team.call_all("train", attempt, round, *merged, returns=1 + workers, once=True)
        totals, *shares = zip(*trained, strict=True)
        merges = [
            team.call(n, "merge", attempt, round, *of, once=True) for n, of in enumerate(shares)
        ]
        return _Dealt(list(totals), merges)

    def _take_in(self, dealt: _Dealt) -> Generator[None]:
        results = yield from self._team.waiting([*dealt.totals, *dealt.merged])
        workers = len(self._sizes)
        with signals_deferred():  # the weights must hold just the rounds that the totals count
            for totals, share in zip(results[:workers], results[workers:], strict=True):
                self._run.totals.add(totals)
                apply(share, self._state.weights)
        self._failures = 0
        yield
