"""How well a recommender finds held-out items, beside two baselines that use no vectors.

Popularity offers the commonest items. Counting weighs what follows an item within five steps by
1 / gap, and adds up the shares for the last three items by 1 / age; in baskets it takes every pair.
Like the recommender, both leave out the history's own items if those do not repeat.
"""

import math
from dataclasses import KW_ONLY, dataclass
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from w2v._support.arrays import Integers, Values
from w2v._support.messages import setting
from w2v._support.options import COUNT, signature_from
from w2v.analysis.evaluation import Figure, bootstrap_interval
from w2v.models.recommender import holdout, tuning
from w2v.models.recommender.holdout import Holdout
from w2v.models.recommender.model import (
    NOT_FOR_ITEMS,
    RecommenderSettings,
    check_has_sequences,
    read_sequences,
)
from w2v.models.recommender.ranking import Blend, Ranker, count_followers
from w2v.text.corpus import Corpus, EncodedCorpus
from w2v.text.sources import Sentences
from w2v.text.times import moment

_MOST_CASES, _FOLLOWERS = 20_000, 5000
_IN_ORDER = np.array([np.zeros(5), 1 / np.arange(1, 6)], np.float32)


class RankingScore(NamedTuple):
    hit_rate: Figure
    ndcg: Figure
    coverage: Figure  # the share of the known items that are offered to anyone


@dataclass(frozen=True, repr=False)
class NextItemScores:
    """With 95% intervals from resampling the sequences. `print` shows them as a table."""

    recommender: RankingScore
    counting: RankingScore
    popularity: RankingScore
    gain: Figure  # in hit rate, over the better baseline on the same cases
    top: int
    cases: int
    unknown: int  # cases whose item is not in the training data, and so is missed by all
    choice: tuning.Choice

    def rows(self) -> list[list[str]]:
        """The table's, with its headings."""
        rows = [["", f"Hit rate at {self.top}", f"NDCG at {self.top}", "Coverage"]]
        for name in "recommender", "counting", "popularity":
            rows.append([name.capitalize(), *map(str, getattr(self, name))])
        return [*rows, ["Gain", str(self.gain), "", ""]]

    def notes(self) -> list[tuple[str, object]]:
        held = f"{self.cases:,} items, of which training never saw {self.unknown:,}"
        return [("Held out", held), ("Chosen", self.choice)]

    def __repr__(self) -> str:
        table = ["{:13}{:26}{:26}{}".format(*row).rstrip() for row in self.rows()]
        return "\n".join([*table, *(f"{name:13}{note}" for name, note in self.notes())])


@dataclass(frozen=True)
class _Arguments(RecommenderSettings):
    _: KW_ONLY
    split: str | date = "last"
    top: int = 10


@signature_from(_Arguments, without=NOT_FOR_ITEMS, defaults=False)
def evaluate_next_item(
    sequences: Sentences | Corpus, /, *, split: str | date = "last", top: int = 10, **settings: Any
) -> NextItemScores:
    """Hit rate, NDCG and coverage of a `Recommender`, beside popularity and counting.

    It holds out each sequence's last item, or with a date as `split` all events from then on, and
    tunes and trains on the rest. Of baskets it holds out a fifth, and hides each item in turn.

    >>> evaluate_next_item("sessions.txt").recommender.hit_rate.value > 0.1
    True
    """
    top = COUNT.check("top", top)
    reading, asked, training = RecommenderSettings.by_part(settings)
    if split != "last" and moment(split) is None:
        raise ValueError(
            f"{setting('split')} must be 'last', or a date such as '2020-03-31', not {split!r:.80}"
        )
    held = _held_out(read_sequences(sequences, reading), split, training)
    check_has_sequences(rest := held.rest)
    choice = tuning.tune(rest, asked, training)
    model = tuning.quietly_trained(rest, choice.recipe)
    ranker = tuning.ranker_of(model, tuning.followers_of(rest, training))

    are_baskets, repeats = tuning.is_for_baskets(training), choice.blend.repeats
    by_distance = tuning.IN_A_BASKET if are_baskets else _IN_ORDER
    followers = count_followers(rest, by_distance, 0, _FOLLOWERS, tuning.threads_of(training))
    plain = Ranker(ranker.inputs[:, :1], ranker.outputs[:, :1], ranker.counts, followers)
    last = (0, tuning.WHOLE_BASKET) if are_baskets else (1, 3)
    offers = [
        ranker.best(held.histories, choice.blend, top)[0],
        plain.best(held.histories, Blend(*last, repeats, repeats, counting=1), top)[0],
        plain.best(held.histories, Blend(*last, repeats, repeats, popularity=1), top)[0],
    ]
    scores = [_score(each, held) for each in offers]
    ours, *others = (_found(each, held.targets).any(axis=1) for each in offers)
    gain = _mean(ours - max(others, key=np.count_nonzero).astype(float), held.sequences)
    cases, unknown = len(held.targets), int((held.targets < 0).sum())
    return NextItemScores(scores[0], scores[1], scores[2], gain, top, cases, unknown, choice)


def _held_out(corpus: EncodedCorpus, split: str | date, training: dict[str, Any]) -> Holdout:
    seed, is_early = training.get("seed", 0), None
    if split != "last":
        if not (corpus.events and corpus.events.times is not None and corpus.events.are_dates):
            raise ValueError(
                f"{setting('split', split)} needs a log of events whose times are dates"
            )
        is_early = corpus.events.times < np.int64(moment(split) or 0)
        if is_early.all() or not is_early.any():
            first, last = np.array([corpus.events.times.min(), corpus.events.times.max()], "M8[us]")
            raise ValueError(
                f"{setting('split', split)} must be within the log, which runs from "
                f"{first.astype('M8[s]')} to {last.astype('M8[s]')}"
            )
    if tuning.is_for_baskets(training):
        held = holdout.basket_items(corpus, _MOST_CASES, seed, is_early)
    elif is_early is None:
        held = holdout.last_items(corpus, _MOST_CASES, seed)
    else:
        held = holdout.last_items_from(corpus, is_early, _MOST_CASES, seed)
    if not len(held.targets):
        raise ValueError("there is nothing to predict: no held-out sequence has two items")
    return held


def _found(offers: Integers, targets: Integers) -> Any:
    return (offers == targets[:, None]) & (offers >= 0)


def _score(offers: Integers, held: Holdout) -> RankingScore:
    found = _found(offers, held.targets)
    gains = found @ (1 / np.log2(2 + np.arange(offers.shape[1])))
    hit_rate, ndcg = (_mean(each, held.sequences) for each in (found.any(axis=1), gains))
    return RankingScore(hit_rate, ndcg, _coverage(offers, held))


def _mean(outcomes: Any, sequences: Integers) -> Figure:
    """The cases of one basket are not independent, so they are resampled together."""
    owners = np.unique(sequences, return_inverse=True)[1]
    sums, sizes = np.bincount(owners, outcomes), np.bincount(owners)

    def mean(chosen: Integers) -> Values:
        return np.asarray(sums[chosen].sum(axis=-1) / sizes[chosen].sum(axis=-1))

    return Figure(float(np.mean(outcomes)), bootstrap_interval(mean, np.arange(len(sums))))


def _coverage(offers: Integers, held: Holdout) -> Figure:
    """A resample has fewer distinct cases, and so less coverage. The jackknife has no such bias."""
    size, cases = len(held.rest.vocabulary), len(offers)
    times = np.bincount(offers[offers >= 0], minlength=size)
    value, own = np.count_nonzero(times) / size, ((times[offers] == 1) & (offers >= 0)).sum(axis=1)
    error = 1.96 * math.sqrt((cases - 1) * own.var()) / size
    return Figure(float(value), (float(max(value - error, 0)), float(min(value + error, 1))))
