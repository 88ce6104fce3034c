"""Runs with no settings, on data that is unlike Wikipedia."""

from itertools import combinations

import numpy as np
import pytest

import w2v


def planted(items, size, per_item=60):
    """Baskets, each from one group of ten items."""
    random, baskets = np.random.default_rng(0), items * per_item // size
    groups = random.integers(items // 10, size=(baskets, 1))
    return 10 * groups + random.integers(10, size=(baskets, size))


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.parametrize(("items", "size"), [(20, 3), (20, 20), (200, 3), (200, 20), (2000, 3)])
def test_a_small_catalogue_finds_its_groups(kind, items, size):
    vectors = kind(planted(items, size, 60 if items < 2000 else 15)).train().vectors
    groups = np.array(vectors.keys) // 10
    rows, _ = vectors.neighbours(vectors.keys, top=5)
    assert np.mean(groups[rows] == groups[:, None]) >= 0.95


def test_the_neighbours_of_groceries_agree_between_seeds(real_data):
    corpus = w2v.Corpus(real_data / "baskets" / "groceries.csv", delimiter=",")
    models = (w2v.SkipGram(corpus, seed=seed).train() for seed in range(3))
    lists = [model.vectors.neighbours(model.idx2word, top=5)[0] for model in models]
    shared = [
        len({*a} & {*b}) for pair in combinations(lists, 2) for a, b in zip(*pair, strict=True)
    ]
    assert np.mean(shared) >= 0.7 * 5


@pytest.mark.parametrize(
    ("sentences", "settings"),
    [
        ([[0] * 50, [1] * 50] * 150, {"negative_rate": 20}),
        ([[0] * 50, [1] * 50] * 150, {"window_size": 20}),
        ([[0, 1, 2] * 333] * 30, {"window_size": 20}),
        ([[*range(50)] * 20] * 300, {}),
    ],
)
def test_cbow_trains_on_a_few_words_that_always_predict_each_other(sentences, settings):
    model = w2v.CBOW(np.array(sentences), embedding_dimension=16, **settings).train()
    assert model.history[-1].loss < min(1.5, model.history[0].loss)
    assert np.abs(model.w0).max() < 100
