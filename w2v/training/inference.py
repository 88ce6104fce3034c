"""Documents' vectors, from a model that stays as it is. csrc/train/infer.h has the idea."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self, cast

import numpy as np

from w2v._core import train as core
from w2v._support.arrays import Floats, Ids, Integers, Values, blocks, ragged_take
from w2v._support.threads import map_ahead
from w2v.text.vocabulary import Vocabulary
from w2v.training.job import make_trainer
from w2v.training.losses import unigram_distribution
from w2v.training.settings import DocumentSettings, Settings
from w2v.training.weights import ROWS_AT_A_TIME, Weights, aligned_zeros
from w2v.training.windows import drop_probability, drop_thresholds

_STEPS_IN_A_BLOCK = 1 << 16  # words times epochs: few, so that the threads end together

# Every document's steps add up to the same, whatever its length. That stops well short of the best
# fit, which would be mostly to its rarest words. docs/performance.md has the measurements.
SUMMED_STEP = {"dbow": 6, "dm": 48}
_ENOUGH_STEPS, _MOST_EPOCHS = 1000, 30  # to average the draws out, unless training had more epochs
_FEWEST_TO_CENTRE = 10  # n documents get a mean cosine of -1 / (n - 1), however alike they are


def infer_rows(
    trainers: Sequence[core.Trainer],
    settings: Settings,
    drop_below: Ids,
    ids: Ids,
    offsets: Integers,
    epochs: Integers,
    first_steps: Values,
    last_step: float = 1,
) -> Floats:
    """(n, d). Document n has ids[offsets[n] : offsets[n + 1]], and its own epochs and first step.

    There is a trainer for each loss, and the last step is a share of the first.
    """
    rows = aligned_zeros(len(epochs), settings.embedding_dimension)

    def infer_block(bounds: tuple[int, int]) -> None:
        block, own = slice(*bounds), offsets[bounds[0] : bounds[1] + 1]
        windows = core.Windows(
            ids[own[0] : own[-1]],
            own - own[0],
            drop_below,
            reach=settings.window_size,
            dynamic=settings.dynamic_window,
        )
        schedule = epochs[block], first_steps[block], last_step
        core.infer(list(trainers), windows, rows[block], *schedule, settings.seed)

    # Each block starts at a document that has words.
    steps = (epochs * np.diff(offsets)).cumsum()
    starts = steps.searchsorted(np.arange(0, steps[-1:].sum(), _STEPS_IN_A_BLOCK), "right")
    cuts = [*np.unique(starts).tolist(), len(rows)]
    threads = min(settings.threads or 1, len(cuts) - 1)
    list(map_ahead(infer_block, pairwise(cuts), threads if threads > 1 else 0))
    rows = rows[:, : settings.embedding_dimension]
    # Subsampling may take every word of a short document, in every epoch.
    if len(lost := np.flatnonzero(np.diff(offsets) * ~rows.any(axis=1))) and drop_below.any():
        words, schedule = ragged_take(offsets, ids, lost), (epochs[lost], first_steps[lost])
        rows[lost] = infer_rows(trainers, settings, 0 * drop_below, *words, *schedule, last_step)
    return rows


@dataclass(frozen=True, eq=False)
class Inference:
    """As `Doc2Vec` does it, for the documents of its corpus too."""

    trainer: core.Trainer
    settings: DocumentSettings
    drop_below: Ids  # (V,) for subsampling
    common: Floats  # (d,) of length 1, or zeros

    @classmethod
    def of(cls, settings: DocumentSettings, vocabulary: Vocabulary, weights: Weights) -> Self:
        counts, fused = vocabulary.counts, replace(settings, backend="fused")
        unigrams = unigram_distribution(counts, settings.negative_exponent)
        loss = settings.loss_type.of(
            weights.padded_outputs, settings.negative_rate, unigrams, counts
        )
        trainer = make_trainer(weights.padded_inputs, loss, fused, settings.method == "dm", False)
        drops = drop_probability(counts / vocabulary.total, settings.subsampling or 0)
        # Every vector moves along the mean output, only to learn that most words are unlikely.
        mean = np.einsum("v,vd->d", unigrams.astype(np.float32), weights.outputs)
        length = np.sqrt(np.square(mean).sum())
        has_enough = len(mean) > 1 and len(weights.documents) >= _FEWEST_TO_CENTRE
        is_removed = loss.negatives and length and has_enough
        return cls(
            trainer, settings, drop_thresholds(drops), mean / length if is_removed else 0 * mean
        )

    def rows_for(self, ids: Ids, offsets: Integers, threads: int | None) -> Floats:
        settings, lengths = replace(self.settings, threads=threads), np.diff(offsets).clip(min=1)
        epochs = np.minimum(-(-_ENOUGH_STEPS // lengths), max(_MOST_EPOCHS, settings.epochs or 0))
        steps = SUMMED_STEP[settings.method] * settings.loss_type.step_factor / (epochs * lengths)
        steps = np.minimum(steps, cast(float, settings.stepsize))
        rows = infer_rows([self.trainer], settings, self.drop_below, ids, offsets, epochs, steps)
        for block in blocks(len(rows), ROWS_AT_A_TIME):
            # BLAS would add up in an order that depends on the other rows.
            rows[block] -= (rows[block] * self.common).sum(axis=1, keepdims=True) * self.common
        return np.ascontiguousarray(rows)
