"""How many walkers train at once, and how far each row may move in one step.

Walkers do not see the changes that the others have under way. So a busy row takes many steps from
one old value, and together those would overshoot. Its step is capped until they do not.
docs/gpu.md has the measurements behind these figures.
"""

from typing import NamedTuple, Self

import numpy as np

from w2v._support.arrays import Floats
from w2v.training.loads import Loads
from w2v.training.settings import Settings

_MOST_UNSEEN = 10.0  # a row's logistic steps that are under way at once, times the step size
_MOST_LOAD_CAPPED = 0.25  # there are fewer walkers until no more of it falls on capped rows
_FEWEST_WINDOWS = 2000  # for each walker in a run; with fewer, a short one learns less


class Pace(NamedTuple):
    walkers: int
    input_caps: Floats  # (V,)
    output_caps: Floats

    @classmethod
    def of(cls, loads: tuple[Loads, Loads], windows: float, settings: Settings, most: int) -> Self:
        """`loads` are per window, and an epoch has so many `windows`."""
        assert settings.epochs
        assert settings.stepsize
        stable = 1 + _MOST_UNSEEN / (settings.stepsize * max(map(_highest_uncapped, loads)))
        walkers = int(max(1, min(most, stable, settings.epochs * windows / _FEWEST_WINDOWS)))
        inputs, outputs = (_MOST_UNSEEN / np.maximum((walkers - 1) * each, 1e-30) for each in loads)
        return cls(walkers, inputs.astype(np.float32), outputs.astype(np.float32))


def _highest_uncapped(loads: Loads) -> float:
    falling = np.sort(loads)[::-1]
    return float(falling[falling.cumsum().searchsorted(_MOST_LOAD_CAPPED * falling.sum())])
