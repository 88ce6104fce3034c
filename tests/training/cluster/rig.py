"""A pool whose workers are objects in this process, so that most tests need no Ray."""

import pickle
from dataclasses import replace
from typing import NamedTuple

import cloudpickle
import numpy as np

import w2v
from w2v._support.messages import wording
from w2v._support.threads import map_ahead
from w2v.training.cluster import driver, merge, pool, worker
from w2v.training.cluster.connection import WorkerLost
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


def keep_in_process(monkeypatch):
    """Models then make a `PoolInProcess`, whatever their cluster's address."""
    monkeypatch.setattr(pool, "WorkerPool", PoolInProcess)
    monkeypatch.setattr("w2v.models.model.WorkerPool", PoolInProcess)
    monkeypatch.setattr(pool, "check_nodes", lambda files: None)
    for module in pool, driver:
        monkeypatch.setattr(module, "waiting", _waiting)
    for module in worker, merge:
        monkeypatch.setattr(module, "map_ahead", _map)


class Pickled(NamedTuple):
    """Each worker gets its own copy of what was put."""

    content: bytes


class PoolInProcess(pool.WorkerPool):
    def before_call(self, number, method, arguments):
        """For a test to replace."""

    def _launch(self, files, settings):
        self.threads, self._files = settings.threads or 1, files
        self.cluster = replace(self.cluster, workers=(count := self.cluster.workers or 1))
        self._shared = count, files, replace(settings, threads=self.threads), wording.get()
        self._workers += [Worker(number, *self._shared) for number in range(count)]
        self._held.callback(self._workers.clear)

    def restart(self, number):
        self._workers[number] = Worker(number, *self._shared)

    def _all_in_place(self):
        yield

    def put(self, value):
        return Pickled(cloudpickle.dumps(value))

    def call(self, number, method, *arguments, returns=1):
        given = [pickle.loads(a.content) if isinstance(a, Pickled) else a for a in arguments]
        try:
            self.before_call(number, method, arguments)
            _raise_losses(given)
            return getattr(self._workers[number], method)(*given)
        except WorkerLost as lost:
            return lost if returns == 1 else [lost] * returns


def _map(work, items, threads):
    """In such small rounds, starting a thread would take longer than the work."""
    return map(work, items) if threads == 1 else map_ahead(work, items, threads)


def _waiting(calls, usual=None):
    yield
    _raise_losses(calls)
    return list(calls)


def _raise_losses(values):
    for value in values:
        if isinstance(value, WorkerLost):
            raise value
