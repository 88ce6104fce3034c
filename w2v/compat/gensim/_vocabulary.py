"""A model's vocabulary, and the tables and first weights that follow from it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from w2v._support.arrays import Floats, Integers, ragged
from w2v._support.room import check_memory
from w2v.compat.gensim._notices import logger
from w2v.compat.gensim._overrides import refuse_overrides
from w2v.compat.gensim._reading import PROGRESS_PER, Scan, TrimRule, is_kept, the_one_given
from w2v.compat.gensim._settings import Configured
from w2v.compat.gensim._table import Array
from w2v.compat.gensim.models.keyedvectors import KeyedVectors
from w2v.training.sampling import drop_probability
from w2v.training.tree import Paths
from w2v.training.weights import row_bytes

ALWAYS_KEPT = 2**32 - 1  # as a word's `sample_int`


class Vocabulary(Configured):
    wv: KeyedVectors
    syn1: Floats  # (V, d) with hierarchical softmax; the root is row 0
    syn1neg: Floats  # (V, d) with negative sampling
    cum_table: Array | None
    raw_vocab: dict[Any, int] | None
    corpus_count: int
    corpus_total_words: int
    effective_min_count: int
    # What was scanned, and its scan, for a `train` that cannot or need not read it again.
    _unread: tuple[Any, Scan] | None = None
    _trains_next = False
    _tree: tuple[Array, Paths] | None = None  # from a copy of `point` and `code`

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
        scan = Scan(sentences, workers or self.workers, progress_per)
        self.raw_vocab = scan.raw_counts(self.max_vocab_size, trim_rule)
        notice = "read %d words, %d of them distinct, in %d sentences"
        logger.info(notice, scan.words, len(scan.keys), scan.sentences)
        is_kept_for_train = self._trains_next or isinstance(sentences, Iterator)
        self._unread = (corpus_file or corpus_iterable, scan) if is_kept_for_train else None
        return scan.words, scan.sentences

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
        least = self.effective_min_count = self._least_count(raw, min_count)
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
            self._configure(
                min_count=self.min_count if min_count is None else min_count, sample=sample
            )
            known = self.wv.key_to_index if update else ()  # whose counts add up, however rare
            self._take_words(kept | {word: raw[word] for word in raw if word in known}, update)
            self.raw_vocab = raw if keep_raw_vocab else {}
        return report

    def _check_can_update(self, update: bool) -> None:
        if update and not len(self.wv):
            raise RuntimeError("there is no vocabulary to update; build one without `update` first")

    def _least_count(self, raw: Mapping[Any, int], min_count: int | None) -> int:
        least = self.min_count if min_count is None else min_count
        if self.max_final_vocab is None or len(raw) <= self.max_final_vocab:
            return least
        return max(least, 1 + sorted(raw.values(), reverse=True)[self.max_final_vocab])

    def _keep_chances(self, counts: Integers, sample: float | None) -> Array:
        return 1 - drop_probability(counts, self._threshold(int(counts.sum()), sample))

    def _take_words(self, counts: Mapping[Any, int], update: bool) -> None:
        table = self.wv
        if not update:
            table._clear()
        table._append_keys([word for word in counts if word not in table.key_to_index])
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

    def add_null_word(self) -> None:
        if "\0" not in self.wv.key_to_index:
            self.wv._append_keys(["\0"])
            self.wv.set_vecattr("\0", "count", 1)

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        """Each word is a negative in proportion to its step in `cum_table`."""
        sums = (self.wv.expandos["count"].clip(min=1) ** float(self.ns_exponent)).cumsum()
        self.cum_table = np.round(sums / sums[-1] * domain).astype(np.uint32)

    def create_binary_tree(self) -> None:
        """Give each word its `point`, the rows of `syn1` on its path, and its `code`."""
        starts, turns = Paths.huffman(self.wv.expandos["count"].astype(np.int64))
        self.wv.expandos["point"] = ragged(starts, turns >> 1)
        self.wv.expandos["code"] = ragged(starts, (~turns & 1).astype(np.uint8))

    def _paths(self) -> Paths:
        points, codes = self.wv.expandos["point"], self.wv.expandos["code"]
        both = np.append(points, codes)
        if not (self._tree and self._tree[0].tobytes() == both.tobytes()):  # the same objects?
            turns = 2 * np.concatenate(points.tolist()) + 1 - np.concatenate(codes.tolist())
            self._tree = both, Paths(np.cumsum([0, *map(len, points)]), turns.astype(np.uint32))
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

    def reset_from(self, other_model: "Vocabulary") -> None:
        """Take a copy of another model's vocabulary, and start from new weights."""
        self._adopt(other_model.wv.index_to_key, other_model.wv.expandos["count"])
        self.corpus_count = other_model.corpus_count
        self.corpus_total_words = other_model.corpus_total_words

    def _adopt(self, words: Any, counts: Integers) -> None:
        """In their own order."""
        self.wv._clear()
        self.wv._append_keys(list(words))
        self.wv.expandos["count"] = counts.copy()
        self._make_tables()
        self.init_weights()

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """In bytes. Training also takes the encoded text, and a copy of the vectors."""
        size = vocab_size or len(self.wv)
        matrix = 4 * size * self.vector_size
        outputs = [name for name, used in (("syn1", self.hs), ("syn1neg", self.negative)) if used]
        report = {} if report is None else report
        report["vocab"] = size * (700 if self.hs else 500)
        report |= self.wv._sizes(size) | dict.fromkeys(outputs, matrix)
        report["total"] = sum(value for name, value in report.items() if name != "total")
        return report


def from_other_end(nodes: Floats) -> Floats:
    """Between our rows of a tree's V - 1 nodes and the peers', whose root is row V - 2."""
    return np.roll(nodes[::-1], -1, axis=0)
