"""Choosing how a recommender trains and ranks, on items that are held out of its own sequences.

Each of a few recipes is trained on the rest. The blend's weights are those that make the held-out
items likeliest among a shortlist, and the best NDCG decides between fadings and between recipes.
"""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from w2v._support.arrays import Integers, Values
from w2v._support.options import TRUE_OR_FALSE, Options, number, one_of, option
from w2v._support.sparse import Sparse
from w2v._support.threads import available_cores
from w2v.models.model import state_of
from w2v.models.recommender.holdout import Holdout, basket_items, last_items
from w2v.models.recommender.ranking import Blend, Ranker, count_followers
from w2v.models.word2vec import CBOW, SkipGram
from w2v.text.corpus import EncodedCorpus

_USUAL = {"embedding_dimension": 64, "subsampling": None, "negative_rate": 10}
_RECIPES = [
    {"model": "skip-gram", "window_size": 10, "negative_exponent": 1},
    {"model": "skip-gram", "window_size": 3, "negative_exponent": 1},
    {"model": "cbow", "window_size": 5, "negative_exponent": 0},
]
_FADINGS = 1.5, 0.5, 1, 2, 3  # the first is the likeliest
_MEMORY = 30  # items of a history
WHOLE_BASKET = 1000

# The weights of a blend that no data speak for, and how far from those they are expected to be.
_PRIOR, _SPREAD = np.array([1, 0.3, 15, 0, 0]), np.array([0.5, 0.5, 15, 1, 3])
# Beyond the shortlist only vectors can rank, so they keep some weight.
_LOWEST = np.array([0.2, -np.inf, 0, -np.inf, -np.inf])
# Shares of the held-out items. The latest item is seldom worth offering, though logs have it twice.
_FEWEST_REPEATS, _FEWEST_OF_THE_LAST = 0.01, 0.15

_CASES, _MOST_HELD_OUT, _MOST_OF_ONE = 4000, 0.1, 8
_SHORTLIST, _RANKS_SCORED = 100, 30
_EVENTS_FOR_RECIPES = 1_000_000

_NEAR = 1 / np.arange(1, 11, dtype=np.float32)
_IN_ORDER, IN_A_BASKET = np.array([_NEAR / 4, _NEAR]), np.ones((2, 50), np.float32)
_UNSEEN_WEIGHT = 20  # added to each item's total, so that a rare one's few followers count less
_FOLLOWERS = 200  # that are kept for each item

_WEIGHT = number("that is finite", math.isfinite).or_none()


@dataclass(frozen=True, kw_only=True)
class RankingSettings(Options):
    """Those that are left out are chosen."""

    model: str | None = option(None, one_of("skip-gram", "cbow").or_none(), "skip-gram or cbow.")
    fading: float | None = option(
        None,
        number("from 0 to 10", lambda x: 0 <= x <= 10).or_none(),
        "An item of the history counts by its age to the minus this power; at 0 all count alike.",
    )
    popularity: float | None = option(None, _WEIGHT, "The weight of the log of an item's count.")
    counting: float | None = option(
        None, _WEIGHT, "The weight of how often an item followed those of the history."
    )
    repeats: bool | None = option(
        None, TRUE_OR_FALSE.or_none(), "Whether the history's own items may be offered."
    )


class Choice(NamedTuple):
    recipe: Mapping[str, Any]  # `model`, and settings of training
    blend: Blend
    cases: int  # the held-out items that it rests on

    def __repr__(self) -> str:
        recipe, blend = self.recipe, self.blend
        window = "" if is_for_baskets(recipe) else f", window {recipe['window_size']}"
        repeats = "may repeat" + " but for the latest" * (not blend.repeats_last)
        return (
            f"{recipe['model']}{window}; fading {blend.fading:g}; weights: vectors "
            f"{blend.vectors:.2f}, popularity {blend.popularity:.2f}, counting "
            f"{blend.counting:.1f}; items {repeats if blend.repeats else 'do not repeat'}; from "
            f"{self.cases:,} held-out items"
        )


def is_for_baskets(settings: Mapping[str, Any]) -> bool:
    return settings.get("context") == "sentence"


def threads_of(settings: Mapping[str, Any]) -> int:
    return settings.get("threads") or available_cores()


def untrained(corpus: EncodedCorpus, recipe: Mapping[str, Any]) -> SkipGram | CBOW:
    epochs = min(max(round(1000 / math.cbrt(len(corpus.ids))), 4), 25)
    settings: dict[str, Any] = {"epochs": epochs, **recipe}
    return (CBOW if settings.pop("model") == "cbow" else SkipGram)(corpus, **settings)  # type: ignore[arg-type]


def quietly_trained(corpus: EncodedCorpus, recipe: Mapping[str, Any]) -> SkipGram | CBOW:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return untrained(corpus, recipe).train(progress=False)


def followers_of(corpus: EncodedCorpus, settings: Mapping[str, Any]) -> Sparse:
    weights = np.asarray(IN_A_BASKET if is_for_baskets(settings) else _IN_ORDER, np.float32)
    return count_followers(corpus, weights, _UNSEEN_WEIGHT, _FOLLOWERS, threads_of(settings))


def ranker_of(model: SkipGram | CBOW, followers: Sparse) -> Ranker:
    state = state_of(model)
    return Ranker(state.weights.inputs, state.weights.outputs, state.vocabulary.counts, followers)


def tune(corpus: EncodedCorpus, asked: RankingSettings, training: Mapping[str, Any]) -> Choice:
    """`training` has the settings of training that were given."""
    given = dict(training) | ({"model": asked.model} if asked.model else {})
    recipes: list[dict[str, Any]] = []
    for recipe in (_USUAL | each | given for each in _RECIPES):
        if is_for_baskets(recipe):
            recipe["window_size"] = 1  # which is not used
        recipes += [recipe] * (recipe not in recipes)
    if len(recipes) > 1 and len(corpus.ids) > 2 * _EVENTS_FOR_RECIPES:
        drawn = np.random.default_rng(0).random(corpus.sentences) * len(corpus.ids)
        kept = drawn <= max(_EVENTS_FOR_RECIPES, drawn.min())
        sample, _ = corpus.keeping(kept.repeat(np.diff(corpus.offsets)))
        recipes = [dict(_best_of(recipes, sample, asked).recipe)]
    return _best_of(recipes, corpus, asked)


def _best_of(
    recipes: list[dict[str, Any]], corpus: EncodedCorpus, asked: RankingSettings
) -> Choice:
    are_baskets, held = is_for_baskets(recipes[0]), _held_out(corpus, recipes[0])
    fadings = [asked.fading] if asked.fading is not None else [0.0] if are_baskets else _FADINGS
    repeats = bool(asked.repeats), bool(asked.repeats)
    if asked.repeats is None and held is not None:
        shares = float(held.repeats.mean()), float(held.repeats_last.mean())
        repeats = shares[0] >= _FEWEST_REPEATS, shares[1] >= _FEWEST_OF_THE_LAST
    given = None, asked.popularity, asked.counting, None, None
    is_free = np.array([each is None for each in given])
    start = np.where(is_free, _PRIOR, np.array(given, np.float64))
    blend = Blend(fadings[0], WHOLE_BASKET if are_baskets else _MEMORY, *repeats, *start.tolist())
    best, highest = Choice(recipes[0], blend, 0), -1.0
    if held is None:
        return best

    followers = followers_of(held.rest, recipes[0])
    for recipe in recipes:
        ranker = ranker_of(quietly_trained(held.rest, recipe), followers)
        shortlists, _ = ranker.best(held.histories, blend, _SHORTLIST)
        is_target = (shortlists == held.targets[:, None]) & (shortlists >= 0)
        found = is_target.any(axis=1) & (held.histories.lengths > 0)
        for fading in fadings:
            features = ranker.features(held.histories, blend._replace(fading=fading), shortlists)
            cases = features[found], shortlists[found] >= 0, is_target[found].argmax(axis=1)
            weights, ndcg = _fit(*cases, start, is_free)
            if ndcg > highest:
                fitted = Blend(fading, *blend[1:4], *weights.tolist())
                best, highest = Choice(recipe, fitted, len(found)), ndcg
        fadings = [best.blend.fading]  # it follows the shop, and not the recipe
    return best


def _held_out(corpus: EncodedCorpus, recipe: Mapping[str, Any]) -> Holdout | None:
    """None for a corpus that is too small to spare any."""
    most, seed = min(_CASES, int(_MOST_HELD_OUT * len(corpus.ids))), recipe.get("seed", 0)
    if most < 10:
        return None
    if is_for_baskets(recipe):
        held = basket_items(corpus, 2 * most, seed)
    else:
        held = last_items(corpus, most, seed, min(max(most // corpus.sentences, 1), _MOST_OF_ONE))
    can_learn = len(held.rest.vocabulary) > 1 and held.rest.longest_sentence > 1
    return held if can_learn and len(held.targets) else None


def _fit(
    features: Values, is_offered: Any, targets: Integers, start: Values, is_free: Any
) -> tuple[Values, float]:
    """A conditional logit (McFadden 1974) on `features` (n, k, 5), and its summed gain."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    cases = np.arange(len(targets))

    def scores(weights: Values) -> Values:
        return np.where(is_offered, features @ weights, -np.inf)

    def loss(free: Values) -> tuple[float, Values]:
        logs = log_softmax(scores(start + _SPREAD * free), axis=1)
        expected = np.exp(logs).ravel() @ features.reshape(-1, len(start))
        slope = _SPREAD * (expected - features[cases, targets].sum(axis=0))
        return free @ free / 2 - logs[cases, targets].sum(), free + slope

    lowest = (_LOWEST - start) / _SPREAD
    bounds = [(low, np.inf) if free else (0, 0) for low, free in zip(lowest, is_free, strict=True)]
    weights = start
    if len(targets):
        weights = start + _SPREAD * minimize(loss, 0 * start, jac=True, bounds=bounds).x
    ranks = ((final := scores(weights)) > final[cases, targets, None]).sum(axis=1)
    return weights, float(((ranks < _RANKS_SCORED) / np.log2(ranks + 2)).sum())
