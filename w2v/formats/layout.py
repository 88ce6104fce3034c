"""Telling from its first lines how a file of vectors is laid out. docs/formats.md has the rules.

Nothing in a word2vec header says whether text or binary follows, and GloVe has no header at all.
Deeplearning4j may have a third number in its header, and writes a key as "B64:" and its Base64.
Spreadsheets and data frames have dialects of their own, which become the plain lines that C parses.
"""

import csv
import io
import re
import statistics
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from w2v._core.vectors import inspect_line
from w2v._support.messages import setting
from w2v.formats.stream import LONGEST_ROW, Stream
from w2v.formats.tables import SEPARATORS, counts_up

SAMPLE_LINES = 24
BASE64_KEY = re.compile(rb"B64:((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?)")

_INTEGER = re.compile(rb"[-+]?\d+")
_NUMBER = re.compile(rb"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_ENDS_IN_DECIMAL = re.compile(rb".+[ ,;:|][-+]?\d+\.\d+([eE][-+]?\d+)?")
_HEADER = re.compile(rb"\s*(\d{1,30})[ \t,;]+(\d{1,30})[\s,;]*")
_HEADER_OF_THREE = re.compile(rb"\s*\d{1,30} \d{1,30} \d{1,30}\s*")
_PRINTABLE_AFTER_KEY = re.compile(rb"(?:[^ \0]* )?[ -~\s]*")
_SWAP_POINT_AND_COMMA = bytes.maketrans(b".,", b",.")
_QUOTED_KEY = re.compile(rb'\s*"((?:[^"]|""|\\")*)"[ \t]([^"]*)')  # R escapes by backslash
_FEWEST_JUDGED = 4  # values

# The names of columns.
_KEY = re.compile(rb".*(word|key|token|term|item|node|name|id)s?", re.IGNORECASE)
_INDEX = re.compile(rb"|unnamed: 0|index|idx|row|rank|(.*[ _.])?id", re.IGNORECASE)
_COUNT = re.compile(rb"(.*[ _.])?(count|freq|frequency)", re.IGNORECASE)
_NUMBERED = re.compile(rb".*\d")
_KEY_HEADINGS = {b"", b"word", b"key", b"token", b"term", b"item", b"id", b"index", b"name"}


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


class SampledLine(NamedTuple):
    number: int
    start: int  # in bytes
    text: bytes


class Layout(NamedTuple):
    kind: Literal["text", "binary", "keyless"]
    dimension: int
    declared_rows: int | None  # None with no header
    titles: Sequence[SampledLine]  # above the header or the first row
    rows: Sequence[SampledLine]  # the first few; in a binary file, they end at any LF byte
    dialect: Dialect
    base64_keys: bool = False

    @property
    def space_ends_keys(self) -> bool:
        """Whether a key with a space in it is a guess."""
        if self.kind != "text" or not self.rows:
            return self.kind == "binary"
        has_tabs = b"\t" in self.rows[0].text.strip()
        return self.dialect == PLAIN and not (has_tabs or self.base64_keys)

    def bytes_per_row(self) -> float:
        """An estimate."""
        if self.kind == "binary" or not self.rows:
            return 4 * self.dimension + 2
        return max(2 * self.dimension, statistics.fmean(len(row.text) + 1 for row in self.rows))


def find_layout(stream: Stream) -> Layout:
    """Uses up nothing of the stream."""
    while stream.data.count(b"\n") < SAMPLE_LINES and len(stream.data) <= LONGEST_ROW:
        if not stream.read_more():
            break
    lines = list(islice(_lines(stream.data), SAMPLE_LINES))
    if not lines:
        raise ValueError(f"{stream.name} is empty; was it written or downloaded in full?")
    stream.refuse_utf16(f"pass {setting('encoding', 'utf-16')}")

    dialect = _dialect_of(lines)
    layout = (
        _of_deeplearning4j(lines)
        or _with_header(lines, dialect)
        or _with_other_columns(stream.name, lines)
        or _without_header(lines, dialect)
    )
    if not layout:
        raise ValueError(
            f"{stream.name} is not a file of vectors: it has no header 'rows dimension', and no "
            f"line of a key and then numbers; line {lines[0].number} is {lines[0].text!r:.80}"
        )
    if not 0 < 4 * layout.dimension < LONGEST_ROW:
        raise ValueError(
            f"{stream.name}, line {lines[len(layout.titles)].number}: the dimension must be from 1 "
            f"to {LONGEST_ROW // 4 - 1:,}, not {layout.dimension:,}; is the file damaged?"
        )
    if layout.declared_rows is None:
        _refuse_doubtful_columns(f"{stream.name}, line {layout.rows[0].number}", layout)
    return layout


def _refuse_doubtful_columns(place: str, layout: Layout) -> None:
    if could_end_in_values(keys := _keys(layout.rows, layout.dialect)):
        raise ValueError(
            f"{place}: {keys[0]!r:.80} seems to be a key and its first value; use the same "
            "separator after the key as between the numbers. "
            "If it is a key, add a first line 'rows dimension'"
        )
    fields = (layout.dialect.to_plain(row.text).split() for row in layout.rows)
    values = [row[-layout.dimension :] for row in fields if len(row) > layout.dimension]
    if (column := _column_of_integers(values)) is not None:
        raise ValueError(
            f"{place}: {values[0][column].decode():.80} starts a column of integers among "
            "decimals, such as keys after a row index, or counts; remove the index or the counts, "
            "or name the columns, as in index,key,count,d0,d1. "
            "If they are values, make the first line 'rows dimension'"
        )


def could_be_text(binary_start: bytes) -> bool:
    """Whether a header and the first binary rows would be read as text, as very few floats may."""
    lines = list(islice(_lines(binary_start), SAMPLE_LINES))
    layout = _with_header(lines, _dialect_of(lines))
    return not layout or layout.kind != "binary"


def could_be_values(keys: Sequence[bytes]) -> bool:
    """Whether a first column is more likely the first of a bare matrix than its keys."""
    return all(map(_NUMBER.fullmatch, keys)) and not all(map(_INTEGER.fullmatch, keys))


def could_end_in_values(keys: Sequence[bytes]) -> bool:
    """As when another separator follows the key than those between the numbers."""
    return 2 * sum(bool(_ENDS_IN_DECIMAL.fullmatch(key)) for key in keys) > len(keys)


def could_be_benchmark(layout: Layout) -> bool:
    """Whether most rows start with two words or two ids, and so not with a key and a value."""

    def starts_with_two_keys(line: SampledLine) -> bool:
        plain = layout.dialect.to_plain(line.text)
        key, count, _ = inspect_line(plain)
        two_words = layout.space_ends_keys and b" " in key
        return count < 2 or two_words or all(map(_INTEGER.fullmatch, plain.split()[:2]))

    has_header = layout.declared_rows is not None
    return not has_header and 2 * sum(map(starts_with_two_keys, layout.rows)) >= len(layout.rows)


def _lines(data: bytes) -> Iterator[SampledLine]:
    """Those with more in them than separators."""
    start = 0
    for number, text in enumerate(io.BytesIO(data), 1):
        if text.strip(b" \t\r\n,;"):
            yield SampledLine(number, start, text.removesuffix(b"\n"))
        start += len(text)


def _dialect_of(lines: Sequence[SampledLine]) -> Dialect:
    return choose_dialect([line.text for line in lines if not _HEADER.fullmatch(line.text)])


def _counts(lines: Sequence[SampledLine], dialect: Dialect) -> list[int]:
    return [inspect_line(dialect.to_plain(line.text))[1] for line in lines]


def _keys(lines: Sequence[SampledLine], dialect: Dialect) -> list[bytes]:
    return [inspect_line(dialect.to_plain(line.text))[0] for line in lines]


def _of_deeplearning4j(lines: Sequence[SampledLine]) -> Layout | None:
    has_header = bool(_HEADER_OF_THREE.fullmatch(lines[0].text))
    rows = lines[has_header:]
    if not (rows and all(map(BASE64_KEY.fullmatch, _keys(rows, PLAIN)))):
        return None
    size, dimension = None, statistics.mode(_counts(rows, PLAIN))
    if has_header:
        size, dimension, _ = map(int, lines[0].text.split())
    return Layout("text", dimension, size, [], rows, PLAIN, base64_keys=True)


def _with_header(lines: Sequence[SampledLine], dialect: Dialect) -> Layout | None:
    at = next((n for n, line in enumerate(lines) if _HEADER.fullmatch(line.text)), None)
    if at is None:
        return None
    titles, rows = lines[:at], lines[at + 1 :]
    counts = _counts(rows, dialect)
    if titles and (not rows or statistics.mode(counts) in _counts(titles, dialect)):
        return None  # what is above are rows, so this is one too
    size, dimension = map(int, re.findall(rb"\d+", lines[at].text))

    # Text that is damaged must not be taken for binary, where any bytes make numbers.
    has_numbers = 2 * sum(map(bool, counts)) >= len(rows)
    printable = all(_PRINTABLE_AFTER_KEY.fullmatch(row.text) for row in rows)
    if has_numbers or (printable and size * dimension != 1):  # one float is often printable
        return Layout("text", dimension, size, titles, rows, dialect)
    return None if titles else Layout("binary", dimension, size, titles, rows, PLAIN)


def _without_header(lines: Sequence[SampledLine], dialect: Dialect) -> Layout | None:
    counts = _counts(lines, dialect)
    dimension = statistics.mode([count for count in counts if count] or [0])
    plain = [dialect.to_plain(line.text) for line in lines]
    at = next(
        n
        for n, count in enumerate(counts)
        if count >= min(dimension, 2) or _is_damaged_row(plain[n].split(), dimension)
    )
    at += _numbers_its_columns(plain[at:], dimension)
    titles, rows = lines[:at], lines[at:]
    if could_be_values(_keys(rows, dialect)):
        return Layout("keyless", dimension + 1, None, titles, rows, dialect)
    if 2 * sum(map(bool, counts[at:])) < len(rows):
        return None
    dialect = with_quoting(dialect, [row.text for row in rows])
    return Layout("text", dimension, None, titles, rows, dialect)


def _is_damaged_row(fields: Sequence[bytes], dimension: int) -> bool:
    """It must not be skipped as a title."""
    return len(fields) > dimension and 2 * sum(map(_is_decimal, fields)) >= dimension


def _numbers_its_columns(lines: Sequence[bytes], dimension: int) -> bool:
    """A heading of 0, 1, 2 or 1, 2, 3 would pass for a row. A short one may really be a row."""
    first, *others = (line.split() for line in lines)
    label, numbers = b" ".join(first[:-dimension]), first[-dimension:]
    has_decimals = any(not all(map(_INTEGER.fullmatch, row[-dimension:])) for row in others)
    is_likely = dimension > 4 or label.strip(b'"').lower() in _KEY_HEADINGS
    return counts_up(numbers) and has_decimals and is_likely


def _is_decimal(cell: bytes) -> bool:
    return bool(_NUMBER.fullmatch(cell)) and not _INTEGER.fullmatch(cell)


def _with_other_columns(name: str, lines: Sequence[SampledLine]) -> Layout | None:
    """Such as an index or counts. None if rows are just a key and values."""
    texts = [line.text for line in lines]
    tables = {each: [_cells(text, each) for text in texts] for each in map(Dialect, SEPARATORS)}
    dialect, table = max(tables.items(), key=lambda item: sum(map(_numbers, item[1])))
    width = statistics.mode(map(len, table[len(table) // 2 :]))
    start = [len(row) for row in table].index(width)
    start += _is_heading(table[start])
    if any(_is_decimal(cell) for row in table[:start] for cell in row):  # a row, but damaged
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
    dialect = choose_dialect(texts[start:], [dialect, dialect._replace(decimal_comma=True)])
    dimension = statistics.mode(_counts(lines[start:], dialect))
    return Layout("text", dimension, None, lines[:start], lines[start:], dialect)


def _column_of_integers(rows: Sequence[Sequence[bytes]]) -> int | None:
    """One that varies, among columns of decimals: ids or counts, far more likely than values."""
    columns = list(zip(*rows, strict=True))
    whole = [n for n, column in enumerate(columns) if _are_integers(column)]
    others = [cell for column in columns if not _are_integers(column) for cell in column]
    if len(others) < _FEWEST_JUDGED or sum(map(_is_decimal, others)) < 0.9 * len(others):
        return None
    return next((n for n in whole if len(set(columns[n])) > 1), None)


def _key_column(columns: Sequence[Sequence[bytes]], names: Sequence[bytes]) -> int | None:
    """That of the words, or else the last column of ids whose name says so."""
    words = [n for n, cells in enumerate(columns) if 2 * _numbers(cells) < len(cells)]
    named = [n for n, heading in enumerate(names) if _KEY.fullmatch(heading)]
    if len(words) > 1:
        return None
    key = max(words or [n for n in named if not any(map(_is_decimal, columns[n]))] or [0])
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
    numbers = list(filter(_NUMBER.fullmatch, row))
    return counts_up(numbers) and b" ".join(numbers) in b" ".join(row)


def _names(row: Sequence[bytes], width: int) -> list[bytes]:
    """Empty if the row is only a title. R gives its index no cell in the heading."""
    return [b"", *row][-width:] if _is_heading(row) and len(row) in (width - 1, width) else []


def _is_index(cells: Sequence[bytes], names: Sequence[bytes]) -> bool:
    return _are_integers(cells) and (not names or bool(_INDEX.fullmatch(names[0])))


def _are_integers(cells: Sequence[bytes]) -> bool:
    return all(map(_INTEGER.fullmatch, cells))


def _numbers(cells: Sequence[bytes]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _cells(line: bytes, dialect: Dialect) -> list[bytes]:
    return [cell.encode("latin-1").strip() for cell in dialect.cells(line)]
