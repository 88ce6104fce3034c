"""A model's members, its callback, its help and its warnings."""

import inspect
import pydoc
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from shutil import rmtree

import numpy as np
import pytest

import w2v
from tests.corpora import (
    many_topics,
    two_topics,
)
from tests.training.rig import stop_after_one
from w2v.training.settings import Settings

PLAIN = {"subsampling": None, "embedding_dimension": 10, "epochs": 3}
SENTENCES = two_topics()
SETTINGS = [field.name for field in fields(Settings)]


def test_members_are_read_only_views(model):
    assert (model.w0.shape, model.w1.shape) == ((16, 12), (12, 16))
    np.testing.assert_array_equal(model.context_vectors.matrix, model.w1.T)
    for array in model.w0, model.w1, model.vectors.matrix:
        with pytest.raises(ValueError, match="read-only"):
            array[0, 0] = 1
    for view in model.word2idx, model.word2count, model.word_distribution, model.idx2word:
        with pytest.raises(TypeError):
            view[0] = 1


def test_a_callback_stops_the_run_and_train_goes_on():
    calls = []
    model = w2v.CBOW(SENTENCES, **PLAIN, threads=1)
    model.train(callback=lambda model, epoch: calls.append((epoch, model.vectors)) or epoch < 2)
    assert [epoch for epoch, _ in calls] == [1, 2]
    assert len(model.history) == 2
    assert not np.array_equal(calls[0][1].matrix, calls[1][1].matrix)

    model.train(callback=lambda model, epoch: None)
    np.testing.assert_array_equal(model.w0, w2v.CBOW(SENTENCES, **PLAIN, threads=1).train().w0)
    with pytest.raises(RuntimeError, match=r"nothing left to train.*update"):
        model.train()


def test_vectors_before_training_are_refused(tmp_path):
    with pytest.raises(RuntimeError, match=r"call train\(\) first"):
        w2v.SkipGram(["a b"] * 5).save(tmp_path / "model")


@pytest.mark.parametrize(
    "wrong",
    [
        {"batch_size": 0},
        {"callback": 3},
        {"progress": "yes"},
        {"checkpoint": 3},
        {"checkpoint_interval": 0},
        {"threads": 0},
    ],
)
def test_senseless_arguments_of_train(wrong):
    with pytest.raises(ValueError, match=f"`{next(iter(wrong))}` must be"):
        w2v.SkipGram(["a b"] * 5).train(**wrong)


def test_a_model_under_the_name_of_an_export(model, tmp_path):
    with pytest.warns(UserWarning, match=r"own format.*model\.vectors\.save"):
        model.save(tmp_path / "model.bin")
    with pytest.raises(ValueError, match="never compressed"):
        model.save(tmp_path / "model.w2v.gz")


def test_two_models_train_at_once_as_each_would_alone():
    def models():
        corpus = w2v.Corpus(many_topics(200, 1000))
        hierarchical = w2v.CBOW(corpus, **PLAIN, loss="hierarchical", threads=1)
        return w2v.SkipGram(corpus, **PLAIN, threads=1), hierarchical

    in_step = threading.Barrier(2, timeout=60)
    with ThreadPoolExecutor(2) as pool:
        together = pool.map(lambda each: each.train(callback=lambda *_: in_step.wait()), models())
    for model, alone in zip(together, models(), strict=True):
        np.testing.assert_array_equal(model.w0, alone.train().w0)


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
def test_the_signature_and_the_help_list_every_setting(kind):
    parameters = inspect.signature(kind).parameters
    assert list(parameters) == ["sentences", "initial_vectors", "freeze", "cluster", *SETTINGS]
    assert {name: parameters[name].default for name in SETTINGS} == vars(Settings())
    help = " ".join(pydoc.render_doc(kind, renderer=pydoc.plaintext).replace("|", "").split())
    for field in fields(Settings):
        assert f"{field.name}: {field.metadata['meaning']}" in help


def test_update_shows_only_the_settings_that_it_may_change(model):
    shown = inspect.signature(model.update).parameters.keys() & SETTINGS
    assert shown == {
        *("tokenizer", "segment", "delimiter", "min_count", "max_vocabulary", "counting_memory"),
        *("encoding", "errors", "threads", "epochs", "stepsize", "subsampling"),
        *("backend", "precision", "column"),
    }


def test_warnings_point_at_the_callers_line(model, tmp_path):
    (folder := tmp_path / "folder").mkdir()
    lose_folder = {"checkpoint": folder / "run", "callback": lambda *_: rmtree(folder, True)}
    small = w2v.SkipGram(SENTENCES, **PLAIN, max_vocabulary=16)
    calls = {
        "initial_vectors": lambda: w2v.CBOW(["cat x y"] * 5, initial_vectors=model.vectors),
        "learn nothing": lambda: w2v.CBOW([*SENTENCES, *[["lone"]] * 5], **PLAIN).train(),
        "barely moved": lambda: w2v.CBOW(SENTENCES, **PLAIN, stepsize=1e-9).train(),
        "Training goes on": lambda: w2v.CBOW(SENTENCES, **PLAIN).train(**lose_folder),
        "left out": lambda: small.update(["cat yak"] * 5),
        "own format": lambda: model.save(tmp_path / "model.bin"),
    }
    for message, call in calls.items():
        with pytest.warns(UserWarning, match=message) as caught:
            call()
        places = [(each.filename, each.lineno) for each in caught]
        assert places == [(__file__, call.__code__.co_firstlineno)], message


@pytest.mark.parametrize(("verdict", "epochs"), [(np.False_, 1), (0, 3), (None, 3)])
def test_only_false_stops_a_run(verdict, epochs):
    model = w2v.CBOW(SENTENCES, **PLAIN).train(callback=lambda *_: verdict)
    assert repr(model) == f"<CBOW: 16 words, 10 dimensions, {epochs} of 3 epochs>"


def test_a_callback_that_updates_the_model_ends_the_run():
    model = w2v.CBOW(SENTENCES, **PLAIN).train(callback=lambda m, _: m.update(["cat yak"] * 9))
    assert [epoch.words_read for epoch in model.train().history] == [6000, 18, 18, 18]


def test_context_vectors_follow_training():
    model = w2v.CBOW(SENTENCES, **PLAIN).train(callback=stop_after_one)
    before = model.context_vectors
    np.testing.assert_array_equal(model.train().context_vectors.matrix, model.w1.T)
    assert not np.array_equal(before.matrix, model.w1.T)


def test_each_setting_is_an_attribute_as_in_the_tutorial(tmp_path):
    model = w2v.SkipGram(two_topics(), window_size=3, stepsize=0.02, negative_rate=4, epochs=2)
    model.train().save(tmp_path / "m.w2v")
    for each in model, w2v.load(tmp_path / "m.w2v"):
        assert (each.window_size, each.stepsize, each.negative_rate) == (3, 0.02, 4)
        assert {name: getattr(each, name) for name in vars(each.settings)} == vars(each.settings)


def test_a_setting_cannot_seem_to_change(model):
    with pytest.raises(AttributeError, match="pass `stepsize` when the model is made"):
        model.stepsize = 0.5

    class Own(w2v.SkipGram):
        def __init__(self, text, window_size):
            super().__init__(text, window_size=window_size)
            self.window_size = window_size

    assert Own(two_topics(), 2).window_size == 2
