"""`save`, `load` and pickles."""

import io
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import w2v
import w2v.compat.gensim as ours
from tests.compat.gensim.rig import SMALL, TOPICS, go_on
from w2v.compat.gensim import FastText, KeyedVectors, Word2Vec


@pytest.mark.parametrize(("name", "mmap"), [("model", None), ("model", "r"), ("model.gz", None)])
def test_a_saved_model_trains_on_as_the_original_does(trained, name, mmap):
    trained.comment = {"tags": ("a", 1.5, float("inf"), {2})}
    trained.wv.set_vecattr("cat", "note", "purrs")
    trained.save(name)
    loaded = Word2Vec.load(name, mmap=mmap)
    assert (type(loaded), loaded.comment) == (type(trained), trained.comment)
    assert (loaded.history, loaded.wv.get_vecattr("cat", "note")) == (trained.history, "purrs")
    assert loaded.wv.vectors.flags.writeable == (mmap is None)
    np.testing.assert_array_equal(go_on(loaded), go_on(trained))


def test_the_native_readers_open_a_saved_model(trained):
    trained.save("model")
    vectors = w2v.Vectors.load("model")
    np.testing.assert_array_equal(vectors.matrix, trained.wv.vectors)
    assert vectors.counts.sum() == 6000
    if isinstance(trained, FastText):
        np.testing.assert_allclose(vectors["cats"], trained.wv["cats"], atol=1e-6)


def test_a_file_of_version_4_opens():
    model = Word2Vec.load(Path(__file__).parents[2] / "data" / "version-4.w2v")
    assert (str(model), model.hs, model.wv.bucket) == (
        "FastText<vocab=16, vector_size=4, alpha=0.025>",
        1,
        50,
    )
    assert model.wv.similarity("cats", "dog") == pytest.approx(0.6210176)
    assert model.score([["cat", "dog"]]) > model.score([["cat", "red"]])
    assert go_on(model).shape == (17, 4)
    phrases = ours.Phrases.load(Path(__file__).parents[2] / "data" / "version-4-phrases.w2v")
    assert phrases[["bank", "of", "england"]] == ["bank_of_england"]


def test_subclasses_handles_and_attributes_that_are_not_data():
    class Mine(KeyedVectors):
        pass

    table, file = Mine(2, dtype=np.float64), io.BytesIO()
    table[[5, 7]], table.label, table.big, table.hook = np.eye(2) / 3, "mine", 1, print
    with pytest.warns(UserWarning, match="`hook` is not saved"):
        table.save(file, ignore=["big"])
    Path("table").write_bytes(file.getvalue())
    loaded = Mine.load("table")
    assert (type(loaded), loaded.label, loaded.big, loaded[7][1]) == (Mine, "mine", None, 1 / 3)


def test_aliases_and_removed_keys_are_saved(tables):
    table = tables[0]
    table.key_to_index["alias"] = table.key_to_index.pop("w1")
    table.save("table")
    assert KeyedVectors.load("table").key_to_index == table.key_to_index


def test_a_matrix_that_does_not_fit_is_not_written(tables):
    tables[0].vectors = tables[0].vectors[:, :4]
    for save in tables[0].save, tables[0].save_word2vec_format:
        with pytest.raises(ValueError, match="`vector_size` is 6"):
            save("out")


@pytest.mark.unix
def test_a_damaged_file_is_refused():
    FastText(TOPICS, bucket=300, **SMALL).save("model")
    data = Path("model").read_bytes()
    for old, new in (b"FastTextKeyed", b"SlowTextKeyed"), (b'window\\": 5', b'window\\": 0'):
        assert old in data
        Path("damaged").write_bytes(data.replace(old, new))
        with pytest.raises(ValueError, match="damaged"):
            FastText.load("damaged")


@pytest.mark.parametrize("load", [Word2Vec.load, KeyedVectors.load, w2v.Vectors.load, w2v.load])
def test_a_pickle_is_refused_with_the_command_that_reads_it(load):
    with pytest.raises(ValueError, match="w2v convert --from gensim"):
        load(datapath("model-from-gensim-3.8.0.w2v"))


def test_a_file_of_version_4_lacks_no_attribute():
    old = FastText.load(Path(__file__).parents[2] / "data" / "version-4.w2v")
    new = FastText(TOPICS, hs=1, negative=old.negative, bucket=50, **SMALL)
    for ancient, fresh in (old, new), (old.wv, new.wv):
        assert fresh.__getstate__().keys() <= vars(ancient).keys()
    old.save("anew")
    assert FastText.load("anew").history == old.history != []


def test_a_pickle_holds_no_cache_and_names_only_gensims_classes(trained):
    trained.wv.add_vector("emu", np.ones(12))
    nearest = trained.wv.most_similar("cat")
    data = pickle.dumps(trained, 2)
    modules = set(re.findall(rb"c(w2v[\w.]*)\n", data))
    assert {module.rpartition(b".")[0] for module in modules} == {b"w2v.compat.gensim.models"}
    assert not re.search(rb"_spare|_views|_norm_cache|_tree", data)
    copy = pickle.loads(data)
    assert (copy.wv.most_similar("cat"), copy.history) == (nearest, trained.history)


class Bundle(ours.utils.SaveLoad):
    pass


def test_a_scripts_own_class_holds_models_with_their_own_keys(trained, tables):
    bundle, numbered = Bundle(), KeyedVectors(1)
    numbered[[7, 9]] = [[1], [2]]
    bundle.model, bundle.tables, bundle.inner = trained, [tables[0], numbered], Bundle()
    with pytest.warns(UserWarning, match="`inner` is not saved"):
        bundle.save("bundle")
    loaded = Bundle.load("bundle", mmap="r")
    assert (type(loaded), loaded.tables[1][9]) == (Bundle, 2)
    assert loaded.tables[0].most_similar("w1") == tables[0].most_similar("w1")
    np.testing.assert_array_equal(go_on(loaded.model), go_on(trained))
    with pytest.raises(ValueError, match="bundle"):
        w2v.Vectors.load("bundle")


def test_the_base_class_opens_any_saved_object(trained):
    trained.save("model")
    assert type(ours.utils.SaveLoad.load("model")) is type(trained)
