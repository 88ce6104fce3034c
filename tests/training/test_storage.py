"""A model's file, in each version of the format."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import w2v
from tests.corpora import decode, two_topics
from w2v.formats import native
from w2v.models.model import state_of

DATA = Path(__file__).parents[1] / "data"
VERSION_1 = DATA / "version-1.w2v"


def assert_same(model, other):
    assert type(model) is type(other)
    for member in "settings", "history", "idx2word", "word2count", "word_distribution":
        assert getattr(model, member) == getattr(other, member)
    np.testing.assert_array_equal(model.w0, other.w0)
    np.testing.assert_array_equal(model.w1, other.w1)
    np.testing.assert_array_equal(model.vectors.matrix, other.vectors.matrix)


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.parametrize(
    "sentence", [["new york", "", "é\n😀", "\udcc3", "a\0"], [100, -200, 2**62]], ids=["str", "int"]
)
@pytest.mark.filterwarnings("ignore:training barely moved")
def test_a_model_comes_back_whole(kind, sentence, tmp_path):
    model = kind([sentence] * 9, subsampling=None, embedding_dimension=7, epochs=2).train()
    model.save(path := tmp_path / "model.w2v")
    assert_same(model, kind.load(path))
    assert_same(model, w2v.load(str(path)))
    assert_same(model, pickle.loads(pickle.dumps(model)))
    np.testing.assert_array_equal(w2v.Vectors.load(path).matrix, model.vectors.matrix)


def test_a_custom_tokenizer_is_saved_by_name_only(tmp_path):
    model = w2v.SkipGram(["a,b"] * 9, tokenizer=lambda line: line.split(","), subsampling=0).train()
    model.save(tmp_path / "model.w2v")
    for copy in w2v.load(tmp_path / "model.w2v"), pickle.loads(pickle.dumps(model)):
        assert (copy.settings.tokenizer, copy.idx2word) == ("custom", ("a", "b"))


def test_format_version_1_opens():
    model = w2v.CBOW.load(VERSION_1)
    assert dict(model.word2count) == {"the": 20, "café": 10, "fox": 10}
    assert (model.settings.window_size, model.settings.tokenizer) == (2, "words")
    assert [epoch.words_read for epoch in model.history] == [40, 40]
    stored = load_file(VERSION_1)
    np.testing.assert_array_equal(model.w0, stored["w0"])
    np.testing.assert_array_equal(model.w1.T, stored["w1"])
    np.testing.assert_array_equal(model.vectors.matrix, stored["vectors"])


def test_the_wrong_kind_of_file_says_how_to_open_it(model, tmp_path):
    with pytest.raises(ValueError, match=r"cbow model; open it with w2v\.load"):
        w2v.SkipGram.load(VERSION_1)
    model.vectors.save(tmp_path / "vectors.w2v")
    with pytest.raises(ValueError, match=r"open it with Vectors\.load"):
        w2v.load(tmp_path / "vectors.w2v")


def test_a_file_cut_anywhere_is_refused(tmp_path):
    whole = VERSION_1.read_bytes()
    for length in range(0, len(whole), 7):
        (path := tmp_path / f"cut-{length}").write_bytes(whole[:length])
        with pytest.raises(ValueError, match="damaged or cut short"):
            w2v.load(path)


def test_a_pickle_is_never_opened(model, tmp_path):
    (tmp_path / "pickled").write_bytes(pickle.dumps(model))
    with pytest.raises(ValueError, match=r"is a pickle.*can run code"):
        w2v.load(tmp_path / "pickled")


@pytest.mark.parametrize(
    ("arrays", "metadata", "message"),
    [
        ({}, {"version": 99}, "version 99.*upgrade"),
        ({}, {"model": "glove"}, "damaged"),
        ({}, {"settings": {"tokenizer": "clean", "epochs": -1}}, "damaged"),
        ({}, {"history": [1]}, "damaged"),
        ({"w0": np.zeros((2, 4), np.float32)}, {}, "damaged"),
        ({"w1": np.zeros((3, 5), np.float32)}, {}, "damaged"),
        ({"vectors": np.full((3, 4), np.nan, np.float32)}, {}, "damaged"),
        ({"counts": np.array([1, 0, -1])}, {}, "damaged"),
        ({"keys.offsets": np.array([0, 9, 3, 11])}, {}, "damaged"),
    ],
)
def test_contents_that_do_not_fit_are_refused(arrays, metadata, message, tmp_path):
    with safe_open(VERSION_1, "numpy") as file:
        header = json.dumps(json.loads(file.metadata()["w2v"]) | metadata)
    save_file(load_file(VERSION_1) | arrays, tmp_path / "changed", {"w2v": header})
    with pytest.raises(ValueError, match=message):
        w2v.load(tmp_path / "changed")


@pytest.mark.parametrize(
    "damage",
    [
        lambda about: about["settings"].update(stepsize=None),
        lambda about: about["run"]["totals"].update(seconds=10**400),
        lambda about: about["readout"].update(context_share=10**400),
    ],
)
def test_a_checkpoint_with_an_impossible_number_is_refused(damage, tmp_path):
    contents = native.load(DATA / "version-6.w2v", "model")
    damage(contents.metadata)
    native.write(tmp_path / "run.w2v", contents)
    with pytest.raises(ValueError, match="is damaged"):
        w2v.load(tmp_path / "run.w2v")


def test_a_model_that_has_lost_its_ngrams_is_refused(tmp_path):
    w2v.SkipGram(two_topics(), subwords=(2, 3), subsampling=0).train().save(path := tmp_path / "m")
    path.write_bytes(path.read_bytes().replace(b'"ngrams": {"dtype', b'"ngramz": {"dtype'))
    for load in w2v.load, w2v.Vectors.load:
        with pytest.raises(ValueError, match=r"damaged.*has no 'ngrams'"):
            load(path)


def test_format_version_3_opens(tmp_path):
    """A checkpoint of a frozen update, with n-grams and phrases."""
    model = w2v.load(DATA / "version-3.w2v")
    assert model.idx2word == ("the", "café", "new_york", "fox")
    assert (model.settings.subwords, model.settings.tokenizer) == ((2, 3), "words")
    assert model.vectors.tokenize("New York's café") == ["new_york", "s", "café"]
    stored = load_file(DATA / "version-3.w2v")
    np.testing.assert_array_equal(model.vectors.matrix, stored["vectors"])
    np.testing.assert_array_equal(
        model.vectors["fo"], w2v.Vectors.load(DATA / "version-3.w2v")["fo"]
    )
    assert [epoch.words_read for epoch in model.train().history] == [30, 30, 20, 20]
    np.testing.assert_array_equal(model.vectors.matrix[:3], stored["vectors"][:3])

    assert (
        decode(w2v.Corpus.load(DATA / "version-3.w2v.checkpoint-corpus")) == [["the", "fox"]] * 10
    )
    assert dict(w2v.Phrases.load(DATA / "version-3-phrases.w2v").scores) == {"new_york": 2.0}


@pytest.mark.filterwarnings("ignore:training barely moved", "ignore:.*deleted 12 numbers")
def test_files_from_when_clean_was_the_default_keep_it(tmp_path):
    lines = ["Don't e-mail B52 to New York, l'été!"] * 12
    for path in DATA.glob("version-3-clean*"):
        shutil.copy(path, tmp_path)
    checkpoint = tmp_path / "version-3-clean.w2v"
    tokens = ["dont", "email", "b", "to", "new", "york", "lété"]
    assert w2v.Vectors.load(checkpoint).tokenize(lines[0]) == tokens

    with pytest.raises(ValueError, match="has `tokenizer='clean'`, not `tokenizer='unicode'`"):
        w2v.SkipGram(lines).train(checkpoint=checkpoint)
    assert w2v.SkipGram(f"{checkpoint}.checkpoint-corpus").settings.tokenizer == "clean"
    model = w2v.load(checkpoint).train(checkpoint=checkpoint).update(lines).train()
    assert (model.word2count, model.settings.subsampling) == (dict.fromkeys(tokens, 24), 1e-4)

    phrases = w2v.Phrases.load(tmp_path / "version-3-clean-phrases.w2v")
    assert w2v.SkipGram(lines, phrases=phrases).idx2word[1:] == ("dont_email", "b_to", "new_york")


def test_format_version_6_opens():
    model = w2v.load(DATA / "version-6.w2v")
    assert model.word2count == {"北京": 16, "co2": 15, "我们": 10, "去": 10, "new": 5}
    assert (model.settings.tokenizer, model.settings.segment) == ("unicode", True)
    np.testing.assert_array_equal(state_of(model).run.rates, np.float32([5 / 16, 1 / 3, 0, 0, 1]))
    assert model.train().update([["rare"] * 4]).word2count["rare"] == 5


@pytest.mark.parametrize("name", ["1", "3", "3-clean", "5", "6"])
def test_every_version_opens_whole_and_is_saved_as_the_latest(name, tmp_path):
    model, stored = w2v.load(path := DATA / f"version-{name}.w2v"), load_file(path)
    for matrix, key in (model.w0, "w0"), (model.w1.T, "w1"), (model.vectors.matrix, "vectors"):
        np.testing.assert_array_equal(matrix, stored[key])
    model.save(tmp_path / "again")
    with safe_open(tmp_path / "again", "numpy") as file:
        assert json.loads(file.metadata()["w2v"])["version"] == 6
    again = load_file(tmp_path / "again")
    for key in stored.keys() - {"frozen", "rates"}:  # which are the run's
        np.testing.assert_array_equal(again[key], stored[key])
    assert w2v.load(tmp_path / "again").settings == model.settings


@pytest.mark.parametrize("name", ["2", "4"])
def test_versions_that_hold_no_model_of_ours_open_as_vectors(name):
    path = DATA / f"version-{name}.w2v"
    np.testing.assert_array_equal(w2v.Vectors.load(path).matrix, load_file(path)["vectors"])
