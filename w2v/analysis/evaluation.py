"""Word similarity and analogies, their confidence intervals, and whether one model beats another.

Words match in any letter case, and the earliest such row stands for a word; any other word goes
through the model's tokenizer. Items with an unknown word are left out, and show in `covered`
against `total`. For similarity, vectors with n-grams also cover the words that they can spell.
"""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np

from w2v._support.arrays import Integers, Values, blocks
from w2v._support.files import PathLike
from w2v._support.messages import span, three_places
from w2v._support.options import COUNT
from w2v.analysis.words import checked, rows_in_any_case, rows_of_items
from w2v.formats.benchmarks import ScoredPair, read_analogies, read_word_pairs
from w2v.vectors.search import QUERIES_AT_A_TIME, unit_rows
from w2v.vectors.vectors import Vectors

Interval: TypeAlias = tuple[float, float]

RESTRICT = 30000

_RESAMPLES = 1000
_ITEMS_AT_A_TIME = 1 << 17


class Score:
    """Besides its figures, a score keeps how each item fared, to be resampled or compared."""

    __slots__ = "items", "outcomes"  # so that vars() and asdict() give the figures alone
    items: Sequence[Any]
    outcomes: Values  # NaN for an item that is not covered
    measure: ClassVar[str]  # in lower case, the name of the main figure
    covered: int
    total: int

    @property
    def value(self) -> float:
        return float(getattr(self, self.measure.lower()))

    @cached_property
    def interval(self) -> Interval:
        """The 95% bootstrap confidence interval; NaN with fewer than three items covered."""
        return bootstrap_interval(self.statistic, np.flatnonzero(~np.isnan(self.outcomes)))

    def statistic(self, chosen: Integers) -> Values:
        """The score of the items that each row of `chosen` numbers."""
        return _ratio(self.outcomes[chosen].sum(axis=-1), chosen.shape[-1])

    def with_items(self, items: Sequence[Any], outcomes: Values) -> Self:
        self.__setstate__({"items": items, "outcomes": outcomes})
        return self

    def __setstate__(self, state: dict[str, Any] | tuple[dict[str, Any], dict[str, Any]]) -> None:
        """pickle cannot fill the slots of a frozen class by itself."""
        for name, value in (state[0] | state[1] if isinstance(state, tuple) else state).items():
            object.__setattr__(self, name, value)


@dataclass(frozen=True)
class SimilarityScore(Score):
    measure = "Spearman"
    spearman: float  # NaN if the pairs covered are too few, or all alike, to rank
    covered: int
    total: int

    @classmethod
    def of(cls, pairs: Sequence[ScoredPair], cosines: Values, covered: int) -> Self:
        spearman = float(_spearman(pairs, cosines, np.flatnonzero(~np.isnan(cosines))))
        return cls(spearman, covered, len(pairs)).with_items(pairs, cosines)

    def statistic(self, chosen: Integers) -> Values:
        return _spearman(self.items, self.outcomes, chosen)


@dataclass(frozen=True)
class AnalogyScore(Score):
    measure = "accuracy"
    correct: int
    covered: int
    total: int
    sections: Mapping[str, "AnalogyScore"] = field(default_factory=dict, repr=False)

    @property
    def accuracy(self) -> float:
        """Of the questions covered; NaN if there are none."""
        return self.correct / self.covered if self.covered else math.nan


@dataclass(frozen=True)
class Comparison:
    first: float  # each model's score on the items that both cover
    second: float
    difference: float  # second - first
    interval: Interval  # of the difference; if it holds 0, the benchmark cannot tell them apart
    covered: int
    total: int


def evaluate_similarity(
    vectors: Vectors, path: PathLike, *, score_column: int | None = None
) -> SimilarityScore:
    """Spearman's correlation between cosines and the scores of a file of word pairs.

    `score_column`, from 1, is needed only if several columns could be the score.

    >>> score = evaluate_similarity(vectors, "men.txt")
    >>> score.interval[0] <= score.spearman <= score.interval[1]
    True
    """
    pairs = read_word_pairs(path, COUNT.or_none().check("score_column", score_column))
    rows = rows_of_items(table := checked(vectors), [pair[:2] for pair in pairs])
    known = np.flatnonzero((rows >= 0).all(axis=1))
    cosines = np.full(len(pairs), np.nan)
    for block in blocks(len(known), QUERIES_AT_A_TIME):
        firsts, seconds = unit_rows(table.search.matrix[rows[known[block]].T])
        cosines[known[block]] = np.einsum("ij,ij->i", firsts, seconds)
    for n in np.flatnonzero(np.isnan(cosines)).tolist() if table.ngrams else ():
        first, second = (
            table.matrix[row] if row >= 0 else table.spelt(word)
            for word, row in zip(pairs[n][:2], rows[n], strict=True)
        )
        if first is not None and second is not None:
            cosines[n] = vectors.similarity(first, second)
    return SimilarityScore.of(pairs, cosines, int((~np.isnan(cosines)).sum()))


def evaluate_analogies(
    vectors: Vectors, path: PathLike, restrict: int | None = RESTRICT
) -> AnalogyScore:
    """The share of "a is to b as c is to d" where the nearest word to b - a + c is d.

    Only the first `restrict` keys count, for questions and answers alike; None means all.

    >>> score = evaluate_analogies(vectors, "questions-words.txt")
    >>> by_section = {name: section.accuracy for name, section in score.sections.items()}
    """
    restrict = COUNT.or_none().check("restrict", restrict)
    by_section = read_analogies(path)
    questions = list(chain.from_iterable(by_section.values()))
    keys = (table := checked(vectors)).keys.all[:restrict]
    # Every casing of a word answers to the row that stands for it, and is excluded with it.
    words = rows_in_any_case(keys, [[key] for key in keys]).reshape(-1)
    search = table.search.among(np.arange(len(keys), dtype=np.int64), words)
    rows = rows_of_items(table, questions)
    known = ((rows >= 0) & (rows < len(keys))).all(axis=1)
    # In a model of stems, the answer to "walk walking run" is part of the question.
    known &= (rows[:, :3] != rows[:, 3:]).all(axis=1)
    outcomes = np.full(len(questions), np.nan)
    outcomes[known] = search.analogies(rows[known, :3])[0][:, 0] == rows[known, 3]

    parts = np.split(outcomes, np.cumsum(list(map(len, by_section.values())))[:-1])
    sections = {
        name: AnalogyScore(*figures_of(part)).with_items(own, part)
        for (name, own), part in zip(by_section.items(), parts, strict=True)
    }
    return AnalogyScore(*figures_of(outcomes), sections).with_items(questions, outcomes)


def compare(first: Score, second: Score) -> Comparison:
    """A paired comparison of two results of one `evaluate_` function.

    Both models meet the same resamples of the items that both cover. That shows a small difference
    which two separate intervals would hide, and a larger vocabulary neither helps nor harms.

    >>> low, high = compare(*(evaluate_similarity(v, "men.txt") for v in (old, new))).interval
    """
    if not (isinstance(first, Score) and isinstance(second, Score)):
        raise TypeError("compare takes two results of evaluate_similarity, or of its siblings")
    if first.items != second.items:
        raise ValueError("these scores are of different benchmarks; evaluate both on the same one")
    shared = np.flatnonzero(~np.isnan(first.outcomes + second.outcomes))
    a, b = float(first.statistic(shared)), float(second.statistic(shared))
    interval = bootstrap_interval(
        lambda chosen: second.statistic(chosen) - first.statistic(chosen), shared
    )
    return Comparison(a, b, b - a, interval, len(shared), len(first.items))


def figures_of(outcomes: Values) -> tuple[int, int, int]:
    """How many items are correct, how many are covered, and how many there are."""
    return int(np.nansum(outcomes)), int((~np.isnan(outcomes)).sum()), len(outcomes)


def _spearman(pairs: Sequence[ScoredPair], cosines: Values, chosen: Integers) -> Values:
    given = np.array([pair.score for pair in pairs])
    x, y = _centred_ranks(cosines, chosen), _centred_ranks(given, chosen)
    return _ratio((x * y).sum(axis=-1), np.sqrt((x * x).sum(axis=-1) * (y * y).sum(axis=-1)))


def _centred_ranks(values: Values, chosen: Integers) -> Values:
    """Equal values share the mean of their ranks. Counting them spares a sort of each resample."""
    groups = np.unique(values, return_inverse=True)[1][chosen]
    sizes = np.apply_along_axis(np.bincount, -1, groups, minlength=len(values))
    return np.take_along_axis(sizes.cumsum(axis=-1) - (sizes + chosen.shape[-1]) / 2, groups, -1)


def _ratio(above: Values, below: Values | int) -> Values:
    return np.asarray(above / np.where(below > 0, below, np.nan))


class Figure(NamedTuple):
    value: float
    interval: Interval  # 95%

    def __str__(self) -> str:
        return f"{three_places(self.value)} ({span(self.interval)})"


def bootstrap_interval(statistic: Callable[[Integers], Values], items: Integers) -> Interval:
    """The same items give the same interval. Resamples that have no score are left out."""
    from scipy.stats import bootstrap

    if len(items) < 3:
        return math.nan, math.nan
    with warnings.catch_warnings(action="ignore"):
        scores = bootstrap(
            (items,),
            lambda chosen, axis: statistic(chosen.astype(np.int64, copy=False)),
            n_resamples=_RESAMPLES,
            batch=1 + _ITEMS_AT_A_TIME // len(items),
            method="percentile",
            random_state=np.random.default_rng(0),
        ).bootstrap_distribution
        low, high = np.nanpercentile(scores, [2.5, 97.5]).tolist()
    return low, high
