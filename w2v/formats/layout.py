"""Telling from its first lines how a file of vectors is laid out. docs/formats.md has the rules.

Nothing in a word2vec header says whether text or binary follows, and GloVe has no header at all.
"""

import codecs
import io
import re
import statistics
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from w2v._core.vectors import inspect_line
from w2v.formats import deeplearning4j
from w2v.formats.columns import choose_columns, column_of_integers
from w2v.formats.dialects import (
    INTEGER,
    NUMBER,
    PLAIN,
    Dialect,
    choose_dialect,
    counts_up,
    is_decimal,
    with_quoting,
)
from w2v.formats.stream import LONGEST_ROW, Stream

SAMPLE_LINES = 24

_HEADER = re.compile(rb"\s*(\d{1,30})[ \t,;]+(\d{1,30})[\s,;]*")
_ENDS_IN_DECIMAL = re.compile(rb".+[ ,;:|][-+]?\d+\.\d+([eE][-+]?\d+)?")
_KEY_HEADINGS = {b"", b"word", b"key", b"token", b"term", b"item", b"id", b"index", b"name"}
_PRINTABLE_AFTER_KEY = re.compile(rb"(?:[^ \0]* )?[ -~\s]*")

_OTHER_FILES = {
    rb"\x80[\2-\5]": (
        "a pickle, such as gensim's own format, and opening one can run code; "
        "if you trust it, run: w2v convert --from gensim FILE OUTPUT.w2v"
    ),
    rb"\x93NUMPY": "a NumPy array, which has no keys; use Vectors(keys, numpy.load(path))",
    rb".{257}ustar[\0 ]": "a tar archive; unpack it",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file itself with git lfs pull",
    rb"(\d+ ){6}[^\s\d]+ [^\s\d]+\r?\n0 ": (
        "a floret table, whose rows are hash buckets and not words; "
        "open the .vec file that was written beside it"
    ),
}


class Line(NamedTuple):
    number: int
    start: int  # in bytes
    text: bytes


class Layout(NamedTuple):
    kind: Literal["text", "binary", "keyless"]
    dimension: int
    declared_rows: int | None  # None with no header
    titles: Sequence[Line]  # above the header or the first row
    rows: Sequence[Line]  # the first few; in a binary file, they end at any LF byte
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


def refuse_other_files(stream: Stream) -> None:
    for signature, description in _OTHER_FILES.items():
        if re.match(signature, stream.data, re.DOTALL):
            raise ValueError(f"{stream.name} is {description}")


def find_layout(stream: Stream) -> Layout:
    """Uses up nothing of the stream."""
    while stream.data.count(b"\n") < SAMPLE_LINES and len(stream.data) <= LONGEST_ROW:
        if not stream.read_more():
            break
    lines = list(islice(_lines(stream.data), SAMPLE_LINES))
    if not lines:
        raise ValueError(f"{stream.name} is empty; was it written or downloaded in full?")
    if stream.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError(f"{stream.name} is UTF-16 text; pass `encoding='utf-16'`")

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
    if (column := column_of_integers(values)) is not None:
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
    return all(map(NUMBER.fullmatch, keys)) and not all(map(INTEGER.fullmatch, keys))


def could_end_in_values(keys: Sequence[bytes]) -> bool:
    """As when another separator follows the key than those between the numbers."""
    return 2 * sum(bool(_ENDS_IN_DECIMAL.fullmatch(key)) for key in keys) > len(keys)


def could_be_benchmark(layout: Layout) -> bool:
    """Whether most rows start with two words or two ids, and so not with a key and a value."""

    def starts_with_two_keys(line: Line) -> bool:
        plain = layout.dialect.to_plain(line.text)
        key, count, _ = inspect_line(plain)
        two_words = layout.space_ends_keys and b" " in key
        return count < 2 or two_words or all(map(INTEGER.fullmatch, plain.split()[:2]))

    has_header = layout.declared_rows is not None
    return not has_header and 2 * sum(map(starts_with_two_keys, layout.rows)) >= len(layout.rows)


def _lines(data: bytes) -> Iterator[Line]:
    """Those with more in them than separators."""
    file = io.BytesIO(data)
    file.seek(start := len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0)
    for number, text in enumerate(file, 1):
        if text.strip(b" \t\r\n,;"):
            yield Line(number, start, text.removesuffix(b"\n"))
        start += len(text)


def _dialect_of(lines: Sequence[Line]) -> Dialect:
    return choose_dialect([line.text for line in lines if not _HEADER.fullmatch(line.text)])


def _counts(lines: Sequence[Line], dialect: Dialect) -> list[int]:
    return [inspect_line(dialect.to_plain(line.text))[1] for line in lines]


def _keys(lines: Sequence[Line], dialect: Dialect) -> list[bytes]:
    return [inspect_line(dialect.to_plain(line.text))[0] for line in lines]


def _of_deeplearning4j(lines: Sequence[Line]) -> Layout | None:
    has_header = bool(deeplearning4j.HEADER.fullmatch(lines[0].text))
    rows = lines[has_header:]
    if not deeplearning4j.are_encoded(_keys(rows, PLAIN)):
        return None
    if has_header:
        size, dimension, _ = map(int, lines[0].text.split())
        return Layout("text", dimension, size, [], rows, PLAIN, base64_keys=True)
    dimension = statistics.mode(_counts(rows, PLAIN))
    return Layout("text", dimension, None, [], rows, PLAIN, base64_keys=True)


def _with_header(lines: Sequence[Line], dialect: Dialect) -> Layout | None:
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


def _with_other_columns(name: str, lines: Sequence[Line]) -> Layout | None:
    if not (chosen := choose_columns(name, [line.text for line in lines])):
        return None
    at, dialect = chosen
    dimension = statistics.mode(_counts(lines[at:], dialect))
    return Layout("text", dimension, None, lines[:at], lines[at:], dialect)


def _without_header(lines: Sequence[Line], dialect: Dialect) -> Layout | None:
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
    return len(fields) > dimension and 2 * sum(map(is_decimal, fields)) >= dimension


def _numbers_its_columns(lines: Sequence[bytes], dimension: int) -> bool:
    """A heading of 0, 1, 2 or 1, 2, 3 would pass for a row. A short one may really be a row."""
    first, *others = (line.split() for line in lines)
    label, numbers = b" ".join(first[:-dimension]), first[-dimension:]
    has_decimals = any(not all(map(INTEGER.fullmatch, row[-dimension:])) for row in others)
    is_likely = dimension > 4 or label.strip(b'"').lower() in _KEY_HEADINGS
    return counts_up(numbers) and has_decimals and is_likely
