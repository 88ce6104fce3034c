"""Two tables in one space: translating between them, and the drift of words' meaning."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from w2v._support.arrays import Floats, Integers, Key, Values, blocks
from w2v._support.messages import setting
from w2v._support.options import COUNT, SEED, TRUE_OR_FALSE, one_of
from w2v.analysis.evaluation import Score, figures_of
from w2v.analysis.procrustes import (
    WORDS_REFINED,
    are_unrelated,
    hubness,
    learn_pairs,
    reweighted,
)
from w2v.analysis.words import (
    Pairs,
    checked,
    commonest,
    commonest_with_direction,
    listed_pairs,
    rows_of_pairs,
    shared_rows,
    usable,
)
from w2v.vectors.linear import Affine, check_dimension, mean_of, procrustes
from w2v.vectors.queries import as_list
from w2v.vectors.search import QUERIES_AT_A_TIME, Found, highest_products, unit_rows
from w2v.vectors.table import EmbeddingTable
from w2v.vectors.vectors import Vectors, table_of, vectors_of

_METHODS = one_of("csls", "cosine")
# CSLS reorders the nearest by cosine, so that one word does not cost the hubness of them all.
_SHORTLIST = 100
_WORDS_FOR_HUBNESS = 50_000
_WORDS_TO_TELL_ALIGNMENT, _TRIALS, _DEVIATIONS = 1000, 10, 5
_SPELLINGS_USED = 5000
_PLENTY_PER_DIMENSION = 10  # pairs; fewer than one leave a part of the rotation to chance

_BAND = 500  # words of like frequency
_MAD_TO_DEVIATION = 1.4826
_LEAST_DEVIATION = 1e-3  # of a distance; keeps rounding errors from passing for drift


class Alignment:
    """`source` and `target` share a space. They come from `align`, or were aligned before.

    `method` is "dictionary", "spellings", "self-learning" or "given". The map was fitted to
    `pairs_used` pairs of words.

    >>> [word for word, score in Alignment(vectors, vectors).translate("horse", method="cosine")]
    ['horse']
    """

    method, pairs_used = "given", 0

    def __init__(self, source: Vectors, target: Vectors) -> None:
        _checked_sides(source, target)
        self.source, self.target = source, target
        self._hubness = np.full(len(target), np.nan, np.float32)  # filled in as it is needed

    def translate(
        self, word: Key, top: int = 1, *, method: str = "csls"
    ) -> list[tuple[Key, float]]:
        """The `top` keys of the target nearest to a word of the source, by "csls" or "cosine"."""
        unit = unit_rows(table_of(self.source).vector(word))
        [rows], [scores] = self.nearest_rows(unit[None], top, method)
        return list(zip(table_of(self.target).keys.at(rows.tolist()), scores.tolist(), strict=True))

    def __repr__(self) -> str:
        return f"<Alignment: {len(self.source):,} keys to {len(self.target):,}, {self.method}>"

    def nearest_rows(self, units: Floats, top: int, method: str) -> Found:
        top, method = COUNT.check("top", top), _METHODS.check("method", method)
        size = min(max(2 * top, _SHORTLIST) if method == "csls" else top, len(self.target))
        excluded = np.empty((len(units), 0), np.int64)
        rows, cosines = table_of(self.target).search.nearest(units, excluded, size)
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
        sides = table_of(self.source), table_of(self.target)
        return [unit_rows(side.matrix[commonest(side)[:_WORDS_FOR_HUBNESS]]) for side in sides]

    def looks_aligned(self) -> bool:
        """Are common words nearer to the other side than with some axes turned round at random?"""
        x, y = (unit_rows(rows - rows.mean(axis=0)) for rows in self._common)
        x, y = x[:_WORDS_TO_TELL_ALIGNMENT], y[:_WORDS_TO_TELL_ALIGNMENT]
        signs = np.random.default_rng(0).choice([-1, 1], (_TRIALS, x.shape[1])).astype(np.float32)
        own, *chance = (highest_products(x * each, y, 1)[1].mean() for each in [1, *signs])
        return bool(own > 0.99 or own > np.mean(chance) + _DEVIATIONS * np.std(chance))


@dataclass(frozen=True)
class TranslationScore(Score):
    """It covers the source words that are known, as is one of their translations."""

    measure = "precision"
    correct: int
    covered: int
    total: int

    @property
    def precision(self) -> float:
        """Of the words covered; NaN if there are none."""
        return self.correct / self.covered if self.covered else math.nan


class Drift(NamedTuple):
    key: Key
    score: float
    distance: float  # 1 - cosine, once aligned


def align(
    source: Vectors,
    target: Vectors,
    pairs: Pairs | None = None,
    *,
    spellings: bool = True,
    reweight: bool = True,
    seed: int = 0,
) -> Alignment:
    """Centre both tables, and turn `source` onto `target` by orthogonal Procrustes.

    `pairs` is a dictionary: a file, a mapping, or pairs of keys. With none, the commonest keys that
    are spelt alike serve. If those are too few, or `spellings` is False, the pairs are learnt.
    `reweight` also shrinks, on both sides, the directions in which the pairs disagree.

    >>> align(english, french, "en-fr.train.txt").method
    'dictionary'
    """
    sides = _checked_sides(source, target)
    check_dimension(sides[0].dimension)
    spellings = TRUE_OR_FALSE.check("spellings", spellings)
    reweight = TRUE_OR_FALSE.check("reweight", reweight)
    seed = SEED.check("seed", seed)

    if pairs is not None:
        method, rows = "dictionary", _from_dictionary(*sides, listed_pairs(pairs))
    else:
        method, rows = _without_dictionary(*sides, spellings, seed)
    # A zero vector means nothing, and centring must not give it a meaning.
    first, second = (
        affine.of_table(side, zeroed=side.lengths == 0)
        for side, affine in zip(sides, _maps_between(*sides, rows, reweight), strict=True)
    )
    alignment = Alignment(vectors_of(first), vectors_of(second))
    alignment.method, alignment.pairs_used = method, len(rows)
    return alignment


def evaluate_translation(
    alignment: Alignment, pairs: Pairs, top: int = 1, *, method: str = "csls"
) -> TranslationScore:
    """Precision at `top`: the share of source words with a right answer among their first `top`.

    >>> alignment = align(english, french, "en-fr.train.txt")
    >>> precision = evaluate_translation(alignment, "en-fr.test.txt", top=5).precision
    """
    if not isinstance(alignment, Alignment):
        raise TypeError(f"expected the result of align, not {type(alignment).__name__}")
    top, method = COUNT.check("top", top), _METHODS.check("method", method)
    listed = listed_pairs(pairs)
    rows = rows_of_pairs(table_of(alignment.source), table_of(alignment.target), listed).tolist()
    source_rows, answers = {}, defaultdict(set)
    for (word, _), (source_row, target_row) in zip(listed, rows, strict=True):
        source_rows[word] = source_row
        if min(source_row, target_row) >= 0:
            answers[word].add(target_row)

    known, outcomes = list(answers), dict.fromkeys(source_rows, math.nan)
    for block in blocks(len(known), QUERIES_AT_A_TIME):
        units = unit_rows(alignment.source.matrix[[source_rows[word] for word in known[block]]])
        found, _ = alignment.nearest_rows(units, top, method)
        for word, nearest in zip(known[block], found.tolist(), strict=True):
            outcomes[word] = not answers[word].isdisjoint(nearest)
    values = np.array(list(outcomes.values()), np.float64)
    return TranslationScore(*figures_of(values)).with_items(listed, values)


def drift(
    before: Vectors,
    after: Vectors,
    *,
    words: Iterable[Key] | None = None,
    top: int | None = 40,
    restrict: int | None = None,
    control: bool = True,
) -> list[Drift]:
    """Align two tables on their common words, and rank the keys of both by how far they moved.

    Rare words move far by chance. So the score is in standard deviations above the median distance
    of words that are as common; with `control=False` it is the distance. Only the `restrict`
    commonest keys are ranked, or else all of these `words`. `changes` tests for chance.

    >>> moved = [each.key for each in drift(old, new, top=5)]
    """
    sides = _checked_sides(before, after)
    check_dimension(needed := sides[0].dimension)
    top = COUNT.or_none().check("top", top)
    restrict = COUNT.or_none().check("restrict", restrict)
    control = TRUE_OR_FALSE.check("control", control)
    shared = shared_rows(*sides)
    if len(shared) <= needed:
        raise ValueError(
            f"the vectors share {len(shared):,} of their {len(before):,} and {len(after):,} keys, "
            f"and {needed} dimensions need over {needed}; were both tokenised alike?"
        )
    first, second = _maps_between(*sides, _anchors_among(shared, sides[0]), reweight=True)
    distances = np.empty(len(shared))
    for block in blocks(len(shared), 4096):
        x = unit_rows(first.of_rows(before.matrix[shared[block, 0]]))
        y = unit_rows(second.of_rows(after.matrix[shared[block, 1]]))
        distances[block] = (1 - np.einsum("ij,ij->i", x, y)).clip(0, 2)

    scores = _against_peers(distances) if control else distances
    if words is None:
        order = np.argsort(-scores[:restrict], kind="stable")[:top]
    else:
        order = _places_of(as_list(words), shared, sides)
        order = order[np.argsort(-scores[order], kind="stable")]
    keys = sides[0].keys.at(shared[order, 0].tolist())
    return list(map(Drift, keys, scores[order].tolist(), distances[order].tolist()))


def _places_of(words: list[Key], shared: Integers, sides: Sequence[EmbeddingTable]) -> Integers:
    places = dict(zip(shared[:, 0].tolist(), range(len(shared)), strict=True))
    for word in words:
        if sides[0].row(word) not in places:
            lacking = ["the first", "the second"][sides[0].row(word) >= 0]
            raise ValueError(f"{word!r:.60} has no vector in {lacking} of the two; leave it out")
    return np.unique(np.array([places[sides[0].row(word)] for word in words], np.int64))


def _against_peers(distances: Values) -> Values:
    """They come by frequency. Medians keep the words that did move from hiding each other."""
    places, count = np.arange(len(distances)), max(len(distances) // _BAND, 1)
    middles = [band.mean() for band in np.array_split(places, count)]

    def typical(values: Values) -> Values:
        return np.interp(places, middles, [np.median(v) for v in np.array_split(values, count)])

    excess = distances - typical(distances)
    return excess / np.maximum(_MAD_TO_DEVIATION * typical(np.abs(excess)), _LEAST_DEVIATION)


def _checked_sides(source: Vectors, target: Vectors) -> tuple[EmbeddingTable, EmbeddingTable]:
    tables = checked(source), checked(target)
    first, second = (table.dimension for table in tables)
    if first != second:
        raise ValueError(
            f"the first vectors have {first} dimensions and the second {second}; reduce the larger "
            f"to {min(first, second)} with {setting('pca')}, or train both alike"
        )
    if not (len(source) and len(target)):
        raise ValueError(f"both sides need keys, and they have {len(source):,} and {len(target):,}")
    return tables


def _anchors_among(shared: Integers, table: EmbeddingTable) -> Integers:
    """Rare words would only add noise."""
    return shared[: max(_SPELLINGS_USED, _PLENTY_PER_DIMENSION * table.dimension)]


def _maps_between(
    source: EmbeddingTable, target: EmbeddingTable, rows: Integers, reweight: bool
) -> tuple[Affine, Affine]:
    """`rows` is (pairs, 2)."""
    means = mean_of(source.matrix), mean_of(target.matrix)
    x, y = _units(source, rows[:, 0], means[0]), _units(target, rows[:, 1], means[1])
    if are_unrelated(x, y):
        raise ValueError(
            f"no map fits these {len(rows):,} pairs of keys better than chance; check that the "
            "keys mean the same on both sides, and that the vectors are trained"
        )
    maps = reweighted(x, y) if reweight else (procrustes(x, y), None)
    return Affine(means[0], maps[0]), Affine(means[1], maps[1])


def _units(table: EmbeddingTable, rows: Integers, mean: Values) -> Floats:
    return unit_rows(table.matrix[rows] - mean)


def _from_dictionary(
    source: EmbeddingTable, target: EmbeddingTable, pairs: list[tuple[Key, Key]]
) -> Integers:
    found = rows_of_pairs(source, target, pairs)
    rows = np.unique(usable(source, target, found), axis=0)
    swapped = len(usable(target, source, rows_of_pairs(target, source, pairs)))
    hint = f"{swapped:,} would be with its columns swapped" if swapped > 1.5 * len(rows) else ""
    found_usable = f"{len(rows):,} of the dictionary's {len(pairs):,} pairs are usable"
    distinct = min(len(np.unique(side)) for side in rows.T)
    if distinct < (needed := source.dimension):
        firsts, seconds = (found >= 0).sum(axis=0)
        raise ValueError(
            f"{found_usable}, with {distinct:,} different words, and {needed} dimensions need at "
            f"least {needed}. The source knows {firsts:,} of the first words, and the target "
            f"{seconds:,} of the second; {hint or 'give more pairs, or none'}"
        )
    if hint:
        raise ValueError(
            f"{found_usable}, but {hint}; it seems the wrong way round, so swap them or the vectors"
        )
    return rows


def _without_dictionary(
    source: EmbeddingTable, target: EmbeddingTable, spellings: bool, seed: int
) -> tuple[str, Integers]:
    """A few names and numbers that two languages share are only the last resort."""
    shared = shared_rows(source, target) if spellings else np.empty((0, 2), np.int64)
    needed = source.dimension
    plenty = min(_PLENTY_PER_DIMENSION * needed, len(source) / 2, len(target) / 2)
    if len(shared) >= max(needed, plenty):
        return "spellings", _anchors_among(shared, source)
    rows, has_failed = _learnt(source, target, seed)
    if has_failed and len(shared) >= needed:
        return "spellings", shared
    if has_failed:
        raise ValueError(
            "self-learning has failed: hardly more words found a mutual match than from a random "
            "start. It needs large texts on like subjects; give a dictionary"
        )
    return "self-learning", rows


def _learnt(source: EmbeddingTable, target: EmbeddingTable, seed: int) -> tuple[Integers, bool]:
    sides = source, target
    tops = [commonest_with_direction(side)[:WORDS_REFINED] for side in sides]
    if min(map(len, tops)) <= (needed := source.dimension):
        raise ValueError(
            f"learning pairs in {needed} dimensions needs over {needed} words a side, and there "
            f"are {len(tops[0]):,} and {len(tops[1]):,}; reduce both with {setting('pca')}"
        )
    x, y = (_units(side, top, mean_of(side.matrix)) for side, top in zip(sides, tops, strict=True))
    x_rows, y_rows, has_failed = learn_pairs(x, y, seed)
    return np.column_stack([tops[0][x_rows], tops[1][y_rows]]), has_failed
