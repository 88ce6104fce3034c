"""Pairs of sentences with a score: the STS Benchmark, three plain columns, or named columns."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from w2v._support.files import PathLike
from w2v.formats.benchmarks import SCORE_HEADINGS, Pair
from w2v.formats.dialects import counts_up
from w2v.formats.tables import (
    LINES_SAMPLED,
    NUMBER,
    Row,
    as_number,
    fields_of,
    read_lines,
    trimmed,
    warn_of_heading,
)

_SENTENCE_HEADING = re.compile(r"(sentence|sent|text|s)[ _]?[12ab]")
_SCORE_HEADINGS = SCORE_HEADINGS | {"label", "gold", "relatedness_score", "similarity_score"}
_SHORT = "{0,100000}+"  # csv takes no longer cell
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


class _Table(NamedTuple):
    rows: list[Row]
    columns: _Columns

    @property
    def sample(self) -> list[list[str]]:
        return [row.fields for row in self.rows[:LINES_SAMPLED]]

    @property
    def fit(self) -> int:
        return sum(map(self.columns.fit_well, self.sample))


def holds_sentences(path: PathLike) -> bool:
    """As against pairs of words."""
    table = _best_reading(read_lines(path)[: 2 * LINES_SAMPLED])
    if any(_named(row) and "sent" in " ".join(row).lower() for row in table.sample):
        return True
    texts = [row[n] for row in table.sample if table.columns.fit(row) for n in table.columns[:2]]
    long = sum(len(text.split()) >= _WORDS_OF_A_SENTENCE for text in texts)
    return len(texts) >= len(table.sample) and 2 * long > len(texts)


def read_sentence_pairs(path: PathLike) -> list[Pair]:
    """Blank lines and # comments may be anywhere, and titles above the first row."""
    rows, columns = table = _best_reading(read_lines(path))
    if not table.fit:
        raise ValueError(
            f"{path} has no line of two sentences and a score; separate them by tabs, or head "
            "their columns sentence1, sentence2 and score"
        )
    pairs, has_begun = [], False
    for line, fields in rows:
        if columns.fit(fields):
            pairs.append(
                Pair(
                    fields[columns.first], fields[columns.second], as_number(fields[columns.score])
                )
            )
            has_begun = True
        elif _named(fields) == columns:
            has_begun = True
        elif re.match("#[# ]", fields[0]):
            continue
        elif has_begun:
            raise ValueError(
                f"{path}, line {line}: expected sentences in columns {columns.first + 1} and "
                f"{columns.second + 1}, and a score in column {columns.score + 1} of "
                f"{columns.widths[0]}, but found {fields!r:.300}; mend or remove the line"
            )
        elif len(fields) > 1:
            warn_of_heading(path, line, fields)
    if not any(_named(row.fields) for row in rows[:LINES_SAMPLED]):
        _check_numbering(path, [row.fields for row in rows if columns.fit(row.fields)], columns)
    return pairs


def _check_numbering(path: PathLike, rows: list[list[str]], columns: _Columns) -> None:
    """With no header, only this tells a column of ids from the scores."""
    advice = "head the columns to use sentence1, sentence2 and score"
    if len(rows) > 10 and counts_up([row[columns.score] for row in rows]):
        raise ValueError(f"{path}: column {columns.score + 1} only numbers the rows; {advice}")
    if len(rows[0]) == 4 and not counts_up([row[0] for row in rows]):
        raise ValueError(f"{path} has four columns, and the first is not row numbers; {advice}")


def _best_reading(lines: list[tuple[int, str]]) -> _Table:
    """With the separator and the columns that fit most of the first rows."""

    def readings(separator: str) -> list[_Table]:
        rows = list(_split(lines[: 2 * LINES_SAMPLED], separator))
        named = next(filter(None, (_named(row.fields) for row in rows)), None)
        return [_Table(rows, columns) for columns in ([named] if named else _UNNAMED)]

    best = {each: max(readings(each), key=lambda table: table.fit) for each in "\t;,"}
    separator = max(best, key=lambda each: best[each].fit)
    return _Table(list(_split(lines, separator)), best[separator].columns)


def _split(lines: list[tuple[int, str]], separator: str) -> Iterator[Row]:
    """Between tabs a quotation mark is part of the sentence, unless a spreadsheet put it there."""
    if _is_quoted_throughout("\n".join(text for _, text in lines), separator):
        reader = csv.reader((f"{text}\n" for _, text in lines), delimiter=separator)
        rows = (Row(reader.line_num, trimmed(fields)) for fields in reader)
    elif separator == "\t":
        rows = (Row(line, trimmed(text.split("\t"))) for line, text in lines)
    else:
        rows = (Row(line, fields_of(text, separator)) for line, text in lines)
    return (row for row in rows if row.fields)


def _is_quoted_throughout(text: str, separator: str) -> bool:
    """Quotes around a tab are more likely a quotation that runs on into the next sentence."""
    inside = '[^"\t]' if separator == "\t" else '[^"]'
    quoted = f'"(?:{inside}|""){_SHORT}"'
    cell = rf'(?:{quoted}|[^"\n{separator}]{_SHORT})'
    return '"' in text and bool(re.fullmatch(rf"(?:{cell}[\n{separator}])*+", f"{text}\n"))


def _named(fields: list[str]) -> _Columns | None:
    """The columns, if this is a header that names them."""
    names = [field.lower() for field in fields]
    texts = [n for n, name in enumerate(names) if _SENTENCE_HEADING.fullmatch(name)]
    scores = [n for n, name in enumerate(names) if name in _SCORE_HEADINGS]
    if len(scores) > 1:  # beside a score, a label is a class
        scores = [n for n in scores if names[n] != "label"]
    if len(texts) != 2 or len(scores) != 1:
        return None
    texts.sort(key=names.__getitem__)
    least = max(*texts, *scores) + 1
    return _Columns(texts[0], texts[1], scores[0], range(least, len(fields) + 1))
