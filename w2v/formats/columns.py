"""Tables that hold more than keys and values: a data frame's index, or a column of counts."""

import re
import statistics
from collections.abc import Sequence

from w2v.formats.dialects import INTEGER, NUMBER, Dialect, choose_dialect, counts_up, is_decimal

_KEY = re.compile(rb".*(word|key|token|term|item|node|name|id)s?", re.IGNORECASE)
_INDEX = re.compile(rb"|unnamed: 0|index|idx|row|rank|(.*[ _.])?id", re.IGNORECASE)
_COUNT = re.compile(rb"(.*[ _.])?(count|freq|frequency)", re.IGNORECASE)
_NUMBERED = re.compile(rb".*\d")
_FEWEST_JUDGED = 4  # values


def choose_columns(name: str, lines: Sequence[bytes]) -> tuple[int, Dialect] | None:
    """The place of the first row, and how to read it. None if rows are just a key and values."""
    dialect = max(map(Dialect, "\t;, "), key=lambda each: _numbers_in(lines, each))
    table = [_cells(line, dialect) for line in lines]
    width = statistics.mode(map(len, table[len(table) // 2 :]))
    start = [len(row) for row in table].index(width)
    start += _is_heading(table[start])
    if any(is_decimal(cell) for row in table[:start] for cell in row):  # a row, but damaged
        return None
    columns = list(zip(*(row for row in table[start:] if len(row) == width), strict=True))
    names = _names(table[start - 1], width) if start else []

    if not columns or (key := _key_column(columns, names)) is None:
        return None
    unused = {n for n, heading in enumerate(names) if _COUNT.fullmatch(heading) and n != key}
    if key and _is_index(columns[0], names):
        unused.add(0)
    _refuse_odd_name(name, [heading for n, heading in enumerate(names) if n not in {key, *unused}])
    if not (key or unused) or width - len(unused) < 3:
        return None
    dialect = dialect._replace(key=key, unused=frozenset(unused))
    return start, choose_dialect(lines[start:], [dialect, dialect._replace(decimal_comma=True)])


def column_of_integers(rows: Sequence[Sequence[bytes]]) -> int | None:
    """One that varies, among columns of decimals: ids or counts, far more likely than values."""
    columns = list(zip(*rows, strict=True))
    whole = [n for n, column in enumerate(columns) if _are_integers(column)]
    others = [cell for n, column in enumerate(columns) if n not in whole for cell in column]
    if len(others) < _FEWEST_JUDGED or sum(map(is_decimal, others)) < 0.9 * len(others):
        return None
    return next((n for n in whole if len(set(columns[n])) > 1), None)


def _key_column(columns: Sequence[Sequence[bytes]], names: Sequence[bytes]) -> int | None:
    """That of the words, or else the last column of ids whose name says so."""
    words = [n for n, cells in enumerate(columns) if 2 * _numbers(cells) < len(cells)]
    named = [n for n, heading in enumerate(names) if _KEY.fullmatch(heading)]
    if len(words) > 1:
        return None
    key = max(words or [n for n in named if not any(map(is_decimal, columns[n]))] or [0])
    if not key:
        return 0
    is_likely = key in named or (key == 1 and _is_index(columns[0], names))
    return key if is_likely and len(set(columns[key])) == len(columns[key]) else None


def _refuse_odd_name(name: str, headings: Sequence[bytes]) -> None:
    odd = [heading for heading in headings if not _NUMBERED.fullmatch(heading)]
    if odd and len(headings) - len(odd) > max(len(odd), 1):
        raise ValueError(
            f"{name}: the column {odd[0].decode(errors='replace')!r:.80} is not numbered like the "
            "values; remove it, name it key if it holds the keys, or number it if it holds values"
        )


def _is_heading(row: Sequence[bytes]) -> bool:
    """Any numbers in it count up, side by side: 0,cat,1,2 is a row."""
    numbers = list(filter(NUMBER.fullmatch, row))
    return counts_up(numbers) and b" ".join(numbers) in b" ".join(row)


def _names(row: Sequence[bytes], width: int) -> list[bytes]:
    """Empty if the row is only a title. R gives its index no cell in the heading."""
    return [b"", *row][-width:] if _is_heading(row) and len(row) in (width - 1, width) else []


def _is_index(cells: Sequence[bytes], names: Sequence[bytes]) -> bool:
    return _are_integers(cells) and (not names or bool(_INDEX.fullmatch(names[0])))


def _are_integers(cells: Sequence[bytes]) -> bool:
    return all(map(INTEGER.fullmatch, cells))


def _numbers(cells: Sequence[bytes]) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)


def _numbers_in(lines: Sequence[bytes], dialect: Dialect) -> int:
    return sum(_numbers(_cells(line, dialect)) for line in lines)


def _cells(line: bytes, dialect: Dialect) -> list[bytes]:
    return [cell.encode("latin-1").strip() for cell in dialect.cells(line)]
