"""Which precision trains, and that a change of it loses nothing."""

from dataclasses import replace

import numpy as np
import pytest

import w2v
from tests.corpora import many_topics, topic_accuracy
from tests.training.rig import bits, make_job, stop_after_one, train_with_pauses
from w2v._core.train import ONE, kernels
from w2v.training import fixed_point, staleness
from w2v.training.job import KERNEL_VARIABLE
from w2v.training.parallel import reproducible

pytestmark = pytest.mark.filterwarnings("ignore:(the vectors have not come|training barely moved)")

SENTENCES = many_topics(200, 3000)
PLAIN = {"embedding_dimension": 16, "subsampling": None, "epochs": 3, "threads": 1}
KINDS = pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])


def is_fixed(model):
    """As its last epoch says, and as its weights bear out."""
    assert model.history[-1].precision == ("float32" if (model.w1 * ONE % 1).any() else "int16")
    return model.history[-1].precision == "int16"


@pytest.fixture
def low_limit(monkeypatch):
    """Weights pass it in the first epoch."""
    monkeypatch.setattr(fixed_point, "_NEAR_FULL", ONE // 2)


@KINDS
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, True),
        ({"loss": "hierarchical"}, True),
        ({"subwords": (2, 3)}, True),
        ({"threads": 3}, True),
        ({"precision": "float32"}, False),
        ({"stepsize": 0.001}, False),
        ({"stepsize": 0.001, "precision": "int16"}, True),
        ({"negative_rate": 101, "epochs": 1}, False),
        ({"backend": "blas"}, False),
        ({"loss": "softmax", "epochs": 1}, False),
        ({"embedding_dimension": 2049, "epochs": 1}, False),
    ],
    ids=str,
)
def test_the_choice(kind, settings, expected):
    model = kind(SENTENCES.astype(str).tolist(), **PLAIN | settings).train()
    assert is_fixed(model) == expected
    assert model.w0.dtype == model.w1.dtype == model.vectors.matrix.dtype == np.float32


@pytest.mark.parametrize(("context", "widest"), [("window", 512), ("left", 1024), ("right", 1024)])
def test_a_mean_may_have_1024_words_on_the_sides_that_it_uses(context, widest):
    line = [SENTENCES.ravel()[:1500]]
    settings = PLAIN | {"precision": "int16", "context": context, "epochs": 1, "min_count": 1}
    assert is_fixed(w2v.CBOW(line, **settings, window_size=widest).train())
    with pytest.raises(ValueError, match="contexts of over 1,024 words"):
        w2v.CBOW(line, **settings, window_size=widest + 1).train()


def test_given_vectors_and_updates_train_in_floats():
    model = w2v.SkipGram(SENTENCES, **PLAIN).train()
    assert not is_fixed(w2v.SkipGram(SENTENCES, **PLAIN, initial_vectors=model.vectors).train())
    assert not is_fixed(model.update(SENTENCES).train())
    assert is_fixed(model.update(SENTENCES, precision="int16").train())


@KINDS
def test_it_learns_as_floats_do(kind):
    fixed, floats = (kind(SENTENCES, **PLAIN, precision=p).train() for p in ("int16", "float32"))
    assert topic_accuracy(fixed.vectors) == 1
    assert fixed.history[-1].loss == pytest.approx(floats.history[-1].loss, rel=2e-3)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"backend": "blas"}, "backend='blas'"),
        ({"loss": "softmax"}, "loss='softmax'"),
        ({"embedding_dimension": 2049}, "over 2,048 dimensions"),
        ({"embedding_dimension": 513, "subwords": (3, 6)}, "`subwords` in over 512 dimensions"),
    ],
)
def test_what_cannot_be_forced_is_refused_before_reading(settings, cause):
    with pytest.raises(ValueError, match=f"int16.*{cause}.*precision='auto'"):
        w2v.SkipGram("no-such-file.txt", precision="int16", **settings)


def test_forcing_it_keeps_frozen_vectors_and_refuses_those_that_it_cannot_hold():
    given = np.random.default_rng(0).normal(size=(100, 16)).astype(np.float32)
    settings = PLAIN | {"precision": "int16", "freeze": True}
    model = w2v.SkipGram(SENTENCES, **settings, initial_vectors=w2v.Vectors(range(100), given))
    assert is_fixed(model.train())
    assert (model.vectors.subset(range(100)).matrix == given).all()

    for scale, size in (100, "larger"), (1e-5, "smaller"):
        vectors = w2v.Vectors(range(200), scale * np.resize(given, (200, 16)))
        with pytest.raises(ValueError, match=f"to 16 in size, and this model's are {size}"):
            w2v.SkipGram(SENTENCES, **PLAIN, precision="int16", initial_vectors=vectors).train()


def test_a_forced_run_that_reaches_the_limit_warns_once_and_can_be_resumed():
    pairs = [[0, 1]] * 10_000 + [[2, 3]] * 10_000
    settings = PLAIN | {"embedding_dimension": 1, "stepsize": 0.2, "epochs": 30}
    start = w2v.Vectors(range(4), [[15.4], [15.4], [-15.4], [-15.4]])
    unbroken, resumed = (
        w2v.SkipGram(pairs, **settings, initial_vectors=start, precision="int16") for _ in range(2)
    )
    with pytest.warns(UserWarning, match="limit of 16-bit training.*float32") as warned:
        unbroken.train()
    assert len(warned) == 1
    with pytest.warns(UserWarning, match="limit of 16-bit training"):
        [resumed.train(callback=stop_after_one) for _ in range(30)]
    assert bits(resumed) == bits(unbroken)


@pytest.mark.filterwarnings("ignore:some weights reached the limit")
def test_a_forced_run_that_diverges_names_its_true_largest_weight():
    with pytest.raises(RuntimeError, match=r"diverged.*largest weight 16\)"):
        w2v.CBOW(SENTENCES, **PLAIN, stepsize=3, precision="int16").train()


def test_each_epoch_starts_with_a_check(low_limit, monkeypatch):
    monkeypatch.setattr(fixed_point, "_WORDS_BETWEEN_CHECKS", 10**6)
    history = w2v.SkipGram(SENTENCES, **PLAIN).train().history
    assert [epoch.precision for epoch in history] == ["int16", "float32", "float32"]


@KINDS
@pytest.mark.usefixtures("low_limit")
@pytest.mark.parametrize("threads", [1, 3])
def test_floats_take_over_in_mid_run_and_lose_no_text(kind, threads):
    model, floats = (
        kind(SENTENCES, **PLAIN | {"threads": threads}, precision=p).train()
        for p in ("auto", "float32")
    )
    assert not is_fixed(model)
    assert bits(model) != bits(floats)
    assert [e.words_trained for e in model.history] == [e.words_trained for e in floats.history]
    assert model.history[-1].loss == pytest.approx(floats.history[-1].loss, rel=0.01)


@pytest.mark.parametrize("switches", [False, True])
@pytest.mark.parametrize("on_replicas", [False, True])
def test_a_run_has_the_same_bits_however_it_is_stopped(
    switches, on_replicas, request, monkeypatch, tmp_path
):
    monkeypatch.setattr(fixed_point, "_WORDS_BETWEEN_CHECKS", 8)
    monkeypatch.setattr(reproducible, "_FEWEST_WORDS", 0)
    monkeypatch.setattr(staleness, "_MOST_SCALED", 1)
    if switches:
        request.getfixturevalue("low_limit")
    corpus, path = w2v.Corpus(many_topics(3000, 10_000)), tmp_path / "run"
    settings = PLAIN | ({"reproducible": True, "threads": 2} if on_replicas else {})
    unbroken, paused, resumed = (w2v.SkipGram(corpus, **settings) for _ in range(3))
    assert is_fixed(unbroken.train()) != switches

    assert train_with_pauses(paused, tmp_path / "often")
    for _ in range(3):
        resumed.train(checkpoint=path, callback=stop_after_one)
        resumed = w2v.load(path)
    assert bits(paused) == bits(resumed) == bits(unbroken)


def test_an_interrupt_between_epochs_leaves_the_weights_up_to_date(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model = w2v.SkipGram(SENTENCES, **PLAIN)
    with monkeypatch.context() as patch:
        patch.setattr("w2v.training.checks.divergence", interrupt)
        with pytest.raises(KeyboardInterrupt):
            model.train()
    assert bits(model) == bits(w2v.SkipGram(SENTENCES, **PLAIN).train(callback=stop_after_one))
    assert bits(model.train()) == bits(w2v.SkipGram(SENTENCES, **PLAIN).train())


def test_a_stopped_run_may_go_on_at_another_precision():
    model = w2v.SkipGram(SENTENCES, **PLAIN).train(callback=stop_after_one)
    assert is_fixed(model)
    assert not is_fixed(model.train(precision="float32"))


@KINDS
@pytest.mark.parametrize(
    "settings",
    [{}, {"loss": "hierarchical"}, {"subwords": (2, 3)}, {"reproducible": True}],
    ids=str,
)
def test_every_kernel_gives_the_same_bits(kind, settings, monkeypatch):
    monkeypatch.setattr(reproducible, "_FEWEST_WORDS", 0)
    monkeypatch.setattr(staleness, "_MOST_SCALED", 1)
    found = []
    for kernel in kernels():
        monkeypatch.setenv(KERNEL_VARIABLE, kernel)
        model = kind(SENTENCES.astype(str).tolist(), **PLAIN | settings).train()
        found.append([*bits(model), model.vectors.matrix.tobytes()])
    assert is_fixed(model)
    assert all(each == found[0] for each in found)


@pytest.mark.parametrize(
    ("count", "stepsize", "changes", "suits"),
    [
        (4, 0.2, {}, True),
        (3, 0.2, {}, False),
        (4, 0.21, {}, False),
        (4, 0.2, {"summed": True}, False),
        (4, 0.2, {"lock_factors": np.ones(9, np.float32)}, False),
    ],
)
def test_short_texts_high_steps_sums_and_locks_train_in_floats(count, stepsize, changes, suits):
    job = replace(make_job([count] * 9, "cbow", stepsize=stepsize), **changes)
    assert fixed_point.suits_fixed_point(job) == suits
