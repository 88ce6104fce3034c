"""How many threads work by default, and that they stop."""

import itertools
import os
import signal
import threading

import pytest

import w2v
from tests.corpora import two_topics
from w2v._support.signals import signals_deferred, tidy_when_ended
from w2v._support.threads import map_ahead, worker_threads


@pytest.mark.parametrize(("cores", "quota", "threads"), [(12, 64, 12), (12, 3, 3), (2, 3, 2)])
def test_default_threads_follow_the_affinity_and_the_quota(monkeypatch, cores, quota, threads):
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda _: quota)
    assert w2v.SkipGram(two_topics(10)).settings.threads == threads


def test_results_keep_their_order_and_few_are_made_ahead():
    results = map_ahead(str, items := iter(range(100)), 2)
    assert [next(results) for _ in range(10)] == list("0123456789")
    results.close()
    assert next(items) < 20


def test_one_workers_error_stops_the_others_and_is_raised():
    turns, before = itertools.count(), threading.active_count()
    with pytest.raises(ZeroDivisionError), worker_threads(3, lambda: 1 / (next(turns) - 9)) as end:
        end.wait()
    assert threading.active_count() == before


def test_a_signal_waits_for_the_end_of_the_block():
    seen = []

    def work():
        with tidy_when_ended(), signals_deferred() as caught:
            signal.raise_signal(signal.SIGTERM)
            seen.extend(caught)

    usual = signal.getsignal(signal.SIGTERM)
    with pytest.raises(SystemExit, match="143"):
        work()
    assert (seen, signal.getsignal(signal.SIGTERM)) == ([signal.SIGTERM], usual)
