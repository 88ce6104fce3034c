"""Skip-gram and CBOW, under gensim's names."""

import itertools
import math
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import astuple, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from w2v._core.train import Windows
from w2v._support.arrays import Floats, Integers
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.peers import refusing
from w2v._support.threads import available_cores
from w2v.compat.gensim._corpora import (
    LONGEST_SENTENCE,
    CorpusCounts,
    LineSentence,
    PathLineSentences,
    Text8Corpus,
    TrimRule,
)
from w2v.compat.gensim._hooks import Hooked
from w2v.compat.gensim._trainable import ALWAYS_KEPT
from w2v.compat.gensim._training import (
    InputRows,
    RowSelection,
    call_hooks,
    check_size,
    checked_hooks,
    gathered,
    gensim_settings,
    largest_of,
    logging_report,
    loss_at_chance,
)
from w2v.compat.gensim._unsupported import logger, refuse_overrides, warn_of_idle, warn_of_old_name
from w2v.compat.gensim.models.keyedvectors import KeyedVectors, highest, pseudorandom_weak_vector
from w2v.formats.native import Contents
from w2v.models.loading import load_model
from w2v.models.model import Model, state_of
from w2v.models.word2vec import CBOW, SkipGram, text_model_of
from w2v.text.corpus import EncodedCorpus, encode_known
from w2v.text.vocabulary import Vocabulary
from w2v.training.backends import start
from w2v.training.epochs import Epoch, Totals
from w2v.training.job import TrainingJob, make_trainer
from w2v.training.settings import Settings
from w2v.training.state import ModelState, Readout
from w2v.training.weights import Weights

__all__ = [
    "FAST_VERSION",
    "MAX_WORDS_IN_BATCH",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Word2Vec",
    "train_batch_cbow",
    "train_batch_sg",
]

MAX_WORDS_IN_BATCH = LONGEST_SENTENCE
FAST_VERSION = 1  # scripts assert that it is not -1, which meant that the compiled code was missing
_ALL_SENTENCES = 1_000_000  # gensim's default is the size of its buffer, and is no limit here
# A wider mean of first vectors is about as small as the noise of 16-bit rounding. CBOW then gets
# under way epochs sooner than gensim's, and a short run, such as spec2vec's, ends somewhere else.
_WIDEST_ROUNDED_MEAN = 32

if TYPE_CHECKING:
    _class_only = classmethod
else:

    class _class_only(classmethod):
        """`model.load(path)` looks as if it changed the model, and would not."""

        def __get__(self, instance, owner=None):
            if instance is not None:
                raise AttributeError(f"call {type(instance).__name__}.load, and keep its result")
            return super().__get__(None, owner)


refusing_old_names = refusing(
    size="it went in gensim 4, so use `vector_size`", iter="it went in gensim 4, so use `epochs`"
)


class Word2Vec(Hooked, stored=True):
    """Given `sentences` or `corpus_file`, it builds the vocabulary and trains at once.

    Its settings are attributes, and may change at any time.

    >>> Word2Vec(sentences, vector_size=20, sg=1).wv["paris"].shape
    (20,)
    """

    @refusing_old_names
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
        self.vector_size, self.window, self.sg, self.cbow_mean = vector_size, window, sg, cbow_mean
        self.shrink_windows, self.sample, self.seed = shrink_windows, sample, seed
        self.hs, self.negative, self.ns_exponent = hs, negative, ns_exponent
        self.alpha, self.min_alpha, self.epochs = alpha, min_alpha, epochs
        self.workers, self.batch_words = workers, batch_words
        self.min_count, self.null_word, self.sorted_vocab = min_count, null_word, sorted_vocab
        self.max_vocab_size, self.max_final_vocab = max_vocab_size, max_final_vocab
        self._configure()
        refuse_overrides(self)
        warn_of_idle("`seed` alone decides the first vectors", hashfxn=(hashfxn, hash))
        self.hashfxn, self.comment, self.compute_loss = hashfxn, comment, compute_loss
        self.layer1_size, self.min_alpha_yet_reached = self.vector_size, self.alpha
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.running_training_loss = self.total_train_time = 0.0
        self.cum_table = self.raw_vocab = None
        self.history = []  # of every call of `train`; gensim has none
        hooks = checked_hooks(callbacks)
        self.wv = self._empty_table()
        self.wv.vectors_lockf = np.ones(1, np.float32)

        if sentences is None and corpus_file is None:
            reason = "there is no text yet; give it to build_vocab or train"
            warn_of_idle(reason, trim_rule=(trim_rule, None), callbacks=(hooks, []))
            return
        self._check_has_loss()
        text = {"corpus_iterable": sentences, "corpus_file": corpus_file}
        self._check_corpus_sanity(**text, passes=1 + self.epochs)
        self._trains_next = True
        self.build_vocab(**text, trim_rule=trim_rule)
        del self._trains_next
        self.train(
            **text,
            total_examples=self.corpus_count,
            total_words=self.corpus_total_words,
            epochs=self.epochs,
            start_alpha=self.alpha,
            end_alpha=self.min_alpha,
            compute_loss=compute_loss,
            callbacks=hooks,
        )

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
    ) -> tuple[int, int]:
        """Returns the words trained and the words read, over all epochs.

        The text is read once. The rate falls by its true size; the totals are only checked.
        A subclass with training hooks reads it in each epoch, and goes by the totals.
        """
        refuse_overrides(self)
        sentences, hooks = self._corpus_of(corpus_iterable, corpus_file), checked_hooks(callbacks)
        totals: dict[str, Any] = {"total_examples": total_examples, "total_words": total_words}
        self._configure(
            epochs=self.epochs if epochs is None else epochs,
            alpha=self.alpha if start_alpha is None else start_alpha,
            min_alpha=self.min_alpha if end_alpha is None else end_alpha,
        )
        self._check_training_sanity(epochs=epochs, **totals)
        self._check_corpus_sanity(
            corpus_iterable=corpus_iterable, corpus_file=corpus_file, passes=self.epochs
        )
        if corpus_file and total_words is None:
            advice = "total_words=model.corpus_total_words"
            raise ValueError(f"the size of the corpus is missing; pass `{advice}`")
        if word_count:
            raise ValueError("`word_count` is not supported; to go on later, lower `start_alpha`")
        warn_of_idle("threads take their own work", queue_factor=(queue_factor, 2))
        self._check_has_loss()
        self.check_fits_together()
        self._warn_of_odd_settings()

        started, in_jobs = time.perf_counter(), self._needs_jobs()
        self.compute_loss, self.running_training_loss = compute_loss, 0.0
        with self._weights_in_place() if in_jobs else nullcontext():
            call_hooks(hooks, "on_train_begin", self)
            if in_jobs:
                pace = {"queue_factor": queue_factor, "report_delay": report_delay}
                result = self._train_in_jobs(sentences, hooks, **totals, **pace)
            else:
                given = corpus_file or corpus_iterable
                result = self._train_at_once(given, sentences, hooks, report_delay, **totals)
        self.train_count += 1
        self.total_train_time += time.perf_counter() - started
        if in_jobs:
            self._clear_post_train()
        call_hooks(hooks, "on_train_end", self)
        return result

    def get_latest_training_loss(self) -> float:
        """The sum over this call of `train` so far, with `compute_loss`. See also `history`."""
        return self.running_training_loss

    def predict_output_word(
        self, context_words_list: Iterable[Any], topn: int = 10
    ) -> list[tuple[Any, np.float32]] | None:
        """The likeliest centre words, with their chances; None if no context word is known."""
        if not (self.negative and hasattr(self, "syn1neg")):
            raise RuntimeError("this needs the outputs of a model trained with `negative` above 0")
        rows = [self.wv.get_index(w) for w in context_words_list if self.wv.has_index_for(w)]
        if not rows:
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
        self.check_fits_together()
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
            logger.warning("only the first %d sentences are scored; raise `total_sentences`", most)
        return self._log_chances(np.array(ids, np.uint32), ends)

    @_class_only
    def load(cls, fname: PathLike, mmap: str | None = None) -> Self:
        """Open what `save` wrote, or a native model."""
        if not isinstance(model := super().load(fname, mmap), Word2Vec):
            raise AttributeError(f"{fname} holds no model; open it with {model.saved_as}.load")
        return model

    def seeded_vector(self, seed_string: str, vector_size: int) -> Floats:
        warn_of_old_name("seeded_vector", "keyedvectors.pseudorandom_weak_vector")
        return pseudorandom_weak_vector(vector_size, seed_string, self.hashfxn)

    def init_sims(self, replace: bool = False) -> None:
        self.wv.init_sims(replace)

    def __str__(self) -> str:
        facts = f"vocab={len(self.wv)}, vector_size={self.wv.vector_size}, alpha={self.alpha}"
        return f"{type(self).__name__}<{facts}>"

    # Not gensim's: the native objects, and what files and pickles ask of a model.

    @classmethod
    def from_native(cls, model: Model) -> Self:
        """A copy of a `SkipGram` or `CBOW`. Its `wv` has the raw input weights."""
        if not isinstance(model, Model) or state_of(model).documents:
            raise TypeError(f"expected a SkipGram or a CBOW, not {type(model).__name__}")
        (state := state_of(model)).check_not_diverged()
        copy = cls(sg=int(state.kind != "cbow"), **cls._native_options(state.settings))
        copy.adopt_vocabulary(state.vocabulary.words, state.vocabulary.counts)
        copy.wv.take_rows(state.weights.inputs, state.ngram_rows)
        (copy.syn1 if copy.hs else copy.syn1neg)[:] = state.weights.outputs
        copy.history, copy.corpus_total_words = list(state.history), state.vocabulary.total
        return copy

    def to_native(self) -> SkipGram | CBOW:
        """A copy, whose `vectors` are those of `wv`. Of two losses, negative sampling is kept."""
        if not len(self.wv):
            raise RuntimeError("the vocabulary is empty; call build_vocab first")
        if not (self.sg or self.cbow_mean):
            raise ValueError("a native CBOW has no `cbow_mean=0`; use model.wv.to_native()")
        self.check_fits_together()
        counts = self.wv.expandos["count"].astype(np.int64).clip(min=1)
        order = np.argsort(-counts, kind="stable")
        words = self.wv.file_contents().keys.at(order.tolist())
        vocabulary = Vocabulary(tuple(words), counts[order])
        ngrams = self.wv.ngrams_of(vocabulary.words)
        threshold = self._threshold(vocabulary.total, self.sample) / vocabulary.total
        settings = replace(
            self._native_settings(),
            tokenizer="whitespace",
            min_count=max(1, round(self.min_count)),
            subsampling=threshold if threshold < 1 else None,
        )
        index, ngram_rows = ngrams or (None, None)
        if index is not None:
            lengths = max(1, index.shortest), index.longest
            settings = replace(settings, subwords=lengths, buckets=index.buckets)
        outputs = self.syn1neg[order] if self.negative else self.syn1
        weights = Weights.copy_of(self.wv.own_rows[order], outputs, ngram_rows)
        kind, raw = "skip-gram" if self.sg else "cbow", Readout(0, np.zeros(len(order), bool))
        state = ModelState(kind, settings, vocabulary, weights, index, raw, tuple(self.history))
        return text_model_of(state)

    def file_contents(self) -> Contents:
        return self.wv.file_contents()

    def file_attributes(self) -> dict[str, Any]:
        attributes = super().file_attributes()
        attributes.pop("hashfxn", None)
        return attributes

    def restore_from_file(self, keys: Keys) -> None:
        refuse_overrides(self)
        self.hashfxn = hash
        self._configure()

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"history": list(map(astuple, self.history))}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, history=[Epoch(*each) for each in attributes["history"]])

    @classmethod
    def _load_native(cls, path: PathLike) -> Self:
        return cls.from_native(load_model(path))

    @classmethod
    def _native_options(cls, settings: Settings) -> dict[str, Any]:
        if settings.subwords:
            raise ValueError("this model has n-grams; use FastText in place of Word2Vec")
        return gensim_settings(settings)

    def _empty_table(self) -> KeyedVectors:
        return KeyedVectors(self.vector_size)

    def _warn_of_odd_settings(self) -> None:
        if self.hs and self.negative:
            logger.warning("both losses are on, which takes twice as long; for one, set negative=0")
        if self.alpha > self.min_alpha_yet_reached:
            logger.warning("the learning rate goes back up to %g, above the last run's", self.alpha)
        if self.alpha < self.min_alpha:
            logger.warning("`alpha` is below `min_alpha`, so the rate stays at %g", self.min_alpha)

    def _train_at_once(
        self, given: Any, sentences: Any, hooks: list[Any], delay: float, **totals: int | None
    ) -> tuple[int, int]:
        first, epochs = len(self.history), self.epochs
        corpus, rows, words = self._encode(self._counts_of(given, sentences), **totals)
        if len(rows) and hooks:  # which must see the weights, and may change them
            for epoch in range(epochs):
                call_hooks(hooks, "on_epoch_begin", self)
                self._run(corpus, rows, [epoch], epochs, delay)
                call_hooks(hooks, "on_epoch_end", self)
        elif len(rows):
            self._run(corpus, rows, range(epochs), epochs, delay)
        self.min_alpha_yet_reached = self.min_alpha
        return sum(epoch.words_trained for epoch in self.history[first:]), words * epochs

    def _counts_of(self, given: Any, sentences: Any) -> CorpusCounts:
        unread, self._unread = self._unread, None
        return unread[1] if unread and unread[0] is given else self._count(sentences, self.workers)

    def _encode(
        self, counted: CorpusCounts, **totals: int | None
    ) -> tuple[EncodedCorpus, Integers, int]:
        """Also returns the rows of the corpus's words, and the number of words read."""
        check_size(counted.sentences, counted.words, **totals)
        rows = np.array([self.wv.key_to_index.get(key, -1) for key in counted.keys], np.int64)
        corpus, rows = self._encode_known(counted, rows)
        if corpus.longest_sentence < 2:
            self._report_nothing_learnt(counted.words, corpus.longest_sentence)
        return corpus, rows, counted.words

    def _encode_known(self, counted: Any, rows: Integers) -> tuple[EncodedCorpus, Integers]:
        return encode_known(counted.scan, rows)

    def _input_rows(self, corpus: Any, words: Integers) -> AbstractContextManager[InputRows]:
        return self.wv.input_rows(words)

    def _run(
        self, corpus: EncodedCorpus, rows: Integers, epochs: Iterable[int], of: int, delay: float
    ) -> None:
        self.check_fits_together()
        threads, words = min(self.workers, available_cores()), np.sort(rows)
        settings = replace(self._native_settings(), epochs=of, threads=threads)
        if not self.sg and min(2 * self.window, corpus.longest_sentence) > _WIDEST_ROUNDED_MEAN:
            settings = replace(settings, precision="float32")
        is_new = math.isfinite(at_chance := loss_at_chance(losses := self.native_losses()))

        with self._input_rows(corpus, words) as (inputs, subwords, locks):
            # Random vectors reach almost to 1/d. Any others in a new model are the user's own.
            are_given = is_new and not 0.4 < largest_of(inputs) * self.vector_size < 1.01
            job = TrainingJob(
                settings=settings,
                cbow=not self.sg,
                corpus=corpus,
                rows=rows,
                drops=1 - self.wv.expandos["sample_int"][rows] / ALWAYS_KEPT,
                inputs=inputs,
                losses=losses,
                subwords=subwords if len(subwords.rows) else None,
                lock_factors=locks if (locks != 1).any() else None,
                has_given_weights=are_given,
                summed=not (self.sg or self.cbow_mean),
                skips_words=self.skips_words,
                last_step=self.min_alpha / max(self.alpha, self.min_alpha),
                batch_size=math.ceil(self.batch_words * corpus.sentences / len(corpus.ids)),
            )
            loop = start(job)
            for epoch in epochs:
                report = logging_report(delay, len(corpus.ids))
                loop.run(epoch, len(self.history), totals := Totals(), report)
                # With n-grams, a word's own row is rightly many times its vector.
                moved = inputs[len(self.wv) :] if job.subwords or job.tags else inputs[words]
                record = self._add_to_history(totals, at_chance, largest_of(moved))
                self.running_training_loss += totals.loss if self.compute_loss else 0
                notice = "epoch %d: %d words trained in %.1f s, with a loss of %.4f per prediction"
                logger.info(notice, epoch + 1, record.words_trained, record.seconds, record.loss)

    def _log_chances(self, ids: Any, ends: list[int]) -> Floats:
        scores = np.zeros(len(ends) - 1, np.float32)
        if len(ids):
            settings, never_dropped = self._native_settings(), np.zeros(len(self.wv), np.uint32)
            windows = Windows(
                ids, np.array(ends), never_dropped, reach=settings.window_size, dynamic=False
            )
            words = np.unique(ids)
            inputs = gathered(len(self.wv), RowSelection(self.wv.vectors, words, words))
            shape = not self.sg, not (self.sg or self.cbow_mean)
            trainer = make_trainer(inputs, self._loss("syn1"), settings, *shape)
            for n in np.flatnonzero(np.diff(ends)).tolist():
                begin, end = ends[n : n + 2]
                plan = windows.plan(begin, end, seed=0, words_before=0, first_step=0, step_fall=0)
                scores[n] = -trainer.train(plan)[0]
        return scores


def train_batch_sg(
    model: Word2Vec, sentences: Any, alpha: float, _work: Any, compute_loss: bool
) -> int:
    """For an override of `_do_train_job`. Returns the number of words that were trained."""
    return model.batch_trainer.train(sentences, alpha, False, compute_loss)


def train_batch_cbow(
    model: Word2Vec, sentences: Any, alpha: float, _work: Any, _neu1: Any, compute_loss: bool
) -> int:
    return model.batch_trainer.train(sentences, alpha, True, compute_loss)
