"""`Node2Vec` and `RandomWalks`."""

import json
import pickle
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import w2v
from tests.graphs import planted
from w2v.formats import native
from w2v.text.graphs.walks import WalkCorpus

EDGES = planted()
QUICK = {"embedding_dimension": 16, "epochs": 2, "threads": 1, "walk_length": 20}
CHECKPOINT = Path(__file__).parents[1] / "data" / "version-6-node2vec.w2v"


def purity(vectors, nodes, communities=4):
    """The share of the nodes whose nearest is of their own community."""
    nearest = [vectors.most_similar(node, top=1)[0][0] for node in nodes]
    return np.mean((np.array(nearest) - nodes) % communities == 0)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"p": 0.25, "q": 4, "epochs": 5},
        {"loss": "hierarchical", "epochs": 2},
        {"directed": True},
    ],
    ids=str,
)
def test_it_finds_planted_communities(settings):
    assert purity(w2v.Node2Vec(EDGES, **settings).train().vectors, range(120)) > 0.95


def test_weights_decide_where_the_edges_do_not():
    pairs = np.argwhere(np.triu(np.ones((40, 40)), 1))
    weights = np.where(np.diff(pairs) % 4 == 0, 30, 1)
    model = w2v.Node2Vec(np.hstack([pairs, weights]), **QUICK | {"epochs": 10}).train()
    assert purity(model.vectors, range(40)) == 1


def test_dead_ends_that_walks_seldom_reach_are_trained():
    leaves = np.arange(4, 2004)
    model = w2v.Node2Vec(np.column_stack([leaves % 4, leaves]), directed=True).train()
    assert (model.summary.dead_ends, model.vocab_size) == (2000, 2004)
    assert purity(model.vectors, range(4, 2004, 10)) > 0.95


def test_a_node_with_no_edge_has_zeros_and_changes_no_other():
    matrix = sparse.coo_array((np.ones(len(EDGES)), tuple(EDGES.T)), shape=(2000, 2000))
    vectors = (model := w2v.Node2Vec(matrix, **QUICK | {"epochs": 10}).train()).vectors
    assert sorted(vectors.keys) == list(range(2000))
    assert model.summary.isolated_nodes == 1880
    assert not vectors[range(120, 2000)].any()
    assert np.abs(vectors[range(120)].mean(axis=0)).max() < 1e-5
    assert purity(vectors, range(120)) > 0.95


def test_each_epoch_has_fresh_walks_from_every_node(before_each_chunk):
    epochs = [[]]
    before_each_chunk(lambda plan: epochs[-1].extend(centre for centre, *_ in plan))
    model = w2v.Node2Vec(EDGES, **QUICK | {"walk_length": 7, "walks_per_node": 30})
    model.train(callback=lambda *_: epochs.append([]))
    first, second = (np.reshape(each, (-1, 7)) for each in epochs[:2])
    assert Counter(first[:, 0]) == Counter(second[:, 0]) == dict.fromkeys(range(120), 30)
    assert len({*map(tuple, first)} & {*map(tuple, second)}) < 10
    assert [each.words_read for each in model.history] == [120 * 30 * 7] * 2
    assert np.corrcoef(np.bincount(first.ravel()), model.vectors.counts)[0, 1] > 0.9


def test_a_walk_may_be_longer_than_a_chunk():
    ring = [(n, (n + 1) % 9) for n in range(9)]
    model = w2v.Node2Vec(ring, **QUICK | {"walk_length": 9000, "walks_per_node": 1})
    assert model.train().history[0].words_trained == 9 * 9000


def test_links_are_scored_by_community_and_degree():
    hub = [(200, node) for node in range(0, 120, 2)]
    model = w2v.Node2Vec([*EDGES.tolist(), *hub], window_size=2).train()
    within, across, to_hub = (
        model.score_links([(a, other(a)) for a in range(1, 100, 2)])
        for other in (lambda a: a + 4, lambda a: a + 1, lambda _: "200")
    )
    assert within.mean() > across.mean() + 1 < to_hub.mean() + 0.5
    assert model.score_links(pd.DataFrame([(5, 1)])) == pytest.approx(within[0])
    with pytest.raises(KeyError, match="777 is not in"):
        model.score_links([(1, 777)])
    with pytest.raises(TypeError, match="must hold pairs"):
        model.score_links((1, 2))


def test_a_reproducible_run_has_the_same_bits_on_any_threads():
    edges, settings = planted(3000), {"embedding_dimension": 8, "epochs": 1, "reproducible": True}
    one, three = (w2v.Node2Vec(edges, q=2, threads=n, **settings).train().w0 for n in (1, 3))
    assert np.array_equal(one, three)


@pytest.mark.parametrize("how", ["load", "again", "pickle"])
def test_a_stopped_run_goes_on_to_the_same_bits(how, tmp_path):
    rows, path = np.column_stack([EDGES, 1 + EDGES[:, 0] % 3])[:300], tmp_path / "run.w2v"
    settings = QUICK | {"p": 2, "q": 0.5, "directed": True, "epochs": 6}
    stopped = w2v.Node2Vec(rows, **settings).train(callback=lambda *_: False, checkpoint=path)
    model = {
        "load": lambda: w2v.load(path),
        "again": lambda: w2v.Node2Vec(rows, **settings),
        "pickle": lambda: pickle.loads(pickle.dumps(stopped)),
    }[how]().train(checkpoint=None if how == "pickle" else path)
    assert np.array_equal(model.w0, w2v.Node2Vec(rows, **settings).train().w0)


def test_a_checkpoint_is_only_for_its_own_run(tmp_path):
    w2v.Node2Vec(EDGES, **QUICK).train(callback=lambda *_: False, checkpoint=tmp_path / "run")
    for other, message in [
        (w2v.Node2Vec(EDGES, q=2, **QUICK), "has `q=1`, not `q=2`"),
        (w2v.Node2Vec(EDGES[1:], **QUICK), "the corpus has changed"),
        (w2v.SkipGram(EDGES.tolist()), "is of a node2vec model"),
    ]:
        with pytest.raises(ValueError, match=message):
            other.train(checkpoint=tmp_path / "run")


def test_a_saved_model_opens_as_its_own_kind(tmp_path):
    edges = [(f"Node {a:03}", f"Node {b:03}") for a, b in EDGES]
    (model := w2v.Node2Vec(edges, p=0.5, **QUICK).train()).save(tmp_path / "m.w2v")
    loaded = w2v.load(tmp_path / "m.w2v")
    assert (type(loaded), loaded.settings) == (w2v.Node2Vec, model.settings)
    assert np.array_equal(
        w2v.Vectors.load(tmp_path / "m.w2v")["Node 007"], model.vectors["Node 007"]
    )
    with pytest.raises(ValueError, match="holds a node2vec model"):
        w2v.SkipGram.load(tmp_path / "m.w2v")


def test_a_checkpoint_of_format_6_goes_on():
    model = w2v.load(CHECKPOINT)
    assert (model.settings.q, model.settings.directed, len(model.history)) == (0.5, True, 1)
    assert purity(model.train().vectors, range(24), 2) == 1


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("walks", {"walk_length": 2}, "its counts do not fit its walks"),
        ("edges", {"self_loops": -1}, "a figure of its edges is impossible"),
    ],
)
def test_a_damaged_graph_beside_a_checkpoint_is_refused(part, change, message):
    contents = native.load(f"{CHECKPOINT}.checkpoint-corpus", "graph")
    contents.metadata["graph"][part].update(change)
    with pytest.raises(ValueError, match=message):
        WalkCorpus.from_stored(contents)


def test_a_graph_that_has_grown_keeps_its_frozen_vectors():
    old = w2v.Node2Vec(EDGES[EDGES.max(axis=1) < 100], **QUICK | {"epochs": 10}).train().vectors
    new = w2v.Node2Vec(EDGES, initial_vectors=old, freeze=True).train().vectors
    assert np.array_equal(new[old.keys], old.matrix)
    assert purity(new, range(100, 120)) > 0.9


def test_walks_follow_edges_from_every_node_and_repeat():
    edges = [("a", "b"), ("b", "c"), ("c", "a"), ("c", "end"), ("alone", "alone")]
    walks = w2v.RandomWalks(edges, directed=True, walk_length=6, walks_per_node=9000, threads=3)
    drawn = list(walks)
    assert Counter(walk[0] for walk in drawn) == dict.fromkeys(
        ["a", "b", "c", "end", "alone"], 9000
    )
    assert {step for walk in drawn for step in pairwise(walk)} == set(edges[:4])
    assert all(len(walk) == 6 or walk[-1] in ("end", "alone") for walk in drawn)
    settings = {"directed": True, "walk_length": 6, "walks_per_node": 9000, "threads": 1}
    assert list(w2v.RandomWalks(edges, **settings)) == drawn
    assert list(w2v.RandomWalks(edges, **settings, seed=1)) != drawn


def test_walks_are_written_so_that_they_read_back(tmp_path):
    (walks := w2v.RandomWalks(EDGES, walk_length=4)).save(tmp_path / "walks.txt.gz")
    assert np.loadtxt(tmp_path / "walks.txt.gz", int).tolist() == list(walks)
    walks = w2v.RandomWalks([("New York", 'Zoë "Z"')], walk_length=3)
    with pytest.raises(ValueError, match=r"'New York' would not be one word.*\.jsonl"):
        walks.save(tmp_path / "walks.txt")
    walks.save(path := tmp_path / "walks.jsonl")
    assert list(map(json.loads, path.read_text().splitlines())) == list(walks)
    with pytest.raises(TypeError, match="`epochs` does not apply to walks"):
        w2v.RandomWalks(EDGES, epochs=2)
