"""Stopping, going on, and runs that must not pass for a success."""

import signal
import threading

import numpy as np
import pytest

import w2v
from tests.corpora import two_topics

PLAIN = {"subsampling": None, "embedding_dimension": 10, "epochs": 3}
SENTENCES = two_topics(4000)


@pytest.fixture
def at_third_chunk(before_each_chunk):
    """Have a worker call a function, once."""

    def arrange(action):
        actions = iter([None, None, action])
        before_each_chunk(lambda _: (due := next(actions, None)) and due())

    return arrange


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_ends_the_threads_and_train_goes_on(at_third_chunk, threads):
    uninterrupted = w2v.SkipGram(SENTENCES, **PLAIN, threads=1).train()
    interrupted = threading.Event()

    def on_ctrl_c(*_):
        interrupted.set()
        raise KeyboardInterrupt

    def press_ctrl_c():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        interrupted.wait(30)

    at_third_chunk(press_ctrl_c)
    model = w2v.SkipGram(SENTENCES, **PLAIN, threads=threads)
    before, usual = threading.active_count(), signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.train()
    finally:
        signal.signal(signal.SIGINT, usual)
    assert threading.active_count() == before
    assert model.history == []

    assert [epoch.words_trained for epoch in model.train().history] == [40_000] * 3
    if threads == 1:
        np.testing.assert_array_equal(model.w0, uninterrupted.w0)


def test_an_error_in_a_worker_reaches_the_caller(at_third_chunk):
    def fail():
        raise MemoryError("no room")

    at_third_chunk(fail)
    before = threading.active_count()
    with pytest.raises(MemoryError, match="no room"):
        w2v.SkipGram(SENTENCES, **PLAIN, threads=3).train()
    assert threading.active_count() == before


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


@pytest.mark.parametrize("stepsize", [50, 1_000_000])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_divergence_names_the_learning_rate(backend, loss, stepsize, tmp_path):
    model = w2v.SkipGram(SENTENCES[:200], **PLAIN, loss=loss, backend=backend, stepsize=stepsize)
    for use in model.train, model.train, lambda: model.vectors, lambda: model.save(tmp_path / "m"):
        with pytest.raises(RuntimeError, match=r"diverged.*learning rate `stepsize="):
            use()


def test_divergence_names_initial_vectors_only_if_there_are_some():
    with pytest.raises(RuntimeError, match=r"with a lower one$"):
        w2v.SkipGram(SENTENCES[:200], **PLAIN, stepsize=50).train()
    vectors = w2v.SkipGram(SENTENCES[:200], **PLAIN).train().vectors
    large = w2v.Vectors(vectors.keys, 1000 * vectors.matrix)
    with pytest.raises(RuntimeError, match=r"diverged.*scale `initial_vectors` down"):
        w2v.SkipGram(SENTENCES[:200], **PLAIN, initial_vectors=large).train()


@pytest.mark.parametrize(
    ("lines", "reason"), [(["a a a"] * 5, "the one word 'a'"), (["a", "b"] * 5, "no sentence")]
)
def test_a_corpus_with_nothing_to_learn(lines, reason):
    with pytest.raises(ValueError, match=f"nothing to learn: .*{reason}"):
        w2v.SkipGram(lines).train()


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"subsampling": 1e-4}, "pass `subsampling=0`"),
        ({"subsampling": 0, "stepsize": 1e-9}, "raise .* `stepsize`"),
    ],
)
def test_a_run_that_learns_next_to_nothing_warns(settings, remedy):
    with pytest.warns(UserWarning, match=f"mostly random; {remedy}"):
        w2v.SkipGram(two_topics(50, length=8), **settings).train()


def test_an_epoch_with_no_window_has_no_loss(tmp_path):
    with pytest.warns(UserWarning, match="mostly random"):
        model = w2v.SkipGram(["a b"] * 5, subsampling=1e-9, epochs=1).train()
    model.save(tmp_path / "model")
    assert np.isnan([model.history[0].loss, w2v.load(tmp_path / "model").history[0].loss]).all()


def test_vectors_before_training_are_refused(tmp_path):
    with pytest.raises(RuntimeError, match=r"call train\(\) first"):
        w2v.SkipGram(["a b"] * 5).save(tmp_path / "model")


def test_words_with_no_neighbour_are_reported_and_are_not_synonyms():
    model = w2v.SkipGram([*SENTENCES, *[["apple"], ["violin"]] * 50], subsampling=None, epochs=1)
    with pytest.warns(UserWarning, match="2 of 18 words, such as 'apple', never share a line"):
        model.train()
    assert abs(model.similarity("apple", "violin")) < 0.4


def test_exact_softmax_refuses_a_large_vocabulary():
    with pytest.raises(ValueError, match=r"limited to 20,000 words.*hierarchical"):
        w2v.SkipGram([range(20_001)], min_count=1, loss="softmax")


def test_the_progress_bar_is_drawn_only_on_request_or_on_a_terminal(capsys):
    w2v.SkipGram(SENTENCES, **PLAIN).train()
    assert capsys.readouterr() == ("", "")
    w2v.SkipGram(SENTENCES, **PLAIN).train(progress=True)
    out, err = capsys.readouterr()
    assert out == ""
    assert all(part in err for part in ("Epoch 3/3", "100%", "words/s", "loss", "left"))
