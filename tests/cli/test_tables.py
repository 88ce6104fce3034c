"""Commands that read a table, or write one as Parquet."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2v
from tests.corpora import TEXT
from w2v.analysis import SentenceEncoder

LINES = TEXT.splitlines()
FRAME = pd.DataFrame({"post_id": [f"{n:03}" for n in range(600)], "text": LINES, "kind": "a"})


@pytest.fixture(autouse=True)
def _table(_files):
    FRAME.assign(text=[None, *LINES[1:]]).to_csv("posts.csv", index=False)


def test_train_says_what_it_read(run):
    status, out, err = run("train posts.csv -o a.parquet --epochs 2 --subsampling 0")
    assert status == 0
    assert "taken from the column 'text'; pass --column to choose" in err
    assert "from 600 rows of the column 'text'" in out
    assert "1 missing cell" in out
    assert len(w2v.Vectors.load("a.parquet")) == 16


@pytest.mark.parametrize("command", ["train", "encode", "phrases", "baseline"])
def test_each_reader_has_the_flags(run, command):
    assert "it has 'post_id', 'text', 'kind'" in run(f"{command} posts.csv --column x -o a").err
    assert "not both" in run(f"{command} posts.csv --column text --no-column -o a").err


def test_no_column_reads_whole_lines(run):
    assert run("encode posts.csv --no-column --tokenizer words -o a").status == 0
    assert "a" in w2v.SkipGram("a").word2idx


def test_a_run_on_a_column_resumes(run):
    model = w2v.SkipGram("posts.csv", column="text", epochs=2)
    model.train(checkpoint="run", callback=lambda *_: False)
    assert run("train posts.csv --checkpoint run --resume -o a.w2v")[::2] == (0, "")
    assert len(w2v.load("a.w2v").history) == 2


@pytest.mark.parametrize(
    "command", ["neighbours model.w2v --top 3", "classes model.w2v --classes 2"]
)
def test_parquet_holds_what_csv_does(run, command):
    for name in "a.csv", "a.parquet", "a.parquet":
        assert run(f"{command} -o {name}").status == 0
    found, expected = pd.read_parquet("a.parquet"), pd.read_csv("a.csv")
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-6)


@pytest.mark.parametrize(
    "command",
    ["neighbours model.w2v", "convert model.w2v", "sentences model.w2v --embed corpus.txt"],
)
def test_a_users_own_parquet_is_not_replaced(run, command):
    FRAME.to_parquet("a.parquet")
    assert "add --force" in run(f"{command} -o a.parquet").err
    assert pd.read_parquet("a.parquet").equals(FRAME)


@pytest.mark.filterwarnings("ignore:1 of 600")
def test_embedded_rows_have_their_ids(run, model):
    for _ in range(2):
        assert run("sentences model.w2v --embed posts.csv --column text -o a.parquet").status == 0
    found = pd.read_parquet("a.parquet")
    assert found["post_id"].tolist() == FRAME["post_id"].tolist()
    rows = SentenceEncoder(model.vectors).fit_transform(["", *LINES[1:]])
    np.testing.assert_array_equal(np.stack(found["vector"]), rows)
    assert run("sentences model.w2v --embed posts.csv -o a.w2v").status == 0
    np.testing.assert_array_equal(w2v.Vectors.load("a.w2v")["007"], rows[7])


def test_ids_that_repeat_or_are_missing_are_no_keys(run):
    assert "row 2 repeats 'a'" in run("sentences model.w2v --embed posts.csv --id kind -o a").err
    Path("a.jsonl").write_text('{"text": "cat"}\n{"id": 2, "text": "dog"}\n')
    assert "row 1 has none" in run("sentences model.w2v --embed a.jsonl -o a").err
    assert run("sentences model.w2v --embed a.jsonl -o a.parquet").status == 0
    assert pd.read_parquet("a.parquet")["id"].isna().tolist() == [True, False]


def test_an_empty_row_keeps_its_number_but_is_no_id(run):
    Path("a.csv").write_text("text,n\ncat dog,7\n,\n\nred blue,8\n")
    for flags, name, ids in ("", "row", [1, 2, 3]), ("--id n", "n", ["7", "", "8"]):
        run(f"sentences model.w2v --embed a.csv --column text {flags} -o a.parquet")
        assert pd.read_parquet("a.parquet")[name].tolist() == ids
    run("sentences model.w2v --embed a.csv --column text --id n -o a.w2v")
    assert w2v.Vectors.load("a.w2v").keys == ("7", "8")


def test_search_gives_ids_or_numbers(run):
    FRAME[["text"]].to_parquet("bare")
    for file, name, found in ("posts.csv", "id", "003"), ("bare", "row", 4):
        out = run(f'sentences model.w2v --search {file} "{LINES[3]}" --top 1 --json').out
        assert json.loads(out) == [{name: found, "score": pytest.approx(1), "text": LINES[3]}]
