"""A word's vector in a part of a corpus, as the mean of the vectors around it there.

These are à la carte embeddings (Khodak et al. 2018). One model of the whole corpus serves every
part, so there is nothing to align and no noise of training between parts, and a part costs a sum.
"""

import numpy as np

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, Integers, Mask, Values, blocks
from w2v.text.counting import IDS_AT_A_TIME
from w2v.text.periods import Periods
from w2v.training.settings import threshold_for
from w2v.training.windows import drop_probability
from w2v.vectors.linear import Affine, mean_of, principal_axes
from w2v.vectors.search import unit_rows

# More of a common word's would cost time, and find only changes too slight to matter.
_MOST_OCCURRENCES = 2000
_NEAR, _LEAST_THRESHOLD = 2, 1e-3
_SAMPLED_FOR_MEANS = 100_000
_WORDS_FITTED, _RIDGE = 5000, 1e-2


class MeanContexts:
    """`matrix` (V, d) has the vectors of the whole corpus, and `reach` is that of its windows."""

    def __init__(
        self, periods: Periods, matrix: Floats, reach: int, random: np.random.Generator
    ) -> None:
        self._corpus, self._bounds, self._matrix = periods.corpus, periods.bounds, matrix
        vocabulary = self._corpus.vocabulary
        # The nearest words count twice.
        self._steps = np.concatenate([np.r_[-r:0, 1 : r + 1] for r in (min(_NEAR, reach), reach)])
        threshold = max(threshold_for(vocabulary), _LEAST_THRESHOLD)
        weights = 1 - drop_probability(vocabulary.counts / vocabulary.total, threshold)
        rows = _half_whitened(unit_rows(matrix), vocabulary.counts * weights)
        # The last row stands for what is past the end of a document.
        self._rows = np.vstack([rows * weights[:, None], 0 * rows[0]], dtype=np.float32)
        self.starts, self.positions = self._index(random)

        self._means = np.zeros((len(periods.names), matrix.shape[1]), np.float32)
        for mean, start, stop in zip(self._means, self._bounds, self._bounds[1:], strict=False):
            sample = np.arange(start, stop, 1 + (stop - start) // _SAMPLED_FOR_MEANS)
            mean[:] = unit_rows(self.sums(sample)).mean(axis=0)

    def occurrences(self, word: int) -> Integers:
        """Its positions in the corpus, rising; for a common word, a sample."""
        return self.positions[self.starts[word] : self.starts[word + 1]]

    def periods_of(self, positions: Integers) -> Integers:
        return self._bounds.searchsorted(positions, "right") - 1

    def windows(self, positions: Integers) -> Integers:
        """(positions, steps) ids, with V past the end of a document."""
        ids, offsets = self._corpus.ids, self._corpus.offsets
        after = offsets.searchsorted(positions, "right")[:, None]
        places = positions[:, None] + self._steps
        is_inside = (offsets[after - 1] <= places) & (places < offsets[after])
        return np.where(is_inside, ids.take(places, mode="clip"), np.int64(len(self._matrix)))

    def sums(self, positions: Integers, without: Integers | None = None) -> Floats:
        """(positions, d), of the words in each one's window."""
        rows = self.windows(positions)
        if without is not None:
            rows[np.isin(rows, without)] = len(self._matrix)
        return sum_rows(self._rows, np.arange(0, rows.size + 1, rows.shape[1]), rows.ravel())

    def at(self, positions: Integers, without: Integers | None = None) -> Floats:
        """(positions, d) of one word, less its period's style: what all the contexts there share.

        A word loses only as much of that as it has: one in a fixed formula has none.
        """
        rows, styles = (
            unit_rows(self.sums(positions, without)),
            self._means[self.periods_of(positions)],
        )
        common = styles.mean(axis=0)
        rows, styles = rows - common, styles - common
        slope = np.vdot(rows, styles) / max(float(np.vdot(styles, styles)), 1e-12)
        return np.asarray(rows - slope.clip(0, 1) * styles, np.float32)

    def most_telling(self, positions: Integers, is_first: Mask, count: int) -> Integers:
        """The words that add most to the difference between the first contexts and the others."""
        signs = np.where(is_first, 1 / is_first.sum(), -1 / (~is_first).sum())
        difference = signs @ self.at(positions)
        words, numbers = np.unique(self.windows(positions), return_inverse=True)
        gaps = np.bincount(numbers.ravel(), signs.repeat(len(self._steps)))
        return words[np.argsort(-gaps * (self._rows[words] @ difference))[:count]]

    def induction(self) -> Values:
        """(d, d) the linear map that best takes a word's mean context to its vector."""
        words = range(min(len(self._matrix), _WORDS_FITTED))
        x = unit_rows(np.array([self.at(self.occurrences(word)).sum(axis=0) for word in words]))
        ridge = _RIDGE * len(x) / x.shape[1] * np.eye(x.shape[1])
        return np.linalg.solve(x.T @ x + ridge, x.T @ unit_rows(self._matrix[: len(x)]))

    def _index(self, random: np.random.Generator) -> tuple[Integers, Integers]:
        ids, counts = self._corpus.ids, self._corpus.vocabulary.counts
        chances, found = _MOST_OCCURRENCES / counts, []
        for block in blocks(len(ids), IDS_AT_A_TIME):
            is_kept = random.random(len(ids[block])) < chances[ids[block]]
            found.append(block.start + np.flatnonzero(is_kept))
        words = ids[positions := np.concatenate(found)]
        starts = np.append(0, np.bincount(words, minlength=len(counts)).cumsum())
        return starts, positions[np.argsort(words, kind="stable")]


def _half_whitened(units: Floats, weights: Values) -> Floats:
    """Or a few broad topics would drown the finer differences."""
    mean = mean_of(units, weights := weights / weights.sum())
    return unit_rows(
        Affine(mean, principal_axes(units, mean, weights).whitening(0.25)).of_rows(units)
    )
