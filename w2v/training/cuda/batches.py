"""The chunks of one launch, on their way to the card, and its totals on their way back."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from w2v._core.train import Windows
from w2v.training.chunks import Chunk
from w2v.training.cuda.card import DeviceArray, empty_on_card
from w2v.training.epochs import Totals

_HEADROOM = 1.125  # batches differ a little in size, and allocating waits for the card


class Room:
    """An array on the card that grows when it must. What it held is then lost."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = dtype
        self._array = self._allocate(1)

    def first(self, length: int) -> Any:
        if length > len(self._array):
            self._array = self._allocate(int(_HEADROOM * length))
        return self._array[:length]

    def _allocate(self, length: int) -> Any:
        return empty_on_card((length,), self._dtype)


class PinnedRoom(Room):
    """The same in this machine's memory, where the card can reach it while it trains."""

    def _allocate(self, length: int) -> Any:
        import cupyx

        return cupyx.empty_pinned(length, self._dtype)


class Batch:
    """One is filled and sent while the card trains another."""

    def __init__(self) -> None:
        import cupy

        self._ids = PinnedRoom(np.uint32), Room(np.uint32)
        self._excerpts = PinnedRoom(np.int64), Room(np.int64)
        self._totals = PinnedRoom(np.float64), Room(np.float64)
        self._copying, self._trained = cupy.cuda.Stream(), cupy.cuda.Event(disable_timing=True)
        self._awaited: tuple[int, NDArray[np.float64]] | None = None

    def send(
        self, windows: Windows, chunks: list[Chunk], seed: int, stream: Any
    ) -> tuple[DeviceArray, DeviceArray]:
        """The excerpts of windows.cu and their ids, which `stream` then waits for."""
        bounds = np.array([windows.excerpt(chunk.begin, chunk.end, seed) for chunk in chunks])
        low, begin, end, high = bounds.T
        excerpts = self._excerpts[0].first(6 * len(chunks))
        starts = (lengths.cumsum() - lengths for lengths in (high - low, end - begin))
        excerpts[:] = np.column_stack([bounds, *starts]).ravel()
        ids = self._ids[0].first(int((high - low).sum()))
        windows.copy_marked(bounds[:, ::3], ids)

        sent = self._excerpts[1].first(len(excerpts)), self._ids[1].first(len(ids))
        for there, here in zip(sent, (excerpts, ids), strict=True):
            there.set(here, self._copying)
        stream.wait_event(self._copying.record())
        return sent

    def room_for_totals(self, walkers: int) -> DeviceArray:
        return self._totals[1].first(3 * walkers)

    def send_back(self, words: int, totals: DeviceArray, stream: Any) -> None:
        here = self._totals[0].first(len(totals))
        totals.get(stream, out=here, blocking=False)
        self._trained.record(stream)
        self._awaited = words, here

    def collect(self) -> Totals:
        """Wait until it is trained. It can then be filled again."""
        if self._awaited is None:
            return Totals()
        self._trained.synchronize()
        (words, totals), self._awaited = self._awaited, None
        words_trained, predictions, loss = totals.reshape(-1, 3).sum(axis=0).tolist()
        return Totals(words, int(words_trained), int(predictions), loss)
