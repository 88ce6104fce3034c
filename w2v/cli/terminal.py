"""The commands' output and prompt. Users' text stays text: neither markup nor control codes."""

import io
import json
import math
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

from rich.cells import cell_len

from w2v._support.arrays import Key
from w2v._support.printing import printable
from w2v.cli.spelling import in_flags

T = TypeVar("T")


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """Line up the columns. Nothing is wrapped or cut, so a row stays one line in a pipe."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padding = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        print("  ".join(map(str.__add__, row, padding)).rstrip(" "))
    sys.stdout.flush()  # a closed pipe fails here, where Typer knows what to do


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
        for line in sys.stdin:
            yield from line.removeprefix("\N{BYTE ORDER MARK}").rstrip("\r\n").split("\r")
        return
    with suppress(ImportError):
        import readline  # noqa: F401 - gives input() editing and history
    print(f"Type {wanted}. Ctrl-D ends.", file=sys.stderr)
    with suppress(EOFError):
        while True:
            yield input("> " if sys.stdout.isatty() else "")
    print(file=sys.stderr)


def tell(kind: str, message: object) -> None:
    print(f"w2v: {kind}: {printable(in_flags(str(message)))}", file=sys.stderr)
