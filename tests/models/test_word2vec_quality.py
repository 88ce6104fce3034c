"""Quality on real text, and beside a plain trainer."""

import numpy as np
import pytest
from scipy.stats import spearmanr

import w2v
from tests.training import plain
from w2v.analysis import evaluate_similarity
from w2v.text.corpus import already_encoded


@pytest.fixture
def spearman(real_data):
    def score(model, name):
        return evaluate_similarity(model.vectors, real_data / "similarity" / name).spearman

    return score


def test_defaults_on_a_small_corpus(million_words, spearman):
    model = w2v.SkipGram(million_words, threads=1).train()
    assert spearman(model, "wordsim353-all.txt") >= 0.58
    assert spearman(model, "men.txt") >= 0.56


def test_hierarchical_softmax_learns_as_well_on_many_threads(million_words, spearman):
    one, many = (
        w2v.SkipGram(million_words, loss="hierarchical", epochs=2, threads=threads).train()
        for threads in (1, 16)
    )
    assert spearman(many, "men.txt") >= spearman(one, "men.txt") - 0.05


def both_trainers(corpus, kind, *, dimension, epochs, step, threshold, batch):
    """The raw input vectors of w2v, and of the plain trainer."""
    settings = {"embedding_dimension": dimension, "stepsize": step, "subsampling": threshold}
    model = kind(corpus, **settings, epochs=epochs, threads=1).train()
    encoded = already_encoded(corpus)
    sentences = np.split(encoded.ids, encoded.offsets[1:-1])
    job = {"dimension": dimension, "epochs": epochs, "step": step, "threshold": threshold}
    theirs = plain.train(sentences, cbow=kind is w2v.CBOW, **job, batch=batch)
    return (w2v.Vectors(model.idx2word, matrix) for matrix in (model.w0, theirs))


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
def test_a_plain_trainer_finds_planted_places_no_better(kind):
    """Items lie in space, and a sentence's are near one spot. There is too little text for either
    trainer to find them all."""
    random = np.random.default_rng(0)
    places, spots = random.normal(size=(500, 8)), random.normal(size=(4000, 8))
    places /= np.linalg.norm(places, axis=1, keepdims=True)
    odds = 2 * spots @ places.T - np.log(np.arange(10, 510))
    sentences = np.argsort(odds + random.gumbel(size=odds.shape))[:, -10:]
    corpus = w2v.Corpus(random.permuted(sentences, axis=1))

    def score(vectors):
        found = vectors.matrix - vectors.matrix.mean(axis=0)
        found, true = found / np.linalg.norm(found, axis=1, keepdims=True), places[[*vectors.keys]]
        return spearmanr((found @ found.T).ravel(), (true @ true.T).ravel()).statistic

    job = {"dimension": 16, "epochs": 4, "step": 0.05, "threshold": 0.002}
    batch = 256 if kind is w2v.CBOW else 1024  # about as many windows
    ours, theirs = map(score, both_trainers(corpus, kind, **job, batch=batch))
    assert 0.5 < theirs < 0.98
    assert ours == pytest.approx(theirs, abs=0.02)


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.timeout(900)  # the plain trainer takes minutes
def test_a_plain_trainer_learns_real_text_no_better(million_words, real_data, kind):
    job = {"dimension": 32, "epochs": 8, "step": 0.05, "threshold": 1e-4, "batch": 2048}
    ours, theirs = (
        evaluate_similarity(vectors, real_data / "similarity" / "men.txt").spearman
        for vectors in both_trainers(million_words, kind, **job)
    )
    assert ours == pytest.approx(theirs, abs=0.03)
