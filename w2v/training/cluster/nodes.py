"""What the nodes of a connected cluster have to offer, and whether they are fit for a job."""

import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from w2v._support.room import in_units
from w2v._support.threads import available_cores
from w2v.text.stamps import Stamps
from w2v.training.cluster.address import LOCAL, MOST_WORKERS, RayCluster
from w2v.training.cluster.calls import Lost, completed, waiting

# w2v's release; and for each file that can be read, its size and a checksum of some of it
Findings: TypeAlias = tuple[str, list[tuple[int, int] | None]]

_SECONDS_TO_ANSWER, _SECONDS_PER_FILE = 60, 0.1


class Allotment(NamedTuple):
    workers: int
    threads: int  # of each
    cores: int  # that each reserves


class Host(NamedTuple):
    """A node that has workers."""

    name: str
    workers: int
    store: float  # the bytes of Ray's object store, through which all changes pass

    def warn_if_cramped(self, weights: int) -> None:
        # Changes are half the weights' size. A worker has a set going out and one coming in, and
        # the node has two rounds' merges.
        if self.store < (wanted := (self.workers + 1) * weights):
            warnings.warn(
                f"Ray's object store on {self.name} holds {in_units(self.store)}, and a round may "
                f"need {in_units(wanted)}, so training may be many times slower; raise "
                "--object-store-memory of `ray start`, or lower `max_vocabulary`",
                stacklevel=1,
            )


def hosts(ids: list[str]) -> list[Host]:
    """From the id of each worker's node."""
    return [
        Host(_name_of(node), workers, node["Resources"]["object_store_memory"])
        for node in _usable()
        if (workers := ids.count(node["NodeID"]))
    ]


def allot(cluster: RayCluster, threads: int | None) -> Allotment:
    if cluster.address == LOCAL:  # nobody shares it, so it may be crowded if the user likes
        workers = cluster.workers or 1
        return Allotment(workers, threads or max(1, available_cores() // workers), 0)

    if not (cores := [int(node["Resources"]["CPU"]) for node in _usable()]):
        raise ValueError("no node of the cluster offers a core; add one with `ray start`")
    workers = cluster.workers or min(len(cores), MOST_WORKERS)
    fitting = [n for n in range(1, max(cores) + 1) if sum(node // n for node in cores) >= workers]
    if (threads := threads or max(fitting, default=1)) not in fitting:
        raise ValueError(
            f"`workers={workers}` with `threads={threads}` each do not fit on the nodes, whose "
            f"cores are {', '.join(map(str, cores))}; lower one, or add nodes"
        )
    return Allotment(workers, threads, threads)


def free_cores() -> float:
    import ray

    return float(ray.available_resources().get("CPU", 0))


def check(files: Stamps) -> None:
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
        except Lost:  # a node that has died gets no worker
            continue


def _compare(where: str, files: Stamps, ours: Findings, theirs: Findings) -> None:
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
