"""Two tables in one space, and finding a word of one in the other."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from w2v._support.arrays import Floats, Integers, Key, blocks
from w2v._support.options import one_of, whole_number
from w2v.analysis.alignment.csls import hubness
from w2v.analysis.evaluation import Score
from w2v.analysis.pairs import Pairs, listed_pairs, rows_of_pairs
from w2v.analysis.vocabulary import checked, commonest
from w2v.vectors.search import QUERIES_AT_A_TIME, Found, highest_products, unit_rows
from w2v.vectors.vectors import Vectors

_METHODS = one_of("csls", "cosine")
# CSLS reorders the nearest by cosine, so that one word does not cost the hubness of them all.
_SHORTLIST = 100
_WORDS_FOR_HUBNESS = 50_000
_WORDS_TO_TELL_ALIGNMENT, _TRIALS, _DEVIATIONS = 1000, 10, 5


class Alignment:
    """`source` and `target` share a space. They come from `align`, or were aligned before.

    `method` is "dictionary", "spellings", "self-learning" or "given". The map was fitted to
    `pairs_used` pairs of words.
    """

    method, pairs_used = "given", 0

    def __init__(self, source: Vectors, target: Vectors) -> None:
        check_spaces(source, target)
        self.source, self.target = source, target
        self._hubness = np.full(len(target), np.nan, np.float32)  # filled in as it is needed

    def translate(
        self, word: Key, top: int = 1, *, method: str = "csls"
    ) -> list[tuple[Key, float]]:
        """The `top` keys of the target nearest to a word of the source, by "csls" or "cosine"."""
        [rows], [scores] = self._nearest(unit_rows(self.source._vector(word))[None], top, method)
        return list(zip(self.target._keys.at(rows.tolist()), scores.tolist(), strict=True))

    def __repr__(self) -> str:
        return f"<Alignment: {len(self.source):,} keys to {len(self.target):,}, {self.method}>"

    def _nearest(self, units: Floats, top: int, method: str) -> Found:
        top, method = whole_number(1).check("top", top), _METHODS.check("method", method)
        size = min(max(2 * top, _SHORTLIST) if method == "csls" else top, len(self.target))
        excluded = np.empty((len(units), 0), np.int64)
        rows, cosines = self.target._search.nearest(units, excluded, size)
        if method == "cosine":
            return rows, cosines
        own = hubness(units, self._common[1])
        scores = 2 * cosines - own[:, None] - self._hubness_of(rows)
        order = np.argsort(-scores, axis=1, kind="stable")[:, :top]
        return np.take_along_axis(rows, order, 1), np.take_along_axis(scores, order, 1)

    def _hubness_of(self, rows: Integers) -> Floats:
        new = np.unique(rows[np.isnan(self._hubness[rows])])
        self._hubness[new] = hubness(unit_rows(self.target.matrix[new]), self._common[0])
        return self._hubness[rows]

    @cached_property
    def _common(self) -> list[Floats]:
        """The commonest rows of the source and of the target, at length 1."""
        sides = self.source, self.target
        return [unit_rows(side.matrix[commonest(side)[:_WORDS_FOR_HUBNESS]]) for side in sides]

    def _looks_aligned(self) -> bool:
        """Are common words nearer to the other side than with some axes turned round at random?"""
        x, y = (unit_rows(rows - rows.mean(axis=0)) for rows in self._common)
        x, y = x[:_WORDS_TO_TELL_ALIGNMENT], y[:_WORDS_TO_TELL_ALIGNMENT]
        signs = np.random.default_rng(0).choice(
            np.array([-1, 1], np.float32), (_TRIALS, x.shape[1])
        )
        own, *chance = (highest_products(x * each, y, 1)[1].mean() for each in [1, *signs])
        return bool(own > 0.99 or own > np.mean(chance) + _DEVIATIONS * np.std(chance))


@dataclass(frozen=True)
class TranslationScore(Score):
    _measure = "precision"
    correct: int
    covered: int  # source words that are known, as is one of their translations
    total: int

    @property
    def precision(self) -> float:
        """Of the words covered; NaN if there are none."""
        return self.correct / self.covered if self.covered else math.nan


def evaluate_translation(
    alignment: Alignment, pairs: Pairs, top: int = 1, *, method: str = "csls"
) -> TranslationScore:
    """Precision at `top`: the share of source words with a right answer among their first `top`."""
    if not isinstance(alignment, Alignment):
        raise TypeError(f"expected the result of align, not {type(alignment).__name__}")
    top, method = whole_number(1).check("top", top), _METHODS.check("method", method)
    listed = listed_pairs(pairs)
    rows = rows_of_pairs(alignment.source, alignment.target, listed).tolist()
    source_rows, answers = {}, defaultdict(set)
    for (word, _), (source_row, target_row) in zip(listed, rows, strict=True):
        source_rows[word] = source_row
        if min(source_row, target_row) >= 0:
            answers[word].add(target_row)

    known, outcomes = list(answers), dict.fromkeys(source_rows, math.nan)
    for block in blocks(len(known), QUERIES_AT_A_TIME):
        units = unit_rows(alignment.source.matrix[[source_rows[word] for word in known[block]]])
        found, _ = alignment._nearest(units, top, method)
        for word, nearest in zip(known[block], found.tolist(), strict=True):
            outcomes[word] = not answers[word].isdisjoint(nearest)
    values = np.array(list(outcomes.values()), np.float64)
    return TranslationScore(int(np.nansum(values)), len(known), len(values))._of(listed, values)


def check_spaces(source: Vectors, target: Vectors) -> None:
    first, second = checked(source).matrix.shape[1], checked(target).matrix.shape[1]
    if first != second:
        raise ValueError(
            f"the first vectors have {first} dimensions and the second {second}; reduce the larger "
            f"to {min(first, second)} with `pca`, or train both alike"
        )
    if not (len(source) and len(target)):
        raise ValueError(f"both sides need keys, and they have {len(source):,} and {len(target):,}")
