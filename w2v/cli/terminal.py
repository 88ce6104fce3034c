"""All that the commands print. Users' text stays text: neither markup nor control codes."""

import io
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.cells import cell_len

from w2v.cli.flags import in_flags

_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"  # part of many scripts' spelling


def printable(value: object) -> str:
    return "".join(c if c.isprintable() or c in _JOINERS else repr(c)[1:-1] for c in str(value))


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """Line up the columns. Nothing is wrapped or cut, so a row stays one line in a pipe."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padding = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        print("  ".join(map(str.__add__, row, padding)).rstrip(" "))
    sys.stdout.flush()  # a closed pipe fails here, where Typer knows what to do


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
        warnings.showwarning = lambda message, *_, **__: _tell("warning", message)
        try:
            yield
        except Exception as error:
            _tell("error", str(error) or type(error).__name__)
            sys.exit(1)


def _tell(kind: str, message: object) -> None:
    print(f"w2v: {kind}: {printable(in_flags(str(message)))}", file=sys.stderr)
