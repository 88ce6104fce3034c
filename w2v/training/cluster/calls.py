"""Waiting for Ray's calls. A wait is a generator, so that its caller can report, and pause."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from w2v._support.signals import signals_deferred
from w2v._support.threads import Result

Call: TypeAlias = Any  # Ray's reference to a result; as an argument, it stands for that result

_SECONDS_BETWEEN_LOOKS = 0.1


class Lost(RuntimeError):
    """A worker, or something that it held."""


def waiting(calls: Sequence[Call]) -> Generator[None, None, list[Any]]:
    """Yields now and then, and returns the results. An error is raised as soon as it comes."""
    import ray

    results: dict[Call, Any] = {}
    pending = list(calls)
    while True:
        with signals_deferred(), _in_our_terms():  # Ray garbles what a signal's handler raises
            ready, pending = ray.wait(
                pending, num_returns=len(pending), timeout=_SECONDS_BETWEEN_LOOKS
            )
            results.update(zip(ready, ray.get(ready), strict=True))
        if not pending:
            return [results[call] for call in calls]
        yield


def completed(steps: Generator[None, None, Result]) -> Result:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        result: Result = end.value
        return result


@contextmanager
def _in_our_terms() -> Iterator[None]:
    """A worker's own error, as it was raised there; or else `Lost`."""
    from ray.exceptions import RayError, RayTaskError

    try:
        yield
    except RayError as error:
        cause: BaseException = error
        while isinstance(cause, RayTaskError):
            cause = cause.cause
        if isinstance(cause, RayError):
            raise Lost(f"a worker was lost ({type(cause).__name__})") from error
        raise cause from None
