"""How often training meets each row. Threads' copies, lanes and clusters are all paced by this."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Integers
from w2v.training.chunks import reach_of
from w2v.training.parts import lay_out_parts
from w2v.training.sampling import drop_probability
from w2v.training.settings import Settings
from w2v.training.state import EncodedText, State

Loads: TypeAlias = NDArray[np.float64]  # (rows,) the logistic steps that each takes part in


class Usage(NamedTuple):
    words: Integers  # the model's id for each of the corpus's
    drops: NDArray[np.float64]  # by the corpus's ids, the chance that subsampling drops a word
    kept: NDArray[np.float64]  # (V,) the occurrences that are left in an epoch
    chances: NDArray[np.float64]  # (V,) as a negative
    met: NDArray[np.float64]  # (V,) how often windows meet each output row, per word of the corpus


def usage_of(state: State, corpus: EncodedText) -> Usage:
    settings, vocabulary, own = state.settings, state.vocabulary, corpus._vocabulary
    renumbered = own.words != vocabulary.words
    words = vocabulary.ids_of(own.words) if renumbered else np.arange(len(vocabulary))
    # As shares of all the text so far: a short update hardly moves common words, and thins few.
    drops = drop_probability(own.counts / vocabulary.total, settings._threshold)
    # Negatives follow this run's text, so that an update pushes no word that it does not pull.
    kept, chances = (
        np.asarray(np.bincount(words, values, len(vocabulary)), np.float64)
        for values in (own.counts * (1 - drops), own.chances(settings.negative_exponent))
    )
    centres = kept / own.total
    if settings.loss == "hierarchical":
        return Usage(words, drops, kept, chances, state.paths.sums(centres))
    pushed = centres.sum() * settings.negative_rate * chances
    # Exact softmax pushes on each word about as much as it pulls.
    met = centres + (pushed if settings.loss == "negative" else centres)
    return Usage(words, drops, kept, chances, met)


def loads_of(
    state: State, corpus: EncodedText, usage: Usage, widest: float = math.inf
) -> tuple[Loads, Loads]:
    """The logistic steps that each input and output row takes part in, per word of the corpus.

    No context counts as more than the `widest`.
    """
    settings, centres, met = state.settings, usage.kept / corpus._vocabulary.total, usage.met
    reach = reach_of(corpus, settings)
    mean_reach = (1 + reach) / 2 if is_dynamic(settings) else reach
    context = min(sum(settings._sides) * mean_reach, corpus._longest_sentence, widest)
    inputs = context * met.sum() * centres / centres.sum()
    return inputs, met if state.kind == "cbow" else context * met


def with_ngrams(loads: Loads, state: State, usage: Usage) -> Loads:
    """The words' loads, and then each n-gram's: those of its words, at its own rate."""
    spellings, count = state.spellings, len(state.weights.ngrams)
    rates = lay_out_parts(spellings, count, None, usage.kept / usage.kept.sum(), 1).rates
    of_words = np.bincount(spellings.rows, np.repeat(loads, spellings.lengths), count)
    return np.concatenate([loads, rates[len(loads) :] * of_words])


def slope_of(settings: Settings) -> float:
    """How fast a logistic step's error changes with its score, in a model that knows nothing."""
    if settings.loss == "negative":
        return settings.negative_rate / (1 + settings.negative_rate) ** 2
    return 0.25 if settings.loss == "hierarchical" else 0.5  # softmax's loads count a pair twice


def is_dynamic(settings: Settings) -> bool:
    return settings.dynamic_window and settings.context != "sentence"
