"""Documents by their words: counted, weighted, and compressed by LSA."""

import math
import os
import warnings
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Floats, Key
from w2v._support.keys import Keys
from w2v._support.room import check_memory
from w2v.baselines.settings import WEIGHTINGS, LsaSettings
from w2v.baselines.sparse import Sparse, by_cell, from_rows
from w2v.baselines.svd import truncated_svd
from w2v.baselines.words import Words
from w2v.text.bags import Bags, bags_of, bags_with_vocabulary, inverse_frequencies, listed
from w2v.text.corpus import Corpus, already_encoded, as_corpus, open_for_reading
from w2v.text.pipeline import CustomTokenizer
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Sentences, Text, lines_in
from w2v.vectors.vectors import Vectors

_SUSPICIOUS_SHARE_UNKNOWN = 0.5
_BYTES_PER_TOKEN = 40  # while the rows are made and weighted


class DocumentTerms:
    """A sparse `matrix` with a row for each document, and a column for each of `words`."""

    def __init__(self, bags: Bags, words: Words, weighting: str) -> None:
        self._words, self._weighting = words, weighting
        counts = _counted(bags, words)
        self._weights = _weights_of_words(counts, weighting)
        self.matrix = self._weighted(counts)

    @property
    def words(self) -> tuple[Key, ...]:
        return self._words.vocabulary.words

    def transform(
        self, sentences: Sentences | Corpus, *, tokenizer: str | CustomTokenizer | None = None
    ) -> Sparse:
        """Rows for other documents, with these words and their weights."""
        reading = self._words.reading._with(tokenizer)
        if isinstance(source := already_encoded(sentences), Corpus):
            bags = _bags_in(source)
        else:
            documents, _ = _listed(source, {"encoding": reading.encoding, "errors": reading.errors})
            bags = bags_of(documents, reading)
        counts = _counted(bags, self._words)
        if (unknown := len(bags.ids) - counts.sum()) > _SUSPICIOUS_SHARE_UNKNOWN * len(bags.ids):
            warnings.warn(
                f"{unknown:,} of {len(bags.ids):,} tokens are not among the table's words; if this "
                "text needs splitting in another way, pass `tokenizer`",
                stacklevel=2,
            )
        return self._weighted(counts)

    def _weighted(self, counts: Sparse) -> Sparse:
        if self._weighting == "counts":
            return counts
        matrix = counts.astype(np.float32)
        if self._weighting == "log-entropy":
            np.log1p(matrix.data, out=matrix.data)
        matrix.data *= self._weights[matrix.indices]
        if self._weighting == "tfidf":
            matrix.data /= by_cell(matrix, np.sqrt(matrix.power(2).sum(axis=1)))
        return matrix

    def __repr__(self) -> str:
        return "<DocumentTerms: {:,} documents, {:,} words>".format(*self.matrix.shape)


class Lsa:
    """The vectors of the `terms`, and those of the `documents`, whose keys count from 0."""

    def __init__(self, table: DocumentTerms, settings: LsaSettings) -> None:
        self._table = table
        self._svd = svd = truncated_svd(table.matrix, settings.embedding_dimension)
        terms = svd.directions * svd.values**settings.eigenvalue_weight
        self.terms = table._words.with_rows(
            terms, "raise `embedding_dimension`, or give more lines of text"
        )

    @cached_property
    def documents(self) -> Vectors:
        rows = self._svd.project(self._table.matrix)
        return Vectors._around(Keys.of(range(len(rows))), rows, None)

    def transform(
        self, sentences: Sentences | Corpus, *, tokenizer: str | CustomTokenizer | None = None
    ) -> Floats:
        """(documents, d): other documents, in the space of `documents`."""
        return self._svd.project(self._table.transform(sentences, tokenizer=tokenizer))

    def __repr__(self) -> str:
        return f"<Lsa: {self._table.matrix.shape[0]:,} documents, {len(self.terms):,} terms>"


def document_term_matrix(
    sentences: Sentences | Corpus, *, weighting: str = "counts", **settings: Any
) -> DocumentTerms:
    """A document is an item of a list, or a line of a file. It has a row even if it is empty.

    `weighting` is "counts", "tfidf" or "log-entropy". The other settings are those of `Corpus`.
    """
    WEIGHTINGS.check("weighting", weighting)
    ReadingSettings._from_keywords(settings)
    if isinstance(source := already_encoded(sentences), Corpus):
        corpus = as_corpus(source, settings)
        vocabulary, reading = corpus._vocabulary, corpus._settings
        bags = _bags_in(corpus)
    else:
        documents, reading = _listed(source, settings)
        bags, vocabulary, reading = bags_with_vocabulary(documents, reading)
    return DocumentTerms(bags, Words.of(vocabulary, reading), weighting)


def lsa(sentences: Sentences | Corpus, **settings: Any) -> Lsa:
    """Latent semantic analysis (Deerwester et al. 1990): the SVD of `document_term_matrix`."""
    asked = LsaSettings._from_keywords(settings)
    reading = ReadingSettings._among(settings)
    table = document_term_matrix(sentences, weighting=asked.weighting, **reading)
    if _filled_rows(table.matrix) < 2:
        raise ValueError(
            "LSA compares documents, and this text has only one; put each on a line of its own"
        )
    return Lsa(table, asked)


def _bags_in(corpus: Corpus) -> Bags:
    return Bags(corpus._vocabulary.words, corpus._ids, corpus._offsets)


def _listed(sentences: Sentences, keywords: Mapping[str, Any]) -> tuple[list[Any], ReadingSettings]:
    items: Any = sentences
    if not isinstance(items, str | os.PathLike):
        items = listed(items)
    source, settings = open_for_reading(items, keywords)
    if isinstance(source, Text) and source.files:
        return lines_in(source.files, settings.encoding, settings.errors), settings
    return items, settings


def _counted(bags: Bags, words: Words) -> Sparse:
    check_memory(
        _BYTES_PER_TOKEN * len(bags.ids),
        f"a document-term matrix of {len(bags.ids):,} tokens",
        "give less text, or encode it with a lower `max_vocabulary`",
    )
    keys = words.keys
    columns = np.array([keys.find(keys.typed(word)) for word in bags.words], np.int32)
    ids, offsets = bags.keeping(columns >= 0)
    return from_rows(np.ones(len(ids), np.int64), columns[ids], offsets, len(keys))


def _filled_rows(matrix: Sparse) -> int:
    return int(np.count_nonzero(np.diff(matrix.indptr)))


def _weights_of_words(counts: Sparse, weighting: str) -> NDArray[np.float64]:
    documents, size = counts.shape
    if weighting == "log-entropy":
        shares = counts.data / counts.sum(axis=0)[counts.indices]
        entropies = -np.bincount(counts.indices, shares * np.log(shares), size)
        return 1 - entropies / math.log1p(_filled_rows(counts))
    return inverse_frequencies(np.bincount(counts.indices, minlength=size), documents)
