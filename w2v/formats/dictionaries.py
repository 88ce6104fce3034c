"""Files of word pairs, such as MUSE's bilingual dictionaries."""

import re
import warnings

from w2v._support.files import PathLike
from w2v.formats.dialects import counts_up
from w2v.formats.tables import LINES_SAMPLED, SEPARATORS, Row, fields_of, read_lines

_MOST_TITLE_LINES = 10
_HEADINGS = [
    re.compile(rf"(?:(?:{side})(?:[ _]word)?|word[ _]?{number})[,;]?", re.IGNORECASE)
    for number, side in ((1, "source|src"), (2, "target|tgt|trg"))
]


def read_dictionary(path: PathLike) -> list[tuple[str, str]]:
    """Two words a line. Titles and a header may stand above them; any other line is an error."""
    lines = [(line, text) for line, text in read_lines(path) if not re.match("#[# ]", text)]
    sample = [(line, text) for line, text in lines[:LINES_SAMPLED] if text.strip()]
    separator = max(SEPARATORS, key=lambda each: _pairs_in(sample, each))
    pairs: list[tuple[str, str]] = []
    titles: list[str] = []
    for line, fields in _rows(lines, separator):
        if _is_pair(fields):
            pairs.append((fields[0], fields[1]))
        elif pairs:
            raise ValueError(
                f"{path}, line {line}: expected a word and its partner, but found {fields!r:.200}; "
                "give each partner a line of its own, and separate words that have spaces by a tab"
            )
        elif len(titles) == _MOST_TITLE_LINES:
            break
        else:
            titles.append(f"line {line}, {fields!r:.200}")
    if not pairs:
        raise ValueError(
            f"{path} does not start with lines of two words, such as: cat chat. "
            "If it has more columns, head the two source and target"
        )
    for title in titles:
        warnings.warn(f"{path}: {title}, is not two words, and is taken for a title", stacklevel=2)
    return pairs


def split_pair(text: str) -> tuple[str, str]:
    """
    >>> split_pair("france paris"), split_pair("new zealand, wellington")
    (('france', 'paris'), ('new zealand', 'wellington'))
    """
    for separator in SEPARATORS:
        if _is_pair(fields := fields_of(text, separator)):
            return fields[0], fields[1]
    raise ValueError(f"{text!r:.200} is not two words; separate them by a space or a comma")


def _rows(lines: list[tuple[int, str]], separator: str) -> list[Row]:
    """Without empty ones. If a header names the two columns, only those, from below it."""
    rows = [Row(line, fields) for line, text in lines if (fields := fields_of(text, separator))]
    for start, (_, names) in enumerate(rows[: _MOST_TITLE_LINES + 1], 1):
        named = [
            n for heading in _HEADINGS for n, name in enumerate(names) if heading.fullmatch(name)
        ]
        if len(named) == 2 and (start == 1 or not _is_pair(rows[start - 2].fields)):
            widths = range(max(named) + 1, len(names) + 1)
            return [
                Row(line, [fields[n] for n in named] if len(fields) in widths else [*fields, ""])
                for line, fields in rows[start:]
            ]
    firsts = [fields[0] for _, fields in rows if len(fields) == 3]
    if len(firsts) > max(2, len(rows) / 2) and (counts_up(firsts) or counts_up(firsts[1:])):
        return [Row(line, fields[len(fields) == 3 :]) for line, fields in rows]  # row numbers
    return rows


def _pairs_in(lines: list[tuple[int, str]], separator: str) -> int:
    """Below any titles, since one of two words would tip the choice towards the space."""
    below = {line for line, _ in lines[min(len(lines) // 2, _MOST_TITLE_LINES) :]}
    return sum(_is_pair(fields) for line, fields in _rows(lines, separator) if line in below)


def _is_pair(fields: list[str]) -> bool:
    return len(fields) == 2 and all(fields)
