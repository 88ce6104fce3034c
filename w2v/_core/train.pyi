from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

LINE: int
"""Bytes in a cache line. Rows of weights are aligned to it, and padded to it with zeros."""

ONE: int
"""In fixed point; see csrc/train/rows.h."""

PART: np.dtype[np.void]
"""A `row` of the inputs and its `rank`, its `share` of a mean, and the `rate` of its change."""

LEVELS: int
"""Hot rows are exchanged every 1, 2, 4, ... ticks, and there are this many such periods."""

def kernels() -> list[str]:
    """The fused kernels that this machine can run, fastest first."""

def to_fixed(
    floats: NDArray[np.float32], fixed: NDArray[np.int16], ones: NDArray[np.float32]
) -> bool:
    """Returns whether every value was held exactly."""

def to_floats(
    floats: NDArray[np.float32], fixed: NDArray[np.int16], ones: NDArray[np.float32]
) -> None:
    """Rows whose floats still round to `fixed` keep their bits."""

def huffman_paths(counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """The starts and turns of csrc/train/huffman.h, for falling counts."""

def alias_table(chances: NDArray[np.float64]) -> NDArray[np.uint32]:
    """(V, 2) the columns of csrc/train/negatives.h."""

class Walker:
    """Walks on a graph that is as in csrc/train/walks.h. Threads may share one."""

    def __init__(
        self,
        offsets: NDArray[np.int64],
        targets: NDArray[np.uint32],
        weights: NDArray[np.float32] | None,
        directed: bool,
    ) -> None: ...
    def walk(
        self,
        starts: NDArray[np.uint32],
        numbers: NDArray[np.int64],
        length: int,
        *,
        p: float,
        q: float,
        seed: int,
    ) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """Their nodes (walks, length), and their lengths."""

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

    def set_tags(self, starts: NDArray[np.int64], rows: NDArray[np.uint32]) -> None:
        """Make each sentence a document; see csrc/train/windows.h."""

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
        """Each window's centre, drawn context, step and random state, for a reference to replay."""

class Tile(NamedTuple):
    """As in csrc/train/fused/tiles.h. Weights are (columns, rows)."""

    inputs: list[int]
    input_weights: NDArray[np.float32]
    outputs: list[int]
    output_weights: NDArray[np.float32]
    heaviest: float
    step: float
    random: int
    tags: int

class Trainer:
    """Updates the weights in place. Threads may share one."""

    matrices: tuple[NDArray[Any], NDArray[Any]]
    parts: tuple[NDArray[np.int64], NDArray[np.void], int] | None  # as they were set

    def __init__(
        self,
        inputs: NDArray[Any],
        outputs: NDArray[Any],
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
        hierarchical softmax `paths`. The rows are float32, or int16 for fixed point."""

    def on(self, inputs: NDArray[Any], outputs: NDArray[Any]) -> Trainer:
        """The same trainer on other matrices of as many rows, of either kind."""

    def peak(self) -> int:
        """In fixed point, a magnitude that no row and no mean of parts is above."""

    def set_parts(self, starts: NDArray[np.int64], items: NDArray[np.void], batch: int) -> None:
        """Make each word's input the mean of several rows; see csrc/train/model.h."""

    def set_output_rates(self, rates: NDArray[np.float32]) -> None: ...
    def set_documents(self, skips_words: bool, rates: NDArray[np.float32] | None = None) -> None:
        """The tags' rows follow the words' among the inputs; see csrc/train/model.h."""

    def train(self, plan: Plan) -> tuple[float, float]:
        """Returns the summed loss, and the number of predictions."""

    def tiles(self, plan: Plan) -> Iterator[Tile]:
        """For a reference to replay."""

    def targets(self, centre: int, random: int) -> tuple[list[int], list[float], int]:
        """Pair by pair: the output rows and labels that a prediction meets, and the next state."""

def infer(
    trainers: list[Trainer],
    windows: Windows,
    rows: NDArray[Any],
    epochs: NDArray[np.int64],
    first_steps: NDArray[np.float64],
    last_step: float,
    seed: int,
) -> None:
    """Each sentence trains its row, and nothing else; see csrc/train/infer.h."""

class Replica:
    """One thread's use of a trainer, with copies of its hot rows; see csrc/train/hot_rows.h."""

    def __init__(
        self,
        trainer: Trainer,
        inputs: NDArray[Any],
        outputs: NDArray[Any],
        due_inputs: NDArray[np.uint32],
        due_outputs: NDArray[np.uint32],
        pairs_per_tick: int,
        ranked: NDArray[np.uint32] | None = None,
    ) -> None:
        """`inputs` and `outputs` are zeros, with room for each hot row twice. If words have parts,
        `ranked` has the hot inputs, by the parts' ranks."""

    def train(self, plan: Plan) -> tuple[float, float]: ...
    def exchange(self) -> None:
        """Pass on every change that it still holds."""
