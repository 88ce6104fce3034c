"""Models beside each other, and in other processes."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import w2v
from tests.corpora import many_topics, topic_accuracy

PLAIN = {"subsampling": None, "embedding_dimension": 16, "epochs": 3}
SENTENCES = many_topics(200, 3000)


def test_two_models_train_at_once_as_each_would_alone():
    def models():
        corpus = w2v.Corpus(SENTENCES)
        hierarchical = w2v.CBOW(corpus, **PLAIN, loss="hierarchical", threads=1)
        return w2v.SkipGram(corpus, **PLAIN, threads=1), hierarchical

    in_step = threading.Barrier(2, timeout=60)
    with ThreadPoolExecutor(2) as pool:
        together = pool.map(lambda each: each.train(callback=lambda *_: in_step.wait()), models())
    for model, alone in zip(together, models(), strict=True):
        np.testing.assert_array_equal(model.w0, alone.train().w0)


def finish(model):
    return topic_accuracy(model.train().vectors), len(model.history)


@pytest.mark.filterwarnings("ignore:.*multi-threaded, use of fork")  # BLAS has threads
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_child_process_goes_on_with_a_model(method):
    model = w2v.SkipGram(SENTENCES, **PLAIN, threads=2).train(callback=lambda *_: False)
    before = model.w0.copy()
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert pool.submit(finish, model).result(timeout=120) == (1, 3)
    np.testing.assert_array_equal(model.w0, before)


@pytest.mark.filterwarnings("ignore:.*multi-threaded, use of fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_trains_its_own_copy_of_an_inherited_model():
    model = w2v.SkipGram(SENTENCES, **PLAIN, threads=2).train(callback=lambda *_: False)
    before, context = model.w0.copy(), multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(finish(model)))
    child.start()
    assert results.get(timeout=120) == (1, 3)
    child.join()
    np.testing.assert_array_equal(model.w0, before)
