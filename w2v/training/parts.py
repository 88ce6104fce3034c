"""Words as the means of several input rows, each with a rate: for n-grams, and for updates."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v._core.train import PART, Trainer
from w2v._support.arrays import Floats, Ids, Integers
from w2v.vectors.ngrams import Spellings

_LONGEST_BATCH = 16  # windows; the rows of two batches fit a core's own cache
# Words in one batch do not see each other's changes, so what they share gets all of those at once.
# An n-gram that more of the other tokens have than this is slowed in proportion.
_WIDELY_SHARED = 0.01
_MOST_COLLISIONS = 0.5  # of one word with itself, in the batches of all threads


class Parts(NamedTuple):
    """As in csrc/train/model.h."""

    starts: Integers
    rows: Ids
    rates: Floats  # of each input row
    batch: int

    def give_to(self, trainer: Trainer) -> None:
        lengths, items = np.diff(self.starts), np.empty(len(self.rows), PART)
        items["row"], items["rank"], items["rate"] = self.rows, self.rows, self.rates[self.rows]
        items["share"] = np.repeat((1 / lengths).astype(np.float32), lengths)
        trainer.set_parts(self.starts, items, self.batch)


def lay_out_parts(
    spellings: Spellings,
    ngram_count: int,
    rates: Floats | None,
    shares: NDArray[np.float64],
    threads: int,
) -> Parts:
    """`shares` (V,) is each word's share of the tokens that are trained.

    `rates` (V,) is the share of the step that each takes. An n-gram goes at its slowest word's.
    """
    size, (starts, ngrams) = len(shares), spellings
    owners = np.repeat(np.arange(size), spellings.lengths)

    commonest = np.zeros(ngram_count)
    np.maximum.at(commonest, ngrams, shares[owners])
    of_others = np.bincount(ngrams, shares[owners], ngram_count) - commonest
    ngram_rates = _WIDELY_SHARED / np.maximum(of_others, _WIDELY_SHARED)
    rates = np.ones(size, np.float32) if rates is None else rates
    slowest = np.ones(ngram_count, np.float32)
    np.minimum.at(slowest, ngrams, rates[owners])
    ngram_rates *= slowest

    # A word's own row makes up for its slowed n-grams, so that its mean takes its whole step.
    own_rates = rates + np.bincount(owners, rates[owners] - ngram_rates[ngrams], size)

    return Parts(
        starts + np.arange(size + 1),
        np.insert(size + ngrams, starts[:-1], np.arange(size)).astype(np.uint32),
        np.concatenate([own_rates, ngram_rates], dtype=np.float32),
        int(np.clip(_MOST_COLLISIONS / (threads * np.square(shares).sum()), 1, _LONGEST_BATCH)),
    )
