"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Report: TypeAlias = Callable[[int, int, float], None]  # epoch from 0, its words so far, its loss


def report_nothing(epoch: int, words: int, loss: float) -> None:
    pass


@contextmanager
def progress_bar(show: bool | None, epochs: int, epoch_words: int) -> Iterator[Report]:
    """Draws on standard error; if `show` is None, only when that is a terminal."""
    if not (sys.stderr and sys.stderr.isatty() if show is None else show):
        yield report_nothing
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
        task = bar.add_task("Training", total=epochs * epoch_words, figures="")

        def report(epoch: int, words: int, loss: float) -> None:
            # Resetting on the first report keeps a resumed run's earlier words out of its speed.
            update = bar.update if bar.tasks[0].completed else bar.reset
            update(task, completed=epoch * epoch_words + words)
            speed = (bar.tasks[0].speed or 0) / 1e6
            figures = f"{speed:.2f}M words/s  loss {loss:.3f} "
            bar.update(task, description=f"Epoch {epoch + 1}/{epochs}", figures=figures)

        yield report
