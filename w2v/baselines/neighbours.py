"""Counting the words that stand near each word."""

from itertools import pairwise
from typing import Any

import numpy as np

from w2v._core.text import PairCounter
from w2v._support.arrays import Integers
from w2v._support.room import check_memory
from w2v._support.threads import available_cores, map_ahead
from w2v.baselines.settings import Window
from w2v.baselines.sparse import Sparse, from_rows, index_type
from w2v.baselines.word_matrix import WordMatrix
from w2v.baselines.words import Words
from w2v.text.corpus import Corpus, as_corpus
from w2v.text.sources import Sentences
from w2v.training.checks import check_has_pairs

# Each band of rows scans the whole corpus, so more of them take more time and less memory.
_FEWEST_BANDS, _BANDS_PER_THREAD = 16, 4


def cooccurrence(sentences: Sentences | Corpus, **settings: Any) -> WordMatrix:
    """How often each word stands within `window_size` of each other one, on the same line.

    The other settings are those of `Corpus`.
    """
    asked = Window._from_keywords(settings)
    corpus = as_corpus(sentences, settings)
    check_has_pairs(corpus)
    reach = min(asked.window_size, corpus._longest_sentence)
    matrix = _count(corpus, reach, asked.threads or available_cores())
    return WordMatrix(Words.of(corpus._vocabulary, corpus._settings), matrix)


def _count(corpus: Corpus, reach: int, threads: int) -> Sparse:
    """The first pass finds the matrix's size, so that it is refused or allocated just once."""
    counts = corpus._vocabulary.counts
    counter = PairCounter(corpus._ids, corpus._offsets, counts, reach)
    # With a long reach, narrower bands keep Ctrl-C prompt.
    bands = _bands(counts, max(_FEWEST_BANDS, _BANDS_PER_THREAD * threads, reach))
    lengths = map_ahead(lambda band: counter.rows(*band, 0)[0], bands, threads)
    offsets = np.concatenate([[0], *lengths]).cumsum()

    cells, size = int(offsets[-1]), len(counts)
    index = np.dtype(index_type(cells))
    check_memory(
        cells * (index.itemsize + 8),
        f"a co-occurrence matrix of {size:,} words, with {cells:,} cells that are not 0,",
        "lower `max_vocabulary` or `window_size`, or raise `min_count`",
    )
    columns, values = np.empty(cells, index), np.empty(cells, np.int64)

    def fill(band: tuple[int, int]) -> None:
        own = offsets[band[0] : band[1] + 1]
        _, met, sums = counter.rows(*band, own[-1] - own[0])
        rows = from_rows(sums, met, own - own[0], size)  # sorts them, on this thread
        columns[own[0] : own[-1]], values[own[0] : own[-1]] = rows.indices, rows.data

    list(map_ahead(fill, bands, threads))
    return from_rows(values, columns, offsets, size)


def _bands(counts: Integers, number: int) -> list[tuple[int, int]]:
    """First and stop ids, for runs of words that occur about equally often in all."""
    totals = counts.cumsum()
    stops = totals.searchsorted(np.linspace(0, totals[-1], number, endpoint=False)[1:]) + 1
    return list(pairwise(sorted({0, *stops.tolist(), len(counts)})))
