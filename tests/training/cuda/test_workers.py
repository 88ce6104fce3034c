"""The card under the epoch loop."""

import signal
import sys
import threading

import numpy as np
import pytest

import w2v
from tests.corpora import many_topics, topic_accuracy, two_topics
from tests.training.cuda import emulator
from w2v.analysis import evaluate_similarity
from w2v.cli import main
from w2v.models.model import state_of
from w2v.training.cuda.workers import Transfer

TINY = {"subsampling": 0.02, "embedding_dimension": 10, "epochs": 3, "negative_rate": 1}
TINY |= {"window_size": 2, "stepsize": 0.3}
SENTENCES = two_topics(30)
KINDS = pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])


@pytest.fixture
def small_batches(one_worker, monkeypatch):
    monkeypatch.setattr("w2v.training.cuda.pacing._LONGEST_CHUNK", 20)
    monkeypatch.setattr("w2v.training.cuda.pacing._MOST_WORDS", 60)


@pytest.fixture
def at_fourth_batch(small_batches, monkeypatch):
    def arrange(action):
        actions, send = iter([None, None, None, action]), Transfer.send

        def watched(*arguments):
            if due := next(actions, None):
                due()
            return send(*arguments)

        monkeypatch.setattr(Transfer, "send", watched)

    return arrange


def words_of(model):
    return [(epoch.words_read, epoch.words_trained) for epoch in model.history]


def assert_like_one_thread(model):
    """It draws other negatives, and so gets other weights."""
    on_cpu = type(model)(SENTENCES, **TINY, threads=1).train()
    assert words_of(model) == words_of(on_cpu)
    assert model.history[-1].loss == pytest.approx(on_cpu.history[-1].loss, rel=0.15)


def assert_like_an_unbroken_run(model):
    unbroken = w2v.SkipGram(SENTENCES, **TINY, backend="cuda").train()
    assert words_of(model) == words_of(unbroken)
    np.testing.assert_allclose(model.w0, unbroken.w0, atol=2e-3)
    np.testing.assert_allclose(model.w1, unbroken.w1, atol=2e-3)


@KINDS
@pytest.mark.usefixtures("card_or_emulator", "small_batches")
def test_one_worker_trains_as_one_thread_does(kind, tmp_path):
    seen, model = [], kind(SENTENCES, **TINY, backend="cuda")
    model.train(callback=lambda model, _: seen.append(model.vectors.matrix))
    assert_like_one_thread(model)
    assert not np.allclose(*seen[:2])
    model.save(tmp_path / "model.w2v")
    assert w2v.load(tmp_path / "model.w2v").settings.backend == "cuda"


@pytest.mark.usefixtures("card_or_emulator")
@pytest.mark.parametrize("resumed_on", ["cuda", "blas"])
def test_ctrl_c_leaves_a_checkpoint_that_goes_on(at_fourth_batch, resumed_on, tmp_path):
    def press_ctrl_c():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        threading.Event().wait(0.5)

    at_fourth_batch(press_ctrl_c)
    path, model = tmp_path / "run.w2v", w2v.SkipGram(SENTENCES, **TINY, backend="cuda")
    with pytest.raises(KeyboardInterrupt):
        model.train(checkpoint=path)
    assert 0 < state_of(w2v.load(path)).run.totals.words_read < model.total_words

    resumed = w2v.SkipGram(SENTENCES, **TINY, backend=resumed_on, threads=1).train(checkpoint=path)
    (assert_like_an_unbroken_run if resumed_on == "cuda" else assert_like_one_thread)(resumed)


@pytest.mark.parametrize("loses_weights", [False, True])
def test_a_failure_loses_no_text(emulate, at_fourth_batch, loses_weights):
    def fail(*_, **__):
        raise RuntimeError("the card is gone")

    emulate()
    model = w2v.SkipGram(SENTENCES, **TINY, backend="cuda")
    with pytest.MonkeyPatch.context() as patch:
        at_fourth_batch(
            lambda: patch.setattr(emulator.DeviceArray, "get", fail) if loses_weights else fail()
        )
        with pytest.raises(RuntimeError, match="the card is gone"):
            model.train()
    assert_like_an_unbroken_run(model.train())


@pytest.mark.usefixtures("card_or_emulator", "one_worker")
@pytest.mark.parametrize("freeze", [False, True])
def test_an_update_may_move_to_the_card(freeze):
    more = [["owl", "yak", "red", "owl", "emu"]] * 8
    model = w2v.SkipGram(SENTENCES, **TINY, threads=1).train()
    owl, red, cat = (model.w0[model.word2idx[word]].copy() for word in ("owl", "red", "cat"))
    yak = model.update(more, freeze=freeze, backend="cuda").w0[model.word2idx["yak"]].copy()
    moved = np.linalg.norm(
        model.train().w0[[model.word2idx[word] for word in ("owl", "red", "cat", "yak")]]
        - [owl, red, cat, yak],
        axis=1,
    )
    assert (moved > 0).tolist() == [not freeze, not freeze, False, True]


@pytest.mark.usefixtures("card_or_emulator")
def test_divergence_is_reported():
    with pytest.raises(RuntimeError, match=r"diverged.*`stepsize=1(e\+06|000000\.0)`"):
        w2v.SkipGram(SENTENCES, **TINY | {"stepsize": 1e6}, backend="cuda").train()


@KINDS
@pytest.mark.usefixtures("card")
@pytest.mark.parametrize(
    "settings", [{}, {"subsampling": 0}, {"subsampling": 0, "window_size": 9}], ids=str
)
@pytest.mark.parametrize("size", [50, 5000])
def test_many_workers_learn_as_well_as_one_thread(kind, size, settings):
    ids = many_topics(size, 100_000).ravel()
    corpus = w2v.Corpus.from_ids(ids, np.arange(0, len(ids) + 1, 10))
    model = kind(corpus, **settings, epochs=3, backend="cuda").train()
    on_cpu = kind(corpus, **settings, epochs=3, threads=1).train()
    assert topic_accuracy(model.vectors) == 1
    assert model.history[-1].loss < 1.02 * on_cpu.history[-1].loss


@KINDS
@pytest.mark.usefixtures("card")
def test_a_burst_of_one_line_ruins_nothing(kind, monkeypatch):
    """Its words are rare in the corpus, but in their batch every worker has them."""
    monkeypatch.setattr("w2v.training.cuda.pacing._MOST_WORDS", 1 << 16)
    monkeypatch.setattr("w2v.training.epochs._SHORTEST_STRETCH", 1 << 16)
    lines = many_topics(5000, 1_000_000)
    lines[500_000:520_000] = np.arange(5000, 5010)
    corpus = w2v.Corpus.from_ids(lines.ravel(), np.arange(0, lines.size + 1, 10))
    model = kind(corpus, subsampling=0, backend="cuda").train()
    assert np.abs(model.w0).max() < 2 * np.abs(kind(corpus, subsampling=0).train().w0).max()


@pytest.mark.usefixtures("card")
def test_quality_on_real_text(million_words, real_data):
    vectors = w2v.SkipGram(million_words, backend="cuda").train().vectors
    assert evaluate_similarity(vectors, real_data / "similarity" / "men.txt").spearman > 0.57


def test_a_checkpoint_moves_to_the_backend_that_is_named(emulate, monkeypatch, tmp_path, capsys):
    def resume(flags):
        with pytest.raises(SystemExit) as exit:
            main(["train", "--resume", "--checkpoint", str(path), "-o", f"{path}.vec", *flags])
        return exit.value.code, "".join(capsys.readouterr())

    emulate()
    path = tmp_path / "run.w2v"
    w2v.SkipGram(SENTENCES, **TINY, backend="cuda").train(
        checkpoint=path, callback=lambda *_: False
    )
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(ModuleNotFoundError):
        w2v.load(path).train()
    model = w2v.load(path).train(backend="blas", threads=1)
    assert_like_one_thread(model)

    assert "fused" in resume(["--backend", "fused"])[1]
    assert w2v.load(path).settings.backend == "fused"
    w2v.SkipGram(SENTENCES, **TINY).train(checkpoint=path, callback=lambda *_: False)
    status, message = resume(["--backend", "cuda"])
    assert (status, "need CuPy" in message) == (1, True)
