"""Graphs in memory and in tables, and what each kind of edge means."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.graphs import edges_of
from w2v.models.node2vec import graph_and_settings

ROWS = [(0, 1, 0.5), (1, 2, 2.0), (3, 0, 1.0)]
EXPECTED = {(0, 1): 0.5, (1, 2): 2, (0, 3): 1}
COLUMNS = dict(zip(["from", "to", "weight"], map(list, zip(*ROWS, strict=True)), strict=True))
MATRIX = sparse.coo_array((COLUMNS["weight"], (COLUMNS["from"], COLUMNS["to"])), shape=(4, 4))
NETWORK = nx.Graph([(a, b, {"weight": w}) for a, b, w in ROWS[:2]] + [(3, 0)])


def read(graph, **settings):
    return graph_and_settings(graph, settings)[0]


@pytest.mark.parametrize(
    "graph",
    [
        ROWS,
        np.array(ROWS),
        pd.DataFrame(ROWS),
        pd.DataFrame(COLUMNS).iloc[:, ::-1],
        pl.DataFrame(COLUMNS),
        pa.table(COLUMNS),
        pd.DataFrame(COLUMNS).to_dict("records"),
        MATRIX,
        sparse.csr_matrix(MATRIX + MATRIX.T),
        MATRIX.toarray(),
        NETWORK,
        NETWORK.edges(data=True),
    ],
    ids=lambda graph: type(graph).__name__,
)
def test_every_source_gives_the_same_graph(graph):
    assert edges_of(read(graph)) == EXPECTED
    assert edges_of(read(graph, weight=False)) == dict.fromkeys(EXPECTED, 1)


def test_so_do_files_of_tables(tmp_path):
    frame = pd.DataFrame(COLUMNS)
    frame[:2].to_parquet(tmp_path / "a.parquet")
    frame[2:].to_json(tmp_path / "b.jsonl", orient="records", lines=True)
    assert edges_of(read(tmp_path)) == EXPECTED
    frame[["from", "to"]].to_csv(tmp_path / "c.csv")
    with pytest.raises(
        ValueError, match=r"c\.csv and the tables before it, only some have weights"
    ):
        read(tmp_path)


def test_later_tables_may_have_the_columns_in_another_order(tmp_path):
    (tmp_path / "a.csv").write_text("u,v\n1,2\n")
    (tmp_path / "b.csv").write_text("v,u\n3,1\n")
    graph = read([str(path) for path in sorted(tmp_path.iterdir())], directed=True)
    assert edges_of(graph) == {("1", "2"): 1, ("1", "3"): 1}


def test_a_users_matrix_is_left_as_it_is():
    matrix = sparse.csr_array(np.float32([[1, 2], [0, 0]]))
    read(matrix)
    assert matrix.toarray().tolist() == [[1, 2], [0, 0]]


def test_networkx_keeps_its_nodes_and_its_direction():
    graph = nx.DiGraph([(" a", "b", {"cost": 2}), ("b", "c", {"cost": 3})])
    graph.add_node("alone")
    assert read(graph).nodes == (" a", "b", "c", "alone")
    assert edges_of(read(graph, weight="cost")) == {(" a", "b"): 2, ("b", "c"): 3}
    assert (read(graph).directed, read(graph, directed=False).directed) == (True, False)
    assert read(nx.grid_2d_graph(1, 2)).nodes == ("(0, 0)", "(0, 1)")
    assert read(nx.path_graph(3).edges).nodes == (0, 1, 2)
    assert read(nx.MultiGraph([(0, 1), (0, 1)])).stats.repeated_edges == 1
    assert edges_of(read(nx.MultiGraph([(0, 1), (1, 2)]).edges)) == {(0, 1): 1, (1, 2): 1}


@pytest.mark.parametrize(
    ("graph", "settings", "message"),
    [
        (nx.Graph([(1, "1")]), {}, "told apart by how they are spelt"),
        (nx.Graph([(1, 2, {"weight": -1})]), {}, r"the edge \(1, 2\): the weight is -1"),
        (NETWORK, {"weight": "cost"}, "no edge of the graph has the attribute 'cost'"),
        (NETWORK, {"directed": True}, "needs a DiGraph"),
        (NETWORK, {"source": "a", "target": "b"}, "`source` is for a table"),
        (sparse.csr_array([[0, np.nan], [1, 0]]), {}, "row 0, column 1: the weight is nan"),
        (sparse.csr_array(np.ones((2, 3))), {}, r"shape \(2, 3\)"),
        (np.triu(np.ones((3, 3)), 1), {}, "may be three edges, or the matrix of three nodes"),
        (np.ones((3, 3), int), {}, "may be three edges, or the matrix of three nodes"),
        (np.ones((2, 9), int), {}, "give each edge a row"),
        (pd.DataFrame({"a": [1, 2], "b": [2, None]}), {}, "row 1: '2' is one node"),
        (pd.DataFrame([(1, 2, 1), (2, 3, None)]), {}, "row 1: the weight is missing"),
        ([(1, 2), (3,)], {}, "item 1: '3' is one node"),
        ([], {}, "has no edges"),
        (ROWS, {"source": 0}, "both `source` and `target`"),
        (ROWS, {"source": 0, "target": 0}, "a column of its own"),
        (pd.DataFrame(MATRIX.toarray()), {}, "looks like a matrix"),
        ({"a": ["b"]}, {}, "a graph must be a path"),
        (ROWS, {"min_count": 2}, "`min_count` does not apply to a graph"),
        (ROWS, {"backend": "cuda"}, "does not train on graphs"),
        (ROWS, {"p": 0}, "`p` must be a number"),
    ],
)
def test_a_fault_is_named(graph, settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        read(graph, **settings)


def test_the_summary_counts_each_kind_of_edge():
    rows = ["ab1", "ab2", "ba5", "bc1", "cc9", "dd1", "ae0"]
    graph = read([tuple(row) for row in rows], weight=2)
    assert edges_of(graph) == {("a", "b"): 5, ("b", "c"): 1}
    assert str(graph.summary(0)).split("\n") == [
        "Read      5 nodes and 2 undirected edges, from the columns '0' and '1', weighted by '2'",
        "Merged    1 repeated edge; 1 edge listed both ways",
        "Dropped   2 self-loops; 1 edge of weight 0",
        "Isolated  2 nodes with no edge, and zeros for a vector, such as 'd'",
    ]
    summary = read([tuple(row) for row in rows], weight=2, directed=True).summary(0)
    assert (summary.edges, summary.two_way_edges, summary.dead_ends) == (3, 0, 1)


@given(st.lists(st.tuples(*3 * [st.integers(0, 5)]), max_size=20), st.booleans(), st.booleans())
def test_edges_are_merged_as_the_manual_says(rows, directed, is_weighted):
    rows, expected = [(8, 9, 1000), (7, 9, 999), *rows], np.zeros((10, 10))
    for a, b, weight in rows:
        expected[a, b] = (expected[a, b] + weight if is_weighted else 1) * (a != b)
    expected = expected if directed else np.triu(np.maximum(expected, expected.T))
    graph = read(rows, directed=directed, weight=2 if is_weighted else False)
    assert edges_of(graph) == {(a, b): expected[a, b] for a, b in np.argwhere(expected)}
    assert set(graph.nodes) == {node for row in rows for node in row[:2]}
    assert len(rows) == graph.edges + sum(graph.stats[1:5])
