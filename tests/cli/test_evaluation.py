"""`w2v evaluate`."""

import json
import os
from itertools import combinations
from pathlib import Path

import pytest

from tests.corpora import ANIMALS
from w2v import Vectors
from w2v.analysis import compare, evaluate_similarity


@pytest.fixture
def _benchmarks(model):
    Vectors(model.vectors.keys[2:], model.vectors.matrix[2:, :3]).save("other.txt", "glove")
    Path("folder").mkdir()
    pairs = combinations(model.vectors, 2)
    Path("folder/pairs").write_text(
        "".join(f"{a} {b} {int((a in ANIMALS) == (b in ANIMALS))}\n" for a, b in pairs)
    )
    Path("folder/questions").write_text(": odd\ncat dog red cow\n: none\na b c d\n")


def test_evaluate_tells_the_kinds_of_file_apart(run):
    Path("pairs").write_text("cat dog 9\ncat red 1\ncat moon 5\n")
    Path("questions").write_text(": odd\ncat dog red cow\n")
    assert [row.split() for row in run("evaluate model.w2v pairs questions").out.splitlines()] == [
        ["Benchmark", "Measure", "Score", "Covered", "95%", "interval"],
        ["pairs", "Spearman", "1.000", "2", "of", "3", "-"],
        ["questions", "accuracy", "0.000", "1", "of", "1", "-"],
    ]


@pytest.mark.usefixtures("_benchmarks")
def test_later_models_are_compared_with_the_first(run, model):
    records = json.loads(run("evaluate model.w2v other.txt folder --json").out)
    assert [(record["benchmark"], record["model"]) for record in records] == [
        (f"folder/{name}", file)
        for name in ("pairs", "questions")
        for file in ("model.w2v", "other.txt")
    ]
    first, second = (
        evaluate_similarity(vectors, "folder/pairs")
        for vectors in (model.vectors, Vectors.load("other.txt"))
    )
    assert (records[1]["score"], records[1]["interval"]) == (second.spearman, [*second.interval])
    assert records[1]["comparison"]["difference"] == compare(first, second).difference
    assert records[2]["sections"]["none"]["score"] is None


@pytest.mark.usefixtures("_benchmarks")
def test_one_table_with_sections_and_a_file_that_is_no_benchmark(run):
    Path("folder/README").write_text("Benchmarks that we use.\nAsk before adding any to them.\n")
    status, out, err = run("evaluate model.w2v other.txt folder --sections")
    heading, *rows = out.splitlines()
    assert (status, heading.endswith("Against the first")) == (0, True)
    assert [row.split()[0] for row in rows[2:]] == ["folder/questions", "odd", "none"] * 2
    assert rows[1].endswith(") on 91")
    assert "folder/README" in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_later_model_may_have_spaces_in_its_keys_and_any_encoding(run, encoding):
    Path("pairs").write_text("cat dog 9\n")
    Path("items").write_text("red hat\t0.5\t1\nblue hat\t2\t3\n", encoding)
    records = json.loads(run(f"evaluate model.w2v items pairs --json --encoding {encoding}").out)
    assert [record["model"] for record in records] == ["model.w2v", "items"]


def test_a_later_pipe_is_refused_unread(run):
    os.mkfifo("pipe")
    assert "only the first model may be a pipe" in run("evaluate model.w2v pipe").err
