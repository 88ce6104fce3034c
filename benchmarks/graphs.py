"""node2vec. Everything has two threads.

F1 is by `evaluate_nodes`, with half of the nodes labelled, and is the mean of the seeds, each with
five splits.
"""

import lzma
import signal
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np

from benchmarks.graph_peers import TOOLS
from benchmarks.running import (
    Bench,
    Suite,
    Table,
    in_new_process,
    jobs_apart,
    peak_megabytes,
    summaries,
    timed,
)

if TYPE_CHECKING:
    from w2v import Vectors

GRAPHS = {"BlogCatalog": "blogcatalog", "PPI": "ppi", "Wikipedia POS": "wikipedia-pos"}
# Table 2 of Grover and Leskovec 2016: p, q, and the macro-F1 of DeepWalk and of node2vec.
PAPER = {
    "BlogCatalog": (0.25, 0.25, 0.2110, 0.2581),
    "PPI": (4, 1, 0.1768, 0.1791),
    "Wikipedia POS": (4, 0.5, 0.1274, 0.1552),
}
PAPERS_SCHEDULE: dict[str, Any] = {"epochs": 1, "stepsize": 0.025, "subsampling": 1e-3}
PECANPYS_FASTEST = {1: "FirstOrderUnweighted", 0.25: "PreComp"}


def files_of(bench: Bench, name: str) -> tuple[Path, Path]:
    """Its edges and its labels."""
    if name not in GRAPHS:
        return write_planted(bench.scratch)
    stem = bench.data / "graphs" / GRAPHS[name]
    return stem.with_suffix(".edges.txt.xz"), stem.with_suffix(".labels.txt")


def write_planted(folder: Path) -> tuple[Path, Path]:
    """10,000 nodes of unequal degree, in 20 communities. Of 50,000 edges, 60% go anywhere."""
    random, (edges, labels) = np.random.default_rng(0), (folder / "planted", folder / "labels")
    strengths, own = random.pareto(2, 500) + 1, random.integers(20, size=50_000)
    other = np.where(random.random(len(own)) < 0.6, random.integers(20, size=len(own)), own)
    members = random.choice(500, (2, len(own)), p=strengths / strengths.sum())
    np.savetxt(edges, (20 * members + [own, other]).T, "%d")
    np.savetxt(labels, [(node, node % 20) for node in range(10_000)], "%d")
    return edges, labels


def f1(vectors: "Vectors", labels: Path, seed: int) -> tuple[float, float]:
    from w2v.analysis import evaluate_nodes

    scores = evaluate_nodes(vectors, labels, splits=5, seed=seed)
    return scores.micro_f1, scores.macro_f1


def trained(bench: Bench, name: str, **settings: Any) -> Any:
    """The seconds, the micro-F1 and the macro-F1."""
    from w2v import Node2Vec

    def train(seed: int) -> "Vectors":
        return Node2Vec(edges, seed=seed, threads=2, **settings).train(progress=False).vectors

    (edges, labels), runs = files_of(bench, name), []
    for seed in bench.seeds:
        seconds, vectors = timed(train, seed)
        runs.append([seconds, *f1(vectors, labels, seed)])
    return np.mean(runs, axis=0)


def python_for(tool: str, bench: Bench) -> Path:
    package = tool.split()[0]
    return Path(sys.executable) if package == "w2v" else bench.environment(package, [package])


def seconds_and_f1(output: Path, labels: Path, seed: int) -> list[float]:
    """Of what `graph_peers.measure` wrote."""
    from w2v import Vectors

    with np.load(output) as saved:
        vectors = Vectors(saved["names"].tolist(), saved["vectors"])
        return [float(saved["seconds"]), *f1(vectors, labels, seed)]


def graph_speed(bench: Bench) -> Table:
    """From BlogCatalog's edge list to vectors, beside PecanPy, fastnode2vec and ensmallen.

    benchmarks/graph_peers.py has the settings. The tools take turns, and times are medians.
    A peer that needs instructions which the processor lacks gets nan.
    """
    packed, labels = files_of(bench, "BlogCatalog")
    (edges := bench.scratch / "edges.txt").write_bytes(lzma.decompress(packed.read_bytes()))
    script, output = Path(__file__).with_name("graph_peers.py"), bench.scratch / "vectors.npz"

    def run(tool: str, bias: float, seed: int) -> list[float]:
        arguments = script, tool, edges, bias, bias, output
        ended = subprocess.run([python_for(tool, bench), "-P", *map(str, arguments)], check=False)
        # On a Zen 3, ensmallen's wheel dies of this with p = q = 0.25.
        if ended.returncode == -signal.SIGILL and tool != "w2v":
            return [np.nan] * 3
        ended.check_returncode()
        return seconds_and_f1(output, labels, seed)

    yield "p and q", "Tool", "Seconds", "Times w2v's", "Micro-F1", "Macro-F1"
    for bias, mode in PECANPYS_FASTEST.items():
        tools = [name for name in TOOLS if not name.startswith("pecanpy") or name.endswith(mode)]
        runs = np.array([[run(tool, bias, seed) for tool in tools] for seed in bench.seeds])
        seconds = [median(each) for each in runs[:, :, 0].T]
        for tool, own, scores in zip(tools, seconds, runs.mean(axis=0)[:, 1:], strict=True):
            yield bias, tool, f"{own:.1f}", f"{own / seconds[0]:.1f}", *(f"{x:.3f}" for x in scores)


def graph_quality(bench: Bench) -> Table:
    """With no settings: F1 of the nodes' labels, and the AUC on a tenth of the edges."""
    from w2v.analysis import evaluate_links

    links = "model", "hadamard", "cosine", "common_neighbours", "adamic_adar"
    yield "Graph", "Seconds", "Micro-F1", "Macro-F1", *links, "preferential_attachment"
    for name in GRAPHS:
        seconds, *scores = trained(bench, name)
        areas = evaluate_links(files_of(bench, name)[0], threads=2)
        scores += [getattr(areas, each).value for each in (*links, "preferential_attachment")]
        yield name, f"{seconds:.1f}", *(f"{score:.3f}" for score in scores)


def graph_paper(bench: Bench) -> Table:
    """Macro-F1 with the node2vec paper's p and q, beside its table and gensim on the same walks.

    The paper trained for one epoch, with gensim's step and subsampling.
    """
    from gensim.models import Word2Vec

    from w2v import RandomWalks, Vectors

    def of_gensim(name: str, seed: int, **biases: Any) -> float:
        edges, labels = files_of(bench, name)
        RandomWalks(edges, seed=seed, **biases).save(walks := bench.scratch / "walks.txt")
        settings = {"vector_size": 128, "window": 10, "sg": 1, "epochs": 1, "min_count": 0}
        found = Word2Vec(corpus_file=str(walks), workers=2, seed=seed, **settings).wv
        return f1(Vectors(found.index_to_key, found.vectors), labels, seed)[1]

    yield "Graph", "p, q", "Paper", "w2v, one epoch", "gensim, one epoch", "w2v, its own schedule"
    for name, (p, q, _, published) in PAPER.items():
        scores = [
            published,
            trained(bench, name, p=p, q=q, **PAPERS_SCHEDULE)[2],
            np.mean([of_gensim(name, seed, p=p, q=q) for seed in bench.seeds]),
            trained(bench, name, p=p, q=q)[2],
        ]
        yield name, f"{p}, {q}", *(f"{score:.3f}" for score in scores)


def graph_defaults(bench: Bench) -> Table:
    """Micro-F1 with the defaults, and with others, on the three graphs and planted communities."""
    others: dict[str, dict[str, Any]] = {
        "Defaults": {},
        "The paper's: one epoch, step 0.025, subsampling 1e-3": PAPERS_SCHEDULE,
        "Text's step, 0.05": {"stepsize": 0.05},
        "Text's subsampling": {"subsampling": "auto"},
        "Window 5": {"window_size": 5},
        "64 dimensions": {"embedding_dimension": 64},
    }
    yield "Settings", *(names := [*GRAPHS, "Planted"])
    for title, settings in others.items():
        yield title, *(f"{trained(bench, name, **settings)[1]:.3f}" for name in names)


def write_power_law(path: Path, nodes: int) -> None:
    """Each node links to 20, chosen so that degrees fall off as their 2.5th power."""
    random = np.random.default_rng(0)
    names = random.permutation(nodes)
    with path.open("w") as file:
        for start in range(0, nodes, step := 50_000):
            sources = np.arange(start, start + step).repeat(20)
            targets = names[(nodes * random.random(len(sources)) ** 3).astype(np.int64)]
            rows = zip(sources.tolist(), targets.tolist(), strict=True)
            file.writelines(f"{source} {target}\n" for source, target in rows)


def to_model(edges: Path, output: Path) -> int:
    from w2v import Node2Vec

    model = Node2Vec(edges, epochs=1, threads=2).train(progress=False)
    model.save(output)
    assert model.summary
    return model.summary.edges


def costs(edges: Path, output: Path) -> list[str]:
    seconds, count = timed(to_model, edges, output)
    return [f"{count:,}", f"{seconds:.1f}", f"{peak_megabytes():,.0f}"]


def large_graph(bench: Bench) -> Table:
    """From a made-up graph's edge list to a saved model, with one epoch, at two sizes."""
    edges = bench.scratch / "edges.txt"
    yield "Nodes", "Edges", "Seconds", "Peak MB"
    for nodes in 100_000, 1_000_000:
        in_new_process(write_power_law, edges, nodes)
        yield f"{nodes:,}", *in_new_process(costs, edges, bench.scratch / "graph.w2v")


JOBS = {
    job.__name__.replace("_", "-"): job
    for job in (graph_speed, graph_quality, graph_paper, graph_defaults, large_graph)
}
FILES = [f"graphs/{g}.{part}" for g in GRAPHS.values() for part in ("edges.txt.xz", "labels.txt")]
SUITE = Suite(jobs_apart(JOBS), {"graphs": summaries(JOBS)}, FILES)
