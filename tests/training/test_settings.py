"""Settings, the rule for those left out, and the public sampling functions."""

import math

import numpy as np
import pytest

import w2v
from w2v._core.train import kernels
from w2v.text.vocabulary import Vocabulary
from w2v.training.backends import KERNEL_VARIABLE, choose_kernel
from w2v.training.settings import Settings, with_schedule


def never_read():
    raise AssertionError("the corpus was read")
    yield


@pytest.mark.parametrize(
    ("name", "values"),
    {
        "threads": [-1, 0, 1.5, "2", 10**6],
        "stepsize": [math.nan, math.inf, 0, -0.1, "0.1"],
        "epochs": [0, -1, 2.0, True],
        "embedding_dimension": [0, None, 10**9],
        "window_size": [0, -5],
        "dynamic_window": ["no", 1],
        "negative_rate": [0, -1],
        "negative_exponent": [math.nan, 1e9],
        "subsampling": [-1e-4, 1, math.nan],
        "min_count": [0, 0.5],
        "max_vocabulary": [0],
        "loss": ["hs", None],
        "backend": ["mkl"],
        "tokenizer": ["spacy", None],
        "encoding": ["utf-9", "hex"],
        "errors": ["skip", "xmlcharrefreplace", None],
        "seed": [-1, 0.5],
    }.items(),
)
def test_a_senseless_setting_is_refused_before_reading(name, values):
    for value in values:
        with pytest.raises(ValueError, match=f"`{name}"):
            w2v.SkipGram(never_read(), **{name: value})


def test_an_unknown_setting_gets_a_suggestion():
    with pytest.raises(TypeError, match="no setting 'window'; did you mean `window_size`"):
        w2v.CBOW(never_read(), window=3)


@pytest.mark.parametrize("wrong", [{"batch_size": 0}, {"callback": 3}, {"progress": "yes"}])
def test_senseless_arguments_of_train(wrong):
    with pytest.raises(ValueError, match=f"`{next(iter(wrong))}` must be"):
        w2v.SkipGram(["a b"] * 5).train(**wrong)


def test_numpy_numbers_become_plain_ones():
    settings = w2v.SkipGram(["a b"] * 5, epochs=np.int32(2), stepsize=np.float32(0.5)).settings
    assert (type(settings.epochs), type(settings.stepsize)) == (int, float)


def test_the_environment_forces_a_kernel(monkeypatch):
    monkeypatch.delenv(KERNEL_VARIABLE, raising=False)
    assert choose_kernel("fused") == kernels()[0]
    monkeypatch.setenv(KERNEL_VARIABLE, "portable")
    assert choose_kernel("fused") == "portable"
    monkeypatch.setenv(KERNEL_VARIABLE, "altivec")
    with pytest.raises(ValueError, match=r"W2V_KERNEL=altivec.*portable"):
        w2v.SkipGram(never_read())


@pytest.mark.parametrize(
    ("words", "epochs"), [(10, 30), (10**6, 15), (16 * 10**6, 6), (5_000_000_000, 5)]
)
def test_a_smaller_corpus_gets_more_epochs(words, epochs):
    vocabulary = Vocabulary("a", np.array([words]))
    assert with_schedule(Settings(), "skip-gram", vocabulary).epochs == epochs


def test_a_given_schedule_is_kept():
    settings = w2v.CBOW(["a b"] * 5, epochs=2, stepsize=0.3).settings
    assert (settings.epochs, settings.stepsize) == (2, 0.3)


def test_drop_probability_of_scalars_and_arrays():
    assert w2v.drop_probability(0.01, 1e-4) == pytest.approx(0.89)
    assert w2v.drop_probability(0.5, None) == 0
    chances = w2v.drop_probability(np.array([0, 1e-5, 2e-4, 4e-4, 1]), 1e-4)
    assert chances.tolist() == pytest.approx([0, 0, 0, 0.25, 0.9899])
    assert w2v.drop_probability(0.01, [0, 1e-4]).tolist() == pytest.approx([0, 0.89])
    with pytest.raises(ValueError, match="at least 0"):
        w2v.drop_probability(math.nan, 1e-4)


def test_retrieve_context():
    sentence = [10, 11, 12, 13, 14]
    assert w2v.retrieve_context(0, 2, sentence) == [11, 12]
    assert w2v.retrieve_context(4, 9, np.array(sentence)) == [10, 11, 12, 13]
    drawn = {tuple(w2v.retrieve_context(2, 2, sentence, dynamic_window=True)) for _ in range(100)}
    assert drawn == {(11, 13), (10, 11, 13, 14)}
    with pytest.raises(IndexError, match="position 5"):
        w2v.retrieve_context(5, 2, sentence)
