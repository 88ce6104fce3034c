"""The linear maps that bring paired rows together, and finding the pairs with none to start from.

Self-learning follows VecMap (Artetxe et al. 2018). A word's sorted similarities to the others are
much the same in either space, which gives a poor first dictionary. Rounds of mapping and matching
then improve it. VecMap escapes bad starts by dropping most scores at random. Here most candidates
are dropped before they are scored, which has the same effect at a fraction of the work.

Matches go by CSLS (Conneau et al. 2018): 2 cos(x, y) - r(x) - r(y). A row's hubness r is its mean
cosine to its ten nearest rows in the other space, so a word that is near to everything is not every
word's translation. Rows have length 1 throughout.
"""

import numpy as np

from w2v._support.arrays import Floats, Integers, Values
from w2v.vectors.linear import procrustes
from w2v.vectors.search import highest_products, unit_rows

WORDS_REFINED = 10_000

_WORDS_SEARCHED = 4000
_SHARES_OF_CANDIDATES = 0.1, 0.25, 0.5, 1
_FEWEST_CANDIDATES = 50
_PATIENCE = 5  # a stage ends after this many rounds of full scoring, or their worth, with no gain
_MOST_ROUNDS = 100  # in a stage, counted likewise
_LEAST_GAIN = 1e-4
_REFINEMENTS = 3
_ROUNDS_BY_CHANCE = 8
_LEAST_LEAD = 0.3  # the share of the way from a wrong map's mutual matches to all
_FEWEST_TO_TELL, _STANDARD_ERRORS = 30, 3
_NEIGHBOURS = 10


def reweighted(x: Floats, y: Floats) -> tuple[Values, Values]:
    """A map for each side, which also shrinks the directions in which the pairs disagree.

    This is Procrustes between the whitened sides, with each direction scaled by the root of its
    correlation, and the whitening then undone (Artetxe et al. 2018). Rows have length 1.
    """
    (whiten_x, restore_x), (whiten_y, restore_y) = _whitening(x), _whitening(y)
    u, correlations, vt = np.linalg.svd(whiten_x @ _moments(x, y) @ whiten_y)
    scales = np.sqrt(correlations)
    # Ending in `u @ vt` leaves y on its own axes, so the mapped x can also be used with y as it is.
    return (
        whiten_x @ (u * scales) @ u.T @ restore_x @ u @ vt,
        whiten_y @ (vt.T * scales) @ vt @ restore_y,
    )


def are_unrelated(x: Floats, y: Floats) -> bool:
    """Does a rotation fail to bring held-out pairs nearer than rows that are not pairs?"""
    is_held_out = np.arange(len(x)) % 5 == 0
    if (count := np.count_nonzero(is_held_out)) < _FEWEST_TO_TELL:
        return False
    mapped, partners = x[is_held_out] @ procrustes(x[~is_held_out], y[~is_held_out]), y[is_held_out]
    gains = np.einsum("ij,ij->i", mapped, partners - np.roll(partners, count // 2, axis=0))
    return bool(gains.mean() <= _STANDARD_ERRORS * gains.std() / np.sqrt(count))


def _whitening(rows: Floats) -> tuple[Values, Values]:
    """And its inverse. Adding the identity keeps a small dictionary from being overfitted."""
    variances, axes = np.linalg.eigh(_moments(rows, rows) + np.eye(rows.shape[1]))
    return axes / np.sqrt(variances) @ axes.T, axes * np.sqrt(variances) @ axes.T


def _moments(x: Floats, y: Floats) -> Values:
    return (x.T @ y).astype(np.float64)


def hubness(rows: Floats, others: Floats) -> Floats:
    return np.asarray(highest_products(rows, others, _NEIGHBOURS)[1].mean(axis=1), np.float32)


def best_matches(x: Floats, y: Floats) -> Integers:
    """For each row of `x`, the row of `y` with the highest score."""
    # r(x) does not change the order, and r(y) fits in one more column of a plain product.
    queries = np.column_stack([x, np.ones(len(x), np.float32)])
    return highest_products(queries, np.column_stack([y, -hubness(y, x) / 2]), 1)[0][:, 0]


def _mutual_matches(x: Floats, y: Floats) -> tuple[Integers, Integers]:
    """The rows of `x` and of `y` that are each other's best."""
    forward, backward = best_matches(x, y), best_matches(y, x)
    mutual = np.flatnonzero(backward[forward] == np.arange(len(x)))
    return mutual, forward[mutual]


def learn_pairs(x: Floats, y: Floats, seed: int) -> tuple[Integers, Integers, bool]:
    """The rows of each side, and whether it has failed. They come centred, the commonest first."""
    size, random = min(_WORDS_SEARCHED, len(x), len(y)), np.random.default_rng(seed)
    x_top, y_top = x[:size], y[:size]
    x_rows, y_rows = _mutual_matches(x_top @ _search(x_top, y_top, random), y_top)
    by_chance = min(_mutual_by_chance(x_top, y_top, random) for _ in range(2))
    has_failed = len(x_rows) < by_chance + _LEAST_LEAD * (size - by_chance)
    for _ in range(_REFINEMENTS):
        maps = reweighted(x[x_rows], y[y_rows])
        x_rows, y_rows = _mutual_matches(unit_rows(x @ maps[0]), unit_rows(y @ maps[1]))
    return x_rows, y_rows, has_failed


def _mutual_by_chance(x: Floats, y: Floats, random: np.random.Generator) -> int:
    """How many matches are mutual after a few rounds from a random start, which goes wrong."""
    x_rows, y_rows = np.arange(len(x)), random.permutation(len(y))
    for _ in range(_ROUNDS_BY_CHANCE):
        mapped = x @ procrustes(x[x_rows], y[y_rows]).astype(np.float32)
        x_rows, y_rows = _match(mapped, y, 1, random)
    return len(_mutual_matches(mapped, y)[0])


def _search(x: Floats, y: Floats, random: np.random.Generator) -> Floats:
    """The rotation of `x`."""
    x_rows, y_rows = _match(_profiles(x), _profiles(y), 1, random)
    for share in _SHARES_OF_CANDIDATES:
        best, last_gain = -np.inf, 0
        for turn in range(round(_MOST_ROUNDS / share)):
            rotation = procrustes(x[x_rows], y[y_rows]).astype(np.float32)
            mapped = x @ rotation
            x_rows, y_rows = _match(mapped, y, share, random)
            if (fit := np.vdot(mapped[x_rows], y[y_rows]) / len(x_rows)) > best + _LEAST_GAIN:
                best, last_gain = fit, turn
            elif turn - last_gain >= _PATIENCE / share:
                break
    return rotation


def _match(
    x: Floats, y: Floats, share: float, random: np.random.Generator
) -> tuple[Integers, Integers]:
    """Each row of either side, with its best among a random share of the other side's rows."""
    every = np.arange(len(x))
    size = max(round(share * len(x)), _FEWEST_CANDIDATES)
    some_x, some_y = (random.permutation(every)[:size] for _ in "xy")
    forward, backward = some_y[best_matches(x, y[some_y])], some_x[best_matches(y, x[some_x])]
    return np.concatenate([every, backward]), np.concatenate([forward, every])


def _profiles(rows: Floats) -> Floats:
    """Each row of the square root of the matrix of similarities, sorted."""
    u, lengths, _ = np.linalg.svd(rows, full_matrices=False)
    profiles = unit_rows(np.sort((u * lengths) @ u.T, axis=1))
    return unit_rows(profiles - profiles.mean(axis=0))
