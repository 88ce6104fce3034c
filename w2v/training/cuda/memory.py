"""Arrays on the card."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

DeviceArray: TypeAlias = Any  # CuPy has no annotations

_HEADROOM = 1.125  # batches differ a little in size, and allocating waits for the card


def empty_on_card(shape: tuple[int, ...], dtype: DTypeLike) -> DeviceArray:
    """Not from CuPy's pool, which would keep the memory from other libraries after training."""
    import cupy

    memory = cupy.cuda.Memory(math.prod(shape) * np.dtype(dtype).itemsize)
    return cupy.ndarray(shape, dtype, cupy.cuda.MemoryPointer(memory, 0))


def copy_to_card(array: NDArray[Any]) -> DeviceArray:
    copy = empty_on_card(array.shape, array.dtype)
    copy.set(array)
    return copy


class Room:
    """An array on the card that grows when it must. What it held is then lost.

    A kernel may still be using that, but freeing memory waits for the card.
    """

    def __init__(self, dtype: DTypeLike, *row_shape: int) -> None:
        self._dtype, self._row_shape = dtype, row_shape
        self._array: Any = ()

    def first(self, rows: int) -> Any:
        if rows > len(self._array):
            self._array = self._allocate((int(_HEADROOM * rows), *self._row_shape))
        return self._array[:rows]

    def _allocate(self, shape: tuple[int, ...]) -> Any:
        return empty_on_card(shape, self._dtype)


class PinnedRoom(Room):
    """The same in this machine's memory, where the card can reach it while it trains."""

    def _allocate(self, shape: tuple[int, ...]) -> Any:
        import cupyx

        return cupyx.empty_pinned(shape, self._dtype)
