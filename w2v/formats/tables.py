"""What the readers of small tables share: benchmarks, sentence pairs and dictionaries."""

import csv
import re
import warnings
from pathlib import Path
from typing import NamedTuple

from w2v._support.decoding import read_text
from w2v._support.files import PathLike, check_readable

LINES_SAMPLED = 500  # to choose a separator
SEPARATORS = "\t;, "  # a tie goes to the earlier
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")

_MOST_CHARACTERS = 50_000_000


class Row(NamedTuple):
    line: int
    fields: list[str]


def read_lines(path: PathLike) -> list[tuple[int, str]]:
    """With their numbers."""
    check_readable(Path(path))
    blocks, length = [], 0
    for block in read_text(Path(path), "utf-8-sig", "strict", "save the file as UTF-8"):
        blocks.append(block)
        if (length := length + len(block)) > _MOST_CHARACTERS:
            raise ValueError(
                f"{path} is over {_MOST_CHARACTERS:,} characters; is it a benchmark or dictionary?"
            )
    return list(enumerate("".join(blocks).split("\n"), 1))


def fields_of(text: str, separator: str) -> list[str]:
    if separator == " ":
        return [re.sub(r'^"(.+)"$', r"\1", field) for field in text.split()]
    try:
        return trimmed(next(csv.reader([text], delimiter=separator, skipinitialspace=True)))
    except csv.Error:  # a field too long to be a word; the caller reports the line
        return [text]


def trimmed(fields: list[str]) -> list[str]:
    """Without blanks around the fields, or the empty ones that spreadsheets add at the end."""
    fields = [field.strip() for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def as_number(field: str) -> float:
    return float(field.replace(",", "."))


def warn_of_heading(path: PathLike, line: int, fields: list[str]) -> None:
    message = f"{path}, line {line}: {fields!r:.200} is taken for a heading, and not scored"
    warnings.warn(message, stacklevel=2)
