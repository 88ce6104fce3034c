"""Lines of vectors as spreadsheets save them, turned into the plain form that C parses."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from w2v._core.vectors import inspect_line

INTEGER = re.compile(rb"[-+]?\d+")
NUMBER = re.compile(rb"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")

_SWAP_POINT_AND_COMMA = bytes.maketrans(b".,", b",.")
_QUOTED_KEY = re.compile(rb'\s*"((?:[^"]|""|\\")*)"[ \t]([^"]*)')  # R escapes by backslash


class Dialect(NamedTuple):
    separator: str = ""  # besides blanks
    decimal_comma: bool = False
    quoted_keys: bool = False  # between blanks; cells between separators may always be quoted
    key: int = 0  # its column
    unused: frozenset[int] = frozenset()  # columns that hold neither the key nor values

    def to_plain(self, line: bytes) -> bytes:
        if self == PLAIN:
            return line
        if self.separator:
            key, numbers = self._split_cells(line)
        elif self.quoted_keys and (quoted := _QUOTED_KEY.fullmatch(line)):
            key, numbers = re.sub(rb'["\\]"', b'"', quoted[1]), quoted[2]
        else:
            key, _, numbers = line.strip().partition(b"\t" if b"\t" in line.strip() else b" ")
        return key + b"\t" + self.swap(numbers)

    def swap(self, numbers: bytes) -> bytes:
        """To decimal points, or back. A point among commas thus stays an error."""
        return numbers.translate(_SWAP_POINT_AND_COMMA) if self.decimal_comma else numbers

    def cells(self, line: bytes) -> list[str]:
        """As latin-1, which keeps any byte."""
        text = line.decode("latin-1").rstrip(" \t\r" + self.separator)
        try:
            skips = self.separator != " "
            return next(csv.reader([text], delimiter=self.separator, skipinitialspace=skips))
        except csv.Error:  # the caller reports a line with no numbers
            return [text]

    def _split_cells(self, line: bytes) -> tuple[bytes, bytes]:
        if not (cells := self.cells(line)):
            return b"", b""
        key = cells[min(self.key, len(cells) - 1)]
        for column in sorted({self.key, *self.unused}, reverse=True):
            del cells[column : column + 1]
        # An empty cell, or one with a blank in it, must not shift the others.
        numbers = " ".join("_".join(cell.split()) or '""' for cell in cells or [""])
        return key.encode("latin-1"), numbers.encode("latin-1")


PLAIN = Dialect()
_DIALECTS = [Dialect(separator, comma) for separator in ("", *"\t;,") for comma in (False, True)]


def choose_dialect(lines: Sequence[bytes], among: Sequence[Dialect] = _DIALECTS) -> Dialect:
    """The one that finds the most numbers in lines that it can read; the plainest, in a tie."""

    def numbers_found(dialect: Dialect) -> int:
        readings = (inspect_line(dialect.to_plain(line)) for line in lines)
        return sum(count for _, count, stray in readings if not stray)

    return max(among, key=numbers_found)


def with_quoting(dialect: Dialect, rows: Sequence[bytes]) -> Dialect:
    """Between blanks, quotes belong to a key unless every row has them."""
    return dialect._replace(quoted_keys=all(map(_QUOTED_KEY.fullmatch, rows)))


def is_decimal(cell: bytes) -> bool:
    return bool(NUMBER.fullmatch(cell)) and not INTEGER.fullmatch(cell)


def counts_up(cells: Sequence[str] | Sequence[bytes]) -> bool:
    """Whether these only number a table's rows or columns, from 0 or from 1."""
    numbers = [
        int(cell) if cell.isascii() and cell.isdigit() and len(cell) < 19 else -1 for cell in cells
    ]
    return any(numbers == list(range(start, start + len(cells))) for start in (0, 1))
