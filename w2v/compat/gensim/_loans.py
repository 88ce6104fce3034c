"""gensim's input rows, copied into the kernels' layout and back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from w2v._support.arrays import Floats, Integers, blocks
from w2v.compat.gensim._table import Array
from w2v.training.weights import aligned_zeros
from w2v.vectors.ngrams import Spellings

_ROWS_AT_A_TIME = 1 << 12


class Loan(NamedTuple):
    inputs: Floats  # (V + G, padded d): the words' own rows, and then n-grams'
    spellings: Spellings
    locks: Floats  # (V + G,) the share of a change that each row takes


class Share(NamedTuple):
    """Some rows of a matrix, and where they go among the inputs."""

    matrix: Array
    rows: Integers
    places: Integers


def gathered(size: int, *shares: Share) -> Floats:
    """Other rows are never touched, so that a short text costs little on a large model."""
    dimension = shares[0].matrix.shape[1]
    inputs = aligned_zeros(size, dimension)
    for matrix, rows, places in shares:
        for block in blocks(len(rows), _ROWS_AT_A_TIME):
            inputs[places[block], :dimension] = matrix[rows[block]]
    return inputs


@contextmanager
def lent(size: int, *shares: Share) -> Iterator[Floats]:
    """What was trained comes back after Ctrl-C too."""
    inputs = gathered(size, *shares)
    try:
        yield inputs
    finally:
        for matrix, rows, places in shares:
            for block in blocks(len(rows), _ROWS_AT_A_TIME):
                matrix[rows[block]] = inputs[places[block], : matrix.shape[1]]


def locks_at(factors: Array, rows: Integers) -> Floats:
    """As in gensim, too few factors are repeated, so that one serves every row."""
    given = np.asarray(factors, np.float32).reshape(-1)
    if not (len(given) and (given >= 0).all() and np.isfinite(given).all()):
        raise ValueError("lock factors must be finite numbers of at least 0")
    return given[rows % len(given)] if len(given) > 1 else given.repeat(len(rows))
