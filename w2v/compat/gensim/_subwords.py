"""`KeyedVectors` with character n-grams."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from w2v._support.arrays import Floats, Integers, blocks
from w2v._support.keys import Keys
from w2v._support.options import whole_number
from w2v.analysis.vocabulary import checked
from w2v.compat.gensim._loans import Loan, Share, lent, locks_at
from w2v.compat.gensim._table import Array
from w2v.compat.gensim.models.keyedvectors import KeyedVectors
from w2v.formats import native
from w2v.vectors.ngrams import NgramIndex, Ngrams, Spellings, compose, own_rows_for
from w2v.vectors.vectors import Vectors

_WORDS_AT_A_TIME = 1 << 15
_LENGTH = whole_number(0, 2**31)


class FastTextKeyedVectors(KeyedVectors, stored=True):
    """A row of `vectors` is the mean of one of `vectors_vocab` and several of `vectors_ngrams`."""

    def __init__(
        self,
        vector_size: int,
        min_n: int,
        max_n: int,
        bucket: int,
        count: int = 0,
        dtype: DTypeLike = np.float32,
    ) -> None:
        if np.dtype(dtype) != np.float32:
            raise ValueError(f"vectors with n-grams are float32, not `dtype={np.dtype(dtype)}`")
        super().__init__(vector_size, count)
        self.min_n, self.max_n = _LENGTH.check("min_n", min_n), _LENGTH.check("max_n", max_n)
        self.bucket = _LENGTH.check("bucket", bucket) if max_n >= max(min_n, 1) else 0
        self.vectors_vocab: Floats = np.zeros((count, vector_size), np.float32)
        self.vectors_ngrams: Floats = np.zeros((self.bucket, vector_size), np.float32)
        self.vectors_lockf = np.ones(1, np.float32)
        self.vectors_ngrams_lockf = np.ones(1, np.float32)
        self._encoding = "utf-8"  # of the bytes that are hashed

    @property
    def vectors_vocab_lockf(self) -> Array:
        return self.vectors_lockf

    @vectors_vocab_lockf.setter
    def vectors_vocab_lockf(self, factors: Array) -> None:
        self.vectors_lockf = factors

    @property
    def buckets_word(self) -> Sequence[Array]:
        """Each word's rows of `vectors_ngrams`."""
        return _Buckets(self)

    def __contains__(self, key: Any) -> bool:
        return (self.bucket > 0 and isinstance(key, str)) or self.has_index_for(key)

    def get_vector(self, word: Any, norm: bool = False) -> Array:
        """A word that is not a key has the mean of its n-grams, or zeros if it has none."""
        return super().get_vector(word, norm)

    def get_sentence_vector(self, sentence: Sequence[str]) -> Array:
        return self.get_mean_vector(sentence)

    def adjust_vectors(self) -> None:
        """Make `vectors` anew from the other two matrices."""
        self.vectors, self.norms = np.empty_like(self.vectors_vocab), None
        ngrams = np.ascontiguousarray(self.vectors_ngrams, np.float32)
        for block in blocks(len(self), _WORDS_AT_A_TIME):
            spellings = self._spell(self.index_to_key[block])
            self.vectors[block] = compose(self.vectors_vocab[block], ngrams, spellings)

    def resize_vectors(self, seed: int | None = 0) -> None:
        super().resize_vectors(seed)
        self.adjust_vectors()

    @classmethod
    def from_native(cls, vectors: Vectors) -> Self:
        """A copy of `w2v.Vectors` that have n-grams."""
        if not (ngrams := checked(vectors)._ngrams):
            raise ValueError("these vectors have no n-grams; use KeyedVectors")
        plain, index = KeyedVectors.from_native(vectors), ngrams.table
        table = cls(plain.vector_size, index.shortest, index.longest, index.buckets)
        table._take_ngrams(ngrams)
        table.add_vectors(plain.index_to_key, plain.vectors, plain.expandos)
        return table

    def to_native(self) -> Vectors:
        vectors = super().to_native()
        if not self.bucket:
            return vectors
        return vectors._carrying(None, Ngrams(self._index(), self.vectors_ngrams.copy()))

    def _index(self, used: Iterable[int] | None = None) -> NgramIndex:
        buckets = (
            np.arange(self.bucket, dtype=np.uint32) if used is None else np.array(used, np.uint32)
        )
        return NgramIndex(self.min_n, self.max_n, self.bucket, buckets, self._encoding)

    def _spell(self, words: Sequence[Any]) -> Spellings:
        if not self.bucket:
            return Spellings.none(len(words))
        starts, buckets = self._index(()).hash(words)
        return Spellings(starts, buckets.astype(np.int64))

    def _vector(self, key: Any) -> Array:
        if self.has_index_for(key) or key not in self:
            return super()._vector(key)
        rows = self.vectors_ngrams[self._spell([key]).rows]
        return np.asarray(rows.sum(axis=0) / max(len(rows), 1))

    def _is_known(self, key: Any) -> bool:
        """Every string is `in` this table, but one with no trained n-gram has only zeros."""
        return self.has_index_for(key) or (key in self and bool(self._vector(key).any()))

    @property
    def _own_rows(self) -> Array:
        return self.vectors_vocab

    def _clear(self) -> None:
        super()._clear()
        self.vectors_vocab = self.vectors.copy()
        self.vectors_ngrams = np.zeros((self.bucket, self.vector_size), np.float32)

    def _grow(self) -> None:
        super()._grow()
        self.vectors_vocab = self._resized("vectors_vocab", self.vectors_vocab)

    def _reorder(self, order: Integers) -> None:
        super()._reorder(order)
        if len(self.vectors_vocab):
            self.vectors_vocab = self.vectors_vocab[order]

    def _set_rows(self, rows: Integers, values: Array) -> None:
        """The words' own rows follow, or training would undo the change."""
        super()._set_rows(rows, values)
        spellings = self._spell([self.index_to_key[row] for row in rows.tolist()])
        self.vectors_vocab = np.require(self.vectors_vocab, requirements="W")
        self.vectors_vocab[rows] = own_rows_for(values, self.vectors_ngrams, spellings)

    def _take_ngrams(self, ngrams: Ngrams) -> None:
        self._encoding = ngrams.table.encoding
        self.vectors_ngrams[ngrams.table.used] = ngrams.rows

    def _take_rows(self, own: Floats, ngrams: Ngrams | None) -> None:
        super()._take_rows(own, None)
        if ngrams:
            self._take_ngrams(ngrams)
        self.adjust_vectors()

    def _ngrams_of(self, words: Sequence[Any]) -> Ngrams | None:
        if not self.bucket:
            return None
        index = self._index(()).for_words(words)
        return Ngrams(index, self.vectors_ngrams[index.used])

    @contextmanager
    def _lent(self, words: Integers) -> Iterator[Loan]:
        size, keys = len(self), [self.index_to_key[row] for row in words.tolist()]
        index = self._index(()).for_words(keys if self.bucket else [])
        spelt = index.spell(keys) if self.bucket else Spellings.none(len(keys))
        lengths = np.bincount(words + 1, spelt.lengths, size + 1).astype(np.int64)
        used = index.used.astype(np.int64)
        locks = (
            locks_at(self.vectors_lockf, np.arange(size)),
            locks_at(self.vectors_ngrams_lockf, used),
        )

        self.vectors_vocab = np.require(self.vectors_vocab, np.float32, "W")
        self.vectors_ngrams = np.require(self.vectors_ngrams, np.float32, "W")
        own = Share(self.vectors_vocab, words, words)
        ngrams = Share(self.vectors_ngrams, used, size + np.arange(len(used)))
        try:
            with lent(size + len(used), own, ngrams) as inputs:
                yield Loan(inputs, Spellings(lengths.cumsum(), spelt.rows), np.concatenate(locks))
        finally:
            self.adjust_vectors()

    def _sizes(self, size: int) -> dict[str, int]:
        row = 4 * self.vector_size
        spellings = 64 + 100 * size + 4 * len(self._spell(self.index_to_key).rows)
        ngrams = {"syn0_ngrams": self.bucket * row, "buckets_word": spellings}
        return {"syn0_vocab": size * row} | (ngrams if self.bucket else {})

    def _contents(self) -> native.Contents:
        keys, arrays, _ = contents = super()._contents()
        if not self.bucket:
            return contents
        ngrams = Ngrams(self._index(), self.vectors_ngrams)
        return native.Contents(
            keys, {**arrays, **ngrams.arrays()}, {"ngrams": ngrams.table.stored()}
        )

    def _restore(self, keys: Keys) -> None:
        super()._restore(keys)
        shapes = self.vectors_vocab.shape, self.vectors_ngrams.shape
        if shapes != (self.vectors.shape, (self.bucket, self.vector_size)):
            raise ValueError("its n-grams do not fit its vectors")


class _Buckets(Sequence[Any]):
    """Hashed when they are asked for, since the keys may change."""

    def __init__(self, table: FastTextKeyedVectors) -> None:
        self._table = table

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, row: int | slice) -> Any:
        if isinstance(row, slice):
            return [self[n] for n in range(len(self))[row]]
        return self._table._spell([self._table.index_to_key[row]]).rows.astype(np.uint32)
