"""Word similarity and analogies.

Words match in any letter case, and the earliest such row stands for a word. Items with an unknown
word are left out, and show in `covered` against `total`.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from w2v._support.arrays import Floats, Integers
from w2v._support.files import PathLike
from w2v._support.options import whole_number
from w2v.formats.benchmarks import read_analogies, read_pairs
from w2v.vectors.search import unit_rows
from w2v.vectors.vectors import Vectors

_SCORES_AT_A_TIME = 1 << 23


@dataclass(frozen=True)
class SimilarityScore:
    spearman: float  # NaN if the pairs covered are too few, or all alike, to rank
    covered: int
    total: int


@dataclass(frozen=True)
class AnalogyScore:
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
    from scipy.stats import spearmanr

    pairs = read_pairs(path, whole_number(3).or_none().check("score_column", score_column))
    rows = _rows_by_folded_key(vectors, None)
    known = [pair for pair in pairs if _fold(pair.first) in rows and _fold(pair.second) in rows]
    firsts = unit_rows(vectors.matrix[[rows[_fold(pair.first)] for pair in known]])
    seconds = unit_rows(vectors.matrix[[rows[_fold(pair.second)] for pair in known]])
    cosines, scores = np.einsum("ij,ij->i", firsts, seconds), [pair.score for pair in known]

    can_rank = len(set(cosines)) > 1 and len(set(scores)) > 1
    spearman = float(spearmanr(cosines, scores).statistic) if can_rank else math.nan
    return SimilarityScore(spearman, len(known), len(pairs))


def evaluate_analogies(
    vectors: Vectors, path: PathLike, restrict: int | None = 30000
) -> AnalogyScore:
    """The share of "a is to b as c is to d" where the nearest word to b - a + c is d.

    Only the first `restrict` keys count, for questions and answers alike; None means all.
    """
    restrict = whole_number(1).or_none().check("restrict", restrict)
    questions_by_section = read_analogies(path)
    rows = _rows_by_folded_key(vectors, restrict)
    words = np.array([rows[_fold(key)] for key in vectors.keys[:restrict]], np.int64)
    units = unit_rows(vectors.matrix[:restrict])

    sections = {}
    for name, questions in questions_by_section.items():
        asked = np.array([[rows.get(_fold(word), -1) for word in q] for q in questions], np.int64)
        asked = asked[(asked >= 0).all(axis=1)]
        sections[name] = AnalogyScore(_correct(units, words, asked), len(asked), len(questions))
    totals = np.sum([(s.correct, s.covered, s.total) for s in sections.values()], axis=0)
    correct, covered, total = totals.tolist()
    return AnalogyScore(correct, covered, total, sections)


def _correct(units: Floats, words: Integers, questions: Integers) -> int:
    """`words` (V,) is the row that stands for each row's word; `questions` is (n, 4) of those."""
    other_casings = np.flatnonzero(words != np.arange(len(words)))
    block = 1 + _SCORES_AT_A_TIME // (1 + len(units))
    correct = 0
    for start in range(0, len(questions), block):
        a, b, c, d = questions[start : start + block].T
        scores = (units[b] - units[a] + units[c]) @ units.T
        for given in a, b, c:
            scores[np.arange(len(given)), given] = -np.inf
            question, casing = np.nonzero(words[other_casings] == given[:, None])
            scores[question, other_casings[casing]] = -np.inf
        correct += int(np.count_nonzero(words[scores.argmax(axis=1)] == d))
    return correct


def _fold(key: object) -> str:
    return str(key).upper()


def _rows_by_folded_key(vectors: Vectors, restrict: int | None) -> dict[str, int]:
    if not isinstance(vectors, Vectors):
        raise TypeError(f"expected Vectors, such as `model.vectors`, not {type(vectors).__name__}")
    rows: dict[str, int] = {}
    for row, key in enumerate(vectors.keys[:restrict]):
        rows.setdefault(_fold(key), row)
    return rows
