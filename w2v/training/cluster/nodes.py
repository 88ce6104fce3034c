"""What the nodes of a connected cluster have to offer, and whether they are fit for a job."""

from collections.abc import Callable, Sequence
from typing import Any

from w2v._support.threads import available_cores
from w2v.text.stamps import Stamps
from w2v.training.cluster.connection import LOCAL, MOST_WORKERS, RayCluster

Findings = tuple[str, list[int | None]]  # w2v's release; each file's size, if it can be read


def allot(cluster: RayCluster, threads: int | None) -> tuple[int, int, int]:
    """The workers, the threads of each, and the cores that each reserves."""
    if cluster.address == LOCAL:  # nobody shares it, so it may be crowded if the user likes
        workers = cluster.workers or 1
        return workers, threads or max(1, available_cores() // workers), 0

    cores = [int(node["Resources"]["CPU"]) for node in _usable()]
    workers = cluster.workers or min(max(1, len(cores)), MOST_WORKERS)
    fitting = [
        each
        for each in range(1, max(cores, default=0) + 1)
        if sum(node // each for node in cores) >= workers
    ]
    if not fitting or (threads or 1) not in fitting:
        raise ValueError(
            f"`workers={workers}` with `threads={threads or 1}` each do not fit on the cluster's "
            f"{len(cores)} nodes, which have {sum(cores)} cores in all; lower one, or add nodes"
        )
    return workers, threads or fitting[-1], threads or fitting[-1]


def check(files: Stamps) -> None:
    """Ray may place a worker on any node, so each must have this w2v, and every file."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    inspect, nodes = _inspection(), _usable()
    paths = ray.put([path for path, _, _ in files])
    calls: list[Any] = [
        ray.remote(inspect)
        .options(
            num_cpus=0, scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], False)
        )
        .remote(paths)
        for node in nodes
    ]
    ours, _ = inspect([])
    for node, (release, sizes) in zip(nodes, ray.get(calls), strict=True):
        where = f"the node {node['NodeManagerHostname']} ({node['NodeManagerAddress']})"
        if release != ours:
            raise RuntimeError(
                f"{where} has {release}, and this process has {ours}; install the same one in the "
                "Python that runs `ray start` on every node"
            )
        for (path, size, _), found in zip(files, sizes, strict=True):
            if found is None:
                raise FileNotFoundError(
                    f"{where} cannot read {path}; every node needs every file at the same path, "
                    "as on a shared disk"
                )
            if found != size:
                raise ValueError(
                    f"on {where}, {path} has {found:,} bytes, and not the {size:,} that this run "
                    "started with; every node needs the same text, unchanged until the run ends"
                )


def _usable() -> list[dict[str, Any]]:
    import ray

    return [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU", 0) >= 1]


def _inspection() -> Callable[[Sequence[str]], Findings]:
    """A nested function travels as code, so that it runs where w2v is missing or differs."""

    def inspect(paths: Sequence[str]) -> tuple[str, list[int | None]]:
        import os
        import zlib
        from pathlib import Path

        sizes = [os.path.getsize(path) if os.access(path, os.R_OK) else None for path in paths]
        try:
            import w2v._core.train
        except ImportError as error:
            return f"no w2v ({error})", sizes
        # Installs from two commits may have one version.
        sources = sorted(Path(w2v.__file__).parent.rglob("*.py"))
        code = "".join(source.read_text("utf-8") for source in sources)
        return f"w2v {w2v.__version__} (code {zlib.crc32(code.encode()):08x})", sizes

    return inspect
