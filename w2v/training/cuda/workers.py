"""A GPU's thread blocks as the workers. The weights stay on it, and the text streams through."""

import math
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from w2v._core.train import Windows, alias_table
from w2v._support.arrays import Values
from w2v._support.signals import signals_deferred
from w2v._support.threads import worker_threads
from w2v.training.cuda.kernels import PLANNERS, check_fits_on_gpu, kernels_for
from w2v.training.cuda.pacing import LaunchShape
from w2v.training.epochs import Chunk, Schedule, Totals, Workers
from w2v.training.job import TrainingJob
from w2v.training.windows import drop_thresholds

DeviceArray: TypeAlias = Any  # CuPy has no annotations

_HEADROOM = 1.125  # batches differ a little in size, and allocating waits for the GPU


def _empty_on_device(shape: tuple[int, ...], dtype: DTypeLike) -> DeviceArray:
    """Not from CuPy's pool, which would keep the memory from other libraries after training."""
    import cupy

    memory = cupy.cuda.Memory(math.prod(shape) * np.dtype(dtype).itemsize)
    return cupy.ndarray(shape, dtype, cupy.cuda.MemoryPointer(memory, 0))


def _copy_to_device(array: NDArray[Any]) -> DeviceArray:
    copy = _empty_on_device(array.shape, array.dtype)
    copy.set(array)
    return copy


class DeviceBuffer:
    """An array on the GPU that grows when it must. What it held is then lost.

    A kernel may still be using that, but freeing memory waits for the GPU.
    """

    def __init__(self, dtype: DTypeLike, *row_shape: int) -> None:
        self._dtype, self._row_shape = dtype, row_shape
        self._array: Any = ()

    def first(self, rows: int) -> Any:
        if rows > len(self._array):
            self._array = self._allocate((int(_HEADROOM * rows), *self._row_shape))
        return self._array[:rows]

    def _allocate(self, shape: tuple[int, ...]) -> Any:
        return _empty_on_device(shape, self._dtype)


class PinnedBuffer(DeviceBuffer):
    """The same in this machine's memory, where the GPU can reach it while it trains."""

    def _allocate(self, shape: tuple[int, ...]) -> Any:
        import cupyx

        return cupyx.empty_pinned(shape, self._dtype)


class Batch(NamedTuple):
    excerpts: DeviceArray  # (chunks, 5) as in windows.cu
    ids: DeviceArray
    words: int  # of the chunks, without their margins
    totals: DeviceArray  # (workers, 3) for train.cu to fill


class Transfer:
    """It carries a batch at a time. While the GPU trains on that, another sends the next."""

    def __init__(self, workers: int, training: Any) -> None:
        """`training` is the stream that the kernels run on."""
        import cupy

        self._training, self._copying = training, cupy.cuda.Stream()
        self._trained = cupy.cuda.Event(disable_timing=True)
        self._ids, self._ids_there = PinnedBuffer(np.uint32), DeviceBuffer(np.uint32)
        self._excerpts, self._excerpts_there = PinnedBuffer(np.int64, 5), DeviceBuffer(np.int64, 5)
        self._totals: Values = PinnedBuffer(np.float64, 3).first(workers)
        self._totals_there = DeviceBuffer(np.float64, 3).first(workers)
        self._words_awaited = 0

    def send(self, chunks: list[Chunk], windows: Windows, seed: int) -> Batch:
        excerpts = self._excerpts.first(len(chunks))
        excerpts[:, :4] = [windows.excerpt(each.begin, each.end, seed) for each in chunks]
        lengths = excerpts[:, 3] - excerpts[:, 0]  # with the margins
        excerpts[:, 4] = lengths.cumsum() - lengths
        length, words = int(lengths.sum()), sum(chunk.length for chunk in chunks)
        windows.copy_marked(excerpts[:, [0, 3]], ids := self._ids.first(length))

        there = self._excerpts_there.first(len(chunks)), self._ids_there.first(length)
        sent = Batch(*there, words, self._totals_there)
        sent.excerpts.set(excerpts, self._copying)
        sent.ids.set(ids, self._copying)
        self._training.wait_event(self._copying.record())
        return sent

    def fetch_totals(self, sent: Batch) -> None:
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
        return Totals(words, int(words_trained), predictions, loss)


class CudaWorkers(Workers):
    def __init__(self, job: TrainingJob) -> None:
        settings, [loss] = job.settings, job.losses
        assert loss.unigrams is not None
        self._kernels = kernels_for(job.cbow, settings)
        check_fits_on_gpu(job.size, settings.embedding_dimension)
        self.shape = LaunchShape.of(job, self._kernels.most_workers)
        self.chunk_length = self.shape.chunk_length

        import cupy

        self._device, self._stream = cupy.cuda.Device(), cupy.cuda.Stream()
        self._weights, self._size = (job.inputs, loss.outputs), np.uint32(job.size)
        limits = np.ones((2, job.size, 2), np.float32)  # as in rows.cu
        for limit, rates in zip(limits, (job.input_rates, job.output_rates), strict=True):
            limit[:, 0] = 1 if rates is None else rates
        self._limits = list(map(_copy_to_device, limits))
        self._matrices = list(map(_copy_to_device, self._weights))
        self._sampler = _copy_to_device(alias_table(loss.unigrams))
        self._negatives = _copy_to_device((loss.negatives * loss.unigrams).astype(np.float32))
        self._counts = [_copy_to_device(np.zeros(n, np.uint32)) for n in (job.size, 1)]
        tables = drop_thresholds(job.drops), job.rows.astype(np.uint32)
        self._tables = list(map(_copy_to_device, tables))
        # A skip-gram word that is to the left of its centres has them to its right.
        self._sides = np.array(settings.sides[:: 1 if job.cbow else -1], np.uint32)
        self._reach = np.array([job.reach, job.cbow and settings.has_dynamic_reach], np.uint32)
        self._buffers = [DeviceBuffer(np.uint32, width) for width in (1, 2, 1, 2, 4)]
        self._transfers = deque(Transfer(self.shape.workers, self._stream) for _ in range(2))
        self._device.synchronize()  # those copies were on the caller's stream

    @contextmanager
    def train(
        self, chunks: Iterator[Chunk], schedule: Schedule, totals: Totals
    ) -> Iterator[threading.Event]:
        def train_batch() -> bool:
            with self._device, self._stream:
                totals.add(self._transfers[0].collect())
                if batch := list(islice(chunks, self.shape.chunks_in_batch)):
                    self._launch(self._transfers[0], batch, schedule)
                    self._transfers.rotate()
            return bool(batch)

        before = replace(totals)
        try:
            with worker_threads(1, train_batch) as ended:
                yield ended
        finally:
            with signals_deferred():
                self._bring_back(totals, before)

    def _plan(self, batch: Batch, seed: int) -> tuple[DeviceArray, DeviceArray]:
        """The surviving words, and the windows over them. The next plan takes their place."""
        kernels, ids, chunks = self._kernels, len(batch.ids), len(batch.excerpts)
        lengths = ids, ids, ids + chunks, chunks, ids  # see windows.cu
        *kept, windows = map(DeviceBuffer.first, self._buffers, lengths)
        text = batch.excerpts, batch.ids, *self._tables
        kernels.subsample((chunks,), (PLANNERS,), (*text, np.uint64(seed), *self._reach, *kept))
        kernels.lay_out((chunks,), (PLANNERS,), (*kept, *self._sides, windows, *self._counts))
        caps = *self._counts, self._negatives, self._size, *self.shape.caps, *self._limits
        kernels.set_caps((math.ceil(self._size / PLANNERS),), (PLANNERS,), caps)
        return kept[0], windows

    def _launch(self, transfer: Transfer, chunks: list[Chunk], schedule: Schedule) -> None:
        batch = transfer.send(chunks, cast(Windows, schedule.source), schedule.seed)
        model = *self._matrices, *self._limits, self._sampler, self._size, self.shape.tiling.packed
        text = *self._plan(batch, schedule.seed), self._counts[1]
        seed = np.uint64(schedule.seed ^ chunks[0].words_before)
        steps = map(
            np.float32, (schedule.learning_rate(chunks[0]), schedule.step_fall * batch.words)
        )
        arguments = *model, *text, seed, *steps, batch.totals
        self._kernels.train((self.shape.workers,), (self._kernels.threads,), arguments)
        transfer.fetch_totals(batch)

    def _bring_back(self, totals: Totals, before: Totals) -> None:
        try:
            with self._device:
                for transfer in self._transfers:
                    totals.add(transfer.collect())
                for here, there in zip(self._weights, self._matrices, strict=True):
                    there.get(self._stream, out=here)
        except RuntimeError as error:
            vars(totals).update(vars(before))
            raise RuntimeError(
                f"the GPU failed ({error}), and the weights on it are lost; the model and any "
                "checkpoint are as they were at the last epoch or save, and can go on from there"
            ) from error
