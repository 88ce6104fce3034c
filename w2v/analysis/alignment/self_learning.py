"""Finding a dictionary with no pairs to start from, after VecMap (Artetxe et al. 2018).

A word's sorted similarities to the others are much the same in either space, which gives a poor
first dictionary. Rounds of mapping and matching then improve it. VecMap escapes bad starts by
dropping most scores at random. Here most candidates are dropped before they are scored, which has
the same effect on each word at a fraction of the work.
"""

from typing import NamedTuple

import numpy as np

from w2v._support.arrays import Floats, Integers
from w2v.analysis.alignment.csls import best_matches, mutual_matches
from w2v.analysis.alignment.maps import procrustes, reweighted
from w2v.vectors.search import unit_rows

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


class Learnt(NamedTuple):
    x_rows: Integers
    y_rows: Integers
    has_failed: bool


def learn_pairs(x: Floats, y: Floats, seed: int) -> Learnt:
    """The rows are centred and of length 1, the commonest first."""
    size, random = min(_WORDS_SEARCHED, len(x), len(y)), np.random.default_rng(seed)
    x_top, y_top = x[:size], y[:size]
    x_rows, y_rows = mutual_matches(x_top @ _search(x_top, y_top, random), y_top)
    by_chance = min(_mutual_by_chance(x_top, y_top, random) for _ in range(2))
    has_failed = len(x_rows) < by_chance + _LEAST_LEAD * (size - by_chance)
    for _ in range(_REFINEMENTS):
        maps = reweighted(x[x_rows], y[y_rows])
        x_rows, y_rows = mutual_matches(unit_rows(x @ maps[0]), unit_rows(y @ maps[1]))
    return Learnt(x_rows, y_rows, has_failed)


def _mutual_by_chance(x: Floats, y: Floats, random: np.random.Generator) -> int:
    """How many matches are mutual after a few rounds from a random start, which goes wrong."""
    x_rows, y_rows = np.arange(len(x)), random.permutation(len(y))
    for _ in range(_ROUNDS_BY_CHANCE):
        mapped = x @ procrustes(x[x_rows], y[y_rows]).astype(np.float32)
        x_rows, y_rows = _match(mapped, y, 1, random)
    return len(mutual_matches(mapped, y)[0])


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
