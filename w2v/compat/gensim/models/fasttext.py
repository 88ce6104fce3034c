"""word2vec with character n-grams, and fastText's own models."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from w2v._support.arrays import Floats, Integers, blocks
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.options import whole_number
from w2v._support.streams import ENCODING
from w2v.analysis.words import checked
from w2v.compat.gensim._corpora import TrimRule
from w2v.compat.gensim._files import Array
from w2v.compat.gensim._training import (
    SETTINGS,
    InputRows,
    RowSelection,
    from_other_end,
    gensim_settings,
    locks_at,
    working_copy,
)
from w2v.compat.gensim.models.keyedvectors import KeyedVectors
from w2v.compat.gensim.models.word2vec import Word2Vec, refusing_old_names
from w2v.formats import fasttext, native
from w2v.formats.stream import open_stream
from w2v.training.settings import Settings
from w2v.vectors.subwords import NgramIndex, Ngrams, Subwords, compose, own_rows_for
from w2v.vectors.vectors import Vectors, table_of, vectors_of

__all__ = [
    "FastText",
    "FastTextKeyedVectors",
    "ft_ngram_hashes",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]

# As fastText's files number them.
_HIERARCHICAL, _NEGATIVE = 1, 2
_CBOW, _SKIP_GRAM = 1, 2
_VERSION = 12

_WORDS_AT_A_TIME = 1 << 15
_LENGTH = whole_number(0, 2**31)


class FastTextKeyedVectors(KeyedVectors, stored=True):
    """A row of `vectors` is the mean of one of `vectors_vocab` and several of `vectors_ngrams`.

    >>> "unseen" in FastText(sentences, bucket=1000).wv
    True
    """

    compatible_hash = True  # with fastText's, which early releases of gensim were not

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
            subwords = self.buckets_of(self.index_to_key[block])
            self.vectors[block] = compose(self.vectors_vocab[block], ngrams, subwords)

    def resize_vectors(self, seed: int | None = 0) -> None:
        super().resize_vectors(seed)
        self.adjust_vectors()

    @classmethod
    def from_native(cls, vectors: Vectors) -> Self:
        """A copy of `w2v.Vectors` that have n-grams."""
        if not (ngrams := checked(vectors).ngrams):
            raise ValueError("these vectors have no n-grams; use KeyedVectors")
        plain, index = KeyedVectors.from_native(vectors), ngrams.table
        table = cls(plain.vector_size, index.shortest, index.longest, index.buckets)
        table.take_ngrams(ngrams)
        table.add_vectors(plain.index_to_key, plain.vectors, plain.expandos)
        return table

    def to_native(self) -> Vectors:
        vectors = super().to_native()
        if not self.bucket:
            return vectors
        ngrams = Ngrams(self.ngram_index(whole=True), self.vectors_ngrams.copy())
        return vectors_of(replace(table_of(vectors), ngrams=ngrams))

    # Not gensim's: what a model and a file ask of a table, as in `KeyedVectors`.

    def ngram_index(self, whole: bool = False) -> NgramIndex:
        """With a row for every bucket, or else for none, which is enough for hashing."""
        used = np.arange(self.bucket if whole else 0, dtype=np.uint32)
        return NgramIndex(self.min_n, self.max_n, self.bucket, used, self._encoding)

    def buckets_of(self, words: Sequence[Any]) -> Subwords:
        if not self.bucket:
            return Subwords.none(len(words))
        starts, buckets = self.ngram_index().hash(words)
        return Subwords(starts, buckets.astype(np.int64))

    def _vector(self, key: Any) -> Array:
        if self.has_index_for(key) or key not in self:
            return super()._vector(key)
        rows = self.vectors_ngrams[self.buckets_of([key]).rows]
        return np.asarray(rows.sum(axis=0) / max(len(rows), 1))

    def _is_known(self, key: Any) -> bool:
        """Every string is `in` this table, but one with no trained n-gram has only zeros."""
        return self.has_index_for(key) or (key in self and bool(self._vector(key).any()))

    @property
    def own_rows(self) -> Array:
        return self.vectors_vocab

    def clear_rows(self) -> None:
        super().clear_rows()
        self.vectors_vocab = self.vectors.copy()
        self.vectors_ngrams = np.zeros((self.bucket, self.vector_size), np.float32)

    def _grow(self) -> None:
        super()._grow()
        self.vectors_vocab = self._resized("vectors_vocab", self.vectors_vocab)

    def reorder_rows(self, order: Integers) -> None:
        super().reorder_rows(order)
        if len(self.vectors_vocab):
            self.vectors_vocab = self.vectors_vocab[order]

    def _set_rows(self, rows: Integers, values: Array) -> None:
        """The words' own rows follow, or training would undo the change."""
        super()._set_rows(rows, values)
        subwords = self.buckets_of([self.index_to_key[row] for row in rows.tolist()])
        self.vectors_vocab = np.require(self.vectors_vocab, requirements="W")
        self.vectors_vocab[rows] = own_rows_for(values, self.vectors_ngrams, subwords)

    def take_ngrams(self, ngrams: Ngrams) -> None:
        self._encoding = ngrams.table.encoding
        self.vectors_ngrams[ngrams.table.used] = ngrams.rows

    def take_file(self, stored: fasttext.FastTextFile) -> None:
        self._encoding, self.vectors_vocab = stored.encoding, np.array(stored.words)
        self.vectors_ngrams[:] = stored.ngrams[: self.bucket]
        self.adjust_vectors()

    def take_rows(self, own: Floats, ngrams: Ngrams | None) -> None:
        super().take_rows(own, None)
        if ngrams:
            self.take_ngrams(ngrams)
        self.adjust_vectors()

    def ngrams_of(self, words: Sequence[Any]) -> Ngrams | None:
        if not self.bucket:
            return None
        index = self.ngram_index().for_words(words)
        return Ngrams(index, self.vectors_ngrams[index.used])

    @contextmanager
    def input_rows(self, words: Integers) -> Iterator[InputRows]:
        size, keys = len(self), [self.index_to_key[row] for row in words.tolist()]
        index = self.ngram_index().for_words(keys if self.bucket else [])
        spelt = index.spell(keys) if self.bucket else Subwords.none(len(keys))
        lengths = np.bincount(words + 1, spelt.lengths, size + 1).astype(np.int64)
        used = index.used.astype(np.int64)
        own_locks = locks_at(self.vectors_lockf, np.arange(size))
        locks = np.append(own_locks, locks_at(self.vectors_ngrams_lockf, used))

        self.vectors_vocab = np.require(self.vectors_vocab, np.float32, "W")
        self.vectors_ngrams = np.require(self.vectors_ngrams, np.float32, "W")
        own = RowSelection(self.vectors_vocab, words, words)
        ngrams = RowSelection(self.vectors_ngrams, used, size + np.arange(len(used)))
        try:
            with working_copy(size + len(used), own, ngrams) as inputs:
                yield InputRows(inputs, Subwords(lengths.cumsum(), spelt.rows), locks)
        finally:
            self.adjust_vectors()

    def memory_needs(self, size: int) -> dict[str, int]:
        row = 4 * self.vector_size
        subwords = 64 + 100 * size + 4 * len(self.buckets_of(self.index_to_key).rows)
        ngrams = {"syn0_ngrams": self.bucket * row, "buckets_word": subwords}
        return {"syn0_vocab": size * row} | (ngrams if self.bucket else {})

    def file_contents(self) -> native.Contents:
        keys, arrays, _ = contents = super().file_contents()
        if not self.bucket:
            return contents
        ngrams = Ngrams(self.ngram_index(whole=True), self.vectors_ngrams)
        metadata = {"ngrams": ngrams.table.stored()}
        return native.Contents(keys, {**arrays, **ngrams.arrays()}, metadata)

    def restore_from_file(self, keys: Keys) -> None:
        super().restore_from_file(keys)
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
        return self._table.buckets_of([self._table.index_to_key[row]]).rows.astype(np.uint32)


class FastText(Word2Vec, stored=True):
    """N-grams of `min_n` to `max_n` characters are hashed into `bucket` rows.

    >>> FastText(sentences, vector_size=20, bucket=1000).wv["parisian"].shape
    (20,)
    """

    wv: FastTextKeyedVectors

    @refusing_old_names
    def __init__(
        self,
        sentences: Any = None,
        corpus_file: PathLike | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float | None = 1e-3,
        seed: int | None = 1,
        workers: int = 3,
        min_alpha: float = 1e-4,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[str], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule = None,
        batch_words: int = 10000,
        callbacks: Iterable[Any] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        shared = {name: value for name, value in locals().items() if name in SETTINGS}
        if word_ngrams != 1:
            raise NotImplementedError("`word_ngrams` must be 1; to join words, use Phrases")
        self.word_ngrams, self._hashing = word_ngrams, (min_n, max_n, bucket)
        super().__init__(
            sentences,
            corpus_file,
            hashfxn=hashfxn,
            trim_rule=trim_rule,
            callbacks=callbacks,
            **shared,
        )

    def _empty_table(self) -> FastTextKeyedVectors:
        return FastTextKeyedVectors(self.vector_size, *self._hashing)

    @classmethod
    def _native_options(cls, settings: Settings) -> dict[str, Any]:
        min_n, max_n = settings.subwords or (1, 0)
        hashing = {"min_n": min_n, "max_n": max_n, "bucket": settings.buckets}
        return gensim_settings(settings) | hashing


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    """The word's rows of `vectors_ngrams`."""
    return list(FastTextKeyedVectors(0, minn, maxn, num_buckets).buckets_of([word]).rows.tolist())


def load_facebook_vectors(path: PathLike, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """The words and n-grams of fastText's .bin file.

    >>> vector = load_facebook_vectors("fasttext.bin")["parisian"]
    """
    stored = _parse(path, encoding)
    args = stored.settings
    table = FastTextKeyedVectors(args.dimension, args.shortest, args.longest, args.buckets)
    table.append_keys(stored.keys.all)
    table.expandos["count"] = stored.counts
    table.take_file(stored)
    return table


def load_facebook_model(path: PathLike, encoding: str = "utf-8") -> FastText:
    """All of fastText's .bin file, so that it can be trained further.

    >>> load_facebook_model("fasttext.bin").build_vocab(sentences, update=True)
    """
    stored = _parse(path, encoding)
    settings = stored.settings
    if settings.loss not in (_HIERARCHICAL, _NEGATIVE):
        raise ValueError(f"{path} was trained by a full softmax; use load_facebook_vectors")
    model = FastText(
        sg=int(settings.kind == _SKIP_GRAM),
        hs=int(settings.loss == _HIERARCHICAL),
        negative=settings.negatives if settings.loss == _NEGATIVE else 0,
        vector_size=settings.dimension,
        window=settings.window,
        epochs=settings.epochs,
        min_count=settings.min_count,
        sample=settings.subsampling,
        min_n=settings.shortest,
        max_n=settings.longest,
        bucket=settings.buckets,
    )
    model.adopt_vocabulary(stored.keys.all, stored.counts)
    model.corpus_total_words, model.raw_vocab = stored.tokens, {}
    model.wv.take_file(stored)
    if model.hs:
        model.syn1[:] = _turned(stored.outputs)
    else:
        model.syn1neg[:] = stored.outputs
    return model


def save_facebook_model(
    model: FastText,
    path: PathLike,
    encoding: str = "utf-8",
    lr_update_rate: int = 100,
    word_ngrams: int = 1,
) -> None:
    """Write fastText's .bin file. Of two losses, hierarchical softmax is kept.

    >>> save_facebook_model(FastText(sentences, bucket=1000), "fasttext.bin")
    """
    model.check_fits_together()
    table, keys = model.wv, model.wv.file_contents().keys
    hashed_as = table.ngram_index().encoding
    if table.bucket and codecs.lookup(encoding).name != hashed_as:
        raise ValueError(f"the n-grams were hashed as {hashed_as}; pass that as `encoding`")
    settings = fasttext.FastTextArgs(
        dimension=model.vector_size,
        window=model.window,
        epochs=model.epochs,
        min_count=int(model.min_count),
        negatives=model.negative,
        word_ngrams=word_ngrams,
        loss=_HIERARCHICAL if model.hs else _NEGATIVE,
        kind=_SKIP_GRAM if model.sg else _CBOW,
        buckets=table.bucket,
        shortest=table.min_n,
        longest=table.max_n,
        update_rate=lr_update_rate,
        subsampling=model.sample or 0,
    )
    outputs = _turned(model.syn1) if model.hs else model.syn1neg
    matrices = (np.asarray(m, "<f4") for m in (table.vectors_vocab, table.vectors_ngrams, outputs))
    words = keys, table.expandos["count"], model.corpus_total_words, encoding
    fasttext.write(path, fasttext.FastTextFile(_VERSION, settings, *words, *matrices))


def _turned(nodes: Floats) -> Floats:
    """fastText has the same tree, but numbers it from the leaves, and has the opposite labels."""
    return -from_other_end(nodes)


def _parse(path: PathLike, encoding: str) -> fasttext.FastTextFile:
    with open_stream(path) as stream:
        if not fasttext.recognises(stream):
            raise NotImplementedError(
                f"{path} is not fastText's .bin model; for a .vec file or word2vec's formats, use "
                "KeyedVectors.load_word2vec_format"
            )
        try:
            return fasttext.parse(stream, None, ENCODING.check("encoding", encoding))
        except ValueError as error:
            if "fastText classifier" in str(error):  # scripts catch gensim's kind of error
                raise NotImplementedError(*error.args) from None
            raise
