"""`w2v align`, `w2v translate` and `w2v drift`."""

import json
from unittest.mock import Mock

import pytest

from tests.analysis.spaces import turned
from tests.cli.conftest import SOURCE
from w2v import Vectors, analysis

pytestmark = pytest.mark.usefixtures("two_spaces")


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


@pytest.mark.parametrize(
    ("flags", "function", "keywords"),
    [
        ("align -o out --no-spellings --seed 3", "align", {"spellings": False, "seed": 3}),
        ("align -o out --no-reweight", "align", {"reweight": False, "spellings": True}),
        ("align --test test.txt --method cosine", "evaluate_translation", {"method": "cosine"}),
        ("drift --restrict 50 --no-control", "drift", {"restrict": 50, "control": False}),
    ],
)
def test_flags_reach_the_library(run, monkeypatch, flags, function, keywords):
    monkeypatch.setattr(analysis, function, spy := Mock(side_effect=ValueError))
    run(f"{flags} a.w2v a.w2v")
    assert spy.call_args.kwargs.items() >= keywords.items()
