"""Packages that import gensim, unchanged, on gensim and under `w2v.compat.install()`.

Quality is the micro-F1 of `evaluate_nodes`: of the proteins' labels in PPI, or of the families of
made-up graphs or spectra, where it is the accuracy.
"""

import json
import lzma
import os
import subprocess
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.graph_peers import TINY_GRAPH
from benchmarks.graphs import f1, files_of, seconds_and_f1
from benchmarks.running import Bench, Suite, Table, jobs_apart, summaries

CLONE = Path(__file__).parents[1]
TRAINERS = "gensim", "w2v"


class Task(NamedTuple):
    tiny: Path  # for imports and compiling
    whole: Path
    labels: Path


def proteins(bench: Bench) -> Task:
    packed, labels = files_of(bench, "PPI")
    (tiny := bench.scratch / "tiny.txt").write_text(TINY_GRAPH)
    (whole := bench.scratch / "whole.txt").write_bytes(lzma.decompress(packed.read_bytes()))
    return Task(tiny, whole, labels)


def task_of(bench: Bench, items: Sequence[Any], families: int) -> Task:
    """Item n is of family n modulo `families`."""
    task = Task(*(bench.scratch / f"{name}.txt" for name in Task._fields))
    task.tiny.write_text(json.dumps(items[:10]))
    task.whole.write_text(json.dumps(items))
    np.savetxt(task.labels, [(n, n % families) for n in range(len(items))], "%d")
    return task


def graph_families(bench: Bench) -> Task:
    """5,000 graphs of 30 to 60 nodes, from five random models with a mean degree of about 4."""
    import networkx as nx

    families: list[Callable[[int, int], Any]] = [
        lambda size, seed: nx.gnm_random_graph(size, 2 * size, seed),
        lambda size, seed: nx.watts_strogatz_graph(size, 4, 0.2, seed),
        lambda size, seed: nx.watts_strogatz_graph(size, 4, 0.6, seed),
        lambda size, seed: nx.barabasi_albert_graph(size, 2, seed),
        lambda size, seed: nx.random_geometric_graph(size, (1.5 / size) ** 0.5, seed=seed),
    ]
    sizes = np.random.default_rng(0).integers(30, 61, 5000).tolist()
    graphs = (families[n % len(families)](size, n) for n, size in enumerate(sizes))
    return task_of(bench, [list(graph.edges) for graph in graphs], len(families))


def spectrum_families(bench: Bench) -> Task:
    """5,000 spectra of 40 peaks, in 25 families. 12 peaks are from a family's own 300 fragments,
    and the rest from the 4,000 that all of those are among.
    """
    random = np.random.default_rng(0)
    masses = np.sort(random.choice(np.arange(5000, 100_000), 4000, replace=False)) / 100
    families = [random.choice(masses, 300, replace=False) for _ in range(25)]

    def spectrum(number: int) -> list[list[float]]:
        own = random.choice(families[number % len(families)], 12, replace=False)
        others = random.choice(np.setdiff1d(masses, own), 28, replace=False)
        heights = random.exponential(size=40)
        return [sorted([*own, *others]), list(heights / heights.max())]

    return task_of(bench, list(map(spectrum, range(5000))), len(families))


class Dependent(NamedTuple):
    package: str
    task: Callable[[Bench], Task]


DEPENDENTS = {
    "fastnode2vec": Dependent("fastnode2vec", proteins),
    "node2vec": Dependent("node2vec", proteins),
    "PecanPy": Dependent("pecanpy", proteins),
    "DeepWalk": Dependent("karateclub", proteins),
    "Graph2Vec": Dependent("karateclub", graph_families),
    "spec2vec": Dependent("spec2vec", spectrum_families),
}
# For those that a plain `pip install` leaves broken, on gensim too.
INSTALLS = {
    # Its bounds on NumPy and pandas are from before Python 3.11.
    "karateclub": [
        "--no-deps karateclub",
        "numpy<2 networkx<2.7 gensim pandas scikit-learn tqdm six pygsp python-louvain Levenshtein",
    ],
    "spec2vec": ["spec2vec matchms<0.33"],  # later ones lack modules that it imports
}


def python_with(package: str, bench: Bench) -> Path:
    """And with what w2v needs, which itself comes from the clone."""
    needs = tomllib.loads((CLONE / "pyproject.toml").read_text())["project"]["dependencies"]
    return bench.environment(package, *map(str.split, INSTALLS.get(package, [package])), needs)


def version_of(package: str, python: Path) -> str:
    code = f"from importlib.metadata import version; print(version({package!r}))"
    return subprocess.check_output([python, "-c", code], text=True).strip()


def run(python: Path, name: str, trainer: str, task: Task, seed: int) -> list[float]:
    """The seconds and the micro-F1, or nan after a failure."""
    output = task.tiny.with_name("vectors.npz")
    command = python, "-P", "-m", "benchmarks.dependent_peers", name, trainer, *task[:2], output
    variables = os.environ | {"PYTHONPATH": str(CLONE)}
    if subprocess.run(command, env=variables, stdout=subprocess.DEVNULL, check=False).returncode:
        return [np.nan] * 2
    return seconds_and_f1(output, task.labels, seed)[:2]


def by_chance(labels: Path) -> float:
    from w2v import Vectors

    names = [line.split()[0] for line in labels.read_text().splitlines()]
    return f1(Vectors(names, np.random.default_rng(0).normal(size=(len(names), 128))), labels, 0)[0]


def dependents(bench: Bench) -> Table:
    """fastnode2vec, node2vec, PecanPy, karateclub and spec2vec, on gensim and on the drop-in.

    benchmarks/dependent_peers.py has the settings. The two take turns, in new processes, and times
    are medians. A package that fails gets nan, and one that does not install is left out.
    """
    both = [f"{figure}, {trainer}" for figure in ("Seconds", "Micro-F1") for trainer in TRAINERS]
    yield "Package", "Version", *both[:2], "Speed-up", *both[2:], "Of random vectors"
    for name, (package, make_task) in DEPENDENTS.items():
        try:
            python = python_with(package, bench)
        except subprocess.CalledProcessError:  # pip has said why
            continue
        task = make_task(bench)
        runs = np.array([[run(python, name, t, task, n) for t in TRAINERS] for n in bench.seeds])
        theirs, ours = np.median(runs[:, :, 0], axis=0)
        times = (f"{figure:.1f}" for figure in (theirs, ours, theirs / ours))
        scores = (f"{x:.3f}" for x in (*runs[:, :, 1].mean(axis=0), by_chance(task.labels)))
        yield name, version_of(package, python), *times, *scores


JOBS = {"dependents": dependents}
FILES = ["graphs/ppi.edges.txt.xz", "graphs/ppi.labels.txt"]
SUITE = Suite(jobs_apart(JOBS), {"dependents": summaries(JOBS)}, FILES)
