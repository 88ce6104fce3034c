"""A GPU's thread blocks as the workers. The weights stay on it, and the text streams through."""

import math
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, Self, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from w2v._core.train import Windows, alias_table
from w2v._support.arrays import Floats, Values
from w2v._support.threads import signals_deferred, worker_threads
from w2v.training.cuda.kernels import LARGEST_GROUP, PLANNERS, check_fits_on_gpu, kernels_for
from w2v.training.epochs import Chunk, Schedule, Totals, Workers
from w2v.training.job import TrainingJob
from w2v.training.staleness import gpu_limits
from w2v.training.windows import drop_thresholds

DeviceArray: TypeAlias = Any  # CuPy has no annotations

_HEADROOM = 1.125  # batches differ a little in size, and allocating waits for the GPU
_FEWEST_WINDOWS = 2000  # for each worker in a run; with fewer, a short one learns less
_LONGEST_CHUNK = 1 << 14  # a block plans each chunk, and a batch should have enough for the GPU
_MOST_WORDS = 1 << 22  # in a batch, with the chunks' margins
_MOST_WORK = 1 << 26  # multiply-adds for a worker in one launch, so that Ctrl-C is prompt
_WINDOW_BYTES = 24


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
    excerpts: DeviceArray  # (chunks, 6) as in windows.cu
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
        self._excerpts, self._excerpts_there = PinnedBuffer(np.int64, 6), DeviceBuffer(np.int64, 6)
        self._totals: Values = PinnedBuffer(np.float64, 3).first(workers)
        self._totals_there = DeviceBuffer(np.float64, 3).first(workers)
        self._words_awaited = 0

    def send(self, chunks: list[Chunk], windows: Windows, seed: int) -> Batch:
        excerpts = self._excerpts.first(len(chunks))
        excerpts[:, :4] = [windows.excerpt(each.begin, each.end, seed) for each in chunks]
        lengths = excerpts[:, [3, 2]] - excerpts[:, [0, 1]]  # with the margins, and without
        excerpts[:, 4:] = lengths.cumsum(axis=0) - lengths
        length, words = lengths.sum(axis=0).tolist()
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
        return Totals(words, int(words_trained), int(predictions), loss)


class LaunchShape(NamedTuple):
    workers: int
    caps: list[Floats]  # (V,) on the rate of the inputs, and of the outputs
    chunk_length: int
    chunks_in_batch: int

    @classmethod
    def of(cls, job: TrainingJob, most_workers: int) -> Self:
        corpus, windows = job.encoded, max(job.kept.sum(), 1)
        words_per_window = corpus.vocabulary.total / windows
        lengths = (ends - starts for starts, ends in corpus.bounds())
        # The mean length of the sentence that a word is in.
        usual = sum(np.square(each, dtype=np.float64).sum() for each in lengths) / len(corpus.ids)
        # Skip-gram takes a wide window a group at a time, so no more than that is ever under way.
        widest = min(usual, math.inf if job.cbow else LARGEST_GROUP)
        updates = [words_per_window * each for each in job.updates(widest)]
        most = min(most_workers, job.epochs * windows / _FEWEST_WINDOWS)
        workers, caps = gpu_limits(updates, job.learning_rate, most)

        words = workers * max(1, _MOST_WORK // job.work_per_word)
        length = min(words, _LONGEST_CHUNK)
        margin = min(job.reach * words_per_window, corpus.longest_sentence)
        chunks = min(words / length, _MOST_WORDS / (length + 2 * margin))
        return cls(workers, caps, length, max(1, int(chunks)))


class CudaWorkers(Workers):
    def __init__(self, job: TrainingJob) -> None:
        settings, [loss] = job.settings, job.losses
        assert loss.unigrams is not None
        self._kernels = kernels_for(job.cbow, settings)
        check_fits_on_gpu(job.size, settings.embedding_dimension)
        self.shape = LaunchShape.of(job, self._kernels.most_workers)
        self.chunk_length = self.shape.chunk_length
        limits = [  # (V, 2) as in step.cu
            np.column_stack([np.ones_like(caps) if rates is None else rates, caps])
            for rates, caps in zip(
                (job.input_rates, job.output_rates), self.shape.caps, strict=True
            )
        ]

        import cupy

        self._device, self._stream = cupy.cuda.Device(), cupy.cuda.Stream()
        self._weights = job.inputs, loss.outputs
        arrays = *self._weights, *limits, alias_table(loss.unigrams)
        self._model: Any = *map(_copy_to_device, arrays), np.uint32(job.size)  # as in train.cu
        tables = drop_thresholds(job.drops), job.rows.astype(np.uint32)
        self._tables = list(map(_copy_to_device, tables))
        reaches = [job.reach * side for side in settings.sides]
        self._reach = np.array([*reaches, settings.has_dynamic_reach], np.uint32)
        self._buffers = DeviceBuffer(np.uint32), DeviceBuffer(np.uint32), DeviceBuffer(np.uint8)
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
        lengths = len(batch.ids), len(batch.ids), _WINDOW_BYTES * batch.words
        words, sentences, windows = map(DeviceBuffer.first, self._buffers, lengths)
        text = batch.excerpts, batch.ids, *self._tables
        arguments = *text, np.uint64(seed), *self._reach, words, sentences, windows
        self._kernels.plan((len(batch.excerpts),), (PLANNERS,), arguments)
        return words, windows

    def _launch(self, transfer: Transfer, chunks: list[Chunk], schedule: Schedule) -> None:
        batch = transfer.send(chunks, cast(Windows, schedule.source), schedule.seed)
        words, windows = self._plan(batch, schedule.seed)
        steps = np.float32(schedule.learning_rate(chunks[0])), np.float32(schedule.step_fall)
        arguments = *self._model, words, windows, np.uint32(batch.words), *steps, batch.totals
        self._kernels.train((self.shape.workers,), (self._kernels.threads,), arguments)
        transfer.fetch_totals(batch)

    def _bring_back(self, totals: Totals, before: Totals) -> None:
        try:
            with self._device:
                for transfer in self._transfers:
                    totals.add(transfer.collect())
                for here, there in zip(self._weights, self._model, strict=False):
                    there.get(self._stream, out=here)
        except RuntimeError as error:
            vars(totals).update(vars(before))
            raise RuntimeError(
                f"the GPU failed ({error}), and the weights on it are lost; the model and any "
                "checkpoint are as they were at the last epoch or save, and can go on from there"
            ) from error
