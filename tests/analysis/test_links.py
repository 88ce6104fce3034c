"""Link prediction, against NetworkX and scikit-learn."""

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.graphs import edges_of, planted
from w2v.analysis import evaluate_links, links
from w2v.models.node2vec import graph_and_settings

QUICK = {"embedding_dimension": 16, "epochs": 3, "threads": 1}


@pytest.mark.parametrize("directed", [False, True])
def test_held_out_edges_are_gone_and_the_rest_stays_connected(directed):
    edges, random = planted(degree=4), np.random.default_rng(0)
    weighted = np.column_stack([edges, 1 + edges.sum(axis=1) % 5])
    graph, _ = graph_and_settings(weighted, {"directed": directed})
    pairs = links._links_of(graph)
    held, kept = links.hold_out(pairs, len(graph.nodes), 0.4, random)
    gone = {frozenset(pair) for pair in np.take(graph.nodes, held.T).tolist()}
    rest = {pair: w for pair, w in edges_of(graph).items() if frozenset(pair) not in gone}
    assert edges_of(links.without(graph, held)) == rest
    assert len(gone) == round(0.4 * pairs.shape[1]) == pairs.shape[1] - kept.shape[1]
    before, after = (nx.connected_components(nx.Graph(each.T.tolist())) for each in (pairs, kept))
    assert set(map(frozenset, before)) == set(map(frozenset, after))
    unlinked = links.unlinked_pairs(graph, pairs, 3000, random).T.tolist()
    assert len(unlinked) == 3000
    assert not any(a >= b or [a, b] in pairs.T.tolist() for a, b in unlinked)


def test_the_baselines_are_networkxs(monkeypatch):
    monkeypatch.setattr(links, "_NEIGHBOURS_AT_A_TIME", 100)
    graph, pairs = nx.karate_club_graph(), np.argwhere(np.triu(np.ones((34, 34)), 1))
    found = links.neighbour_scores(nx.to_scipy_sparse_array(graph, dtype=bool), pairs.T)
    assert found[0].tolist() == [len(nx.common_neighbors(graph, *pair)) for pair in pairs.tolist()]
    for ours, theirs in zip(
        found[1:], [nx.adamic_adar_index, nx.preferential_attachment], strict=True
    ):
        assert ours == pytest.approx([score for *_, score in theirs(graph, pairs.tolist())])


def test_the_area_counts_ties_by_half_and_its_interval_holds():
    random = np.random.default_rng(0)
    samples = random.poisson([[3], [2]], (400, 2, 60))
    areas = [links._area(links._placements(*each)) for each in samples]
    assert areas[0].value == pytest.approx(roc_auc_score(np.arange(120) < 60, samples[0].ravel()))
    truth = np.mean([area.value for area in areas])
    assert 0.91 < np.mean([low < truth < high for _, (low, high) in areas]) < 0.98


def test_communities_are_predicted_and_a_random_graph_is_not():
    scores = evaluate_links(planted(400, 10, mixing=0.05), **QUICK)
    assert (
        min(scores.model.value, scores.hadamard.value, scores.cosine.value)
        > 0.88
        > scores.common_neighbours.value
    )
    assert scores.gain.interval[0] > 0
    noise = evaluate_links(planted(400, mixing=1), share=0.3, **QUICK)
    assert 0.42 < noise.hadamard.value < 0.56  # held-out edges that leaked would give far more


@pytest.mark.parametrize(
    ("graph", "message"),
    [(nx.path_graph(99), "only 0 of the 98 edges"), (nx.complete_graph(20), "nearly every pair")],
)
def test_a_graph_with_nothing_to_predict_is_refused(graph, message):
    with pytest.raises(ValueError, match=message):
        evaluate_links(graph, **QUICK)
