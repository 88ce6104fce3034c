"""Settings, and the rules for those that are left out."""

import math

import numpy as np
import pytest

import w2v
from w2v.text.vocabulary import Vocabulary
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


def test_numpy_numbers_become_plain_ones():
    settings = w2v.SkipGram(["a b"] * 5, epochs=np.int32(2), stepsize=np.float32(0.5)).settings
    assert (type(settings.epochs), type(settings.stepsize)) == (int, float)


@pytest.mark.parametrize(
    ("words", "epochs"), [(10, 30), (10**6, 15), (16 * 10**6, 6), (5_000_000_000, 5)]
)
def test_a_smaller_corpus_gets_more_epochs(words, epochs):
    vocabulary = Vocabulary("a", np.array([words]))
    assert with_schedule(Settings(), "skip-gram", vocabulary).epochs == epochs


def test_a_given_schedule_is_kept():
    settings = w2v.CBOW(["a b"] * 5, epochs=2, stepsize=0.3).settings
    assert (settings.epochs, settings.stepsize) == (2, 0.3)


@pytest.mark.parametrize(
    ("words", "threshold"), [(2, 0.5), (200, 0.01), (3000, 6.7e-4), (30_000, 1e-4)]
)
def test_subsampling_follows_the_vocabulary(words, threshold):
    corpus = w2v.Corpus(np.arange(words)[None], min_count=1)
    chosen = [w2v.SkipGram(corpus, subsampling=each) for each in ("auto", None, 1e-3)]
    assert [model.settings.subsampling for model in chosen] == [threshold, None, 1e-3]
    assert w2v.SkipGram(corpus).settings == chosen[0].settings


@pytest.mark.parametrize(
    ("kind", "loss", "count", "stepsize"),
    [
        ("skip-gram", "negative", 10**6, 0.05),
        ("skip-gram", "hierarchical", 10, 0.025),
        ("cbow", "negative", 10, 0.075),
        ("cbow", "negative", 5000, 0.02),
        ("cbow", "softmax", 5000, 0.01),
        ("cbow", "negative", 10**6, 0.01),
    ],
)
def test_the_step_follows_the_loss_and_falls_for_cbow_on_common_words(kind, loss, count, stepsize):
    vocabulary = Vocabulary("abc", np.array([100 * count, count, 5]))
    assert with_schedule(Settings(loss=loss, epochs=10), kind, vocabulary).stepsize == stepsize


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ({"segment": True}, {"epochs": 1}, ("unicode", None, True)),
        ({"segment": True}, {"tokenizer": "whitespace"}, ("whitespace", None, False)),
        ({"segment": True}, {"delimiter": ","}, ("whitespace", ",", False)),
        ({"delimiter": ","}, {"tokenizer": "unicode"}, ("unicode", None, None)),
    ],
)
def test_another_way_to_split_text_drops_the_settings_of_the_last(before, changes, after):
    settings = Settings(**before).for_update(changes)
    assert (settings.tokenizer, settings.delimiter, settings.segment) == after
