"""Tables of keys for other programs, spreadsheets among them."""

import csv
import io
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from w2v._support.packing import split_suffixes, write_bytes
from w2v._support.printing import printable

# What a spreadsheet would run. Apostrophes may lead, so that taking one off undoes the guard.
_FORMULA = re.compile(r"'*\s*(?![-+]?[0-9.]*\Z)[=+\-@].", re.DOTALL)


@contextmanager
def opened(output: str | None) -> Iterator[TextIO]:
    """None is standard output."""
    if output is None:
        yield sys.stdout
        sys.stdout.flush()
        return
    with (
        write_bytes(output) as file,
        io.TextIOWrapper(file, "utf-8", "surrogateescape", "") as text,
    ):
        yield text


def suffix_of(output: str | None) -> str:
    """Before that of any compression."""
    return split_suffixes(output or "")[1].lower()


def write_table(
    file: TextIO, output: str | None, headings: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """With commas if `output` is a .csv, and otherwise tabs."""
    spell = str if output else printable
    guarded: dict[object, None] = {}

    def cell(value: object) -> str:
        if not _FORMULA.match(text := spell(value)):
            return text
        guarded[value] = None
        return "'" + text

    separator = "," if suffix_of(output) == ".csv" else "\t"
    table = csv.writer(file, delimiter=separator, lineterminator="\n")
    quoted = csv.writer(file, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
    table.writerow(headings)
    for row in rows:
        cells = list(map(cell, row))
        (quoted if "\r" in "".join(cells) else table).writerow(cells)  # csv would leave a CR bare
    if guarded:
        warnings.warn(
            f"{len(guarded):,} keys, such as {next(iter(guarded))!r:.60}, have an apostrophe put "
            "before them, since a spreadsheet would run them as formulas; --json keeps keys exact",
            stacklevel=1,
        )
