"""Tiles share negatives and weigh their cells, and yet have word2vec.c's expected gradient."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core import reference
from tests.core.rig import make_trainer, make_windows, plan, random_weights
from w2v._core.train import kernels
from w2v.training.weights import Weights

SIZE = 12
COUNTS = np.arange(SIZE, 0, -1) ** 2
SENTENCES = [[0, 5, 1, 0, 7, 2, 9, 3, 11, 4, 0, 8, 6, 1], [10], [2, 2, 5], [3, 10]]


def contexts(sentences, reach, dynamic, left=True, right=True):
    """Every window that word2vec.c can draw: its centre, its context and its chance."""
    reaches = range(1, reach + 1) if dynamic else [reach]
    for words in sentences:
        for at, centre in enumerate(words):
            for drawn in reaches:
                before, after = words[max(0, at - drawn) : at], words[at + 1 : at + 1 + drawn]
                if context := before * left + after * right:
                    yield centre, context, 1 / len(reaches)


def expected_gradient(inputs, outputs, windows, negatives, cbow):
    """Pair by pair. A negative that is the centre is skipped."""
    gradient = np.zeros((2, *inputs.shape))
    for centre, context, chance in windows:
        weights = -negatives * COUNTS / COUNTS.sum()
        weights[centre] = 1
        for words in [context] if cbow else reference.one_by_one(context):
            row = inputs[words].mean(axis=0, keepdims=True)
            _, for_row, for_outputs = reference.logistic(row, outputs, chance * weights)
            np.add.at(gradient[0], words, for_row)
            gradient[1] += for_outputs
    return gradient


@pytest.mark.parametrize("cbow", [False, True], ids=["skip-gram", "cbow"])
@pytest.mark.parametrize(
    ("negatives", "shape"),
    [
        (5, {"reach": 5, "dynamic": True}),
        (1, {"reach": 2, "dynamic": False}),
        (20, {"reach": 40, "dynamic": True}),
        (3, {"reach": 4, "dynamic": True, "left": False}),
        (3, {"reach": 4, "dynamic": True, "right": False}),
    ],
    ids=str,
)
@pytest.mark.statistical
def test_the_expected_gradient_is_the_pair_by_pair_one(cbow, negatives, shape):
    start, weights, step, runs = random_weights(SIZE, 6), Weights(SIZE, 6), 1e-4, 4000
    trainer = make_trainer(weights, kernels()[0], cbow=cbow, negatives=negatives, counts=COUNTS)
    windows, before = make_windows(SENTENCES, SIZE, **shape), np.array(start.padded, float)
    total = np.zeros_like(before)
    for seed in range(runs):
        weights.inputs[:], weights.outputs[:] = start.inputs, start.outputs
        trainer.train(plan(windows, 0, len(windows), step=step, seed=seed))
        total += before - weights.padded

    expected = expected_gradient(*before, contexts(SENTENCES, **shape), negatives, cbow)
    for got, wanted in zip(total / (runs * step), expected, strict=True):
        assert np.linalg.norm(got - wanted) < 0.02 * np.linalg.norm(wanted)


@given(
    sentences=st.lists(
        st.lists(st.integers(0, 11), min_size=1, max_size=70), min_size=1, max_size=4
    ),
    reach=st.integers(1, 80),
    sides=st.sampled_from([{}, {"left": False}, {"right": False}]),
    step=st.sampled_from([0.001, 0.025, 0.5]),
    cut=st.floats(0, 1),
)
def test_a_fixed_window_s_pairs_are_each_in_one_cell(sentences, reach, sides, step, cut):
    """However the corpus is cut, and to however many tiles a wide window is dealt."""
    windows = make_windows(sentences, SIZE, reach=reach, **sides)
    trainer, found = make_trainer(Weights(SIZE, 1), "portable"), Counter()
    middle = int(cut * len(windows))
    for begin, end in (0, middle), (middle, len(windows)):
        for tile in trainer.tiles(plan(windows, begin, end, step=step)) if begin < end else ():
            assert len(set(tile.inputs)) == len(tile.inputs) <= 4
            assert np.abs(tile.output_weights).max() <= tile.heaviest
            for column, row in np.argwhere(tile.output_weights > 0):
                found[tile.outputs[column], tile.inputs[row]] += tile.output_weights[column, row]
    pairs = contexts(sentences, reach, False, **sides)
    assert found == Counter((centre, word) for centre, context, _ in pairs for word in context)


@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_means_are_the_drawn_windows(loss):
    chunk = plan(make_windows(SENTENCES, SIZE, reach=4, dynamic=True), 0, 20)
    tiles = make_trainer(Weights(SIZE, 1), "portable", cbow=True, loss=loss).tiles(chunk)
    means = [np.array(t.inputs)[is_in == 1].tolist() for t in tiles for is_in in t.input_weights.T]
    assert means == [context for _, context, _, _ in chunk]


def test_on_a_tree_each_context_word_meets_its_centre_s_path():
    chunk = plan(make_windows(SENTENCES, SIZE, reach=6, dynamic=True), 0, 20)
    trainer = make_trainer(Weights(SIZE, 1), "portable", loss="hierarchical")
    found = [
        (word, tile.outputs, labels.tolist())
        for tile in trainer.tiles(chunk)
        for word, labels in zip(tile.inputs, tile.output_weights.T, strict=True)
    ]
    pairs = [(word, centre) for centre, context, _, _ in chunk for word in context]
    assert found == [(word, *trainer.targets(centre, 0)[:2]) for word, centre in pairs]


@pytest.mark.parametrize(
    ("cbow", "step", "count"), [(False, 0.025, 14), (False, 0.05, 20), (True, 0.05, 10)]
)
def test_how_many_negatives_a_tile_shares(cbow, step, count):
    trainer = make_trainer(Weights(5000, 1), "portable", cbow=cbow)
    chunk = plan(make_windows([range(4000, 4040)], 5000, reach=5, dynamic=True), 0, 40, step=step)
    assert {(tile.output_weights < 0).any(axis=1).sum() for tile in trainer.tiles(chunk)} == {count}


def test_no_negative_comes_round_again_within_a_short_chunk():
    """Reusing them keeps them in cache, and ruins the vectors."""
    trainer = make_trainer(Weights(10**5, 1), "portable", counts=np.ones(10**5))
    tiles = trainer.tiles(plan(make_windows([range(400)], 10**5, reach=2), 0, 400, step=0.025))
    negatives = [word for tile in tiles for word in tile.outputs[-14:]]
    assert len(set(negatives)) == len(negatives) == 1400


def test_in_a_small_vocabulary_no_two_negatives_keep_coming_together():
    trainer = make_trainer(Weights(100, 1), "portable", counts=np.ones(100))
    chunk = plan(make_windows([np.arange(8000) % 4], 100, reach=1), 0, 8000, step=0.025)
    drawn = np.array([np.bincount(t.outputs[-14:], minlength=100) for t in trainer.tiles(chunk)])
    assert np.abs(np.corrcoef(drawn.T) - np.eye(100)).max() < 0.15


def test_a_large_vocabulary_s_negatives_come_as_often_as_their_chances():
    counts = 1e5 / np.arange(1, 5001)
    trainer = make_trainer(Weights(5000, 1), "portable", counts=counts)
    chunk = plan(make_windows([np.arange(20_000) % 4], 5000, reach=1), 0, 20_000, step=0.025)
    drawn = np.bincount([w for t in trainer.tiles(chunk) for w in t.outputs[-14:]], minlength=5000)
    expected = drawn.sum() * counts / counts.sum()
    assert np.mean((drawn - expected) ** 2 / expected) < 0.5  # independent draws would give 1
