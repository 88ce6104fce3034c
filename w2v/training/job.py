"""`TrainingJob`: all that a backend needs. Every model, drop-in and cluster worker builds one."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from w2v._core import train as core
from w2v._support.arrays import Floats, Integers, Values
from w2v.text.corpus import CorpusInfo, EncodedCorpus
from w2v.text.graphs.walks import WalkCorpus
from w2v.text.tagged import TaggedCorpus, Tags
from w2v.training.losses import Loss
from w2v.training.settings import Settings
from w2v.training.staleness import subword_batch, subword_rates
from w2v.training.windows import WalkWindows, drop_thresholds
from w2v.vectors.subwords import Subwords

KERNEL_VARIABLE = "W2V_KERNEL"
LAST_STEP = 1e-4  # as a share of the first

# Multiply-adds in a chunk: at most a fraction of a second's worth, so that Ctrl-C is prompt, and
# at least a millisecond's worth, so that threads seldom wait for Python.
_LEAST_WORK, MOST_WORK = 2**25, 2**28
_ROW_OVERHEAD = 64  # the cost of meeting a row at all, in dimensions


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingJob:
    """`settings.epochs` passes over a corpus, whose words may be only some of the model's."""

    settings: Settings  # with nothing left to choose
    cbow: bool
    corpus: CorpusInfo  # a cluster's can be asked for its figures, but not trained
    rows: Integers  # the model's row for each word of the corpus
    drops: Values  # the chance that subsampling drops each word of the corpus
    inputs: Floats  # (V + G, padded d): the words' own rows, and then n-grams' or documents'
    losses: Sequence[Loss]  # each trains a chunk in its turn, on the same inputs
    subwords: Subwords | None = None
    input_rates: Floats | None = None  # (V,) the share of the step that each word takes
    output_rates: Floats | None = None
    lock_factors: Floats | None = None  # (V + G,) the share of its change that each row then takes
    has_given_weights: bool = False  # which fixed point would round
    summed: bool = False  # CBOW's context is a sum, and not a mean
    skips_words: bool = False  # documents predict their words, and words predict nothing
    last_step: float = LAST_STEP
    batch_size: int = 1  # sentences' worth in a chunk

    @property
    def size(self) -> int:
        return len(self.losses[0].outputs)

    @property
    def encoded(self) -> EncodedCorpus:
        assert isinstance(self.corpus, EncodedCorpus)
        return self.corpus

    @property
    def tags(self) -> Tags | None:
        return self.corpus.tags if isinstance(self.corpus, TaggedCorpus) else None

    @property
    def epochs(self) -> int:
        return cast(int, self.settings.epochs)

    @property
    def learning_rate(self) -> float:
        return cast(float, self.settings.stepsize)

    @property
    def reach(self) -> int:
        is_whole = self.settings.context == "sentence"
        return self.corpus.longest_sentence if is_whole else self.settings.window_size

    @property
    def widest_context(self) -> int:
        widest = 1 if self.skips_words else sum(self.settings.sides) * self.reach
        return min(widest, self.corpus.longest_sentence)

    @property
    def work_per_word(self) -> int:
        per_row = self.settings.embedding_dimension + _ROW_OVERHEAD
        return self.widest_context * self.losses[-1].rows_met * per_row

    @property
    def positions_per_word(self) -> int:
        """1, unless walks end early."""
        return self.corpus.length // self.corpus.vocabulary.total

    @property
    def chunk_length(self) -> int:
        """In positions: `batch_size` sentences' worth, within the bounds on its work."""
        assert isinstance(self.corpus, EncodedCorpus | WalkCorpus)
        wanted = self.batch_size * self.corpus.length // self.corpus.sentences
        work = max(1, self.work_per_word // self.positions_per_word)
        return max(1, min(max(wanted, _LEAST_WORK // work), MOST_WORK // work))

    @property
    def racing_threads(self) -> int:
        """How many update the weights without locks."""
        threads = 1 if self.settings.reproducible else self.settings.threads or 1
        return min(threads, math.ceil(self.corpus.length / self.chunk_length))

    @cached_property
    def kept(self) -> Values:
        """(V,) the occurrences that subsampling leaves in an epoch of the whole corpus."""
        kept = self.corpus.vocabulary.counts * (1 - self.drops).clip(min=1e-9)
        return np.asarray(np.bincount(self.rows, kept, self.size), np.float64)

    @property
    def centres(self) -> Values:
        """(V,) the windows around each word, per word of the corpus."""
        return self.kept / self.corpus.length

    @property
    def shares(self) -> Values:
        """(V,) each word's share of the windows."""
        return self.kept / float(self.kept.sum())

    def updates(self, widest: float = math.inf) -> tuple[Values, Values]:
        """Those that each input and output row takes, per word of the corpus.

        No context counts as more than the `widest`.
        """
        settings, centres = self.settings, self.centres
        met = self.losses[-1].updates(centres)
        mean_reach = (1 + self.reach) / 2 if settings.has_dynamic_reach else self.reach
        context = min(sum(settings.sides) * mean_reach, self.corpus.longest_sentence, widest)
        return context * met.sum() * centres / centres.sum(), met if self.cbow else context * met

    def row_rates(self) -> Floats:
        """(V + G,) the share of a word's change that each input row takes."""
        subwords, ngrams = self.subwords or Subwords.none(self.size), len(self.inputs) - self.size
        rates = subword_rates(subwords, ngrams, self.input_rates, self.shares)
        return rates if self.lock_factors is None else rates * self.lock_factors

    def windows(self) -> core.Windows:
        left, right = self.settings.sides
        is_renumbered = not np.array_equal(self.rows, np.arange(self.size))
        windows = core.Windows(
            self.encoded.ids,
            self.encoded.offsets,
            drop_thresholds(self.drops),
            reach=self.reach,
            dynamic=self.settings.has_dynamic_reach,
            left=left,
            right=right,
            words=self.rows.astype(np.uint32) if is_renumbered else None,
        )
        if self.tags:
            windows.set_tags(self.tags.starts, self.tags.rows)
        return windows

    def source(self) -> core.Windows | WalkWindows:
        if not isinstance(self.corpus, WalkCorpus):
            return self.windows()
        drop_below, is_dynamic = drop_thresholds(self.drops), self.settings.has_dynamic_reach
        return WalkWindows(self.corpus, drop_below, self.reach, is_dynamic)

    def trainers(self) -> list[core.Trainer]:
        """One for each loss."""
        trainers = []
        for loss in self.losses:
            trainer = make_trainer(self.inputs, loss, self.settings, self.cbow, self.summed)
            if self.tags:
                trainer.set_documents(self.skips_words, self.lock_factors)
            elif self.subwords or self.input_rates is not None or self.lock_factors is not None:
                trainer.set_parts(*self._rows_of_means())
            if self.output_rates is not None:
                trainer.set_output_rates(self.output_rates)
            trainers.append(trainer)
        return trainers

    def _rows_of_means(self) -> tuple[Integers, NDArray[np.void], int]:
        """Each word as a mean of input rows, its own first, as in csrc/train/model.h."""
        starts, ngrams = self.subwords or Subwords.none(self.size)
        rows = np.insert(self.size + ngrams, starts[:-1], np.arange(self.size))
        items, lengths = np.empty(len(rows), core.PART), 1 + np.diff(starts)
        items["row"], items["rank"], items["rate"] = rows, rows, self.row_rates()[rows]
        items["share"] = np.repeat((1 / lengths).astype(np.float32), lengths)
        batch = subword_batch(self.shares, self.racing_threads)
        return starts + np.arange(self.size + 1), items, batch


def make_trainer(
    inputs: Floats, loss: Loss, settings: Settings, cbow: bool, summed: bool
) -> core.Trainer:
    return core.Trainer(
        inputs,
        loss.outputs,
        dimension=settings.embedding_dimension,
        cbow=cbow,
        summed=summed,
        loss=loss.name,
        negatives=loss.negatives,
        chances=loss.unigrams,
        paths=loss.tree,
        kernel=choose_kernel(settings.backend),
    )


def choose_kernel(backend: str) -> str:
    """The fastest fused kernel unless the environment names another; or the backend's only one."""
    if backend != "fused":
        return backend
    available = core.kernels()
    kernel = os.environ.get(KERNEL_VARIABLE, "").lower() or available[0]
    if kernel not in available:
        raise ValueError(
            f"{KERNEL_VARIABLE}={kernel} is not a kernel that this machine can run; "
            f"unset it, or choose from {', '.join(available)}"
        )
    return kernel
