"""The C trainer, set up by hand."""

import numpy as np

from w2v._core.train import PART, Trainer, Windows
from w2v.training.fixed_point import Int16Weights
from w2v.training.losses import HuffmanTree
from w2v.training.weights import Weights


def random_weights(size, dimension):
    """Scaled so that scores spread over the sigmoid's whole bend."""
    values = np.random.default_rng(dimension).normal(size=(2, size, dimension))
    return Weights.copy_of(*values * 1.3 / dimension**0.25)


def make_trainer(weights, kernel, *, cbow=False, loss="negative", negatives=5, counts=None):
    """`cbow` may also be "summed"."""
    size, dimension = weights.inputs.shape
    counts = np.arange(size, 0, -1) if counts is None else np.array(counts)
    return Trainer(
        weights.padded_inputs,
        weights.padded_outputs,
        dimension=dimension,
        cbow=bool(cbow),
        summed=cbow == "summed",
        loss=loss,
        negatives=negatives,
        paths=HuffmanTree.of(counts) if loss == "hierarchical" else None,
        chances=counts / counts.sum(),
        kernel=kernel,
    )


def in_fixed_point(trainer, dimension):
    """The same trainer, on rounded copies of its matrices."""
    int16 = Int16Weights([trainer], dimension)
    int16.load()
    return int16.trainers[0]


def set_parts(trainer, starts, rows, rates, batch):
    """Word w is the mean of rows[starts[w] : starts[w + 1]]. There is a rate for each input row."""
    items, lengths = np.empty(len(rows), PART), np.diff(starts)
    items["row"], items["rank"], items["rate"] = rows, rows, np.take(rates, rows)
    items["share"] = np.repeat(1 / lengths, lengths)
    trainer.set_parts(np.array(starts), items, batch)


def make_windows(sentences, size, *, reach, dynamic=False, drop_below=0, **sides):
    ids = np.concatenate(sentences).astype(np.uint32)
    offsets = np.cumsum([0, *map(len, sentences)])
    drop_below = np.full(size, drop_below, np.uint32)
    return Windows(ids, offsets, drop_below, reach=reach, dynamic=dynamic, **sides)


def plan(windows, begin, end, *, step=0.1, seed=0):
    return windows.plan(begin, end, seed=seed, words_before=begin, first_step=step, step_fall=0)
