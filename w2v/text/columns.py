"""The text of a table: which column it is, and its cells as strings or lists of tokens."""

import ast
import json
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from w2v._support.frames import is_missing
from w2v._support.messages import setting
from w2v._support.streams import BLOCK_SIZE
from w2v.text.dialects import FEWEST_WORDS, LONGEST_ITEM, TEXT_HEADINGS, count_words, folded
from w2v.text.settings import ReadingSettings
from w2v.text.tables import DelimitedTable, Table

Cell: TypeAlias = str | list[Any]  # a missing one is the empty string

NOT_TOKEN_LISTS = str, bytes, bytearray, Mapping, Set

_CLEARLY_LONGER = 4  # times the words of any other column
_CHARACTERS_COUNTED = 10_000  # of a cell
_NUMBER = r"-?\d+(\.\d+)?(e[-+]\d+)?"
# These never go back, since the places to go back to would take 130 bytes for each character.
_LITERAL = r"""(?:'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|-?\d++)"""
_WRITTEN_LIST = re.compile(rf"\s*\[\s*(?:{_LITERAL}(?:[,\s]\s*{_LITERAL})*+\s*)?\]\s*")
_ESCAPE = r"""\\[\\'"abfnrtvxNuU0-3]|\\[4-7](?![0-7]{2})"""
_KINDS: dict[type, str] = {str: "text", list: "a list of tokens"}


@dataclass
class Tally:
    """What was met in tables and markup. It grows as a source is read."""

    rows: int = 0
    missing_cells: int = 0
    lines_left_out: int = 0  # titles above a header, and WikiExtractor's tags
    columns: tuple[str, ...] = ()

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.missing_cells += other.missing_cells
        self.lines_left_out += other.lines_left_out
        self.columns = tuple(dict.fromkeys(self.columns + other.columns))


class Cells(NamedTuple):
    """Some of a table's rows, or of a file's lines."""

    cells: list[Any]
    kind: type | None  # str or list, which all but the missing cells are
    origin: str
    tally: Tally


class TextColumn(NamedTuple):
    table: Table
    place: int
    is_our_choice: bool  # among several, or by a heading that may be a text
    has_written_lists: bool  # such as "['a', 'b']", which is how pandas puts one in a CSV file

    @property
    def name(self) -> str:
        return self.table.columns[self.place]

    def batches(self) -> Iterator[Cells]:
        """At least one. Their sizes depend on the cells alone, so a cluster's workers agree."""
        rows, kind, titles, count = self.table.rows(self.place), None, self.table.titles, 16
        while True:
            cells = list(map(itemgetter(1), chunk := list(islice(rows, count))))
            if not (kind is str and set(map(type, cells)) == {str}) or any(map(str.isspace, cells)):
                for place, (number, cell) in enumerate(chunk):
                    cells[place] = cell = self.converted(number, cell, kind)
                    kind = type(cell) if cell else kind
            tally = Tally(len(cells), cells.count(""), titles, (self.name,) if cells else ())
            yield Cells(cells, kind, self.table.name, tally)
            if len(cells) < count:
                return
            size = sum(map(len, cells)) * (8 if kind is list else 1) + 8 * count
            titles, count = 0, min(max(count * BLOCK_SIZE // size, 1), 4 * count)

    def converted(self, number: int, cell: Any, kind: type | None = None) -> Cell:
        """A number among texts is one, as it would be in a CSV file."""
        value = cell.tolist() if isinstance(cell, np.ndarray | np.generic) else cell
        if is_missing(value):
            return ""
        if self.has_written_lists and isinstance(value, str):
            value, kind = _parsed_list(value), list
        if isinstance(value, Iterable) and not isinstance(value, NOT_TOKEN_LISTS):
            tokens = list(value)
            if not tokens or (kind is not str and isinstance(tokens[0], str | int | np.integer)):
                return tokens or ""
        if isinstance(value, str) and (not value or value.isspace()):
            return ""
        if isinstance(value, str | int | float) and kind is not list:
            return str(value)
        wanted = _KINDS[kind] + ", as in other rows," if kind else " or ".join(_KINDS.values())
        raise TypeError(
            f"{self.table.name}, {self.table.unit} {number}: the column {self.name!r:.80} has "
            f"{reprlib.repr(cell)}, where {wanted} is expected; mend that, or name another column"
        )


def text_column(table: Table, settings: ReadingSettings) -> TextColumn:
    column = settings.column_name
    if settings.reads_ids:
        return TextColumn(table, 0, False, False)
    if column is not None and (settings.needs_column or _still_suits(column, table, settings)):
        place, is_our_choice = table.place_of(column), False
    elif len(table.columns) == 1 or (table.columns and not any(table.sample)):  # or it has no rows
        is_known = folded(table.columns[0]) in TEXT_HEADINGS | {"0"} or not any(table.sample)
        place, is_our_choice = 0, isinstance(table, DelimitedTable) and not is_known
    else:
        place, is_our_choice = _clearly_text(table, settings), True
    texts = [cell for cell in table.sample[place] if isinstance(cell, str) and cell]
    are_lists = 2 * sum(bool(_WRITTEN_LIST.fullmatch(text)) for text in texts) > len(texts)
    chosen = TextColumn(table, place, is_our_choice, are_lists)
    _check_suits(chosen, settings.delimiter)
    return chosen


def _still_suits(column: str, table: Table, settings: ReadingSettings) -> bool:
    """Of an earlier table's column. With no header, the same number may be a label's."""
    places = table.places_of(column)
    return bool(places) and (table.has_header or places[0] in _longest(table, settings))


def _longest(table: Table, settings: ReadingSettings) -> dict[int, float]:
    """The mean length of each column that is not clearly shorter than another."""
    lengths = [_mean_length(cells, settings.delimiter) for cells in table.sample]
    longest = max(lengths, default=0)
    return {n: length for n, length in enumerate(lengths) if length * _CLEARLY_LONGER > longest}


def _clearly_text(table: Table, settings: ReadingSettings) -> int:
    rivals = _longest(table, settings)
    named = [n for n, name in enumerate(table.columns) if folded(name) in TEXT_HEADINGS]
    found = [n for n, length in rivals.items() if length >= FEWEST_WORDS]
    if not found:
        found = [n for n in named if n in rivals]
    elif set(found).isdisjoint(named):  # a date has several words, and a text may start empty
        found += named
    if len(found) == 1:
        return found[0]
    problem = "more than one column could be the text" if found else "no column is clearly the text"
    advice = f"; if it is no table, pass {setting('column', False)}" * (table.unit == "line")
    if isinstance(table, DelimitedTable) and settings.delimiter != table.separator:
        advice += f", or {setting('delimiter', table.separator)} to train on rows of items"
    raise ValueError(
        f"{table.name} is a table, and {problem}. Pass {setting('column')} with one of "
        f"{table.listing()}{advice}. {for_a_log()}"
    )


def for_a_log() -> str:
    named = f"{setting('group')} and {setting('item')}"
    return f"If each row is an event, name its columns by {named}, as Corpus.from_events takes them"


def _mean_length(cells: list[Any], delimiter: str | None) -> float:
    """In words, or in items. A list of floats is a vector, and has none."""

    def length(cell: Any) -> int:
        if isinstance(cell, str):
            words = count_words(cell[:_CHARACTERS_COUNTED])
            return cell.count(delimiter) + 1 if delimiter and words else words
        is_list = isinstance(cell, list | tuple | np.ndarray) and np.iterable(cell) and len(cell)
        return len(cell) if is_list and isinstance(cell[0], str | int | np.integer) else 0

    lengths = list(filter(None, map(length, cells)))
    return sum(lengths) / len(lengths) if lengths else 0


def _parsed_list(cell: str) -> Cell:
    """As Python, NumPy or JSON writes it. Any other cell comes back as it is."""
    with suppress(ValueError, SyntaxError):
        if _WRITTEN_LIST.fullmatch(cell):
            return list(map(_token_of, re.findall(_LITERAL, cell)))
    return cell


def _token_of(literal: str) -> Any:
    if literal[0] not in "'\"":
        return int(literal)
    if "\\" not in literal:
        return literal[1:-1]
    is_python = literal[0] == "'" or re.search(r"\\[xU]", literal)  # JSON pairs surrogates instead
    if not is_python:
        return json.loads(literal)
    # Python keeps a backslash that escapes nothing, but warns of it as if this were code.
    return ast.literal_eval(re.sub(rf"({_ESCAPE})|\\", lambda found: found[1] or r"\\", literal))


def _check_suits(column: TextColumn, delimiter: str | None) -> None:
    table, cells = column.table, column.table.sample[column.place]
    present = [x for x in cells if not (is_missing(x) or (isinstance(x, str) and not x))]
    numbers = str if isinstance(table, DelimitedTable) else int | float
    if present and all(isinstance(x, numbers) and re.fullmatch(_NUMBER, str(x)) for x in present):
        raise TypeError(
            f"{table.describe(column.place)} holds numbers, such as {present[0]}, "
            f"and not text or lists of tokens; its columns are {table.listing()}"
        )
    is_separator = isinstance(table, DelimitedTable) and delimiter == table.separator
    if is_separator and _mean_length(cells, None) > LONGEST_ITEM * _mean_length(cells, delimiter):
        raise ValueError(
            f"{table.describe(column.place)} holds prose, which "
            f"{setting('delimiter', delimiter)} would cut into clauses; leave that out, since a "
            "table's own separator is found without it"
        )
