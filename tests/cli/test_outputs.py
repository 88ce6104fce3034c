"""What a command may replace, and what is kept when it cannot write."""

import errno
import os
import re
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.limits import files_limited
from w2v.cli import outputs
from w2v.models.model import Model

QUICK = "--subsampling 0 --epochs 2 --embedding-dimension 8 --threads 1"
TRAIN = f"train corpus.txt {QUICK}"
WRITERS = {
    "m.w2v": f"{TRAIN} -o",
    "m.vec.gz": f"{TRAIN} -o",
    "ids": "encode corpus.txt -o",
    "phrases": "phrases corpus.txt -o",
    "v.w2v": "convert model.w2v",
    "v.bin": "convert model.w2v",
    "glove": "convert model.w2v --format glove",
    "v.tsv": "convert model.w2v --format projector",
    "centred.txt": "postprocess model.w2v --centre -o",
    "counted.w2v": "baseline corpus.txt --embedding-dimension 2 -o",
    "mapped.w2v": "align model.w2v model.w2v -o",
    "target.w2v": "align model.w2v model.w2v -o source.w2v --target-output",
    "lines.npy": "sentences model.w2v --embed corpus.txt -o",
    "lines.vec": "sentences model.w2v --embed corpus.txt -o",
    **dict.fromkeys(["n.csv", "n.tsv.xz", "n.json", "n.jsonl"], "neighbours model.w2v -o"),
    **dict.fromkeys(["c.csv", "c.tsv", "c.json"], "classes model.w2v --classes 2 -o"),
    **dict.fromkeys(["p.png", "p.svg"], "plot model.w2v --loss -o"),
    "r.html": "report model.w2v -o",
}


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refusal(run):
    """The error of a command that must change no file."""

    def refusal(command):
        before = contents()
        status, _, err = run(command)
        assert (status, contents() == before) == (1, True), err
        return err

    return refusal


@pytest.fixture
def checkpoint():
    """An unfinished one, named `run`."""
    model = w2v.SkipGram("corpus.txt", subsampling=None, epochs=2, embedding_dimension=8)
    model.train(checkpoint="run", callback=lambda *_: False)


@pytest.fixture
def after_each_epoch(monkeypatch):
    def arrange(callback):
        train = Model.train
        monkeypatch.setattr(Model, "train", lambda *a, **k: train(*a, **k, callback=callback))

    return arrange


@pytest.mark.parametrize("name", WRITERS)
def test_a_command_replaces_only_its_own_output_unless_forced(run, refusal, name):
    command = f"{WRITERS[name]} {name}"
    Path(name).write_text("a year of notes\n")
    assert re.search(f"{name} exists, and is not .* --force", refusal(command))
    assert run(f"{command} --force").status == 0
    assert run(command).status == 0


def test_an_empty_file_is_replaced(run):
    Path("m.w2v").touch()
    assert run(f"{TRAIN} -o m.w2v").status == 0


@pytest.mark.parametrize(
    "content",
    [
        b"2 3\n10 11 12 13\n14 15 16 17\n",
        b"2 1\n10 1234\n11 5678\n",
        b"3 2\n",
        b"10\t11\n12\t13\n",
        b"the price 1.5\nwent up a lot\n",
        b"word,score\ncat,0.5\n",
        b"key,class\ncat,animal\n",
        b'[{"key": "cat", "class": "animal"}]\n',
        b'{"key": "cat", "text": "a neighbour"}\n',
        b'<!doctype html>\n<html lang="en"><canvas id="map"></canvas>',
        b'<?xml version="1.0"?><svg/>',
        b"\x89PNG\r\n\x1a\n",
        b"\x93NUMPY\1\0v\0{'descr': '<i8', 'fortran_order': False, 'shape': (2, 2), }",
        b"\x1f\x8b cut short",
        b'\x10\0\0\0\0\0\0\0{"other": {}}   ',
    ],
)
def test_a_file_that_only_looks_like_an_output_is_of_no_kind(content):
    for name in "theirs", "theirs_metadata":
        Path(name).write_bytes(content)
    assert [kind for kind in outputs._DESCRIPTIONS if outputs._holds(Path("theirs"), kind)] == []


@pytest.mark.parametrize("format", ["text", "binary", "glove", "projector"])
@pytest.mark.parametrize("shape", [(1, 2), (5, 1), (4, 40_000)])
def test_vectors_of_any_shape_are_known_again(format, shape):
    matrix = np.random.default_rng(0).normal(size=shape) * np.logspace(-9, 9, shape[1])
    w2v.Vectors([f"é{n}" for n in range(shape[0])], matrix).save("v", format)
    assert [kind for kind in outputs._DESCRIPTIONS if outputs._holds(Path("v"), kind)] == [format]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train -o corpus.txt latin.txt", "corpus.txt exists, and is not vectors in the text"),
        (f"{TRAIN} -o model.w2v --format text", "holds a model, not vectors"),
        ("baseline corpus.txt -o model.w2v", "holds a model, not bare vectors"),
        ("encode corpus.txt -o model.w2v", "holds a model, not an encoded corpus"),
        ("phrases corpus.txt -o model.w2v", "holds a model, not phrases"),
        (f"{TRAIN} -o run", "holds an unfinished checkpoint, not a model"),
        ("train corpus.txt --update run -o run", "holds an unfinished checkpoint"),
        ("encode corpus.txt -o run.checkpoint-corpus", "holds the corpus of a checkpoint"),
    ],
)
@pytest.mark.usefixtures("checkpoint")
def test_one_kind_does_not_replace_another(refusal, command, message):
    assert message in refusal(command)


def test_both_files_of_a_pair_are_protected(run, refusal):
    command = "convert model.w2v p.tsv --format projector"
    Path("p_metadata.tsv").write_text("my labels\n")
    assert "p_metadata.tsv exists" in refusal(command)
    assert run(f"{command} --force").status == 0
    Path("p_metadata.tsv").write_text("word\tnote\n" + "cat\tmine\n" * 16)
    assert "is not a pair of files" in refusal(command)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train - -o corpus.txt", "is an input"),
        ("encode - -o corpus.txt", "is an input"),
        ("sentences model.w2v --embed - -o corpus.txt", "is an input"),
        ("neighbours model.w2v --among - -o corpus.txt", "is an input"),
        ("neighbours p.tsv -o p_metadata.tsv", "is an input"),
        ("convert p.tsv p_metadata.tsv --format glove", "is an input"),
        ("align model.w2v p.tsv -o p_metadata.tsv", "is an input"),
        ("train p_metadata.tsv -o p.tsv --format projector", "p_metadata.tsv is an input"),
        (f"{TRAIN} --initial-vectors p.tsv -o p_metadata.tsv", "the file for --initial-vectors"),
        (f"{TRAIN} --phrases p_metadata.tsv -o p.tsv --format projector", "the file for --phrases"),
        ("train corpus.txt --update model.w2v -o model.w2v --format text", "only a whole model"),
        ("train corpus.txt --update run -o run.checkpoint-corpus", "is read for --update"),
        ("train --checkpoint run --resume -o run --format binary", "run is the checkpoint"),
        (
            "train --checkpoint run --resume -o run.checkpoint-corpus",
            "is the corpus of the checkpoint",
        ),
        (f"{TRAIN} --checkpoint new.vec -o new.vec", "new.vec is the checkpoint"),
        (f"{TRAIN} --checkpoint q_metadata -o q --format projector", "is the checkpoint"),
        (f"{TRAIN} --checkpoint new -o new.checkpoint-corpus", "is the corpus of the checkpoint"),
        ("train run.checkpoint-corpus --checkpoint run -o new", "is an input"),
        ("train . -o new.vec", "new.vec is inside ."),
    ],
)
@pytest.mark.usefixtures("checkpoint")
def test_not_even_force_replaces_an_input(refusal, model, monkeypatch, command, message):
    model.vectors.save("p.tsv", "projector")
    with open("corpus.txt") as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert message in refusal(f"{command} --force")


@pytest.mark.usefixtures("checkpoint")
def test_a_model_may_replace_what_it_grew_from(run):
    assert run("train corpus.txt --update model.w2v -o model.w2v --epochs 1").status == 0
    assert run("train --checkpoint run --resume -o run").status == 0
    assert [len(w2v.load(name).history) for name in ("model.w2v", "run")] == [4, 2]


def test_names_that_only_seem_to_be_inputs(run):
    Path("texts/.out").mkdir(parents=True)
    Path("corpus.txt").rename("texts/corpus.txt")
    for _ in range(2):
        assert run(f"train texts -o texts/.out/v.vec {QUICK}").status == 0
        assert run("neighbours texts/.out/v.vec -o texts/.out/v_metadata.vec").status == 0


@pytest.mark.unix
def test_a_limit_on_the_size_of_files_shows_before_training(refusal):
    with files_limited(5000):
        assert "raise `ulimit -f`" in refusal("train corpus.txt -o m.w2v --epochs 1000000")


@pytest.mark.unix
def test_that_limit_allows_for_compression(run):
    with files_limited(12_000):  # the text itself takes 19,000
        assert run("train corpus.txt -o m.vec.gz --subsampling 0").status == 0


def test_a_model_that_cannot_be_renamed_is_kept(run, after_each_epoch, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    after_each_epoch(lambda *_: monkeypatch.setattr(os, "replace", refuse))
    status, _, err = run(f"{TRAIN} -o m.w2v")
    assert (status, len(w2v.load(re.search("kept as (.+?),", err)[1]).history)) == (1, 2)


@pytest.mark.parametrize("output", ["m.w2v", "m.vec", "m.tsv --format projector"])
def test_a_model_whose_folder_is_gone_is_kept(run, after_each_epoch, monkeypatch, output):
    monkeypatch.setattr(tempfile, "tempdir", os.getcwd())
    os.mkdir("out")
    after_each_epoch(lambda *_: shutil.rmtree("out", ignore_errors=True))
    status, _, err = run(f"{TRAIN} -o out/{output}")
    assert (status, len(w2v.load(re.search("lost: (.+) holds the model", err)[1]).history)) == (
        1,
        2,
    )


@pytest.mark.unix
def test_the_vectors_are_kept_if_the_model_fits_nowhere(run, after_each_epoch, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", os.getcwd())
    with ExitStack() as stack:
        after_each_epoch(lambda *_: stack.enter_context(files_limited(12_000)))
        err = run("train corpus.txt -o m.w2v --subsampling 0 --epochs 1").err
    assert len(w2v.Vectors.load(re.search("lost: (.+) holds the vectors", err)[1])) == 16
    assert not list(Path().glob("model-*"))


@pytest.mark.unix
def test_ctrl_c_does_not_claim_a_save_that_failed(run, after_each_epoch):
    def fail_then_stop(_, epoch):
        stack.enter_context(files_limited(1000))
        if epoch == 2:
            signal.raise_signal(signal.SIGINT)

    with ExitStack() as stack:
        after_each_epoch(fail_then_stop)
        status, _, err = run("train corpus.txt -o m.w2v --checkpoint run --epochs 3")
    assert (status, "is saved" in err, "run holds an earlier point" in err) == (130, False, True)
