"""What `Ensemble.best` trains, and how it joins that."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import w2v
from tests.corpora import many_topics, separates_topics, topic_accuracy, two_topics
from w2v import Ensemble
from w2v.analysis import evaluate_similarity
from w2v.models.ensemble import recipes
from w2v.models.ensemble.recipes import joined

PROSE = ["the cat of a neighbour is in the garden and it is by the greenhouse"] * 10


@pytest.mark.parametrize(
    ("text", "settings", "has_subwords"),
    [
        (PROSE, {}, True),
        (PROSE, {"delimiter": " "}, False),
        ([[1, 22, 1, 333]] * 10, {}, False),
        ([["s1", "s1", "s1", "sku12345"]] * 10, {}, False),
        ([["abcd", "abcd", "abcd", "wxyz"]] * 10, {}, False),
    ],
)
def test_only_words_get_subwords(text, settings, has_subwords):
    assert any(each["subwords"] for each in Ensemble.best(text, **settings).recipe) == has_subwords


def test_the_recipe_follows_the_size_of_the_corpus(monkeypatch):
    small = Ensemble.best(PROSE).recipe
    monkeypatch.setattr(recipes, "_LARGE", 100)
    kinds = [[each["model"] for each in recipe] for recipe in (small, Ensemble.best(PROSE).recipe)]
    assert [each.count("cbow") for each in kinds] == [1, 2]


@pytest.mark.parametrize("dimension", [10, 300, 700])
def test_any_dimension_can_be_had_even_with_few_words(dimension):
    vectors = Ensemble.best(two_topics(200), embedding_dimension=dimension).train().vectors
    assert vectors.matrix.shape == (16, dimension)
    assert separates_topics(vectors)


def test_it_learns_items_and_can_be_repeated_for_intervals():
    items = many_topics(200, 500).tolist()
    ensemble = Ensemble.best(items, runs=3, resample=True, embedding_dimension=20).train()
    assert topic_accuracy(ensemble.vectors) == 1
    assert ensemble.similarity(1, 11).value > ensemble.similarity(1, 12).high


def test_joining_keeps_the_members_products_unless_there_is_much_text():
    members = (np.random.default_rng(0).normal(size=(500, 6)) * [8, 4, 2, 1, 1, 1]).astype(
        np.float32
    )
    members[7] = 0  # as a word that a sample lacks
    centred = np.delete(members, 7, axis=0) - members.sum(axis=0) / 499
    little, much = (joined(members, np.full(500, count), 6) for count in (10, 10**6))
    assert not little[7].any()
    little, much = (np.delete(each, 7, axis=0) for each in (little, much))
    assert_allclose(little @ little.T, centred @ centred.T, atol=1e-3)
    assert_allclose(much.std(axis=0), little.std(axis=0) ** 0.7, rtol=1e-3)


@pytest.mark.statistical
def test_it_beats_the_default_on_real_text(million_words, real_data):
    default, best = (
        evaluate_similarity(make(million_words).train().vectors, real_data / "similarity/men.txt")
        for make in (w2v.SkipGram, Ensemble.best)
    )
    assert best.spearman > max(0.635, default.spearman + 0.03)
