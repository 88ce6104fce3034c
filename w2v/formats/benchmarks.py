"""Word-similarity and analogy files, as people really have them.

Both are tables. Fields are separated by tabs, semicolons, commas or spaces, whichever makes the
most rows of the right form. Blank lines and # comments may be anywhere; titles and a header may
stand above the first row. Any other line is an error, never skipped.
"""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from w2v._support.files import PathLike
from w2v.formats.dialects import counts_up
from w2v.formats.tables import (
    LINES_SAMPLED,
    NUMBER,
    SEPARATORS,
    Row,
    as_number,
    fields_of,
    read_lines,
    warn_of_heading,
)

Question: TypeAlias = tuple[str, ...]  # a is to b as c is to d

_WORD_HEADING = re.compile(r"\b(?:word|term|w)[ _]?[12]\b", re.IGNORECASE)
SCORE_HEADINGS = {"score", "similarity", "sim", "simlex999", "human (mean)", "mean"}


class Pair(NamedTuple):
    first: str
    second: str
    score: float


def holds_analogies(path: PathLike) -> bool:
    """Tells the two kinds of file apart."""
    lines = _uncommented_lines(path)
    if any(_opens_section(text) for _, text in lines):
        return True
    is_pair = _form_of_pairs(lines)
    lines = [(number, text) for number, text in lines if not _names_word_columns([text])]
    questions = sum(_is_question(row.fields) for row in _split(lines, _is_question))
    return questions > sum(is_pair(row.fields) for row in _split(lines, is_pair))


def read_pairs(path: PathLike, score_column: int | None = None) -> list[Pair]:
    """Rows of two words and a score. `score_column` counts from 1."""
    lines = _uncommented_lines(path)
    rows = _split(lines, is_pair := _form_of_pairs(lines))
    width, _ = _usual_width([row.fields for row in rows], is_pair)
    if not width:
        raise ValueError(
            f"{path} has no line of two words and then a score; if its columns are in another "
            "order, head them word1, word2 and score"
        )
    heading, rows = _take_heading(path, rows, width)
    sound = [row for row in rows if len(row.fields) == width and is_pair(row.fields)]
    if not sound:
        raise ValueError(f"{path} has no line of two words and then a score below its header")
    first, second = _word_columns(path, heading, sound)
    column = score_column - 1 if score_column else _score_column(path, heading, sound[0], second)
    if column in (first, second):
        raise ValueError(f"{path}: column {column + 1} holds words, so it cannot be the score")

    pairs = []
    for line, fields in rows:
        cells = [fields[n] if n < len(fields) else "" for n in (first, second, column)]
        if len(fields) != width or not _is_pair(cells):
            raise ValueError(
                f"{path}, line {line}: expected {width} fields, with two words, and a score "
                f"in column {column + 1}, but found {fields!r:.200}; mend or remove the line"
            )
        pairs.append(Pair(cells[0], cells[1], as_number(cells[2])))
    return pairs


def read_analogies(path: PathLike) -> dict[str, list[Question]]:
    """Rows of four words, by section. A line ": name" opens one; with none, the name is "all"."""
    lines = _uncommented_lines(path)
    names = {line: text.strip(' \t":;,') for line, text in lines if _opens_section(text)}
    sections: dict[str, list[Question]] = {}
    name = None if names else "all"
    rows = _split(lines, _is_question)
    above = [row for row in rows if row.line < min(names, default=0) and _is_question(row.fields)]
    for line, fields in rows:
        if line in names:
            name = names[line]
        elif not sections and _names_word_columns(fields):
            continue
        elif name is None and len(above) == 1 and _is_question(fields):
            warn_of_heading(path, line, fields)
        elif _is_question(fields):
            sections.setdefault(name or "all", []).append(tuple(fields))
        elif sections or (name and names):
            raise ValueError(
                f"{path}, line {line}: expected four words, or ': name' to open a section, but "
                f"found {fields!r:.200}; mend or remove the line"
            )
    if not sections:
        raise ValueError(f"{path} has no line of four words")
    return sections


def _uncommented_lines(path: PathLike) -> list[tuple[int, str]]:
    """The lines that are not comments, with their numbers."""
    return [(number, text) for number, text in read_lines(path) if not _is_comment(text)]


def _is_comment(text: str) -> bool:
    """A hashtag may be the first word of a row, so "#" alone does not decide."""
    if not text.startswith("#"):
        return False
    readings = (fields_of(text, separator) for separator in SEPARATORS)
    return text[1:2] in "# " or not any(_is_pair(row) or _is_question(row) for row in readings)


def _split(lines: list[tuple[int, str]], has_form: Callable[[list[str]], bool]) -> list[Row]:
    def rows_that_fit(separator: str) -> int:
        sample = [fields_of(text, separator) for _, text in lines[:LINES_SAMPLED]]
        return _usual_width(sample, has_form)[1]

    separator = max(SEPARATORS, key=rows_that_fit)
    rows = (Row(number, fields_of(text, separator)) for number, text in lines)
    return [row for row in rows if row.fields]


def _usual_width(rows: list[list[str]], has_form: Callable[[list[str]], bool]) -> tuple[int, int]:
    """The commonest number of fields in the rows of the right form, and how many have it."""
    widths = Counter(len(row) for row in rows if has_form(row) and not _names_word_columns(row))
    return widths.most_common(1)[0] if widths else (0, 0)


def _take_heading(path: PathLike, rows: list[Row], width: int) -> tuple[list[str], list[Row]]:
    """The names of the columns, if they have any, and the rows that must all be pairs."""
    start = 0
    for start, (_, fields) in enumerate(rows):
        if _names_word_columns(fields) or (len(fields) == width and _names_score(fields)):
            return fields if len(fields) == width else [], rows[start + 1 :]
        if len(fields) == width and _is_pair(fields):
            break
    for line, fields in rows[:start]:
        if len(fields) in (2, width) or _is_pair(fields):  # may be a pair with a spoilt score
            warn_of_heading(path, line, fields)
    return [], rows[start:]


def _names_word_columns(fields: list[str]) -> bool:
    """As in "Word 1", "Word 2". Keys may be spelled so too, but then a score follows."""
    text = " ".join(fields)
    rest, names = _WORD_HEADING.subn(" ", text)
    return names == 2 and not _has_score(re.split(r"[\s;,]+", rest))


def _names_score(fields: list[str]) -> bool:
    return not _has_score(fields[2:]) and any(name.lower() in SCORE_HEADINGS for name in fields[2:])


def _has_score(fields: list[str]) -> bool:
    """A header may have numbers too, for the columns of raters 1, 2, 3."""
    numbers = list(filter(NUMBER.fullmatch, fields))
    return len(numbers) == 1 or not counts_up(numbers)


def _opens_section(text: str) -> bool:
    return bool(re.match(r'\s*"?:\s*\w', text)) and not _is_pair(text.split())


def _is_pair(fields: list[str]) -> bool:
    return all(fields[:2]) and any(map(NUMBER.fullmatch, fields[2:]))


def _form_of_pairs(lines: list[tuple[int, str]]) -> Callable[[list[str]], bool]:
    """Where a header names the columns of the words, the score may be anywhere."""
    if any(_names_word_columns([text]) for _, text in lines[:LINES_SAMPLED]):
        return lambda fields: len(fields) > 2 and any(map(NUMBER.fullmatch, fields))
    return _is_pair


def _is_question(fields: list[str]) -> bool:
    return len(fields) == 4 and all(fields)


def _word_columns(path: PathLike, heading: list[str], rows: list[Row]) -> tuple[int, int]:
    named = [n for n, name in enumerate(heading) if _WORD_HEADING.fullmatch(name)]
    if len(named) == 2:
        return named[0], named[1]
    columns = [set(column) for column in zip(*(row.fields for row in rows), strict=True)]
    has_words = [not all(map(NUMBER.fullmatch, column)) for column in columns]
    is_numbered = heading[:1] == [""] or has_words[:3] == [False, True, True]
    first = int(is_numbered and len(columns) > 3)
    a, b, after = columns[first : first + 3]
    if has_words[first + 2] and 2 * min(len(a), len(b)) < len(after):
        raise ValueError(
            f"{path}: column {first + 3} looks more like one of the words than column {first + 1} "
            f"or {first + 2} does; head the right two word1 and word2"
        )
    return first, first + 1


def _score_column(path: PathLike, heading: list[str], row: Row, second_word: int) -> int:
    named = [n for n, name in enumerate(heading) if name.lower() in SCORE_HEADINGS]
    numeric = [n for n, text in enumerate(row.fields) if NUMBER.fullmatch(text)]
    # Numbers before the words may be row numbers, unless their heading says otherwise.
    columns = [n + 1 for n in named or (n for n in numeric if n > second_word)]
    if not columns:
        raise ValueError(
            f"{path}, line {row.line}: found no score after the two words; head its column score"
        )
    if len(columns) > 1:
        raise ValueError(
            f"{path}, line {row.line}: columns {', '.join(map(str, columns))} all hold numbers; "
            f"say which is the score, such as `score_column={columns[0]}`"
        )
    return columns[0] - 1
