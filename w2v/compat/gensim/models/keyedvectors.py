"""A table of vectors that can be changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from w2v._support.arrays import Floats, Integers
from w2v._support.files import PathLike, check_writable
from w2v.analysis.vocabulary import checked
from w2v.compat.gensim import _exchange
from w2v.compat.gensim._evaluation import Evaluation
from w2v.compat.gensim._loans import Loan, Share, lent, locks_at
from w2v.compat.gensim._notices import logger
from w2v.compat.gensim._table import Array
from w2v.formats.counts import encode_counts
from w2v.formats.writing import encode_keys
from w2v.training.weights import fill_at_random
from w2v.vectors.ngrams import Ngrams, Spellings
from w2v.vectors.vectors import Vectors

__all__ = ["REAL", "KeyedVectors", "Word2VecKeyedVectors", "pseudorandom_weak_vector"]

REAL = np.float32


class KeyedVectors(Evaluation, stored=True):
    """Keys, and a vector for each."""

    @classmethod
    def from_native(cls, vectors: Vectors) -> Self:
        """A copy of `w2v.Vectors`."""
        counts = checked(vectors).counts
        return cls._of(
            vectors.keys, vectors.matrix.copy(), None if counts is None else counts.copy()
        )

    def to_native(self) -> Vectors:
        """A copy, as `w2v.Vectors`."""
        keys, arrays, _ = self._contents()
        return Vectors(keys.all, self.vectors, arrays.get("counts"))

    @classmethod
    def load_word2vec_format(
        cls,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = REAL,
        no_header: bool = False,
    ) -> Self:
        """`fvocab` has the counts; without it they fall from the number of rows to 1."""
        keys, matrix = _exchange.read(
            fname, binary, encoding, unicode_errors, limit, datatype, no_header
        )
        if fvocab is None:
            return cls._of(keys, matrix)
        return cls._of(keys, matrix, _exchange.counts_of(fvocab, keys, encoding, unicode_errors))

    def save_word2vec_format(
        self,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """By falling `sort_attr`, if the keys have it. A key with white space in it is refused."""
        self._check_shape()
        self.allocate_vecattrs()
        if fvocab is not None:
            if sort_attr not in self.expandos:
                raise ValueError(f"the keys have no {sort_attr!r} to write to `fvocab`")
            check_writable(fvocab)
        rows = np.flatnonzero([key is not None for key in self.index_to_key])
        if sort_attr in self.expandos:  # backwards twice, so that equals keep their order
            rows = rows[::-1][np.argsort(self.expandos[sort_attr][rows[::-1]], kind="stable")[::-1]]
        names = [f"{prefix}{self.index_to_key[row]}" for row in rows.tolist()]
        keys = encode_keys(names, self.vector_size, "binary" if binary else "text")
        header = b"%d %d\n" % (len(keys) if total_vec is None else total_vec, self.vector_size)
        lines = _exchange.encode_rows(keys, self.vectors[rows], binary)
        _exchange.write(fname, chain([header] if write_header else [], lines), append)
        if fvocab is not None:
            _exchange.write(fvocab, encode_counts(keys, self.expandos[sort_attr][rows]), append)

    def intersect_word2vec_format(
        self,
        fname: PathLike,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take the file's vectors for the keys that it shares, and give those the lock `lockf`."""
        keys, matrix = _exchange.read(fname, binary, encoding, unicode_errors)
        if matrix.shape[1] != self.vector_size:
            raise ValueError(
                f"{fname} has vectors of size {matrix.shape[1]}, not {self.vector_size}"
            )
        rows = np.array([self.key_to_index.get(key, -1) for key in keys], np.int64)
        if not (shared := rows >= 0).any():
            raise ValueError(
                f"{fname} has none of the {len(self):,} keys; call build_vocab first, and spell "
                "the words as the file does"
            )
        self._set_rows(rows[shared], matrix[shared])
        self.vectors_lockf = np.resize(getattr(self, "vectors_lockf", REAL(1)), len(self))
        self.vectors_lockf[rows[shared]] = lockf
        logger.info("%d of %d keys took their vectors from %s", shared.sum(), len(self), fname)

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """A new table with those of `keys` that have vectors, in their order."""
        pool = self if allow_inference else self.key_to_index
        kept = [key for key in dict.fromkeys(keys) if key in pool]
        table = KeyedVectors._of(kept, self[kept] if kept else self.vectors[:0].copy())
        if copy_vecattrs:
            rows = np.array([self.get_index(key, -1) for key in kept], np.int64)
            self.allocate_vecattrs()
            for name, values in self.expandos.items():
                table.expandos[name] = values[rows]
                table.expandos[name][rows < 0] = 0
        return table

    @classmethod
    def _of(cls, keys: Iterable[Any], matrix: Array, counts: Array | None = None) -> Self:
        table = cls(matrix.shape[1])
        table._set_keys(keys)
        table.vectors, table.next_index = matrix, len(matrix)
        table.expandos["count"] = np.arange(len(matrix), 0, -1) if counts is None else counts
        return table

    @classmethod
    def _load_native(cls, path: PathLike) -> Self:
        return cls.from_native(Vectors.load(path))

    # What a model asks of its table, and what differs if that has n-grams.

    @contextmanager
    def _lent(self, words: Integers) -> Iterator[Loan]:
        """The rows that a text of these words trains."""
        size, locks = len(self), locks_at(self.vectors_lockf, np.arange(len(self)))
        self.vectors, self.norms = np.require(self.vectors, requirements="W"), None
        with lent(size, Share(self.vectors, words, words)) as inputs:
            yield Loan(inputs, Spellings.none(size), locks)

    def _take_rows(self, own: Floats, ngrams: Ngrams | None) -> None:
        self._own_rows[:] = own

    def _ngrams_of(self, words: Sequence[Any]) -> Ngrams | None:
        return None

    def _sizes(self, size: int) -> dict[str, int]:
        return {"vectors": 4 * size * self.vector_size}


Word2VecKeyedVectors = KeyedVectors


def pseudorandom_weak_vector(
    size: int, seed_string: str | None = None, hashfxn: Callable[[str], int] = hash
) -> Floats:
    """A small random vector, like a word's before training."""
    vector = np.empty((1, size), REAL)
    fill_at_random(vector, hashfxn(seed_string) % 2**32 if seed_string else None)
    vector /= 2
    return vector.reshape(size)
