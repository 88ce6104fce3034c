"""From an edge list to vectors with one tool, which may be in an environment of its own.

    python graph_peers.py TOOL EDGES P Q OUTPUT.npz

All have 10 walks of 80 from each node, a window of 10, 128 dimensions, 5 negatives, one epoch from
a step of 0.025, and two threads. Each runs twice on a tiny graph first, and the second of those
times is taken off. That leaves out imports and compiling, which PecanPy does again for each graph.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

Embedding = tuple[Any, Any]  # the nodes' names, and their vectors

TINY_GRAPH = "0 1\n1 2\n0 2\n2 3\n"


def w2v(edges: str, p: float, q: float) -> Embedding:
    from w2v import Node2Vec

    model = Node2Vec(edges, p=p, q=q, epochs=1, stepsize=0.025, subsampling=1e-3, threads=2)
    vectors = model.train(progress=False).vectors
    return vectors.keys, vectors.matrix


def pecanpy(mode: str, edges: str, p: float, q: float) -> Embedding:
    from pecanpy import pecanpy

    graph = getattr(pecanpy, mode)(p=p, q=q, workers=2)
    graph.read_edg(edges, weighted=False, directed=False, delimiter=" ")
    return graph.nodes, graph.embed(dim=128, num_walks=10, walk_length=79, window_size=10)


def fastnode2vec(edges: str, p: float, q: float) -> Embedding:
    from fastnode2vec import Graph, Node2Vec

    with open(edges) as file:
        graph = Graph(map(str.split, file), directed=False, weighted=False, verbose=False)
    model = Node2Vec(graph, dim=128, walk_length=80, window=10, p=p, q=q, workers=2)
    model.train(epochs=10, verbose=False)  # each is one walk from every node
    return model.wv.index_to_key, model.wv.vectors


def ensmallen(negatives: int, edges: str, p: float, q: float) -> Embedding:
    """It draws its negatives for each centre, and not for each of that centre's 19 pairs."""
    from ensmallen import Graph, models

    columns = {"sources_column_number": 0, "destinations_column_number": 1}
    graph = Graph.from_csv(
        edge_path=edges, edge_list_separator=" ", edge_list_header=False, directed=False, **columns
    )
    graph.enable()  # its faster form
    model = models.SkipGram(
        embedding_size=128,
        window_size=10,
        number_of_negative_samples=negatives,
        walk_length=80,
        iterations=10,
        return_weight=1 / p,
        explore_weight=1 / q,
        epochs=1,
        learning_rate=0.025,
        verbose=False,
    )
    return graph.get_node_names(), model.fit_transform(graph)[0]


TOOLS: dict[str, Callable[[str, float, float], Embedding]] = {
    "w2v": w2v,
    "fastnode2vec": fastnode2vec,
    "ensmallen with 5 negatives a centre": partial(ensmallen, 5),
    "ensmallen with 5 negatives a pair": partial(ensmallen, 95),
    "pecanpy FirstOrderUnweighted": partial(pecanpy, "FirstOrderUnweighted"),
    "pecanpy PreComp": partial(pecanpy, "PreComp"),  # its modes on the fly are slower
}


def measure(embed: Callable[[str], Embedding], tiny: str, whole: str, output: str) -> None:
    os.environ |= {"NUMBA_NUM_THREADS": "2", "RAYON_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    import numpy as np

    seconds = []
    for path in tiny, tiny, whole:
        started = time.perf_counter()
        names, vectors = embed(path)
        seconds.append(time.perf_counter() - started)
    np.savez(output, names=np.array(names, str), vectors=vectors, seconds=seconds[2] - seconds[1])


def main(tool: str, edges: str, p: str, q: str, output: str) -> None:
    (tiny := Path(output).with_suffix(".edges")).write_text(TINY_GRAPH)
    measure(lambda path: TOOLS[tool](path, float(p), float(q)), str(tiny), edges, output)


if __name__ == "__main__":
    main(*sys.argv[1:])
