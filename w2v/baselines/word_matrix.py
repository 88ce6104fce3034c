"""Words by their contexts: as counts, as PMI, and as vectors."""

import math
from typing import Any

import numpy as np

from w2v._support.arrays import Key, blocks
from w2v._support.room import check_memory, in_units
from w2v.baselines.settings import Association, Columns, Compression
from w2v.baselines.sparse import Sparse, by_cell, size_of
from w2v.baselines.svd import truncated_svd
from w2v.baselines.words import Words
from w2v.vectors.vectors import Vectors

_CELLS_AT_A_TIME = 1 << 20
_MOST_WORDS_UNASKED = 30_000  # as both rows and columns
_MORE_PAIRS = "give more text, or lower `shift`"


class WordMatrix:
    """A sparse `matrix` with a row and a column for each of `words`, the commonest first."""

    def __init__(self, words: Words, matrix: Sparse) -> None:
        self._words, self.matrix = words, matrix

    @property
    def words(self) -> tuple[Key, ...]:
        return self._words.vocabulary.words

    def __getitem__(self, pair: tuple[Key, Key]) -> float:
        """The cell of a word and a context."""
        word, context = (self._words.reading._known_row_of(each, self._words.keys) for each in pair)
        value: float = self.matrix[word, context].item()
        return value

    def vectors(self, **settings: Any) -> Vectors:
        """The rows as they are: whole, or in the columns of the commonest `contexts`."""
        size, contexts = len(self.words), Columns._from_keywords(settings).contexts
        width = min(contexts or size, size)
        table, remedy = f"a table of {size:,} by {width:,}", "lower `contexts` or `max_vocabulary`"
        if contexts is None and size > _MOST_WORDS_UNASKED:
            raise ValueError(f"{table} would take {in_units(4 * size * width)}; {remedy}")
        check_memory(2 * size_of(self.matrix) + 4 * size * width, table, remedy)
        rows = self.matrix[:, :width].astype(np.float32).toarray()
        return self._words.with_rows(rows, f"raise `contexts`, {_MORE_PAIRS}")

    def svd(self, **settings: Any) -> Vectors:
        """The rows compressed: U times the singular values to the power `eigenvalue_weight`."""
        asked = Compression._from_keywords(settings)
        svd = truncated_svd(self.matrix, asked.embedding_dimension)
        rows = svd.project(self.matrix, asked.eigenvalue_weight)
        return self._words.with_rows(rows, f"raise `embedding_dimension`, {_MORE_PAIRS}")

    def __repr__(self) -> str:
        return f"<WordMatrix: {len(self.words):,} words, {self.matrix.nnz:,} cells stored>"


def pmi(counts: WordMatrix, **settings: Any) -> WordMatrix:
    """ln(P(context | word) / P(context)) - ln(`shift`). A pair that never occurs is left at 0.

    P(context) is from the contexts' counts to the power `smoothing`, 0.75 by default.
    """
    asked = Association._from_keywords(settings)
    if not (isinstance(counts, WordMatrix) and counts.matrix.dtype.kind == "i"):
        raise TypeError(f"PMI needs the counts that cooccurrence() gives, not {counts!r:.80}")
    pairs = counts.matrix
    check_memory(
        2 * size_of(pairs),
        f"the PMI of {pairs.nnz:,} pairs of words",
        "lower `max_vocabulary` or `window_size`, or raise `min_count`",
    )
    of_words = pairs.sum(axis=1).astype(np.float64)
    of_contexts = pairs.sum(axis=0).astype(np.float64)
    of_contexts[of_contexts > 0] **= 0.75 if asked.smoothing is None else asked.smoothing
    total = of_contexts.sum()

    scores = pairs.astype(np.float32)
    rows = by_cell(pairs, np.arange(len(of_words), dtype=pairs.indices.dtype))
    for cells in blocks(pairs.nnz, _CELLS_AT_A_TIME):
        apart = of_words[rows[cells]] * of_contexts[pairs.indices[cells]]
        scores.data[cells] = np.log(pairs.data[cells] * total / apart) - math.log(asked.shift)
    return WordMatrix(counts._words, scores)


def ppmi(counts: WordMatrix, **settings: Any) -> WordMatrix:
    """`pmi`, with 0 in place of what is negative."""
    table = pmi(counts, **settings)
    np.maximum(table.matrix.data, 0, out=table.matrix.data)
    table.matrix.eliminate_zeros()
    return table
