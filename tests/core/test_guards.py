"""The wrappers refuse arrays that would make C read out of bounds."""

from types import SimpleNamespace

import numpy as np
import pytest

from tests.core.rig import make_trainer, make_windows, plan
from w2v._core import text
from w2v._core.train import Windows
from w2v.training.weights import Weights


@pytest.mark.parametrize(
    ("ids", "offsets"),
    [([0, 3], [0, 2]), ([0, 1], [0, 3]), ([0, 1], [1, 2]), ([0, 1], [0, 5, 2]), ([], [0, 0])],
)
def test_wrong_ids_or_offsets(ids, offsets):
    arrays = np.array(ids, np.uint32), np.array(offsets), np.zeros(3, np.uint32)
    with pytest.raises(ValueError, match="the trainer needs"):
        Windows(*arrays, reach=1, dynamic=False)


@pytest.mark.parametrize(("begin", "end"), [(-1, 2), (0, 4), (2, 2)])
def test_a_chunk_outside_the_corpus(begin, end):
    with pytest.raises(ValueError, match="within the corpus"):
        plan(make_windows([[0, 1, 2]], 3, reach=1), begin, end)


def test_a_plan_over_another_vocabulary():
    chunk = plan(make_windows([[0, 8]], 9, reach=1), 0, 2)
    with pytest.raises(ValueError, match="its own vocabulary"):
        make_trainer(Weights(3, 4), "portable").train(chunk, threads=1)


def test_rows_that_are_not_aligned():
    shifted = Weights(4, 16).padded_inputs.reshape(-1)[1:49].reshape(3, 16)
    weights = SimpleNamespace(inputs=shifted, padded_inputs=shifted, padded_outputs=shifted)
    with pytest.raises(ValueError, match="aligned"):
        make_trainer(weights, "portable")


@pytest.mark.parametrize(("ids", "ends", "room"), [([2], [1], 1), ([0], [2], 1), ([0, 1], [2], 1)])
def test_renumbering_what_does_not_fit(ids, ends, room):
    ranks, out = np.arange(2, dtype=np.uint32), np.empty(room, np.uint32)
    with pytest.raises(ValueError, match="do not fit"):
        text.renumber(np.array(ids, np.uint32), ranks, np.array(ends), out)
