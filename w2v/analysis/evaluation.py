"""Word similarity and analogies.

Words match in any letter case, and the earliest such row stands for a word; any other word goes
through the model's tokenizer. Items with an unknown word are left out, and show in `covered`
against `total`. For similarity, vectors with n-grams also cover the words that they can spell.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np

from w2v._support.arrays import Integers, blocks
from w2v._support.files import PathLike
from w2v._support.options import whole_number
from w2v.analysis import bootstrap
from w2v.analysis.bootstrap import Interval, Statistic, Values
from w2v.analysis.vocabulary import checked, rows_in_any_case, rows_of_items
from w2v.formats.benchmarks import Question, read_analogies, read_pairs
from w2v.vectors.search import QUERIES_AT_A_TIME, Search, unit_rows
from w2v.vectors.vectors import Vectors

RESTRICT = 30000


class Score:
    """Besides its figures, a score keeps how each item fared, to be resampled or compared."""

    __slots__ = "_items", "_outcomes"  # so that vars() gives the figures alone
    _items: Sequence[Any]
    _outcomes: Values  # NaN for an item that is not covered
    _measure: ClassVar[str]  # in lower case, the name of the main figure
    covered: int
    total: int

    @property
    def _value(self) -> float:
        return float(getattr(self, self._measure.lower()))

    @cached_property
    def interval(self) -> Interval:
        """The 95% bootstrap confidence interval; NaN with fewer than three items covered."""
        chosen = np.flatnonzero(~np.isnan(self._outcomes))
        return bootstrap.interval(self._statistic(chosen), len(chosen))

    def _statistic(self, chosen: Integers) -> Statistic:
        return bootstrap.mean(self._outcomes[chosen])

    def _of(self, items: Sequence[Any], outcomes: Values) -> Self:
        self.__setstate__({"_items": items, "_outcomes": outcomes})
        return self

    def __setstate__(self, state: dict[str, Any] | tuple[dict[str, Any], dict[str, Any]]) -> None:
        """pickle cannot fill the slots of a frozen class by itself."""
        for name, value in (state[0] | state[1] if isinstance(state, tuple) else state).items():
            object.__setattr__(self, name, value)


@dataclass(frozen=True)
class SimilarityScore(Score):
    _measure = "Spearman"
    spearman: float  # NaN if the pairs covered are too few, or all alike, to rank
    covered: int
    total: int

    def _statistic(self, chosen: Integers) -> Statistic:
        scores = np.array([self._items[item].score for item in chosen])
        return bootstrap.spearman(self._outcomes[chosen], scores)


@dataclass(frozen=True)
class AnalogyScore(Score):
    _measure = "accuracy"
    correct: int
    covered: int
    total: int
    sections: Mapping[str, "AnalogyScore"] = field(default_factory=dict, repr=False)

    @property
    def accuracy(self) -> float:
        """Of the questions covered; NaN if there are none."""
        return self.correct / self.covered if self.covered else math.nan


def evaluate_similarity(
    vectors: Vectors, path: PathLike, *, score_column: int | None = None
) -> SimilarityScore:
    """Spearman's correlation between cosines and the scores of a file of word pairs.

    `score_column`, from 1, is needed only if several columns could be the score.
    """
    pairs = read_pairs(path, whole_number(1).or_none().check("score_column", score_column))
    rows = rows_of_items(checked(vectors), [pair[:2] for pair in pairs])
    known = np.flatnonzero((rows >= 0).all(axis=1))
    cosines = np.full(len(pairs), np.nan)
    for block in blocks(len(known), QUERIES_AT_A_TIME):
        firsts, seconds = unit_rows(vectors._search.matrix[rows[known[block]].T])
        cosines[known[block]] = np.einsum("ij,ij->i", firsts, seconds)

    if vectors._ngrams:
        for n in np.flatnonzero(np.isnan(cosines)).tolist():
            cosines[n] = _cosine_by_spelling(vectors, pairs[n][:2], rows[n])
        known = np.flatnonzero(~np.isnan(cosines))

    statistic = bootstrap.spearman(cosines[known], np.array([pairs[n].score for n in known]))
    spearman = bootstrap.estimate(statistic, len(known))
    return SimilarityScore(spearman, len(known), len(pairs))._of(pairs, cosines)


def _cosine_by_spelling(vectors: Vectors, words: Sequence[str], rows: Integers) -> float:
    """For a pair with an unseen word."""
    found = [
        vectors.matrix[row] if row >= 0 else vectors._spelt(word)
        for word, row in zip(words, rows, strict=True)
    ]
    first, second = found
    return math.nan if first is None or second is None else vectors.similarity(first, second)


def evaluate_analogies(
    vectors: Vectors, path: PathLike, restrict: int | None = RESTRICT
) -> AnalogyScore:
    """The share of "a is to b as c is to d" where the nearest word to b - a + c is d.

    Only the first `restrict` keys count, for questions and answers alike; None means all.
    """
    restrict = whole_number(1).or_none().check("restrict", restrict)
    by_section = read_analogies(path)
    questions = list(chain.from_iterable(by_section.values()))
    keys = checked(vectors).keys[:restrict]
    # Every casing of a word answers to the row that stands for it, and is excluded with it.
    words = rows_in_any_case(keys, [[key] for key in keys]).reshape(-1)
    search = vectors._search.among(np.arange(len(keys), dtype=np.int64), words)
    rows = rows_of_items(vectors, questions)
    # In a model of stems, the answer to "walk walking run" is part of the question.
    rows[(rows >= len(keys)) | (rows[:, :3] == rows[:, 3:]).any(axis=1, keepdims=True)] = -1
    outcomes = _answer(search, rows)

    ends = np.cumsum([len(section) for section in by_section.values()])
    parts = zip(by_section.items(), np.split(outcomes, ends[:-1]), strict=True)
    sections = {name: _tally(asked, part, {}) for (name, asked), part in parts}
    return _tally(questions, outcomes, sections)


def _answer(search: Search, questions: Integers) -> Values:
    """1 for each question (n, 4) that is answered rightly, 0 if wrongly, and NaN if not covered."""
    known = np.flatnonzero((questions >= 0).all(axis=1))
    outcomes = np.full(len(questions), np.nan)
    for block in blocks(len(known), QUERIES_AT_A_TIME):
        given, expected = np.hsplit(questions[known[block]], [3])
        a, b, c = unit_rows(search.matrix[given.T])
        answers, _ = search.nearest(unit_rows(b - a + c), given, top=1)
        outcomes[known[block]] = (answers == expected)[:, 0]
    return outcomes


def _tally(
    questions: Sequence[Question], outcomes: Values, sections: Mapping[str, AnalogyScore]
) -> AnalogyScore:
    correct, covered = int(np.nansum(outcomes)), int((~np.isnan(outcomes)).sum())
    return AnalogyScore(correct, covered, len(questions), sections)._of(questions, outcomes)
