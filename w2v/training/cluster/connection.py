"""Starting Ray, or joining it. A process has one connection, which its models share."""

import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path

import w2v
from w2v._support.extras import require
from w2v._support.signals import signals_deferred
from w2v.training.cluster.address import AUTO, LOCAL, check_reachable

# Even with usage reports off, Ray asks the network which cloud it is in. A proxy with no host makes
# such requests fail before they leave.
KEEP_TO_THIS_MACHINE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this means the loopback address
    "http_proxy": "http://",
    "https_proxy": "http://",
    "no_proxy": "",
}
_DEFAULTS = {
    "RAY_IGNORE_UNHANDLED_ERRORS": "1",  # or each call that waited for a lost worker is reported
    "PYTHONBREAKPOINT": "",  # or Ray puts its own debugger there for good
}


_lock = threading.RLock()
_uses: dict[object, str] = {}  # of a connection that was made here, each with its address
_closing = ExitStack()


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
    import ray

    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        # Workers import from this folder first, and a clone of w2v has no compiled modules.
        if Path("w2v").is_dir() and Path("w2v").resolve() != Path(w2v.__file__).resolve().parent:
            stack.enter_context(chdir(sys.prefix))

        if address == LOCAL:
            stack.enter_context(_environment(KEEP_TO_THIS_MACHINE))
            flags = vars(ray._private.ray_constants)  # these were read from it on import
            stack.callback(flags.update, ENABLE_RAY_CLUSTER=flags.get("ENABLE_RAY_CLUSTER"))
            flags.update(ENABLE_RAY_CLUSTER=False)
            with signals_deferred():  # or a half-started Ray would be left behind
                _init(LOCAL, num_gpus=0, include_dashboard=False)
            return
        check_reachable(address)
        try:
            _init(address)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise ConnectionError(
                f"cannot join the Ray cluster at {address!r}; run this on one of its nodes, after "
                f"`ray start` with the same Python and Ray as on its head. Ray said: {error}"
            ) from error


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
