"""From a file to vectors with a package that imports gensim, in that package's environment.

    python -m benchmarks.dependent_peers NAME gensim|w2v TINY INPUT OUTPUT.npz

The time is all that the package takes, its walks and its features too, and is measured as in
graph_peers.py. Each has its own defaults where it has any, and two workers.
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.graph_peers import Embedding, fastnode2vec, measure, pecanpy

SPECTRUM_EPOCHS = 15  # it has no default


def read_graph(edges: str) -> Any:
    """Its nodes are numbered from 0, as karateclub demands, and keep their names as `name`."""
    import networkx

    graph = networkx.read_edgelist(edges)
    return networkx.convert_node_labels_to_integers(graph, label_attribute="name")


def node2vec(edges: str) -> Embedding:
    from node2vec import Node2Vec

    graph = read_graph(edges)
    # The paper's window and epoch, and half of its walks. The defaults would take minutes.
    found = Node2Vec(graph, num_walks=5, workers=2, quiet=True).fit(window=10, epochs=1).wv
    return [graph.nodes[int(key)]["name"] for key in found.index_to_key], found.vectors


def deepwalk(edges: str) -> Embedding:
    from karateclub import DeepWalk

    (model := DeepWalk(workers=2)).fit(graph := read_graph(edges))
    return [name for _, name in graph.nodes("name")], model.get_embedding()


def graph2vec(path: str) -> Embedding:
    import networkx
    from karateclub import Graph2Vec

    graphs = list(map(networkx.Graph, json.loads(Path(path).read_text())))
    (model := Graph2Vec(workers=2)).fit(list(map(networkx.convert_node_labels_to_integers, graphs)))
    return range(len(graphs)), model.get_embedding()


def spec2vec(path: str) -> Embedding:
    import numpy as np
    from matchms import Spectrum
    from spec2vec import SpectrumDocument, calc_vector
    from spec2vec.model_building import train_new_word2vec_model

    spectra = np.array(json.loads(Path(path).read_text()))
    documents = [SpectrumDocument(Spectrum(*peaks, {}, False)) for peaks in spectra]
    model = train_new_word2vec_model(documents, SPECTRUM_EPOCHS, workers=2)
    return range(len(documents)), [calc_vector(model, each, 0.5) for each in documents]


USES: dict[str, Callable[[str], Embedding]] = {
    "fastnode2vec": partial(fastnode2vec, p=1, q=1),
    "node2vec": node2vec,
    "PecanPy": partial(pecanpy, "FirstOrderUnweighted", p=1, q=1),
    "DeepWalk": deepwalk,
    "Graph2Vec": graph2vec,
    "spec2vec": spec2vec,
}


def main(name: str, trainer: str, tiny: str, whole: str, output: str) -> None:
    if trainer == "w2v":
        import w2v.compat

        w2v.compat.install()
    measure(USES[name], tiny, whole, output)
    assert sys.modules["gensim"].__name__.partition(".")[0] == trainer


if __name__ == "__main__":
    main(*sys.argv[1:])
