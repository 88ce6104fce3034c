"""Which rows each thread trains a copy of, and how often it exchanges them.

csrc/train/hot_rows.h has the idea, and docs/training.md the reasons for these figures.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from w2v._core.train import LEVELS, Replica, Trainer
from w2v._support.arrays import Ids
from w2v.training.settings import Settings
from w2v.training.weights import aligned_zeros

# A row lags by about this many logistic steps, of all threads together, at up to this step size.
_LAG, _AT_STEP = 384, 0.025
_NGRAMS_LAG = 8  # times as long, since each window has twenty times as many rows to exchange
_HIGHEST_STEP = 0.08  # above it, threads' changes overshoot however short the lag
_FEWEST_EXCHANGES = 128  # in a run; with fewer, a short one learns less
_VALUES = 1 << 22  # in each matrix's hot rows, over all threads; a thread holds its share twice
_MOST_WASTE = 2  # times the exchanges that rows in order of their loads would need
# With more threads, a copy is exchanged about as often as it is used.
_MOST_FOR_INPUTS, _MOST_FOR_OUTPUTS = 4, 32


class HotRows(NamedTuple):
    trainer: Trainer
    due_inputs: Ids  # (LEVELS,) as in csrc/train/model.h
    due_outputs: Ids
    pairs_per_tick: int
    ranked: Ids  # the hot inputs, if words have parts

    @classmethod
    def of(
        cls,
        trainer: Trainer,
        settings: Settings,
        centres: NDArray[np.float64],
        met: NDArray[np.float64],
        threads: int,
    ) -> Self:
        """An epoch has centres[w] windows around word w, and met[r] that meet output row r."""
        step, room = settings.stepsize or _AT_STEP, 0
        suits = settings.backend == "fused" and settings.loss != "softmax"
        if suits and threads > 1 and step <= _HIGHEST_STEP:
            room = _VALUES // threads // trainer.matrices[0].shape[1]
        inputs = centres[: room if threads <= _MOST_FOR_INPUTS else 0]
        ranked: Ids = np.zeros(0, np.uint32)
        if trainer.parts and len(inputs):
            ranked, inputs = _rank_parts(trainer, centres, room)
        outputs = met[: room if threads <= _MOST_FOR_OUTPUTS else 0]

        lag, windows = _LAG * min(1, _AT_STEP / step), centres.sum()
        ticks = (settings.epochs or 1) * windows * min(settings.window_size, 5) / lag
        due_inputs = _due(inputs * met.sum() / windows / windows, ticks)
        due_outputs, pairs_per_tick = _due(outputs / windows, ticks), math.ceil(lag / threads)
        return cls(trainer, due_inputs, due_outputs, pairs_per_tick, ranked[: due_inputs[-1]])

    def replica(self) -> Replica:
        """For the calling thread, in whose own memory it then lies."""
        dues = self.due_inputs, self.due_outputs
        row = self.trainer.matrices[0][0]
        inputs, outputs = (aligned_zeros(2 * int(due[-1]), len(row), row.dtype) for due in dues)
        return Replica(self.trainer, inputs, outputs, *dues, self.pairs_per_tick, self.ranked)


def _rank_parts(
    trainer: Trainer, centres: NDArray[np.float64], room: int
) -> tuple[Ids, NDArray[np.float64]]:
    """The busiest input rows, and the windows that each counts as. The trainer learns the ranks."""
    assert trainer.parts
    starts, items, _ = trainer.parts
    windows = np.bincount(items["row"], centres.repeat(np.diff(starts)))
    order = np.argsort(-windows).astype(np.uint32)
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    items["rank"] = ranks[items["row"]]
    return order[:room], windows[order[:room]] / min(len(items) / len(centres), _NGRAMS_LAG)


def _due(loads: NDArray[np.float64], ticks: float) -> Ids:
    """From each row's steps per pair. A busy row takes those before it along, or else is shared."""
    rising = np.maximum.accumulate(loads[::-1])
    while rising.sum() > _MOST_WASTE * loads.sum():
        rising = np.maximum.accumulate(loads[: len(rising) // 2][::-1])
    periods = np.minimum(2.0 ** (np.arange(LEVELS) + 0.5), ticks / _FEWEST_EXCHANGES)
    return (len(rising) - rising.searchsorted(1 / periods)).astype(np.uint32)
