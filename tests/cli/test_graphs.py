"""`w2v node2vec`, `walks`, `evaluate-nodes` and `evaluate-links`."""

import json
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.stand_ins import friends

QUICK = "--embedding-dimension 16 --epochs 2 --threads 1"
SETTINGS = {"embedding_dimension": 16, "epochs": 2, "threads": 1}


@pytest.fixture(autouse=True)
def _graphs(_files):
    for name, text in friends().items():
        Path(name).write_text(text)


def test_it_trains_as_python_does_and_scores(run):
    result = run(f"node2vec calls.csv --q 0.5 --directed --no-weight -o g.w2v {QUICK}")
    assert "directed edges, from the columns 'caller' and 'callee', unweighted" in result.out
    model = w2v.Node2Vec("friends.edges", q=0.5, directed=True, **SETTINGS).train()
    assert np.array_equal(w2v.load("g.w2v").w0, model.w0)
    assert "node2vec" in run("info g.w2v").out
    assert run("report g.w2v -o g.html").status == 0
    scores = json.loads(run("evaluate-nodes g.w2v clubs.txt --splits 2 --json").out)
    assert scores["micro_f1"] > 0.9 > 2 * scores["commonest"]["micro"]
    scores = json.loads(run(f"evaluate-links calls.csv --weight minutes {QUICK} --json").out)
    assert scores["cosine"]["value"] > 0.7


@pytest.mark.parametrize("edges", ["", "friends.edges"])
def test_a_run_is_resumed(edges, run):
    model = w2v.Node2Vec("friends.edges", p=2, **SETTINGS)
    model.train(callback=lambda *_: False, checkpoint="run.w2v")
    resume = "-o g.w2v --checkpoint run.w2v --resume"
    assert "is of a node2vec model" in run(f"train {resume}").err
    assert "has --p 2, not --p 3" in run(f"node2vec {edges} {resume} --p 3").err
    assert run(f"node2vec {edges} {resume}").status == 0
    assert np.array_equal(w2v.load("g.w2v").w0, model.train().w0)
    assert "is for `w2v node2vec`" in run("train corpus.txt --update g.w2v -o h.w2v").err


def test_walks_are_written_and_replace_nothing(run):
    assert "1,200 walks" in run("walks friends.edges -o walks.txt --walk-length 5").out
    lines = Path("walks.txt").read_text().splitlines()
    assert list(map(str.split, lines)) == list(w2v.RandomWalks("friends.edges", walk_length=5))
    assert "add --force" in run("walks friends.edges -o corpus.txt").err


def test_messages_name_flags(run):
    Path("bad.txt").write_text("a b 1\nb c -1\n")
    assert "line 2" in (error := run("node2vec bad.txt -o g.w2v").err)
    assert "pass --no-weight" in error
    assert "not a list of edges" in run("node2vec model.w2v -o g.w2v").err
