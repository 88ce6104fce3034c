"""`w2v train`, `w2v baseline`, `w2v encode`, `w2v phrases` and `w2v demo`."""

import gzip
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import w2v
from tests.corpora import TEXT, separates_topics
from w2v.baselines import count_vectors

QUICK = "--subsampling 0 --epochs 3 --embedding-dimension 8 --threads 1"


@pytest.fixture
def unbroken():
    """Also leaves the same run, after one epoch, in the checkpoint `run`."""
    settings = {"subsampling": 0.0, "epochs": 3, "embedding_dimension": 8, "threads": 1}
    w2v.CBOW("corpus.txt", **settings).train(checkpoint="run", callback=lambda *_: False)
    return w2v.CBOW("corpus.txt", **settings).train()


def test_an_encoded_corpus_trains_as_its_text_does(run):
    status, out, _ = run("encode corpus.txt -o encoded --tokenizer words --min-count 2")
    assert (status, "6,000 words, 16 distinct, in 600 lines" in out) == (0, True)
    assert json.loads(run("info encoded --json").out)["settings"]["min_count"] == 2
    assert run(f"train encoded -o a.w2v {QUICK}").status == 0
    assert run(f"train corpus.txt -o b.w2v --tokenizer words --min-count 2 {QUICK}").status == 0
    np.testing.assert_array_equal(w2v.load("a.w2v").w0, w2v.load("b.w2v").w0)
    assert "--min-count 5 conflicts" in run("train encoded -o a.w2v --min-count 5").err


def test_phrases_are_found_and_then_applied(run):
    Path("towns.txt").write_text(TEXT + "cat Isle of Man\n" * 20)
    status, out, _ = run("phrases towns.txt -o found --connectors 'of, the' --threshold 50")
    assert (status, out.split()) == (0, ["1", "phrases", "isle_of_man", "228"])
    assert run("info found").out == out
    listed = json.loads(run("phrases towns.txt --scoring npmi --top 1 --json").out)
    assert listed == {"count": 2, "phrases": [{"phrase": "isle_of", "score": pytest.approx(1)}]}
    assert run(f"train towns.txt -o m.w2v --phrases found {QUICK}").status == 0
    assert "isle_of_man" in w2v.load("m.w2v").vectors
    assert json.loads(run("info m.w2v --json").out)["settings"]["phrases"] == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "--checkpoint run --resume",
        "--checkpoint run --resume --threads 1",
        "corpus.txt --checkpoint run --resume",
        f"corpus.txt --checkpoint run --resume --model cbow {QUICK}",
    ],
)
def test_resume(run, unbroken, arguments):
    assert "1 of 3 epochs are done" in run("info run").out
    for _ in "unfinished", "finished":
        assert run(f"train -o new.w2v {arguments}")[::2] == (0, "")
        np.testing.assert_array_equal(w2v.load("new.w2v").w0, unbroken.w0)
    assert not list(Path().glob("run.*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("corpus.txt --checkpoint run", "holds an unfinished run; add --resume"),
        ("corpus.txt corpus.txt --checkpoint run --resume", "the corpus has changed"),
        ("--checkpoint run --resume --epochs 9", "has --epochs 3, not --epochs 9"),
        ("--checkpoint run --resume --model skip-gram", "is cbow, not skip-gram"),
        ("--checkpoint model.w2v --resume", "a saved model, and not a checkpoint"),
        ("--checkpoint absent --resume", "absent does not exist"),
        ("", "name a corpus"),
        ("--resume", "--resume needs --checkpoint PATH"),
        ("corpus.txt --update model.w2v --initial-vectors model.w2v", "pass only one"),
        ("corpus.txt --checkpoint corpus.txt", "is an input"),
        ("corpus.txt --update model.w2v --checkpoint model.w2v", "is an input"),
        (". --checkpoint inside", "is inside ."),
        ("corpus.txt --checkpoint model.w2v", "is not a checkpoint"),
        ("--checkpoint run --resume --freeze", "the checkpoint alone says"),
        ("run.checkpoint-corpus corpus.txt", "cannot be one of several"),
        ("corpus.txt --phrases corpus.txt", "not start like one that holds phrases"),
        ("corpus.txt --update model.w2v --window-size 2", "--window-size cannot change"),
        ("corpus.txt --freeze", "needs --initial-vectors or --update"),
        ("corpus.txt --phrases model.w2v", "holds a model"),
        ("corpus.txt --subwords 6 3", "--subwords must be"),
    ],
)
@pytest.mark.usefixtures("unbroken")
def test_refusals(run, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, err = run(f"train -o new.w2v {arguments}")
    assert (status > 0, message in err) == (True, True), err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.unix
def test_sigterm_saves_and_says_how_to_go_on(run):
    command = "train corpus.txt -o new.w2v --checkpoint run --epochs 1000000"
    with subprocess.Popen(
        [sys.executable, "-m", "w2v", *command.split()], stderr=subprocess.PIPE
    ) as job:
        while not Path("run").exists() and job.poll() is None:
            time.sleep(0.01)
        job.terminate()
        assert b"add --resume" in job.communicate()[1]
    assert job.returncode == 128 + signal.SIGTERM
    assert "of 1000000 epochs are done" in run("info run").out
    assert not list(Path().glob(".w2v-*"))


def test_update_and_initial_vectors(run, model):
    Path("more.txt").write_text(TEXT.replace("cat", "yak"))
    assert run("train more.txt -o a.w2v --update model.w2v --freeze --epochs 1").status == 0
    status, out, _ = run("train more.txt -o b.w2v --initial-vectors model.w2v --freeze")
    assert (status, "15 of 16 words had initial vectors" in out) == (0, True)
    for name in "a.w2v", "b.w2v":
        vectors = w2v.Vectors.load(name)
        assert ("yak" in vectors, vectors["dog"].tolist()) == (True, model.vectors["dog"].tolist())


@pytest.mark.parametrize("typed", ["tab", r"'\t'", "'\t'"])
def test_baskets(run, typed):
    Path("baskets.tsv").write_text("whole milk\t7 Up\n" * 200)
    assert (
        run(f"train baskets.tsv -o m.w2v --delimiter {typed} --context sentence {QUICK}").status
        == 0
    )
    assert run("similar m.w2v whole milk").out.startswith("7 Up")


def test_an_unseen_word_is_answered_with_a_note(run):
    assert run(f"train corpus.txt -o m.w2v --subwords 2 4 --reproducible {QUICK}").status == 0
    status, out, err = run("similar m.w2v greens --top 1")
    assert (status, out.split()[0] in w2v.load("m.w2v").vectors) == (0, True)
    assert "'greens' is not in the vocabulary; its vector comes from its n-grams" in err


def test_an_output_that_cannot_fit_is_refused_before_training(run, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    assert (
        "writing m.w2v needs about 19.6 kB" in run("train corpus.txt -o m.w2v --epochs 1000000").err
    )


@pytest.mark.parametrize(
    ("command", "flag", "file"),
    [
        ("train", "--phrases", "phrases.w2v"),
        ("encode", "--phrases", "phrases.w2v"),
        ("train", "--initial-vectors", "model.w2v"),
    ],
)
def test_an_output_never_replaces_the_file_of_a_flag(run, command, flag, file):
    assert run("phrases corpus.txt -o phrases.w2v").status == 0
    before = Path(file).read_bytes()
    status, _, error = run(f"{command} corpus.txt {flag} {file} -o ./{file}")
    assert status != 0
    assert f"is the file for {flag}" in error
    assert Path(file).read_bytes() == before


def test_train_is_the_python_api_with_a_summary(run):
    status, out, err = run(f"train corpus.txt -o new.w2v --model CBOW --no-dynamic-window {QUICK}")
    assert (status, err) == (0, "")
    read, dropped, trained, wrote = out.splitlines()
    assert "6,004 words, 20 distinct" in read
    assert all(part in dropped for part in ("4 words", "fewer than 5 times"))
    assert "cbow, epochs 3" in trained
    assert "new.w2v: 16 vectors of 8 dimensions" in wrote

    settings = {"subsampling": 0, "epochs": 3, "embedding_dimension": 8, "threads": 1}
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


def test_demo(run):
    status, out, _ = run("demo")
    [three] = [line for line in out.splitlines() if line.startswith("three")]
    assert status == 0
    assert "two" in three or "four" in three


def test_train_reads_standard_input(run, monkeypatch):
    with open("corpus.txt") as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert run(f"train - -o new.w2v {QUICK}").status == 0
    assert w2v.load("new.w2v").total_words == 6000


def test_the_script_reads_a_compressed_pipe_and_is_quiet():
    script = Path(__file__).parents[2] / "scripts" / "train.py"
    command = [sys.executable, script, "-", "-o", "new.w2v", *QUICK.split()]
    packed = gzip.compress(TEXT.encode())
    done = subprocess.run(command, input=packed, capture_output=True, check=True)
    assert done.stderr == b""
    assert w2v.load("new.w2v").total_words == 6000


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


@pytest.mark.needs("Stemmer")
def test_baseline_of_an_encoded_corpus_of_stems(run):
    run("encode corpus.txt -o corpus.ids --tokenizer stem")
    record = json.loads(run("baseline corpus.ids -o out.w2v --embedding-dimension 2 --json").out)
    assert (record["files"], record["keys"], record["dimension"]) == (["out.w2v"], 16, 2)
    assert separates_topics(vectors := w2v.Vectors.load("out.w2v"))
    assert vectors.tokenize("Cats") == ["cat"]


@pytest.mark.usefixtures("unbroken")
def test_a_run_may_go_on_in_another_precision(run):
    out = run("train -o new.w2v --checkpoint run --resume --precision float32 --json").out
    record = json.loads(out)
    assert (record["settings"]["precision"], record["history"][-1]["precision"]) == ("float32",) * 2


def test_a_key_that_the_format_cannot_hold_shows_before_training(run, monkeypatch):
    monkeypatch.setattr("w2v.models.model.Model.train", None)
    Path("baskets.csv").write_text("whole milk,tea\n" * 9)
    assert "cannot hold the key" in run("train baskets.csv -o m.vec --delimiter ,").err


@pytest.mark.parametrize("name", ["bare.bin", "bare.w2v"])
def test_bare_vectors_cannot_be_updated_but_can_be_started_from(run, model, name):
    model.vectors.save(name)
    assert "give it as --initial-vectors" in run(f"train corpus.txt --update {name} -o m.w2v").err
