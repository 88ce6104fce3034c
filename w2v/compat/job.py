"""Our trainer, on matrices and tables that the caller keeps in a peer's own way."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from w2v._core.train import Trainer
from w2v._support.arrays import Floats, Integers
from w2v._support.threads import available_cores
from w2v.text.corpus import Corpus
from w2v.text.counting import Tally
from w2v.text.settings import ReadingSettings
from w2v.text.vocabulary import Vocabulary
from w2v.training import checks
from w2v.training.backends import choose_kernel, make_windows
from w2v.training.chunks import chunk_span, widest_context, work_per_word
from w2v.training.epochs import Epoch, EpochLoop, LockFree, Totals
from w2v.training.hot_rows import HotRows
from w2v.training.parts import lay_out_parts
from w2v.training.precision import crew_at_precision, obstacle
from w2v.training.progress import Report
from w2v.training.settings import Settings
from w2v.training.tree import Paths
from w2v.vectors.ngrams import Spellings

_ONLY_KNOWN_WORDS = ReadingSettings(tokenizer="whitespace", min_count=2**62)


class Text(NamedTuple):
    corpus: Corpus
    rows: Integers  # in the model, of each of the corpus's words

    @classmethod
    def of(cls, tally: Tally, rows: Integers) -> Self | None:
        """`rows` has the model's row for each of the tally's words, or -1. None if all have -1."""
        if not len(known := np.flatnonzero(rows >= 0)):
            return None
        words = Vocabulary(tally.words(known), tally.lexicon.counts()[known])
        corpus = Corpus._of_tally(tally, _ONLY_KNOWN_WORDS, words)
        return cls(corpus, rows[tally.find(corpus._vocabulary.words)])


class Outputs(NamedTuple):
    """One loss: negative sampling has `chances`, and hierarchical softmax `paths`."""

    padded: Floats
    chances: NDArray[np.float64] | None = None
    paths: Paths | None = None

    @property
    def loss(self) -> str:
        return "negative" if self.paths is None else "hierarchical"

    def met(self, centres: NDArray[np.float64], negatives: int) -> NDArray[np.float64]:
        """How many windows meet each row, from how many are around each word."""
        if self.paths is None:
            return np.asarray(centres + centres.sum() * negatives * np.asarray(self.chances))
        return self.paths.sums(centres)


class Network:
    """With both losses, each trains a chunk in its turn, on the same inputs."""

    def __init__(
        self,
        settings: Settings,
        inputs: Floats,
        outputs: Sequence[Outputs],
        *,
        cbow: bool,
        summed: bool = False,
    ) -> None:
        self.settings, self.outputs, self.size = settings, outputs, len(outputs[0].padded)
        self.kind, self.summed = "cbow" if cbow else "skip-gram", summed and cbow
        self.ignorant_loss = sum(
            checks.ignorant_loss(each.loss, settings.negative_rate, self.size) for each in outputs
        )
        self.trainers = [
            Trainer(
                inputs,
                each.padded,
                dimension=settings.embedding_dimension,
                cbow=cbow,
                summed=summed,
                loss=each.loss,
                negatives=settings.negative_rate,
                chances=each.chances,
                paths=each.paths,
                kernel=choose_kernel(settings.backend),
            )
            for each in outputs
        ]

    @property
    def has_given_vectors(self) -> bool:
        """Nothing is trained, and yet the inputs are not the size of a peer's random ones."""
        if any(each.padded[0].any() for each in self.outputs):
            return False
        inputs = self.trainers[0].matrices[0]
        return not 0.4 < max(inputs.max(), -inputs.min()) * self.settings.embedding_dimension < 1.01


class Job:
    def __init__(
        self,
        network: Network,
        text: Text,
        drops: NDArray[np.float64],
        last_step: float,
        batch_words: int = 10_000,
        parts: tuple[Spellings, Floats] | None = None,
    ) -> None:
        """`drops` are by the model's rows, and `last_step` is a share of the first.

        `parts` are the words' n-grams, and the share of a change that each input row takes.
        """
        corpus, settings, size = text.corpus, network.settings, network.size
        windows = make_windows(corpus, settings, drops[text.rows], text.rows)
        batch_size = math.ceil(batch_words * len(corpus) / len(windows))
        span = chunk_span(corpus, work_per_word(corpus, settings, size), batch_size)
        # The peers' defaults are 3 and 12 threads, whatever the machine.
        self.threads = min(settings.threads or 1, available_cores(), math.ceil(len(windows) / span))

        kept = corpus._vocabulary.counts * (1 - drops[text.rows]).clip(min=1e-9)
        centres = np.asarray(np.bincount(text.rows, kept, size), np.float64)
        if parts:
            (spellings, locks), shares = parts, centres / centres.sum()
            laid_out = lay_out_parts(spellings, len(locks) - size, None, shares, self.threads)
            for trainer in network.trainers:
                laid_out._replace(rates=laid_out.rates * locks).give_to(trainer)
        # One thread copies no rows, and a short text should not pay for a walk over the tree.
        met = [
            each.met(centres, settings.negative_rate) if self.threads > 1 else centres
            for each in network.outputs
        ]

        def make_crew(trainers: Sequence[Trainer]) -> LockFree:
            losses = [
                HotRows.of(trainer, settings, centres, rows, self.threads)
                for trainer, rows in zip(trainers, met, strict=True)
            ]
            return LockFree(losses, self.threads, span)

        context = widest_context(corpus, settings)
        suits = not obstacle(network.kind, settings, False, context, ngrams=bool(parts))
        # A sum of rows could pass the limit of fixed point unseen.
        suits &= not (
            network.summed or network.has_given_vectors or (parts and (parts[1] != 1).any())
        )
        crew, _ = crew_at_precision(
            make_crew, network.trainers, settings, len(windows), suits=suits
        )
        self._loop = EpochLoop(settings, windows, crew, last_step)

    def run(self, epoch: int, number: int, report: Report) -> tuple[Epoch, float]:
        """As `EpochLoop.run`. Returns the epoch's record, and its summed loss."""
        totals = Totals()
        self._loop.run(epoch, number, totals, report, lambda: False)
        return totals.record(), totals.loss
