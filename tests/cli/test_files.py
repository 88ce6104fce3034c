"""`w2v convert` and `w2v info`."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.compat.alike import assert_alike
from tests.compat.old_pickles import behaviour
from w2v.compat import gensim

DATA = Path(__file__).parents[1] / "data"
QUICK = "--subsampling 0 --epochs 2 --embedding-dimension 8 --threads 1"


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


@pytest.fixture
def pickled():
    """Call it with names from the pickle of 0.1.0, to get those objects in the file `pickled`."""
    old = w2v.load_old_pickle(DATA / "0.1.0.pickle")

    def write(*names):
        Path("pickled").write_bytes(pickle.dumps({"all": [old[name][0] for name in names]}))
        return old[names[0]]

    return write


@pytest.mark.filterwarnings("ignore:.*no known word")
@pytest.mark.parametrize(
    ("names", "load"),
    [
        (["with subwords and phrases", "fitted encoder", "phrases"], w2v.load),
        (["stopped"], w2v.load),
        (["vectors", "vectors", "phrases"], w2v.Vectors.load),
        (["phrases"], w2v.Phrases.load),
        (["FastText", "KeyedVectors"], gensim.FastText.load),
        (["KeyedVectors", "FrozenPhrases"], gensim.KeyedVectors.load),
        (["FrozenPhrases"], gensim.FrozenPhrases.load),
    ],
)
def test_from_a_pickle_the_main_object_is_written_whole(run, pickled, names, load):
    _, expected = pickled(*names)
    for _ in "new", "again":
        status, _, err = run("convert --from pickle pickled out.w2v")
        assert (status, "runs any code" in err) == (0, True)
        assert_alike(behaviour(load("out.w2v")), expected)


def test_an_unfinished_model_becomes_a_checkpoint(run, pickled):
    pickled("untrained")
    assert run("convert --from pickle pickled run").status == 0
    assert run("train --checkpoint run --resume -o out.w2v").status == 0
    assert len(w2v.load("out.w2v").history) == 2


@pytest.mark.parametrize("flags", ["out.w2v --limit 8", "out.w2v --dtype float16", "out.vec"])
def test_from_a_pickle_to_bare_vectors(run, pickled, flags):
    model, _ = pickled("finished")
    assert run(f"convert --from pickle pickled {flags}").status == 0
    assert "vectors only" in run(f"info {flags.split()[0]}").out
    assert_alike(w2v.Vectors.load(flags.split()[0]).matrix, model.vectors.matrix, 1e-3)


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_the_vectors_of_an_old_pipeline_are_found(run):
    assert run(f"convert --from pickle {DATA / '0.1.0.joblib'} out.w2v").status == 0
    pipeline, _ = w2v.load_old_pickle(DATA / "0.1.0.joblib")
    assert_alike(behaviour(w2v.Vectors.load("out.w2v")), behaviour(pipeline[0].vectors))


@pytest.mark.parametrize(
    ("names", "flags", "message"),
    [
        (["finished", "Word2Vec"], "out", "holds 2 of w2v's models"),
        (["score"], "out", "holds 0 of w2v's models"),
        (["phrases"], "out.vec", "holds phrases"),
        (["untrained"], "out.vec", "not learnt"),
        (["finished"], "out --encoding cp1252", "takes no --encoding"),
        (["finished"], "out --limit 0", "--limit must be"),
        (["finished"], "corpus.txt", "corpus.txt exists"),
        (["vectors"], "model.w2v", "holds a model, not bare vectors"),
        (["stopped"], "model.w2v", "holds a model, not an unfinished checkpoint"),
        (["phrases"], "model.w2v", "holds a model, not phrases"),
    ],
)
def test_pickles_that_cannot_be_converted_so(run, pickled, names, flags, message):
    pickled(*names)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, err = run(f"convert --from pickle pickled {flags}")
    assert (status > 0, message in err) == (True, True), err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
