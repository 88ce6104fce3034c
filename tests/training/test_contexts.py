"""`context`, for items."""

import numpy as np
import pytest

import w2v
from tests.corpora import separates_topics, two_topics
from w2v.training import chunks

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
def test_the_pairs_that_are_trained(monkeypatch, context, predicts):
    pairs, plan = [], chunks.Planner.plan

    def watched(planner, chunk):
        windows = plan(planner, chunk)
        pairs.extend((word, centre) for centre, words, *_ in windows for word in words)
        return windows

    monkeypatch.setattr(chunks.Planner, "plan", watched)
    monkeypatch.setattr(chunks, "MOST_WORK", 30_000)  # so that chunks cut the sentences
    sentences = [range(30), range(30, 31), range(31, 40)]
    settings = {"window_size": 2, "dynamic_window": context == "sentence", "min_count": 1}
    w2v.SkipGram(sentences, **PLAIN, **settings, context=context, epochs=1).train()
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


def test_words_with_nothing_on_their_side_are_reported():
    with pytest.warns(UserWarning, match="such as 'start', never follow another word"):
        w2v.SkipGram(["start a b"] * 9, **PLAIN, context="left").train()


def test_a_basket_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="limited to 10,000 items, and one has 10,001"):
        w2v.SkipGram([np.arange(10_001) % 7], context="sentence")


def test_a_negative_exponent_after_an_update_draws_only_words_of_the_new_text():
    model = w2v.SkipGram(two_topics(), **PLAIN, negative_exponent=-0.5, epochs=2).train()
    assert separates_topics(model.update(two_topics(100)[::2]).train().vectors)
