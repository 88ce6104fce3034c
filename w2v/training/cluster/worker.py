"""A worker reads a shard, trains a replica of the model on it, and merges its share of the rows."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from w2v._core.merge import add_changes, rows_in_share, take_changes
from w2v._core.text import Lexicon, Tokens
from w2v._support.arrays import Floats, Integers, Key, blocks
from w2v._support.messages import Wording, setting, wording
from w2v._support.resources import check_memory
from w2v._support.threads import Item, Result, map_ahead
from w2v.text.columns import Tally
from w2v.text.corpus import EncodedCorpus, Shard, ShardedCorpus
from w2v.text.counting import IDS_AT_A_TIME, Scan, scan_text
from w2v.text.files import Fingerprints
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Text, TokenLists, open_shard
from w2v.text.summary import ReadingStats
from w2v.text.vocabulary import Vocabulary
from w2v.training.backends import start
from w2v.training.cluster.connection import WorkerLost
from w2v.training.cluster.merge import Changes, Merger, Round, RowAxes
from w2v.training.epochs import Totals
from w2v.training.staleness import typical_rows
from w2v.training.state import ModelState
from w2v.training.weights import Weights
from w2v.vectors.subwords import compose

Share: TypeAlias = tuple[Changes, ...]  # to one worker's rows, of the inputs and of the outputs

_COPIES_OF_THE_WEIGHTS = 3  # trained, as last merged, and the changes going out and coming in
_SAMPLED_ROWS = 2048


class WordCounts(NamedTuple):
    """Some entries of a lexicon, as they travel."""

    spellings: bytes
    lengths: Integers
    counts: Integers

    @classmethod
    def of(cls, lexicon: Lexicon, ids: Integers) -> list["WordCounts"]:
        counts, batches = lexicon.counts(), []
        for block in blocks(len(ids), IDS_AT_A_TIME):
            words = lexicon.words(ids[block])
            lengths = np.fromiter(map(len, words), np.int64)
            batches.append(cls(b"".join(words), lengths, counts[ids[block]]))
        return batches

    def add_to(self, lexicon: Lexicon) -> None:
        lexicon.add(Tokens.of_bytes(self.spellings, self.lengths), self.counts)


class ShardSummary(NamedTuple):
    """All of a worker's scan but its lexicon."""

    phrases: list[WordCounts]  # the words that only joining made
    are_integers: bool | None  # None if it read no word
    stats: ReadingStats
    characters: int
    unspaced: int
    code: str
    in_codes: int
    tally: Tally
    warnings: list[str]


def apply_changes(share: Share, weights: Weights, mirror: Weights | None = None) -> None:
    """The driver and every worker do this alike, and so they hold the same bits."""
    mirrors = mirror.padded if mirror else (None, None)
    for matrix, other, changes in zip(weights.padded, mirrors, share, strict=True):
        add_changes(matrix, other, *changes)


class ShardReader:
    """Each method does the earlier steps if they are not done, so a replacement can catch up."""

    def __init__(
        self,
        number: int,
        shards: int,
        files: Fingerprints,
        settings: ReadingSettings,
        front_end: Wording,
    ) -> None:
        # Only the driver can tell if the whole text needs segmenting.
        self._settings = replace(settings, segment=bool(settings.segment))
        self._number, self._shards, self._files = number, shards, files
        self._corpus: EncodedCorpus | None = None
        wording.set(front_end)  # so that errors name settings as the driver's do

    @cached_property
    def _source(self) -> Text | TokenLists:
        return open_shard(self._files, self._number, self._shards, self._settings)

    @cached_property
    def _scan(self) -> Scan:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            scan, _ = scan_text(self._source, self._settings)
        self._warnings = [str(warning.message) for warning in caught]
        self._words_in_text = len(scan.lexicon)
        scan.join_all(self._settings.phrases)
        return scan

    def count(self) -> ShardSummary:
        scan = self._scan
        joined = WordCounts.of(scan.lexicon, np.arange(self._words_in_text, len(scan.lexicon)))
        kind = scan.are_integers if self._words_in_text else None
        figures = ReadingStats.of(scan), scan.characters, scan.unspaced, scan.code, scan.in_codes
        return ShardSummary(joined, kind, *figures, scan.tally, self._warnings)

    def lexicon(self) -> list[WordCounts]:
        return WordCounts.of(self._scan.lexicon, np.arange(self._words_in_text))

    def counts_of(self, words: Sequence[Key]) -> Integers:
        return np.append(self._scan.counts(), 0)[self._scan.find(words)]

    def encode(self, vocabulary: Vocabulary, context: str) -> tuple[Shard, Integers]:
        """Also how often each word has no neighbour.

        The shard has the whole corpus's vocabulary and counts, which sampling goes by.
        """
        if self._corpus is None:
            stats = ReadingStats.of(self._scan)
            text = self._scan.renumber(self._scan.find(vocabulary.words))
            self._corpus = EncodedCorpus(vocabulary, self._settings, stats, (), *text)
            del self._scan
        shard = Shard(len(self._corpus.ids), self._corpus.longest_sentence, self._corpus.checksum)
        return shard, self._corpus.times_unpaired(context)


class Worker(ShardReader):
    """Ray runs its methods one at a time, in the order of the calls."""

    _attempt = 0  # until it is prepared

    def whereabouts(self) -> tuple[str, int]:
        """Its node and process, once Ray has found it a place."""
        import ray

        return ray.get_runtime_context().get_node_id(), os.getpid()

    def prepare(self, attempt: int, state: ModelState, batch_size: int) -> None:
        """`state` is the run as far as it is merged. Other attempts' calls are refused from now."""
        from threadpoolctl import ThreadpoolController

        settings, weights = state.settings, state.weights
        self._threads, self._blas = settings.threads or 1, ThreadpoolController()
        self._state, self._job = state, (job := state.job(batch_size))
        shards = cast(ShardedCorpus, job.corpus).shards
        if self.encode(job.corpus.vocabulary, settings.context)[0] != shards[self._number]:
            first, last = self._source.files[0], self._source.files[-1]
            where = first if first == last else f"the files from {first} to {last}"
            raise ValueError(
                f"the text of {where} has changed since this run first read it; put it back, or "
                "start anew"
            )
        check_memory(
            _COPIES_OF_THE_WEIGHTS * weights.nbytes,
            f"worker {self._number}",
            f"lower {setting('embedding_dimension')} or {setting('max_vocabulary')}",
        )
        self._sizes = np.array([shard.words for shard in shards])
        self._merged = Weights.copy_of(weights.inputs, weights.outputs, weights.ngrams)
        # Ray copies what is returned. Fresh pages for it would cost as much as finding the changes.
        workers, dimension = len(shards), settings.embedding_dimension
        self._buffers = [
            np.empty((workers, rows_in_share(len(matrix), workers), dimension), np.uint16)
            for matrix in weights.padded
        ]

        inputs, outputs = job.updates()
        self._typical = [typical_rows(each, _SAMPLED_ROWS) for each in (inputs, outputs)]
        # An n-gram takes the updates of its words, at its own rate.
        rates = replace(job, input_rates=None).row_rates()[job.size :]
        subwords = state.subwords
        of_words = np.bincount(subwords.rows, inputs.repeat(subwords.lengths), len(rates))
        inputs = np.concatenate([inputs, rates * of_words])
        self._mergers = [
            Merger(job.losses[0].slope * each, self._threads) for each in (inputs, outputs)
        ]

        if self._corpus and self._sizes[self._number]:
            seeds = np.random.SeedSequence([settings.seed, self._number])
            own = replace(
                settings,
                seed=int(seeds.generate_state(1, np.uint64)[0]),
                threads=1 if settings.reproducible else self._threads,
                reproducible=False,  # one thread repeats itself, and needs no more replicas
                precision="float32",  # the others' changes come in as floats, after every round
            )
            self._loop = start(replace(job, settings=own, corpus=self._corpus))
        self._attempt = attempt

    def train(self, attempt: int, round: Round, *merged: Share) -> tuple[Totals | Share, ...]:
        """After taking in the last round. Returns its totals, and a share for each worker."""
        self._check(attempt)
        weights = self._state.weights
        self._on_threads(lambda share: apply_changes(share, self._merged, weights), merged)

        first, stop = round.starts[self._number], round.stops[self._number]
        totals = Totals(words_read=first)
        number = self._state.pending_run().first_epoch + round.epoch
        if first < stop:
            self._loop.run(round.epoch, number, totals, until=stop)
        totals.words_read -= first

        def share_for(worker: int) -> Share:
            return tuple(
                Changes(*take_changes(now, before, out.shape[2], worker, len(out), out[worker]))
                for now, before, out in zip(
                    weights.padded, self._merged.padded, self._buffers, strict=True
                )
            )

        return totals, *self._on_threads(share_for, range(len(self._sizes)))

    def merge(self, attempt: int, round: Round, *shares: Share) -> Share:
        """This worker's own copy shows well enough what the rows met in this round."""
        self._check(attempt)
        state, (inputs, outputs) = self._state, self._typical
        starts, stops = np.array([round.starts, round.stops])
        done = round.epoch + (starts + stops).sum() / (2 * self._sizes.sum())
        step = self._job.learning_rate * (1 - (1 - self._job.last_step) * done / self._job.epochs)

        met = state.weights.outputs[outputs], self._word_inputs(inputs)
        with self._blas.limit(limits=1):  # the threads are ours, and BLAS's might change the bits
            return tuple(
                merger.merge(changes, step * (stops - starts), RowAxes.of(rows))
                for merger, rows, *changes in zip(self._mergers, met, *shares, strict=True)
            )

    def _word_inputs(self, ids: Integers) -> Floats:
        state = self._state
        if state.ngrams is None:
            return state.weights.inputs[ids]
        subwords = state.ngrams.spell(state.vocabulary.words[id] for id in ids.tolist())
        return compose(state.weights.inputs[ids], state.weights.ngrams, subwords)

    def _on_threads(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return list(map_ahead(work, items, self._threads))

    def _check(self, attempt: int) -> None:
        if attempt != self._attempt:
            raise WorkerLost("a worker was restarted")
