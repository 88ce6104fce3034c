"""Words with several input rows, rates, and the merge of lanes, against plain NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core import reference
from tests.core.rig import make_trainer, make_windows, plan, set_parts
from w2v._core.merge import DUE, merge_rows
from w2v.training.tree import Paths
from w2v.training.weights import Weights

SIZE, NGRAMS = 40, 25


@pytest.mark.parametrize("cbow", [False, True], ids=["skip-gram", "cbow"])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
@pytest.mark.parametrize(("dimension", "batch"), [(7, 4), (100, 12), (150, 64)])
def test_parts_and_rates(kernel, cbow, loss, dimension, batch):
    """With so small a step, it makes no difference when a change reaches the other words.

    The batch is a multiple of a tile, whose layout is then that of the plan as a whole.
    """
    random = np.random.default_rng(dimension)
    values = random.normal(size=(2 * SIZE + NGRAMS, dimension)) / dimension**0.25
    weights = Weights.copy_of(*np.split(values, [SIZE, 2 * SIZE]))
    parts = [[word, *SIZE + random.integers(NGRAMS, size=word % 9)] for word in range(SIZE)]
    input_rates, output_rates = np.split(random.choice([0, 0.5, 1, 2], len(values)), [-SIZE])
    sentences = random.permutation(SIZE).reshape(4, -1)
    chunk = plan(make_windows(sentences, SIZE, reach=2, dynamic=True), 0, SIZE, step=3e-4)

    trainer = make_trainer(weights, kernel, cbow=cbow, loss=loss)
    starts, rows = np.cumsum([0, *map(len, parts)]), np.concatenate(parts)
    set_parts(trainer, starts, rows, input_rates, batch)
    trainer.set_output_rates(output_rates.astype(np.float32))

    inputs, outputs = weights.padded_inputs[:, :dimension], weights.outputs
    old_inputs, old_outputs = inputs.astype(float), outputs.astype(float)
    old_means = np.array([old_inputs[rows].mean(axis=0) for rows in parts])
    means, moved = old_means.copy(), old_outputs.copy()
    expected_loss = reference.replay(trainer, kernel, means, moved, chunk, cbow=cbow, loss=loss)
    changes = np.zeros_like(old_inputs)
    np.add.at(changes, rows, np.repeat(means - old_means, np.diff(starts), axis=0))

    assert trainer.train(chunk)[0] == pytest.approx(expected_loss, rel=0.01)
    for got, old, change, rates in (
        (inputs, old_inputs, changes, input_rates),
        (outputs, old_outputs, moved - old_outputs, output_rates),
    ):
        wanted = change * rates[:, None]
        np.testing.assert_allclose(got - old, wanted, atol=0.03 * np.abs(wanted).max())
        assert (got[rates == 0] == old[rates == 0]).all()


@given(st.integers(1, 8), st.sampled_from([16, 112]), st.sets(st.integers(0, 9)), st.booleans())
def test_merging_scales_the_summed_change_along_and_across(lanes, stride, rows, is_last):
    random = np.random.default_rng(lanes)
    base, result, *copies = random.normal(size=(2 + lanes, 10, stride)).astype(np.float32)
    copies, direction = np.array(copies), result[0] / np.linalg.norm(result[0])
    due = np.array([(row, *random.random(2)) for row in rows], DUE)

    expected = np.array([base, result, *copies], float)
    for row, along, across in due.tolist():
        change = (copies[:, row] - base[row].astype(float)).sum(axis=0)
        parallel = (change @ direction) * direction
        expected[:, row] = base[row] + along * parallel + across * (change - parallel)
    expected[1] = expected[1] if is_last else result

    merge_rows(base, copies, result if is_last else None, due, direction)
    np.testing.assert_allclose([base, result, *copies], expected, atol=2e-5)


def test_merging_in_fixed_point_rounds_to_the_nearest_and_saturates():
    random = np.random.default_rng(0)
    base = random.integers(-32000, 32000, (5, 64), np.int16)
    base[0, :2] = 32000, -32000
    changes = random.integers(-700, 700, (8, 5, 64), np.int16)
    changes[:, 0, :2] = 700, -700
    copies, due = base + changes, np.array([(row, 0.25, 0.25) for row in range(5)], DUE)
    expected = (base + np.rint(changes.sum(axis=0) / 4)).clip(-(2**15), 2**15 - 1)
    merge_rows(base, copies, None, due, np.full(64, 0.125, np.float32))
    assert (base == expected).all()
    assert (copies == expected).all()


def test_path_sums_add_up_the_words_below_each_node():
    trainer = make_trainer(Weights(SIZE, 1), "portable", loss="hierarchical")
    values, expected = np.random.default_rng(0).random(SIZE), np.zeros(SIZE)
    for word, value in enumerate(values):
        expected[trainer.targets(word, 0)[0]] += value
    np.testing.assert_allclose(Paths.huffman(np.arange(SIZE, 0, -1)).sums(values), expected)
