from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

LINE: int
"""Floats in a cache line. Rows of weights are aligned to it, and padded to it with zeros."""

LEVELS: int
"""Hot rows are exchanged every 1, 2, 4, ... ticks, and there are this many such periods."""

def kernels() -> list[str]:
    """The fused kernels that this machine can run, fastest first."""

def huffman_paths(counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """The starts and turns of csrc/train/huffman.h, for falling counts."""

def alias_table(chances: NDArray[np.float64]) -> NDArray[np.uint32]:
    """(V, 2) the columns of csrc/train/sampler.h."""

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
        left: bool = True,
        right: bool = True,
        words: NDArray[np.uint32] | None = None,
    ) -> None:
        """`left` and `right` are the sides of the centre that the context is on. `words` has the
        trainer's number for each id, if that is not the id."""

    def __len__(self) -> int:
        """The words of the corpus."""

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
    def excerpt(self, begin: int, end: int, seed: int) -> tuple[int, int, int, int]:
        """(low, begin, end, high): the chunk's windows reach no further than the outer two."""

    def copy_marked(self, ranges: NDArray[np.int64], ids: NDArray[np.uint32]) -> None:
        """Fill `ids` from (n, 2) ranges. The top bit marks where later sentences of each start."""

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
        kernel: str,
        chances: NDArray[np.float64] | None = None,
        paths: tuple[NDArray[np.int64], NDArray[np.uint32]] | None = None,
        summed: bool = False,
    ) -> None:
        """`kernel` is one of `kernels()`, or "blas". Negative sampling needs `chances`, and
        hierarchical softmax `paths`."""

    def set_parts(
        self,
        starts: NDArray[np.int64],
        rows: NDArray[np.uint32],
        rates: NDArray[np.float32],
        batch: int,
    ) -> None:
        """Make each word's input the mean of several rows; see csrc/train/model.h."""

    @property
    def has_parts(self) -> bool: ...
    def set_output_rates(self, rates: NDArray[np.float32]) -> None: ...
    def train(self, plan: Plan) -> tuple[float, int]:
        """Returns the summed loss, and the number of predictions."""

    def train_copy(
        self, plan: Plan, inputs: NDArray[np.float32], outputs: NDArray[np.float32]
    ) -> tuple[float, int]:
        """The same, on other weights than its own."""

    def targets(self, centre: int, random: int) -> tuple[list[int], list[float], int]:
        """The output rows and labels that a prediction meets, and the next random state."""

class Replica:
    """One thread's use of a trainer, with copies of its hot rows; see csrc/train/hot_rows.h."""

    def __init__(
        self,
        trainer: Trainer,
        inputs: NDArray[np.float32],
        outputs: NDArray[np.float32],
        due_inputs: NDArray[np.uint32],
        due_outputs: NDArray[np.uint32],
        pairs_per_tick: int,
    ) -> None:
        """`inputs` and `outputs` are zeros, with room for each hot row twice."""

    def train(self, plan: Plan) -> tuple[float, int]: ...
    def exchange(self) -> None:
        """Pass on every change that it still holds."""
