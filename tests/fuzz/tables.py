"""Files of rows: texts, edges, events, documents, benchmarks, labels and others' vectors."""

import json
from unittest import mock

import numpy as np
import pandas as pd

import w2v
from tests.corpora import decode
from tests.formats.samples import FILES, GLOVE, INPUTS, TABLE, WORDS, fasttext_model
from tests.fuzz.harness import Target, may_refuse
from tests.fuzz.saves import query
from w2v._support.keys import Keys
from w2v.analysis import nodes
from w2v.baselines import Eliza
from w2v.formats import benchmarks
from w2v.text.corpus import already_encoded
from w2v.text.documents import read_with_ids
from w2v.text.periods import read_dated
from w2v.text.settings import ReadingSettings
from w2v.text.tagged import read_tagged

AS_WRITTEN = {"tokenizer": "whitespace", "min_count": 1, "threads": 1}

TABLES = {
    b'Title\nid;text\r\n1;"a ""b""\nc d"\n;\n': [["a", '"b"'], ["c", "d"]],
    b'1\t"a b c\n2\td e" f\n3\tg h i\n': [['"a', "b", "c"], ["d", 'e"', "f"], ["g", "h", "i"]],
    b'id,text\n1,"a \\"b\\" c"\n': [["a", '"b"', "c"]],
    b'{"id": 1, "text": ["a b", "c"]}\n{"id": 2}': [["a b", "c"]],
    b"id,text\n1,\"['a', 'b\\x21', 'c']\"\n2,[]": [["a", "b!", "c"]],
}


def check_table(path, data):
    path.write_bytes(data)
    with may_refuse(TypeError):  # a cell may be of the wrong type
        return decode(w2v.Corpus(path, **AS_WRITTEN))


EDGES = {
    b"# note\na b 2\nb c {'weight': 3}\n": 2,
    b'Title\n\nfrom;to;weight\n"a;1";b;0,5\nb;c;1\nc;d;2\n': 3,
    b'{"source": 1, "target": 2}\n': 1,
    b"# FromNodeId\tToNodeId\n1.0\t2\t2020-03-31\n2.0\t3\t2020-04-01 # late\n": 2,
}


def check_edges(path, data):
    path.write_bytes(data)
    with may_refuse(TypeError):
        walks = w2v.RandomWalks(path, q=2, walk_length=4, walks_per_node=1, threads=1)
        assert len({walk[0] for walk in walks}) == walks.summary.nodes
        return walks.summary.edges


LOGS = {
    b"user,item,time\nu,b,31/03/2020 14:05\nu,a,31/03/2020\nv,NA,1/4/20\n": [["a", "b"]],
    b"Title\nitem;user;time\nb;1;1585663500\na;1;1\nc;2;1585663500000\n": [["a"], ["b"], ["c"]],
    b'{"user": 1, "item": 7, "time": 20200401}\n{"user": 1.0, "item": 8, "time": "20200331"}': [
        [8, 7]
    ],
}


def check_events(path, data):
    """Each row is kept or counted as missing, and a session has no pause longer than the gap."""
    path.write_bytes(data)
    with may_refuse(TypeError):
        corpus = w2v.Corpus.from_events(path, group="user", item="item", time="time", gap="1d")
        _, stats, ids, offsets, events = already_encoded(corpus).log
        assert len(ids) == stats.rows - stats.missing_cells
        for times in np.split(events.times, offsets[1:-1]):
            assert ((np.diff(times) >= 0) & (np.diff(times) <= 86400e6)).all()
        return decode(corpus)


DATED = {
    b"time,text\n1999,a b\n2020,c d\n,e\n": [
        ("1999", "2020"),
        ("1990s", "2020s"),
        ("1999", "2020"),
    ],
    b"text;time\na;March 1999\nb;31/03/2020\n": [
        ("1999-03-01", "2020-03-31"),
        ("1990s", "2020s"),
        ("1999-03-01", "2020-03-31"),
    ],
    b'{"time": 0.5, "text": "a"}\n{"time": 3000, "text": "b"}': [("0.5", "3000")] * 2,
}


def check_periods(path, data):
    """The names of the periods, by each way to divide them that suits."""
    path.write_bytes(data)
    names = []
    for division in 2, "decade", [2000]:
        with may_refuse(TypeError):
            periods = read_dated(path, "time", division, None, {"column": "text", **AS_WRITTEN})
            assert len({*periods.names}) == len(periods.names)
            assert (np.diff(periods.starts) > 0).all()
            periods.quote(0)
            names.append(periods.names)
    return names


DOCUMENTS = {
    b'id,text\nx,"a b\nc"\ny,\n,\nz,d e f\n': (("x", "y", "z"), [["a", "b", "c"], ["d", "e", "f"]]),
    b'{"id": 7, "text": ["a b", "c", "d"]}\n{"id": 8.0}': ((7, 8), [["a b", "c", "d"]]),
    b"a b\n\nc\n": ((0, 1, 2), [["a", "b"], ["c"]]),
}


def check_documents(path, data):
    """The ids and the texts, for Doc2Vec and for the commands that embed each row."""
    path.write_bytes(data)
    with may_refuse(TypeError):
        texts, _, ids = read_with_ids(path, ReadingSettings(), None)
        assert len(texts) == len(ids)
    for column in "id", None:
        with may_refuse(TypeError):
            corpus, keys = read_tagged(path, column, False, AS_WRITTEN)
            assert corpus.sentences == len(keys) - corpus.tags.unused().sum()
            return keys.all, decode(corpus)


BENCHMARKS = {
    b"Title\nword1;word2;score\na;b;0,5\n# note\nc;d;2\n": [("a", "b", 0.5), ("c", "d", 2)],
    b",x,y,z\n0,a,b,1\n1,c,d,2\n": [("a", "b", 1), ("c", "d", 2)],
    b": one\na b c d\n: two\ne f g h\n": {"one": [(*"abcd",)], "two": [(*"efgh",)]},
    b'sentence1,sentence2,label\n"a, b",c d,4.5\n': [("a, b", "c d", 4.5)],
    b'g\tf\t2012\t1\t2.5\ta b c\t"d e f\n': [("a b c", '"d e f', 2.5)],
    b"source\ttarget\tnote\ncat\tchat\tx\ntea\tcha\ty\n": [("cat", "chat"), ("tea", "cha")],
}
READERS = {
    "words": benchmarks.read_word_pairs,
    "analogies": benchmarks.read_analogies,
    "sentences": benchmarks.read_sentence_pairs,
    "dictionary": benchmarks.read_dictionary,
}


def check_benchmark(path, data):
    """Every reader gets every file, since a user may say which kind it is."""
    path.write_bytes(data)
    read = {}
    for kind, reader in READERS.items():
        with may_refuse():
            read[kind] = reader(path)
            assert read[kind]
    for first, second, score in read.get("words", []) + read.get("sentences", []):
        assert all([first, second, np.isfinite(score)])
    with may_refuse():
        return read.get(benchmarks.kind_of_benchmark(path), read.get("dictionary"))


LABELS = {
    b"node club\n1 x\n2 y x\n9 x\n": [[True, False], [True, True]],
    b',node,club\n0,1.0,"x, z"\n1,3.0,y\n': [[True, False], [False, True]],
}


def check_labels(path, data):
    path.write_bytes(data)
    for keys in Keys.of(["1", "2", "3", "a"]), Keys.of([1, 2, 3]):
        truth = None
        with may_refuse():
            rows, truth, _ = nodes._label_matrix(nodes._pairs_of(path, keys), keys)
            assert len({*rows}) == truth.any(axis=1).sum()
    return truth if truth is None else truth.tolist()


RULES = {b"# Title\n?*a I want ?b ?*c\n- Why ?b ?c?\n?*x\n- Go on.\n": "Why your tea?"}


def check_rules(path, data):
    path.write_bytes(data)
    with may_refuse():
        return Eliza(path, seed=0).respond("I want my tea.")


VECTORS = {
    **dict.fromkeys([*FILES.values(), GLOVE.replace(" ", "\t").encode()], TABLE),
    **dict.fromkeys([fasttext_model(), fasttext_model(0)], dict.fromkeys(WORDS, [mock.ANY] * 4)),
    fasttext_model(longest=0): dict(zip(WORDS, INPUTS[:3].tolist(), strict=True)),
    b",word,count,0,1\n0,a,9,0.5,1.5\n1,b,8,2.5,3.5\n": {"a": [0.5, 1.5], "b": [2.5, 3.5]},
    b"1 2 9\nB64:Y2F0 0.5 1.5\n": {"cat": [0.5, 1.5]},
}


def check_vectors(path, data):
    path.write_bytes(data)
    with may_refuse(TypeError):
        query(vectors := w2v.Vectors.load(path))
        return dict(zip(vectors, vectors.matrix.tolist(), strict=True))


# As columns, so that mutations change their names, types and cells. Those of a file's bytes would
# hardly get past DuckDB.
COLUMNS = {
    b'{"key": ["a", "b"], "vector": [[0.5], [1.5]], "count": [9, 8]}': {"a": [0.5], "b": [1.5]},
    b'{"id": [7], "d0": [0.5], "d1": [1.5]}': {7: [0.5, 1.5]},
    b'{"id": [1, 2], "text": [["a b", "c", "d"], null]}': [["a b", "c", "d"]],
    b'{"source": ["a"], "target": ["b"], "weight": [2]}': 1,
    b'{"user": [1, 1], "item": ["b", "a"], "time": ["2020-04-01", "2020-03-31"]}': [["a", "b"]],
}


def check_parquet(path, data):
    """The name of a column chooses the reader."""
    checks = {b"user": check_events, b"text": check_table, b"source": check_edges}
    return next((checks[name] for name in checks if name in data), check_vectors)(path, data)


def as_parquet(data):
    return pd.DataFrame(json.loads(data)).to_parquet(compression=None)


def check_columns(path, data):
    try:
        data = as_parquet(data)
    except Exception:  # not a table that Arrow can write
        return None
    return check_parquet(path, data)


TARGETS = {
    "tables": Target(lambda _: TABLES, check_table),
    "edges": Target(lambda _: EDGES, check_edges),
    "events": Target(lambda _: LOGS, check_events),
    "periods": Target(lambda _: DATED, check_periods),
    "documents": Target(lambda _: DOCUMENTS, check_documents),
    "benchmarks": Target(lambda _: BENCHMARKS, check_benchmark),
    "labels": Target(lambda _: LABELS, check_labels),
    "rules": Target(lambda _: RULES, check_rules),
    "vectors": Target(lambda _: VECTORS, check_vectors),
    "columns": Target(lambda _: COLUMNS, check_columns),
    "parquet": Target(
        lambda _: {as_parquet(x): read for x, read in COLUMNS.items()}, check_parquet
    ),
}
