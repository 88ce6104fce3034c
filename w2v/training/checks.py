"""Guards against a run that would end well and return useless vectors."""

import math
import warnings

from w2v.text.corpus import Corpus
from w2v.text.vocabulary import Vocabulary
from w2v.training.settings import Settings
from w2v.training.weights import Weights

MOST_SOFTMAX_WORDS = 20_000
_LARGEST_SANE_WEIGHT = 1000  # trained ones stay below about 20
_LARGEST_SANE_LOSS = 3  # times the loss of a model that knows nothing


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
    if len(corpus) == len(corpus._ids):
        raise ValueError(
            "there is nothing to learn: no sentence has two words of the vocabulary. Put the "
            "words of a sentence on one line, with spaces between them, or lower `min_count`"
        )


def divergence(loss: float, weights: Weights, settings: Settings) -> str | None:
    """What to tell the user, if an epoch with this mean loss has ruined the weights."""
    ignorant_loss = (
        (1 + settings.negative_rate) * math.log(2)
        if settings.loss == "negative"
        else math.log(2 * len(weights.inputs))
    )
    largest = weights.largest()
    if loss <= _LARGEST_SANE_LOSS * ignorant_loss and largest <= _LARGEST_SANE_WEIGHT:
        return None
    return (
        f"training diverged (loss {loss:.3g}, largest weight {largest:.3g}): the learning rate "
        f"`stepsize={settings.stepsize:g}` is too high; train a new model with a lower one"
    )


def warn_if_barely_trained(predictions: int, vocabulary: Vocabulary, settings: Settings) -> None:
    if predictions < len(vocabulary):
        remedy = "pass `subsampling=0`" if settings.subsampling else "raise `epochs`"
        warnings.warn(
            f"training made only {predictions:,} predictions for {len(vocabulary):,} words, so "
            f"the vectors are still mostly random; {remedy}, or give more text",
            stacklevel=4,
        )
