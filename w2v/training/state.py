"""All that a model is: what it has learnt, and what it has still to learn."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Floats, blocks
from w2v._support.keys import Keys
from w2v.formats import native
from w2v.text.corpus import Corpus
from w2v.text.pipeline import Pipeline
from w2v.text.shards import Shards
from w2v.text.vocabulary import Vocabulary
from w2v.training.epochs import Epoch, Totals
from w2v.training.settings import Settings
from w2v.training.tree import Paths
from w2v.training.weights import Weights
from w2v.vectors.ngrams import NgramIndex, Ngrams, Spellings, compose
from w2v.vectors.vectors import Vectors

Mask: TypeAlias = NDArray[np.bool_]
EncodedText: TypeAlias = Corpus | Shards

_ROWS_AT_A_TIME = 1024


class StoredCorpus(NamedTuple):
    """The file beside a checkpoint, which is not read until training goes on."""

    path: Path
    checksum: int

    def open(self) -> EncodedText:
        advice = "put it back, or give the text again along with the checkpoint"
        if not self.path.exists():
            raise FileNotFoundError(f"{self.path}, the corpus of the checkpoint, is gone; {advice}")
        is_shards = native.kind_of(self.path) == "shards"
        corpus = Shards.load(self.path) if is_shards else Corpus.load(self.path)
        if corpus._checksum != self.checksum:
            raise ValueError(f"{self.path}, the corpus of the checkpoint, has changed; {advice}")
        return corpus


@dataclass
class Run:
    """`settings.epochs` passes over one corpus, whose words may be only some of the model's."""

    text: EncodedText | StoredCorpus
    first_epoch: int = 0  # in the model's history
    totals: Totals = field(default_factory=Totals)
    frozen: Mask | None = None  # (V,) the words whose vectors must stay as they are
    origin: int = 0  # a checksum of the starting weights, unless the seed gave them
    rates: Floats | None = None  # (V,) in an update, the share of the step that each word takes

    @property
    def corpus(self) -> EncodedText:
        if isinstance(self.text, StoredCorpus):
            self.text = self.text.open()
        elif isinstance(self.text, Corpus):
            self.text._check_file()
        return self.text

    @property
    def has_initial_vectors(self) -> bool:
        return bool(self.origin) and not self.first_epoch

    @property
    def input_rates(self) -> Floats | None:
        """(V,), or None if every row takes the whole step."""
        if self.frozen is None:
            return self.rates
        return np.where(self.frozen, 0, 1 if self.rates is None else self.rates).astype(np.float32)

    def output_rates(self, settings: Settings) -> Floats | None:
        """The same, if the outputs are the words' own and have been trained."""
        return self.input_rates if self.first_epoch and settings.loss != "hierarchical" else None


class Readout(NamedTuple):
    """How `vectors` follow from the weights; docs/training.md has the reasons."""

    context_share: float  # of the outputs; 0 leaves the inputs raw
    unpaired: Mask  # (V,) words that were only ever negatives: blended, all would be synonyms
    centre: Floats | None = None  # (d,) set while frozen words must not move; or else the mean

    @classmethod
    def usual(cls, kind: str, settings: Settings, unpaired: Mask) -> "Readout":
        if (
            settings.loss == "hierarchical"
            or settings.context in ("left", "right")
            or settings.subwords
        ):
            return cls(0, unpaired)
        return cls(1 if kind == "cbow" else 0.5, unpaired)


@dataclass
class State:
    kind: str
    settings: Settings
    vocabulary: Vocabulary
    weights: Weights
    ngrams: NgramIndex | None
    readout: Readout
    history: tuple[Epoch, ...] = ()
    run: Run | None = None  # let go once training is over

    @cached_property
    def spellings(self) -> Spellings:
        """With no n-grams, every word's is empty."""
        if self.ngrams is None:
            return Spellings.none(len(self.vocabulary))
        return self.ngrams.spell(self.vocabulary.words)

    @property
    def ngram_rows(self) -> Ngrams | None:
        """A view of the weights."""
        return None if self.ngrams is None else Ngrams(self.ngrams, self.weights.ngrams)

    @property
    def paths(self) -> Paths:
        return Paths.huffman(self.vocabulary.counts)

    @property
    def epochs_done(self) -> int:
        """Of the run under way, or of the last one."""
        if self.run:
            return len(self.history) - self.run.first_epoch
        return min(len(self.history), self.settings.epochs or 0)

    def word_inputs(self, limit: int | None = None) -> Floats:
        """The input of each of the first words, n-grams included, as a new array."""
        own = self.weights.inputs[:limit]
        if self.ngrams is None:
            return own.copy()
        starts, rows = self.spellings
        return compose(own, self.weights.ngrams, Spellings(starts[: len(own) + 1], rows))

    def blend(self) -> tuple[Floats, Floats | None]:
        """The word vectors (V, d), and the centre (d,) that was taken from them, if one was."""
        matrix = self.word_inputs()
        share, unpaired, centre = self.readout
        if not share:
            return matrix, None
        raw = matrix[unpaired]
        for block in blocks(len(matrix), _ROWS_AT_A_TIME):
            matrix[block] += share * self.weights.outputs[block]
        if centre is None:
            centre = matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
        matrix -= centre
        matrix[unpaired] = raw
        return matrix, centre

    def vectors(self) -> Vectors:
        """Their n-gram rows are a view of the weights."""
        matrix, _ = self.blend()
        vectors = Vectors._around(Keys.of(self.vocabulary.words), matrix, self.vocabulary.counts)
        return vectors._carrying(Pipeline(**self.settings._only(Pipeline)), self.ngram_rows)

    def snapshot(self, vectors: Vectors) -> Vectors:
        """Those that training cannot change. With no run it will not: an update has new weights."""
        if vectors._ngrams and self.run:
            vectors._ngrams = vectors._ngrams._replace(rows=vectors._ngrams.rows.copy())
        return vectors
