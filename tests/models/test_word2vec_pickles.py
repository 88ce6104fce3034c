"""Pickles and copies of models, and models in other processes."""

import copy
import multiprocessing
import pickle
import pickletools
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.corpora import many_topics, topic_accuracy, two_topics
from tests.training.rig import bits, stop_after_one

PLAIN = {"subsampling": None, "embedding_dimension": 16, "epochs": 3}
SENTENCES = many_topics(200, 3000)
WORDS, MORE = two_topics(200), [["cat", "dog", "yak"]] * 50
ALONE = PLAIN | {"threads": 1}


class Mine(w2v.CBOW):
    def __init__(self, label):
        super().__init__(WORDS, **ALONE)
        self.label = label


def pickled(model):
    return pickle.loads(pickle.dumps(model))


def trained(**settings):
    return w2v.SkipGram(WORDS, **ALONE, **settings).train()


def started(model):
    return model.train(callback=stop_after_one)


def with_phrases():
    return w2v.CBOW(
        WORDS, **ALONE, phrases=w2v.Phrases([["cat", "dog"], ["a", "b"]] * 99, threshold=0.01)
    )


UNFINISHED = {
    "untrained": lambda: w2v.CBOW(WORDS, **ALONE),
    "started": lambda: started(w2v.SkipGram(WORDS, **ALONE)),
    "hierarchical": lambda: started(w2v.CBOW(WORDS, **ALONE, loss="hierarchical")),
    "subwords": lambda: started(w2v.SkipGram(WORDS, **ALONE, subwords=(2, 3))),
    "phrases": with_phrases,
    "frozen vectors": lambda: w2v.CBOW(
        WORDS + MORE, **ALONE, initial_vectors=trained().vectors, freeze=True
    ),
    "update": lambda: started(trained().update(MORE)),
    "frozen update": lambda: trained().update(MORE, freeze=True),
    "frozen update of subwords": lambda: started(
        trained(subwords=(2, 3)).update(MORE, freeze=True)
    ),
}


def assert_same(model, other):
    for member in "__class__", "settings", "word2count", "idx2word", "words_matched":
        assert getattr(model, member) == getattr(other, member)
    assert [e.loss for e in model.history] == [e.loss for e in other.history]
    assert bits(model) == bits(other)


@pytest.mark.parametrize("duplicate", [pickled, copy.deepcopy])
@pytest.mark.parametrize("name", UNFINISHED)
def test_an_unfinished_model_goes_on_to_the_same_bits(name, duplicate):
    model = UNFINISHED[name]()
    other, before = duplicate(model), bits(model)
    assert_same(model, other)
    other.train()
    assert bits(model) == before != bits(other)
    assert_same(model.train(), other)
    np.testing.assert_array_equal(model.vectors.matrix, other.vectors.matrix)


@pytest.mark.parametrize("duplicate", [pickled, copy.deepcopy])
@pytest.mark.parametrize("settings", [{}, {"subwords": (2, 3)}], ids=str)
def test_a_finished_model_comes_back_whole_and_may_be_updated(settings, duplicate):
    model = trained(**settings)
    other = duplicate(model)
    assert other.history == model.history
    np.testing.assert_array_equal(model.vectors.matrix, other.vectors.matrix)
    with pytest.raises(RuntimeError, match="nothing left to train"):
        other.train()
    assert_same(model.update(MORE).train(), other.update(MORE).train())


def test_a_loaded_model_keeps_the_vectors_of_its_file(tmp_path):
    data = (Path(__file__).parents[1] / "data" / "version-1.w2v").read_bytes()
    (path := tmp_path / "model").write_bytes(data)
    first = w2v.load(path).vectors.matrix[0, 0]
    path.write_bytes(data.replace(first.tobytes(), np.float32(7).tobytes()))
    assert pickled(w2v.load(path)).vectors.matrix[0, 0] == 7


def test_a_loaded_checkpoint_takes_its_corpus_along(tmp_path):
    model = w2v.CBOW(WORDS, **ALONE).train(checkpoint=tmp_path / "run", callback=stop_after_one)
    data = pickle.dumps(w2v.load(tmp_path / "run"))
    (tmp_path / "run.checkpoint-corpus").unlink()
    assert_same(pickle.loads(data).train(), model.train())


def test_random_or_ruined_weights_do_not_become_vectors_by_way_of_a_pickle():
    model = w2v.SkipGram(WORDS, **ALONE, stepsize=50)
    with pytest.raises(RuntimeError, match=r"call train\(\) first"):
        _ = pickled(model).vectors
    for use in model.train, lambda: pickle.dumps(model):
        with pytest.raises(RuntimeError, match="diverged"):
            use()


@pytest.mark.parametrize("duplicate", [pickled, copy.deepcopy])
def test_a_subclass_keeps_its_class_and_its_attributes(duplicate):
    model = started(Mine(["label"]))
    other = duplicate(model)
    assert other.label == ["label"]
    assert other.label is not model.label
    assert_same(model.train(), other.train())


@pytest.mark.parametrize("name", ["untrained", "phrases", "frozen update of subwords"])
def test_a_pickle_names_no_module_but_one(name):
    model = UNFINISHED[name]()
    for data in pickle.dumps(model, 3), pickle.dumps(model.train(), 3):
        named = [text for code, text, _ in pickletools.genops(data) if "GLOBAL" in code.name]
        assert named == ["w2v._support.pickling restore"]
        assert f"w2v:{type(model).__name__}".encode() in data


def finish(model):
    return topic_accuracy(model.train().vectors), len(model.history)


@pytest.mark.filterwarnings("ignore:.*multi-threaded, use of fork")  # BLAS has threads
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_child_process_goes_on_with_a_model(method):
    model = w2v.SkipGram(SENTENCES, **PLAIN, threads=2).train(callback=stop_after_one)
    before = model.w0.copy()
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert pool.submit(finish, model).result(timeout=120) == (1, 3)
    np.testing.assert_array_equal(model.w0, before)


@pytest.mark.filterwarnings("ignore:training barely moved", "ignore:the vectors have not")
def test_a_shallow_copy_keeps_a_custom_tokenizer():
    model = w2v.SkipGram(["a+b+c"] * 500, tokenizer=lambda line: line.split("+")).train()
    for vectors in copy.copy(model).vectors, copy.copy(model.vectors):
        assert vectors.tokenize("x y+z") == ["x y", "z"]


@pytest.mark.filterwarnings("ignore:.*multi-threaded, use of fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_trains_its_own_copy_of_an_inherited_model():
    model = w2v.SkipGram(SENTENCES, **PLAIN, threads=2).train(callback=stop_after_one)
    before, context = model.w0.copy(), multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(finish(model)))
    child.start()
    assert results.get(timeout=120) == (1, 3)
    child.join()
    np.testing.assert_array_equal(model.w0, before)
