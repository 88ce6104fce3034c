"""Starting Ray or joining it, and waiting for its calls. A process has one connection.

A wait is a generator, so that its caller can report, and pause.
"""

import logging
import math
import os
import signal
import socket
import subprocess
import sys
import threading
import warnings
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit

import w2v
from w2v._support.messages import require, warn
from w2v._support.options import Rule, whole_number
from w2v._support.signals import signals_deferred
from w2v._support.threads import Result

Call: TypeAlias = Any  # Ray's reference to a result; as an argument, it stands for that result

LOCAL, AUTO = "local", "auto"
MOST_WORKERS = 256  # each sends to each, in every round

# Even with usage reports off, Ray asks the network which cloud it is in. A proxy with no host makes
# such requests fail before they leave.
KEEP_TO_THIS_MACHINE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this means the loopback address
    "http_proxy": "http://",
    "https_proxy": "http://",
    "no_proxy": "",
    "NO_PROXY": "",  # requests reads this if the other is empty
}
_DEFAULTS = {
    "RAY_IGNORE_UNHANDLED_ERRORS": "1",  # or each call that waited for a lost worker is reported
    "PYTHONBREAKPOINT": "",  # or Ray puts its own debugger there for good
}
_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER, _SECONDS_BETWEEN_LOOKS = 5, 15, 0.1
_GRACE_SECONDS, _TIMES_AS_LONG = 600, 10  # than other work took, before a worker seems stuck

_lock = threading.RLock()
_uses: dict[object, str] = {}  # of a connection that was made here, each with its address
_closing = ExitStack()


def _is_address(address: object) -> bool:
    with suppress(ValueError):
        parts = urlsplit(f"//{address}")
        return address in (LOCAL, AUTO) or bool(
            parts.netloc == address and parts.hostname and parts.port
        )
    return False


_ADDRESS = Rule(
    str, "'local', 'auto', or the head node's host and port, such as '10.0.0.1:6379'", _is_address
)


@dataclass(frozen=True)
class RayCluster:
    """Where a model reads and trains, in place of this process.

    With "local" as the `address`, Ray is started on this machine. Otherwise this must be a node of
    a cluster from `ray start`, and the address is that of its head, or "auto". By default there are
    as many `workers` as nodes.

    >>> cluster = w2v.RayCluster("local", workers=2)
    >>> model = w2v.SkipGram("corpus.txt", cluster=cluster).train()  # doctest: +SKIP
    """

    address: str
    workers: int | None = None

    def __post_init__(self) -> None:
        _ADDRESS.check("address", self.address)
        workers = whole_number(1, MOST_WORKERS).or_none().check("workers", self.workers)
        object.__setattr__(self, "workers", workers)


class WorkerLost(RuntimeError):
    """A worker, or something that it held."""


class WorkerStuck(WorkerLost):
    """Ray takes it for alive, and so will not replace it unasked."""


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A connection that the user's program made is used, and left open."""
    require("ray", "ray", "clusters")
    import ray

    use = object()
    try:
        with _lock:
            if not ray.is_initialized():
                _uses.clear()
                _uses[use] = address
                unset = {name: value for name, value in _DEFAULTS.items() if name not in os.environ}
                _closing.enter_context(_environment(unset))
                _connect(address)
            else:
                _check_same_cluster(address)
                if _uses:
                    _uses[use] = address
        yield
    finally:
        with _lock:
            if _uses.pop(use, None) and not _uses:
                _closing.close()


def _connect(address: str) -> None:
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        # Workers import from this folder first, and a clone of w2v has no compiled modules.
        if Path("w2v").is_dir() and Path("w2v").resolve() != Path(w2v.__file__).resolve().parent:
            stack.enter_context(chdir(sys.prefix))
        # Under `uv run`, Ray would send every node the working folder, with any corpus in it.
        stack.enter_context(_flag_off("RAY_ENABLE_UV_RUN_RUNTIME_ENV"))

        if address == LOCAL:
            stack.enter_context(_environment(KEEP_TO_THIS_MACHINE))
            stack.enter_context(_flag_off("ENABLE_RAY_CLUSTER"))  # which keeps to the loopback
            with signals_deferred():  # or a half-started Ray would be left behind
                _init(LOCAL, num_gpus=0, include_dashboard=False)
            return
        _check_reachable(address)
        try:
            _init(address)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise ConnectionError(
                f"cannot join the Ray cluster at {address!r}; run this on one of its nodes, after "
                f"`ray start` with the same Python and Ray as on its head. Ray said: {error}"
            ) from error


@contextmanager
def _flag_off(name: str) -> Iterator[None]:
    """Ray reads these from the environment on import, and has no public way to set them later."""
    import ray

    flags = vars(ray._private.ray_constants)  # noqa: SLF001
    before, flags[name] = flags.get(name), False
    try:
        yield
    finally:
        flags[name] = before


def _check_reachable(address: str) -> None:
    """Ray would go on trying for minutes, so it first tries in a process that can be ended."""
    import ray

    command = [sys.executable, "-m", "ray.scripts.scripts", "health-check", "--skip-version-check"]
    command += "--address", address
    try:
        if address != AUTO:  # a closed port or a wrong name then needs no wait
            head = urlsplit(f"//{address}")
            # Ray takes these for this node's own address.
            is_here = head.hostname in ("localhost", "127.0.0.1", "::1")
            host = ray.util.get_node_ip_address() if is_here else head.hostname
            socket.create_connection((host, head.port or 0), _SECONDS_TO_CONNECT).close()
        subprocess.run(command, capture_output=True, check=True, timeout=_SECONDS_TO_ANSWER)
    except (OSError, subprocess.SubprocessError) as error:
        raise ConnectionError(_why_unreachable(address, error)) from error


def _why_unreachable(address: str, error: Exception) -> str:
    advice = "give the address that `ray start --head` printed, or 'local' to start one here"
    if isinstance(error, OSError):
        return f"no Ray cluster answers at {address} ({error.strerror or error}); {advice}"
    if isinstance(error, subprocess.CalledProcessError) and b"token" in error.stderr.lower():
        return (
            f"this process lacks the token of the Ray cluster at {address}; copy ~/.ray/auth_token "
            "from its head, and set any RAY_AUTH_ variables as they are there"
        )
    # If only one side uses TLS, there is no refusal, only silence.
    return (
        f"no Ray cluster answers at {address}; {advice}. If that is its address, set RAY_USE_TLS "
        "and the RAY_TLS_ variables as they were for `ray start`"
    )


def _init(address: str, **options: object) -> None:
    """On a thread that lasts as long as the connection, since Ray's processes end with it."""
    import ray

    outcome: Future[object] = Future()
    closed = threading.Event()

    def keep() -> None:
        try:
            quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
            outcome.set_result(ray.init(address, **quiet, **options))
        except BaseException as error:
            outcome.set_exception(error)
        closed.wait()

    _closing.callback(closed.set)
    _closing.callback(ray.shutdown)
    threading.Thread(target=keep, name="w2v-ray", daemon=True).start()
    try:
        outcome.result()
    finally:  # Ray's C++ has taken SIGTERM for itself
        handler = signal.getsignal(signal.SIGTERM)
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


def _check_same_cluster(address: str) -> None:
    import ray

    current = ray.get_runtime_context().gcs_address
    if address not in (AUTO, current, *_uses.values()):
        raise RuntimeError(
            f"this process is connected to the Ray cluster at {current} already; pass 'auto' to "
            f"use that one, or call ray.shutdown() before you pass {address!r}"
        )


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)


def waiting(calls: Sequence[Call], usual: float = math.inf) -> Generator[None, None, list[Any]]:
    """Yields now and then, and returns the results. An error is raised as soon as it comes.

    It gives up after far more than the `usual` seconds. Without those it can only warn, of a call
    that is far behind the others, since that one may have more to do.
    """
    import ray

    results: dict[Call, Any] = {}
    pending = list(calls)
    waited, others_took = 0.0, math.inf
    while True:
        with signals_deferred(), _in_our_terms():  # Ray garbles what a signal's handler raises
            ready, pending = ray.wait(
                pending, num_returns=len(pending), timeout=_SECONDS_BETWEEN_LOOKS
            )
            results.update(zip(ready, ray.get(ready), strict=True))
        if not pending:
            return [results[call] for call in calls]
        waited += _SECONDS_BETWEEN_LOOKS  # not by the clock, which runs on while the caller pauses
        if waited > _GRACE_SECONDS + _TIMES_AS_LONG * usual:
            raise WorkerStuck(f"a worker gave no answer for {waited / 60:.0f} minutes")
        if ready and math.isinf(usual):
            others_took = waited
        elif waited > _GRACE_SECONDS + _TIMES_AS_LONG * others_took:
            warn(
                f"a worker is {(waited - others_took) / 60:.0f} minutes behind the others, and may "
                "be stuck; check the nodes and their disks, or kill its process to have it replaced"
            )
            others_took = math.inf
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
    """A worker's own error, as it was raised there; or else `WorkerLost`."""
    from ray.exceptions import RayError, RayTaskError

    try:
        yield
    except RayError as error:
        cause: BaseException = error
        while isinstance(cause, RayTaskError):
            cause = cause.cause
        if isinstance(cause, RayError):
            raise WorkerLost(f"a worker was lost ({type(cause).__name__})") from error
        raise cause from None
