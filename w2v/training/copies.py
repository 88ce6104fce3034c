"""The lanes' copies of one matrix: when each row is merged, and how its summed change is scaled.

A logistic step mends a share of a row's error: about the step size, times the sigmoid's slope,
times the mean square, in the error's direction, of the rows that it meets. Those rows are mostly
alike, so the share is far higher along their main direction than across it. If the lanes together
would mend more than the whole error, their sum is scaled down, as far as their mean.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from w2v._core.merge import DUE, merge_rows
from w2v._core.train import ONE
from w2v._support.arrays import Floats, Integers, blocks
from w2v.training.loads import Loads
from w2v.training.weights import Rows, aligned_zeros

_SLOPE = 0.1
_LEAST_ALONG, LEAST_ACROSS = 0.25, 0.05  # per unit of step size: the rows grow within a cycle
_MENDED_BETWEEN_MERGES = 0.5  # across, by all lanes together
_SAMPLED_ROWS = 512
_ROWS_FOR_A_THREAD = 256  # fewer are merged before another thread could wake


class Copies:
    def __init__(self, result: Rows, loads: Loads, lanes: int) -> None:
        """`result` is the model's matrix, and `loads` are per round and lane."""
        rows, stride = result.shape
        self._result, self._base = result, result.copy()
        self.copies = aligned_zeros(lanes * rows, stride, result.dtype).reshape(lanes, rows, stride)
        self.copies[:] = result
        self._due = np.empty(rows, DUE)
        self._due["row"] = order = np.argsort(-loads, kind="stable")
        self._loads = np.maximum(lanes * loads[order], 1e-30)
        quantiles = (np.arange(_SAMPLED_ROWS) + 0.5) / _SAMPLED_ROWS * self._loads.sum()
        self._sample = order[self._loads.cumsum().searchsorted(quantiles)]

    def main_direction(self) -> Floats:
        """That of the rows, as often as training meets them."""
        return _main_direction(self._as_floats(self._sample[::8]), 2)[0]

    def spreads(self) -> tuple[float, float]:
        """Their mean square along that direction, and the highest across it."""
        rows = self._as_floats(self._sample)
        direction, along = _main_direction(rows, 2)
        with np.errstate(all="ignore"):
            rest = rows - np.outer(_products(rows, direction), direction)
        return along, _main_direction(rest, 4)[1]

    def schedule(self, step: float, rounds: int, spreads: tuple[float, float]) -> None:
        """For a cycle of `rounds`, given the spreads of the other matrix."""
        along, across = np.fmax(_SLOPE * np.array(spreads), (_LEAST_ALONG, LEAST_ACROSS))
        allowed = _MENDED_BETWEEN_MERGES / (across * step * self._loads)
        self._periods = np.ldexp(0.5, np.frexp(np.maximum(allowed, 1))[1])  # powers of 2, rising
        steps = step * self._loads * np.minimum(self._periods, rounds)
        for name, mended in ("along", along), ("across", across):
            self._due[name] = np.clip(1 / (mended * steps), 1 / len(self.copies), 1)

    def merges(self, round: int | None, direction: Floats, shares: int) -> list[Callable[[], None]]:
        """Tasks that merge the rows due after a round; after the last, None, all are."""
        due, result = self._due, self._result if round is None else None
        if round is not None:
            due = due[: self._periods.searchsorted(round & -round, "right")]
        return [
            partial(merge_rows, self._base, self.copies, result, due[share], direction)
            for share in blocks(len(due), max(_ROWS_FOR_A_THREAD, -(-len(due) // shares)))
        ]

    def _as_floats(self, rows: Integers) -> Floats:
        one = ONE if self._base.dtype == np.int16 else 1
        return np.divide(self._base[rows], one, dtype=np.float32)


def _products(rows: Floats, vector: Floats) -> Floats:
    """rows @ vector. BLAS and einsum add up in an order that depends on the machine."""
    return np.asarray((rows * vector).sum(axis=1))


def _main_direction(rows: Floats, iterations: int) -> tuple[Floats, float]:
    """With the mean square along it, by power iteration."""
    direction, length = rows.sum(axis=0), 0.0
    with np.errstate(all="ignore"):  # divergence is reported after the epoch
        for _ in range(iterations):
            direction = _products(rows.T, _products(rows, direction))
            length = np.sqrt(np.square(direction).sum())
            direction /= length or 1
    return direction, float(length) / len(rows)
