"""Skip-gram and CBOW, under gensim's names."""

import itertools
import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import astuple, replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from w2v._core.train import Windows
from w2v._support.arrays import Floats, Integers, ragged
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.resources import check_memory
from w2v._support.threads import available_cores
from w2v.compat.gensim._corpora import (
    LONGEST_SENTENCE,
    PROGRESS_PER,
    CorpusCounts,
    LineSentence,
    PathLineSentences,
    Text8Corpus,
    TrimRule,
    is_kept,
    the_one_given,
)
from w2v.compat.gensim._files import Array
from w2v.compat.gensim._saving import Saved
from w2v.compat.gensim._training import (
    SETTINGS,
    RowSelection,
    call_hooks,
    checked_hooks,
    checked_setting,
    gathered,
    gensim_settings,
    logging_report,
    native_settings,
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
from w2v.training.checks import divergence
from w2v.training.epochs import Epoch, Totals
from w2v.training.job import TrainingJob, make_trainer
from w2v.training.losses import HierarchicalSoftmax, HuffmanTree, Loss, NegativeSampling
from w2v.training.settings import Settings
from w2v.training.state import ModelState, Readout
from w2v.training.weights import Weights, aligned_zeros, row_bytes
from w2v.training.windows import drop_probability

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
_ALWAYS_KEPT = 2**32 - 1  # as a word's `sample_int`

if TYPE_CHECKING:
    _class_only = classmethod
else:

    class _class_only(classmethod):
        """`model.load(path)` looks as if it changed the model, and would not."""

        def __get__(self, instance, owner=None):
            if instance is not None:
                raise AttributeError(f"call {type(instance).__name__}.load, and keep its result")
            return super().__get__(None, owner)


class Word2Vec(Saved, stored=True):
    """Given `sentences` or `corpus_file`, it builds the vocabulary and trains at once.

    Its settings are attributes, and may change at any time.

    >>> Word2Vec(sentences, vector_size=20, sg=1).wv["paris"].shape
    (20,)
    """

    wv: KeyedVectors
    syn1: Floats  # (V, d) with hierarchical softmax; the root is row 0
    syn1neg: Floats  # (V, d) with negative sampling

    _caches: ClassVar[Collection[str]] = "_unread", "_trains_next", "_tree", "_views"
    # What was scanned, and its counts, for a `train` that cannot or need not read it again.
    _unread: tuple[Any, CorpusCounts] | None = None
    _trains_next = False
    _tree: tuple[Array, HuffmanTree] | None = None  # from a copy of `point` and `code`
    # `syn1` and `syn1neg`, each with what it is a view of.
    _views: Mapping[str, tuple[Floats, Floats]] = MappingProxyType({})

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
        self.cum_table: Array | None = None
        self.raw_vocab: dict[Any, int] | None = None
        self.history: list[Epoch] = []  # of every call of `train`; gensim has none
        hooks = checked_hooks(callbacks)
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

    def build_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        update: bool = False,
        progress_per: int = PROGRESS_PER,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule = None,
        **kwargs: Any,
    ) -> None:
        """With `update`, new words are added at the end, and the counts add up."""
        self._check_can_update(update)
        self.corpus_total_words, self.corpus_count = self.scan_vocab(
            corpus_iterable, corpus_file, progress_per, trim_rule=trim_rule
        )
        self.prepare_vocab(update, keep_raw_vocab, trim_rule, **kwargs)
        if not kwargs.get("dry_run"):
            self.prepare_weights(update)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule = None,
        update: bool = False,
    ) -> None:
        self.raw_vocab, self.corpus_count = dict(word_freq), corpus_count or 0
        self.prepare_vocab(update, keep_raw_vocab, trim_rule)
        self.prepare_weights(update)

    def scan_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        progress_per: int = PROGRESS_PER,
        workers: int | None = None,
        trim_rule: TrimRule = None,
    ) -> tuple[int, int]:
        """Fill `raw_vocab`. Returns the numbers of words and of sentences."""
        refuse_overrides(self)
        sentences = the_one_given(corpus_iterable, corpus_file)
        self._configure()
        counted = CorpusCounts(sentences, workers or self.workers, progress_per)
        self.raw_vocab = counted.raw_counts(self.max_vocab_size, trim_rule)
        notice = "read %d words, %d of them distinct, in %d sentences"
        logger.info(notice, counted.words, len(counted.keys), counted.sentences)
        is_kept_for_train = self._trains_next or isinstance(sentences, Iterator)
        self._unread = (corpus_file or corpus_iterable, counted) if is_kept_for_train else None
        return counted.words, counted.sentences

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the words from `raw_vocab`, and return figures of what that keeps."""
        self._check_can_update(update)
        if self.raw_vocab is None:
            raise RuntimeError("there are no counts to choose words from; call scan_vocab first")
        raw, sample = self.raw_vocab, self.sample if sample is None else sample
        least = min_count = self.min_count if min_count is None else min_count
        if self.max_final_vocab is not None and len(raw) > self.max_final_vocab:
            least = max(least, 1 + sorted(raw.values(), reverse=True)[self.max_final_vocab])
        self.effective_min_count = least
        kept = {word: n for word, n in raw.items() if is_kept(word, n, least, trim_rule)}
        counts = np.fromiter(kept.values(), np.int64)
        if (counts != np.fromiter(kept.values(), np.float64)).any() or (counts < 0).any():
            raise ValueError("counts must be whole numbers of at least 0; scale and round them")
        chances = self._keep_chances(counts, sample)
        report = {
            "drop_unique": len(raw) - len(kept),
            "retain_total": int(counts.sum()),
            "downsample_unique": int(np.count_nonzero(chances < 1)),
            "downsample_total": int(counts @ chances),
            "num_retained_words": len(kept),
        }
        logger.info("kept %d of %d words, for a count of %d or more", len(kept), len(raw), least)
        if not dry_run:
            self._configure(min_count=min_count, sample=sample)
            known = self.wv.key_to_index if update else ()  # whose counts add up, however rare
            self._take_words(kept | {word: raw[word] for word in raw if word in known}, update)
            self.raw_vocab = raw if keep_raw_vocab else {}
        return report

    def add_null_word(self) -> None:
        if "\0" not in self.wv.key_to_index:
            self.wv.append_keys(["\0"])
            self.wv.set_vecattr("\0", "count", 1)

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        """Each word is a negative in proportion to its step in `cum_table`."""
        sums = (self.wv.expandos["count"].clip(min=1) ** float(self.ns_exponent)).cumsum()
        self.cum_table = np.round(sums / sums[-1] * domain).astype(np.uint32)

    def create_binary_tree(self) -> None:
        """Give each word its `point`, the rows of `syn1` on its path, and its `code`."""
        starts, turns = HuffmanTree.of(self.wv.expandos["count"].astype(np.int64))
        self.wv.expandos["point"] = ragged(starts, turns >> 1)
        self.wv.expandos["code"] = ragged(starts, (~turns & 1).astype(np.uint8))

    def prepare_weights(self, update: bool = False) -> None:
        self.update_weights() if update else self.init_weights()

    def init_weights(self) -> None:
        """Random vectors for the words that have none, and outputs of zero."""
        vars(self).pop("syn1neg", None)
        self.update_weights()

    def update_weights(self) -> None:
        """Weights for new words. New counts make a new tree, so `syn1` starts again from zero."""
        size, dimension = shape = len(self.wv), self.vector_size
        check_memory(
            (3 * size + getattr(self.wv, "bucket", 0)) * row_bytes(dimension),
            f"a model of {size:,} words in {dimension:,} dimensions",
            "lower `vector_size` or `max_final_vocab`",
        )
        self.wv.resize_vectors(self.seed)
        if self.hs:
            self.syn1 = np.zeros(shape, np.float32)
        if self.negative:
            known = getattr(self, "syn1neg", np.zeros((0, dimension)))
            self.syn1neg = np.zeros(shape, np.float32)
            self.syn1neg[: len(known)] = known

    def reset_from(self, other_model: "Word2Vec") -> None:
        """Take a copy of another model's vocabulary, and start from new weights."""
        self.adopt_vocabulary(other_model.wv.index_to_key, other_model.wv.expandos["count"])
        self.corpus_count = other_model.corpus_count
        self.corpus_total_words = other_model.corpus_total_words

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """In bytes. Training also takes the encoded text, and a copy of the vectors."""
        size = vocab_size or len(self.wv)
        matrix = 4 * size * self.vector_size
        report = {} if report is None else report
        report["vocab"] = size * (700 if self.hs else 500)
        report |= self.wv.memory_needs(size) | dict.fromkeys(self._outputs(), matrix)
        report["total"] = sum(value for name, value in report.items() if name != "total")
        return report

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
        """
        refuse_overrides(self)
        sentences, hooks = the_one_given(corpus_iterable, corpus_file), checked_hooks(callbacks)
        if not len(self.wv):
            raise RuntimeError(
                "the vocabulary is empty; call build_vocab first, or lower `min_count`"
            )
        if total_words is None and (total_examples is None or corpus_file is not None):
            advice = "total_examples=model.corpus_count"
            if corpus_file:
                advice = "total_words=model.corpus_total_words"
            raise ValueError(f"the size of the corpus is missing; pass `{advice}`")
        if epochs is None:
            raise ValueError("`epochs` is missing; pass `epochs=model.epochs`")
        if word_count:
            raise ValueError("`word_count` is not supported; to go on later, lower `start_alpha`")
        warn_of_idle("threads take their own work", queue_factor=(queue_factor, 2))
        self._check_has_loss()
        self._configure(
            epochs=epochs,
            alpha=self.alpha if start_alpha is None else start_alpha,
            min_alpha=self.min_alpha if end_alpha is None else end_alpha,
        )
        self.check_fits_together()
        self._warn_of_odd_settings()

        started, first, epochs = time.perf_counter(), len(self.history), self.epochs
        self.compute_loss, self.running_training_loss = compute_loss, 0.0
        call_hooks(hooks, "on_train_begin", self)
        counted = self._counts_of(corpus_file or corpus_iterable, sentences)
        (corpus, rows), words = self._encode(counted, total_examples, total_words), counted.words
        del counted
        if len(rows) and hooks:  # which must see the weights, and may change them
            for epoch in range(epochs):
                call_hooks(hooks, "on_epoch_begin", self)
                self._run(corpus, rows, [epoch], epochs, report_delay)
                call_hooks(hooks, "on_epoch_end", self)
        elif len(rows):
            self._run(corpus, rows, range(epochs), epochs, report_delay)
        self.min_alpha_yet_reached = self.min_alpha
        self.train_count += 1
        self.total_train_time += time.perf_counter() - started
        result = sum(epoch.words_trained for epoch in self.history[first:]), words * epochs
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
        if not isinstance(model, Model):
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

    def adopt_vocabulary(self, words: Any, counts: Integers) -> None:
        """In their own order."""
        self.wv.clear_rows()
        self.wv.append_keys(list(words))
        self.wv.expandos["count"] = counts.copy()
        self._make_tables()
        self.init_weights()

    def check_fits_together(self) -> None:
        self._take_in_added_keys()
        if self.negative and self.cum_table is None and "count" in self.wv.expandos:
            self.make_cum_table()
        shape = len(self.wv), self.vector_size
        matrices = {"wv.vectors": self.wv.vectors}
        matrices |= {name: vars(self).get(name, ()) for name in self._outputs()}
        tables: dict[str, Any] = {"sample_int": self.wv.expandos.get("sample_int")}
        if self.hs:
            tables["point"] = self.wv.expandos.get("point")
        if self.negative:
            tables["cum_table"] = self.cum_table
        wrong = [name for name, matrix in matrices.items() if np.shape(matrix) != shape]
        wrong += [name for name, table in tables.items() if np.shape(table) != shape[:1]]
        if wrong:
            raise RuntimeError(
                f"`{wrong[0]}` is missing, or does not fit {shape[0]:,} words of size {shape[1]}; "
                "make the vocabulary with build_vocab, and add to it with `update=True`"
            )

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

    def _configure(self, **changes: Any) -> None:
        """Check every setting, and then take the changes."""
        given = {name: getattr(self, name) for name in SETTINGS} | changes
        vars(self).update({name: checked_setting(name, value) for name, value in given.items()})

    def _outputs(self) -> list[str]:
        """The attribute for each loss that is on."""
        return [name for name, on in (("syn1", self.hs), ("syn1neg", self.negative)) if on]

    def _check_has_loss(self) -> None:
        if not self._outputs():
            raise ValueError("with `hs=0` and `negative=0` nothing is learnt; turn one of them on")

    def _native_settings(self) -> Settings:
        self._configure()
        self._check_has_loss()
        return native_settings(self)

    def _threshold(self, total: int, sample: float | None) -> float:
        """For subsampling, as a count. gensim takes a `sample` of 1 or more for one already."""
        if sample and sample >= 1:
            return int(sample * (3 + math.sqrt(5)) / 2)
        return (sample or 0) * total

    def _check_can_update(self, update: bool) -> None:
        if update and not len(self.wv):
            raise RuntimeError("there is no vocabulary to update; build one without `update` first")

    def _keep_chances(self, counts: Integers, sample: float | None) -> Array:
        return 1 - drop_probability(counts, self._threshold(int(counts.sum()), sample))

    def _take_words(self, counts: Mapping[Any, int], update: bool) -> None:
        table = self.wv
        if not update:
            table.clear_rows()
        table.append_keys([word for word in counts if word not in table.key_to_index])
        table.allocate_vecattrs([*table.expandos, "count"], [*[bool] * len(table.expandos), int])
        rows = np.fromiter(map(table.key_to_index.__getitem__, counts), np.int64)
        table.expandos["count"][rows] += np.fromiter(counts.values(), np.int64)
        if self.sorted_vocab and not update:
            table.sort_by_descending_frequency()
        if self.null_word:
            self.add_null_word()
        self._make_tables()

    def _make_tables(self) -> None:
        """Subsampling goes by all the text so far, or a short update would lose most words."""
        chances = self._keep_chances(self.wv.expandos["count"], self.sample)
        self.wv.expandos["sample_int"] = (chances * _ALWAYS_KEPT).astype(np.uint32)
        if self.hs and len(self.wv):
            self.create_binary_tree()
        if self.negative and len(self.wv):
            self.make_cum_table()

    def _paths(self) -> HuffmanTree:
        points, codes = self.wv.expandos["point"], self.wv.expandos["code"]
        both = np.append(points, codes)
        if not (self._tree and self._tree[0].tobytes() == both.tobytes()):  # the same objects?
            turns = 2 * np.concatenate(points.tolist()) + 1 - np.concatenate(codes.tolist())
            starts = np.cumsum([0, *map(len, points)])
            self._tree = both, HuffmanTree(starts, turns.astype(np.uint32))
        return self._tree[1]

    def _take_in_added_keys(self) -> None:
        """Those that were put into `wv` directly are trained, but are never negatives or leaves."""
        table, names = self.wv, [name for name in ("syn1", "syn1neg") if name in vars(self)]
        known = len(vars(self)[names[0]]) if names and "sample_int" in table.expandos else 0
        if not 0 < known < len(table):
            return
        added = 0, len(table) - known
        vars(self).update({name: np.pad(vars(self)[name], [added, (0, 0)]) for name in names})
        if self.cum_table is not None:
            self.cum_table = np.pad(self.cum_table, added, "edge")
        table.allocate_vecattrs()
        table.expandos["sample_int"][known:] = _ALWAYS_KEPT
        for name in {"point", "code"} & {*table.expandos}:
            table.expandos[name][known:].fill(np.zeros(0, np.uint8))

    def _warn_of_odd_settings(self) -> None:
        if self.hs and self.negative:
            logger.warning("both losses are on, which takes twice as long; for one, set negative=0")
        if self.alpha > self.min_alpha_yet_reached:
            logger.warning("the learning rate goes back up to %g, above the last run's", self.alpha)
        if self.alpha < self.min_alpha:
            logger.warning("`alpha` is below `min_alpha`, so the rate stays at %g", self.min_alpha)

    def _counts_of(self, given: Any, sentences: Any) -> CorpusCounts:
        unread, self._unread = self._unread, None
        return unread[1] if unread and unread[0] is given else CorpusCounts(sentences, self.workers)

    def _encode(
        self, counted: CorpusCounts, total_examples: int | None, total_words: int | None
    ) -> tuple[EncodedCorpus, Integers]:
        if not counted.sentences and (total_examples or total_words):
            raise ValueError("the corpus is empty; if it is an iterator, it may be used up")
        for unit, told, true in (
            ("sentences", total_examples, counted.sentences),
            ("words", total_words, counted.words),
        ):
            if told and told != true:
                logger.warning("the corpus has %d %s, not %d; all are trained", true, unit, told)
        rows = np.array([self.wv.key_to_index.get(key, -1) for key in counted.keys], np.int64)
        corpus, rows = encode_known(counted.scan, rows)
        if not len(rows):
            self._report_nothing_learnt(counted, "no word of the corpus is in the vocabulary")
        elif corpus.longest_sentence == 1:
            self._report_nothing_learnt(counted, "no sentence has two words of the vocabulary")
        return corpus, rows

    def _report_nothing_learnt(self, counted: CorpusCounts, reason: str) -> None:
        """An error if the vectors would stay random. One small batch of many may well be idle."""
        is_new = not any(np.any(vars(self).get(name, 0)) for name in ("syn1", "syn1neg"))
        if is_new and counted.words >= self.corpus_total_words:
            raise ValueError(
                f"nothing can be learnt, since {reason}; give each sentence as one list of words, "
                "spelt as they were for build_vocab, or lower `min_count`"
            )
        logger.warning("nothing is learnt, since %s", reason)

    def _run(
        self, corpus: EncodedCorpus, rows: Integers, epochs: Iterable[int], of: int, delay: float
    ) -> None:
        self.check_fits_together()
        threads, words = min(self.workers, available_cores()), np.sort(rows)
        settings = replace(self._native_settings(), epochs=of, threads=threads)
        losses = list(map(self._loss, self._outputs()))
        is_new = not any(loss.outputs[0].any() for loss in losses)
        # What a trained model finds unlikely may have any loss.
        at_chance = sum(loss.at_chance for loss in losses) if is_new else math.inf

        with self.wv.input_rows(words) as (inputs, subwords, locks):
            # Random vectors reach almost to 1/d. Any others in a new model are the user's own.
            are_given = is_new and not 0.4 < _largest(inputs) * self.vector_size < 1.01
            job = TrainingJob(
                settings=settings,
                cbow=not self.sg,
                corpus=corpus,
                rows=rows,
                drops=1 - self.wv.expandos["sample_int"][rows] / _ALWAYS_KEPT,
                inputs=inputs,
                losses=losses,
                subwords=subwords if len(subwords.rows) else None,
                lock_factors=locks if (locks != 1).any() else None,
                has_given_weights=are_given,
                summed=not (self.sg or self.cbow_mean),
                last_step=self.min_alpha / max(self.alpha, self.min_alpha),
                batch_size=math.ceil(self.batch_words * corpus.sentences / len(corpus.ids)),
            )
            loop = start(job)
            for epoch in epochs:
                report = logging_report(delay, len(corpus.ids))
                loop.run(epoch, len(self.history), totals := Totals(), report)
                # With n-grams, a word's own row is rightly many times its vector.
                moved = inputs[len(self.wv) :] if job.subwords else inputs[words]
                rate = f"`alpha={self.alpha:g}`"
                if ruin := divergence(totals.mean_loss, at_chance, _largest(moved), rate):
                    raise RuntimeError(ruin)
                self.history.append(record := totals.record())
                self.running_training_loss += totals.loss if self.compute_loss else 0
                notice = "epoch %d: %d words trained in %.1f s, with a loss of %.4f per prediction"
                logger.info(notice, epoch + 1, record.words_trained, record.seconds, record.loss)

    def _loss(self, name: str) -> Loss:
        """The attribute becomes a view of rows that are laid out for the kernels, and stays one."""
        view, padded = self._views.get(name, (None, self.wv.vectors))
        if view is not (matrix := getattr(self, name)):
            padded = aligned_zeros(*matrix.shape)
            view = vars(self)[name] = padded[:, : self.vector_size]
            view[:], self._views = matrix, {**self._views, name: (view, padded)}
        if name == "syn1":
            return HierarchicalSoftmax(padded, tree=self._paths())
        steps = np.diff(np.asarray(self.cum_table, np.float64), prepend=0)
        return NegativeSampling(padded, self.negative, steps / steps.sum())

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


def _largest(matrix: Floats) -> float:
    return float(max(matrix.max(), -matrix.min()))
