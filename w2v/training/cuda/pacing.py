"""How many walkers train at once, how far a row may move in a step, and how long a launch is.

Walkers do not see the changes that the others have under way. So a busy row takes many steps from
one old value, and together those would overshoot. Its step is capped until they do not.
These figures follow from the lag that the CPU's hot rows bear; they are not tuned on a card.
"""

import math
from typing import NamedTuple

import numpy as np

from w2v._support.arrays import Floats
from w2v.text.corpus import Corpus
from w2v.training.chunks import reach_of, work_per_word
from w2v.training.cuda.card import LARGEST_GROUP
from w2v.training.loads import Loads, Usage, loads_of
from w2v.training.state import State

_MOST_UNSEEN = 10.0  # a row's logistic steps that are under way at once, times the step size
_MOST_LOAD_CAPPED = 0.25  # there are fewer walkers until no more of it falls on capped rows
_FEWEST_WINDOWS = 2000  # for each walker in a run; with fewer, a short one learns less

_LONGEST_SPAN = 1 << 14  # a block plans each chunk, and a batch should have enough for the card
_MOST_WORDS = 1 << 22  # in a batch, with the chunks' margins
_MOST_WORK = 1 << 26  # multiply-adds for a walker in one launch, so that Ctrl-C is prompt


class Pace(NamedTuple):
    walkers: int
    caps: list[Floats]  # (V,) for the inputs, and for the outputs
    span: int
    chunks_in_batch: int


def pace_of(state: State, corpus: Corpus, usage: Usage, most_walkers: int) -> Pace:
    settings, windows = state.settings, max(usage.kept.sum(), 1)
    words_per_window = corpus._vocabulary.total / windows
    # Skip-gram takes a wide window a group at a time, so no more than that is ever under way.
    widest = min(_usual_sentence(corpus), math.inf if state.kind == "cbow" else LARGEST_GROUP)
    loads = [words_per_window * each for each in loads_of(state, corpus, usage, widest)]
    stable = 1 + _MOST_UNSEEN / ((settings.stepsize or 1) * max(map(_highest_uncapped, loads)))
    occupied = (settings.epochs or 1) * windows / _FEWEST_WINDOWS
    walkers = int(max(1, min(most_walkers, stable, occupied)))
    unseen = (np.maximum((walkers - 1) * each, 1e-30) for each in loads)
    caps = [(_MOST_UNSEEN / each).astype(np.float32) for each in unseen]

    words = walkers * max(1, _MOST_WORK // work_per_word(corpus, settings, len(state.vocabulary)))
    span = min(words, _LONGEST_SPAN)
    margin = min(reach_of(corpus, settings) * words_per_window, corpus._longest_sentence)
    chunks = min(words / span, _MOST_WORDS / (span + 2 * margin))
    return Pace(walkers, caps, span, max(1, int(chunks)))


def _usual_sentence(corpus: Corpus) -> float:
    """The mean length of the one that a word is in."""
    lengths = (ends - starts for starts, ends in corpus._sentence_bounds())
    squares = sum(np.square(each, dtype=np.float64).sum() for each in lengths)
    return float(squares) / len(corpus._ids)


def _highest_uncapped(loads: Loads) -> float:
    falling = np.sort(loads)[::-1]
    return float(falling[falling.cumsum().searchsorted(_MOST_LOAD_CAPPED * falling.sum())])
