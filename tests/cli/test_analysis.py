"""These commands only translate, so each is compared with the calls that it stands for."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import w2v
from tests.analysis.spaces import lumpy, turned
from w2v import Vectors, analysis
from w2v.analysis import SentenceEncoder

SOURCE = lumpy(200, 16)
LINES = ["the cat and a dog", "", "red \x1b[1m blue", "a hen or an owl"]


@pytest.fixture(autouse=True)
def _more_files(_files):
    SOURCE.save("a.w2v")
    turned(SOURCE, "to_", noise=0.1).save("b.vec")
    for name, keys in ("train.txt", SOURCE.keys[:100]), ("test.txt", SOURCE.keys[100:]):
        Path(name).write_text("".join(f"{key} to_{key}\n" for key in [*keys, "unknown"]))
    Path("lines.txt").write_text("\ufeff" + "\r\n".join(LINES) + "\r\n")


def test_postprocess_runs_its_steps_in_order(run):
    assert (
        run("postprocess a.w2v -o c.vec --whiten --weighted --dimension 5 --remove-top 2").status
        == 0
    )
    expected = analysis.whiten(analysis.pca(analysis.remove_top(SOURCE, 2), 5), weighted=True)
    assert_allclose(Vectors.load("c.vec").matrix, expected.matrix)
    assert json.loads(run("postprocess a.w2v -o c.w2v --centre --json").out)["dimension"] == 16
    assert_allclose(Vectors.load("c.w2v").matrix.mean(axis=0), 0, atol=1e-5)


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
        expected = SentenceEncoder(model.vectors, components=1).fit_transform(LINES)
    result = run("sentences model.w2v --embed lines.txt -o out.npy --components 1 --json")
    assert json.loads(result.out)["zero_vectors"] == 1
    assert_allclose(np.load("out.npy"), expected)
    run("sentences model.w2v --embed lines.txt -o out.w2v --components 1")
    assert_allclose(Vectors.load("out.w2v")[4], expected[3])


def test_sentences_searches_and_prints_text_as_text(run):
    [line] = run("sentences model.w2v --search lines.txt green --top 1").out.splitlines()
    assert line.endswith(r"  3  red \x1b[1m blue")
    [best, *_] = json.loads(run("sentences model.w2v --search lines.txt green --json").out)
    assert (best["line"], best["text"]) == (3, LINES[2])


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
    assert of_words["score"] >= 0.5

    w2v.SkipGram("corpus.txt", tokenizer=str.split, subsampling=None).train().save("custom.w2v")
    result = run("evaluate custom.w2v sts.csv")
    assert (result.status, "3 of 3" in result.out) == (0, True)
    assert "a custom tokenizer is not saved" in result.err


def test_align_then_translate(run):
    result = run(
        "align a.w2v b.vec --dictionary train.txt --test test.txt -o a2.w2v --target-output b2.w2v"
    )
    assert "100 of 101 from the dictionary" in result.out
    assert "Precision at 1   1.000 on 100 of 101 words" in result.out
    for files in "a2.w2v b2.w2v", "a2.w2v b.vec", "a.w2v b.vec --dictionary train.txt":
        result = run(f"translate {files} w150")
        assert (result.out.split()[0], result.err) == ("to_w150", "")
    status, out, err = run("translate a.w2v b.vec w150")
    assert (status, out, "do not seem to share a space" in err) == (1, "", True)
    assert run("translate a.w2v b.vec w150 --aligned").out.startswith("to_")

    result = run("translate a2.w2v b2.w2v w1 nothing w2 --top 1 --json")
    answers = [[each["key"] for each in json.loads(line)] for line in result.out.splitlines()]
    assert (result.status, answers) == (1, [["to_w1"], [], ["to_w2"]])


def test_align_with_no_pairs(run):
    record = json.loads(run("align a.w2v b.vec --test test.txt --json").out)
    assert (record["method"], record["precision_at_1"]) == ("self-learning", 1)


def test_drift_shows_the_neighbours_on_each_side(run):
    far = SOURCE.most_similar([], "w9", top=1)[0][0]
    keys = [{"w9": far, far: "w9"}.get(key, key) for key in SOURCE]
    turned(Vectors(keys, SOURCE.matrix), noise=0.1).save("later.w2v")
    moved = {
        each["key"]: each for each in json.loads(run("drift a.w2v later.w2v --top 2 --json").out)
    }
    assert set(moved) == {"w9", far}
    assert moved["w9"]["before"] == [key for key, _ in SOURCE.most_similar("w9", top=3)]
    assert ", ".join(moved["w9"]["after"]) in run("drift a.w2v later.w2v").out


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


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("postprocess a.w2v -o out", 2, "choose --centre"),
        ("postprocess a.w2v -o out --dimension 2 --weighted", 2, "choose --centre or --whiten"),
        (
            "postprocess a.w2v -o out --dimension 99",
            1,
            "--dimension must be a whole number from 1 to 16",
        ),
        ("postprocess a.w2v -o a.w2v --whiten", 1, "a.w2v is an input"),
        ("sentences model.w2v a cat a dog", 2, "two sentences in quotes"),
        ("sentences model.w2v cat dog --weighting tfidf", 2, "add --fit FILE"),
        ("sentences model.w2v --embed lines.txt -o lines.txt", 1, "lines.txt is an input"),
        ("sentences model.w2v --embed latin.txt -o out", 1, "latin.txt, line 2"),
        ("align a.w2v b.vec", 2, "give --output"),
        ("align a.w2v model.w2v -o out", 1, "16 dimensions and the second 12; .*postprocess"),
        ("align a.w2v b.vec -o out --target-output ./out", 1, "the same file"),
        ("align a.w2v b.vec -o train.txt --dictionary train.txt", 1, "train.txt is an input"),
        ("align a.w2v b.vec -o out --test missing", 1, "missing does not exist"),
        ("relation a.w2v --pair w1", 1, "'w1' is not two words"),
        ("plot model.w2v cat -o out.jpg", 1, "end its name in .png or .svg"),
        ("plot model.w2v -o out.png", 2, "give one of"),
        ("plot a.w2v --loss -o out.png", 1, "a.w2v has no history"),
        ("plot model.w2v catt -o out.png", 1, "did you mean 'cat'"),
        ("report model.w2v a.w2v train.txt -o out", 1, "train.txt has no line"),
        ("report model.w2v -o out --words 0", 1, "--words must be"),
    ],
)
def test_mistakes_are_explained_and_nothing_is_written(run, command, status, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(command)
    assert result.status == status
    assert re.search(message, result.err)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
