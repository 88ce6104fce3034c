"""Running work on threads that have all ended by the time control returns."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from w2v._support.container import most_cores

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    """Those that this process may run on, or fewer if its container has less time than that."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(allowed or 1, most_cores()))


def map_ahead(
    work: Callable[[Item], Result], items: Iterable[Item], count: int
) -> Iterator[Result]:
    """`map` on `count` threads. Unlike a pool's own, it holds few results for a slow reader."""
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(count, thread_name_prefix="w2v") as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


@contextmanager
def workers(count: int, turn: Callable[[], bool]) -> Iterator[threading.Event]:
    """Have `count` threads each call `turn` until that returns False.

    Yields an event that is set when all are done or one has failed. Leaving the block, for any
    reason, lets the turns under way finish and begins no more; a worker's error is then raised.
    """
    start, stop, ended = threading.Event(), threading.Event(), threading.Event()
    finished: list[int] = []

    def work(number: int) -> None:
        start.wait()
        try:
            while not stop.is_set() and turn():
                pass
        except BaseException:
            stop.set()
            raise
        finally:
            finished.append(number)
            if stop.is_set() or len(finished) == count:
                ended.set()

    pool = ThreadPoolExecutor(count, thread_name_prefix="w2v")
    try:
        futures = [pool.submit(work, number) for number in range(count)]
        start.set()  # only now: Ctrl-C during a submit leaves a thread that the pool cannot join
        yield ended
    finally:
        stop.set()
        start.set()
        try:
            pool.shutdown()
        except KeyboardInterrupt:  # an impatient second one; the wait is one turn at most
            pool.shutdown()
            raise
    for future in futures:
        future.result()
