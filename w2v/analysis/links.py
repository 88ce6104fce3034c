"""Link prediction: can vectors tell held-out edges from pairs of nodes that have no edge?

As in the node2vec paper, what is left of the graph stays as connected as it was, and the pairs with
no edge are drawn evenly. Directions and weights shape the walks, and are not predicted.
"""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

import numpy as np

from w2v._support.arrays import Floats, Integers, Values, bands_of
from w2v._support.messages import require
from w2v._support.options import SHARE, signature_from
from w2v._support.sparse import Sparse
from w2v.analysis.evaluation import Figure
from w2v.models.node2vec import (
    NOT_FOR_GRAPHS,
    Node2Vec,
    Node2VecSettings,
    check_scores_links,
    graph_and_settings,
)
from w2v.text.graphs.columns import EdgeSettings
from w2v.text.graphs.graph import Graph
from w2v.vectors.search import unit_rows

Pairs: TypeAlias = Integers  # (2, n) nodes, the lower first

_MOST_CASES, _FEWEST_CASES = 100_000, 5
_NEIGHBOURS_AT_A_TIME = 1 << 24
_SCORES = {
    "model": "score_links",
    "hadamard": "Vectors, Hadamard",
    "cosine": "Vectors, cosine",
    "common_neighbours": "Common neighbours",
    "adamic_adar": "Adamic-Adar",
    "preferential_attachment": "Preferential attachment",
    "gain": "Gain over the best count",
}


@dataclass(frozen=True, repr=False)
class LinkScores:
    """Areas under the ROC curve, with 95% intervals. `print` shows them as a table."""

    model: Figure  # by `score_links`
    hadamard: Figure  # logistic regression on the product of the two vectors
    cosine: Figure
    common_neighbours: Figure
    adamic_adar: Figure
    preferential_attachment: Figure
    gain: Figure  # of the model, over the best of the last three
    held_out: int
    edges: int

    def rows(self) -> list[list[str]]:
        """The table's, with its headings."""
        return [["", "AUC"], *([title, str(getattr(self, n))] for n, title in _SCORES.items())]

    def notes(self) -> list[tuple[str, object]]:
        return [("Held out", f"{self.held_out:,} of {self.edges:,} linked pairs")]

    def __repr__(self) -> str:
        return "\n".join(f"{name:26}{text}" for name, text in [*self.rows(), *self.notes()])


@dataclass(frozen=True)
class _Arguments(Node2VecSettings):
    _: KW_ONLY
    share: float = 0.1


@signature_from(_Arguments, without=NOT_FOR_GRAPHS)
def evaluate_links(graph: Any, /, *, share: float = 0.1, **settings: Any) -> LinkScores:
    """How well `Node2Vec` finds a `share` of the edges that it was not shown, beside plain counts.

    >>> evaluate_links("friends.edges").model.value > 0.7
    True
    """
    require("sklearn", "sklearn", "scores of links")
    share = SHARE.check("share", share)
    check_scores_links(Node2VecSettings.by_part(settings)[1])
    graph, asked = graph_and_settings(graph, settings)
    random, links = np.random.default_rng(asked.seed), _links_of(graph)
    held, kept = hold_out(links, len(graph.nodes), share, random)
    rest = without(graph, held)
    training = {name: value for name, value in settings.items() if name not in EdgeSettings.names()}
    model = Node2Vec(rest, **training).train()
    matrix = model.vectors[graph.nodes]

    cases, examples = held[:, :_MOST_CASES], kept[:, :_MOST_CASES]
    others = unlinked_pairs(graph, links, cases.shape[1] + examples.shape[1], random)
    unlinked, counterexamples = np.split(others, [cases.shape[1]], axis=1)
    pairs = np.hstack([cases, unlinked])
    scores = [
        model.score_links((graph.nodes[a], graph.nodes[b]) for a, b in pairs.T.tolist()),
        _hadamard(matrix, examples, counterexamples, pairs),
        np.einsum("nd,nd->n", *unit_rows(matrix)[pairs]),
        *neighbour_scores(_matrix_of(kept, len(matrix)), pairs),
    ]
    placements = [_placements(*np.split(each, 2)) for each in scores]
    gain = placements[0] - max(placements[3:], key=np.mean)
    figures = dict(zip(_SCORES, map(_area, [*placements, gain]), strict=True))
    return LinkScores(**figures, held_out=held.shape[1], edges=links.shape[1])


def _links_of(graph: Graph) -> Pairs:
    from scipy.sparse import triu

    upper = triu((matrix := graph.matrix.astype(bool)) + matrix.T, format="coo")
    return np.array([upper.row, upper.col], np.int64)


def _matrix_of(pairs: Pairs, size: int) -> Sparse:
    """With each pair both ways."""
    from scipy.sparse import csr_array

    rows, columns = np.hstack([pairs, pairs[::-1]])
    matrix: Sparse = csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(size, size))
    return matrix


def hold_out(links: Pairs, size: int, share: float, random: np.random.Generator) -> list[Pairs]:
    """Those held out and those kept, each shuffled. A random spanning forest is always kept."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    count = links.shape[1]
    links = links[:, random.permutation(count)]
    sources, targets = links.astype(np.int32)  # an older SciPy's tree takes no wider ones
    ranks = csr_array((np.arange(1.0, count + 1), (sources, targets)), shape=(size, size))
    is_spare = np.ones(count, bool)
    is_spare[minimum_spanning_tree(ranks).data.astype(np.int64) - 1] = False
    held = random.permutation(np.flatnonzero(is_spare))[: round(share * count)]
    if len(held) < _FEWEST_CASES:
        raise ValueError(
            f"only {len(held)} of the {count:,} edges can be held out, which is too few to score; "
            f"{is_spare.sum():,} could go without cutting the graph apart"
        )
    kept = np.delete(links, held, axis=1)
    return [links[:, held], kept[:, random.permutation(kept.shape[1])]]


def without(graph: Graph, pairs: Pairs) -> Graph:
    matrix = graph.matrix.astype(np.float32)
    return graph.with_edges(matrix - matrix.multiply(_matrix_of(pairs, len(graph.nodes))))


def unlinked_pairs(graph: Graph, links: Pairs, count: int, random: np.random.Generator) -> Pairs:
    """Drawn evenly, with replacement. A node with no edge would be too easy, and is left out."""
    nodes, size = np.flatnonzero(~graph.isolated), len(graph.nodes)
    if (free := 1 - links.shape[1] / math.comb(len(nodes), 2)) < 0.01:
        raise ValueError("nearly every pair of nodes has an edge, so there is nothing to predict")
    drawn = np.sort(random.choice(nodes, (2, round((2 * count + 100) / free))), axis=0)
    is_linked = np.isin(drawn[0] * size + drawn[1], links[0] * size + links[1])
    found: Pairs = drawn[:, ~is_linked & (drawn[0] != drawn[1])][:, :count]
    return found


def neighbour_scores(matrix: Sparse, pairs: Pairs) -> list[Values]:
    """Common neighbours, Adamic-Adar and preferential attachment."""
    degrees = np.diff(matrix.indptr).astype(np.float64)
    weights = np.column_stack([np.ones(len(degrees)), 1 / np.log(degrees.clip(min=2))])
    work = 1 + degrees[pairs].sum(axis=0).astype(np.int64)
    common = [
        matrix[pairs[0, first:stop]].multiply(matrix[pairs[1, first:stop]]) @ weights
        for first, stop in bands_of(work, 1 + int(work.sum()) // _NEIGHBOURS_AT_A_TIME)
    ]
    return [*np.concatenate(common).T, degrees[pairs].prod(axis=0)]


def _hadamard(matrix: Floats, linked: Pairs, unlinked: Pairs, pairs: Pairs) -> Any:
    from sklearn.linear_model import LogisticRegression

    first, second = np.hstack([linked, unlinked])
    model = LogisticRegression(solver="newton-cholesky")
    model.fit(np.float64(matrix[first] * matrix[second]), np.arange(len(first)) < linked.shape[1])
    return model.decision_function(matrix[pairs[0]] * matrix[pairs[1]])


def _placements(linked: Values, unlinked: Values) -> Values:
    """(2, n) for each pair, the share of the other kind that it is rightly ranked against."""

    def share_below(scores: Values, others: Values) -> Any:
        ranked = np.sort(others)
        below, up_to = (ranked.searchsorted(scores, side) for side in ("left", "right"))
        return (below + up_to) / (2 * len(others))

    return np.array([share_below(linked, unlinked), 1 - share_below(unlinked, linked)])


def _area(placements: Values) -> Figure:
    """With the interval of DeLong et al. 1988."""
    value = float(placements.mean())
    error = 1.96 * math.sqrt(placements.var(axis=1, ddof=1).sum() / placements.shape[1])
    return Figure(value, (value - error, min(value + error, 1)))
