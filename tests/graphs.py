"""Made-up graphs, and node2vec's chances as the paper defines them."""

import numpy as np


def planted(nodes=120, communities=4, degree=10, mixing=0.1, seed=0):
    """(edges, 2) of which a share is anywhere. Node n is in community n % `communities`."""
    random = np.random.default_rng(seed)
    sources, targets = random.integers(nodes, size=(2, nodes * degree // 2))
    within = targets - targets % communities + sources % communities
    return np.column_stack(
        [sources, np.where(random.random(len(sources)) < mixing, targets, within)]
    )


def chances(weights, last, node, p, q):
    """Of each next node, from a dense matrix of weights."""
    bias = np.where(weights[last] > 0, 1, 1 / q)
    bias[last] = 1 / p
    return weights[node] * bias / (weights[node] @ bias)


def edges_of(graph):
    """A Graph's weight for each pair of names, which come in order unless it is directed."""
    cells, nodes = graph.matrix.tocoo(), graph.nodes
    found = zip(cells.row, cells.col, cells.data.tolist(), strict=True)
    return {(nodes[a], nodes[b]): w for a, b, w in found if graph.directed or nodes[a] < nodes[b]}
