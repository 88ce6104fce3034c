"""The words whose meaning moved most between two corpora."""

from typing import NamedTuple

import numpy as np

from w2v._support.arrays import Key, blocks
from w2v._support.options import TRUE_OR_FALSE, whole_number
from w2v.analysis.alignment.fitting import anchors_among, fewest_pairs, maps_between
from w2v.analysis.alignment.translation import check_spaces
from w2v.analysis.bootstrap import Values
from w2v.analysis.linear import check_dimension
from w2v.analysis.pairs import shared_rows
from w2v.vectors.search import unit_rows
from w2v.vectors.vectors import Vectors

_BAND = 500  # words of like frequency
_MAD_TO_DEVIATION = 1.4826
_LEAST_DEVIATION = 1e-3  # of a distance; keeps rounding errors from passing for drift


class Drift(NamedTuple):
    key: Key
    score: float
    distance: float  # 1 - cosine, once aligned


def drift(
    before: Vectors,
    after: Vectors,
    *,
    top: int | None = 40,
    restrict: int | None = None,
    control: bool = True,
) -> list[Drift]:
    """Align two tables on their common words, and rank the keys of both by how far they moved.

    Rare words move far by chance. So the score is in standard deviations above the median distance
    of words that are as common; with `control=False` it is the distance. Only the `restrict`
    commonest keys are ranked.
    """
    check_spaces(before, after)
    check_dimension(before.matrix.shape[1])
    top = whole_number(1).or_none().check("top", top)
    restrict = whole_number(1).or_none().check("restrict", restrict)
    control = TRUE_OR_FALSE.check("control", control)
    shared = shared_rows(before, after)
    if len(shared) <= (needed := fewest_pairs(before)):
        raise ValueError(
            f"the vectors share {len(shared):,} of their {len(before):,} and {len(after):,} keys, "
            f"and {needed} dimensions need over {needed}; were both tokenised alike?"
        )
    first, second = maps_between(before, after, anchors_among(shared, before), reweight=True)
    distances = np.empty(len(shared))
    for block in blocks(len(shared), 4096):
        x = unit_rows(first.of_rows(before.matrix[shared[block, 0]]))
        y = unit_rows(second.of_rows(after.matrix[shared[block, 1]]))
        distances[block] = (1 - np.einsum("ij,ij->i", x, y)).clip(0, 2)

    scores = _against_peers(distances) if control else distances
    order = np.argsort(-scores[:restrict], kind="stable")[:top]
    keys = before._keys.at(shared[order, 0].tolist())
    return list(map(Drift, keys, scores[order].tolist(), distances[order].tolist()))


def _against_peers(distances: Values) -> Values:
    """They come by frequency. Medians keep the words that did move from hiding each other."""
    places, count = np.arange(len(distances)), max(len(distances) // _BAND, 1)
    middles = [band.mean() for band in np.array_split(places, count)]

    def typical(values: Values) -> Values:
        return np.interp(places, middles, [np.median(v) for v in np.array_split(values, count)])

    excess = distances - typical(distances)
    return excess / np.maximum(_MAD_TO_DEVIATION * typical(np.abs(excess)), _LEAST_DEVIATION)
