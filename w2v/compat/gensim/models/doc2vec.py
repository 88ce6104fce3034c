"""Paragraph vectors, under gensim's names."""

import operator
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, NoReturn

import numpy as np

from w2v._support.arrays import Floats, Ids, Integers
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.resources import check_memory
from w2v.compat.gensim._batches import InputMatrix
from w2v.compat.gensim._corpora import (
    PROGRESS_PER,
    DocumentCounts,
    TaggedDocument,
    TaggedLineDocument,
    TrimRule,
    parts_of,
    the_one_given,
)
from w2v.compat.gensim._files import Array
from w2v.compat.gensim._training import (
    InputRows,
    RowSelection,
    checked_setting,
    locks_at,
    native_settings,
    working_copy,
)
from w2v.compat.gensim._unsupported import logger, warn_of_idle, warn_of_old_name
from w2v.compat.gensim.models.keyedvectors import KeyedVectors, at_length_one
from w2v.compat.gensim.models.word2vec import FAST_VERSION, Word2Vec, refusing_old_names
from w2v.formats.writing import encode_keys
from w2v.text.corpus import encode_known
from w2v.text.tagged import TaggedCorpus, Tags
from w2v.training.inference import infer_rows
from w2v.training.job import make_trainer
from w2v.training.weights import aligned_zeros, row_bytes
from w2v.vectors.subwords import Subwords

__all__ = ["FAST_VERSION", "Doc2Vec", "TaggedDocument", "TaggedLineDocument"]

_SEED_OF_TAGS = 7919  # added to the model's, as in gensim
_CACHES = "_inference", "_scanned", "random"
_FOR_INFERENCE = operator.attrgetter(
    "sg", "hs", "negative", "cbow_mean", "window", "shrink_windows", "seed"
)


class Doc2Vec(Word2Vec, stored=True):
    """PV-DM, or with `dm=0` PV-DBOW. `dv` has the tags' vectors. The rest is as in `Word2Vec`.

    >>> documents = [TaggedDocument(words, [n]) for n, words in enumerate(sentences)]
    >>> Doc2Vec(documents, vector_size=20).infer_vector(["paris", "rome"]).shape
    (20,)
    """

    _caches: ClassVar[Collection[str]] = *Word2Vec._caches, *_CACHES  # noqa: SLF001
    _inference: "_Inference | None" = None
    _scanned: tuple[list[Collection[Any]], list[int]] | None = None  # documents' tags and lengths

    @refusing_old_names
    def __init__(
        self,
        documents: Any = None,
        corpus_file: PathLike | None = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: KeyedVectors | None = None,
        dv_mapfile: None = None,
        comment: Any = None,
        trim_rule: TrimRule = None,
        callbacks: Iterable[Any] = (),
        window: int = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        **kwargs: Any,
    ) -> None:
        if dm not in (0, 1):
            raise ValueError(f"`dm` must be 0 or 1, not {dm!r:.60}")
        self.sg, self.dbow_words, self.dm_concat = int(not dm), int(dbow_words), int(dm_concat)
        self._refuse_concatenation()
        warn_of_idle("it is only for `dm_concat`", dm_tag_count=(dm_tag_count, 1))
        self.dm_tag_count = dm_tag_count
        self.dv = dv or KeyedVectors(
            checked_setting("vector_size", vector_size), mapfile_path=dv_mapfile
        )
        self.dv.vectors_lockf = np.ones(1, np.float32)
        if dm_mean is not None:
            kwargs["cbow_mean"] = dm_mean
        super().__init__(
            documents,
            corpus_file,
            vector_size=vector_size,
            sg=self.sg,
            comment=comment,
            trim_rule=trim_rule,
            callbacks=callbacks,
            window=window,
            epochs=epochs,
            shrink_windows=shrink_windows,
            **kwargs,
        )

    @property
    def dm(self) -> bool:
        return not self.sg

    @property
    def dbow(self) -> int:
        return self.sg

    @cached_property
    def random(self) -> np.random.RandomState:
        """Scripts seed it so that `infer_vector` repeats, which here it does anyway."""
        return np.random.RandomState(self.seed)

    @property
    def docvecs(self) -> KeyedVectors:
        warn_of_old_name("docvecs", "dv")
        return self.dv

    @docvecs.setter
    def docvecs(self, table: KeyedVectors) -> None:
        warn_of_old_name("docvecs", "dv")
        self.dv = table

    def train(  # type: ignore[override]  # in gensim too, `compute_loss` has no place of its own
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
        callbacks: Iterable[Any] = (),
        **kwargs: Any,
    ) -> tuple[int, int]:
        """Returns the words trained and the words read, over all epochs."""
        given = corpus_iterable, corpus_file, total_examples, total_words, epochs
        pace = start_alpha, end_alpha, word_count, queue_factor, report_delay
        return super().train(*given, *pace, callbacks=callbacks, **kwargs)

    def infer_vector(
        self,
        doc_words: Iterable[Any],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Floats:
        """The same words always get the same vector, which is zeros if none of them is known."""
        if isinstance(doc_words, str):
            raise TypeError(
                f"`doc_words` must be a list of words, not the string {doc_words!r:.60}"
            )
        given = {"alpha": alpha, "min_alpha": min_alpha, "epochs": epochs}
        first, last, passes = (checked_setting(k, v or getattr(self, k)) for k, v in given.items())
        index = self.wv.key_to_index
        rows = np.array([index[word] for word in doc_words if word in index], np.uint32)
        if not (self._inference and self._inference.suits(self)):
            self._check_training_sanity(total_words=0)
            self._inference = _Inference(self)
        if not len(rows):
            logger.warning("no word of the document is in the vocabulary, so its vector is zeros")
        return self._inference.row_for(self.wv.vectors, rows, passes, max(first, last), last)

    def similarity_unseen_docs(
        self,
        doc_words1: Iterable[Any],
        doc_words2: Iterable[Any],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> np.float32:
        a, b = (self.infer_vector(w, alpha, min_alpha, epochs) for w in (doc_words1, doc_words2))
        return np.float32(at_length_one(a) @ at_length_one(b))

    def __getitem__(self, tag: Any) -> Array:
        """A word's vector, or else a tag's; for a list, a matrix."""
        if not isinstance(tag, str | int | np.integer):
            return np.vstack([self[each] for each in tag])
        return (self.wv if tag in self.wv.key_to_index else self.dv)[tag]

    def save_word2vec_format(
        self,
        fname: PathLike,
        doctag_vec: bool = False,
        word_vec: bool = True,
        prefix: str = "*dt_",
        fvocab: PathLike | None = None,
        binary: bool = False,
    ) -> None:
        """The words, and then the tags, each with `prefix` before it."""
        tags = [f"{prefix}{tag}" for tag in self.dv.index_to_key] if doctag_vec else []
        if word_vec:
            # A tag that the format cannot hold is refused before the words are written.
            encode_keys(tags, self.vector_size, "binary" if binary else "text")
            self.wv.save_word2vec_format(fname, fvocab, binary, len(self.wv) + len(tags))
        if doctag_vec:
            after_words = {"write_header": not word_vec, "append": bool(word_vec)}
            self.dv.save_word2vec_format(
                fname, fvocab, binary, None, prefix=prefix, sort_attr="doc_count", **after_words
            )

    def scan_vocab(  # type: ignore[override]  # gensim's has no `workers` either
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        progress_per: int = 100_000,
        trim_rule: TrimRule = None,
    ) -> tuple[int, int]:
        return super().scan_vocab(corpus_iterable, corpus_file, progress_per, None, trim_rule)

    def update_weights(self) -> None:
        super().update_weights()
        self.dv.resize_vectors(self._seed_of_tags())

    def reset_from(self, other_model: Any) -> None:
        self.dv.clear_rows()
        self.dv.index_to_key = list(other_model.dv.index_to_key)
        self.dv.key_to_index = dict(other_model.dv.key_to_index)
        self.dv.expandos = {name: each.copy() for name, each in other_model.dv.expandos.items()}
        super().reset_from(other_model)

    def estimated_lookup_memory(self) -> int:
        return 200 * len(self.dv)

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        rows = 4 * len(self.dv) * self.vector_size
        own = {"doctag_lookup": self.estimated_lookup_memory(), "doctag_syn0": rows}
        return super().estimate_memory(vocab_size, (report or {}) | own)

    def init_sims(self, replace: bool = False) -> None:
        self.dv.init_sims(replace)

    def __str__(self) -> str:
        """In gensim's shorthand, which scripts use as a model's name."""
        of_dm = "dm/c" if self.dm_concat else "dm/m" if self.cbow_mean else "dm/s"
        parts = [
            self.comment and f'"{self.comment}"',
            "dbow" + "+w" * self.dbow_words if self.sg else of_dm,
            f"d{self.vector_size}",
            self.negative and f"n{self.negative}",
            self.hs and "hs",
            not self.skips_words and f"w{self.window}",
            self.min_count > 1 and f"mc{self.min_count}",
            self.sample and f"s{self.sample:g}",
            self.workers > 1 and f"t{self.workers}",
        ]
        return f"{type(self).__name__}<{','.join(map(str, filter(None, parts)))}>"

    def _do_train_job(self, job: Any, alpha: float, inits: Any) -> tuple[int, int]:
        parts = list(map(parts_of, job))
        sentences, tags = [words for words, _ in parts], self._rows_of([tags for _, tags in parts])
        trained = self.batch_trainer.train(sentences, alpha, not self.sg, self.compute_loss, tags)
        return trained, self._raw_word_count(job)

    def _raw_word_count(self, job: Iterable[Any]) -> int:
        return sum(len(document.words) for document in job)

    # Not gensim's: what `Word2Vec` and a file ask of a model.

    @property
    def skips_words(self) -> bool:
        return bool(self.sg and not self.dbow_words)

    @classmethod
    def from_native(cls, model: Any) -> NoReturn:
        """It cannot cross, since w2v's own `Doc2Vec` infers in another way."""
        raise TypeError("a native model cannot become this Doc2Vec; open it with w2v.load")

    def to_native(self) -> NoReturn:
        """It cannot cross either, but `dv` and `wv` can."""
        raise TypeError("this Doc2Vec cannot become a native model; use model.dv.to_native()")

    def check_fits_together(self) -> None:
        self._refuse_concatenation()
        super().check_fits_together()
        if self.dv.vectors.shape != (len(self.dv), self.vector_size):
            raise RuntimeError(
                f"`dv.vectors` does not fit {len(self.dv):,} tags of size {self.vector_size}; "
                "make the tags with build_vocab"
            )

    def file_attributes(self) -> dict[str, Any]:
        """A table's keys are all strings or all integers, so other tags are saved as a list."""
        attributes, tags = super().file_attributes(), self.dv.index_to_key
        _check_savable(tags)
        if not any(all(isinstance(tag, kind) for tag in tags) for kind in (str, int)):
            attributes["dv"] = self.dv.__getstate__()
        return attributes

    def restore_from_file(self, keys: Keys) -> None:
        super().restore_from_file(keys)
        if isinstance(saved := vars(self)["dv"], dict):
            self.dv = KeyedVectors(self.vector_size)
            vars(self.dv).update(saved)

    def _refuse_concatenation(self) -> None:
        if self.dm_concat and not self.sg:
            raise NotImplementedError(
                "w2v neither trains nor infers with `dm_concat=1`; use `dm_concat=0` or `dm=0`, or "
                "keep gensim for this model"
            )

    def _corpus_of(self, corpus_iterable: Any, corpus_file: Any) -> Any:
        the_one_given(corpus_iterable, corpus_file)
        if corpus_file is not None:
            return TaggedLineDocument(corpus_file)
        if isinstance(corpus_iterable, str | bytes) or not isinstance(corpus_iterable, Iterable):
            raise TypeError(
                f"the documents must be an iterable of TaggedDocument, not "
                f"{corpus_iterable!r:.80}; for a file, use TaggedLineDocument(path)"
            )
        return corpus_iterable

    def _count(self, corpus: Any, threads: int, progress_per: int = PROGRESS_PER) -> DocumentCounts:
        counted = DocumentCounts(corpus, threads, progress_per)
        self._scanned = counted.tags, counted.lengths
        return counted

    def _take_words(self, counts: Mapping[Any, int], update: bool) -> None:
        super()._take_words(counts, update)
        if self._scanned:
            if not update:
                self.dv.clear_rows()
            _add_tags(self.dv, *self._scanned, self._seed_of_tags())
            self._scanned = None

    def _seed_of_tags(self) -> int | None:
        return None if self.seed is None else self.seed + _SEED_OF_TAGS

    def _rows_of(self, tags: Sequence[Collection[Any]]) -> Tags:
        """Tags that build_vocab did not see are left out, as in gensim."""
        given = list(chain.from_iterable(tags))
        rows = np.array([self.dv.get_index(tag, -1) for tag in given], np.int64)
        if len(unknown := np.flatnonzero(rows < 0)):
            notice = "%d tags, such as %.60r, get no vector; add them by build_vocab(update=True)"
            logger.warning(notice, len(unknown), given[unknown[0]])
        known = np.flatnonzero(rows >= 0)
        starts = known.searchsorted(np.cumsum([0, *map(len, tags)]))
        return Tags(starts.astype(np.int64), rows[known].astype(np.uint32), len(self.dv))

    def _encode_known(self, counted: Any, rows: Integers) -> tuple[TaggedCorpus, Integers]:
        self._scanned = None
        corpus, rows = encode_known(counted.scan, rows, shortest=0)
        return TaggedCorpus.of(corpus, self._rows_of(counted.tags)), rows

    @contextmanager
    def _input_rows(self, corpus: Any, words: Integers) -> Iterator[InputRows]:
        size, tags = len(self.wv), np.unique(corpus.tags.rows).astype(np.int64)
        tables = self.wv, self.dv
        for table in tables:
            table.vectors, table.norms = np.require(table.vectors, requirements="W"), None
        locks = np.concatenate([locks_at(t.vectors_lockf, np.arange(len(t))) for t in tables])
        words = words[:0] if self.skips_words else words  # which 16 bits would round
        selections = (
            RowSelection(self.wv.vectors, words, words),
            RowSelection(self.dv.vectors, tags, size + tags),
        )
        with working_copy(len(locks), *selections) as inputs:
            yield InputRows(inputs, Subwords.none(size), locks)

    def _input_matrices(self) -> list[InputMatrix]:
        return [InputMatrix(self.wv), InputMatrix(self.dv)]

    def _refresh_table(self) -> None:
        self.wv.norms = self.dv.norms = None

    def _report_nothing_learnt(self, words: int, longest_sentence: int) -> None:
        if not longest_sentence:  # one word is enough for a tag
            super()._report_nothing_learnt(words, longest_sentence)


def _check_savable(tags: Iterable[Any]) -> None:
    for tag in tags:
        if isinstance(tag, tuple):
            _check_savable(tag)
        elif not isinstance(tag, str | int | float | np.integer | np.floating | np.bool_ | None):
            raise TypeError(
                f"the tag {tag!r:.60} could not be saved; use strings, numbers or tuples of them, "
                "such as str(tag)"
            )


def _add_tags(
    table: KeyedVectors, tags: list[Collection[Any]], lengths: list[int], seed: int | None
) -> None:
    """As in gensim, an integer is a row, and is not in `key_to_index`. Other tags follow those."""
    given = list(chain.from_iterable(tags))
    every = dict.fromkeys([*table.index_to_key, *given])
    numbers = [int(tag) for tag in every if isinstance(tag, int | np.integer)]
    names = [tag for tag in every if not isinstance(tag, int | np.integer)]
    _check_savable(names)
    if min(numbers, default=0) < 0:
        raise ValueError(f"the tag {min(numbers)} is no row; count from 0, or use strings")
    count = max(numbers, default=-1) + 1
    check_memory(
        3 * count * row_bytes(table.vector_size),
        f"a row for each integer tag up to {count - 1:,}",
        "count the tags from 0, or make them strings",
    )
    keys = [*range(count), *names]
    table.reset_keys(dict.fromkeys([*table.index_to_key, *keys]))
    table.resize_vectors(seed)
    table.reorder_rows(np.array([table.key_to_index[key] for key in keys], np.int64))
    rows = [table.key_to_index[tag] for tag in given]
    table.allocate_vecattrs(["doc_count", "word_count"], [int, int])
    np.add.at(table.expandos["doc_count"], rows, 1)
    np.add.at(table.expandos["word_count"], rows, np.repeat(lengths, list(map(len, tags))))
    table.key_to_index = {name: count + n for n, name in enumerate(names)}


class _Inference:
    """What `infer_vector` sets up, which takes longer than a document does."""

    def __init__(self, model: Doc2Vec) -> None:
        model.check_fits_together()
        self._settings, self._reads_words = replace(native_settings(model), threads=1), not model.sg
        self._inputs = aligned_zeros(len(model.wv), model.vector_size)
        shape = not model.sg, not (model.sg or model.cbow_mean)
        self._trainers = [
            make_trainer(self._inputs, loss, self._settings, *shape)
            for loss in model.native_losses()
        ]
        self._drop_below = ~model.wv.expandos["sample_int"].astype(np.uint32)
        self._arrays, self._values = self._sources(model), _FOR_INFERENCE(model)

    def suits(self, model: Doc2Vec) -> bool:
        """The outputs are the model's own, so it sees them change."""
        are_same = all(map(operator.is_, self._sources(model), self._arrays))
        return are_same and _FOR_INFERENCE(model) == self._values

    def row_for(self, words: Floats, rows: Ids, epochs: int, first: float, last: float) -> Floats:
        if self._reads_words:
            self._inputs[rows, : words.shape[1]] = words[rows]
        offsets = np.array([0, len(rows)], np.int64)
        schedule = np.array([epochs], np.int64), np.array([first], np.float64), last / first
        found = infer_rows(
            self._trainers, self._settings, self._drop_below, rows, offsets, *schedule
        )
        return np.array(found[0])

    @staticmethod
    def _sources(model: Doc2Vec) -> list[object]:
        of_words = map(model.wv.expandos.get, ["sample_int", "point"])
        return [*map(vars(model).get, ["syn1", "syn1neg", "cum_table"]), *of_words]
