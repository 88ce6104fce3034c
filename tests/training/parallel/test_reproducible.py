"""`reproducible=True`."""

from dataclasses import replace

import numpy as np
import pytest

import w2v
from tests.corpora import many_topics, topic_accuracy
from tests.training.rig import bits, make_job, train_with_pauses
from w2v.training import staleness
from w2v.training.parallel import reproducible
from w2v.vectors.subwords import Subwords

pytestmark = pytest.mark.filterwarnings("ignore:the vectors have not come apart")

PLAIN = {"embedding_dimension": 16, "subsampling": None, "epochs": 2}


@pytest.fixture
def merges(monkeypatch):
    """Has a small corpus trained on replicas, and counts their merges."""
    monkeypatch.setattr(reproducible, "_FEWEST_WORDS", 0)
    calls, merge = [], reproducible.merge_rows
    monkeypatch.setattr(reproducible, "merge_rows", lambda *args: calls.append(merge(*args)))
    return calls


def assert_same_bits(models):
    first, *others = models
    for model in others:
        assert model.idx2word == first.idx2word
        assert [epoch.loss for epoch in model.history] == [epoch.loss for epoch in first.history]
        assert bits(model) == bits(first)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (w2v.SkipGram, {}),
        (w2v.SkipGram, {"subsampling": 1e-4}),
        (w2v.CBOW, {}),
        (w2v.SkipGram, {"loss": "hierarchical"}),
        (w2v.CBOW, {"loss": "hierarchical", "context": "sentence"}),
        (w2v.CBOW, {"backend": "blas"}),
    ],
)
def test_replicas_give_the_same_bits_on_any_threads_and_learn(merges, monkeypatch, kind, settings):
    monkeypatch.setattr(staleness, "_MOST_SCALED", 1)
    monkeypatch.setattr(reproducible, "_LONGEST_CHUNK", 512)
    corpus = w2v.Corpus(many_topics(3000, 15_000))
    settings = PLAIN | settings
    models = [
        kind(corpus, **settings, reproducible=True, threads=threads).train(batch_size)
        for threads, batch_size in [(1, 128), (2, 1), (5, 9000)]
    ]
    assert merges
    assert_same_bits(models)
    usual = kind(corpus, **settings, threads=1).train()
    assert [e.words_trained for e in models[0].history] == [e.words_trained for e in usual.history]
    assert topic_accuracy(models[0].vectors) > 0.95


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_fifty_words_are_too_busy_for_replicas_and_are_stable(merges, kind, loss):
    sentences = many_topics(50, 5000)
    models = [
        kind(sentences, **PLAIN, loss=loss, reproducible=True, threads=threads).train()
        for threads in (1, 2, 5)
    ]
    assert not merges
    assert_same_bits(models)
    assert topic_accuracy(models[0].vectors) == 1


def test_text_that_subsampling_nearly_empties_gets_no_replicas(merges, monkeypatch):
    monkeypatch.setattr(staleness, "_MOST_SCALED", 1)
    settings = PLAIN | {"subsampling": 1e-5, "epochs": 20}
    model = w2v.SkipGram(many_topics(50, 30_000), **settings, reproducible=True).train()
    assert 0 < model.history[0].words_trained < 0.03 * model.total_words
    assert not merges


def test_subwords_give_the_same_bits_on_any_threads():
    corpus = w2v.Corpus(many_topics(500, 3000).astype(str).tolist())
    settings = PLAIN | {"subwords": (2, 3), "reproducible": True}
    assert_same_bits(w2v.CBOW(corpus, **settings, threads=n).train(n) for n in (1, 2, 5))


def test_replicas_leave_frozen_vectors_as_they_are(merges):
    model = w2v.SkipGram(many_topics(10_000, 20_000), **PLAIN, reproducible=True).train()
    before, _ = model.vectors, merges.clear()
    model.update(many_topics(20_000, 30_000), freeze=True).train()
    assert merges
    np.testing.assert_array_equal(model.vectors.subset(before.keys).matrix, before.matrix)


def test_another_seed_gives_other_bits(merges):
    first, second = (
        w2v.SkipGram(many_topics(20_000, 30_000), **PLAIN, reproducible=True, seed=seed).train().w0
        for seed in (0, 1)
    )
    assert merges
    assert not np.allclose(first, second)


def test_pausing_in_mid_cycle_changes_nothing(merges, tmp_path):
    corpus = w2v.Corpus(many_topics(20_000, 30_000))
    unbroken, paused = (w2v.SkipGram(corpus, **PLAIN, reproducible=True) for _ in range(2))
    assert train_with_pauses(paused, tmp_path / "run")
    assert merges
    assert_same_bits([unbroken.train(), paused])


def test_replicas_that_diverge_say_so(merges, monkeypatch):
    monkeypatch.setattr(staleness, "_MOST_SCALED", 1)
    with pytest.raises(RuntimeError, match="diverged"):
        w2v.SkipGram(many_topics(3000, 9000), **PLAIN, reproducible=True, stepsize=50).train()
    assert merges


def test_which_jobs_get_replicas():
    def replicas(count, **changes):
        job = replace(make_job([count] * 2**14, reproducible=True), **changes)
        return reproducible.Replicas.if_worthwhile(job, *job.trainers())

    assert replicas(2**7).chunk_length == 4096
    assert not replicas(2**7 - 1)
    assert not replicas(2**7, subwords=Subwords.none(2**14))


def test_replicas_that_do_not_fit_in_memory_are_refused(merges, memory_of):
    model = w2v.SkipGram(np.arange(20_000).reshape(-1, 10), **PLAIN, min_count=1, reproducible=True)
    memory_of(20 * 10**6)
    with pytest.raises(MemoryError, match=r"`reproducible=True`, with its 9 copies.*one thread"):
        model.train()
