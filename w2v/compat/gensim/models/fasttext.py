"""word2vec with character n-grams, and fastText's own models."""

import codecs
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from w2v._support.arrays import Floats
from w2v._support.decoding import ENCODING
from w2v._support.files import PathLike
from w2v.compat.gensim import _settings
from w2v.compat.gensim._reading import TrimRule
from w2v.compat.gensim._subwords import FastTextKeyedVectors
from w2v.compat.gensim._vocabulary import from_other_end
from w2v.compat.gensim.models.word2vec import Word2Vec
from w2v.formats import fasttext
from w2v.formats.stream import open_stream
from w2v.training.settings import Settings

__all__ = [
    "FastText",
    "FastTextKeyedVectors",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]

_HIERARCHICAL, _NEGATIVE = 1, 2
_CBOW, _SKIP_GRAM = 1, 2
_VERSION = 12


class FastText(Word2Vec, stored=True):
    """N-grams of `min_n` to `max_n` characters are hashed into `bucket` rows."""

    wv: FastTextKeyedVectors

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
        shared = {name: value for name, value in locals().items() if name in _settings.NAMES}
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
        return _settings.from_native(settings) | hashing


def load_facebook_vectors(path: PathLike, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """The words and n-grams of fastText's .bin file."""
    stored = _parse(path, encoding)
    settings = stored.settings
    table = FastTextKeyedVectors(
        settings.dimension, settings.shortest, settings.longest, settings.buckets
    )
    table._append_keys(stored.keys.all)
    table.expandos["count"] = stored.counts
    _fill(table, stored)
    return table


def load_facebook_model(path: PathLike, encoding: str = "utf-8") -> FastText:
    """All of fastText's .bin file, so that it can be trained further."""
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
    model._adopt(stored.keys.all, stored.counts)
    model.corpus_total_words = stored.tokens
    _fill(model.wv, stored)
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
    """Write fastText's .bin file. Of two losses, hierarchical softmax is kept."""
    model._check_fits_together()
    table, keys = model.wv, model.wv._contents().keys
    if codecs.lookup(encoding).name != table._encoding and table.bucket:
        raise ValueError(f"the n-grams were hashed as {table._encoding}; pass that as `encoding`")
    settings = fasttext.Settings(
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
    fasttext.write(path, fasttext.Model(_VERSION, settings, *words, *matrices))


def _turned(nodes: Floats) -> Floats:
    """fastText has the same tree, but numbers it from the leaves, and has the opposite labels."""
    return -from_other_end(nodes)


def _parse(path: PathLike, encoding: str) -> fasttext.Model:
    with open_stream(path) as stream:
        if not fasttext.recognises(stream):
            raise NotImplementedError(
                f"{path} is not fastText's .bin model; for a .vec file or word2vec's formats, use "
                "KeyedVectors.load_word2vec_format"
            )
        return fasttext.parse(stream, None, ENCODING.check("encoding", encoding))


def _fill(table: FastTextKeyedVectors, stored: fasttext.Model) -> None:
    table._encoding, table.vectors_vocab = stored.encoding, np.array(stored.words)
    table.vectors_ngrams[:] = stored.ngrams[: table.bucket]
    table.adjust_vectors()
