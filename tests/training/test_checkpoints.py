"""Saving a run as it goes, and going on from there."""

import gc
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import w2v
from tests.corpora import TEXT, many_topics, two_topics
from tests.limits import files_limited
from tests.training.rig import bits, stop_after_one
from w2v._support.signals import tidy_when_ended
from w2v.models.model import state_of
from w2v.training import checkpoints, staleness
from w2v.training.epochs import Schedule
from w2v.training.parallel import reproducible

PLAIN = {"subsampling": None, "embedding_dimension": 10, "epochs": 3, "threads": 1}
# In its second epoch, it holds its workers until it pauses, for a signal or because a save is due.
# SIGKILL comes in the middle of that save, or after it.
KILL = 9  # Windows has no name for it
DOOMED = """
import os, signal, sys, threading, types, w2v
from concurrent.futures import ThreadPoolExecutor
from tests.corpora import many_topics
from w2v.formats import native
from w2v.models.model import state_of
from w2v.training import checkpoints, epochs, staleness
from w2v.training.parallel import reproducible

path, number, moment = sys.argv[1], int(sys.argv[2]), sys.argv[3]
reproducible._FEWEST_WORDS, reproducible._CYCLE, epochs._SECONDS_BETWEEN_REPORTS = 0, 2, 0.01
held, paused, saved = threading.Event(), threading.Event(), threading.Event()
plan, shutdown, write_into = epochs.Schedule.plan, ThreadPoolExecutor.shutdown, native.write_into

def holding(schedule, chunk):
    if saved.is_set():
        os.kill(os.getpid(), signal.SIGKILL)
    if schedule.epoch == 1 and state_of(model).run.totals.words_read and not paused.is_set():
        held.set()
        if number != signal.SIGKILL:
            os.kill(os.getpid(), number)
        paused.wait()
    return plan(schedule, chunk)

def releasing(pool, **options):
    if held.is_set():
        paused.set()
    shutdown(pool, **options)

def saving(file, contents):
    write_into(file, contents)
    if paused.is_set():
        saved.set()
        if moment == "saving":
            os.kill(os.getpid(), number)

epochs.Schedule.plan, ThreadPoolExecutor.shutdown, native.write_into = holding, releasing, saving
if number == signal.SIGKILL:
    checkpoints.time = types.SimpleNamespace(monotonic=lambda: 1000 * held.is_set())
staleness._MOST_SCALED = 1
model = w2v.SkipGram(many_topics(3000, 10_000), reproducible=True, **{settings})
model.train(checkpoint=path)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.w2v"


@pytest.mark.unix
@pytest.mark.parametrize(
    ("number", "moment"),
    [
        (KILL, "training"),
        (KILL, "saving"),
        (signal.SIGTERM, "training"),
        (signal.SIGINT, "training"),
    ],
)
@pytest.mark.filterwarnings("ignore:the vectors have not come apart")
def test_a_killed_run_resumes_to_the_same_bits(path, monkeypatch, number, moment):
    command = sys.executable, "-c", DOOMED.format(settings=PLAIN | {"threads": 2})
    ended = subprocess.run(
        [*command, path, str(int(number)), moment],
        cwd=Path(__file__).parents[2],
        capture_output=True,
    )
    assert ended.returncode == -number, ended.stderr
    monkeypatch.setattr(reproducible, "_FEWEST_WORDS", 0)
    monkeypatch.setattr(reproducible, "_CYCLE", 2)
    monkeypatch.setattr(staleness, "_MOST_SCALED", 1)

    model = w2v.load(path)
    assert len(model.history) == 1
    assert (state_of(model).run.totals.words_read > 0) == (moment == "training")
    model.train(checkpoint=path, threads=5)
    unbroken = w2v.SkipGram(many_topics(3000, 10_000), reproducible=True, **PLAIN).train()
    assert bits(model) == bits(unbroken)
    assert [e.loss for e in model.history] == [e.loss for e in unbroken.history]
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("settings", [{}, {"subwords": (2, 3)}, {"loss": "hierarchical"}])
def test_the_same_program_goes_on_from_its_checkpoint(path, settings):
    def start():
        return w2v.CBOW(two_topics(), **PLAIN, **settings)

    start().train(checkpoint=path, callback=stop_after_one)
    assert len(w2v.Vectors.load(path)) == 16
    epochs = []
    resumed = start().train(checkpoint=path, callback=lambda _, epoch: epochs.append(epoch))
    assert epochs == [2, 3]
    np.testing.assert_array_equal(resumed.vectors.matrix, start().train().vectors.matrix)
    np.testing.assert_array_equal(w2v.load(path).w0, resumed.w0)
    with pytest.raises(RuntimeError, match="nothing left to train"):
        w2v.load(path).train()


def test_a_frozen_update_resumes(path):
    def start():
        model = w2v.SkipGram(two_topics(), **PLAIN).train()
        return model.update([["cat", "dog", "yak"]] * 200, freeze=True)

    start().train(checkpoint=path, callback=stop_after_one)
    with pytest.raises(ValueError, match="is of an `update`"):
        w2v.SkipGram([["cat", "dog", "yak"]] * 200, **PLAIN).train(checkpoint=path)
    np.testing.assert_array_equal(
        w2v.load(path).train().vectors.matrix, start().train().vectors.matrix
    )


@pytest.mark.parametrize(
    ("kind", "sentences", "settings", "message"),
    [
        (w2v.SkipGram, two_topics()[::-1], {}, "the corpus has changed"),
        (w2v.SkipGram, two_topics(), {"window_size": 2}, "`window_size=5`, not `window_size=2`"),
        (w2v.CBOW, two_topics(), {"stepsize": 0.05}, "another kind of model"),
        (
            w2v.SkipGram,
            two_topics(),
            {"initial_vectors": w2v.Vectors(set(TEXT.split()), np.ones((16, 10)))},
            "other starting vectors",
        ),
    ],
)
def test_another_run_never_overwrites_an_unfinished_one(path, kind, sentences, settings, message):
    w2v.SkipGram(two_topics(), **PLAIN).train(checkpoint=path, callback=stop_after_one)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        kind(sentences, **PLAIN, **settings).train(checkpoint=path)
    assert path.read_bytes() == before


def test_a_changed_or_missing_corpus_is_noticed(path, tmp_path):
    (text := tmp_path / "text").write_text(TEXT)
    w2v.SkipGram(text, **PLAIN).train(checkpoint=path, callback=stop_after_one)
    text.write_text(TEXT * 2)
    with pytest.warns(UserWarning, match="text changed since"):
        assert w2v.load(path).train().history[-1].words_read == 6000

    w2v.Corpus(text).save(beside := tmp_path / "run.w2v.checkpoint-corpus")
    with pytest.raises(ValueError, match="the corpus of the checkpoint, has changed"):
        w2v.load(path).train()
    beside.unlink()
    with pytest.raises(FileNotFoundError, match="is gone; put it back, or give the text again"):
        w2v.load(path).train()
    assert len(w2v.SkipGram(TEXT.splitlines(), **PLAIN).train(checkpoint=path).history) == 3


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"cat", b"kat"),
        (rb"read\": 0, ", rb"read\":0.5,"),
        (rb"epochs\": 3", rb"epochs\": 1"),
        (rb"first_epoch\": 0", rb"first_epoch\": 2"),
        (rb"dimension\": 10", rb"dimension\": 11"),
    ],
)
def test_a_checkpoint_that_does_not_fit_together_is_refused(path, old, new):
    w2v.SkipGram(two_topics(), **PLAIN).train(checkpoint=path, callback=stop_after_one)
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(ValueError, match="is damaged"):
        w2v.load(path).train()


def test_a_place_past_the_end_of_the_epoch_is_refused():
    model = w2v.SkipGram(two_topics(), **PLAIN)
    state_of(model).run.totals.words_read = model.total_words + 1
    with pytest.raises(ValueError, match="is damaged"):
        model.train()
    state_of(model).run.totals.words_read -= 1  # as after Ctrl-C during the last chunk
    assert len(model.train().history) == 3


def test_a_file_that_is_no_checkpoint_is_spared(path):
    path.write_text("notes")
    with pytest.raises(FileExistsError, match="is not a checkpoint"):
        w2v.SkipGram(two_topics(), **PLAIN).train(checkpoint=path)


def test_a_callback_may_change_the_working_folder(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    os.mkdir("other")
    model = w2v.SkipGram(two_topics(), **PLAIN)
    model.train(checkpoint=path.name, callback=lambda *_: os.chdir(path.parent / "other"))
    assert (len(w2v.load(path).history), os.listdir()) == (3, [])


@pytest.mark.unix
def test_a_handler_that_does_not_stop_the_program_lets_training_go_on(path, monkeypatch):
    heard, plan = [], Schedule.plan

    def signalling(schedule, chunk):
        if (schedule.epoch, chunk.words_before) == (1, 0):
            os.kill(os.getpid(), signal.SIGTERM)
        return plan(schedule, chunk)

    monkeypatch.setattr(Schedule, "plan", signalling)
    usual = signal.signal(signal.SIGTERM, handler := lambda number, _: heard.append(number))
    try:
        model = w2v.SkipGram(two_topics(), **PLAIN).train(checkpoint=path)
    finally:
        assert signal.signal(signal.SIGTERM, usual) is handler
    assert (heard, len(model.history)) == ([signal.SIGTERM], 3)


def test_ruined_weights_never_replace_a_checkpoint(path):
    with pytest.raises(RuntimeError, match="diverged"):
        w2v.SkipGram(two_topics(), **PLAIN, stepsize=1e6).train(checkpoint=path)
    assert np.abs(w2v.load(path).w0).max() < 1


@pytest.mark.unix
def test_a_save_that_fails_leaves_the_last_one_whole_and_the_run_going(path):
    model = w2v.SkipGram(two_topics(), **PLAIN)
    with pytest.warns(UserWarning, match=r"ulimit -f.* goes on") as caught, ExitStack() as stack:
        model.train(checkpoint=path, callback=lambda *_: stack.enter_context(files_limited(1000)))
    assert (len(caught), len(model.history), len(list(path.parent.iterdir()))) == (1, 3, 2)
    assert len(w2v.load(path).history) == 1
    np.testing.assert_array_equal(w2v.load(path).train().w0, model.w0)


@pytest.mark.unix
def test_saves_that_cannot_be_renamed_do_not_pile_up(path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    with pytest.warns(UserWarning, match=r"Access is denied\. Training goes on"):
        w2v.SkipGram(two_topics(), **PLAIN).train(
            checkpoint=path, callback=lambda *_: monkeypatch.setattr(os, "replace", refuse)
        )
    assert len(list(path.parent.iterdir())) == 2


def test_saving_starts_again_when_the_folder_is_back(path):
    def disturb(_, epoch):
        if epoch < 3:
            shutil.rmtree(path.parent) if epoch == 1 else path.parent.mkdir()
        return epoch < 3

    with pytest.warns(UserWarning, match="cannot write"):
        w2v.SkipGram(two_topics(), **PLAIN | {"epochs": 4}).train(checkpoint=path, callback=disturb)
    assert len(w2v.load(path).history) == 3
    assert len(w2v.load(path).train().history) == 4


@pytest.mark.unix
def test_the_limit_on_size_is_for_each_file(path):
    model = w2v.SkipGram(two_topics(), **PLAIN)
    with pytest.raises(OSError, match=r"20\.0 kB; raise `ulimit -f`"), files_limited(20_000):
        model.train(checkpoint=path)
    with files_limited(32_000):  # less than the checkpoint and its corpus together
        model.train(checkpoint=path)
    assert len(w2v.load(path).history) == 3


def test_a_lack_of_disk_shows_before_training(path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=20_000))
    model = w2v.SkipGram(two_topics(), **PLAIN)
    with pytest.raises(OSError, match=r"needs about 33\.\d kB in .* has 20.0 kB free"):
        model.train(checkpoint=path)
    assert (model.history, list(path.parent.iterdir())) == ([], [])


def test_a_model_that_is_ahead_of_its_checkpoint_is_not_set_back(path):
    model, epochs = w2v.SkipGram(two_topics(), **PLAIN), []
    model.train(checkpoint=path, callback=stop_after_one).train(callback=stop_after_one)
    model.train(checkpoint=path, callback=lambda _, epoch: epochs.append(epoch))
    assert epochs == [3]


def test_vectors_are_those_of_the_checkpoint_once_a_model_has_caught_up_with_it(path):
    w2v.SkipGram(two_topics(), **PLAIN).train(checkpoint=path, callback=stop_after_one)
    behind = w2v.load(path)
    ahead = w2v.load(path).train(checkpoint=path, callback=stop_after_one)
    checkpoints.resume(state_of(behind), path)
    np.testing.assert_array_equal(behind.vectors.matrix, ahead.vectors.matrix)


def test_a_run_may_go_on_with_another_machines_settings(path):
    w2v.SkipGram(two_topics(), **PLAIN).train(checkpoint=path, callback=stop_after_one)
    other = w2v.SkipGram(two_topics(), **PLAIN | {"threads": 2}, backend="blas")
    assert len(other.train(checkpoint=path, callback=stop_after_one).history) == 2
    assert (other.settings.threads, w2v.load(path).settings.backend) == (2, "blas")


def test_a_corpus_that_another_run_left_behind_is_replaced(path):
    w2v.Corpus(["a b"] * 5).save(f"{path}.checkpoint-corpus")
    w2v.SkipGram(two_topics(), **PLAIN).train(checkpoint=path, callback=stop_after_one)
    assert w2v.load(path).train().history[-1].words_read == 6000


def test_an_update_does_not_go_on_from_that_of_another_model(path):
    first, second = (w2v.SkipGram(two_topics(), **PLAIN).train() for _ in range(2))
    first.update(two_topics(9)).train(checkpoint=path, callback=stop_after_one)
    with pytest.raises(ValueError, match="other starting vectors"):
        second.update(two_topics(9), freeze=True).train(checkpoint=path)


def test_saves_that_fail_again_after_a_good_one_warn_again(path):
    def disturb(_, epoch):
        shutil.rmtree(path.parent) if epoch % 2 else path.parent.mkdir()

    with pytest.warns(UserWarning, match="cannot write") as caught:
        w2v.SkipGram(two_topics(), **PLAIN | {"epochs": 4}).train(checkpoint=path, callback=disturb)
    assert len(caught) == 2


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGBREAK"])
@pytest.mark.filterwarnings("ignore:the vectors have not come apart")
def test_a_signal_waits_for_the_checkpoint_and_a_mapped_run_ends_tidily(
    path, monkeypatch, before_each_chunk, name
):
    if not (number := getattr(signal, name, None)):
        pytest.skip("only Windows has this signal")
    monkeypatch.setattr("w2v.formats.stream.MOST_READ", 0)
    model, unsent = w2v.SkipGram(two_topics(), **PLAIN), [number]
    before_each_chunk(lambda _: unsent and signal.raise_signal(unsent.pop()))
    with tidy_when_ended(), pytest.raises((KeyboardInterrupt, SystemExit)):
        model.train(checkpoint=path)

    resumed = w2v.load(path).train(checkpoint=path)
    assert len(resumed.history) == resumed.epochs
    del resumed
    gc.collect()
    assert list(path.parent.iterdir()) == [path]
