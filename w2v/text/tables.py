"""Tables of any size, read row by row: CSV and TSV, JSON Lines, Parquet, and data frames."""

import json
import reprlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from itertools import chain, count, islice
from operator import add, itemgetter
from pathlib import Path
from typing import Any, TypeAlias

from w2v._core.text import LONGEST_TOKEN, split_rows
from w2v._support.frames import cells_of, columns_of
from w2v._support.messages import counted, setting
from w2v._support.streams import lines_of
from w2v.formats.parquet import open_parquet
from w2v.text.dialects import TableStart, folded
from w2v.text.files import UP_TO_LAST_LINE_END, regrouped

NumberedRow: TypeAlias = tuple[Any, ...]  # its line or its number, and then its cells

_ROWS_SAMPLED, _RECORDS_SAMPLED = 256, 1000  # more of those, since a field may be rare
_CHARACTERS_SAMPLED = 1 << 22
_COLUMNS_LISTED = 30
_ROWS_AT_A_TIME = 1 << 16


class Table(ABC):
    """Its rows can be read once, since it may come from a pipe."""

    name: str
    columns: list[str]
    sample: list[list[Any]]  # the first cells of each column
    unit = "row"  # what the numbers of its rows count
    titles = 0  # the rows above its header
    has_header = True  # or else its columns are numbered

    @abstractmethod
    def rows(self, *places: int) -> Iterator[NumberedRow]:
        """With the cells of these columns."""

    def batches(self, *places: int) -> Iterator[list[list[Any]]]:
        """The same by columns, many rows at a time."""
        rows = self.rows(*places)
        while batch := list(islice(rows, _ROWS_AT_A_TIME)):
            yield [list(map(itemgetter(n), batch)) for n in range(1 + len(places))]

    @property
    def lines_left_out(self) -> int:
        """Once its rows have been read."""
        return self.titles

    def describe(self, place: int) -> str:
        """A column, for a message."""
        return f"the column {self.columns[place]!r:.80} of {self.name}"

    def places_of(self, column: str) -> list[int]:
        """Letter case matters only where it tells two columns apart."""
        exact = [n for n, name in enumerate(self.columns) if name == column]
        return exact or [n for n, name in enumerate(self.columns) if folded(name) == folded(column)]

    def place_of(self, column: str) -> int:
        if len(found := self.places_of(column)) == 1:
            return found[0]
        problem = "more than one column" if found else "no column"
        raise ValueError(f"{self.name} has {problem} named {column!r:.80}; it has {self.listing()}")

    def listing(self) -> str:
        """A column that has only a number is shown with a cell."""
        shown = [
            f"{name} ({reprlib.repr(self.sample[n][0])})"
            if name == str(n) and self.sample[n]
            else f"{name!r:.80}"
            for n, name in enumerate(self.columns[:_COLUMNS_LISTED])
        ]
        others = len(self.columns) - len(shown)
        return ", ".join(shown) + f" and {others:,} more" * bool(others) or "none"


class _ShortRow(list[str]):
    """Its other cells are empty. They take no memory, since a header may be padded by thousands."""

    def __getitem__(self, place: Any) -> Any:
        return super().__getitem__(place) if place < len(self) else ""


class DelimitedTable(Table):
    unit = "line"

    def __init__(self, name: str, texts: Iterator[str], start: TableStart) -> None:
        self.name, self.titles, self.separator = name, start.titles, start.dialect.separator
        self._start, self.has_header, fields = start, start.has_header, start.first.fields
        self.columns = fields if start.has_header else list(map(str, range(len(fields))))
        self._fewest = max((n for n, name in enumerate(self.columns, 1) if name), default=0)
        self._blank, chunks = [""] * len(self.columns), self._chunks(texts)
        self._head, self._rest = list(islice(chunks, 1)), chunks
        rows = [row for _, rows in self._head for row in rows[:_ROWS_SAMPLED]]
        self.sample = [[row[place] for row in rows] for place in range(len(self.columns))]

    def rows(self, *places: int) -> Iterator[NumberedRow]:
        return chain.from_iterable(
            zip(lines, *(map(itemgetter(place), rows) for place in places), strict=True)
            for lines, rows in chain(self._head, self._rest)
        )

    def batches(self, *places: int) -> Iterator[list[list[Any]]]:
        for lines, rows in chain(self._head, self._rest):
            yield [lines, *(list(map(itemgetter(place), rows)) for place in places)]

    def _chunks(self, texts: Iterator[str]) -> Iterator[tuple[list[int], list[list[str]]]]:
        """The rows of each block, and the line that each starts on.

        As in pandas, a row of empty cells keeps its place. A blank line is one only in one column.
        """
        first, width = self._start.first.line + self.has_header, len(self.columns)
        for lines, rows in self._split(texts):
            if set(map(len, rows)) != {width} or lines[0] < first:
                below = (n for n, line in enumerate(lines) if line >= first)
                kept = [n for n in below if rows[n] != [""] or width == 1]
                rows = [self._padded(rows[n], lines[n]) for n in kept]
                lines = [lines[n] for n in kept]
            if rows:
                yield lines, rows

    def _split(self, texts: Iterator[str]) -> Iterator[tuple[list[int], list[list[str]]]]:
        rest, line, tried = "", 1, 0
        for text in chain(texts, [None]):
            rest += "\n" * (rest[-1:] not in "\n") if text is None else text
            # A long row is not split over and over.
            if text is None or len(rest) > 2 * tried:
                rows, lines, used, line = split_rows(rest, *self._start.dialect, line)
                rest, tried = rest[used:], len(rest) - used
                yield lines, rows
            if tried > LONGEST_TOKEN or (text is None and rest):
                limit = "" if text is None else f" in {LONGEST_TOKEN:,} characters"
                raise self._broken(line, f"a quote opens a cell, and none closes it{limit}")

    def _padded(self, row: list[str], line: int) -> list[str]:
        if not row:
            problem = 'text follows the quote that closes a cell. Write a quote inside a cell as ""'
            raise self._broken(line, problem)
        cells = [cell.strip() for cell in row]
        if not any(cells):
            return self._blank
        if len(cells) < self._fewest or any(cells[len(self.columns) :]):
            raise self._broken(line, self._misfit(cells))
        return _ShortRow(row) if len(row) < len(self.columns) else row

    def _misfit(self, row: list[str]) -> str:
        return (
            f"the row has {counted(len(row), 'cell')}, where line {self._start.first.line} has "
            f"{len(self.columns):,}. Put quotes around a cell that holds {self.separator!r} or "
            "a line end"
        )

    def _advice(self) -> str:
        return (
            f"If this is no table, pass {setting('column', False)} for plain text, or "
            f"{setting('delimiter')} to train on items"
        )

    def _broken(self, line: int, problem: str) -> ValueError:
        return ValueError(f"{self.name}, line {line}: {problem}. {self._advice()}")


class Records(Table):
    """A field that a record lacks is a missing cell. The first records say which there are."""

    def __init__(self, name: str, records: Iterator[tuple[int, Any]], unit: str) -> None:
        self.name, self.unit = name, unit
        self._head, self._rest = _first(records), records
        cells = defaultdict(list)
        for number, record in self._head:
            for field, cell in self._checked(number, record).items():
                cells[field].append(cell)
        self._fields, self.sample = list(cells), list(cells.values())
        self.columns = list(map(str, cells))

    @classmethod
    def of_json_lines(cls, name: str, texts: Iterator[str]) -> "Records":
        return cls(name, _json_records(name, texts), "line")

    def rows(self, *places: int) -> Iterator[NumberedRow]:
        fields = [self._fields[place] for place in places]
        for number, record in chain(self._head, self._rest):
            yield number, *map(self._checked(number, record).get, fields)

    def _checked(self, number: int, record: object) -> Mapping[Any, Any]:
        if not isinstance(record, (dict, Mapping)):
            raise TypeError(
                f"{self.name}, {self.unit} {number}: {reprlib.repr(record)} is not a record, as "
                "the first is; make them all the same kind"
            )
        return record


class ParquetTable(Table):
    def __init__(self, path: Path) -> None:
        self.name, self._path = str(path), path
        with open_parquet(path) as file:
            self.columns, self.sample = file.columns, file.sample(_ROWS_SAMPLED)

    def rows(self, *places: int) -> Iterator[NumberedRow]:
        with open_parquet(self._path) as file:
            yield from map(add, zip(count(1)), file.rows(places))


class FrameTable(Table):
    """Its rows count from 0, as its own library has them."""

    def __init__(self, frame: Any) -> None:
        self.name, named = f"the {type(frame).__name__}", columns_of(frame)
        self.columns, self._series = [name for name, _ in named], [series for _, series in named]
        self.sample = [list(islice(cells_of(series), _ROWS_SAMPLED)) for series in self._series]

    def rows(self, *places: int) -> Iterator[NumberedRow]:
        return zip(count(), *(cells_of(self._series[place]) for place in places))


def _first(records: Iterator[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """Fewer if they are large, as whole books are."""
    head, size = [], 0
    for number, record in islice(records, _RECORDS_SAMPLED):
        head.append((number, copy(record)))  # a generator may fill one dict again and again
        if (size := size + len(str(record))) > _CHARACTERS_SAMPLED:
            break
    return head


def _json_records(name: str, texts: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """If the first line is only a string or a list, each is a record of one field."""
    decode = json.JSONDecoder(strict=False).decode  # which lets a tab stand in a string
    are_bare = None
    blocks = (lines_of([text]) for text in regrouped(texts, UP_TO_LAST_LINE_END))
    for number, line in enumerate(chain.from_iterable(blocks), 1):
        if line := line.lstrip("\N{BYTE ORDER MARK} \t"):  # files may have been joined
            try:
                value = decode(line)
            except (ValueError, RecursionError) as error:
                raise ValueError(
                    f"{name}, line {number}: {line.rstrip()!r:.80} is not JSON "
                    f"({getattr(error, 'msg', error)}); each line must be one whole object. If "
                    f"this is plain text, pass {setting('column', False)}"
                ) from error
            are_bare = not isinstance(value, dict) if are_bare is None else are_bare
            yield number, {"0": value} if are_bare else value
