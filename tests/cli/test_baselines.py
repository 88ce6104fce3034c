import io
import json
from pathlib import Path

import pytest

import w2v
from tests.corpora import separates_topics
from w2v.baselines import count_vectors


@pytest.fixture
def typed(monkeypatch):
    return lambda text: monkeypatch.setattr("sys.stdin", io.StringIO(text))


@pytest.mark.parametrize("method", ["svd", "lsa", "ppmi", "counts"])
def test_baseline_writes_what_the_library_gives(run, method):
    result = run(f"baseline corpus.txt -o counted.bin --method {method}")
    assert (result.status, result.err) == (0, "")
    assert "4 words (0.1%; 4 distinct) seen fewer than 5 times" in result.out
    assert "counted.bin: 16 vectors" in result.out
    expected = count_vectors("corpus.txt", method=method)
    assert w2v.Vectors.load("counted.bin").matrix == pytest.approx(expected.matrix, abs=1e-5)


def test_a_key_that_only_one_dimension_could_not_hold_is_written(run):
    Path("odd.txt").write_text("a,1, b c\n" * 5)
    assert run("baseline odd.txt -o out.vec --tokenizer whitespace").status == 0
    assert w2v.Vectors.load("out.vec").keys == ("a,1,", "b", "c")


def test_baseline_of_an_encoded_corpus_of_stems(run):
    run("encode corpus.txt -o corpus.ids --tokenizer stem")
    record = json.loads(run("baseline corpus.ids -o out.w2v --embedding-dimension 2 --json").out)
    assert (record["files"], record["keys"], record["dimension"]) == (["out.w2v"], 16, 2)
    assert separates_topics(vectors := w2v.Vectors.load("out.w2v"))
    assert vectors.tokenize("Cats") == ["cat"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (
            "baseline latin.txt -o out --method lsa --shift 2",
            "--shift plays no part in --method lsa",
        ),
        ("baseline latin.txt -o absent/out", "cannot write"),
        ("baseline corpus.txt -o corpus.txt", "is an input"),
        ("baseline corpus.txt -o out.vec --delimiter , --min-count 1", "cannot hold the key"),
        ("eliza --rules corpus.txt --vectors absent", "corpus.txt, line 1: the rule"),
        ("eliza --min-cosine 2", "--min-cosine must be"),
        ("eliza --vectors model.w2v", "no keyword"),
    ],
)
def test_errors(run, command, message):
    before = sorted(Path().iterdir())
    result = run(command)
    assert (result.status, result.out) == (1, "")
    assert message in result.err
    assert sorted(Path().iterdir()) == before


def test_eliza_answers_each_line_as_plain_text(run, typed):
    typed("\ufeffhello\r\r\n\n \rmy name is \x1bc\n")
    assert run("eliza").out.splitlines() == [
        "Hello. Where would you like to begin?",
        r"It is good to meet you, \x1bc. What is on your mind?",
    ]


def test_eliza_with_other_rules_and_vectors(run, typed):
    Path("rules.txt").write_text("?*a my cat ?*b\n- A pet that ?b?\n")
    for flags, reply in ("", "Please go on."), ("--vectors model.w2v", "A pet that bites you?"):
        typed("My dog bites me\nMy pink bites me\n")
        out = run(f"eliza --rules rules.txt --json {flags}").out
        assert [json.loads(line)["reply"] for line in out.splitlines()] == [reply, "Please go on."]
