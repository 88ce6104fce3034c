"""The chunks of one launch, on their way to the card, and its totals on their way back."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.training.chunks import Chunk, Planner
from w2v.training.cuda.memory import DeviceArray, PinnedRoom, Room
from w2v.training.epochs import Totals


class Sent(NamedTuple):
    excerpts: DeviceArray  # (chunks, 6) as in windows.cu
    ids: DeviceArray
    words: int  # of the chunks, without their margins
    totals: DeviceArray  # (walkers, 3) for walk.cu to fill


class Courier:
    """Carries a batch at a time. While the card trains one courier's, another's is sent."""

    def __init__(self, walkers: int, training: Any) -> None:
        """`training` is the stream that the kernels run on."""
        import cupy

        self._training, self._copying = training, cupy.cuda.Stream()
        self._trained = cupy.cuda.Event(disable_timing=True)
        self._ids, self._ids_there = PinnedRoom(np.uint32), Room(np.uint32)
        self._excerpts, self._excerpts_there = PinnedRoom(np.int64, 6), Room(np.int64, 6)
        self._totals: NDArray[np.float64] = PinnedRoom(np.float64, 3).first(walkers)
        self._totals_there = Room(np.float64, 3).first(walkers)
        self._words_awaited = 0

    def send(self, chunks: list[Chunk], planner: Planner) -> Sent:
        windows, excerpts = planner.windows, self._excerpts.first(len(chunks))
        excerpts[:, :4] = [windows.excerpt(each.begin, each.end, planner.seed) for each in chunks]
        lengths = excerpts[:, [3, 2]] - excerpts[:, [0, 1]]  # with the margins, and without
        excerpts[:, 4:] = lengths.cumsum(axis=0) - lengths
        length, words = lengths.sum(axis=0).tolist()
        windows.copy_marked(excerpts[:, [0, 3]], ids := self._ids.first(length))

        there = self._excerpts_there.first(len(chunks)), self._ids_there.first(length)
        sent = Sent(*there, words, self._totals_there)
        sent.excerpts.set(excerpts, self._copying)
        sent.ids.set(ids, self._copying)
        self._training.wait_event(self._copying.record())
        return sent

    def fetch_totals(self, sent: Sent) -> None:
        """Once the kernels that are launched have ended."""
        sent.totals.get(self._training, out=self._totals, blocking=False)
        self._trained.record(self._training)
        self._words_awaited = sent.words

    def collect(self) -> Totals:
        """Wait for them, if any are being fetched. The next batch can then be sent."""
        if not self._words_awaited:
            return Totals()
        self._trained.synchronize()
        words, self._words_awaited = self._words_awaited, 0
        words_trained, predictions, loss = self._totals.sum(axis=0).tolist()
        return Totals(words, int(words_trained), int(predictions), loss)
