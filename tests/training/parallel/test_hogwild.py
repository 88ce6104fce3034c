"""Threads that share the weights, and which rows each takes a copy of."""

import signal
import threading

import numpy as np
import pytest

import w2v
from tests.corpora import (
    separates_topics,
    two_topics,
)
from tests.training.rig import bits, make_job
from w2v._support.threads import worker_threads
from w2v.models.model import state_of
from w2v.training.parallel import hogwild
from w2v.training.parallel.hogwild import HotRows

PLAIN = {"subsampling": None, "min_count": 1, "embedding_dimension": 10}
SENTENCES = two_topics(4000)
COUNTS = 10**9 // np.arange(1, 2001) ** 2


@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
@pytest.mark.parametrize("threads", [2, 16])
def test_many_threads_learn_a_tiny_vocabulary(loss, threads):
    model = w2v.SkipGram(two_topics(10_000), **PLAIN, loss=loss, epochs=2, threads=threads).train()
    assert separates_topics(model.vectors)


@pytest.mark.parametrize("threads", [1, 3, 16])
@pytest.mark.parametrize("batch_size", [1, 50_000])
@pytest.mark.parametrize("length", [10, 10_000], ids=["sentences", "one line"])
@pytest.mark.filterwarnings("ignore:training barely moved")
def test_each_token_is_trained_once_per_epoch(
    windows_trained, monkeypatch, threads, batch_size, length
):
    monkeypatch.setattr("w2v.training.job._LEAST_WORK", 1 << 21)
    sentences = np.arange(10_000).reshape(-1, length)
    model = w2v.SkipGram(sentences, **PLAIN, epochs=2, threads=threads).train(batch_size)
    centres = [centre for centre, *_ in windows_trained]
    assert sorted(centres[:10_000]) == sorted(centres[10_000:]) == list(range(10_000))
    assert [(e.words_read, e.words_trained) for e in model.history] == [(10_000, 10_000)] * 2


@pytest.mark.filterwarnings("ignore:training barely moved")
def test_one_long_line_keeps_every_thread_at_work(before_each_chunk):
    all_at_work = threading.Barrier(4, timeout=30)
    arrived = set()

    def wait_for_the_others(_):
        if threading.get_ident() not in arrived:
            arrived.add(threading.get_ident())
            all_at_work.wait()

    before_each_chunk(wait_for_the_others)
    w2v.SkipGram(["a b c " * 100_000], epochs=1, threads=4).train()
    assert len(arrived) == 4


def test_the_loss_ends_the_same_on_two_threads():
    """While the step is high, stale copies of so few rows raise the loss by a few percent."""
    one, two = (
        w2v.SkipGram(two_topics(8000), **PLAIN, epochs=3, threads=threads).train().history[-1].loss
        for threads in (1, 2)
    )
    assert two == pytest.approx(one, rel=0.02)


@pytest.fixture
def at_third_chunk(before_each_chunk):
    """Have a worker call a function, once."""

    def arrange(action):
        actions = iter([None, None, action])
        before_each_chunk(lambda _: (due := next(actions, None)) and due())

    return arrange


@pytest.mark.unix
@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_ends_the_threads_and_train_goes_on(at_third_chunk, threads):
    uninterrupted = w2v.SkipGram(SENTENCES, **PLAIN, epochs=3, threads=1).train()
    interrupted = threading.Event()

    def on_ctrl_c(*_):
        interrupted.set()
        raise KeyboardInterrupt

    def press_ctrl_c():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        interrupted.wait(30)

    at_third_chunk(press_ctrl_c)
    model = w2v.SkipGram(SENTENCES, **PLAIN, epochs=3, threads=threads)
    before, usual = threading.active_count(), signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.train()
    finally:
        signal.signal(signal.SIGINT, usual)
    assert threading.active_count() == before
    assert model.history == []

    assert [epoch.words_trained for epoch in model.train().history] == [40_000] * 3
    if threads == 1:
        np.testing.assert_array_equal(model.w0, uninterrupted.w0)


def test_an_error_in_a_worker_reaches_the_caller(at_third_chunk):
    def fail():
        raise MemoryError("no room")

    at_third_chunk(fail)
    before = threading.active_count()
    with pytest.raises(MemoryError, match="no room"):
        w2v.SkipGram(SENTENCES, **PLAIN, epochs=3, threads=3).train()
    assert threading.active_count() == before


def hot_rows(**settings):
    job = make_job(COUNTS, **{"threads": 2} | settings)
    return HotRows.of(job, job.losses[0], *job.trainers())


@pytest.mark.parametrize(
    ("settings", "of_inputs", "of_outputs"),
    [
        ({"threads": 4}, True, True),
        ({"threads": 5}, False, True),
        ({"threads": 32}, False, True),
        ({"threads": 33}, False, False),
        ({"threads": 1}, False, False),
        ({"reproducible": True}, False, False),
        ({"backend": "blas"}, False, False),
        ({"loss": "softmax"}, False, False),
        ({"loss": "hierarchical"}, True, True),
        ({"stepsize": 0.08}, True, True),
        ({"stepsize": 0.09}, False, False),
    ],
    ids=str,
)
def test_which_runs_copy_rows(settings, of_inputs, of_outputs):
    hot = hot_rows(**settings)
    assert (hot.due_inputs.any(), hot.due_outputs.any()) == (of_inputs, of_outputs)


def test_a_higher_step_or_more_threads_shorten_a_threads_tick():
    usual = hot_rows().pairs_per_tick
    assert hot_rows(stepsize=0.05).pairs_per_tick == hot_rows(threads=4).pairs_per_tick == usual / 2


def test_no_change_stays_behind_in_a_threads_copies(monkeypatch):
    """One thread takes every chunk, so copies must change no bit of fixed point."""
    monkeypatch.setattr(hogwild, "worker_threads", lambda _, turn: worker_threads(1, turn))
    with_copies, alone = (
        w2v.SkipGram(SENTENCES, **PLAIN, epochs=1, threads=threads, precision="int16")
        for threads in (2, 1)
    )
    job = state_of(with_copies).job()
    assert HotRows.of(job, job.losses[0], *job.trainers()).due_inputs.any()
    assert bits(with_copies.train(1)) == bits(alone.train())
