"""The least time that this machine needs for the tiles of a job of negative sampling.

Training must do the job's multiply-adds, and must read its rows, so it is no faster than the slower
of the two alone. The work is counted in an even sample of the job's own tiles, and the rates are
measured anew in each run.

    Multiply-adds   Three for each dimension of each cell that has a weight, and two for each word
                    of a mean.
    Peak            The rate of a loop that does nothing else, in 16 bits and on all threads.
    Rows            Those of each tile that the one before it lacks.
    Row reads       The rate of a loop that prefetches and reads the job's own sequence of rows.
                    That is the best that this loop does, and no proven ceiling.

The limit leaves out the sigmoid, sampling, rounding, empty cells, the padding of rows and every
store, so no trainer can reach it.
"""

import ctypes
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

_STRETCHES, _STRETCH = 200, 8192  # the sample of the corpus
_ROUNDS = 100_000_000
_TRIES = 9


class Limit(NamedTuple):
    multiply_adds: float  # in the whole job
    multiply_add_rate: float  # a second, on all threads together
    rows: float
    row_rate: float

    @property
    def seconds(self) -> float:
        return max(self.multiply_adds / self.multiply_add_rate, self.rows / self.row_rate)


def limit_of(
    corpus: Path, cbow: bool, dimension: int, step: float, epochs: int, threads: int
) -> Limit:
    import numpy as np

    from w2v import CBOW, SkipGram
    from w2v.models.model import state_of
    from w2v.training.job import choose_kernel
    from w2v.training.weights import aligned_zeros

    model = (CBOW if cbow else SkipGram)(corpus, tokenizer="whitespace")
    job = state_of(model).job()
    windows, (trainer,), size = job.windows(), job.trainers(), model.vocab_size
    schedule: Any = {"seed": 0, "words_before": 0, "first_step": step, "step_fall": 0}
    scale = epochs * len(windows) / (_STRETCHES * _STRETCH)

    multiply_adds, sequence, last = 0, [], set[int]()
    for start in np.linspace(0, len(windows) - _STRETCH, _STRETCHES, dtype=np.int64):
        for tile in trainer.tiles(windows.plan(start, start + _STRETCH, **schedule)):
            # A cell has a score and a change to each side. A word of a mean goes in, and changes.
            cells = 3 * np.count_nonzero(tile.output_weights)
            multiply_adds += dimension * int(cells + 2 * np.count_nonzero(tile.input_weights))
            own = dict.fromkeys([*tile.inputs, *(size + row for row in tile.outputs)])
            sequence += [row for row in own if row not in last]
            last = set(own)

    probes, rows = _compile(choose_kernel("fused")), np.array(sequence, np.uint32)
    matrix = aligned_zeros(2 * size, dimension, np.int16).view(np.uint32)
    matrix[:] = 1  # or all of its pages would be one
    shares = [np.roll(rows, len(rows) * thread // threads) for thread in range(threads)]

    def multiply(thread: int) -> float:
        values = aligned_zeros(7, 32, np.int16)
        return float(probes.multiply_add(_ROUNDS, values.ctypes.data))

    def read(thread: int) -> float:
        probes.read_rows(matrix.ctypes.data, matrix.shape[1], shares[thread].ctypes.data, len(rows))
        return len(rows)

    return Limit(
        scale * multiply_adds,
        _best_rate(multiply, threads),
        scale * len(rows),
        _best_rate(read, threads),
    )


def _compile(kernel: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).resolve().with_suffix(".c"), Path(folder, "hardware.so")
        kernel_file = f'-DKERNEL="train/fused/{kernel}.c"'
        flags = ["-O3", f"-I{source.parents[1] / 'csrc'}", kernel_file, "-shared", "-fPIC", "-o"]
        subprocess.run([os.environ.get("CC", "cc"), *flags, library, source], check=True)
        probes = ctypes.CDLL(str(library))
    probes.multiply_add.argtypes = ctypes.c_int64, ctypes.c_void_p
    probes.multiply_add.restype = ctypes.c_double
    probes.read_rows.argtypes = (ctypes.c_void_p, ctypes.c_size_t) * 2
    return probes


def _best_rate(work: Callable[[int], float], threads: int) -> float:
    """The best try, since a slow spell would make the limit look nearer than it is."""
    rates = []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(_TRIES):
            started = time.perf_counter()
            done = sum(pool.map(work, range(threads)))
            rates.append(done / (time.perf_counter() - started))
    return max(rates)
