"""The least time that this machine needs for a job of negative sampling.

Training must do the job's multiply-adds, and must read its rows, so it is no faster than the slower
of the two alone. docs/performance.md has the method.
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


def limit_of(corpus: Path, cbow: bool, dimension: int, epochs: int, threads: int) -> Limit:
    import numpy as np

    from w2v import SkipGram
    from w2v.training.backends import make_windows
    from w2v.training.loads import usage_of
    from w2v.training.weights import aligned_zeros

    model = SkipGram(corpus, tokenizer="whitespace")
    text: Any = model._pending_run().corpus
    usage, negatives = usage_of(model._state, text), model.settings.negative_rate
    windows = make_windows(text, model.settings, usage.drops, None)
    starts = np.linspace(0, len(windows) - _STRETCH, _STRETCHES, dtype=np.int64)
    schedule: Any = {"seed": 0, "words_before": 0, "first_step": 0, "step_fall": 0}
    plans = (windows.plan(start, start + _STRETCH, **schedule) for start in starts)
    centres, contexts = np.array([(w[0], len(w[1])) for plan in plans for w in plan]).T
    scale = epochs * len(windows) / (_STRETCHES * _STRETCH)

    # A window brings in one new input row, and meets its centre's output row and the negatives'.
    size = model.vocab_size
    drawn = np.random.default_rng(0).choice(size, (len(centres), negatives), p=usage.chances)
    rows = np.column_stack([centres, size + centres, size + drawn]).astype(np.uint32).ravel()
    # Scores, and the changes to each side, are a multiply-add each for every pair of rows.
    multiply_adds = 3 * dimension * (1 + negatives) * (len(centres) if cbow else contexts.sum())

    probes, matrix = _compile(), aligned_zeros(2 * size, dimension)
    shares = [np.roll(rows, len(rows) * thread // threads) for thread in range(threads)]

    def multiply(thread: int) -> float:
        seed = aligned_zeros(1, 16)
        return float(probes.multiply_add(_ROUNDS, seed.ctypes.data))

    def read(thread: int) -> float:
        probes.read_rows(matrix.ctypes.data, matrix.shape[1], shares[thread].ctypes.data, len(rows))
        return len(rows)

    return Limit(
        scale * multiply_adds,
        _best_rate(multiply, threads),
        scale * len(rows),
        _best_rate(read, threads),
    )


def _compile() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_suffix(".c"), Path(folder, "hardware.so")
        flags = ["-O2", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC", "-o"]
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
