"""The command line, in this process and as a real one."""

import gzip
import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.corpora import TEXT

QUICK = "--subsampling 0 --epochs 2 --embedding-dimension 8 --threads 1"


def test_train_is_the_python_api_with_a_summary(run):
    status, out, err = run(f"train corpus.txt -o new.w2v --model CBOW --no-dynamic-window {QUICK}")
    assert (status, err) == (0, "")
    read, dropped, trained, wrote = out.splitlines()
    assert "6,004 words, 20 distinct" in read
    assert all(part in dropped for part in ("4 words", "fewer than 5 times"))
    assert "cbow, epochs 2" in trained
    assert "new.w2v: 16 vectors of 8 dimensions" in wrote

    settings = {"subsampling": 0, "epochs": 2, "embedding_dimension": 8, "threads": 1}
    expected = w2v.CBOW("corpus.txt", dynamic_window=False, **settings).train()
    np.testing.assert_array_equal(w2v.CBOW.load("new.w2v").w0, expected.w0)


@pytest.mark.parametrize("output", ["out.vec", "out --format text"])
def test_train_exports(run, output):
    assert run(f"train corpus.txt -o {output} {QUICK}").status == 0
    assert Path(output.split()[0]).read_text().startswith("16 8\n")


def test_train_tells_of_lone_words(run):
    Path("folder").mkdir()
    Path("folder/text").write_text(TEXT + "heading\n" * 5)
    status, out, _ = run(f"train folder -o new.vec {QUICK}")
    assert status == 0
    assert "Untrained  1 word with no neighbour, such as 'heading'" in out


def test_info(run, model):
    rows = [line.split() for line in run("info model.w2v").out.splitlines()]
    assert ["model", "skip-gram"] in rows
    assert ["window_size", "5"] in rows
    assert rows[-1][:4] == ["3", f"{model.history[-1].loss:.4f}", "6,000", "6,000"]
    model.vectors.save("vectors.w2v")
    assert "16 of 12 dimensions" in run("info vectors.w2v").out


def test_info_and_train_as_json(run):
    trained = json.loads(run(f"train corpus.txt -o new.w2v --json {QUICK}").out)
    facts = json.loads(run("info new.w2v --json").out)
    assert (trained["files"], trained["keys"], trained["dimension"]) == (["new.w2v"], 16, 8)
    assert (facts["model"], facts["history"]) == ("skip-gram", trained["history"])
    Path("glove").write_text("a 0 0\nb 1 2\n")
    assert json.loads(run("info glove --json").out) == {
        "keys": 2,
        "dimension": 2,
        "zero_vectors": 1,
        "first_keys": ["a", "b"],
        "model": None,
    }


def test_convert(run, model):
    assert "v.bin.gz: 16 vectors of 12 dimensions (binary" in run("convert model.w2v v.bin.gz").out
    wrote = json.loads(run("convert v.bin.gz -o v.tsv --format projector --limit 5 --json").out)
    assert (wrote["files"], wrote["keys"]) == (["v.tsv", "v_metadata.tsv"], 5)
    assert run("convert v.tsv half.w2v --dtype float16").status == 0
    expected = model.vectors.matrix[:5].astype(np.float16)
    np.testing.assert_array_equal(w2v.Vectors.load("half.w2v").matrix, expected)
    assert "gets w2v's own format" in run("convert model.w2v v.csv").err


def test_demo(run):
    status, out, _ = run("demo")
    [three] = [line for line in out.splitlines() if line.startswith("three")]
    assert status == 0
    assert "two" in three or "four" in three


@pytest.mark.parametrize(
    ("command", "message"),
    [
        # latin.txt cannot be decoded, so these show that the corpus was not read first.
        ("train latin.txt missing.txt -o new", "missing.txt does not exist"),
        ("train latin.txt -o nowhere/new", "cannot write nowhere/new"),
        ("train latin.txt -o .", "it is a folder"),
        ("train latin.txt -o -", "must name a file"),
        ("train latin.txt -o latin.txt", "is an input"),
        ("train latin.txt -o new --threads -1", "--threads must be"),
        ("train latin.txt -o new --stepsize nan", "--stepsize must be"),
        ("train latin.txt -o new --negative-rate 0", "--loss hierarchical"),
        ("train latin.txt -o new --format npy", "--format must be"),
        ("train latin.txt -o new", "latin.txt, line 2: byte 0xe9"),
        ("train latin.txt -o new", "--encoding cp1252"),
        ("train corpus.txt -o new --min-count 9999", "no word reaches --min-count 9999"),
        (f"train corpus.txt -o new --stepsize 50 {QUICK}", "--stepsize 50 is too high"),
        ("similar model.w2v Cat", "did you mean 'cat'?"),
        ("similar corpus.txt cat", "not a file of vectors"),
        ("evaluate model.w2v missing.txt", "missing.txt does not exist"),
        ("evaluate model.w2v model.w2v", "found no benchmark"),
        ("similar model.w2v cat --limit 0", "--limit must be"),
        ("similar model.w2v cat --among corpus.txt", "no line of the --among file is a key"),
        ("similar model.w2v 'cat -'", "a key is missing after -"),
        ("similar model.w2v cat-dog+red", "for algebra, write 'cat - dog + red'"),
        ("analogy model.w2v cat dog moon", "'moon' is not in the vocabulary"),
        ("neighbours model.w2v --top 0", "--top must be"),
        ("neighbours model.w2v -o model.w2v", "is an input"),
        ("convert model.w2v model.w2v", "is an input"),
        ("convert missing.w2v new.txt --dtype float16", "--dtype float16 needs --format w2v"),
        ("info missing.w2v", "missing.w2v does not exist"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(run, command, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, err = run(command)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert err.startswith("w2v: error: ")
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_mistyped_flag_is_an_error(run):
    status, _, err = run("train corpus.txt -o new --window 3")
    assert status == 2
    assert "--window-size" in err


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_script_reads_standard_input_and_is_quiet_in_a_pipe(pack):
    script = Path(__file__).parents[2] / "scripts" / "train.py"
    command = [sys.executable, script, "-", "-o", "new.w2v", *QUICK.split()]
    done = subprocess.run(command, input=pack(TEXT.encode()), capture_output=True, check=True)
    assert done.stderr == b""
    assert w2v.load("new.w2v").total_words == 6000


def test_a_terminal_shows_progress_and_ctrl_c_writes_nothing():
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "w2v",
        "train",
        "corpus.txt",
        "-o",
        "new",
        "--epochs",
        "999999",
    ]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(command, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        while b"words/s" not in shown:
            shown += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        with suppress(OSError):  # how Linux says that the other end is closed
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert process.returncode == 130
    assert b"Traceback" not in shown
    assert sorted(os.listdir()) == ["corpus.txt", "latin.txt", "model.w2v"]
