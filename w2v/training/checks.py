"""Guards against a run that would end well and return useless vectors."""

import math
import warnings

import numpy as np

from w2v.text.corpus import Corpus
from w2v.text.vocabulary import Vocabulary
from w2v.training.settings import Settings
from w2v.training.weights import Weights

MOST_SOFTMAX_WORDS = 20_000
_LARGEST_SANE_WEIGHT = 1000  # trained ones stay below about 20
_LARGEST_SANE_LOSS = 3  # times the loss of a model that knows nothing
_NOTABLE_SHARE_OF_LONE_WORDS = 0.01  # headings make a few in any real text
_COMMON_WORDS = 1000


def check_softmax_size(vocabulary: Vocabulary, settings: Settings) -> None:
    if settings.loss == "softmax" and len(vocabulary) > MOST_SOFTMAX_WORDS:
        raise ValueError(
            f"exact softmax meets every word at every step, so it is limited to "
            f"{MOST_SOFTMAX_WORDS:,} words, and this vocabulary has {len(vocabulary):,}; "
            f"pass `loss='hierarchical'` or `max_vocabulary={MOST_SOFTMAX_WORDS}`"
        )


def check_learnable(corpus: Corpus) -> None:
    if len(corpus._vocabulary) == 1:
        raise ValueError(
            f"there is nothing to learn: the vocabulary is the one word "
            f"{corpus._vocabulary.words[0]!r:.60}; check `tokenizer` and `min_count`"
        )
    lone, words = corpus._lone_words, corpus._vocabulary.words
    if len(lone) == len(words):
        raise ValueError(
            "there is nothing to learn: no sentence has two words of the vocabulary. Put the "
            "words of a sentence on one line, with spaces between them, or lower `min_count`"
        )
    if len(lone) > _NOTABLE_SHARE_OF_LONE_WORDS * len(words):
        warnings.warn(
            f"{len(lone):,} of {len(words):,} words, such as {words[lone[0]]!r:.60}, never share "
            "a line with another word of the vocabulary, so their vectors stay random",
            stacklevel=3,
        )


def divergence(loss: float, weights: Weights, settings: Settings) -> str | None:
    """What to tell the user, if an epoch with this mean loss has ruined the weights."""
    ignorant_loss = (
        (1 + settings.negative_rate) * math.log(2)
        if settings.loss == "negative"
        else math.log(2 * len(weights.inputs))
    )
    largest = weights.largest()
    # The loss is NaN too if subsampling left no window, so only the weights speak for that case.
    if largest <= _LARGEST_SANE_WEIGHT and not loss > _LARGEST_SANE_LOSS * ignorant_loss:
        return None
    return (
        f"training diverged (loss {loss:.3g}, largest weight {largest:.3g}): the learning rate "
        f"`stepsize={settings.stepsize:g}` is too high; train a new model with a lower one"
    )


def warn_if_barely_trained(weights: Weights, settings: Settings) -> None:
    """Have the commonest words moved further than the length that they started with?"""
    now = weights.inputs[:_COMMON_WORDS]
    start = Weights.initial(len(now), settings.embedding_dimension, settings.seed).inputs
    if np.linalg.norm(now - start) < np.linalg.norm(start):
        remedy = "pass `subsampling=0`, " if settings.subsampling else ""
        warnings.warn(
            "training barely moved the vectors, so they are still mostly random; "
            f"{remedy}raise `epochs` or `stepsize`, or give more text",
            stacklevel=4,
        )
