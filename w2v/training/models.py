"""Skip-gram and CBOW."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np

from w2v._support.arrays import Floats, Key, read_only
from w2v._support.files import PathLike
from w2v._support.options import TRUE_OR_FALSE, Rule, whole_number
from w2v._support.threads import available_cores
from w2v.formats.writing import choose_format
from w2v.text.corpus import Corpus, as_corpus
from w2v.text.sources import Sentences
from w2v.training import checks
from w2v.training.backends import choose_kernel, make_trainer
from w2v.training.epochs import Epoch, EpochLoop, Totals
from w2v.training.progress import progress_bar
from w2v.training.settings import Settings, with_schedule
from w2v.training.storage import Parts, read_model, write_model
from w2v.training.weights import Weights
from w2v.vectors.vectors import Vectors


class Model:
    """What `SkipGram` and `CBOW` share, which is all but how the context meets the centre word."""

    _kind: ClassVar[str]
    _context_share: ClassVar[float]  # of the output weights in `vectors`
    _corpus: Corpus | None = None  # let go once training is over
    _vectors: Vectors | None = None  # a snapshot, dropped whenever the weights change
    _context_vectors: Vectors | None = None
    _divergence: str | None = None

    def __init__(self, sentences: Sentences | Corpus, **settings: Any) -> None:
        """Read and encode `sentences`; `train` then learns from them.

        `sentences` is a `Corpus`, or anything that one can be made from. The settings are listed
        in docs/python.md, and by `w2v train --help`.
        """
        asked = Settings._from_keywords(settings)
        choose_kernel(asked.backend)  # a wrong choice is refused before the corpus is read

        self._corpus = as_corpus(sentences, settings)
        self._vocabulary = self._corpus._vocabulary
        self._lone_words = self._corpus._lone_words
        threads = asked.threads or available_cores()
        reading: dict[str, Any] = vars(self._corpus._settings) | {"threads": threads}
        self._settings = with_schedule(replace(asked, **reading), self._kind, self._vocabulary)
        checks.check_softmax_size(self._vocabulary, self._settings)

        self._weights = Weights.initial(self.vocab_size, asked.embedding_dimension, asked.seed)
        self._history: tuple[Epoch, ...] = ()
        self._totals = Totals()

    def train(
        self,
        batch_size: int = 128,
        *,
        callback: Callable[[Self, int], object] | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Train for the epochs that remain, and return the model.

        `batch_size` is how many sentences' worth a thread takes at a time; it never changes what is
        trained. `callback(model, epoch)` runs after each epoch, counted from 1, and stops the run
        by returning False. `progress` shows a bar, by default only on a terminal.
        After Ctrl-C or an early stop, another call goes on from the same place.
        """
        batch_size = whole_number(1).check("batch_size", batch_size)
        Rule(object, "a function", callable).or_none().check("callback", callback)
        progress = TRUE_OR_FALSE.or_none().check("progress", progress)
        self._check_not_diverged()
        if self._corpus is None:
            raise RuntimeError(
                "there is nothing left to train: a model that is finished, or loaded from a file, "
                "has no text to update its vectors from; make a new model, with more `epochs`"
            )
        checks.check_learnable(self._corpus)

        settings, cbow = self._settings, self._kind == "cbow"
        trainer = make_trainer(self._weights, self._vocabulary, settings, cbow=cbow)
        loop = EpochLoop(self._corpus, settings, trainer, batch_size)
        with progress_bar(progress, loop.epochs, self.total_words) as report:
            for epoch in range(len(self._history), loop.epochs):
                try:
                    loop.run(epoch, self._totals, report)
                finally:
                    self._vectors = self._context_vectors = None
                self._end_epoch()
                verdict = callback(self, epoch + 1) if callback else None
                if verdict is False or verdict is np.False_:
                    break
        return self

    def _end_epoch(self) -> None:
        totals = self._totals
        self._divergence = checks.divergence(totals.mean_loss, self._weights, self._settings)
        self._check_not_diverged()
        self._history, self._totals = (*self._history, totals.record()), Totals()
        if len(self._history) == self._settings.epochs:
            self._corpus = None
            checks.warn_if_barely_trained(self._weights, self._settings)

    def _check_not_diverged(self) -> None:
        if self._divergence:
            raise RuntimeError(self._divergence)

    @property
    def settings(self) -> Settings:
        """The settings in force, with `epochs`, `stepsize` and `threads` filled in."""
        return self._settings

    @property
    def history(self) -> list[Epoch]:
        """Each finished epoch's `loss`, `words_read`, `words_trained` and `seconds`."""
        return list(self._history)

    @property
    def vectors(self) -> Vectors:
        """The word vectors as they are now; later training does not change them.

        They take in the context vectors, if there are any, and are then centred. `w0` is raw.
        """
        if self._vectors is None:
            self._check_not_diverged()
            if not (self._history or self._totals.words_read):
                warnings.warn("these vectors are random, since train() has not run", stacklevel=2)
            has_context = self._settings.loss != "hierarchical"
            self._vectors = self._snapshot(self._blend() if has_context else self._weights.inputs)
        return self._vectors

    @property
    def context_vectors(self) -> Vectors:
        """The output weights as they are now, one row per word."""
        if self._settings.loss == "hierarchical":
            raise AttributeError(
                "hierarchical softmax has no context vectors: its output rows are a tree's nodes"
            )
        if self._context_vectors is None:
            self._context_vectors = self._snapshot(self._weights.outputs)
        return self._context_vectors

    def _blend(self) -> Floats:
        matrix = self._context_share * self._weights.outputs
        matrix += self._weights.inputs
        matrix -= matrix.mean(axis=0, dtype=np.float64)
        # These were only ever negatives, so blending would make them all synonyms.
        matrix[self._lone_words] = self._weights.inputs[self._lone_words]
        return matrix

    def _snapshot(self, matrix: Floats) -> Vectors:
        self._check_not_diverged()
        return Vectors(self._vocabulary.words, matrix, self._vocabulary.counts)

    @property
    def w0(self) -> Floats:
        """The raw input weights (V, d), as a read-only view that follows training."""
        return read_only(self._weights.inputs)

    @property
    def w1(self) -> Floats:
        """The raw output weights (d, V), as a read-only view that follows training."""
        return read_only(self._weights.outputs.T)

    @property
    def word2idx(self) -> Mapping[Key, int]:
        return MappingProxyType(self._vocabulary.ids)

    @property
    def idx2word(self) -> tuple[Key, ...]:
        """The words, most frequent first."""
        return self._vocabulary.words

    @property
    def word2count(self) -> Mapping[Key, int]:
        return MappingProxyType(self._vocabulary.counts_by_word)

    @property
    def word_distribution(self) -> Mapping[Key, float]:
        """Each word's chance of being drawn as a negative."""
        return MappingProxyType(self._chances_by_word)

    @cached_property
    def _chances_by_word(self) -> dict[Key, float]:
        chances = self._vocabulary.chances(self._settings.negative_exponent)
        return dict(zip(self.idx2word, chances.tolist(), strict=True))

    @property
    def vocab_size(self) -> int:
        return len(self._vocabulary)

    @property
    def total_words(self) -> int:
        """The occurrences of the vocabulary's words in the corpus."""
        return self._vocabulary.total

    def similarity(self, word1: Key, word2: Key) -> float:
        """The cosine of two words' `vectors`."""
        return self.vectors.similarity(word1, word2)

    def save(self, path: PathLike) -> None:
        """Write the weights, vectors, counts, settings and history as one file, with no pickle."""
        if choose_format(path, None) != "w2v":
            warnings.warn(
                f"{path} is written in w2v's own format, whatever its name; "
                "for word2vec's formats, use model.vectors.save",
                stacklevel=2,
            )
        state = self._settings, self._history, self._vocabulary, self._weights
        write_model(path, Parts(self._kind, *state, self.vectors))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a saved model of this kind; `w2v.load` opens either."""
        model = load(path)
        if not isinstance(model, cls):
            raise ValueError(f"{path} holds a {model._kind} model; open it with w2v.load")
        return model

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {self.vocab_size:,} words, {self.w0.shape[1]} dimensions, "
            f"{len(self._history)} of {self._settings.epochs} epochs>"
        )


class SkipGram(Model):
    """Each word of a window's context predicts its centre word."""

    _kind = "skip-gram"
    _context_share = 0.5


class CBOW(Model):
    """The mean of a window's context predicts its centre word."""

    _kind = "cbow"
    _context_share = 1


def load(path: PathLike) -> SkipGram | CBOW:
    """Open a saved model of either kind. Nothing in the file is run."""
    parts = read_model(path)
    model = CBOW.__new__(CBOW) if parts.kind == CBOW._kind else SkipGram.__new__(SkipGram)
    _, model._settings, model._history, model._vocabulary, model._weights, model._vectors = parts
    return model
