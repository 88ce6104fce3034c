"""What each loss says of itself, against what training does."""

import math

import numpy as np
import pytest
from scipy.special import expit

import w2v
from tests.training.rig import make_job
from w2v.models.model import state_of
from w2v.training.losses import LOSSES

PLAIN = {"subsampling": None, "min_count": 1, "embedding_dimension": 10}


def test_word_distribution_is_the_chance_of_a_negative():
    model = w2v.SkipGram([["a"] * 16 + ["b"]], min_count=1)
    assert dict(model.word_distribution) == pytest.approx({"a": 8 / 9, "b": 1 / 9})


@pytest.mark.parametrize(
    ("loss", "nats"), [("hierarchical", 2 * math.log(2)), ("softmax", math.log(4))]
)
@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.filterwarnings("ignore:training barely moved")
def test_each_epoch_has_its_own_loss_in_nats_per_prediction(backend, kind, loss, nats):
    """With a step too small to learn anything, each of four words keeps a chance of a quarter."""
    model = kind(["a b c d"] * 50, **PLAIN, loss=loss, backend=backend, epochs=3, stepsize=1e-9)
    assert [epoch.loss for epoch in model.train().history] == pytest.approx([nats] * 3, rel=1e-3)


def test_exact_softmax_refuses_a_large_vocabulary():
    with pytest.raises(ValueError, match=r"limited to 20,000 words.*hierarchical"):
        w2v.SkipGram([range(20_001)], min_count=1, loss="softmax")


def trained_tiles(loss, kind, size=60):
    """A job on 20,000 words that come by Zipf's law, and the tiles of one epoch of it."""
    chances = 1 / np.arange(1, size + 1)
    line = np.random.default_rng(0).choice(size, (1, 20_000), p=chances / chances.sum())
    job = state_of(kind(line, **PLAIN, loss=loss, window_size=2, stepsize=0.025)).job()
    plan = job.windows().plan(0, 20_000, seed=0, words_before=0, first_step=0.025, step_fall=0)
    return job, job.trainers()[0].tiles(plan)


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
def test_updates_and_rows_met_are_those_of_training(loss, kind):
    job, tiles = trained_tiles(loss, kind)
    inputs, outputs = np.zeros((2, job.size))
    for tile in tiles:
        cells = np.abs(tile.output_weights)  # (output rows, predictions)
        np.add.at(outputs, tile.outputs, cells.sum(axis=1))
        each = tile.input_weights @ cells.sum(axis=0) if job.cbow else cells.sum(axis=0)
        np.add.at(inputs, tile.inputs, each)

    for counted, expected in zip((inputs, outputs), job.updates(), strict=True):
        # A negative that is the centre is skipped, and a word's neighbours are a sample.
        assert np.abs(counted / 20_000 - expected).sum() < 0.06 * expected.sum()
    predictions = 20_000 * (1 if job.cbow else 3)
    assert 0.75 < outputs.sum() / predictions / job.losses[0].rows_met <= 1


def test_exact_softmax_meets_every_row_and_pushes_as_much_as_it_pulls():
    job, tiles = trained_tiles("softmax", w2v.CBOW)
    [loss], pulls = job.losses, np.zeros(job.size)
    for tile in tiles:
        assert len(tile.outputs) == loss.rows_met == 60
        pulls[tile.output_weights[:, 0].argmax()] += 1
    np.testing.assert_allclose(loss.updates(job.centres), 2 * pulls / 20_000)


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.filterwarnings("ignore:training barely moved")
def test_at_chance_is_a_little_above_the_loss_of_a_model_that_knows_nothing(kind, loss):
    model = kind(np.arange(2000)[None] % 200, **PLAIN, loss=loss, epochs=1, stepsize=1e-9)
    bound = state_of(model).job().losses[0].at_chance
    assert 0.87 * bound < model.train().history[0].loss < 1.001 * bound


@pytest.mark.parametrize("negatives", [1, 5, 20])
def test_the_slope_is_the_sigmoids_where_every_pair_scores_alike(negatives):
    score, slope = -math.log(negatives), make_job([9, 9], negative_rate=negatives).losses[0].slope
    assert expit(-score) == pytest.approx(negatives * expit(score))  # pulls and pushes balance
    assert slope == pytest.approx((expit(score + 1e-6) - expit(score)) / 1e-6, rel=1e-4)


def test_negative_sampling_alone_needs_negatives():
    with pytest.raises(ValueError, match=r"`negative_rate=0`.*learns nothing.*hierarchical"):
        w2v.SkipGram(["a b"] * 5, negative_rate=0)
    assert w2v.SkipGram(["a b"] * 5, negative_rate=0, loss="hierarchical").vocab_size == 2
