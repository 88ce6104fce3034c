"""Skip-gram and CBOW, under gensim's names."""

import itertools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from w2v._core.train import Windows
from w2v._support.arrays import Floats
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v.compat.gensim import _native, _settings
from w2v.compat.gensim._corpora import (
    LONGEST_SENTENCE,
    LineSentence,
    PathLineSentences,
    Text8Corpus,
)
from w2v.compat.gensim._loans import Share, gathered
from w2v.compat.gensim._notices import logger, warn_of_idle, warn_of_old_name
from w2v.compat.gensim._overrides import refuse_overrides
from w2v.compat.gensim._queries import highest
from w2v.compat.gensim._reading import TrimRule
from w2v.compat.gensim._training import Training, checked_hooks
from w2v.compat.gensim.models.keyedvectors import KeyedVectors, pseudorandom_weak_vector
from w2v.formats import native
from w2v.training import models
from w2v.training.settings import Settings

__all__ = [
    "FAST_VERSION",
    "MAX_WORDS_IN_BATCH",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Word2Vec",
]

MAX_WORDS_IN_BATCH = LONGEST_SENTENCE
FAST_VERSION = 1  # scripts assert that it is not -1, which meant that the compiled code was missing
_ALL_SENTENCES = 1_000_000  # gensim's default is the size of its buffer, and is no limit here

if TYPE_CHECKING:
    _class_only = classmethod
else:

    class _class_only(classmethod):
        """`model.load(path)` looks as if it changed the model, and would not."""

        def __get__(self, instance, owner=None):
            if instance is not None:
                raise AttributeError(f"call {type(instance).__name__}.load, and keep its result")
            return super().__get__(None, owner)


class Word2Vec(Training, stored=True):
    """Given `sentences` or `corpus_file`, it builds the vocabulary and trains at once."""

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: PathLike | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float | None = 1e-3,
        seed: int | None = 1,
        workers: int = 3,
        min_alpha: float = 1e-4,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[str], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule = None,
        sorted_vocab: int = 1,
        batch_words: int = 10000,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        comment: Any = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        self._configure(**{name: value for name, value in locals().items() if name != "self"})
        refuse_overrides(self)
        warn_of_idle("`seed` alone decides the first vectors", hashfxn=(hashfxn, hash))
        self.hashfxn, self.comment, self.compute_loss = hashfxn, comment, compute_loss
        self.layer1_size, self.min_alpha_yet_reached = self.vector_size, self.alpha
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.running_training_loss = self.total_train_time = 0.0
        self.cum_table = self.raw_vocab = None
        self.history, self._views, hooks = [], {}, checked_hooks(callbacks)
        self.wv = self._empty_table()
        self.wv.vectors_lockf = np.ones(1, np.float32)

        if sentences is None and corpus_file is None:
            reason = "there is no text yet; give it to build_vocab or train"
            warn_of_idle(reason, trim_rule=(trim_rule, None), callbacks=(hooks, []))
            return
        self._check_has_loss()
        self._trains_next = True
        self.build_vocab(corpus_iterable=sentences, corpus_file=corpus_file, trim_rule=trim_rule)
        del self._trains_next
        self.train(
            corpus_iterable=sentences,
            corpus_file=corpus_file,
            total_examples=self.corpus_count,
            total_words=self.corpus_total_words,
            epochs=self.epochs,
            start_alpha=self.alpha,
            end_alpha=self.min_alpha,
            compute_loss=compute_loss,
            callbacks=hooks,
        )

    def _empty_table(self) -> KeyedVectors:
        return KeyedVectors(self.vector_size)

    def predict_output_word(
        self, context_words_list: Iterable[Any], topn: int = 10
    ) -> list[tuple[Any, np.float32]] | None:
        """The likeliest centre words, with their chances; None if no context word is known."""
        if not (self.negative and hasattr(self, "syn1neg")):
            raise RuntimeError("this needs the outputs of a model trained with `negative` above 0")
        if not (
            rows := [self.wv.get_index(w) for w in context_words_list if self.wv.has_index_for(w)]
        ):
            logger.warning("no word of the context is in the vocabulary")
            return None
        context = self.wv.vectors[rows].sum(axis=0) / (len(rows) if self.cbow_mean else 1)
        scores = np.asarray(self.syn1neg @ context, np.float32)
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        found = highest(chances, range(len(chances)), topn)
        return [(self.wv.index_to_key[row], chances[row]) for row, _ in found]

    def score(
        self,
        sentences: Iterable[Iterable[Any]],
        total_sentences: int = _ALL_SENTENCES,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> Floats:
        """Each sentence's log probability: minus its loss. Unknown words are left out."""
        if not (self.hs and len(self.wv)):
            raise RuntimeError("this needs a model trained with `hs=1`")
        warn_of_idle(
            "scoring is one quick pass",
            chunksize=(chunksize, 100),
            queue_factor=(queue_factor, 2),
            report_delay=(report_delay, 1),
        )
        self._check_fits_together()
        ids, ends, rows, rest = [], [0], self.wv.key_to_index, iter(sentences)
        most = None if total_sentences == _ALL_SENTENCES else int(total_sentences)
        for number, sentence in enumerate(itertools.islice(rest, most)):
            words = sentence.split() if isinstance(sentence, str) else list(sentence)
            ids += [rows[word] for word in words if word in rows]
            if words and len(ids) == ends[-1]:  # it would get 0, the best score of all
                raise KeyError(
                    f"no word of sentence {number}, {words!r:.200}, is in the vocabulary; "
                    "leave such sentences out"
                )
            ends.append(len(ids))
        if next(rest, None) is not None:
            logger.warning(
                "only the first %d sentences are scored; raise `total_sentences`", total_sentences
            )
        return self._log_chances(np.array(ids, np.uint32), ends)

    def _log_chances(self, ids: Any, ends: list[int]) -> Floats:
        scores = np.zeros(len(ends) - 1, np.float32)
        if len(ids):
            settings, never_dropped = self._native_settings(), np.zeros(len(self.wv), np.uint32)
            windows = Windows(
                ids, np.array(ends), never_dropped, reach=settings.window_size, dynamic=False
            )
            words = np.unique(ids)
            inputs = gathered(len(self.wv), Share(self.wv.vectors, words, words))
            network = self._network(settings, inputs, [self._outputs(hierarchical=True)])
            for n in np.flatnonzero(np.diff(ends)).tolist():
                plan = windows.plan(
                    *ends[n : n + 2], seed=0, words_before=0, first_step=0, step_fall=0
                )
                scores[n] = -network.trainers[0].train(plan)[0]
        return scores

    @classmethod
    def from_native(cls, model: models.Model) -> Self:
        """A copy of a `SkipGram` or `CBOW`. Its `wv` has the raw input weights."""
        if not isinstance(model, models.Model):
            raise TypeError(f"expected a SkipGram or a CBOW, not {type(model).__name__}")
        model._check_not_diverged()
        state = model._state
        twin = cls(sg=int(state.kind != "cbow"), **cls._native_options(state.settings))
        _native.take_state(twin, state)
        return twin

    @classmethod
    def _native_options(cls, settings: Settings) -> dict[str, Any]:
        if settings.subwords:
            raise ValueError("this model has n-grams; use FastText in place of Word2Vec")
        return _settings.from_native(settings)

    def to_native(self) -> models.SkipGram | models.CBOW:
        """A copy, whose `vectors` are those of `wv`. Of two losses, negative sampling is kept."""
        state = _native.as_state(self)
        return models.model_around(state, state.vectors())

    @_class_only
    def load(cls, fname: PathLike, mmap: str | None = None) -> Self:
        """Open what `save` wrote, or a native model."""
        if not isinstance(model := super().load(fname, mmap), Word2Vec):
            raise AttributeError(f"{fname} holds no model; open it with {model._stored_name}.load")
        return model

    def seeded_vector(self, seed_string: str, vector_size: int) -> Floats:
        warn_of_old_name("seeded_vector", "keyedvectors.pseudorandom_weak_vector")
        return pseudorandom_weak_vector(vector_size, seed_string, self.hashfxn)

    def init_sims(self, replace: bool = False) -> None:
        self.wv.init_sims(replace)

    def __str__(self) -> str:
        facts = f"vocab={len(self.wv)}, vector_size={self.wv.vector_size}, alpha={self.alpha}"
        return f"{type(self).__name__}<{facts}>"

    @classmethod
    def _load_native(cls, path: PathLike) -> Self:
        return cls.from_native(models.load(path))

    def _contents(self) -> native.Contents:
        return self.wv._contents()

    def _restore(self, keys: Keys) -> None:
        refuse_overrides(self)
        self.hashfxn, self._views = hash, {}
        self._configure()
