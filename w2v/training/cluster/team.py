"""A model's workers, as Ray's actors."""

import threading
import time
import warnings
import weakref
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Any, Self

from w2v._support.options import Rule
from w2v.text.pieces import share_out
from w2v.text.settings import ReadingSettings
from w2v.text.shards import Shards
from w2v.text.stamps import Stamps
from w2v.training.cluster import nodes
from w2v.training.cluster.address import RayCluster
from w2v.training.cluster.calls import Call, Lost, completed, waiting
from w2v.training.cluster.connection import connected
from w2v.training.cluster.worker import Worker
from w2v.training.state import Run

_CLUSTER = Rule(
    object, "a RayCluster(address, workers)", lambda value: isinstance(value, RayCluster)
).or_none()
_MOST_LOSSES = 4  # with no progress between them
_SECONDS_TO_WARNING, _SECONDS_TO_ERROR = 30, 600  # a cloud takes minutes to replace a node

# Those that have read, and do not train yet. They give way to a new one, and read again if need be.
_idle: "weakref.WeakSet[Team]" = weakref.WeakSet()
_idle_lock = threading.Lock()


class Team:
    """It holds the cluster's cores from `hire` until `dismiss`, or until it is let go."""

    def __init__(self, cluster: RayCluster) -> None:
        self.cluster = cluster
        self.threads = 0  # as last hired, like the hosts
        self.hosts: list[nodes.Host] = []
        self.losses = 0  # whoever makes progress resets this
        self._workers: list[Any] = []
        self._held = ExitStack()
        weakref.finalize(self, self._held.close).atexit = False  # Ray tidies up by itself

    def hire(self, files: Stamps, settings: ReadingSettings) -> None:
        """Unless they are there already, with as many threads."""
        with _idle_lock:
            _idle.discard(self)
        self.losses = 0
        if self._workers and settings.threads == self.threads:
            return
        self.dismiss()
        with self._dismissed_on_error():
            self._start(files, settings)

    def _start(self, files: Stamps, settings: ReadingSettings) -> None:
        self._held.enter_context(connected(self.cluster.address))
        import ray

        nodes.check(files)
        count, threads, cores = nodes.allot(self.cluster, settings.threads)
        with _idle_lock:
            while _idle and nodes.free_cores() < count * cores:
                _idle.pop().dismiss()
        role = ray.remote(Worker).options(
            num_cpus=cores, max_restarts=-1, scheduling_strategy="SPREAD"
        )
        keywords = vars(settings) | {"threads": threads}
        self._held.callback(_kill, self._workers)
        for number, pieces in enumerate(share_out(files, count)):
            self._workers.append(role.remote(number, pieces, keywords))
        self.cluster = replace(self.cluster, workers=count)
        self.threads, self._files = threads, files
        completed(self._all_in_place())

    def dismiss(self) -> None:
        self._held.close()

    @contextmanager
    def reading(self) -> Iterator[Self]:
        with self._dismissed_on_error():
            yield self
        with _idle_lock:
            _idle.add(self)

    @contextmanager
    def _dismissed_on_error(self) -> Iterator[None]:
        """Or a traceback that is kept, as in a notebook, would hold on to the cores."""
        try:
            yield
        except BaseException:
            self.dismiss()
            raise

    def recover(self, lost: Lost, work: str) -> Generator[None]:
        """Wait for a replacement, and check any node that has joined."""
        self.losses += 1
        if self.losses == _MOST_LOSSES:
            raise RuntimeError(
                f"{work} failed {_MOST_LOSSES} times, since {lost}; check that the nodes are up "
                "and have memory to spare, and read Ray's logs"
            ) from lost
        warnings.warn(f"{lost}; {work} is being redone", stacklevel=1)
        with suppress(Lost):  # the check may know why; if not, the next call fails too
            yield from self._all_in_place()
        nodes.check(self._files)

    def _all_in_place(self) -> Generator[None]:
        wanted = f"room for `workers={len(self._workers)}` with `threads={self.threads}`"
        advice = "a node may be down, or another job may hold the cores"
        calls = [
            worker.whereabouts.options(max_task_retries=-1).remote() for worker in self._workers
        ]
        started, has_warned = time.monotonic(), False
        for _ in waiting(calls):
            waited = time.monotonic() - started
            if waited > _SECONDS_TO_ERROR:
                raise TimeoutError(f"for {_SECONDS_TO_ERROR} s, Ray has had no {wanted}; {advice}")
            if waited > _SECONDS_TO_WARNING and not has_warned:
                warnings.warn(f"waiting for Ray to have {wanted}; {advice}", stacklevel=1)
                has_warned = True
            yield
        self.hosts = nodes.hosts([node for node, _ in completed(waiting(calls))])

    def call(self, number: int, method: str, *arguments: object, returns: int = 1) -> Call:
        return (
            getattr(self._workers[number], method).options(num_returns=returns).remote(*arguments)
        )

    def put(self, value: object) -> Call:
        """For an argument that is large, and the same for all."""
        import ray

        return ray.put(value)

    def results(self, calls: Sequence[Call]) -> Generator[None, None, list[Any]]:
        return waiting(calls)

    def ask(self, method: str, *arguments: object, only: int | None = None) -> list[Any]:
        """Each worker's answer, or that of its replacement."""
        numbers = range(len(self._workers)) if only is None else [only]
        while True:
            try:
                shared = list(map(self.put, arguments))
                answers = completed(self.results([self.call(n, method, *shared) for n in numbers]))
            except Lost as lost:
                completed(self.recover(lost, "its reading"))
            else:
                self.losses = 0
                return answers

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cluster,)


def team_on(cluster: RayCluster | None) -> AbstractContextManager[Team | None]:
    """For a block that reads."""
    _CLUSTER.check("cluster", cluster)
    return Team(cluster).reading() if cluster else nullcontext()


def team_for(run: Run, team: Team | None, cluster: RayCluster | None) -> Team | None:
    """The one that read the run's text, unless a `cluster` is given."""
    _CLUSTER.check("cluster", cluster)
    if not isinstance(run.corpus, Shards):
        if cluster:
            raise ValueError(
                "this run's text was read on one machine, and so it trains on one; for a "
                "`cluster`, start a run there"
            )
        return None
    workers = len(run.corpus.each)
    if not (cluster or team) or (cluster and cluster.workers not in (None, workers)):
        raise ValueError(
            f"this run's text is in shards, so it needs a `cluster` with `workers={workers}`; "
            "the address 'local' starts one on this machine"
        )
    if cluster and not (team and team.cluster.address == cluster.address):
        return Team(replace(cluster, workers=workers))
    return team


def _kill(workers: list[Any]) -> None:
    import ray

    while workers:
        worker = workers.pop()
        if ray.is_initialized():  # or else it is gone
            with suppress(ValueError):  # it went with an earlier connection
                ray.kill(worker)
