"""word2vec's update in plain float64 NumPy. Every kernel is tested against this.

A is (m, d) input rows and B is (n, d) output rows.
"""

import numpy as np
from scipy.special import expit, log_expit, log_softmax


def logistic(A, B, weights):
    """The loss of negative sampling and hierarchical softmax, and its gradients for A and B.

    A pair counts |weight| times, and its score should be high if the weight is positive.
    """
    margins = np.sign(weights) * (A @ B.T)
    G = -weights * expit(-margins)
    return -(np.abs(weights) * log_expit(margins)).sum(), G @ B, G.T @ A


def softmax(A, B, centre):
    """The loss of exact softmax, and its gradients for A and B."""
    log_chances = log_softmax(A @ B.T, axis=1)
    G = np.exp(log_chances)
    G[:, centre] -= 1
    return -log_chances[:, centre].sum(), G @ B, G.T @ A


def one_by_one(context):
    return [[word] for word in context]


def train(inputs, outputs, plan, choose_targets, *, cbow, loss, groups=one_by_one):
    """Replay a plan on float64 weights, in place. Returns the loss and the number of predictions.

    Skip-gram takes a step, with negatives of its own, for each of a context's `groups`.
    """
    total, predictions = 0, 0
    for centre, context, step, random in plan:
        for words in [context] if cbow else groups(context):
            A = inputs[words].mean(axis=0, keepdims=True) if cbow else inputs[words]
            size = len(words) if cbow == "summed" else 1
            A = A * size
            if loss == "softmax":
                rows = np.arange(len(outputs))
                cost, for_A, for_B = softmax(A, outputs, centre)
            else:
                rows, labels, random = choose_targets(centre, random)
                cost, for_A, for_B = logistic(A, outputs[rows], np.array(labels))
            np.subtract.at(inputs, words, step * for_A / size)  # each word gets a mean's step
            np.subtract.at(outputs, rows, step * for_B)
            total += cost
            predictions += len(A)
    return total, predictions


def train_tiles(inputs, outputs, tiles, *, cbow, loss):
    """The same for the fused loop's tiles. Returns the loss."""
    total = 0
    for tile in tiles:
        taken = given = np.eye(len(tile.inputs))
        if cbow:
            is_in = tile.input_weights.astype(float)
            shares = is_in / is_in.sum(axis=0).clip(min=1)
            taken, given = (is_in, shares) if cbow == "summed" else (shares, is_in)
        A, B = taken.T @ inputs[tile.inputs], outputs[tile.outputs]
        if loss == "softmax":
            cost, for_A, for_B = softmax(A, B, tile.output_weights[:, 0].argmax())
        else:
            cost, for_A, for_B = logistic(A, B, tile.output_weights.T.astype(float))
        np.subtract.at(inputs, tile.inputs, tile.step * given @ for_A)
        np.subtract.at(outputs, tile.outputs, tile.step * for_B)
        total += cost
    return total


def replay(trainer, kernel, inputs, outputs, plan, **kind):
    """As that trainer would train the plan. Returns the loss."""
    if kernel == "blas":
        return train(inputs, outputs, plan, trainer.targets, **kind)[0]
    return train_tiles(inputs, outputs, trainer.tiles(plan), **kind)
