"""These commands only translate, so each is compared with the calls that it stands for."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.cli.conftest import SOURCE
from w2v import Vectors, analysis
from w2v.analysis import SentenceEncoder

LINES = ["the cat and a dog", "", "red \x1b[1m blue", "a hen or an owl"]


@pytest.fixture(autouse=True)
def _lines(two_spaces):
    Path("lines.txt").write_text("\ufeff" + "\r\n".join(LINES) + "\r\n", newline="")


def test_postprocess_runs_its_steps_in_order(run):
    assert (
        run("postprocess a.w2v -o c.vec --whiten --weighted --dimension 5 --remove-top 2").status
        == 0
    )
    expected = analysis.whiten(analysis.pca(analysis.remove_top(SOURCE, 2), 5), weighted=True)
    assert_allclose(Vectors.load("c.vec").matrix, expected.matrix)
    assert json.loads(run("postprocess a.w2v -o c.w2v --centre --json").out)["dimension"] == 16
    assert_allclose(Vectors.load("c.w2v").matrix.mean(axis=0), 0, atol=1e-5)
    assert run("postprocess a.w2v -o c.w2v --center --weighted").status == 0
    assert_allclose(Vectors.load("c.w2v").matrix, analysis.centre(SOURCE, weighted=True).matrix)


def test_sentences_compares(run, model):
    expected = SentenceEncoder(model.vectors).similarity("cat dog", "hen red")
    assert run("sentences model.w2v 'Cat dog' 'hen red' --tokenizer clean") == (
        0,
        f"{expected:.3f}\n",
        "",
    )
    result = run("sentences model.w2v cat xyz --fit corpus.txt --weighting tfidf --json")
    assert json.loads(result.out) == {"similarity": 0}
    assert "1 of 2 sentences have no known word" in result.err


def test_sentences_embeds_a_row_for_each_line(run, model):
    with pytest.warns(UserWarning, match="1 of 4"):
        expected = SentenceEncoder(model.vectors, components=1, smoothing=9).fit_transform(LINES)
    result = run(
        "sentences model.w2v --embed lines.txt -o out.npy --components 1 --smoothing 9 --json"
    )
    assert json.loads(result.out)["zero_vectors"] == 1
    assert_allclose(np.load("out.npy"), expected)
    run("sentences model.w2v --embed lines.txt -o out.w2v --components 1 --smoothing 9")
    assert_allclose(Vectors.load("out.w2v")[4], expected[3])


def test_sentences_searches_and_prints_text_as_text(run):
    [line] = run("sentences model.w2v --search lines.txt green --top 1").out.splitlines()
    assert line.endswith(r"  3  red \x1b[1m blue")
    [best, *_] = json.loads(run("sentences model.w2v --search lines.txt green --json").out)
    assert (best["line"], best["text"]) == (3, LINES[2])


def test_relation_and_axis(run):
    relation = analysis.Relation(SOURCE, [("w1", "w2"), ("w3", "w4")])
    Path("examples.csv").write_text("w3,w4\n")
    out = run("relation a.w2v w5 --pair 'w1 w2' --pairs examples.csv --top 1").out
    assert f"Consistency: {relation.consistency:.3f}" in out
    assert out.splitlines()[-1].split()[:2] == ["w5", relation.apply("w5")[0][0]]
    assert json.loads(run("relation a.w2v --pair w1,w2 --json").out)["consistency"] is None

    placed = [key for key, _ in analysis.project(SOURCE, None, "w0", ["w1", "w2"])]
    command = "axis a.w2v --from w0 --to w1 --to w2"
    assert run(f"{command} --top 2").out.split()[::2] == placed[:2] + placed[-2:]
    assert run(f"{command} {placed[9]} {placed[3]}").out.split()[::2] == [placed[3], placed[9]]


def test_classes_are_shown_and_written(run):
    Vectors(["=a", "b", "c"], [[1, 0], [0, 1], [1, 0.1]]).save("few.w2v")
    result = run("classes few.w2v --classes 2 -o classes.csv")
    assert result.out.splitlines()[1].split(None, 2) == ["0", "2", "=a, c"]
    assert Path("classes.csv").read_text() == "key,class\n'=a,0\nb,1\nc,0\n"
    assert json.loads(run("classes few.w2v --classes 2 --json").out)[0] == {"key": "=a", "class": 0}


def test_a_key_with_a_carriage_return_stays_in_its_row(run):
    Vectors(["a\rb"], [[1]]).save("one.w2v")
    run("classes one.w2v --classes 1 -o classes.csv")
    assert Path("classes.csv").read_bytes() == b'key,class\n"a\rb","0"\n'
