"""What an ensemble has learnt so far: its runs, aligned, and the members of the run under way."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from w2v._support.arrays import Floats, Integers, blocks
from w2v._support.keys import Keys
from w2v._support.messages import setting
from w2v._support.resources import check_memory
from w2v.formats.stream import check_unchanged
from w2v.models.ensemble.agreement import Agreement
from w2v.models.ensemble.recipes import EnsembleSettings, Member, joined
from w2v.text.corpus import EncodedCorpus
from w2v.text.settings import Tokenization
from w2v.training.epochs import Epoch
from w2v.training.state import ModelState, StoredCorpus
from w2v.vectors.linear import procrustes
from w2v.vectors.search import unit_rows
from w2v.vectors.subwords import Ngrams
from w2v.vectors.table import EmbeddingTable
from w2v.vectors.vectors import Vectors, table_of, vectors_of

_ANCHORS = 10_000  # the commonest words, which runs are aligned on
_ROWS_AT_A_TIME = 4096


@dataclass(frozen=True, eq=False, repr=False)
class EnsembleState:
    """Each trained model gives a new one, so that an interrupt cannot leave it half changed."""

    settings: EnsembleSettings
    recipe: tuple[Member, ...]
    keys: Keys
    counts: Integers
    corpus: EncodedCorpus | StoredCorpus | None  # let go once training is over
    slots: Floats  # (R, V, d), filled as the runs end
    members: Floats  # (V, their dimensions), at length 1 and side by side
    models_done: int = 0
    history: tuple[Epoch, ...] = ()
    ngrams: Ngrams | None = None  # the mean of the runs' rows

    @classmethod
    def untrained(
        cls, settings: EnsembleSettings, recipe: tuple[Member, ...], corpus: EncodedCorpus
    ) -> Self:
        vocabulary, size = corpus.vocabulary, len(corpus.vocabulary)
        dimension = settings.embedding_dimension
        widths = [member.settings_from(settings).embedding_dimension for member in recipe]
        check_memory(
            4 * size * ((settings.runs + 1) * dimension + 2 * sum(widths) + 4 * max(widths)),
            f"an ensemble of {size:,} words in {dimension:,} dimensions",
            f"lower {setting('runs')}, {setting('embedding_dimension')} or "
            f"{setting('max_vocabulary')}",
        )
        slots = np.zeros((settings.runs, size, dimension), np.float32)
        keys = Keys.of(vocabulary.words)
        return cls(settings, recipe, keys, vocabulary.counts, corpus, slots, slots[0, :, :0])

    @property
    def models(self) -> int:
        return self.settings.runs * len(self.recipe)

    @property
    def runs(self) -> Floats:
        """(those that have ended, V, d)"""
        check_unchanged(self.slots)
        return self.slots[: self.models_done // len(self.recipe)]

    def table(self, matrix: Floats, ngrams: Ngrams | None = None) -> EmbeddingTable:
        tokenization = self.settings.only(Tokenization)
        return EmbeddingTable(self.keys, matrix, self.counts, tokenization, ngrams)

    @cached_property
    def vectors(self) -> Vectors:
        """Each word's mean over the runs that saw it."""
        if not len(self.runs):
            raise RuntimeError("the text has been read, but no run has ended; call train() first")
        matrix = np.empty(self.slots.shape[1:], np.float32)
        for block in blocks(len(matrix), _ROWS_AT_A_TIME):
            rows = self.runs[:, block]
            matrix[block] = rows.sum(axis=0) / rows.any(axis=2).sum(axis=0).clip(min=1)[:, None]
        return vectors_of(self.table(matrix, self.ngrams))

    @cached_property
    def agreement(self) -> Agreement:
        return Agreement(table_of(self.vectors), self.runs, self.settings.resample)

    def after(self, model: ModelState) -> Self:
        """With the next member, which is trained. A bootstrap sample has only some of the words."""
        rows = np.fromiter(map(self.keys.find, model.vocabulary.words), np.int64)
        own, ngrams, members = model.blend()[0], None, self.members
        matrix = np.zeros((len(self.keys), own.shape[1]), np.float32)
        if len(self.recipe) == 1:
            matrix[rows], ngrams = own, model.ngram_rows
        else:
            matrix[rows] = unit_rows(own - own.mean(axis=0))
            members = np.hstack([members, matrix])
        done, history = self.models_done + 1, (*self.history, *model.history)
        if done % len(self.recipe):
            return replace(self, members=members, models_done=done, history=history)

        if len(self.recipe) > 1:
            matrix = joined(members, self.counts, self.settings.embedding_dimension)
        rotation = self._onto_the_others(matrix)
        np.matmul(matrix, rotation, out=self.slots[len(self.runs)])
        return replace(
            self,
            corpus=self.corpus if done < self.models else None,
            members=self.slots[0, :, :0],
            models_done=done,
            history=history,
            ngrams=ngrams and self._ngrams_with(ngrams, rotation),
        )

    def _onto_the_others(self, matrix: Floats) -> Floats:
        if not len(self.runs):
            return np.eye(matrix.shape[1], dtype=np.float32)
        others = self.runs[:, :_ANCHORS].sum(axis=0)
        return procrustes(unit_rows(matrix[:_ANCHORS]), unit_rows(others)).astype(np.float32)

    def _ngrams_with(self, new: Ngrams, rotation: Floats) -> Ngrams:
        share = 1 / (len(self.runs) + 1)
        if self.ngrams:
            index, rows = self.ngrams.table, (1 - share) * self.ngrams.rows
        else:
            index = new.table.for_words(self.keys.all)
            rows = np.zeros((len(index), len(rotation)), np.float32)
        rows[index.rows_of(new.table.used)] += new.rows @ (share * rotation)
        return Ngrams(index, rows)
