"""`w2v train --runs` and `--best`, and what the other commands make of an ensemble."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import pytest

import w2v
from tests.corpora import separates_topics

QUICK = "--embedding-dimension 8 --epochs 3 --threads 1"


@pytest.fixture
def runs(run):
    assert (
        "3 resampled runs of cbow"
        in run(f"train corpus.txt -o runs.w2v --runs 3 --resample --model cbow {QUICK}").out
    )
    return w2v.load("runs.w2v")


def test_answers_are_those_of_the_python_api(run, runs):
    def answer(command):
        return json.loads(run(f"{command} --json").out)

    assert answer("similar runs.w2v cat --min-count 370") == [
        *map(asdict, runs.most_similar("cat", min_count=370))
    ]
    assert answer("analogy runs.w2v cat dog red") == [
        *map(asdict, runs.most_similar(["dog", "red"], "cat", top=5))
    ]
    assert tuple(answer("similarity runs.w2v cat red").values()) == runs.similarity("cat", "red")
    assert answer("stability runs.w2v cat --top 3")[0]["score"] == runs.stability("cat", top=3)
    [(_, place)] = runs.project(["dog"], "red", "cat")
    assert [*answer("axis runs.w2v dog --from red --to cat")[0].values()] == ["dog", *place]
    assert answer("info runs.w2v")["settings"]["runs"] == 3


def test_a_line_explains_itself(run, runs):
    line = r"\w+  0\.\d{3}  \(-?0\.\d{3} to [01]\.\d{3}\)  in \d+% of runs  seen \d+ times\n"
    assert re.fullmatch(line, run("similar runs.w2v cat --top 1").out)
    for plain in "--limit 12", "--method mul":
        assert len(run(f"similar runs.w2v cat --top 1 {plain}").out.split()) == 2


def test_the_best_vectors_can_go_straight_to_another_format(run):
    assert "1 run of 4 models" in run("train corpus.txt --best -o best.vec").out
    assert separates_topics(vectors := w2v.Vectors.load("best.vec"))
    assert vectors.matrix.shape == (16, 300)
    run("train corpus.txt --best -o best.w2v --embedding-dimension 8")
    assert run("info best.w2v").out.count("--window-size") == 4
    assert len(run("similarity best.w2v cat dog").out.split()) == 1


@pytest.mark.parametrize("rest", ["", f"corpus.txt --runs 3 {QUICK}"])
def test_a_stopped_ensemble_is_resumed(run, rest):
    settings = {"runs": 3, "embedding_dimension": 8, "epochs": 3, "threads": 1}
    stopped = w2v.Ensemble("corpus.txt", **settings).train(
        checkpoint="run", callback=lambda *_: False
    )
    assert "1 of 3 runs are done" in run("info run").out
    assert "add --resume" in run(f"train corpus.txt --runs 3 {QUICK} -o out --checkpoint run").err
    assert (
        "has --runs 3, not --runs 4" in run("train --runs 4 -o out --checkpoint run --resume").err
    )
    assert run(f"train {rest} -o out --checkpoint run --resume").status == 0
    assert w2v.load("out").history[:3] == stopped.history
    assert len(w2v.load("out").runs) == 3


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train latin.txt -o new --best --epochs 3", "--best chooses --epochs itself"),
        ("train latin.txt -o new --best --model cbow", "--best chooses --model itself"),
        ("train latin.txt -o new --per-file", "--per-file is for --resample"),
        ("train latin.txt -o new --runs 2 --update model.w2v", "leave out --update"),
        ("train latin.txt -o model.w2v --runs 2", "holds a model, not an ensemble"),
        ("train latin.txt -o runs.w2v", "holds an ensemble, not a model"),
        ("train latin.txt -o new --update runs.w2v", "an ensemble cannot be updated"),
        ("stability model.w2v cat", "train with --runs"),
    ],
)
def test_mistakes_are_named(run, runs, command, message):
    assert message in run(command).err
    assert not Path("new").exists()
