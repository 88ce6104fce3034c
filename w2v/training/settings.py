"""Every setting of a model, and the rules for those that are left out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeVar

import numpy as np

from w2v._support.messages import setting
from w2v._support.options import (
    SEED,
    TRUE_OR_FALSE,
    Rule,
    number,
    one_of,
    option,
    redefined,
    whole_number,
)
from w2v.text.graphs.walks import WalkCorpus, WalkSettings
from w2v.text.settings import ReadingSettings
from w2v.text.tagged import TaggedCorpus
from w2v.text.vocabulary import Vocabulary
from w2v.training.losses import LOSSES, Loss

AnySettings = TypeVar("AnySettings", bound="Settings")

WIDEST_WINDOW = 1_000_000
_LONGEST_NGRAM = 32
_LENGTHS = Rule(
    tuple[int, int],
    f"the shortest and the longest length, from 1 to {_LONGEST_NGRAM}, such as (3, 6)",
    lambda pair: (
        isinstance(pair, tuple)
        and list(map(type, pair)) == [int, int]
        and 1 <= pair[0] <= pair[1] <= _LONGEST_NGRAM
    ),
)
_THRESHOLD = number("from 0 (off) to below 1, such as 1e-4", lambda x: 0 <= x < 1).or_none()
_SUBSAMPLING = Rule(
    str,
    f"'auto' or {_THRESHOLD.allowed}",
    lambda value: _THRESHOLD.accepts(value) or (isinstance(value, str) and value == "auto"),
)

# CBOW's step, summed over a run for a word of middling count; and the least that this may leave.
_MOST_SUMMED_STEP, _LEAST_STEP = 1000, 0.01


@dataclass(frozen=True, kw_only=True)
class Settings(ReadingSettings):
    embedding_dimension: int = option(100, whole_number(1, 100_000), "The size of each vector.")
    window_size: int = option(
        5, whole_number(1, WIDEST_WINDOW), "The reach on each side of a word."
    )
    dynamic_window: bool = option(
        True, TRUE_OR_FALSE, "Draw the reach from 1 to the window size at each position."
    )
    context: str = option(
        "window",
        one_of("window", "left", "right", "sentence"),
        "What a word's vector predicts: its window, the left or right half of that, or its whole "
        "sentence or basket.",
    )
    subwords: tuple[int, int] | None = option(
        None,
        _LENGTHS.or_none(),
        "Learn character n-grams from the first length to the second, such as 3 6, so that "
        "unseen words get vectors.",
    )
    buckets: int = option(
        2_000_000, whole_number(1, 2**30), "N-grams are hashed into at most this many rows."
    )
    loss: str = option(
        "negative",
        one_of(*LOSSES),
        "One of " + ", ".join(f"{name} ({loss.gloss})" for name, loss in LOSSES.items()) + ".",
    )
    negative_rate: int = option(5, whole_number(0, 10_000), "Negatives that each pair meets.")
    negative_exponent: float = option(
        0.75,
        number("from -10 to 10", lambda x: -10 <= x <= 10),
        "Negatives are drawn from counts to this power.",
    )
    subsampling: float | Literal["auto"] | None = option(
        "auto",
        _SUBSAMPLING,
        "The frequency above which words are thinned out, such as 1e-4; 0 turns that off, and "
        "auto chooses it for the vocabulary.",
        may_change="in updates",
    )
    epochs: int | None = option(
        None,
        whole_number(1, 1_000_000).or_none(),
        "Passes over the corpus. By default, chosen from its size.",
        may_change="in updates",
    )
    stepsize: float | None = option(
        None,
        number("above 0 and finite, such as 0.05", lambda x: 0 < x < math.inf).or_none(),
        "The learning rate at the start; it falls linearly. By default, chosen for the model.",
        may_change="in updates",
    )
    backend: str = option(
        "fused",
        one_of("fused", "blas", "cuda"),
        "fused (fast), blas (word2vec.c's loop), or cuda (an NVIDIA GPU).",
        may_change="always",
    )
    precision: str = option(
        "auto",
        one_of("auto", "int16", "float32"),
        "Train in int16 (fixed point, faster) or float32; auto uses int16 where it loses nothing.",
        may_change="always",
    )
    reproducible: bool = option(
        False, TRUE_OR_FALSE, "Give the same bits from the same seed at any thread count."
    )
    seed: int = option(0, SEED, "Seeds the starting weights and all sampling.")

    def __post_init__(self) -> None:
        if isinstance(self.subwords, list):  # as JSON has it
            object.__setattr__(self, "subwords", tuple(self.subwords))
        super().__post_init__()
        self.loss_type.check(self.negative_rate)

    @property
    def loss_type(self) -> type[Loss]:
        return LOSSES[self.loss]

    @property
    def has_dynamic_reach(self) -> bool:
        return self.dynamic_window and self.context != "sentence"

    @property
    def sides(self) -> tuple[bool, bool]:
        """Is a centre's context on its left, and on its right?

        The context predicts the centre, so it is on the other side from what it predicts.
        """
        return self.context != "left", self.context != "right"

    def for_update(self, changes: Mapping[str, Any]) -> Self:
        for name in self.names("never"):
            if changes.get(name, fixed := getattr(self, name)) != fixed:
                raise ValueError(
                    f"{setting(name)} cannot change in an update; the model has "
                    f"{setting(name, fixed)}"
                )
        reset: dict[str, Any] = {"tokenizer": "whitespace"} if changes.get("delimiter") else {}
        reset |= {"delimiter": None} if changes.get("tokenizer") else {}
        if {**reset, **changes}.get("tokenizer", self.tokenizer) != self.tokenizer:
            reset["segment"] = None
        return self.from_keywords(vars(self) | reset | dict(changes))


@dataclass(frozen=True, kw_only=True)
class GraphSettings(WalkSettings, Settings):
    """docs/performance.md has the measurements behind these defaults."""

    tokenizer: str = redefined(Settings, "tokenizer", "whitespace")
    min_count: int = redefined(Settings, "min_count", 1)
    embedding_dimension: int = redefined(Settings, "embedding_dimension", 128)
    window_size: int = redefined(Settings, "window_size", 10)
    subsampling: float | Literal["auto"] | None = redefined(Settings, "subsampling", 0)

    def with_schedule(self, corpus: WalkCorpus) -> Self:
        """Fill in `epochs` and `stepsize`. Many small steps average out the noise of the walks."""
        visits = corpus.vocabulary.counts[~corpus.unpaired(self.context)]
        whole = self.walks_per_node * self.walk_length  # for each node, if no walk ends early
        passes = min(max(int(1500 / math.cbrt(whole * len(visits))), 1), 8)
        epochs = self.epochs or min(round(passes * whole / visits.mean()), 40)
        stepsize = float(f"{min(max(32 / (epochs * visits.mean()), 0.005), 0.025):.2g}")
        stepsize *= self.loss_type.step_factor
        return replace(self, epochs=epochs, stepsize=self.stepsize or stepsize)


@dataclass(frozen=True, kw_only=True)
class DocumentSettings(Settings):
    """docs/performance.md has the measurements behind these defaults."""

    method: str = option(
        "dbow",
        one_of("dbow", "dm"),
        "dbow: a document's vector predicts its words. dm: it joins each context of CBOW.",
    )
    train_words: bool = option(
        False, TRUE_OR_FALSE, "With dbow, train skip-gram too, for better word vectors."
    )
    min_count: int = redefined(Settings, "min_count", 2)
    embedding_dimension: int = redefined(Settings, "embedding_dimension", 256)

    @property
    def skips_words(self) -> bool:
        """Then the outputs serve as the words' vectors, which a tree's nodes cannot."""
        return self.method == "dbow" and not self.train_words and self.loss_type.has_context_vectors

    def with_schedule(self, corpus: TaggedCorpus) -> Self:
        """Fill in `epochs` and `subsampling`. A short document has few steps in each epoch."""
        vocabulary = corpus.vocabulary
        shortness = math.sqrt(max(200 * corpus.sentences / vocabulary.total, 1))
        epochs = self.epochs or round(shortness * max(_epochs_for(vocabulary), 10))
        threshold = max(threshold_for(vocabulary), 1e-3)
        subsampling = threshold if self.subsampling == "auto" else self.subsampling
        return replace(self, epochs=epochs, subsampling=subsampling)


SETTINGS_BY_KIND: dict[str, type[Settings]] = {
    "skip-gram": Settings,
    "cbow": Settings,
    "node2vec": GraphSettings,
    "doc2vec": DocumentSettings,
}


def threshold_for(vocabulary: Vocabulary) -> float:
    """`subsampling="auto"` thins only words that are well above the mean frequency."""
    return float(f"{min(max(2 / len(vocabulary), 1e-4), 0.5):.2g}")


def _epochs_for(vocabulary: Vocabulary) -> int:
    return min(max(round(1500 / math.cbrt(vocabulary.total)), 5), 30)


def with_schedule(settings: AnySettings, kind: str, vocabulary: Vocabulary) -> AnySettings:
    """Fill in `epochs` and `stepsize`. docs/training.md has the measurements behind the rule."""
    epochs = settings.epochs or _epochs_for(vocabulary)
    stepsize = 0.05
    if kind == "cbow":  # rows that are trained without end grow, until the usual step overshoots
        enough = _MOST_SUMMED_STEP / (epochs * np.median(vocabulary.counts))
        stepsize = float(f"{min(max(enough, _LEAST_STEP), 0.075):.2g}")
    stepsize *= settings.loss_type.step_factor
    return replace(settings, epochs=epochs, stepsize=settings.stepsize or stepsize)
