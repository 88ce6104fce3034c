"""Scored pairs of words or of sentences, analogies, and dictionaries of word pairs.

Each is a table. Titles and a header may stand above its first row, and any other line that is out
of form is an error, never skipped.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple, TypeAlias

from w2v._support.files import PathLike
from w2v._support.messages import setting, warn
from w2v.formats.tables import (
    LINES_SAMPLED,
    MOST_TITLE_LINES,
    SEPARATORS,
    Row,
    counts_up,
    fields_of,
    read_table,
)

Question: TypeAlias = tuple[str, ...]  # a is to b as c is to d

_NUMBER = re.compile(r"[-+]?(\d{1,200}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")  # so it is finite
_WORD_HEADING = re.compile(r"\b(?:word|term|w)[ _]?[12]\b", re.IGNORECASE)
_SCORE_HEADINGS = {"score", "similarity", "sim", "simlex999", "human (mean)", "mean"}
_SENTENCE_HEADING = re.compile(r"(sentence|sent|text|s)[ _]?[12ab]")
_GOLD_HEADINGS = _SCORE_HEADINGS | {"label", "gold", "relatedness_score", "similarity_score"}
_DICTIONARY_HEADINGS = [
    re.compile(rf"(?:(?:{side})(?:[ _]word)?|word[ _]?{number})[,;]?", re.IGNORECASE)
    for number, side in ((1, "source|src"), (2, "target|tgt|trg"))
]
_WORDS_OF_A_SENTENCE = 3


class ScoredPair(NamedTuple):
    first: str
    second: str
    score: float


class _Columns(NamedTuple):
    first: int
    second: int
    score: int
    widths: range

    def fit(self, fields: Sequence[str]) -> bool:
        return len(fields) in self.widths and bool(
            fields[self.first] and fields[self.second] and _NUMBER.fullmatch(fields[self.score])
        )

    def fit_well(self, fields: Sequence[str]) -> bool:
        """A sentence may be a number, but most are not."""
        return self.fit(fields) and not any(_NUMBER.fullmatch(fields[n]) for n in self[:2])

    def pair(self, fields: Sequence[str]) -> ScoredPair:
        score = float(fields[self.score].replace(",", "."))
        return ScoredPair(fields[self.first], fields[self.second], score)


_UNNAMED = (
    _Columns(0, 1, 2, range(3, 4)),
    _Columns(1, 2, 0, range(3, 4)),
    _Columns(1, 2, 3, range(4, 5)),  # these two come after row numbers
    _Columns(2, 3, 1, range(4, 5)),
    _Columns(5, 6, 4, range(7, 10)),  # the STS Benchmark, where some rows go on to name sources
)


def kind_of_benchmark(path: PathLike) -> Literal["sentences", "analogies", "words"]:
    rows, columns = _sentence_table(path)
    sample = [row.fields for row in rows[:LINES_SAMPLED]]
    texts = [fields[n] for fields in sample if columns.fit(fields) for n in columns[:2]]
    long = sum(len(text.split()) >= _WORDS_OF_A_SENTENCE for text in texts)
    is_headed = any(_named(fields) and "sent" in " ".join(fields).lower() for fields in sample)
    if is_headed or (len(texts) >= len(sample) and 2 * long > len(texts)):
        return "sentences"
    questions = [row.fields for row in read_table(path, _is_question)]
    if any(map(_section_name, questions)):
        return "analogies"
    asked = sum(_is_question(fields) and not _names_word_columns(fields) for fields in questions)
    rows, is_pair = _word_table(path)
    return "analogies" if asked > sum(is_pair(row.fields) for row in rows) else "words"


def read_word_pairs(path: PathLike, score_column: int | None = None) -> list[ScoredPair]:
    """Rows of two words and a score. `score_column` counts from 1."""
    rows, is_pair = _word_table(path)
    if not (widths := Counter(len(row.fields) for row in rows if is_pair(row.fields))):
        raise ValueError(
            f"{path} has no line of two words and then a score; if its columns are in another "
            "order, head them word1, word2 and score"
        )
    [(width, _)] = widths.most_common(1)
    heading, rows = _take_heading(path, rows, width)
    if not (sound := [row for row in rows if len(row.fields) == width and is_pair(row.fields)]):
        raise ValueError(f"{path} has no line of two words and then a score below its header")
    first, second = _word_columns(path, heading, sound)
    score = score_column - 1 if score_column else _score_column(path, heading, sound[0], second)
    if score in (first, second):
        raise ValueError(f"{path}: column {score + 1} holds words, so it cannot be the score")
    columns = _Columns(first, second, score, range(max(width, score + 1), width + 1))
    for row in rows:
        if not columns.fit(row.fields):
            wanted = f"{width} fields, with two words, and a score in column {score + 1}"
            raise _out_of_form(path, row, wanted)
    return [columns.pair(row.fields) for row in rows]


def read_analogies(path: PathLike) -> dict[str, list[Question]]:
    """Rows of four words, by section. A line ": name" opens one; with none, the name is "all"."""
    rows = read_table(path, _is_question)
    opening = next((row.line for row in rows if _section_name(row.fields)), 0)
    is_titled = sum(_is_question(row.fields) for row in rows if row.line < opening) == 1
    sections: dict[str, list[Question]] = {}
    name = None
    for row in rows:
        if opened := _section_name(row.fields):
            name = opened
        elif not sections and _names_word_columns(row.fields):
            continue
        elif _is_question(row.fields) and is_titled and not name:
            _warn_of_heading(path, row)
        elif _is_question(row.fields):
            sections.setdefault(name or "all", []).append(tuple(row.fields))
        elif sections or name:
            raise _out_of_form(path, row, "four words, or ': name' to open a section")
    if not sections:
        raise ValueError(f"{path} has no line of four words")
    return sections


def read_sentence_pairs(path: PathLike) -> list[ScoredPair]:
    """The STS Benchmark, three plain columns, or named columns."""
    rows, columns = _sentence_table(path)
    if not any(columns.fit_well(row.fields) for row in rows[:LINES_SAMPLED]):
        raise ValueError(
            f"{path} has no line of two sentences and a score; separate them by tabs, or head "
            "their columns sentence1, sentence2 and score"
        )
    sound, is_headed = [], False
    for row in rows:
        if columns.fit(row.fields):
            sound.append(row.fields)
        elif _named(row.fields) == columns:
            is_headed = True
        elif sound or is_headed:
            wanted = (
                f"sentences in columns {columns.first + 1} and {columns.second + 1}, and a score "
                f"in column {columns.score + 1} of {columns.widths[0]}"
            )
            raise _out_of_form(path, row, wanted)
        elif len(row.fields) > 1:
            _warn_of_heading(path, row)
    if not is_headed:
        _check_numbering(path, sound, columns)
    return list(map(columns.pair, sound))


def read_dictionary(path: PathLike) -> list[tuple[str, str]]:
    """Two words a line, as in MUSE's bilingual dictionaries."""
    rows = _dictionary_columns(read_table(path, lambda fields: sum(map(bool, fields)) > 1))
    titles = list(takewhile(lambda row: not _is_two_words(row.fields), rows))
    if len(titles) >= min(len(rows), MOST_TITLE_LINES + 1):
        raise ValueError(
            f"{path} does not start with lines of two words, such as: cat chat. "
            "If it has more columns, head the two source and target"
        )
    for line, fields in rows[len(titles) :]:
        if not _is_two_words(fields):
            raise ValueError(
                f"{path}, line {line}: expected a word and its partner, but found {fields!r:.200}; "
                "give each partner a line of its own, and separate words that have spaces by a tab"
            )
    for line, fields in titles:
        warn(f"{path}: line {line}, {fields!r:.200}, is not two words, and is taken for a title")
    return [(first, second) for _, (first, second) in rows[len(titles) :]]


def split_pair(text: str) -> tuple[str, str]:
    """
    >>> split_pair("france paris"), split_pair("new zealand, wellington")
    (('france', 'paris'), ('new zealand', 'wellington'))
    """
    for separator in SEPARATORS:
        if _is_two_words(fields := fields_of(text, separator)):
            return fields[0], fields[1]
    raise ValueError(f"{text!r:.200} is not two words; separate them by a space or a comma")


def _out_of_form(path: PathLike, row: Row, wanted: str) -> ValueError:
    return ValueError(
        f"{path}, line {row.line}: expected {wanted}, but found {row.fields!r:.300}; mend or "
        "remove the line"
    )


def _warn_of_heading(path: PathLike, row: Row) -> None:
    warn(f"{path}, line {row.line}: {row.fields!r:.200} is taken for a heading, and not scored")


def _is_two_words(fields: list[str]) -> bool:
    return len(fields) == 2 and all(fields)


def _is_question(fields: list[str]) -> bool:
    return len(fields) == 4 and all(fields)


def _is_scored(fields: list[str]) -> bool:
    has_number = any(map(_NUMBER.fullmatch, fields))
    return len(fields) > 2 and has_number and not _names_word_columns(fields)


def _ends_in_score(fields: list[str]) -> bool:
    return all(fields[:2]) and any(map(_NUMBER.fullmatch, fields[2:]))


def _section_name(fields: list[str]) -> str | None:
    text = " ".join(fields)
    opens_section = re.match(r'"?:\s*\w', text) and not _ends_in_score(fields)
    return text.strip(' \t":;,') if opens_section else None


def _word_table(path: PathLike) -> tuple[list[Row], Callable[[list[str]], bool]]:
    """With the test of a pair. Where a header names the words, the score may be anywhere."""
    rows = read_table(path, _is_scored)
    is_headed = any(_names_word_columns(row.fields) for row in rows[:LINES_SAMPLED])
    return rows, _is_scored if is_headed else _ends_in_score


def _take_heading(path: PathLike, rows: list[Row], width: int) -> tuple[list[str], list[Row]]:
    """The names of the columns, if they have any, and the rows that must all be pairs."""
    start = 0
    for start, (_, fields) in enumerate(rows):
        if _names_word_columns(fields) or (len(fields) == width and _names_score(fields)):
            return fields if len(fields) == width else [], rows[start + 1 :]
        if len(fields) == width and _ends_in_score(fields):
            break
    for row in rows[:start]:
        if len(row.fields) in (2, width) or _ends_in_score(row.fields):  # a spoilt score, maybe
            _warn_of_heading(path, row)
    return [], rows[start:]


def _names_word_columns(fields: list[str]) -> bool:
    """As in "Word 1", "Word 2". Keys may be spelled so too, but then a score follows."""
    text = " ".join(fields)
    rest, names = _WORD_HEADING.subn(" ", text)
    return names == 2 and not _has_score(re.split(r"[\s;,]+", rest))


def _names_score(fields: list[str]) -> bool:
    is_named = any(name.lower() in _SCORE_HEADINGS for name in fields[2:])
    return is_named and not _has_score(fields[2:])


def _has_score(fields: list[str]) -> bool:
    """A header may have numbers too, for the columns of raters 1, 2, 3."""
    numbers = list(filter(_NUMBER.fullmatch, fields))
    return len(numbers) == 1 or not counts_up(numbers)


def _word_columns(path: PathLike, heading: list[str], rows: list[Row]) -> tuple[int, int]:
    named = [n for n, name in enumerate(heading) if _WORD_HEADING.fullmatch(name)]
    if len(named) == 2:
        return named[0], named[1]
    columns = [set(column) for column in zip(*(row.fields for row in rows), strict=True)]
    has_words = [not all(map(_NUMBER.fullmatch, column)) for column in columns]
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
    named = [n for n, name in enumerate(heading) if name.lower() in _SCORE_HEADINGS]
    numeric = [n for n, text in enumerate(row.fields) if _NUMBER.fullmatch(text)]
    # Numbers before the words may be row numbers, unless their heading says otherwise.
    columns = [n + 1 for n in named or (n for n in numeric if n > second_word)]
    if not columns:
        raise ValueError(
            f"{path}, line {row.line}: found no score after the two words; head its column score"
        )
    if len(columns) > 1:
        raise ValueError(
            f"{path}, line {row.line}: columns {', '.join(map(str, columns))} all hold numbers; "
            f"say which is the score, such as {setting('score_column', columns[0])}"
        )
    return columns[0] - 1


def _sentence_table(path: PathLike) -> tuple[list[Row], _Columns]:
    """With the columns that a header names, or else those that fit most of the first rows."""
    rows = read_table(path, _is_scored, separators="\t;,")
    sample = [row.fields for row in rows[:LINES_SAMPLED]]
    named = next(filter(None, map(_named, sample)), None)
    return rows, named or max(_UNNAMED, key=lambda columns: sum(map(columns.fit_well, sample)))


def _check_numbering(path: PathLike, rows: list[list[str]], columns: _Columns) -> None:
    """With no header, only this tells a column of ids from the scores."""
    advice = "head the columns to use sentence1, sentence2 and score"
    if len(rows) > 10 and counts_up([row[columns.score] for row in rows]):
        raise ValueError(f"{path}: column {columns.score + 1} only numbers the rows; {advice}")
    if len(rows[0]) == 4 and not counts_up([row[0] for row in rows]):
        raise ValueError(f"{path} has four columns, and the first is not row numbers; {advice}")


def _named(fields: list[str]) -> _Columns | None:
    """The columns, if this is a header that names them."""
    names = [field.lower() for field in fields]
    texts = [n for n, name in enumerate(names) if _SENTENCE_HEADING.fullmatch(name)]
    scores = [n for n, name in enumerate(names) if name in _GOLD_HEADINGS]
    if len(scores) > 1:  # beside a score, a label is a class
        scores = [n for n in scores if names[n] != "label"]
    if len(texts) != 2 or len(scores) != 1:
        return None
    texts.sort(key=names.__getitem__)
    least = max(*texts, *scores) + 1
    return _Columns(texts[0], texts[1], scores[0], range(least, len(fields) + 1))


def _dictionary_columns(rows: list[Row]) -> list[Row]:
    """If a header names the two columns, only those, from below it; or else without row numbers."""
    for start, (_, names) in enumerate(rows[: MOST_TITLE_LINES + 1], 1):
        named = [
            n for h in _DICTIONARY_HEADINGS for n, name in enumerate(names) if h.fullmatch(name)
        ]
        if len(named) == 2 and (start == 1 or not _is_two_words(rows[start - 2].fields)):
            widths = range(max(named) + 1, len(names) + 1)
            return [
                Row(line, [fields[n] for n in named] if len(fields) in widths else [*fields, ""])
                for line, fields in rows[start:]
            ]
    firsts = [fields[0] for _, fields in rows if len(fields) == 3]
    if len(firsts) > max(2, len(rows) / 2) and (counts_up(firsts) or counts_up(firsts[1:])):
        return [Row(line, fields[len(fields) == 3 :]) for line, fields in rows]
    return rows
