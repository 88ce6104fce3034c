"""A team whose workers are objects in this process, so that most tests need no Ray."""

import pickle
from dataclasses import replace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

import w2v
from w2v.text.pieces import share_out
from w2v.training.cluster import nodes
from w2v.training.cluster.calls import Lost
from w2v.training.cluster.team import Team
from w2v.training.cluster.worker import Worker

SETTINGS = {
    "tokenizer": "whitespace",
    "embedding_dimension": 12,
    "epochs": 3,
    "subsampling": 0.01,
    "threads": 1,
}


def on_cluster(text, workers, kind=w2v.SkipGram, address="local", **settings):
    return kind(text, cluster=w2v.RayCluster(address, workers), **SETTINGS | settings)


def assert_same_run(model, other):
    np.testing.assert_array_equal(model.w0, other.w0)
    np.testing.assert_array_equal(model.w1, other.w1)
    ours, theirs = ([replace(e, seconds=0) for e in each.history] for each in (model, other))
    assert ours == theirs


class Parcel(NamedTuple):
    """Each worker gets its own copy of what was put."""

    pickled: bytes


class TeamInProcess(Team):
    def before_call(self, number, method, arguments):
        """For a test to replace."""

    def _start(self, files, settings):
        self.threads, self._files = settings.threads or 1, files
        self.cluster = replace(self.cluster, workers=self.cluster.workers or 1)
        keywords = vars(settings) | {"threads": self.threads}
        self._jobs = [(pieces, keywords) for pieces in share_out(files, self.cluster.workers)]
        self._workers += [Worker(number, *job) for number, job in enumerate(self._jobs)]
        self._held.callback(self._workers.clear)

    def restart(self, number):
        self._workers[number] = Worker(number, *self._jobs[number])

    def recover(self, lost, work):
        with patch.object(nodes, "check"):
            yield from super().recover(lost, work)

    def _all_in_place(self):
        yield

    def put(self, value):
        return Parcel(pickle.dumps(value))

    def call(self, number, method, *arguments, returns=1):
        given = [pickle.loads(a.pickled) if isinstance(a, Parcel) else a for a in arguments]
        try:
            self.before_call(number, method, arguments)
            _raise_losses(given)
            return getattr(self._workers[number], method)(*given)
        except Lost as lost:
            return lost if returns == 1 else [lost] * returns

    def results(self, calls):
        yield
        _raise_losses(calls)
        return list(calls)


def _raise_losses(values):
    for value in values:
        if isinstance(value, Lost):
            raise value
