"""Files of edges, as people have them."""

import csv
import gzip
import io
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.graphs import edges_of
from w2v.models.node2vec import graph_and_settings

NAMES = {("ada", "bob"): 1, ("bob", "cy"): 1, ("ada", "dee"): 1}
NUMBERS = {("1", "2"): 1, ("2", "3"): 1, ("007", "1"): 1}
WEIGHTED = {("ada", "bob"): 0.5, ("bob", "cy"): 2, ("ada", "dee"): 1}


@pytest.fixture
def read(tmp_path):
    def read(text, name="graph.txt", **settings):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return graph_and_settings(tmp_path / name, settings)[0]

    return read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ada bob\nbob cy\ndee ada", NAMES),
        ("\ufeffada,bob\r\n\r\nbob, cy\r\n,\r\ndee,ada\r\n", NAMES),
        ("  ada   bob \nbob\tcy\ndee  ada\n", NAMES),
        ("ada\tbob\t\nbob\tcy\t\ndee\tada\t\n", NAMES),
        ('"ada" "bob"\n"bob" "cy"\n"dee" "ada"\n', NAMES),
        ("From|To\nada|bob\nbob|cy\ndee|ada\n", NAMES),
        ("Who knows whom\n\nsource target\nada bob\nbob cy\ndee ada\n", NAMES),
        ("Friends, 2020;\n;\nperson_a;person_b\nada;bob\nbob;cy\ndee;ada\n", NAMES),
        ("My friends in May\nada,bob\nbob,cy\ndee,ada\n", NAMES),
        ("From one to another\nada bob\nbob cy\ndee ada\n", NAMES),
        ("0,1\nada,bob\nbob,cy\ndee,ada\n", NAMES),
        (",0,1\n0,ada,bob\n1,bob,cy\n2,dee,ada\n", NAMES),
        ("Id,Type,Target,Source\n1,U,bob,ada\n2,U,cy,bob\n3,U,ada,dee\n", NAMES),
        ("head,relation,tail\nada,r,bob\nbob,r,cy\ndee,s,ada\n", NAMES),
        ("src,dst\nada,bob\n\ufeffsrc,dst\nbob,cy\ndee,ada\n", NAMES),
        ("ada bob {}\nbob cy {}\ndee ada {'colour': 'red, dark'}\n", NAMES),
        ("ada,bob,2020-01-02\nbob,cy,2020-01-03\ndee,ada,2020-01-05\n", NAMES),
        ("x,y,time\nada,bob,4\nbob,cy,2\ndee,ada,9\n", NAMES),
        ("# Nodes: 4 Edges: 3\n#FromNodeId\tToNodeId\n1\t2\n2\t3\n# more\n007\t1\n", NUMBERS),
        ("% sym unweighted\n% 3 4 4\n1 2 # a note\n2 3\n007 1\n", NUMBERS),
        ("who,whom\n1,2\n2,3\n007,1\n", NUMBERS),
        ("node1 node2\n1 2\n2 3\n007 1\n", NUMBERS),
        ("ada bob 0.5\nbob cy 2\ndee ada 1e0\n", WEIGHTED),
        ("ada;bob;0,5\nbob;cy;2\ndee;ada;1\n", WEIGHTED),
        ("x,y,calls\nada,bob,.5\nbob,cy,2\ndee,ada,1\n", WEIGHTED),
        ("ada bob .5 1600000000\nbob cy 2 1600000001\ndee ada 1 1600000002\n", WEIGHTED),
        ("u,v,age,Weight\nada,bob,3,.5\nbob,cy,4,2\ndee,ada,5,1\n", WEIGHTED),
        ("# source, target, time, weight\nada,bob,3,.5\nbob,cy,4,2\ndee,ada,5,1\n", WEIGHTED),
        ("ada bob {'weight': 0.5}\nbob cy {'a': 7, 'weight': 2}\ndee ada {}\n", WEIGHTED),
        ("1 2\t3\n2 3\t4\n", {("1", "2"): 3, ("2", "3"): 4}),
        ("node1 node2\nnode3 node4\n", {("node1", "node2"): 1, ("node3", "node4"): 1}),
        ("from to\nto be\n", {("from", "to"): 1, ("be", "to"): 1}),
        ("0 1\n2 3\n", {("0", "1"): 1, ("2", "3"): 1}),
        ("root 1\n1 2\n2 3\n", {("1", "root"): 1, ("1", "2"): 1, ("2", "3"): 1}),
        ("# tags\n#ai,#ml\n#ml,C#\n", {("#ai", "#ml"): 1, ("#ml", "C#"): 1}),
        ('New York,"Lee, Ann"\nSão Paulo,X', {("Lee, Ann", "New York"): 1, ("São Paulo", "X"): 1}),
        ("ada bob # a note\nbob cy\ndee\tada\t# another\n", NAMES),
        ("a\tRoom # 6\nb\tRoom # 7\n", {("Room # 6", "a"): 1, ("Room # 7", "b"): 1}),
        ("{}\t{1}\n{2}\t{}\n{1}\t{2}\n", {("{1}", "{}"): 1, ("{2}", "{}"): 1, ("{1}", "{2}"): 1}),
        ("from,to\n1,2.0\n2,30.0\n", {("1", "2"): 1, ("2", "30"): 1}),
        ("1.0 2.0\n2.0 3.0\n", {("1.0", "2.0"): 1, ("2.0", "3.0"): 1}),
        ("1.0 1\n1.1 1.0\n", {("1", "1.0"): 1, ("1.0", "1.1"): 1}),
        (f"{0:.18e} {12:.18e}\n{12:.18e} {3:.18e}\n", {("0", "12"): 1, ("12", "3"): 1}),
        ('" said\nhe said\n', {('"', "said"): 1, ("he", "said"): 1}),
    ],
)  # fmt: skip
def test_an_edge_list_is_read_as_it_was_meant(read, text, expected):
    assert edges_of(read(text)) == expected


def test_a_file_may_be_packed_or_open_or_in_another_encoding(read):
    text = "ada bob\nbob cy\ndee ada\n"
    assert edges_of(read(gzip.compress(text.encode()))) == NAMES
    assert edges_of(read(text.encode("utf-16"), encoding="utf-16")) == NAMES
    assert edges_of(graph_and_settings(io.StringIO(text), {})[0]) == NAMES


def test_columns_are_chosen_by_name_or_number(read):
    rows = "x,.5,bob,ada\ny,2,cy,bob\nz,1,ada,dee\n"
    assert edges_of(read(rows, source=3, target=2, weight=1)) == WEIGHTED
    named = {"source": "who", "target": "Whom"}
    assert edges_of(read(f"kind,n,whom,who\n{rows}", **named, weight="n")) == WEIGHTED
    assert edges_of(read(f"kind,weight,whom,who\n{rows}", **named, weight=False)) == NAMES
    assert edges_of(read("(0,1) (0,2)\n", delimiter=" ")) == {("(0,1)", "(0,2)"): 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b\nc\nb d\n", "line 2: 'c' is one node"),
        ("a b\nc\n", "line 2: 'c' is one node"),
        ("7\n1 2\n2 3\n", "line 1: '7' is one node"),
        ("# note\nfrom,to\na,b\n\n,c\n", "line 5: 'c' is one node"),
        ("a,b,1\nb,,2\n", "line 2: 'b' is one node"),
        ("a b 1\nb c -1\n", "line 2: the weight is '-1'"),
        ("a b NaN\nc d 1\nd e 2\n", "line 1: the weight is 'NaN'"),
        ("a b 1\nb c 2\nc d inf\n", "line 3: the weight is 'inf'"),
        ("a b 1\nb c 2\nc d x\n", "line 3: the weight is 'x'"),
        ("a;b;1\nb;c;2\nc;d;1,000\n", "line 3: the weight is '1,000'"),
        ("a;b;1,5\nb;c;2\nc;d;1.000\n", "line 3: the weight is '1.000'"),
        ("a b 1\nb c 2\nc d\nd e 1\n", "line 3: the row has 2 cells, where others have 3"),
        ("1 2\n2 1 3 4\n3 2\n4 2\n", "line 2: the row has 4 cells"),
        ("a likes b\nb knows c\n", r"Pass `source` and `target` with two of 0 \('a'\)"),
        ("source,weight\na,1\nb,2\n", "does not show which columns are the nodes"),
        ("user_id,movie_id\n1,2\n2,3\n", "1 id in common, such as '2'.*`bipartite=True`"),
        ("% bip unweighted\n1 2\n2 3\n", "1 id in common, such as '2'.*`bipartite=True`"),
        (",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n", "looks like a matrix"),
        (("0 1 " * 150 + "\n") * 300, "looks like a matrix"),
        ("1::7::5::978300760\n", "separated by ::"),
        ("a b\n" + "{ 'weight': 1" * 3000 + "\nc d {}\n", "the row has"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n", "scipy.io.mmread"),
        ("#-\n# \n0 2\n1 {'weight': 4}\n2 {'weight': 5}\n", "read_multiline_adjlist"),
        ("b 0\r\na 1\r\nb {}\r\n", "read_multiline_adjlist"),
        ("graph [\n  node [\n", "networkx.read_gml"),
        ("# nothing\n\n", "holds no edges"),
        ("a a\n", "1 node, and no edge joins two"),
        ("source,target\n", "0 nodes, and no edge"),
    ],
    ids=lambda text: text[:40],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_lines_keep_their_numbers_far_into_a_file(read):
    rows = "".join(f"{n} {n + 1} 1\n" if n % 1000 else "# part\n" for n in range(99_999))
    with pytest.raises(ValueError, match="line 100000: the weight is '-2'"):
        read(f"{rows}5 7 -2")
    assert read(rows).stats.lines_left_out == 100


@pytest.mark.parametrize(
    "times",
    [
        lambda n: 1_600_000_000 + n * 7919 % 1000,
        lambda n: 1_600_000_000_000 + n * 10**8 % 7**11,
        lambda n: 20200101 + n % 28,
        lambda n: 1990 + n % 30,
        lambda n: 20 * (n // 2),
    ],
)
def test_time_stamps_are_not_taken_for_weights(read, times):
    text = "".join(f"{n} {n + 1} {times(n)}\n" for n in range(60))
    with pytest.warns(UserWarning, match="'2' of .* looks like time stamps.*`weight='2'`"):
        assert read(text).weights is None
    assert read(text, weight=2).weights.max() == pytest.approx(max(map(times, range(60))))
    assert read(f"from to weight\n{text}").weights is not None


@pytest.mark.parametrize(
    ("text", "message", "nodes"),
    [
        ("from,to,distance\na,b,3\nb,c,4\n", "'distance' .* is not taken for weights", 3),
        ("a b\n#b c\nb d\n", "line 2: '#b c' is taken for a comment", 3),
        ("a,b\nb,NULL\n", "'NULL' is taken for a node's name", 3),
        ("who,whom\n" + "a,b\nb,c\nc,d\n" * 10, "'who' and 'whom' .* a header", 6),
        ("0,1\n" + "7,8\n8,9\n" * 10, "'0' and '1' .* a header", 5),
        ("a b 0\nb c 1\n", "the 1 of 2 rows with 0 in it are no edges", 3),
    ],
)
def test_a_doubt_is_told(read, text, message, nodes):
    with pytest.warns(UserWarning, match=message):
        graph = read(text)
    assert (len(graph.nodes), graph.weights) == (nodes, None)


def test_two_kinds_of_id_can_be_kept_apart(read):
    text = "user,item\n1,2\n2,3\n"
    assert set(read(text, bipartite=True).nodes) == {"user:1", "user:2", "item:2", "item:3"}
    assert set(read(text, bipartite=False).nodes) == {"1", "2", "3"}


names = st.text('ab1 é,;"\t', min_size=1, max_size=4).map(lambda text: f"n{text}x")


@given(
    st.dictionaries(st.tuples(names, names), st.integers(1, 9), min_size=1, max_size=8),
    st.sampled_from(",;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_reads_back(edges, separator, quoting):
    edges = {("n1x", "p"): 10, **edges}
    rows = [("source", "target", "weight"), *((*pair, w) for pair, w in edges.items())]
    csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting).writerows(rows)
    with warnings.catch_warnings(action="error"):
        graph, _ = graph_and_settings(io.StringIO(file.getvalue()), {"directed": True})
    assert set(graph.nodes) == {name for pair in edges for name in pair}
    kept = {(a, b): w for (a, b), w in edges.items() if a != b}
    assert edges_of(graph) == (kept if len(kept) > 1 else {("n1x", "p"): 1})
