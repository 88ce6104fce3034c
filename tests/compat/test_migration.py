"""`w2v.load_old_pickle`, on real pickles of 0.1.0."""

import bz2
import gzip
import lzma
import pickle
import zlib
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.compat.alike import assert_alike
from tests.compat.old_pickles import ASKED, LINES, TOKENS, behaviour
from w2v.analysis import SentenceEncoder
from w2v.models.model import state_of

DATA = Path(__file__).parents[1] / "data"

pytestmark = pytest.mark.filterwarnings(
    "ignore:training barely moved", "ignore:.*no known word", "ignore:Trying to unpickle estimator"
)


@pytest.fixture
def old():
    return w2v.load_old_pickle(DATA / "0.1.0.pickle")


def test_every_object_behaves_as_it_did(old):
    assert len(old) == 28
    for each, expected in old.values():
        assert_alike(behaviour(each), expected)


@pytest.mark.parametrize("protocol", [2, 5])
def test_they_pickle_anew_and_such_a_pickle_opens_either_way(old, tmp_path, protocol):
    (path := tmp_path / "new").write_bytes(pickle.dumps(old, protocol))
    for new in pickle.loads(path.read_bytes()), w2v.load_old_pickle(path):
        for each, expected in new.values():
            assert_alike(behaviour(each), expected)


@pytest.mark.parametrize("name", ["untrained", "stopped", "updated", "subclass"])
def test_an_unfinished_model_trains_on_and_saves(old, tmp_path, name):
    model, _ = old[name]
    before = model.w0.copy()
    model.train(checkpoint=tmp_path / "run").save(tmp_path / "model")
    assert repr(model).endswith("2 of 2 epochs>")
    assert (model.w0 != before).any()
    assert w2v.load(tmp_path / "model").history == model.history


def test_a_finished_model_is_updated_and_keeps_no_old_attribute(old):
    model, _ = old["finished"]
    assert vars(model).keys() == vars(w2v.CBOW(LINES)).keys() - {"_summary"}
    assert model.vectors is old["encoder"][0].vectors
    assert "emu" in model.update(["Cat emu"] * 9).train().vectors


def test_a_model_that_diverged_still_says_so():
    diverged, _ = w2v.load_old_pickle(DATA / "0.1.0-runs.pickle")
    with pytest.raises(RuntimeError, match="training diverged"):
        _ = diverged.vectors


def test_a_run_on_a_cluster_keeps_its_cluster_and_its_files():
    _, model = w2v.load_old_pickle(DATA / "0.1.0-runs.pickle")
    for each in model, pickle.loads(pickle.dumps(model)):
        corpus = state_of(each).run.corpus
        assert (corpus.files, corpus.shards[0].words) == ((("corpus.txt", 1, 2),), each.total_words)
        assert each._pool.cluster == w2v.RayCluster("local", 1)


@pytest.mark.parametrize("name", ["Word2Vec", "FastText"])
def test_a_model_of_the_drop_in_trains_on_and_saves(old, tmp_path, name):
    model, _ = old[name]
    model.build_vocab([["emu"] * 9], update=True)
    model.train([*TOKENS, ["cat", "emu"]], total_examples=31, epochs=1)
    model.save(tmp_path / "model")
    assert_alike(behaviour(type(model).load(tmp_path / "model")), behaviour(model))
    assert len(model.history) == 3


def test_only_an_old_encoder_of_a_whitespace_model_takes_tokens_as_spelt(tmp_path):
    encoder, expected = w2v.load_old_pickle(DATA / "0.1.0-encoder.pickle")
    assert_alike(behaviour(encoder), expected)
    (tmp_path / "new").write_bytes(pickle.dumps(SentenceEncoder(encoder.vectors)))
    assert w2v.load_old_pickle(tmp_path / "new").tokenizer is None


def test_an_encoder_keeps_the_defaults_of_its_time(old):
    unfitted, fitted = old["encoder"][0], old["encoder fitted by default"][0]
    anew = SentenceEncoder(fitted.vectors, components=None, smoothing=1e-3)
    for encoder in unfitted, anew:
        assert_alike(encoder.fit(LINES).transform(ASKED), fitted.transform(ASKED))
    assert not np.allclose(SentenceEncoder(fitted.vectors).transform(ASKED), anew.transform(ASKED))


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        zlib.compress,
        gzip.compress,
        bz2.compress,
        lzma.compress,
        partial(lzma.compress, format=lzma.FORMAT_ALONE),
    ],
)
def test_a_pipeline_from_joblib_in_each_of_its_compressions(tmp_path, pack):
    (tmp_path / "packed").write_bytes(pack((DATA / "0.1.0.joblib").read_bytes()))
    pipeline, expected = w2v.load_old_pickle(tmp_path / "packed")
    assert_alike(behaviour(pipeline), expected)
    assert_alike(behaviour(pipeline.fit(LINES)), expected)


@pytest.mark.parametrize("content", [b"", b"some text", b"xylophone", b"\x80\x04\x95cut"])
def test_what_is_no_pickle_is_named(tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(ValueError, match=r"cannot unpickle .*other \(\w+"):
        w2v.load_old_pickle(tmp_path / "other")


def test_a_model_from_before_the_release_is_refused(tmp_path):
    data = (DATA / "0.1.0.pickle").read_bytes()
    (tmp_path / "older").write_bytes(data.replace(b"X\x06\0\0\0_state", b"X\x08\0\0\0_weights"))
    with pytest.raises(ValueError, match="before the release"):
        w2v.load_old_pickle(tmp_path / "older")
