"""`align`: choosing the pairs of words to go by, and mapping both tables."""

import numpy as np

from w2v._support.arrays import Floats, Integers, Key
from w2v._support.options import TRUE_OR_FALSE, whole_number
from w2v.analysis.alignment.maps import are_unrelated, procrustes, reweighted
from w2v.analysis.alignment.self_learning import WORDS_REFINED, learn_pairs
from w2v.analysis.alignment.translation import Alignment, check_spaces
from w2v.analysis.bootstrap import Values
from w2v.analysis.linear import Affine, check_dimension, mean_of
from w2v.analysis.pairs import Pairs, listed_pairs, rows_of_pairs, shared_rows, usable
from w2v.analysis.vocabulary import commonest_with_direction
from w2v.vectors.search import unit_rows
from w2v.vectors.vectors import Vectors

_SPELLINGS_USED = 5000
_PLENTY_PER_DIMENSION = 10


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
    """
    check_spaces(source, target)
    check_dimension(source.matrix.shape[1])
    spellings = TRUE_OR_FALSE.check("spellings", spellings)
    reweight = TRUE_OR_FALSE.check("reweight", reweight)
    seed = whole_number(0).check("seed", seed)

    if pairs is not None:
        method, rows = "dictionary", _from_dictionary(source, target, listed_pairs(pairs))
    else:
        method, rows = _without_dictionary(source, target, spellings, seed)
    first, second = maps_between(source, target, rows, reweight)
    alignment = Alignment(_mapped(source, first), _mapped(target, second))
    alignment.method, alignment.pairs_used = method, len(rows)
    return alignment


def fewest_pairs(vectors: Vectors) -> int:
    """Fewer than one a dimension leave a part of the rotation to chance."""
    return int(vectors.matrix.shape[1])


def anchors_among(shared: Integers, vectors: Vectors) -> Integers:
    """Rare words would only add noise."""
    return shared[: max(_SPELLINGS_USED, _PLENTY_PER_DIMENSION * fewest_pairs(vectors))]


def maps_between(
    source: Vectors, target: Vectors, rows: Integers, reweight: bool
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


def _mapped(vectors: Vectors, affine: Affine) -> Vectors:
    """A zero vector means nothing, and centring must not give it a meaning."""
    return affine.of_vectors(vectors, zeroed=vectors._lengths == 0)


def _units(vectors: Vectors, rows: Integers, mean: Values) -> Floats:
    return unit_rows(vectors.matrix[rows] - mean)


def _from_dictionary(source: Vectors, target: Vectors, pairs: list[tuple[Key, Key]]) -> Integers:
    found = rows_of_pairs(source, target, pairs)
    rows = np.unique(usable(source, target, found), axis=0)
    swapped = len(usable(target, source, rows_of_pairs(target, source, pairs)))
    hint = f"{swapped:,} would be with its columns swapped" if swapped > 1.5 * len(rows) else ""
    distinct = min(len(np.unique(side)) for side in rows.T)
    if distinct < (needed := fewest_pairs(source)):
        firsts, seconds = (found >= 0).sum(axis=0)
        raise ValueError(
            f"{len(rows):,} of the dictionary's {len(pairs):,} pairs are usable, with {distinct:,} "
            f"different words, and {needed} dimensions need at least {needed}. The source knows "
            f"{firsts:,} of the first words, and the target {seconds:,} of the second; "
            + (hint or "give more pairs, or none")
        )
    if hint:
        message = f"{len(rows):,} of the dictionary's {len(pairs):,} pairs are usable, but {hint}"
        raise ValueError(f"{message}; it seems the wrong way round, so swap them or the vectors")
    return rows


def _without_dictionary(
    source: Vectors, target: Vectors, spellings: bool, seed: int
) -> tuple[str, Integers]:
    """A few names and numbers that two languages share are only the last resort."""
    shared = shared_rows(source, target) if spellings else np.empty((0, 2), np.int64)
    needed = fewest_pairs(source)
    plenty = min(_PLENTY_PER_DIMENSION * needed, len(source) / 2, len(target) / 2)
    if len(shared) >= max(needed, plenty):
        return "spellings", anchors_among(shared, source)
    rows, has_failed = _learnt(source, target, seed)
    if has_failed and len(shared) >= needed:
        return "spellings", shared
    if has_failed:
        raise ValueError(
            "self-learning has failed: hardly more words found a mutual match than from a random "
            "start. It needs large texts on like subjects; give a dictionary"
        )
    return "self-learning", rows


def _learnt(source: Vectors, target: Vectors, seed: int) -> tuple[Integers, bool]:
    sides = source, target
    tops = [commonest_with_direction(side)[:WORDS_REFINED] for side in sides]
    if min(map(len, tops)) <= (needed := fewest_pairs(source)):
        raise ValueError(
            f"learning pairs in {needed} dimensions needs over {needed} words a side, and there "
            f"are {len(tops[0]):,} and {len(tops[1]):,}; reduce both with `pca`"
        )
    x, y = (_units(side, top, mean_of(side.matrix)) for side, top in zip(sides, tops, strict=True))
    x_rows, y_rows, has_failed = learn_pairs(x, y, seed)
    return np.column_stack([tops[0][x_rows], tops[1][y_rows]]), has_failed
