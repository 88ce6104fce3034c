"""A model's workers, as Ray's actors."""

import time
import warnings
import weakref
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Any, Self, TypeAlias

from w2v._support.options import Rule
from w2v.text.pieces import share_out
from w2v.text.settings import ReadingSettings
from w2v.text.shards import Shards
from w2v.text.stamps import Stamps
from w2v.training.cluster import nodes
from w2v.training.cluster.connection import RayCluster, connected
from w2v.training.cluster.worker import Restarted, Worker
from w2v.training.state import Run

Call: TypeAlias = Any  # Ray's reference to a result; as an argument, it stands for that result

_CLUSTER = Rule(
    object, "a RayCluster(address, workers)", lambda value: isinstance(value, RayCluster)
).or_none()
_RETRIES = 3
_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_TO_WARNING, _SECONDS_TO_ERROR = 30, 600  # a cloud takes minutes to replace a node


class Lost(RuntimeError):
    """A worker, or something that it held."""


class Team:
    """It holds the cluster's cores from `hire` until `dismiss`, or until it is let go."""

    def __init__(self, cluster: RayCluster) -> None:
        self.cluster = cluster
        self.threads = self.nodes = 0  # as last hired
        self._workers: list[Any] = []
        self._held = ExitStack()
        weakref.finalize(self, self._held.close).atexit = False  # Ray tidies up by itself

    def hire(self, files: Stamps, settings: ReadingSettings) -> None:
        """Unless they are there already, with as many threads."""
        if self._workers and settings.threads == self.threads:
            return
        self.dismiss()
        with self.dismissed_on_error():
            self._held.enter_context(connected(self.cluster.address))
            self._start(files, settings)

    def _start(self, files: Stamps, settings: ReadingSettings) -> None:
        import ray

        count, self.threads, cores = nodes.allot(self.cluster, settings.threads)
        self.cluster = replace(self.cluster, workers=count)
        self._files = files
        with _in_our_terms():
            nodes.check(files)
        role: Any = ray.remote(Worker).options(
            num_cpus=cores, max_restarts=-1, scheduling_strategy="SPREAD"
        )
        keywords = vars(settings) | {"threads": self.threads}
        for number, pieces in enumerate(share_out(files, count)):
            self._workers.append(role.remote(number, pieces, keywords))
        self._held.callback(_kill, self._workers)
        for _ in self._greet():
            pass

    def dismiss(self) -> None:
        self._held.close()

    @contextmanager
    def dismissed_on_error(self) -> Iterator[Self]:
        """Or a traceback that is kept, as in a notebook, would hold on to the cores."""
        try:
            yield self
        except BaseException:
            self.dismiss()
            raise

    def muster(self) -> Generator[None]:
        """Wait for any replacement, and check the node that it may have joined on."""
        yield from self._greet()
        with _in_our_terms():
            nodes.check(self._files)

    def _greet(self) -> Generator[None]:
        wanted = f"{len(self._workers)} workers with `threads={self.threads}`"
        started, has_warned = time.monotonic(), False
        calls = self.call_all("whereabouts")
        for _ in self.waiting(calls):
            waited = time.monotonic() - started
            if waited > _SECONDS_TO_ERROR:
                raise TimeoutError(
                    f"for {_SECONDS_TO_ERROR} s, Ray has had no free cores for {wanted}; add a "
                    "node, or stop what holds them, which may be a model that is not trained yet"
                )
            if waited > _SECONDS_TO_WARNING and not has_warned:
                warnings.warn(f"waiting for Ray to have free cores for {wanted}", stacklevel=1)
                has_warned = True
            yield
        self.nodes = len({node for node, _ in self.results(calls)})

    def call(
        self, number: int, method: str, *arguments: object, returns: int = 1, once: bool = False
    ) -> Call:
        """Unless `once`, Ray calls again on the replacement of a worker that dies meanwhile."""
        options = {"num_returns": returns, "max_task_retries": 0 if once else _RETRIES}
        return getattr(self._workers[number], method).options(**options).remote(*arguments)

    def call_all(self, method: str, *arguments: object, **options: Any) -> list[Call]:
        return [self.call(n, method, *arguments, **options) for n in range(len(self._workers))]

    def put(self, value: object) -> Call:
        """For an argument that is large, and the same for all."""
        import ray

        return ray.put(value)

    def waiting(self, calls: Sequence[Call]) -> Generator[None, None, list[Any]]:
        """Yields now and then, and returns the results. An error is raised as soon as it comes."""
        import ray

        results: dict[Call, Any] = {}
        pending = list(calls)
        while True:
            with _in_our_terms():
                ready, pending = ray.wait(
                    pending, num_returns=len(pending), timeout=_SECONDS_BETWEEN_LOOKS
                )
                results.update(zip(ready, ray.get(ready), strict=True))
            if not pending:
                return [results[call] for call in calls]
            yield

    def results(self, calls: Sequence[Call]) -> list[Any]:
        steps = self.waiting(calls)
        try:
            while True:
                next(steps)
        except StopIteration as end:
            return list(end.value)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cluster,)


def team_on(cluster: RayCluster | None) -> AbstractContextManager[Team | None]:
    """For a block that reads."""
    _CLUSTER.check("cluster", cluster)
    return Team(cluster).dismissed_on_error() if cluster else nullcontext()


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
            f"this run's text is in {workers} shards, so it needs a `cluster` with "
            f"`workers={workers}`; the address 'local' starts one on this machine"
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
        if isinstance(cause, RayError | Restarted):
            raise Lost(f"a worker was lost ({type(cause).__name__})") from error
        raise cause from None
