"""Types and small helpers for keys and arrays."""

from collections.abc import Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Key: TypeAlias = str | int
Floats: TypeAlias = NDArray[np.float32]
Ids: TypeAlias = NDArray[np.uint32]
Integers: TypeAlias = NDArray[np.int64]

Array = TypeVar("Array", bound=NDArray[Any])


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def blocks(length: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))


def as_key(value: object) -> Key | None:
    """The plain string or integer that `value` stands for; None if it is neither."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return int(value)
    return None
