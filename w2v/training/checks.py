"""Guards against a run that would end well and return useless vectors."""

import math
import warnings

import numpy as np

from w2v._support.arrays import Floats
from w2v._support.room import check_memory
from w2v.text.vocabulary import Vocabulary
from w2v.training.settings import Settings
from w2v.training.state import EncodedText, Run, State
from w2v.training.weights import Weights, row_bytes
from w2v.vectors.search import unit_rows

MOST_SOFTMAX_WORDS = 20_000
LONGEST_BASKET = 10_000
_BYTES_PER_KEY = 150
_LARGEST_SANE_WEIGHT = 1000  # trained ones stay below about 20
_LARGEST_SANE_LOSS = 3  # times the loss of a model that knows nothing
_NOTABLE_SHARE_OF_LONE_WORDS = 0.01  # headings make a few in any real text
_COMMON_WORDS = 1000
_HIGHEST_MEAN_COSINE = 0.9  # all rows first move the same way; trained ones are below about 0.5
_FEWEST_TO_COME_APART = 100  # fewer words may really be all alike


def check_settings_suit(corpus: EncodedText, vocabulary: Vocabulary, settings: Settings) -> None:
    if settings.subwords and not isinstance(vocabulary.words[0], str):
        raise ValueError(
            "`subwords` needs words to spell, and these keys are integers; leave it out"
        )
    if settings.context == "sentence" and corpus._longest_sentence > LONGEST_BASKET:
        raise ValueError(
            f"with `context='sentence'` every item meets every other, so a line is limited to "
            f"{LONGEST_BASKET:,} items, and one has {corpus._longest_sentence:,}; put each basket "
            "on its own line, or use `window_size`"
        )
    if settings.loss == "softmax" and len(vocabulary) > MOST_SOFTMAX_WORDS:
        raise ValueError(
            f"exact softmax meets every word at every step, so it is limited to "
            f"{MOST_SOFTMAX_WORDS:,} words, and this vocabulary has {len(vocabulary):,}; "
            f"pass `loss='hierarchical'` or `max_vocabulary={MOST_SOFTMAX_WORDS}`"
        )


def check_fits_in_memory(size: int, ngrams: int, dimension: int, held: int = 0) -> None:
    """The weights, half as much again for their twins, and `vectors`, beside the bytes `held`."""
    check_memory(
        held + (4 * size + 3 * ngrams // 2) * row_bytes(dimension) + size * _BYTES_PER_KEY,
        f"a model of {size:,} words{f' and {ngrams:,} n-grams' if ngrams else ''} in {dimension:,} "
        "dimensions",
        f"lower `embedding_dimension`{', `buckets`' if ngrams else ''} or `max_vocabulary`",
    )


def check_has_pairs(corpus: EncodedText) -> None:
    if len(corpus._vocabulary) == 1:
        raise ValueError(
            f"there is nothing to learn: the vocabulary is the one word "
            f"{corpus._vocabulary.words[0]!r:.60}; check `tokenizer` and `min_count`"
        )
    if corpus._longest_sentence == 1:
        raise ValueError(
            "there is nothing to learn: no sentence has two words of the vocabulary. Put the "
            "words of a sentence on one line, with spaces between them, or lower `min_count`. For "
            "items with another character between them, pass it as `delimiter`"
        )


def check_run_fits(state: State, run: Run) -> None:
    """A checkpoint's own checks cannot see its corpus, which is another file."""
    own, known = run.corpus._vocabulary, state.vocabulary
    lacks_words = own.words != known.words and not known.ids.keys() >= set(own.words)
    if lacks_words or run.totals.words_read > own.total:
        raise ValueError(
            "the checkpoint is damaged: its words, or its place in the epoch, do not fit its "
            "corpus; go back to a copy of it, or start anew"
        )


def check_learnable(corpus: EncodedText, context: str) -> None:
    check_has_pairs(corpus)
    lone, words = np.flatnonzero(corpus._unpaired(context)), corpus._vocabulary.words
    if len(lone) > _NOTABLE_SHARE_OF_LONE_WORDS * len(words):
        place = {"left": "follow", "right": "come before"}.get(context, "share a line with")
        warnings.warn(
            f"{len(lone):,} of {len(words):,} words, such as {words[lone[0]]!r:.60}, never {place} "
            "another word of the vocabulary, so their vectors learn nothing",
            stacklevel=3,
        )


def divergence(state: State, run: Run) -> str | None:
    """What to tell the user, if this epoch has ruined the weights."""
    settings, weights = state.settings, state.weights
    ignorant = ignorant_loss(settings.loss, settings.negative_rate, len(weights.inputs))
    rate = f"`stepsize={settings.stepsize:g}`"
    ruin = describe_ruin(run.totals.mean_loss, ignorant, weights.largest(), rate)
    if ruin and run.has_initial_vectors:
        return f"{ruin}, or scale `initial_vectors` down if their values are far above 1"
    return ruin


def ignorant_loss(loss: str, negatives: int, size: int) -> float:
    return (1 + negatives) * math.log(2) if loss == "negative" else math.log(2 * size)


def describe_ruin(loss: float, ignorant: float, largest: float, rate: str) -> str | None:
    # The loss is NaN too if subsampling left no window, so only the weights speak for that case.
    if largest <= _LARGEST_SANE_WEIGHT and not loss > _LARGEST_SANE_LOSS * ignorant:
        return None
    return (
        f"training diverged (loss {loss:.3g}, largest weight {largest:.3g}): the learning rate "
        f"{rate} is too high; train a new model with a lower one"
    )


def warn_if_barely_trained(state: State) -> None:
    """Have the commonest words moved further than their starting length, and then come apart?"""
    settings, now = state.settings, state.word_inputs(_COMMON_WORDS)
    start = Weights.initial(len(now), settings.embedding_dimension, settings.seed).inputs
    if np.linalg.norm(now - start) < np.linalg.norm(start):
        problem = "training barely moved the vectors, so they are still mostly random"
    elif len(now) >= _FEWEST_TO_COME_APART and _mean_cosine(now) > _HIGHEST_MEAN_COSINE:
        problem = "the vectors have not come apart, so all words look alike"
    else:
        return
    remedy = "pass `subsampling=0`, " if settings.subsampling else ""
    warnings.warn(
        f"{problem}; {remedy}raise `epochs` or `stepsize`, or give more text", stacklevel=4
    )


def _mean_cosine(rows: Floats) -> float:
    return float(np.square(unit_rows(rows).mean(axis=0)).sum())
