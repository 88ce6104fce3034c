"""What the commands print and prompt for, and the tables that they write for other programs.

Users' text stays text: neither markup, nor control codes, nor a spreadsheet's formula.
"""

import csv
import io
import json
import math
import os
import re
import shlex
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TextIO, TypeVar

from rich.cells import cell_len

from w2v._support.arrays import Key
from w2v._support.messages import printable, warn
from w2v._support.streams import split_suffixes, write_bytes

T = TypeVar("T")

# What a spreadsheet would run. Apostrophes may lead, so that taking one off undoes the guard.
_FORMULA = re.compile(r"'*\s*(?![-+]?[0-9.]*\Z)[=+\-@].", re.DOTALL)
_OTHER_SPELLINGS = {"cluster": "--ray", "address": "--ray", "pca": "`w2v postprocess --dimension`"}


def as_flag(flags: Mapping[str, str], name: str, value: object) -> str:
    """How a message words a setting. `flags` are those of the command that is running."""
    flag = flags.get(name) or _OTHER_SPELLINGS.get(name, f"--{name.replace('_', '-')}")
    if value is ... or value is True:
        return flag
    if value is False:
        return f"--no-{flag[2:]}"
    if value is None:
        return f"no {flag}"
    if isinstance(value, float):
        value = str(value).removesuffix(".0")
    return f"{flag} {shlex.join(map(str, value if isinstance(value, tuple) else [value]))}"


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """Line up the columns. Nothing is wrapped or cut, so a row stays one line in a pipe."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padding = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        print("  ".join(map(str.__add__, row, padding)).rstrip(" "))
    sys.stdout.flush()  # a closed pipe fails here, where Click knows what to do


def show(as_json: bool, record: object, rows: Iterable[Sequence[object]]) -> None:
    print_json(record) if as_json else print_table(rows)


def show_scores(scores: Any, as_json: bool) -> None:
    """A dataclass that has the `rows` of a table, and `notes` to go below it."""
    show(as_json, as_plain(vars(scores)), scores.rows())
    if not as_json:
        print()
        print_table(scores.notes())


def as_plain(value: Any) -> Any:
    """Named tuples keep their names in JSON."""
    fields = value._asdict() if hasattr(value, "_asdict") else value
    return {k: as_plain(v) for k, v in fields.items()} if isinstance(fields, dict) else value


def show_results(results: list[tuple[Key, float]], as_json: bool) -> None:
    show(as_json, as_records(results), ((key, f"{score:.3f}") for key, score in results))


def as_records(results: Iterable[tuple[Key, float]]) -> list[dict[str, Key | float]]:
    """The results of a query, as every command gives them in JSON."""
    return [{"key": key, "score": score} for key, score in results]


def print_json(value: object) -> None:
    """On one line, in ASCII, with null for NaN."""
    print(json.dumps(_without_nan(value), allow_nan=False), flush=True)


def _without_nan(value: object) -> object:
    if isinstance(value, dict):
        return {name: _without_nan(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_nan, value))
    return None if isinstance(value, float) and math.isnan(value) else value


def tracked(steps: Sequence[T], description: str) -> Iterable[T]:
    """With a progress bar, if standard error is a terminal."""
    if not sys.stderr.isatty():
        return steps
    from rich.console import Console
    from rich.progress import track

    return track(steps, description, console=Console(stderr=True), transient=True)


@contextmanager
def activity(description: str) -> Iterator[None]:
    """A spinner, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(description):
        yield


@contextmanager
def plain_messages() -> Iterator[None]:
    """Show each warning, or the error that ends the command, as one line."""
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        # Python gives pipes a code page there, which lacks most of the world's words.
        for stream in sys.stdin, sys.stdout, sys.stderr:
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = lambda message, *_, **__: tell("warning", message)
        try:
            yield
        except Exception as error:
            tell("error", str(error) or type(error).__name__)
            sys.exit(1)


def typed_lines(wanted: str) -> Iterator[str]:
    if not sys.stdin.isatty():
        for line in sys.stdin:  # any may have a byte order mark, if files are joined by cat
            yield from line.removeprefix("\N{BYTE ORDER MARK}").rstrip("\r\n").split("\r")
        return
    with suppress(ImportError):
        import readline  # noqa: F401 - gives input() editing and history
    end = "Ctrl-Z and Enter end" if sys.platform == "win32" else "Ctrl-D ends"
    print(f"Type {wanted}. {end}.", file=sys.stderr)
    with suppress(EOFError):
        while True:
            yield input("> " if sys.stdout.isatty() else "")
    print(file=sys.stderr)


def tell(kind: str, message: object) -> None:
    print(f"w2v: {kind}: {printable(message)}", file=sys.stderr)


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


def write_records(file: TextIO, records: Iterator[str], as_lines: bool) -> None:
    """As JSON Lines, or else as one list."""
    if as_lines:
        return file.writelines(f"{record}\n" for record in records)
    file.write("[" + next(records, ""))
    file.writelines(f",\n{record}" for record in records)
    file.write("]\n")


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
        warn(
            f"{len(guarded):,} keys, such as {next(iter(guarded))!r:.60}, have an apostrophe put "
            "before them, since a spreadsheet would run them as formulas; --json keeps keys exact"
        )
