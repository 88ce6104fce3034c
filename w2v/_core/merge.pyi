from typing import Any

import numpy as np
from numpy.typing import NDArray

DUE: np.dtype[np.void]
"""A `row` to merge, and the scales of its change `along` a direction and `across` it."""

def merge_rows(
    base: NDArray[Any],
    copies: NDArray[Any],
    result: NDArray[Any] | None,
    due: NDArray[np.void],
    direction: NDArray[np.float32],
) -> None:
    """See csrc/merge/copies.h. Rows are of either kind; threads may merge different ones."""

def rows_in_share(size: int, shares: int) -> int:
    """At most."""

def take_changes(
    now: NDArray[np.float32],
    before: NDArray[np.float32] | None,
    dimension: int,
    share: int = 0,
    shares: int = 1,
    room: NDArray[np.uint16] | None = None,
) -> tuple[NDArray[np.uint32], NDArray[np.uint16]]:
    """The rows and their values, as in csrc/merge/changes.h. The values may go into `room`."""

def add_changes(
    matrix: NDArray[np.float32],
    mirror: NDArray[np.float32] | None,
    rows: NDArray[np.uint32],
    values: NDArray[np.uint16],
) -> None:
    """Threads may add to different rows at once."""
