"""Word-similarity and analogy files, as people really have them.

Both are tables. Fields are separated by tabs, semicolons, commas or spaces, whichever makes the
most rows of the right form. Blank lines and # comments may be anywhere; titles and a header may
stand above the first row. Any other line is an error, never skipped.
"""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeAlias

from w2v._support.decoding import read_text
from w2v._support.files import PathLike, check_readable

Question: TypeAlias = tuple[str, ...]  # a is to b as c is to d

_MOST_CHARACTERS = 50_000_000
_SEPARATORS = "\t;, "  # a tie goes to the earlier
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
_SCORE_HEADINGS = {"score", "similarity", "sim", "simlex999", "human (mean)", "mean"}


class Pair(NamedTuple):
    first: str
    second: str
    score: float


class _Row(NamedTuple):
    line: int
    fields: list[str]


def holds_analogies(path: PathLike) -> bool:
    """Tells the two kinds of file apart."""
    lines = _read_lines(path)
    if any(_opens_section(text) for _, text in lines):
        return True
    questions = [row for row in _split(lines, _is_question) if _is_question(row.fields)]
    return len(questions) > sum(_is_pair(row.fields) for row in _split(lines, _is_pair))


def read_pairs(path: PathLike, score_column: int | None = None) -> list[Pair]:
    """Rows of two words and a score. `score_column` counts from 1."""
    rows = _split(_read_lines(path), _is_pair)
    start = next((n for n, row in enumerate(rows) if _is_pair(row.fields)), None)
    if start is None:
        raise ValueError(f"{path} has no line of two words and a score")
    heading = rows[start - 1].fields if start else []
    width = len(rows[start].fields)
    column = score_column - 1 if score_column else _score_column(path, heading, rows[start])

    pairs = []
    for line, fields in rows[start:]:
        if len(fields) != width or column >= width or not _is_pair([*fields[:2], fields[column]]):
            raise ValueError(
                f"{path}, line {line}: expected {width} fields, with two words first and a score "
                f"in column {column + 1}, but found {fields!r:.200}; mend or remove the line"
            )
        pairs.append(Pair(fields[0], fields[1], float(fields[column].replace(",", "."))))
    return pairs


def read_analogies(path: PathLike) -> dict[str, list[Question]]:
    """Rows of four words, by section. A line ": name" opens one; with none, the name is "all"."""
    lines = _read_lines(path)
    names = {line: text.strip(' \t":;,') for line, text in lines if _opens_section(text)}
    sections: dict[str, list[Question]] = {}
    name = None if names else "all"
    rows = _split(lines, _is_question)
    for number, (line, fields) in enumerate(rows):
        if line in names:
            name = names[line]
        elif _is_question(fields) and (name or (number and _is_question(rows[number - 1].fields))):
            sections.setdefault(name or "all", []).append(tuple(fields))
        elif sections or (name and names):
            raise ValueError(
                f"{path}, line {line}: expected four words, or ': name' to open a section, but "
                f"found {fields!r:.200}; mend or remove the line"
            )
    if not sections:
        raise ValueError(f"{path} has no line of four words")
    return sections


def _read_lines(path: PathLike) -> list[tuple[int, str]]:
    """The lines that are not comments, with their numbers."""
    check_readable(Path(path))
    blocks, length = [], 0
    for block in read_text(Path(path), "utf-8-sig", "strict", "save the file as UTF-8"):
        blocks.append(block)
        if (length := length + len(block)) > _MOST_CHARACTERS:
            raise ValueError(f"{path} is over {_MOST_CHARACTERS:,} characters; is it a benchmark?")
    lines = enumerate("".join(blocks).split("\n"), 1)
    return [(number, text) for number, text in lines if not _is_comment(text)]


def _is_comment(text: str) -> bool:
    """A hashtag may be the first word of a row, so "#" alone does not decide."""
    if not text.startswith("#"):
        return False
    readings = (_fields(text, separator) for separator in _SEPARATORS)
    return text[1:2] in "# " or not any(_is_pair(row) or _is_question(row) for row in readings)


def _split(lines: list[tuple[int, str]], has_form: Callable[[list[str]], bool]) -> list[_Row]:
    sample = [text for _, text in lines[:500]]
    separator = max(_SEPARATORS, key=lambda s: sum(has_form(_fields(text, s)) for text in sample))
    rows = (_Row(number, _fields(text, separator)) for number, text in lines)
    return [row for row in rows if row.fields]


def _fields(text: str, separator: str) -> list[str]:
    if separator == " ":
        return text.split()
    try:
        fields = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a field too long to be a word; the caller reports the line
        return [text]
    fields = [field.strip() for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _opens_section(text: str) -> bool:
    return bool(re.match(r'\s*"?:\s*\w', text)) and not _is_pair(text.split())


def _is_pair(fields: list[str]) -> bool:
    return all(fields[:2]) and any(map(_NUMBER.fullmatch, fields[2:]))


def _is_question(fields: list[str]) -> bool:
    return len(fields) == 4 and all(fields)


def _score_column(path: PathLike, heading: list[str], row: _Row) -> int:
    numeric = [n for n, field in enumerate(row.fields) if n >= 2 and _NUMBER.fullmatch(field)]
    named = [n for n in numeric if n < len(heading) and heading[n].lower() in _SCORE_HEADINGS]
    if len(named or numeric) > 1:
        raise ValueError(
            f"{path}, line {row.line}: columns {', '.join(str(n + 1) for n in numeric)} all hold "
            f"numbers; say which is the score, such as `score_column={numeric[0] + 1}`"
        )
    return (named or numeric)[0]
