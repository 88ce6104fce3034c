"""Words with several input rows, and rates, against plain NumPy."""

import numpy as np
import pytest

from tests.core import reference
from tests.core.rig import make_trainer, make_windows, plan, set_parts
from w2v.training.weights import Weights

SIZE, NGRAMS = 40, 25


@pytest.mark.parametrize("cbow", [False, True], ids=["skip-gram", "cbow"])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
@pytest.mark.parametrize(("dimension", "batch"), [(7, 4), (100, 12), (150, 64)])
def test_means_of_rows_and_rates(kernel, cbow, loss, dimension, batch):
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
