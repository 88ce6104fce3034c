"""A model's workers, as Ray's actors: placing them on nodes that are fit, and replacing them."""

import threading
import time
import weakref
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Any, NamedTuple, Self, TypeAlias

from w2v._support.messages import in_units, setting, warn, wording
from w2v._support.options import Rule
from w2v._support.threads import available_cores
from w2v.text.corpus import ShardedCorpus
from w2v.text.files import Fingerprints
from w2v.text.settings import ReadingSettings
from w2v.training.cluster.connection import (
    LOCAL,
    MOST_WORKERS,
    Call,
    RayCluster,
    WorkerLost,
    WorkerStuck,
    completed,
    connected,
    waiting,
)
from w2v.training.cluster.worker import Worker
from w2v.training.state import Run

# w2v's release; and for each file that can be read, its size and a checksum of some of it
Findings: TypeAlias = tuple[str, list[tuple[int, int] | None]]

_CLUSTER = Rule(
    object, "a RayCluster(address, workers)", lambda value: isinstance(value, RayCluster)
).or_none()
_MOST_LOSSES = 4  # with no progress between them
_SECONDS_TO_ANSWER, _SECONDS_PER_FILE = 60, 0.1
_SECONDS_TO_WARNING, _SECONDS_TO_ERROR = 30, 600  # a cloud takes minutes to replace a node

# Pools that have read, and do not train yet. They give way to a new one, and read again if need be.
_idle: "weakref.WeakSet[WorkerPool]" = weakref.WeakSet()
_idle_lock = threading.Lock()


class Host(NamedTuple):
    """A node that has workers."""

    name: str
    workers: int
    store: float  # the bytes of Ray's object store, through which all changes pass

    def warn_if_cramped(self, weights: int) -> None:
        # Changes are half the weights' size. A worker has a set going out and one coming in, and
        # the node has two rounds' merges.
        if self.store < (wanted := (self.workers + 1) * weights):
            warn(
                f"Ray's object store on {self.name} holds {in_units(self.store)}, and a round may "
                f"need {in_units(wanted)}, so training may be many times slower; raise "
                f"--object-store-memory of `ray start`, or lower {setting('max_vocabulary')}"
            )


def allot(cluster: RayCluster, threads: int | None) -> tuple[int, int, int]:
    """The workers, the threads of each, and the cores that each reserves."""
    if cluster.address == LOCAL:  # nobody shares it, so it may be crowded if the user likes
        workers = cluster.workers or 1
        return workers, threads or max(1, available_cores() // workers), 0

    if not (cores := [int(node["Resources"]["CPU"]) for node in _usable()]):
        raise ValueError("no node of the cluster offers a core; add one with `ray start`")
    workers = cluster.workers or min(len(cores), MOST_WORKERS)
    fitting = [n for n in range(1, max(cores) + 1) if sum(node // n for node in cores) >= workers]
    if (threads := threads or max(fitting, default=1)) not in fitting:
        raise ValueError(
            f"{setting('workers', workers)} with {setting('threads', threads)} each do not fit on "
            f"the nodes, whose cores are {', '.join(map(str, cores))}; lower one, or add nodes"
        )
    return workers, threads, threads


def check_nodes(files: Fingerprints) -> None:
    """Ray may place a worker on any node, so each must have this w2v, and every file."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy as OnNode

    inspect, paths, nodes = _inspection(), [path for path, _, _ in files], _usable()
    task, shared = ray.remote(inspect), ray.put(paths)
    calls = [
        task.options(num_cpus=0, scheduling_strategy=OnNode(node["NodeID"], False)).remote(shared)
        for node in nodes
    ]
    ours = inspect(paths)
    deadline = time.monotonic() + _SECONDS_TO_ANSWER + _SECONDS_PER_FILE * len(files)
    for node, call in zip(nodes, calls, strict=True):
        where = _name_of(node)
        try:
            for _ in waiting([call]):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"{where} does not answer; check it, and its disks")
            _compare(where, files, ours, *completed(waiting([call])))
        except WorkerLost:  # a node that has died gets no worker
            continue


def _compare(where: str, files: Fingerprints, ours: Findings, theirs: Findings) -> None:
    if theirs[0] != ours[0]:
        raise RuntimeError(
            f"{where} has {theirs[0]}, and this process has {ours[0]}; install the same one in the "
            "Python that runs `ray start` on every node"
        )
    advice = "every node needs the same text, unchanged until the run ends"
    for (path, size, _), here, there in zip(files, ours[1], theirs[1], strict=True):
        if there is None:
            raise FileNotFoundError(
                f"{where} cannot read {path}; every node needs every file at the same path, as on "
                "a shared disk"
            )
        if there[0] != size:
            raise ValueError(
                f"on {where}, {path} has {there[0]:,} bytes, and not the {size:,} that this run "
                f"started with; {advice}"
            )
        if here and there != here:
            raise ValueError(f"on {where}, {path} differs from this machine's; {advice}")


def _name_of(node: dict[str, Any]) -> str:
    return f"the node {node['NodeManagerHostname']} ({node['NodeManagerAddress']})"


def _usable() -> list[dict[str, Any]]:
    import ray

    return [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU", 0) >= 1]


def _inspection() -> Callable[[Sequence[str]], Findings]:
    """A nested function travels as code, so that it runs where w2v is missing or differs."""

    def inspect(paths: Sequence[str]) -> tuple[str, list[tuple[int, int] | None]]:
        import os
        import zlib
        from pathlib import Path

        def sample(path: str) -> tuple[int, int] | None:
            try:
                with open(path, "rb") as file:
                    size, checksum = file.seek(0, os.SEEK_END), 0
                    for start in 0, size // 2, max(0, size - 4096):
                        file.seek(start)
                        checksum = zlib.crc32(file.read(4096), checksum)
            except OSError:
                return None
            return size, checksum

        try:
            import w2v._core.train
        except ImportError as error:
            return f"no w2v ({error})", []
        # Installs from two commits may have one version.
        sources = sorted(Path(w2v.__file__).parent.rglob("*.py"))
        code = "".join(source.read_text("utf-8") for source in sources).encode()
        return f"w2v {w2v.__version__} (code {zlib.crc32(code):08x})", list(map(sample, paths))

    return inspect


class WorkerPool:
    """It holds the cluster's cores from `start` until `stop`, or until it is let go."""

    def __init__(self, cluster: RayCluster) -> None:
        self.cluster = cluster
        self.threads = 0  # as last started, like the hosts
        self.hosts: list[Host] = []
        self.losses = 0  # whoever makes progress resets this
        self._workers: list[Any] = []
        self._held = ExitStack()
        weakref.finalize(self, self._held.close).atexit = False  # Ray tidies up by itself

    def start(self, files: Fingerprints, settings: ReadingSettings) -> None:
        """Unless they are there already, with as many threads."""
        with _idle_lock:
            _idle.discard(self)
        self.losses = 0
        if self._workers and settings.threads == self.threads:
            return
        self.stop()
        with self._stopped_on_error():
            self._launch(files, settings)

    def _launch(self, files: Fingerprints, settings: ReadingSettings) -> None:
        self._held.enter_context(connected(self.cluster.address))
        import ray

        check_nodes(files)
        count, threads, cores = allot(self.cluster, settings.threads)
        with _idle_lock:
            while _idle and ray.available_resources().get("CPU", 0) < count * cores:
                _idle.pop().stop()
        role = ray.remote(Worker).options(
            num_cpus=cores, max_restarts=-1, scheduling_strategy="SPREAD"
        )
        shared = count, files, replace(settings, threads=threads), wording.get()
        self._held.callback(_kill, self._workers)
        self._workers += [role.remote(number, *shared) for number in range(count)]
        self.cluster = replace(self.cluster, workers=count)
        self.threads, self._files = threads, files
        completed(self._all_in_place())

    def stop(self) -> None:
        self._held.close()

    @contextmanager
    def reading(self) -> Iterator[Self]:
        with self._stopped_on_error():
            yield self
        with _idle_lock:
            _idle.add(self)

    @contextmanager
    def _stopped_on_error(self) -> Iterator[None]:
        """Or a traceback that is kept, as in a notebook, would hold on to the cores."""
        try:
            yield
        except BaseException:
            self.stop()
            raise

    def recover(self, lost: WorkerLost, work: str) -> Generator[None]:
        """Wait for a replacement, and check any node that has joined."""
        self.losses += 1
        if self.losses == _MOST_LOSSES:
            raise RuntimeError(
                f"{work} failed {_MOST_LOSSES} times, since {lost}; check that the nodes are up "
                "and have memory to spare, and read Ray's logs"
            ) from lost
        warn(f"{lost}; {work} is being redone")
        if isinstance(lost, WorkerStuck):  # each waits for the others, so any may be the one
            _restart(self._workers)
        with suppress(WorkerLost):  # the check may know why; if not, the next call fails too
            yield from self._all_in_place()
        check_nodes(self._files)

    def _all_in_place(self) -> Generator[None]:
        workers, threads = setting("workers", len(self._workers)), setting("threads", self.threads)
        wanted = f"room for {workers} with {threads}"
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
                warn(f"waiting for Ray to have {wanted}; {advice}")
                has_warned = True
            yield
        ids = [node_id for node_id, _ in completed(waiting(calls))]
        self.hosts = [
            Host(_name_of(node), count, node["Resources"]["object_store_memory"])
            for node in _usable()
            if (count := ids.count(node["NodeID"]))
        ]

    def call(self, number: int, method: str, *arguments: object, returns: int = 1) -> Call:
        task = getattr(self._workers[number], method)
        return task.options(num_returns=returns).remote(*arguments)

    def put(self, value: object) -> Call:
        """For an argument that is large, and the same for all."""
        import ray

        return ray.put(value)

    def ask(self, method: str, *arguments: object, only: int | None = None) -> list[Any]:
        """Each worker's answer, or that of its replacement."""
        numbers = range(len(self._workers)) if only is None else [only]
        while True:
            try:
                shared = list(map(self.put, arguments))
                answers = completed(waiting([self.call(n, method, *shared) for n in numbers]))
            except WorkerLost as lost:
                completed(self.recover(lost, "its reading"))
            else:
                self.losses = 0
                return answers


def pool_on(cluster: RayCluster | None) -> AbstractContextManager[WorkerPool | None]:
    """For a block that reads."""
    _CLUSTER.check("cluster", cluster)
    return WorkerPool(cluster).reading() if cluster else nullcontext()


def pool_for(run: Run, pool: WorkerPool | None, cluster: RayCluster | None) -> WorkerPool | None:
    """The one that read the run's text, unless a `cluster` is given."""
    _CLUSTER.check("cluster", cluster)
    if not isinstance(run.corpus, ShardedCorpus):
        if cluster:
            raise ValueError(
                "this run's text was read on one machine, and so it trains on one; leave out "
                f"{setting('cluster')}, or start a new run with it"
            )
        return None
    workers = len(run.corpus.shards)
    if not (cluster or pool) or (cluster and cluster.workers not in (None, workers)):
        raise ValueError(
            f"this run's text is in shards, so it needs {setting('cluster')} with "
            f"{setting('workers', workers)}; the address 'local' starts one on this machine"
        )
    if cluster and not (pool and pool.cluster.address == cluster.address):
        return WorkerPool(replace(cluster, workers=workers))
    return pool


def _restart(workers: list[Any]) -> None:
    import ray

    for worker in workers:
        ray.kill(worker, no_restart=False)


def _kill(workers: list[Any]) -> None:
    import ray

    while workers:
        worker = workers.pop()
        if ray.is_initialized():  # or else it is gone
            with suppress(ValueError):  # it went with an earlier connection
                ray.kill(worker)
