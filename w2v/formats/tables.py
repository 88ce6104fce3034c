"""`read_table`: small files of delimited text, as people type them or spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from w2v._support.files import PathLike
from w2v._support.streams import lines_of, read_text

LINES_SAMPLED = 500  # to choose a separator
MOST_TITLE_LINES = 10
SEPARATORS = "\t;, "  # a tie goes to the earlier

_MOST_CHARACTERS = 50_000_000


class Row(NamedTuple):
    line: int
    fields: list[str]


def read_table(
    path: PathLike, fits: Callable[[list[str]], bool], separators: str = SEPARATORS
) -> list[Row]:
    """The rows that are neither empty nor comments, split so that the most of them fit.

    A line that starts with "#" is a comment, unless it fits and its first word is a hashtag.
    """
    lines = read_lines(path)

    def rows_of(lines: list[str], separator: str) -> list[Row]:
        return [
            Row(number, fields)
            for number, fields in _split(lines, separator)
            if fields and not re.match("#(?![^# ])" if fits(fields) else "#", lines[number - 1])
        ]

    def alike(rows: list[Row]) -> int:
        return max(Counter(len(row.fields) for row in rows if fits(row.fields)).values(), default=0)

    def votes(separator: str) -> tuple[int, int]:
        """A title would favour the space, so the first rows count only if no later one fits."""
        rows = rows_of(lines[:LINES_SAMPLED], separator)
        below_titles = alike(rows[min(len(rows) // 2, MOST_TITLE_LINES) :])
        return below_titles, below_titles or alike(rows)

    return rows_of(lines, max(separators, key=votes))


def read_lines(path: PathLike) -> list[str]:
    blocks, length = [], 0
    for block in read_text(Path(path)):
        blocks.append(block)
        if (length := length + len(block)) > _MOST_CHARACTERS:
            raise ValueError(
                f"{path} is over {_MOST_CHARACTERS:,} characters; is it a benchmark or dictionary?"
            )
    return lines_of(blocks)


def fields_of(line: str, separator: str) -> list[str]:
    """Of one line by itself. Between tabs, a quotation mark is part of the text."""
    if separator == " ":
        return [re.sub(r'^"(.+)"$', r"\1", field) for field in line.split()]
    if separator != "\t":
        with suppress(csv.Error):  # a field too long to be a word; the caller reports the line
            return _trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    return _trimmed(line.split(separator))


def _split(lines: list[str], separator: str) -> list[Row]:
    """As one CSV file, if it is quoted throughout as a spreadsheet would; or else line by line."""
    if separator != " " and any('"' in line for line in lines):
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, strict=True)
        with suppress(csv.Error):
            rows, start = [], 1
            for fields in reader:
                rows.append(Row(start, _trimmed(fields)))
                start = reader.line_num + 1
            # A tab in a cell, or a quote that was not doubled, shows a quotation in plain text.
            # A row of one cell is a title or a comment, which may quote as it likes.
            has_tab = any("\t" in field for row in rows for field in row.fields)
            quotes = sum("".join(row.fields).count('"') for row in rows if len(row.fields) > 1)
            if not has_tab and quotes <= sum(line.count('""') for line in lines):
                return rows
    return [Row(number, fields_of(line, separator)) for number, line in enumerate(lines, 1)]


def _trimmed(fields: list[str]) -> list[str]:
    """Without blanks around the fields, or the empty ones that spreadsheets add at the end."""
    fields = [field.strip() for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def counts_up(cells: Sequence[str] | Sequence[bytes]) -> bool:
    """Whether these only number a table's rows or columns, from 0 or from 1."""
    numbers = [int(cell) for cell in cells if cell.isascii() and cell.isdigit() and len(cell) < 19]
    return any(numbers == list(range(start, start + len(cells))) for start in (0, 1))
