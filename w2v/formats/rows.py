"""The rows of another program's file, gathered as they are read and then checked together."""

import re
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from w2v._core.vectors import row_lengths
from w2v._support.arrays import Floats, Key
from w2v._support.keys import Keys
from w2v.formats.dialects import PLAIN
from w2v.formats.layout import Layout
from w2v.formats.stream import Stream

_UNDECODED = re.compile("[\udc80-\udcff]")
_QUOTED = re.compile(rb'"(?:[^"]|"")*"')
_SPACE, _QUOTE = b' "'


class CutShortError(ValueError, EOFError):
    pass


class Rows:
    """Memory follows the size of the file and the bytes that arrive, never a header's claim."""

    def __init__(self, stream: Stream, layout: Layout, limit: int | None) -> None:
        self.keys: list[bytes] = []
        self.dimension, self.declared = layout.dimension, layout.declared_rows
        self._name, self.layout, self._limit = stream.name, layout, limit or sys.maxsize
        # One allocation is much quicker than growing, and the part left over is never touched.
        expected = int(1.25 * stream.size_on_disk() / layout.bytes_per_row())
        self._matrix = np.empty((min(expected, self._limit), self.dimension), np.float32)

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

    def error(
        self, place: str, problem: str, remedy: str, kind: type[ValueError] = ValueError
    ) -> ValueError:
        return kind(f"{self._name}, {place}: {problem}; {remedy}{self.salvage()}")

    def salvage(self) -> str:
        return f", or pass `limit={len(self)}` for the rows before it" if self.keys else ""

    def report(self, rows: Sequence[int], problem: str) -> None:
        _report(self._name, self.keys, rows, problem)

    def finish(self, encoding: str, errors: str | None = None) -> tuple[Keys, Floats]:
        """Distinct keys, and their finite vectors."""
        self._resize(len(self))
        self._report_count()
        self._unquote_keys()
        self._report_doubtful_keys()
        keys = decode_keys(self._name, self.keys, encoding, errors)
        finite = np.isfinite(row_lengths(self._matrix))
        if finite.all() and not keys.repeated:
            return keys, self._matrix

        firsts: dict[Key, int] = {}
        usable = np.flatnonzero(finite).tolist()
        repeats = [row for row in usable if firsts.setdefault(keys.all[row], row) != row]
        if 2 * len(firsts) < len(self):
            raise ValueError(
                f"{self._name}: of its {len(self):,} rows, {len(self) - len(usable):,} hold NaN or "
                f"infinity, and {len(repeats):,} repeat an earlier key; did training diverge, "
                "or is the first column not the keys?"
            )
        self.report(np.flatnonzero(~finite).tolist(), "left out, for NaN or infinity in float32")
        self.report(repeats, "left out, since an earlier row has the same key")
        for place, row in enumerate(firsts.values()):  # in place: the matrix may fill the memory
            self._matrix[place] = self._matrix[row]
        self._resize(len(firsts))
        return Keys.of(firsts), self._matrix

    def _resize(self, size: int) -> None:
        self._matrix.resize((size, self.dimension), refcheck=False)  # realloc need not copy

    def _unquote_keys(self) -> None:
        """A CSV writer quotes only the keys that need it, which the first rows may not show."""
        layout = self.layout
        if layout.kind != "text" or layout.dialect != PLAIN or layout.base64_keys:
            return
        quoted = {row: key for row, key in enumerate(self.keys) if _QUOTE in key}
        need = b" " if layout.space_ends_keys else b'""'
        is_needed = any(need in key[1:-1] for key in quoted.values())
        if is_needed and all(map(_QUOTED.fullmatch, quoted.values())):
            for row, key in quoted.items():
                self.keys[row] = key[1:-1].replace(b'""', b'"')

    def _report_doubtful_keys(self) -> None:
        def report(rows: list[int], doubt: str) -> None:
            self.report(rows, f"the key {doubt}; check that this is meant")

        keys = self.keys
        report([row for row, key in enumerate(keys) if not key], "is empty")
        if self.layout.space_ends_keys:
            report([row for row, key in enumerate(keys) if _SPACE in key], "has a space in it")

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


def decode_keys(name: str, keys: Sequence[bytes], encoding: str, errors: str | None = None) -> Keys:
    """With no `errors`, stray bytes are kept, and reported."""
    if encoding == "utf-8":
        with suppress(UnicodeDecodeError):
            b"\n".join(keys).decode()  # valid keys are already as we keep them
            return Keys.of_utf8(keys)
    if errors:
        try:
            return Keys.of([key.decode(encoding, errors) for key in keys])
        except UnicodeDecodeError as error:
            error.add_note(f"in the key of row {keys.index(error.object) + 1:,} of {name}")
            raise
    texts = [key.decode(encoding, "surrogateescape") for key in keys]
    _report(
        name,
        keys,
        [row for row, text in enumerate(texts) if _UNDECODED.search(text)],
        f"the key is not {encoding} text, so its stray bytes are kept as by surrogateescape; "
        "if the file has another encoding, pass it, such as `encoding='cp1252'`",
    )
    return Keys.of(texts)


def _report(name: str, keys: Sequence[bytes], rows: Sequence[int], problem: str) -> None:
    """One warning, however many rows share the problem."""
    if rows:
        key = keys[rows[0]].decode(errors="backslashreplace")[:60]
        others = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
        warnings.warn(f"{name}, row {rows[0] + 1:,} ({key!r}){others}: {problem}", stacklevel=2)
