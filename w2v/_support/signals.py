"""Stopping tidily when the process is asked to."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

# Windows sends no SIGTERM. It has SIGBREAK, for Ctrl-Break, and as programs ask another to end.
_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGBREAK") if hasattr(signal, name)]


@contextmanager
def signals_deferred() -> Iterator[list[int]]:
    """Yields a list of those that have come. They take their usual effect after the block."""
    caught: list[int] = []
    with _handled([signal.SIGINT, *_ENDING], lambda number, _: caught.append(number)):
        yield caught
    for each in sorted(set(caught), reverse=True):
        signal.raise_signal(each)


@contextmanager
def tidy_when_ended() -> Iterator[None]:
    """Make SIGTERM unwind the stack, as Ctrl-C does, so that drafts of files are removed."""
    with _handled(_ENDING, lambda number, _: sys.exit(128 + number)):
        yield


@contextmanager
def _handled(numbers: Iterable[int], handler: Callable[[int, object], None]) -> Iterator[None]:
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():  # no other is sent signals
            for number in numbers:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    restore.callback(signal.signal, number, signal.signal(number, handler))
        yield
