"""Files of word pairs, such as MUSE's bilingual dictionaries."""

import re
import warnings

from w2v._support.files import PathLike
from w2v.formats.dialects import counts_up
from w2v.formats.tables import LINES_SAMPLED, SEPARATORS, fields_of, read_lines

_MOST_TITLE_LINES = 10
_HEADER = re.compile(r"(source|src)([ _]word)? (target|tgt|trg)([ _]word)?|word[ _]?1 word[ _]?2")


def read_dictionary(path: PathLike) -> list[tuple[str, str]]:
    """Two words a line. Titles and a header may stand above them; any other line is an error."""
    lines = [(line, text) for line, text in read_lines(path) if not re.match("#[# ]", text)]
    separator = max(SEPARATORS, key=lambda each: _pairs_in(lines[:LINES_SAMPLED], each))
    pairs: list[tuple[str, str]] = []
    titles: list[str] = []
    for line, fields in _rows(lines, separator):
        if not pairs and _HEADER.fullmatch(" ".join(fields).lower().strip()):
            continue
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
        raise ValueError(f"{path} does not start with lines of two words, such as: cat chat")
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


def _rows(lines: list[tuple[int, str]], separator: str) -> list[tuple[int, list[str]]]:
    """Without empty ones, or a column that only numbers them."""
    rows = [(line, fields) for line, text in lines if (fields := fields_of(text, separator))]
    firsts = [fields[0] for _, fields in rows if len(fields) == 3]
    if len(firsts) > max(2, len(rows) / 2) and (counts_up(firsts) or counts_up(firsts[1:])):
        return [(line, fields[len(fields) == 3 :]) for line, fields in rows]
    return rows


def _pairs_in(lines: list[tuple[int, str]], separator: str) -> int:
    return sum(_is_pair(fields) for _, fields in _rows(lines, separator))


def _is_pair(fields: list[str]) -> bool:
    return len(fields) == 2 and all(fields)
