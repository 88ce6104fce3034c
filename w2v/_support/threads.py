"""Threads that have all ended by the time control returns."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from typing import TypeVar

from w2v._support.arrays import blocks

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_FOR_MEMORY = 8


def available_cores() -> int:
    """Those that this process may run on, or fewer if its container has less time than that."""
    import loky

    return int(loky.cpu_count())


def map_ahead(
    work: Callable[[Item], Result], items: Iterable[Item], count: int
) -> Iterator[Result]:
    """`map` on `count` other threads, if any. Unlike a pool's own, it holds few results back."""
    if not count:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor  # slow to import, for a query

    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(count, thread_name_prefix="w2v") as pool:
        for item in items:
            pending.append(pool.submit(copy_context().run, work, item))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def map_blocks(
    work: Callable[[slice], Result], length: int, size: int, threads: int | None
) -> list[Result]:
    """For passes over memory, which a few threads saturate."""
    count = min(threads or 1, length // size, _MOST_FOR_MEMORY)
    return list(map_ahead(work, blocks(length, size), count if count > 1 else 0))


@contextmanager
def worker_threads(count: int, turn: Callable[[], bool]) -> Iterator[threading.Event]:
    """Have `count` threads each call `turn` until that returns False.

    Yields an event that is set when all are done or one has failed. Leaving the block, for any
    reason, lets the turns under way finish and begins no more; a worker's error is then raised.
    """
    from concurrent.futures import ThreadPoolExecutor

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
