"""The rows of another program's file, gathered as they are read and then checked together."""

import re
import sys
import warnings
from collections.abc import Sequence

import numpy as np

from w2v._core.vectors import row_lengths
from w2v._support.arrays import Floats

_UNDECODED = re.compile("[\udc80-\udcff]")


class Rows:
    """Memory follows the bytes that arrive, never the size that a header claims."""

    def __init__(self, name: str, dimension: int, declared: int | None, limit: int | None) -> None:
        self.keys: list[bytes] = []
        self.dimension, self.declared = dimension, declared
        self._name, self._limit = name, limit or sys.maxsize
        self._matrix = np.empty((0, dimension), np.float32)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def is_full(self) -> bool:
        return len(self) == self._limit

    def with_room_for(self, more: int) -> Floats:
        """The matrix, of which the first len(self) rows are taken. Keep no view of it."""
        if len(self) + more > len(self._matrix):
            self._resize(min(len(self) + len(self) // 8 + more, self._limit))
        return self._matrix

    def error(self, place: str, problem: str, remedy: str) -> ValueError:
        salvage = f", or pass `limit={len(self)}` for the rows before it" if self.keys else ""
        return ValueError(f"{self._name}, {place}: {problem}; {remedy}{salvage}")

    def report(self, rows: Sequence[int], problem: str) -> None:
        """One warning, however many rows share the problem."""
        if rows:
            key = self.keys[rows[0]].decode(errors="backslashreplace")[:60]
            others = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
            message = f"{self._name}, row {rows[0] + 1:,} ({key!r}){others}: {problem}"
            warnings.warn(message, stacklevel=2)

    def finish(self, encoding: str) -> tuple[list[str], Floats]:
        """Distinct keys, and their finite vectors."""
        self._resize(len(self))
        self._report_count()
        keys = [key.decode(encoding, "surrogateescape") for key in self.keys]
        self.report(
            [row for row, key in enumerate(keys) if not key.isascii() and _UNDECODED.search(key)],
            f"the key is not {encoding} text, so its stray bytes are kept as by surrogateescape; "
            "if the file has another encoding, pass it, such as `encoding='cp1252'`",
        )
        finite = np.isfinite(row_lengths(self._matrix))
        if finite.all() and len(set(keys)) == len(keys):
            return keys, self._matrix

        self.report(np.flatnonzero(~finite).tolist(), "left out, for NaN or infinity in float32")
        firsts: dict[str, int] = {}
        usable = np.flatnonzero(finite).tolist()
        repeats = [row for row in usable if firsts.setdefault(keys[row], row) != row]
        self.report(repeats, "left out, since an earlier row has the same key")
        for place, row in enumerate(firsts.values()):  # in place: the matrix may fill the memory
            self._matrix[place] = self._matrix[row]
        self._resize(len(firsts))
        return list(firsts), self._matrix

    def _resize(self, size: int) -> None:
        self._matrix.resize((size, self.dimension), refcheck=False)  # realloc need not copy

    def _report_count(self) -> None:
        found, declared = len(self), self.declared
        if declared is None or found == declared or (self.is_full and found < declared):
            return
        outcome = "is it cut short?" if found < declared else "they are read all the same"
        warnings.warn(
            f"{self._name}: the header declares {declared} rows, but the file "
            f"{'goes on to' if self.is_full else 'ends after'} row {found}; {outcome}",
            stacklevel=2,
        )
