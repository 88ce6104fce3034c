"""`w2v similar`, `w2v analogy`, `w2v neighbours` and `w2v eliza`."""

import csv
import gzip
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2v
from tests.corpora import ANIMALS
from w2v.cli.queries import parse_query
from w2v.vectors.vectors import table_of


def as_json(results):
    return [{"key": key, "score": score} for key, score in results]


def test_similar(run, model):
    rows = [line.split() for line in run("similar model.w2v cat --top 7").out.splitlines()]
    assert {word for word, _ in rows} == set(ANIMALS) - {"cat"}
    assert rows[0][1] == f"{model.similarity('cat', rows[0][0]):.3f}"


def test_similar_finds_an_integer_key(run):
    w2v.Vectors([100, 200], [[1, 0], [3, 4]]).save("items.w2v")
    assert run("similar items.w2v 100").out == "200  0.600\n"


def test_keys_are_printed_as_text(run):
    w2v.Vectors(["a", "\x1b[2J[bold]b\n"], [[1], [1]]).save("odd.w2v")
    assert run("similar odd.w2v a").out == "\\x1b[2J[bold]b\\n  1.000\n"


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("king - man + woman", {"king": 1, "man": -1, "woman": 1}),
        ("-man +0.5*king \N{MINUS SIGN} 2 * woman", {"man": -1, "king": 0.5, "woman": -2}),
        ("new york + e-mail + c++", {"new york": 1, "e-mail": 1, "c++": 1}),
        ("a + b", {"a + b": 1}),
        ('"a + b" - "-"', {"a + b": 1, "-": -1}),
        ("king + king - 42", {"king": 2, "42": -1}),
    ],
)
def test_algebra(text, weights):
    keys = "king", "man", "woman", "new york", "e-mail", "c++", "a + b", "-", "42"
    assert parse_query(text, table_of(w2v.Vectors(keys, np.eye(len(keys))))) == weights


@pytest.mark.parametrize("method", ["add", "mul"])
def test_algebra_and_analogy_are_the_python_api(run, model, method):
    expected = as_json(model.vectors.analogy("cat", "dog", "red", top=3, method=method))
    for command in "similar model.w2v 'dog + red - cat'", "analogy model.w2v cat dog red":
        assert json.loads(run(f"{command} --top 3 --method {method} --json").out) == expected


def test_among_leaves_out_unknown_keys_aloud(run):
    Path("catalogue").write_bytes(b"\xef\xbb\xbfred\r\n\r\nmoon\r\ndog \r\n")
    _, out, err = run("similar model.w2v cat --among catalogue")
    assert out.split()[::2] == ["dog", "red"]
    assert "1 of the 3 keys for --among have no vector, such as 'moon'" in err


@pytest.mark.parametrize("is_terminal", [False, True])
def test_the_prompt_goes_on_after_a_bad_query(run, model, monkeypatch, is_terminal):
    typed = io.StringIO("cat\n\nmoon\nred - cat\n")
    typed.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stdin", typed)
    status, out, err = run("similar model.w2v --json")
    assert list(map(json.loads, out.splitlines())) == [
        as_json(model.vectors.most_similar("cat")),
        [],
        as_json(model.vectors.most_similar("red", "cat")),
    ]
    assert "'moon' is not in the vocabulary" in err
    assert (status, "Ctrl-" in err) == (0 if is_terminal else 1, is_terminal)


def test_neighbours_in_each_kind_of_table(run):
    w2v.Vectors(["a", 'b, "c"', "d"], [[1, 0], [3, 4], [0, 1]]).save("v.w2v")
    rows = [
        ["key", "rank", "neighbour", "score"],
        ["a", "1", 'b, "c"', "0.600000"],
        ['b, "c"', "1", "d", "0.800000"],
        ["d", "1", 'b, "c"', "0.800000"],
    ]
    printed = run("neighbours v.w2v --top 1").out
    assert list(csv.reader(printed.splitlines(), delimiter="\t")) == rows
    run("neighbours v.w2v --top 1 -o table.csv.gz")
    with gzip.open("table.csv.gz", "rt") as file:
        assert list(csv.reader(file)) == rows
    records = json.loads(run("neighbours v.w2v --json").out)
    assert records[-1] == {"key": "d", "neighbours": as_json([('b, "c"', 0.8), ("a", 0)])}
    assert run("neighbours v.w2v -o t.json").status == run("neighbours v.w2v -o t.jsonl").status
    assert json.loads(Path("t.json").read_text()) == records
    assert list(map(json.loads, Path("t.jsonl").read_text().splitlines())) == records


def test_a_key_never_becomes_a_formula(run):
    w2v.Vectors(["=1+1", "@a", "'=b", "-5", "-"], np.eye(5)).save("v.w2v")
    assert "3 keys, such as '=1+1', have an apostrophe" in run("neighbours v.w2v -o t.csv").err
    rows = list(csv.reader(Path("t.csv").read_text().splitlines()[1:]))
    assert {cell for row in rows for cell in row[::2]} == {"'=1+1", "'@a", "''=b", "-5", "-"}


def test_eliza_answers_each_line_as_plain_text(ask):
    assert ask("eliza", "\ufeffhello\r\r\n\n \rmy name is \x1bc\n").out.splitlines() == [
        "Hello. Where would you like to begin?",
        r"It is good to meet you, \x1bc. What is on your mind?",
    ]


def test_eliza_with_other_rules_and_vectors(ask):
    Path("rules.txt").write_text("?*a my cat ?*b\n- A pet that ?b?\n")
    for flags, reply in ("", "Please go on."), ("--vectors model.w2v", "A pet that bites you?"):
        piped = "My dog bites me\nMy pink bites me\n"
        out = ask(f"eliza --rules rules.txt --json {flags}", piped).out
        assert [json.loads(line)["reply"] for line in out.splitlines()] == [reply, "Please go on."]


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r", b"\n\xef\xbb\xbf"])
def test_piped_queries_may_have_any_line_end_and_any_bytes(ask, end):
    w2v.Vectors(["a", "b", "c\u2028\x85d"], [[1, 0], [1, 1], [0, 1]]).save("v.w2v")
    piped = b"\xef\xbb\xbf" + end.join([b"a", b"caf\xe9", "c\u2028\x85d".encode()])
    status, out, err = ask("similar v.w2v --top 1", piped)
    assert (status, out) == (1, "b  0.707\n\n\nb  0.707\n\n")
    assert r"'caf\udce9' is not in the vocabulary" in err


def test_bytes_that_the_locale_refuses_are_one_error(ask):
    status, _, err = ask("similar model.w2v", b"caf\xe9\n", "strict")
    assert (status, err.count("\n"), "can't decode byte 0xe9" in err) == (1, 1, True)


def test_counts_are_shown_on_a_terminal_or_on_request(run, monkeypatch):
    w2v.Vectors("abc", [[1, 0], [4, 3], [3, 4]], [9, 1, 1200]).save("v.w2v")
    assert run("similar v.w2v a --min-count 2").out == "c  0.600\n"
    assert json.loads(run("similar v.w2v a --counts --json").out)[0]["count"] == 1
    for name in "t.csv", "t.csv", "t.parquet", "t.parquet":  # each may replace the last
        assert run(f"neighbours v.w2v --top 1 --min-count 2 --counts -o {name}").status == 0
    assert Path("t.csv").read_text().split()[:2] == [
        "key,rank,neighbour,score,count",
        "a,1,c,0.600000,1200",
    ]
    assert pd.read_parquet("t.parquet")["count"].tolist() == [1200, 1200, 9]
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert run("similar v.w2v a").out == "b  0.800  seen 1 time\nc  0.600  seen 1,200 times\n"


def test_similarity(run, model):
    assert run("similarity model.w2v cat dog").out == f"{model.similarity('cat', 'dog'):.3f}\n"


def test_vocab_lists_keys_with_their_counts(run, model):
    counts = list(model.word2count.items())
    assert run("vocab model.w2v").out.splitlines() == [f"{key}\t{n}" for key, n in counts]
    records = json.loads(run("vocab model.w2v --top 2 --json").out)
    assert records == [{"key": key, "count": n} for key, n in counts[:2]]


def test_vocab_of_a_file_with_no_counts_keeps_each_key_on_its_line(run):
    w2v.Vectors(["a\tb", "c\n\x1b[31m"], [[1], [2]]).save("odd.w2v")
    assert run("vocab odd.w2v").out.splitlines() == [r"a\tb", r"c\n\x1b[31m"]
