"""All that a model is: what it has learnt, and what it has still to learn."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from w2v._support.arrays import Floats, Key, Mask, blocks
from w2v._support.keys import Keys
from w2v._support.messages import setting
from w2v.formats.native import Contents
from w2v.text.corpus import CorpusInfo, corpus_from, load_corpus
from w2v.text.graphs.walks import WalkCorpus
from w2v.text.settings import Tokenization
from w2v.text.tagged import TaggedCorpus
from w2v.text.vocabulary import Vocabulary
from w2v.training.epochs import Epoch, Totals
from w2v.training.inference import Inference
from w2v.training.job import TrainingJob
from w2v.training.losses import unigram_distribution
from w2v.training.settings import DocumentSettings, Settings
from w2v.training.weights import Weights
from w2v.training.windows import drop_probability
from w2v.vectors.subwords import NgramIndex, Ngrams, Subwords, compose
from w2v.vectors.table import EmbeddingTable
from w2v.vectors.vectors import Vectors, vectors_of

_ROWS_AT_A_TIME = 1024


def any_corpus_from(contents: Contents) -> CorpusInfo:
    if contents.kind == "graph":
        return WalkCorpus.from_stored(contents)
    return (TaggedCorpus.from_stored if contents.kind == "tagged" else corpus_from)(contents)


def is_cbow(kind: str, settings: Settings) -> bool:
    return settings.method == "dm" if isinstance(settings, DocumentSettings) else kind == "cbow"


def skips_words(settings: Settings) -> bool:
    return isinstance(settings, DocumentSettings) and settings.skips_words


class StoredCorpus(NamedTuple):
    """The file beside a checkpoint, which is not read until training goes on."""

    path: Path
    checksum: int

    def open(self) -> CorpusInfo:
        advice = "put it back, or give the text again along with the checkpoint"
        if not self.path.exists():
            raise FileNotFoundError(f"{self.path}, the corpus of the checkpoint, is gone; {advice}")
        corpus = load_corpus(self.path, "shards", "graph", "tagged", parse=any_corpus_from)
        if corpus.checksum != self.checksum:
            raise ValueError(f"{self.path}, the corpus of the checkpoint, has changed; {advice}")
        return corpus


@dataclass
class Run:
    """`settings.epochs` passes over one corpus, whose words may be only some of the model's."""

    text: CorpusInfo | StoredCorpus
    first_epoch: int = 0  # in the model's history
    totals: Totals = field(default_factory=Totals)
    frozen: Mask | None = None  # (V,) the words whose vectors must stay as they are
    origin: int = 0  # a checksum of the starting weights, unless the seed gave them
    rates: Floats | None = None  # (V,) in an update, the share of the step that each word takes

    @property
    def corpus(self) -> CorpusInfo:
        if isinstance(self.text, StoredCorpus):
            self.text = self.text.open()
        self.text.check_file()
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


class Readout(NamedTuple):
    """How `vectors` follow from the weights; docs/training.md has the reasons."""

    context_share: float  # of the outputs; 0 leaves the inputs raw
    unpaired: Mask  # (V,) words that were only ever negatives: blended, all would be synonyms
    centre: Floats | None = None  # (d,) set while frozen words must not move; or else the mean

    @classmethod
    def usual(cls, kind: str, settings: Settings, unpaired: Mask) -> "Readout":
        if skips_words(settings):  # only the outputs know anything of the words
            return cls(1, np.zeros_like(unpaired))
        is_one_sided = settings.context in ("left", "right")
        if is_one_sided or settings.subwords or not settings.loss_type.has_context_vectors:
            return cls(0, unpaired)
        return cls(1 if is_cbow(kind, settings) else 0.5, unpaired)


@dataclass(eq=False, repr=False)
class ModelState:
    kind: str  # a key of SETTINGS_BY_KIND
    settings: Settings
    vocabulary: Vocabulary
    weights: Weights
    ngrams: NgramIndex | None
    readout: Readout
    history: tuple[Epoch, ...] = ()
    run: Run | None = None  # let go once training is over
    words_matched: int | None = None  # that started from given vectors
    divergence: str | None = None  # what to tell whoever uses the weights, once they are ruined
    cluster_size: tuple[int, int] | None = None  # the nodes and the workers that last trained it
    documents: Keys | None = None  # the ids of `weights.documents`
    snapshots: dict[str, Any] = field(default_factory=dict)  # cleared when the weights change

    @cached_property
    def subwords(self) -> Subwords:
        """Each word's n-gram rows, if there are any."""
        if self.ngrams is None:
            return Subwords.none(len(self.vocabulary))
        return self.ngrams.spell(self.vocabulary.words)

    @property
    def ngram_rows(self) -> Ngrams | None:
        """A view of the weights."""
        return None if self.ngrams is None else Ngrams(self.ngrams, self.weights.ngrams)

    @cached_property
    def unigrams_by_word(self) -> dict[Key, float]:
        chances = unigram_distribution(self.vocabulary.counts, self.settings.negative_exponent)
        return dict(zip(self.vocabulary.words, chances.tolist(), strict=True))

    @property
    def epochs_done(self) -> int:
        """Of the run under way, or of the last one."""
        if self.run:
            return len(self.history) - self.run.first_epoch
        return min(len(self.history), self.settings.epochs or 0)

    def check_not_diverged(self) -> None:
        if self.divergence:
            raise RuntimeError(self.divergence)

    def check_learnt(self) -> None:
        self.check_not_diverged()
        run = self.run
        if run and not (self.epochs_done or run.totals.words_read or run.has_initial_vectors):
            raise RuntimeError("the text has been read, but not learnt; call train() first")

    def pending_run(self) -> Run:
        self.check_not_diverged()
        if self.run is None:
            update = "give it text with update(), or " * (self.kind in ("skip-gram", "cbow"))
            raise RuntimeError(
                "there is nothing left to train: this model is finished, or was saved without its "
                f"text; {update}make a new model with more {setting('epochs')}"
            )
        return self.run

    def job(self, batch_size: int = 1) -> TrainingJob:
        settings, vocabulary, run = self.settings, self.vocabulary, self.pending_run()
        own, loss = run.corpus.vocabulary, settings.loss_type
        is_same = own.words == vocabulary.words
        rows = np.arange(len(own)) if is_same else vocabulary.ids_of(own.words)
        # Negatives follow this run's text, so that an update pushes no word that it does not pull.
        chances = unigram_distribution(own.counts, settings.negative_exponent)
        unigrams = np.asarray(np.bincount(rows, chances, len(vocabulary)), np.float64)
        outputs, may_race = self.weights.padded_outputs, (settings.threads or 1) > 1
        return TrainingJob(
            settings=settings,
            cbow=is_cbow(self.kind, settings),
            skips_words=skips_words(settings),
            corpus=run.corpus,
            rows=rows,
            # As shares of all the text so far: a short update hardly moves or thins common words.
            drops=drop_probability(own.counts / vocabulary.total, settings.subsampling or 0),
            inputs=self.weights.padded_inputs,
            losses=[loss.of(outputs, settings.negative_rate, unigrams, vocabulary.counts)],
            subwords=None if self.ngrams is None else self.subwords,
            input_rates=run.input_rates,
            output_rates=run.input_rates if run.first_epoch and loss.has_context_vectors else None,
            has_given_weights=bool(run.origin),
            # Tiles end where chunks do, so this is only for runs that would not repeat anyway.
            batch_size=batch_size if may_race and not settings.reproducible else 1,
        )

    def inference(self) -> Inference:
        if "inference" not in self.snapshots:
            settings = cast(DocumentSettings, self.settings)
            self.snapshots["inference"] = Inference.of(settings, self.vocabulary, self.weights)
        return cast(Inference, self.snapshots["inference"])

    def document_rows(self) -> Floats:
        """(D, d), as they are inferred. After a run, they replace the rows that it trained."""
        if not self.run:
            return self.weights.documents
        corpus = cast(TaggedCorpus, self.run.corpus)
        if corpus.tags.size != len(self.weights.documents):
            raise ValueError(
                "the checkpoint is damaged: its documents do not fit its corpus; go back to a copy "
                "of it, or start anew"
            )
        ends = np.zeros(corpus.tags.size + 1, np.int64)
        ends[1 + corpus.tags.rows] = corpus.offsets[1:]
        offsets = np.maximum.accumulate(ends)  # with the empty ones
        return self.inference().rows_for(corpus.ids, offsets, self.settings.threads)

    def word_inputs(self, limit: int | None = None) -> Floats:
        """The input of each of the first words, n-grams included, as a new array."""
        own = self.weights.inputs[:limit]
        if self.ngrams is None:
            return own.copy()
        starts, rows = self.subwords
        return compose(own, self.weights.ngrams, Subwords(starts[: len(own) + 1], rows))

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
            # Most of a sparse matrix's rows may be empty.
            counted: Any = ~unpaired[:, None] if self.kind == "node2vec" else True
            centre = matrix.mean(axis=0, dtype=np.float64, where=counted).astype(np.float32)
        matrix -= centre
        matrix[unpaired] = raw
        return matrix, centre

    def table(self, matrix: Floats | None = None) -> EmbeddingTable:
        """The word vectors, unless they are given. Their n-gram rows are a view of the weights."""
        keys, counts = Keys.of(self.vocabulary.words), self.vocabulary.counts
        matrix = self.blend()[0] if matrix is None else matrix
        tokenization = self.settings.only(Tokenization)
        return EmbeddingTable(keys, matrix, counts, tokenization, self.ngram_rows)

    def snapshot(self, matrix: Floats | None = None) -> Vectors:
        """Vectors that training cannot change. A finished run's n-grams need no copy for that."""
        table = self.table(matrix)
        if table.ngrams and self.run:
            table = replace(table, ngrams=table.ngrams._replace(rows=table.ngrams.rows.copy()))
        return vectors_of(table)
