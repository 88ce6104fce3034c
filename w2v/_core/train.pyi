from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

LINE: int
"""Floats in a cache line. Rows of weights are aligned to it, and padded to it with zeros."""

def kernels() -> list[str]:
    """The fused kernels that this machine can run, fastest first."""

class Windows:
    """Subsamples an encoded corpus and lays windows over it. Threads may share one."""

    def __init__(
        self,
        ids: NDArray[np.uint32],
        offsets: NDArray[np.int64],
        drop_below: NDArray[np.uint32],
        *,
        reach: int,
        dynamic: bool,
    ) -> None: ...
    def plan(
        self,
        begin: int,
        end: int,
        *,
        seed: int,
        words_before: int,
        first_step: float,
        step_fall: float,
    ) -> Plan: ...

class Plan:
    """The windows of one chunk."""

    @property
    def survivors(self) -> int: ...
    def __iter__(self) -> Iterator[tuple[int, list[int], float, int]]:
        """Each window's centre, context, step and random state, for a reference to replay."""

class Trainer:
    """Updates the weights in place. Threads may share one."""

    def __init__(
        self,
        inputs: NDArray[np.float32],
        outputs: NDArray[np.float32],
        *,
        dimension: int,
        cbow: bool,
        loss: str,
        negatives: int,
        counts: NDArray[np.int64],
        chances: NDArray[np.float64],
        kernel: str,
    ) -> None:
        """`kernel` is one of `kernels()`, or "blas"."""

    def train(self, plan: Plan, threads: int) -> tuple[float, int]:
        """Train as one of `threads`; return the summed loss, and the number of predictions."""

    def targets(self, centre: int, random: int) -> tuple[list[int], list[float], int]:
        """The output rows and labels that a prediction meets, and the next random state."""
