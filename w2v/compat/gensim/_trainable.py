"""All that a model has before it trains: its settings, its vocabulary and its weights."""

import math
from collections.abc import Collection, Iterator, Mapping
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np

from w2v._support.arrays import Floats, Integers, ragged
from w2v._support.resources import check_memory
from w2v.compat.gensim._corpora import PROGRESS_PER, CorpusCounts, TrimRule, is_kept, the_one_given
from w2v.compat.gensim._files import Array
from w2v.compat.gensim._saving import Saved
from w2v.compat.gensim._training import SETTINGS, checked_setting, native_settings
from w2v.compat.gensim._unsupported import logger, refuse_overrides
from w2v.compat.gensim.models.keyedvectors import KeyedVectors
from w2v.training.losses import HierarchicalSoftmax, HuffmanTree, Loss, NegativeSampling
from w2v.training.settings import Settings
from w2v.training.weights import aligned_zeros, row_bytes
from w2v.training.windows import drop_probability

ALWAYS_KEPT = 2**32 - 1  # as a word's `sample_int`


class Trainable(Saved):
    vector_size: int
    hs: int
    negative: int
    ns_exponent: float
    sample: float | None
    seed: int | None
    workers: int
    min_count: int
    null_word: int
    sorted_vocab: int
    max_vocab_size: int | None
    max_final_vocab: int | None

    wv: KeyedVectors
    syn1: Floats  # (V, d) with hierarchical softmax; the root is row 0
    syn1neg: Floats  # (V, d) with negative sampling
    cum_table: Array | None
    raw_vocab: dict[Any, int] | None
    running_training_loss: float

    _caches: ClassVar[Collection[str]] = "_unread", "_trains_next", "_tree", "_views"
    # What was scanned, and its counts, for a `train` that cannot or need not read it again.
    _unread: tuple[Any, CorpusCounts] | None = None
    _trains_next = False
    skips_words: Any = False  # as a `TrainingJob` has it
    _tree: tuple[Array, HuffmanTree] | None = None  # from a copy of `point` and `code`
    # `syn1` and `syn1neg`, each with what it is a view of.
    _views: Mapping[str, tuple[Floats, Floats]] = MappingProxyType({})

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
        self._check_corpus_sanity(
            corpus_iterable=corpus_iterable, corpus_file=corpus_file, passes=1
        )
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
        sentences = self._corpus_of(corpus_iterable, corpus_file)
        self._configure()
        counted = self._count(sentences, workers or self.workers, progress_per)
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

    def reset_from(self, other_model: "Trainable") -> None:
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

    # Not gensim's, but for `_check_corpus_sanity`.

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

    def native_losses(self) -> list[Loss]:
        self._check_has_loss()
        return list(map(self._loss, self._outputs()))

    def _check_corpus_sanity(
        self, corpus_iterable: Any = None, corpus_file: Any = None, passes: int = 1
    ) -> None:
        the_one_given(corpus_iterable, corpus_file)

    def _corpus_of(self, corpus_iterable: Any, corpus_file: Any) -> Any:
        return the_one_given(corpus_iterable, corpus_file)

    def _count(self, corpus: Any, threads: int, progress_per: int = PROGRESS_PER) -> CorpusCounts:
        return CorpusCounts(corpus, threads, progress_per)

    def _configure(self, **changes: Any) -> None:
        """Check every setting, and then take the changes."""
        given = {name: getattr(self, name) for name in SETTINGS} | changes
        if self.skips_words and given["window"] == 0:  # as karateclub has it
            del given["window"]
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
        self.wv.expandos["sample_int"] = (chances * ALWAYS_KEPT).astype(np.uint32)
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
        table.expandos["sample_int"][known:] = ALWAYS_KEPT
        for name in {"point", "code"} & {*table.expandos}:
            table.expandos[name][known:].fill(np.zeros(0, np.uint8))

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
