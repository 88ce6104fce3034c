"""Whole runs: what is trained, what is learned, and the loss that is reported."""

import math
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_expit

import w2v
from tests.corpora import many_topics, separates_topics, two_topics
from w2v.training import chunks
from w2v.training.epochs import Totals

PLAIN = {"subsampling": None, "min_count": 1, "embedding_dimension": 10}


@pytest.fixture
def windows_trained(before_each_chunk):
    """Every (centre, context, step, random state) that reaches C, with the thread that took it."""
    seen = []
    before_each_chunk(lambda plan: seen.extend([(*w, threading.get_ident()) for w in plan]))
    return seen


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_every_variant_learns_two_topics(backend, kind, loss):
    model = kind(two_topics(), **PLAIN, loss=loss, backend=backend, epochs=3, threads=1).train()
    assert separates_topics(model.vectors)


@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
@pytest.mark.parametrize("threads", [2, 16])
def test_many_threads_learn_a_tiny_vocabulary(loss, threads):
    model = w2v.SkipGram(two_topics(10_000), **PLAIN, loss=loss, epochs=2, threads=threads).train()
    assert separates_topics(model.vectors)


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
def test_wide_windows_are_stable_at_the_default_step(kind):
    sentences = two_topics(100, length=200)
    model = kind(
        sentences, **PLAIN, window_size=100, dynamic_window=False, epochs=2, threads=1
    ).train()
    assert separates_topics(model.vectors)


@pytest.mark.parametrize(
    ("size", "length", "settings"),
    [(500, 200, {"context": "sentence"}), (2000, 10, {"stepsize": 0.5})],
)
def test_overlapping_means_overshoot_no_sooner_than_one_by_one(size, length, settings):
    corpus = w2v.Corpus(many_topics(size, 60_000 // length, length))
    settings = {"embedding_dimension": 32, "subsampling": None, "epochs": 1, **settings}
    tiled, plain = (
        w2v.CBOW(corpus, **settings, threads=1, backend=name).train().history[-1].loss
        for name in ("fused", "blas")
    )
    assert tiled < 1.05 * plain


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.filterwarnings("ignore:the vectors have not come apart")
def test_many_negatives_do_not_overshoot(kind):
    corpus = w2v.Corpus(many_topics(2000, 2000))
    settings = {"embedding_dimension": 16, "subsampling": None, "epochs": 2, "threads": 1}
    model = kind(corpus, **settings, negative_rate=300).train()
    assert max(np.abs(model.w0).max(), np.abs(model.w1).max()) < 20


@pytest.mark.parametrize("threads", [1, 2, 3, 16])
@pytest.mark.parametrize("batch_size", [1, 50_000])
@pytest.mark.parametrize("length", [10, 50_000], ids=["sentences", "one line"])
@pytest.mark.filterwarnings("ignore:training barely moved")
def test_each_token_is_trained_once_per_epoch(windows_trained, threads, batch_size, length):
    sentences = np.arange(50_000).reshape(-1, length)
    model = w2v.SkipGram(sentences, **PLAIN, epochs=2, threads=threads).train(batch_size)
    centres = [centre for centre, *_ in windows_trained]
    assert sorted(centres[:50_000]) == sorted(centres[50_000:]) == list(range(50_000))
    assert [(e.words_read, e.words_trained) for e in model.history] == [(50_000, 50_000)] * 2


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


@pytest.mark.filterwarnings("ignore:training barely moved")
def test_a_sorted_corpus_is_visited_in_a_new_shuffled_order_each_epoch(windows_trained):
    w2v.SkipGram(np.arange(100_000).reshape(-1, 10), **PLAIN, epochs=2, threads=1).train()
    first, second = np.split(np.array([centre for centre, *_ in windows_trained]), 2)
    assert not np.array_equal(first, second)
    for order in first, second:
        assert abs(np.corrcoef(order, np.arange(100_000))[0, 1]) < 0.4


@given(st.integers(1, 30_000), st.integers(1, 9000), st.data())
def test_the_order_of_an_epoch_depends_on_neither_the_span_nor_a_pause(words, span, data):
    def positions(span, done):
        visited = []
        for chunk in chunks.shuffled_chunks(words, span, 7, done, words):
            assert (chunk.words_before, 0 < chunk.length <= span) == (done + len(visited), True)
            visited += range(chunk.begin, chunk.end)
        return visited

    whole, done = positions(words, 0), data.draw(st.integers(0, words))
    assert sorted(whole) == list(range(words))
    assert positions(max(span, words // 500), done) == whole[done:]


def test_the_end_of_a_long_sentence_is_trained():
    model = w2v.SkipGram(["a b " * 5000 + "x y " * 50], **PLAIN, epochs=1)
    start = model.w0.copy()
    assert model.train().history[0].words_trained == 10_100
    assert (model.w0 != start).all()


def test_a_generator_is_trained_in_every_epoch():
    model = w2v.CBOW(map(str.split, ["a b c"] * 50), **PLAIN, epochs=3).train()
    assert [epoch.words_trained for epoch in model.history] == [150] * 3


def test_the_step_falls_linearly_and_each_epoch_draws_anew(windows_trained):
    w2v.SkipGram(two_topics(50), **PLAIN, epochs=4, stepsize=0.04, threads=1).train()
    _, _, steps, states, _ = zip(*windows_trained, strict=True)
    np.testing.assert_allclose(steps, np.linspace(0.04, 0, 2000, endpoint=False), atol=5e-6)
    assert len(set(states)) == 2000


def test_subsampling_thins_occurrences_anew_each_epoch():
    model = w2v.SkipGram(two_topics(2000), subsampling=1e-3, epochs=4).train()
    counts = np.array(list(model.word2count.values()))
    expected = counts @ (1 - w2v.drop_probability(counts / counts.sum(), 1e-3))
    trained = [epoch.words_trained for epoch in model.history]
    assert trained == pytest.approx([expected] * 4, rel=0.07)
    assert len(set(trained)) > 1


def test_one_thread_repeats_itself_at_any_batch_size(backend, monkeypatch):
    monkeypatch.setattr(chunks, "_LEAST_WORK", 1)
    settings = {"subsampling": 0.01, "epochs": 2, "threads": 1, "backend": backend}
    first, again, other = (
        w2v.SkipGram(two_topics(100), seed=seed, **settings).train(batch_size).w0
        for seed, batch_size in [(1, 1), (1, 50_000), (2, 1)]
    )
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize(
    ("loss", "nats"), [("hierarchical", 2 * math.log(2)), ("softmax", math.log(4))]
)
@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.filterwarnings("ignore:training barely moved")
def test_each_epoch_has_its_own_loss_in_nats_per_prediction(backend, kind, loss, nats):
    """With a step too small to learn anything, each of four words keeps a chance of a quarter."""
    model = kind(["a b c d"] * 50, **PLAIN, loss=loss, backend=backend, epochs=3, stepsize=1e-9)
    assert [epoch.loss for epoch in model.train().history] == pytest.approx([nats] * 3, rel=1e-3)


def test_the_loss_is_the_same_on_two_threads():
    one, two = (
        w2v.SkipGram(two_topics(8000), **PLAIN, epochs=1, threads=threads).train().history[0].loss
        for threads in (1, 2)
    )
    assert two == pytest.approx(one, rel=0.03)


def test_a_huge_summed_loss_keeps_growing():
    added = []
    for before in 0, 2**40:
        model = w2v.SkipGram(two_topics(20), **PLAIN, epochs=2, threads=1)
        model._state.run.totals = totals = Totals(loss=before, predictions=before)
        model.train()
        added.append(totals.loss - before)
    assert added[1] == pytest.approx(added[0], abs=0.01)


@pytest.mark.parametrize(("size", "window_size"), [(3, 5), (5, 10), (16, 50)])
def test_a_few_lopsided_items_reach_the_best_possible_loss(backend, size, window_size):
    """Each step then meets the same rows many times over, which must not make it overshoot."""
    chances = 0.3 ** np.arange(size) + 0.01
    sentences = np.random.default_rng(0).choice(size, (200, 60), p=chances / chances.sum())
    settings = {"window_size": window_size, "epochs": 3, "backend": backend, "threads": 1}
    model = w2v.SkipGram(sentences, **PLAIN, **settings).train()

    # (context, centre) rates. A negative that equals the centre is skipped.
    shares = np.array(list(model.word2count.values())) / model.total_words
    positives = np.outer(shares, shares)
    negatives = np.outer(shares, 5 * (1 - shares) * list(model.word_distribution.values()))

    def loss(scores):
        return -(positives * log_expit(scores) + negatives * log_expit(-scores)).sum()

    assert loss(model.w0 @ model.w1) < loss(np.log(positives / negatives)) + 0.02
