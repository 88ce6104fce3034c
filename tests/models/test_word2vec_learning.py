"""Whole runs learn what there is to learn, and do not overshoot."""

import numpy as np
import pytest
from scipy.special import log_expit

import w2v
from tests.corpora import many_topics, separates_topics, two_topics

PLAIN = {"subsampling": None, "min_count": 1, "embedding_dimension": 10}


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_every_variant_learns_two_topics(backend, kind, loss):
    model = kind(two_topics(), **PLAIN, loss=loss, backend=backend, epochs=3, threads=1).train()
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
