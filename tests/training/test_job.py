"""What a job makes of the settings: its windows, its chunks and its kernel."""

import numpy as np
import pytest

import w2v
from tests.corpora import separates_topics, two_topics
from tests.training.rig import make_job
from w2v._core.train import kernels
from w2v.models.model import state_of
from w2v.training import job
from w2v.training.job import KERNEL_VARIABLE, choose_kernel

PLAIN = {"subsampling": None, "embedding_dimension": 10, "threads": 1}
pytestmark = pytest.mark.filterwarnings("ignore:.*learn nothing", "ignore:training barely moved")


@pytest.mark.parametrize(
    ("context", "predicts"),
    [
        ("window", lambda gap: abs(gap) <= 2),
        ("left", lambda gap: -2 <= gap < 0),
        ("right", lambda gap: 0 < gap <= 2),
        ("sentence", lambda gap: True),
    ],
)
def test_the_pairs_that_are_trained(windows_trained, monkeypatch, context, predicts):
    monkeypatch.setattr(job, "MOST_WORK", 30_000)  # so that chunks cut the sentences
    sentences = [range(30), range(30, 31), range(31, 40)]
    settings = {"window_size": 2, "dynamic_window": context == "sentence", "min_count": 1}
    w2v.SkipGram(sentences, **PLAIN, **settings, context=context, epochs=1).train()
    pairs = [(word, centre) for centre, words, *_ in windows_trained for word in words]
    assert sorted(pairs) == [
        (a, b) for s in sentences for a in s for b in s if a != b and predicts(b - a)
    ]


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.parametrize(("context", "alike"), [("left", "b"), ("right", "c")])
def test_words_are_alike_by_the_side_that_they_predict(kind, context, alike):
    sentences = ["p a x", "p b y", "q c x", "q d y"] * 200
    model = kind(sentences, **PLAIN, window_size=1, context=context).train()
    assert model.vectors.most_similar("a", top=1, among=list("bcd"))[0][0] == alike


def test_baskets_learn_their_topics():
    model = w2v.SkipGram(two_topics(100, length=40), **PLAIN, context="sentence", epochs=2).train()
    assert separates_topics(model.vectors)


def test_one_thread_repeats_itself_at_any_batch_size(backend, monkeypatch):
    monkeypatch.setattr(job, "_LEAST_WORK", 1)
    settings = {"subsampling": 0.01, "epochs": 2, "threads": 1, "backend": backend}
    first, again, other = (
        w2v.SkipGram(two_topics(100), seed=seed, **settings).train(batch_size).w0
        for seed, batch_size in [(1, 1), (1, 50_000), (2, 1)]
    )
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_the_environment_forces_a_kernel(monkeypatch):
    monkeypatch.delenv(KERNEL_VARIABLE, raising=False)
    assert choose_kernel("fused") == kernels()[0]
    monkeypatch.setenv(KERNEL_VARIABLE, "portable")
    assert choose_kernel("fused") == "portable"
    monkeypatch.setenv(KERNEL_VARIABLE, "altivec")
    with pytest.raises(ValueError, match=r"W2V_KERNEL=altivec.*portable"):
        w2v.SkipGram("no-such-file.txt")


def test_a_chunk_is_a_batch_of_sentences_within_the_bounds_on_its_work():
    def chunk_length(batch_size, **settings):
        model = w2v.SkipGram(two_topics(20), **PLAIN | {"threads": 2} | settings)
        return state_of(model).job(batch_size).chunk_length

    work = 10 * 6 * (10 + 64)  # context words, output rows, and the cost of each
    assert [chunk_length(n) for n in (1, 2000, 10**6)] == [2**25 // work, 20_000, 2**28 // work]
    assert chunk_length(2000, threads=1) == chunk_length(2000, reproducible=True) == 2**25 // work


@pytest.mark.parametrize(("words", "threads"), [(10, 1), (100_000, 2), (10**6, 8)])
def test_no_more_threads_start_than_there_are_chunks(words, threads):
    assert make_job([words], threads=8).racing_threads == threads
