"""`w2v evaluate`, `w2v plot` and `w2v report`."""

import json
import os
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import w2v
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
        (f"folder{os.sep}{name}", file)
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
    assert [row.split()[0] for row in rows[2:]] == [f"folder{os.sep}questions", "odd", "none"] * 2
    assert rows[1].endswith(") on 91")
    assert f"folder{os.sep}README" in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_later_model_may_have_spaces_in_its_keys_and_any_encoding(run, encoding):
    Path("pairs").write_text("cat dog 9\n")
    Path("items").write_text("red hat\t0.5\t1\nblue hat\t2\t3\n", encoding)
    records = json.loads(run(f"evaluate model.w2v items pairs --json --encoding {encoding}").out)
    assert [record["model"] for record in records] == ["model.w2v", "items"]


@pytest.mark.unix
def test_a_later_pipe_is_refused_unread(run):
    os.mkfifo("pipe")
    assert "only the first model may be a pipe" in run("evaluate model.w2v pipe").err


def test_evaluate_tells_sentences_from_long_keys(run):
    rows = [
        ("a big cat", "a big dog", 5),
        ("a big cat", "it is red", 1),
        ("it is red", "it is a hen", 0),
    ]
    Path("sts.csv").write_text("".join(f"{a},{b},{score}\n" for a, b, score in rows))
    Vectors(["A Big Cat", "a big dog", "It is red"], [[1, 0], [0, 1], [1, 1]]).save("titles.w2v")
    of_words, of_titles = json.loads(run("evaluate model.w2v titles.w2v sts.csv --json").out)
    assert (of_words["covered"], of_titles["covered"], of_titles["score"]) == (3, 2, -1)
    assert round(of_words["score"], 6) >= 0.5

    w2v.SkipGram("corpus.txt", tokenizer=str.split, subsampling=None).train().save("custom.w2v")
    result = run("evaluate custom.w2v sts.csv")
    assert (result.status, "3 of 3" in result.out) == (0, True)
    assert "a custom tokenizer is not saved" in result.err


@pytest.mark.parametrize("subject", ["cat --neighbours 3", "--pair 'cat red'", "--loss"])
def test_plot_writes_either_format(run, subject):
    for name, start in ("p.PNG", b"\x89PNG"), ("p.svg", b"<?xml"):
        assert run(f"plot model.w2v {subject} -o {name}") == (0, f"Wrote  {name}\n", "")
        assert Path(name).read_bytes().startswith(start)


def test_characters_that_the_font_lacks_get_one_warning(run):
    Vectors(["猫", "犬"], np.eye(2)).save("pets.w2v")
    [warning] = run("plot pets.w2v 猫 -o p.png").err.splitlines()
    assert "the font lacks 2 of the characters" in warning
    assert run("plot pets.w2v 猫 -o p.svg").err == ""


def test_report(run):
    Path("pairs.txt").write_text("cat dog 9\ncat red 1\n")
    assert run("report model.w2v pairs.txt -o r.html") == (0, "Wrote  r.html\n", "")
    for expected in "<h1>model.w2v</h1>", "<td>pairs.txt</td>", 'id="loss"':
        assert expected in Path("r.html").read_text()


def test_restrict_and_the_column_of_scores(run):
    Path("pairs").write_text("cat dog 9 1\ncat red 1 9\n")
    Path("questions").write_text(": odd\ncat dog red cow\n")
    out = run("evaluate model.w2v pairs questions --restrict 3 --score-column 4 --json").out
    pairs, questions = json.loads(out)
    assert (pairs["score"], questions["covered"]) == (pytest.approx(-1), 0)


def test_a_report_tells_benchmarks_of_one_name_apart(run):
    for folder in "a", "b":
        Path(folder).mkdir()
        Path(folder, "pairs").write_text("cat dog 9\ncat red 1\n")
    assert run("report model.w2v a b -o r.html --words 4 --title Pets").status == 0
    for expected in "<h1>Pets</h1>", f"<td>a{os.sep}pairs</td>", f"<td>b{os.sep}pairs</td>":
        assert expected in Path("r.html").read_text()
