"""What the commands tell of mistakes and of progress, and how they word a setting."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import w2v
from w2v.cli.terminal import as_flag

QUICK = "--subsampling 0 --epochs 2 --embedding-dimension 8 --threads 1"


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
        ("train latin.txt -o new", "latin.txt, line 2: 'utf-8' codec can't decode byte 0xe9"),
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
        ("baseline latin.txt -o out --method lsa --shift 2", "--shift plays no part in --method"),
        ("baseline latin.txt -o absent/out", "cannot write"),
        ("baseline corpus.txt -o corpus.txt", "is an input"),
        ("baseline corpus.txt -o out.vec --delimiter , --min-count 1", "cannot hold the key"),
        ("eliza --rules corpus.txt --vectors absent", "corpus.txt, line 1: the rule"),
        ("eliza --min-cosine 2", "--min-cosine must be"),
        ("eliza --vectors model.w2v", "no keyword"),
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


@pytest.mark.unix
def test_a_terminal_shows_progress_and_ctrl_c_writes_nothing():
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "w2v", "train", "corpus.txt", "-o", "new", "--epochs=999999"]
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
        ("sentences model.w2v --embed test.txt -o test.txt", 1, "test.txt is an input"),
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
@pytest.mark.usefixtures("two_spaces")
def test_mistakes_are_explained_and_nothing_is_written(run, command, status, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(command)
    assert result.status == status
    assert re.search(message, result.err)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("window_size", ..., "--window-size"),
        ("reproducible", True, "--reproducible"),
        ("segment", False, "--no-segment"),
        ("delimiter", None, "no --delimiter"),
        ("delimiter", ";", "--delimiter ';'"),
        ("epochs", 1, "--epochs 1"),
        ("subsampling", 0.0, "--subsampling 0"),
        ("stepsize", 10.05, "--stepsize 10.05"),
        ("subwords", (3, 6), "--subwords 3 6"),
        ("cluster", ..., "--ray"),
        ("kind", "cbow", "--model cbow"),
    ],
)
def test_a_setting_is_worded_as_it_is_typed(name, value, words):
    assert as_flag({"kind": "--model"}, name, value) == words


def test_a_switch_is_named_without_a_value(run):
    assert run(f"train corpus.txt -o new --reproducible --checkpoint run {QUICK}").status == 0
    err = run("train --checkpoint run --resume -o new --no-reproducible").err
    assert "has --reproducible, not --no-reproducible" in err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("postprocess model.w2v -o out --remove-top 99", "error: --remove-top must be"),
        ("sentences model.w2v a b --fit corpus.txt --components 99", "error: --components must"),
        ("train corpus.txt -o out --embedding-dimension 9000", "lower --embedding-dimension or"),
        ("word2vec -train corpus.txt -output out -size 9000", "lower -size or the number of"),
    ],
)
def test_a_setting_has_the_name_that_the_command_gives_it(run, memory_of, command, message):
    memory_of(10**6)
    assert message in run(command).err
    with pytest.raises(ValueError, match=r"^`window_size` must be"):  # only while it runs
        w2v.SkipGram("corpus.txt", window_size=0)


@pytest.mark.parametrize("text", ["`top`", "`min_count=5`", "`cluster`", "`pca`"])
def test_a_users_text_in_backticks_stays_as_it_is(run, text):
    assert f"error: {text} does not exist" in run(f"info '{text}'").err
    assert f"error: {text!r} is not in the vocabulary" in run(f"similar model.w2v '{text}'").err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("postprocess model.w2v -o out --pca 2", "No such option.*--pca"),
        ("postprocess model.w2v -o out --components 2", "No such option.*--components"),
        ("train -o out --resume model.w2v", "--resume needs --checkpoint PATH"),
    ],
)
def test_a_flag_has_one_spelling(run, command, message):
    status, _, err = run(command)
    assert (status, bool(re.search(message, err)), Path("out").exists()) == (2, True, False), err


def test_the_version(run):
    assert run("--version") == (0, f"w2v {w2v.__version__}\n", "")


def test_pipes_carry_any_script():
    w2v.Vectors(["чай", "茶"], [[1, 0], [1, 1]]).save("tea.w2v")
    command = [sys.executable, "-m", "w2v", "similar", "tea.w2v"]
    assert subprocess.check_output(command, input="чай\n".encode()).decode().split()[0] == "茶"
