"""Whether a text is a CSV or TSV table, and if so its separator, its quoting and its header.

Prose has commas and baskets have rows, so rows of one width are not enough. A table has a header
with a name that we know, or headings above numbers, or a column of phrases beside separators that
no space follows.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import islice
from typing import NamedTuple, Self

from w2v._core.text import BACKSLASHED, DOUBLED, MAYBE_BARE, split_rows
from w2v.formats.tables import MOST_TITLE_LINES, Row, counts_up

FEWEST_WORDS = 3  # on average, in a column of text
LONGEST_ITEM = 6  # words, on average
TABLE_SUFFIXES = ".csv", ".tsv"
TEXT_HEADINGS = {
    "abstract", "body", "comment", "content", "description", "document", "message", "review",
    "sentence", "text", "tokens", "tweet",
}  # fmt: skip

_KNOWN = TEXT_HEADINGS | {"id", "0"}
# Each separator, as prose does not have it: with no space after, and not in a number.
# A tie goes to the earlier.
_TIGHT = {",": r",(?:[^\s\d]|(?<!\d,)\d)", "\t": "\t", ";": r";\S", "|": r"\|\S"}
_OF_EVENTS = re.compile(
    r".{,20}(date|time|timestamp|_at)|(user|customer|session|visitor|order|invoice)[ _]?(id|no)?"
)
_NO_FIGURE = "", "NA", "N/A", "NAN", "NULL"
_ROWS_SAMPLED = 200
_LONG_ROW = 100_000  # characters; the sample may end inside such a row
_MOST, _NEARLY_ALL = 0.9, 0.98
_LONGEST_HEADING = 12  # words
_LONGEST_QUESTION = 30  # words, of a survey
# Thai, Lao, Burmese, Khmer, kana and Han, in runs about as long as a word.
_UNSPACED_WORD = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{4}|[\u3040-\u30ff\u3400-\u9fff]{2}"


class CsvDialect(NamedTuple):
    separator: str
    quoting: int = DOUBLED


class TableStart(NamedTuple):
    dialect: CsvDialect
    first: Row  # the header, or else the first row
    has_header: bool
    titles: int  # the rows above that are not empty
    below: list[Row]  # as many as were sampled

    @property
    def is_of_events(self) -> bool:
        return self.has_header and any(_OF_EVENTS.fullmatch(folded(x)) for x in self.first.fields)

    def could_be_baskets(self, delimiter: str) -> bool:
        """Not under a header that has another separator, or that has prose below it."""
        names = self.first.fields
        if not self.has_header or len(names) < 2:
            return True
        longest = (max(map(count_words, row), default=0) for _, row in self.below)
        has_items = _share(words <= LONGEST_ITEM for words in longest) >= 0.5
        return delimiter in self.dialect.separator.join(names) and has_items


class _Sample(NamedTuple):
    dialect: CsvDialect
    lines: Sequence[str]
    rows: list[Row]

    def start(self, first: int, has_header: bool) -> TableStart:
        return TableStart(self.dialect, self.rows[first], has_header, first, self.rows[first + 1 :])

    def column(self, place: int, start: int) -> list[str]:
        """The cells that are not empty."""
        return [cell for _, row in self.rows[start:] for cell in row[place : place + 1] if cell]

    def share_as_wide(self, first: int) -> float:
        """Of the rows below that one."""
        return _share(fits(row, self.rows[first].fields) for _, row in self.rows[first + 1 :])

    def is_tight(self, start: int) -> bool:
        pattern = re.compile(rf'^"|^\S*$|{_TIGHT[self.dialect.separator]}')
        return _share(pattern.search(self.lines[row.line - 1]) for row in self.rows[start:]) > _MOST

    def could_head(self, number: int, place: int) -> bool:
        """Whether a cell is a name above longer texts, or a survey's question above answers."""
        cell, below = self.rows[number].fields[place], self.column(place, number + 1)
        if cell.endswith("?"):
            are_answers = _share(each.endswith("?") for each in below) < 1 - _MOST
            return are_answers and count_words(cell) <= _LONGEST_QUESTION
        is_short = count_words(cell) <= min(_mean_words(below) / 3, 3)
        return is_short and not cell.endswith((".", "!"))

    def is_repeated(self, first: int) -> bool:
        """Whether a cell of that row comes again below, as a label does and a heading does not."""
        header = self.rows[first].fields
        below = (row for _, row in self.rows[first + 1 :] if row != header)
        return any(a and a == b for row in below for a, b in zip(header, row, strict=False))


def find_table(text: str, suffix: str, column: str | None, is_needed: bool) -> TableStart | None:
    """`text` is the start of a file. It is said to have the `column` if that `is_needed`."""
    lines, has_suffix = text.split("\n"), suffix in TABLE_SUFFIXES
    opening = "\n".join(islice(filter(str.strip, lines), MOST_TITLE_LINES + 1))
    separators = [x for x in _TIGHT if is_needed or has_suffix or _could_separate(x, opening)]
    samples = [_sampled(text, lines, dialect_of(text, each)) for each in separators]
    # A cell may be the same number, and a word that comes again below is a label.
    names = {folded(column)} if column and not column.isdigit() else set()
    named = _headers_with(names, samples) if is_needed else ()
    if given := _best((s, n) for s, n in named if not (n and s.is_repeated(n))):
        return given

    known, is_first = list(_headers_with(_KNOWN | names, samples)), is_needed and column == "0"
    shaped = filter(None, (_by_shape(sample, has_suffix) for sample in samples))
    return (
        _best(each for each in known if _is_plainly_header(*each, has_suffix))
        or max(shaped, key=lambda each: (each.has_header, -each.titles), default=None)
        or _best((s, n) for s, n in known if has_suffix and _is_lone_heading(s, n))
        or (_as_one_column(samples, is_first) if has_suffix or is_first else None)
    )


def find_log(text: str, column: str) -> TableStart | None:
    """For a text that is known to be a table. If `column` is a number, it has no header."""
    lines = text.split("\n")
    samples = [_sampled(text, lines, dialect_of(text, each)) for each in _TIGHT]
    if not column.isdigit() and (named := _best(_headers_with({folded(column)} - {""}, samples))):
        return named
    widest = max(samples, key=lambda each: sum(len(row) for _, row in each.rows))
    if not widest.rows:
        return None
    width = len(widest.rows[len(widest.rows) // 2].fields)
    first = next(n for n, (_, row) in enumerate(widest.rows) if len(row) == width)
    return widest.start(first, not column.isdigit() or counts_up(widest.rows[first].fields))


def fits(row: list[str], header: list[str]) -> bool:
    """Spreadsheets pad either with empty cells."""
    return not (any(header[len(row) :]) or any(row[len(header) :]))


def folded(name: str) -> str:
    """Only its start is normalised, which takes the square of the length of a run of accents."""
    return (unicodedata.normalize("NFKC", name[:1000]) + name[1000:]).strip().casefold()


def count_words(text: str) -> int:
    return len(text.split()) + (0 if text.isascii() else len(re.findall(_UNSPACED_WORD, text)))


def _could_separate(separator: str, opening: str) -> bool:
    """This spares most prose any further look. Only a first line may be spaced like prose."""
    first = opening.partition("\n")[0][:1000]
    is_header = separator in first and any(folded(x) in _KNOWN for x in first.split(separator))
    return is_header or (separator in opening and bool(re.search(_TIGHT[separator], opening)))


def dialect_of(text: str, separator: str) -> CsvDialect:
    """A quote in a cell is doubled, or has a backslash as from Spark, or between tabs is bare."""
    single = text.replace('""', "")
    inside = re.findall(f'"(?<=([^{separator}\n])")[^{separator}\n]', single)
    if 2 * inside.count("\\") > len(inside):
        return CsvDialect(separator, BACKSLASHED)
    if separator == "\t":
        lines = single.split("\n")
        [(tabs, _)] = Counter(line.count("\t") for line in lines).most_common(1)
        unclosed = {line.count("\t") for line in lines if line.count('"') % 2}
        if inside or '"' not in text or (tabs and unclosed == {tabs}):
            return CsvDialect(separator, MAYBE_BARE)
    return CsvDialect(separator)


def rows_in(text: str, dialect: CsvDialect) -> list[Row]:
    """The first that are not empty. One that cannot be read has no fields."""
    found, starts, _, _ = split_rows(text, *dialect, 1, _ROWS_SAMPLED)
    rows = (Row(n, [cell.strip() for cell in row]) for n, row in zip(starts, found, strict=True))
    kept = [row for row in rows if any(row.fields) or not row.fields]
    lines = text.split("\n", starts[-1] if starts else 0)
    # R writes no heading above the rows' names, which it quotes.
    are_named = all(re.match(r'"\d+"', lines[row.line - 1]) for row in kept[1:])
    if are_named and kept and {len(row.fields) - 1 for row in kept[1:]} == {len(kept[0].fields)}:
        kept[0].fields.insert(0, "")
    return kept


def _sampled(text: str, lines: Sequence[str], dialect: CsvDialect) -> _Sample:
    return _Sample(dialect, lines, rows_in(text, dialect))


def _headers_with(names: Set[str], samples: list[_Sample]) -> Iterator[tuple[_Sample, int]]:
    for sample in samples:
        for number, (_, fields) in enumerate(sample.rows[: MOST_TITLE_LINES + 1]):
            if any(folded(field) in names for field in fields):
                yield sample, number


def _best(headers: Iterable[tuple[_Sample, int]]) -> TableStart | None:
    """A title may be a column's name too, and so may a cell."""

    def rank(header: tuple[_Sample, int]) -> tuple[float, ...]:
        sample, number = header
        share, width = sample.share_as_wide(number), _width(sample.rows[number].fields)
        return width > 1 and (share > 0.5 or not number), width > 1, -number, share

    sample, number = max(headers, key=rank, default=(None, 0))
    return sample and sample.start(number, has_header=True)


def _is_plainly_header(sample: _Sample, number: int, has_suffix: bool) -> bool:
    """Of a row that has a known heading in it."""
    fields = sample.rows[number].fields
    if _width(fields) < 2 or any(field.isdigit() for field in fields):
        return False
    if max(map(count_words, fields)) > _LONGEST_HEADING or sample.is_repeated(number):
        return False
    # Below rows of its own width, it is likelier one of them, as "abstract" is in a dictionary.
    alike = sum(_width(row) == _width(fields) for _, row in sample.rows[:number])
    if alike > 1 or (alike and max(map(count_words, fields)) >= FEWEST_WORDS):
        return False
    is_even = len(sample.rows) > number + 1 and sample.share_as_wide(number) > _MOST
    return has_suffix or is_even + sample.is_tight(number) + (number == 0 and all(fields[1:])) >= 2


def _is_lone_heading(sample: _Sample, number: int) -> bool:
    return _width(sample.rows[number].fields) == 1 and sample.share_as_wide(number) > _MOST


def _as_one_column(samples: list[_Sample], is_asked: bool) -> TableStart | None:
    """Only quotes, or a first line that is unlike the others, tell it from plain text."""
    for sample in samples[:2]:  # commas and tabs
        if {len(row.fields) for row in sample.rows} == {1}:
            is_quoted = any(sample.lines[row.line - 1].startswith('"') for row in sample.rows)
            is_quoted &= sample.dialect.quoting != MAYBE_BARE
            if (has_header := sample.could_head(0, 0)) or is_quoted or is_asked:
                return sample.start(0, has_header)
    return None


class _Shape(NamedTuple):
    """What the columns hold, in rows that are below any titles."""

    width: int
    words: dict[int, float]  # the mean in a cell, for each column that is not empty
    figures: set[int]  # the columns of numbers, dates or codes
    digits: set[int]  # those of them that have no letter

    @classmethod
    def of(cls, sample: _Sample, start: int, width: int) -> Self:
        columns = {n: cells for n in range(width) if (cells := sample.column(n, start))}
        figures = {n for n, cells in columns.items() if _share(map(_is_figure, cells)) > _MOST}
        digits = {n for n in figures if not any(map(_has_letter, columns[n]))}
        return cls(width, {n: _mean_words(cells) for n, cells in columns.items()}, figures, digits)

    @property
    def texts(self) -> list[int]:
        return [
            n for n, mean in self.words.items() if mean >= FEWEST_WORDS and n not in self.figures
        ]

    def is_like(self, row: list[str]) -> bool:
        """As a title or a header is not."""
        if len(row) < self.width or _width(row) < 2 or (counts_up(row) and self.texts):
            return False
        filled = {n for n in self.figures if row[n].upper() not in _NO_FIGURE}
        if filled != self.figures and not row[0]:  # above pandas' index
            return False
        has_letters = any(_has_letter(row[n]) for n in filled & self.digits)
        return all(_is_figure(row[n]) for n in filled) and not has_letters


def _by_shape(sample: _Sample, has_suffix: bool) -> TableStart | None:
    """For a table with headings that we do not know, or with none."""
    rows = [row.fields for row in sample.rows]
    if len(rows) < 3 - has_suffix:
        is_cut = len(rows) == 1 and len("".join(sample.lines[1:])) > _LONG_ROW
        return sample.start(0, True) if has_suffix and is_cut and _width(rows[0]) > 1 else None
    body = min(len(rows) // 2, MOST_TITLE_LINES + 1)
    [(width, times)] = Counter(map(len, rows[body:])).most_common(1)
    is_even = times > _MOST * len(rows[body:]) and sample.is_tight(body)
    if not (has_suffix or is_even):
        return None
    shape = _Shape.of(sample, body, width)
    first = next((n for n, row in enumerate(rows[: body + 1]) if shape.is_like(row)), None)
    if first is None or len(shape.words) < 2:
        return None

    # A letter may quote a table, or line its words up with tabs. A spreadsheet pads its titles.
    has_titles_only = first <= 2 or all(len(row) == width for row in rows[:first])
    has_titles_only |= bool(shape.texts) and first < (1 - _MOST) * len(rows)
    is_alone = has_titles_only and sample.share_as_wide(first) >= _NEARLY_ALL
    is_filled = len(shape.words) == width and len(sample.column(0, body)) == len(rows[body:])
    if not (has_suffix or (is_alone and is_filled)):
        return None
    if first and _width(above := rows[first - 1]) > 1 and (shape.figures or counts_up(above)):
        # A first row with a figure missing is unlike the others too, but has a text.
        alike = (n for n in reversed(range(first)) if len(rows[n]) == width and all(rows[n][1:]))
        heads = (n for n in alike if all(sample.could_head(n, each) for each in shape.texts))
        return sample.start(next(heads, first - 1), has_header=True)
    if not (is_even and shape.texts):
        return None
    return sample.start(first, _heads_texts(sample, shape, first))


def _heads_texts(sample: _Sample, shape: _Shape, number: int) -> bool:
    """Of a row that is like those below it. A year may head a column of other figures."""
    row = sample.rows[number].fields
    if any(folded(row[n]) in TEXT_HEADINGS for n in shape.texts):
        return True
    are_names = all(sample.could_head(number, n) for n in shape.texts)
    below = (cell for n in shape.figures for cell in sample.column(n, number + 1))
    are_years = all(_is_year(row[n]) for n in shape.figures) and not any(map(_is_year, below))
    return are_names and are_years and not sample.is_repeated(number)


def _mean_words(cells: list[str]) -> float:
    return sum(map(count_words, cells)) / max(len(cells), 1)


def _is_figure(cell: str) -> bool:
    """A number, a date or a code."""
    return len(cell) < 50 and count_words(cell) <= 3 and any(map(str.isdigit, cell))


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", cell))


def _has_letter(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _width(fields: list[str]) -> int:
    return max((place + 1 for place, field in enumerate(fields) if field), default=0)


def _share(truths: Iterable[object]) -> float:
    counts = Counter(map(bool, truths))
    return counts[True] / counts.total() if counts else 1
