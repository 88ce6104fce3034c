"""Skip-gram and CBOW from the paper alone, in float64, with no code or rule of w2v's step."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

REACH, NEGATIVES = 5, 5


def windows(ids, sentence_of, keep, random):
    """The centres, and for each pair its centre's place and its context word."""
    kept = random.random(len(ids)) < keep[ids]
    ids, sentence_of = ids[kept], sentence_of[kept]
    reach, places = random.integers(1, REACH + 1, len(ids)), np.arange(len(ids))
    pairs = []
    for offset in {*range(-REACH, REACH + 1)} - {0}:
        others = (places + offset).clip(0, len(ids) - 1)
        is_pair = (others - places == offset) & (sentence_of[others] == sentence_of)
        is_pair &= abs(offset) <= reach
        pairs.append((places[is_pair], ids[others[is_pair]]))
    return ids, *np.concatenate(pairs, axis=1)


def add(matrix, rows, weights, sources, values):
    """matrix[rows] += weights * values[sources], where rows may repeat."""
    distinct, places = np.unique(rows, return_inverse=True)
    matrix[distinct] += (
        csr_array((weights, (places, sources)), (len(distinct), len(values))) @ values
    )


def train(sentences, *, cbow, dimension, epochs, step, threshold, batch, seed=0):
    """Sentences are of ids from 0. Returns the input vectors."""
    random, ids = np.random.default_rng(seed), np.concatenate(sentences)
    sentence_of = np.repeat(np.arange(len(sentences)), list(map(len, sentences)))
    counts = np.bincount(ids)
    rarity = threshold * len(ids) / counts
    noise = counts**0.75 / (counts**0.75).sum()
    inputs = random.uniform(-1, 1, (len(counts), dimension)) / dimension
    outputs, labels = np.zeros_like(inputs), np.eye(1 + NEGATIVES)[0]

    for epoch in range(epochs):
        centres, owners, words = windows(ids, sentence_of, np.sqrt(rarity) + rarity, random)
        if not cbow:  # each pair is a window of its own
            centres, owners = centres[owners], np.arange(len(owners))
        contexts = csr_array((np.ones(len(words)), (owners, words)), (len(centres), len(counts)))
        order = random.permutation(np.flatnonzero(contexts.sum(axis=1)))
        contexts = contexts[order]
        drawn = random.choice(len(counts), (len(order), NEGATIVES), p=noise)
        all_targets = np.column_stack([centres[order], drawn])
        for first in range(0, len(order), batch):
            context, targets = contexts[first : first + batch], all_targets[first : first + batch]
            means = context @ inputs / context.sum(axis=1)[:, None]
            errors = labels - expit(np.einsum("nd,nkd->nk", means, outputs[targets]))
            errors *= step * (1 - (epoch + first / len(order)) / epochs)
            cells, changes = context.tocoo(), np.einsum("nk,nkd->nd", errors, outputs[targets])
            add(inputs, cells.col, cells.data, cells.row, changes)
            sources = np.indices(errors.shape)[0].ravel()
            add(outputs, targets.ravel(), errors.ravel(), sources, means)
    return inputs
