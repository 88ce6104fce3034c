"""One progress bar, for a terminal or a notebook."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from w2v._support.notebooks import display, in_notebook, live_bar

Move: TypeAlias = Callable[[float, str, str], None]  # the share done, the stage, and any figures

_SECONDS_BETWEEN_MESSAGES = 0.1  # a notebook's server limits them


@contextmanager
def progress_bar(show: bool | None, heading: object = None) -> Iterator[Move]:
    """If `show` is None, only in a notebook or on a terminal. A notebook gets the `heading` too."""
    if show is not False and in_notebook():
        if heading:
            display(heading)
        yield _in_notebook()
        return
    if not (sys.stderr and sys.stderr.isatty() if show is None else show):
        yield lambda *_: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = BarColumn(16), TaskProgressColumn(), "{task.fields[figures]}", TimeRemainingColumn()
    bar = Progress(
        "{task.description}",
        *columns,
        "left",
        console=Console(stderr=True),
        redirect_stdout=sys.stdout.isatty(),  # what a callback prints into a pipe must stay there
    )
    with bar:
        task = bar.add_task("Starting", total=1, figures="")

        def move(share: float, stage: str, figures: str) -> None:
            # Resetting at first keeps a resumed run's earlier work out of the time left.
            update = bar.update if bar.tasks[0].completed else bar.reset
            update(task, completed=share)  # type: ignore[arg-type]
            bar.update(task, description=stage, figures=figures)

        yield move


def _in_notebook() -> Move:
    redraw, started, shown = live_bar(), time.perf_counter(), -math.inf

    def move(share: float, stage: str, figures: str) -> None:
        nonlocal shown
        seconds = time.perf_counter() - started
        if share == 1 or seconds > shown + _SECONDS_BETWEEN_MESSAGES:
            redraw(share, ", ".join(filter(None, [stage, figures, f"{seconds:.1f} s"])))
            shown = seconds

    return move
