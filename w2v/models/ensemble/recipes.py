"""An ensemble's settings, the models that make one run, and how unlike models are joined.

docs/performance.md has the measurements behind the recipes.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from w2v._support.arrays import Floats, Integers
from w2v._support.messages import setting
from w2v._support.options import TRUE_OR_FALSE, one_of, option, whole_number
from w2v.text.corpus import EncodedCorpus
from w2v.training.settings import Settings, threshold_for, with_schedule
from w2v.vectors.linear import Affine, mean_of, principal_axes

BEST_DIMENSION = 300
SINGLE_MODELS = one_of("skip-gram", "cbow")
CHOSEN_BY_BEST = (
    "model", "window_size", "dynamic_window", "subwords", "buckets", "loss", "negative_rate",
    "negative_exponent", "subsampling", "epochs", "stepsize", "backend", "precision",
)  # fmt: skip

_LARGE = 2_000_000  # words
_WHITENING = (6, 7), (0, 0.15)  # powers of ten of the words, and the power of the variances
_ABBREVIATION = 0.95  # a word's mean length in the text, over that in the vocabulary


@dataclass(frozen=True, kw_only=True)
class EnsembleSettings(Settings):
    runs: int = option(5, whole_number(1, 1000), "How many to train, each with its own seed.")
    resample: bool = option(
        False, TRUE_OR_FALSE, "Give each run a bootstrap sample of the lines, rows or items."
    )
    per_file: bool = option(False, TRUE_OR_FALSE, "With that, draw whole files.")
    model: str = option("skip-gram", one_of("skip-gram", "cbow", "best"), "skip-gram or cbow.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.per_file and not self.resample:
            raise ValueError(f"{setting('per_file')} is for {setting('resample')}; add that")

    def in_force(self) -> dict[str, Any]:
        """As JSON values, without those that a recipe overrides."""
        unused = CHOSEN_BY_BEST if self.model == "best" else ()
        return {"model": self.model} | {n: v for n, v in self.stored().items() if n not in unused}


class Member(NamedTuple):
    """One model of a run."""

    kind: str
    changes: Mapping[str, Any]  # to the ensemble's settings

    def settings_from(self, shared: Settings) -> Settings:
        return replace(shared.only(Settings), **self.changes)

    def stored(self) -> dict[str, Any]:
        return {"model": self.kind, **self.changes}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        changes = {n: tuple(v) if isinstance(v, list) else v for n, v in stored.items()}
        return cls(SINGLE_MODELS.check("model", changes.pop("model")), changes)


class _Plan(NamedTuple):
    """A member of `best`, at 300 dimensions."""

    kind: str
    dimension: int
    window: int
    subwords: tuple[int, int] | None
    negatives: int
    exponent: float
    epochs: float  # times the default's
    subsampling: float  # likewise


# Little text needs wide windows and subwords, and more passes only fit its noise.
_FOR_SMALL = (
    _Plan("skip-gram", 128, 5, (4, 5), 5, 0.75, 1, 1),
    _Plan("skip-gram", 128, 12, (5, 5), 5, 0.75, 1, 1),
    _Plan("skip-gram", 128, 12, (4, 5), 5, 0.75, 1, 1),
    _Plan("cbow", 128, 12, None, 15, 0.5, 1, 1),
)
_FOR_LARGE = (
    _Plan("cbow", 160, 8, None, 15, 0.6, 5 / 3, 1),
    _Plan("cbow", 128, 5, (4, 5), 10, 0.75, 1, 1),
    _Plan("skip-gram", 128, 5, (5, 5), 15, 0.75, 1, 0.3),
    _Plan("skip-gram", 128, 10, None, 5, 0.75, 5 / 3, 0.3),
)


def best_recipe(corpus: EncodedCorpus, settings: Settings) -> tuple[Member, ...]:
    """`settings` have the default's epochs."""
    vocabulary, has_spelling = corpus.vocabulary, are_words(corpus)
    scale = max(settings.embedding_dimension / BEST_DIMENSION, 1)

    def member(plan: _Plan) -> Member:
        changes = {
            "embedding_dimension": math.ceil(scale * plan.dimension),
            "window_size": plan.window,
            "subwords": plan.subwords if has_spelling else None,
            "negative_rate": plan.negatives,
            "negative_exponent": plan.exponent,
            "subsampling": float(f"{plan.subsampling * threshold_for(vocabulary):.2g}"),
            "epochs": round(plan.epochs * (settings.epochs or 0)),
            "stepsize": None,
        }
        own = with_schedule(
            Member(plan.kind, changes).settings_from(settings), plan.kind, vocabulary
        )
        return Member(plan.kind, changes | {"stepsize": own.stepsize})

    return tuple(map(member, _FOR_LARGE if vocabulary.total >= _LARGE else _FOR_SMALL))


def are_words(corpus: EncodedCorpus) -> bool:
    """And not ids, whose spelling would bring unrelated ones together.

    In any language the common words are the short ones (Zipf 1935), and few have digits.
    """
    words, counts = corpus.vocabulary.words, corpus.vocabulary.counts
    if corpus.events or corpus.settings.delimiter or not isinstance(words[0], str):
        return False
    has_digit = [any(map(str.isdigit, str(word))) for word in words]
    lengths = np.array([len(str(word)) for word in words])
    are_abbreviated = np.average(lengths, weights=counts) < _ABBREVIATION * lengths.mean()
    return bool(are_abbreviated and np.average(has_digit, weights=counts) < 0.5)


def joined(members: Floats, counts: Integers, dimension: int) -> Floats:
    """The principal components of `members` (V, their dimensions), in which common words lead.

    With much text the later components are sound too, so they are scaled up: a partial whitening.
    """
    is_seen = members.any(axis=1)
    weights = np.sqrt(counts) * is_seen
    mean = mean_of(members, is_seen / is_seen.sum())
    axes = principal_axes(members, mean, weights / weights.sum())
    power = np.interp(math.log10(counts.sum()), *_WHITENING)
    matrix = Affine(mean, axes.whitening(float(power))[:, :dimension]).of_rows(members)
    matrix[~is_seen] = 0
    return matrix
