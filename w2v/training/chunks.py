"""Cutting an epoch into chunks, in a shuffled order."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from w2v._core.train import Plan, Windows
from w2v.text.corpus import Corpus
from w2v.text.shards import Shards
from w2v.training.settings import Settings

# Stretches are what is shuffled: enough to mix the subjects, and long enough for a disk to read.
_STRETCHES, _SHORTEST_STRETCH, _LONGEST_STRETCH = 1024, 1 << 11, 1 << 20
# Multiply-adds in a chunk: at most a fraction of a second's worth, so that Ctrl-C is prompt, and
# at least a millisecond's worth, so that threads seldom wait for Python.
_LEAST_WORK, MOST_WORK = 2**25, 2**28
_ROW_OVERHEAD = 64  # the cost of meeting a row at all, in dimensions


class Chunk(NamedTuple):
    begin: int  # positions in the corpus
    end: int
    words_before: int  # in this epoch's order

    @property
    def length(self) -> int:
        return self.end - self.begin


class Planner(NamedTuple):
    """Lays out one epoch's windows. The step falls with each word."""

    windows: Windows
    seed: int
    epoch: int
    first_step: float
    step_fall: float

    def step(self, chunk: Chunk) -> float:
        return self.first_step - self.step_fall * self._clock(chunk)

    def plan(self, chunk: Chunk) -> Plan:
        return self.windows.plan(
            chunk.begin,
            chunk.end,
            seed=self.seed,
            words_before=self._clock(chunk),
            first_step=self.first_step,
            step_fall=self.step_fall,
        )

    def _clock(self, chunk: Chunk) -> int:
        return self.epoch * len(self.windows) + chunk.words_before


def shuffled_chunks(words: int, span: int, seed: int, done: int, until: int) -> Iterator[Chunk]:
    """From the first `done` words to the first `until`. Their order does not depend on `span`."""
    stretch = min(max(_SHORTEST_STRETCH, 1 << (words // _STRETCHES).bit_length()), _LONGEST_STRETCH)
    before = 0
    for start in np.random.default_rng(seed).permutation(range(0, words, stretch)).tolist():
        stop = min(start + stretch, words, start + until - before)
        for begin in range(start + max(0, done - before), stop, span):
            yield Chunk(begin, min(begin + span, stop), before + begin - start)
        before += stop - start


def reach_of(corpus: Corpus | Shards, settings: Settings) -> int:
    return corpus._longest_sentence if settings.context == "sentence" else settings.window_size


def widest_context(corpus: Corpus, settings: Settings) -> int:
    return min(sum(settings._sides) * reach_of(corpus, settings), corpus._longest_sentence)


def work_per_word(corpus: Corpus, settings: Settings, vocabulary_size: int) -> int:
    output_rows = {
        "negative": 1 + settings.negative_rate,
        "hierarchical": vocabulary_size.bit_length(),
        "softmax": vocabulary_size,
    }[settings.loss]
    input_rows = widest_context(corpus, settings)
    return input_rows * output_rows * (settings.embedding_dimension + _ROW_OVERHEAD)


def chunk_span(corpus: Corpus, work: int, batch_size: int) -> int:
    """The words in a chunk: `batch_size` sentences' worth, within the bounds on its work."""
    wanted = batch_size * len(corpus._ids) // len(corpus)
    return max(1, min(max(wanted, _LEAST_WORK // work), MOST_WORK // work))
