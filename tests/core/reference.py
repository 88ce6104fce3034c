"""word2vec's update in plain float64 NumPy. Every kernel is tested against this.

A is (m, d) input rows and B is (n, d) output rows.
"""

import numpy as np
from scipy.special import expit, log_expit, log_softmax


def logistic(A, B, labels):
    """The loss of negative sampling and hierarchical softmax, and its gradients for A and B."""
    margins = labels * (A @ B.T)
    G = -labels * expit(-margins)
    return -log_expit(margins).sum(), G @ B, G.T @ A


def softmax(A, B, centre):
    """The loss of exact softmax, and its gradients for A and B."""
    log_chances = log_softmax(A @ B.T, axis=1)
    G = np.exp(log_chances)
    G[:, centre] -= 1
    return -log_chances[:, centre].sum(), G @ B, G.T @ A


def one_by_one(context):
    return [[word] for word in context]


def fused_groups(context):
    """At most 16 words, of which at most 2 repeat another modulo 64."""
    groups = [[]]
    for word in context:
        longer = [*groups[-1], word]
        if len(longer) > 16 or len(longer) - len({each % 64 for each in longer}) > 2:
            groups.append([])
        groups[-1].append(word)
    return groups


def train(inputs, outputs, plan, choose_targets, *, cbow, loss, groups):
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
