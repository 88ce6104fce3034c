"""Pairs of sentences with a score: the STS Benchmark, three plain columns, or named columns."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from w2v._support.files import PathLike
from w2v.formats.benchmarks import SCORE_HEADINGS, Pair
from w2v.formats.dialects import counts_up
from w2v.formats.tables import (
    LINES_SAMPLED,
    NUMBER,
    as_number,
    fields_of,
    read_lines,
    trimmed,
    warn_of_heading,
)

_SENTENCE_HEADING = re.compile(r"(sentence|sent|text|s)[ _]?[12ab]")
_SCORE_HEADINGS = SCORE_HEADINGS | {"label", "gold", "relatedness_score", "similarity_score"}
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_WORDS_OF_A_SENTENCE = 3


class _Columns(NamedTuple):
    first: int
    second: int
    score: int
    widths: range

    def fit(self, fields: Sequence[str]) -> bool:
        return len(fields) in self.widths and bool(
            fields[self.first] and fields[self.second] and NUMBER.fullmatch(fields[self.score])
        )

    def fit_well(self, fields: Sequence[str]) -> bool:
        """A sentence may be a number, but most are not."""
        return self.fit(fields) and not any(NUMBER.fullmatch(fields[n]) for n in self[:2])


_UNNAMED = (
    _Columns(0, 1, 2, range(3, 4)),
    _Columns(1, 2, 0, range(3, 4)),
    _Columns(1, 2, 3, range(4, 5)),  # these two come after row numbers
    _Columns(2, 3, 1, range(4, 5)),
    _Columns(5, 6, 4, range(7, 10)),  # the STS Benchmark, where some rows go on to name sources
)


def holds_sentences(path: PathLike) -> bool:
    """As against pairs of words."""
    rows, columns = _sample(read_lines(path))[1:]
    texts = [row[n] for row in rows if columns.fit(row) for n in columns[:2]]
    long = sum(len(text.split()) >= _WORDS_OF_A_SENTENCE for text in texts)
    return len(texts) >= len(rows) and 2 * long > len(texts)


def read_sentence_pairs(path: PathLike) -> list[Pair]:
    """Blank lines and # comments may be anywhere, and titles above the first row."""
    lines = read_lines(path)
    separator, sample, columns = _sample(lines)
    if not any(map(columns.fit_well, sample)):
        raise ValueError(
            f"{path} has no line of two sentences and a score; separate them by tabs, or head "
            "their columns sentence1, sentence2 and score"
        )
    pairs, scores = [], []
    for (line, text), fields in zip(lines, _split(lines, separator), strict=True):
        if columns.fit(fields):
            scores.append(fields[columns.score])
            pairs.append(Pair(fields[columns.first], fields[columns.second], as_number(scores[-1])))
        elif not fields or text.startswith("#") or (not pairs and _named(fields)):
            continue
        elif pairs:
            raise ValueError(
                f"{path}, line {line}: expected sentences in columns {columns.first + 1} and "
                f"{columns.second + 1}, and a score in column {columns.score + 1} of "
                f"{columns.widths[0]}, but found {fields!r:.300}; mend or remove the line"
            )
        elif len(fields) > 1:
            warn_of_heading(path, line, fields)
    if columns.score == 0 and len(scores) > 10 and counts_up(scores):
        raise ValueError(f"{path}: column 1 only numbers the rows; add a column of scores")
    return pairs


def _sample(lines: list[tuple[int, str]]) -> tuple[str, list[list[str]], _Columns]:
    """The separator and the columns that fit most of the first rows, and those rows."""
    readings = []
    for separator in "\t;,":
        rows = list(itertools.islice(filter(None, _split(lines, separator)), LINES_SAMPLED))
        named = next(filter(None, map(_named, rows)), None)
        readings += [(separator, rows, columns) for columns in ([named] if named else _UNNAMED)]
    return max(readings, key=lambda reading: sum(map(reading[2].fit_well, reading[1])))


def _split(lines: list[tuple[int, str]], separator: str) -> Iterator[list[str]]:
    if separator != "\t":
        return (fields_of(text, separator) for _, text in lines)
    # Between tabs a quotation mark is part of the sentence, unless a spreadsheet did the quoting.
    marked = (cell for _, text in lines if '"' in text for cell in text.split("\t") if '"' in cell)
    rows = (text.split("\t") for _, text in lines)
    if all(map(_QUOTED.fullmatch, marked)):
        rows = (
            [cell[1:-1].replace('""', '"') if '"' in cell else cell for cell in r] for r in rows
        )
    return map(trimmed, rows)


def _named(fields: list[str]) -> _Columns | None:
    """The columns, if this is a header that names them."""
    names = [field.lower() for field in fields]
    texts = [n for n, name in enumerate(names) if _SENTENCE_HEADING.fullmatch(name)]
    scores = [n for n, name in enumerate(names) if name in _SCORE_HEADINGS]
    if len(scores) > 1:  # beside a score, a label is a class
        scores = [n for n in scores if names[n] != "label"]
    if len(texts) != 2 or len(scores) != 1:
        return None
    least = max(*texts, *scores) + 1
    return _Columns(texts[0], texts[1], scores[0], range(least, len(fields) + 1))
