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
from w2v.models.word2vec import state_of
from w2v.training.cuda.workers import Transfer

# With one word of context and one negative, the card's step is the BLAS loop's.
TINY = {"context": "left", "window_size": 1, "negative_rate": 1}
TINY |= {"subsampling": 0.02, "embedding_dimension": 10, "epochs": 4, "stepsize": 0.3}
SENTENCES = two_topics(30)
KINDS = pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])


@pytest.fixture
def small_batches(one_worker, monkeypatch):
    monkeypatch.setattr("w2v.training.cuda.workers._LONGEST_CHUNK", 10)
    monkeypatch.setattr("w2v.training.cuda.workers._MOST_WORDS", 40)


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


def assert_same_run(model, on_cpu):
    """To within what the CPU's table of the sigmoid explains."""
    assert len(model.history) == len(on_cpu.history)
    for ours, theirs in zip(model.history, on_cpu.history, strict=True):
        assert (ours.words_read, ours.words_trained) == (theirs.words_read, theirs.words_trained)
        assert ours.loss == pytest.approx(theirs.loss, rel=1e-3)
    np.testing.assert_allclose(model.w0, on_cpu.w0, atol=1e-3)
    np.testing.assert_allclose(model.w1, on_cpu.w1, atol=1e-3)


@KINDS
@pytest.mark.usefixtures("card_or_emulator", "small_batches")
def test_one_worker_trains_as_one_thread_does(kind, tmp_path):
    seen, model = [], kind(SENTENCES, **TINY, backend="cuda")
    model.train(callback=lambda model, _: seen.append(model.vectors.matrix))
    assert_same_run(model, kind(SENTENCES, **TINY, backend="blas", threads=1).train())
    assert not np.allclose(*seen)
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
    assert_same_run(resumed, w2v.SkipGram(SENTENCES, **TINY, backend="blas", threads=1).train())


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
    assert_same_run(
        model.train(), w2v.SkipGram(SENTENCES, **TINY, backend="blas", threads=1).train()
    )


@pytest.mark.usefixtures("card_or_emulator", "one_worker")
@pytest.mark.parametrize("freeze", [False, True])
def test_an_update_may_move_to_the_card(freeze):
    more = [["owl", "yak", "red", "owl", "emu"]] * 8
    models = [w2v.SkipGram(SENTENCES, **TINY, backend="blas", threads=1).train() for _ in range(2)]
    before = models[0].vectors["owl"]
    for model, backend in zip(models, ["cuda", "blas"], strict=True):
        model.update(more, freeze=freeze, backend=backend, stepsize=0.01).train()
    assert_same_run(*models)
    assert np.array_equal(models[0].vectors["owl"], before) == freeze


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
    assert_same_run(model, w2v.SkipGram(SENTENCES, **TINY, backend="blas", threads=1).train())

    assert "fused" in resume(["--backend", "fused"])[1]
    assert w2v.load(path).settings.backend == "fused"
    w2v.SkipGram(SENTENCES, **TINY).train(checkpoint=path, callback=lambda *_: False)
    status, message = resume(["--backend", "cuda"])
    assert (status, "need CuPy" in message) == (1, True)
