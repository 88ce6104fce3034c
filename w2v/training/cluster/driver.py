"""The driver, which is the user's own process: it adds up workers' counts, and deals out rounds.

It keeps the weights as they were last merged. So when anything is lost, every worker is given those
again, and the round is redone.
"""

import math
import os
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple, Self, cast

import numpy as np

from w2v._core.text import Tokens
from w2v._support.messages import setting, warn
from w2v._support.signals import signals_deferred
from w2v.formats import native
from w2v.text.corpus import Corpus, ShardedCorpus
from w2v.text.counting import Pruner, Scan, needs_segmenting
from w2v.text.files import Fingerprints, fingerprints_of
from w2v.text.readers import Opened, chosen_column, readers_of
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Sentences, Text, as_applied, open_shard
from w2v.text.summary import ReadingStats
from w2v.text.vocabulary import RareCounts, Vocabulary, choose_words
from w2v.training.cluster.connection import Call, WorkerLost, waiting
from w2v.training.cluster.merge import MOST_DIMENSIONS, Round, rounds
from w2v.training.cluster.pool import WorkerPool
from w2v.training.cluster.worker import ShardSummary, apply_changes
from w2v.training.epochs import Report, Totals
from w2v.training.settings import Settings
from w2v.training.state import ModelState

_UNEVEN, _NOTABLE_WORDS = 1.5, 1 << 20  # times the mean of the shards; and at least


class _Dealt(NamedTuple):
    totals: list[Call]
    merged: list[Call]


class ClusterLoop:
    """It stands in for an `EpochLoop`, within a `with` block."""

    def __init__(self, pool: WorkerPool, state: ModelState, batch_size: int) -> None:
        self._pool, self._state, self._batch_size = pool, state, batch_size
        self._run = state.pending_run()
        self._corpus = cast(ShardedCorpus, self._run.corpus)
        self._sizes = [shard.words for shard in self._corpus.shards]
        self._numbers = range(len(self._sizes))
        self._longest_round = 0.0  # in seconds, of those so far
        self._steps = self._with_retries()  # it outlasts a pause, so workers need not stop for one

    def __enter__(self) -> Self:
        reading = replace(self._corpus.settings, threads=self._state.settings.threads)
        self._pool.start(self._corpus.files, reading)
        self._state.cluster_size = len(self._pool.hosts), len(self._sizes)
        return self

    def __exit__(self, *_: object) -> None:
        self._steps.close()
        self._pool.stop()

    def run(
        self, epoch: int, number: int, totals: Totals, report: Report, pause: Callable[[], bool]
    ) -> None:
        """`totals` are the run's own, to which each round is added."""
        started = time.perf_counter()
        try:
            for _ in self._steps:
                if totals.words_read:
                    report(epoch, totals.words_read, totals.mean_loss)
                is_whole = totals.words_read == sum(self._sizes)
                if is_whole or not math.isfinite(totals.loss) or pause():
                    break
        finally:
            totals.seconds += time.perf_counter() - started

    def _with_retries(self) -> Generator[None]:
        """Like those below, it yields while it waits, and after each round."""
        for attempt in count(1):
            try:
                return (yield from self._attempt(attempt))
            except WorkerLost as lost:
                yield from self._pool.recover(lost, "the round")

    def _attempt(self, attempt: int) -> Generator[None]:
        pool, state, run = self._pool, self._state, self._run
        for host in pool.hosts:
            host.warn_if_cramped(state.weights.nbytes)
        shared = attempt, pool.put(replace(state, snapshots={})), self._batch_size
        yield from waiting([pool.call(n, "prepare", *shared) for n in self._numbers])
        del shared

        rows, done = len(state.weights.padded_inputs), run.totals.words_read
        last, self._round_started = None, time.monotonic()
        for round in rounds(self._sizes, rows, state.settings.epochs or 0, state.epochs_done, done):
            dealt = self._deal(attempt, round, last.merged if last else [])
            if last:  # only now, so that the workers do not wait for this process
                yield from self._take_in(last)
            last = dealt
        if last:
            yield from self._take_in(last)

    def _deal(self, attempt: int, round: Round, merged: list[Call]) -> _Dealt:
        """Changes go from worker to worker. Only what they merge into comes here."""
        call, returns = self._pool.call, 1 + len(self._numbers)
        trained = (
            call(n, "train", attempt, round, *merged, returns=returns) for n in self._numbers
        )
        totals, *shares = zip(*trained, strict=True)
        merges = [call(n, "merge", attempt, round, *shares[n]) for n in self._numbers]
        return _Dealt(list(totals), merges)

    def _take_in(self, dealt: _Dealt) -> Generator[None]:
        calls = [*dealt.totals, *dealt.merged]
        results = yield from waiting(calls, usual=self._longest_round or math.inf)
        started, self._round_started = self._round_started, time.monotonic()
        self._longest_round = max(self._longest_round, self._round_started - started)
        workers = len(self._sizes)
        with signals_deferred():  # the weights must hold just the rounds that the totals count
            for totals, share in zip(results[:workers], results[workers:], strict=True):
                self._run.totals.add(totals)
                apply_changes(share, self._state.weights)
        self._pool.losses = 0
        yield


def read_shards(
    pool: WorkerPool,
    sentences: Sentences | Corpus,
    settings: Settings,
    known: Vocabulary | None = None,
) -> ShardedCorpus:
    """Words that are `known` are kept, however rare."""
    if settings.embedding_dimension > MOST_DIMENSIONS:
        raise ValueError(
            f"on a cluster, {setting('embedding_dimension')} is limited to {MOST_DIMENSIONS:,}; "
            f"lower it, or leave out {setting('cluster')}"
        )
    files, reading = _open_files(sentences, settings.only(ReadingSettings))
    summaries, reading = _count(pool, files, reading)
    scan, lost = _add_up(pool, summaries, reading)
    counts = scan.counts()
    kept = choose_words(scan, reading, known)
    words, totals = scan.words(kept), counts[kept]
    if lost:  # the workers will encode every occurrence that they hold, pruned here or not
        totals = np.sum(pool.ask("counts_of", words), axis=0)
    vocabulary = Vocabulary.by_count(words, totals, RareCounts.left_out(scan, kept))

    shards, times_unpaired = zip(*pool.ask("encode", vocabulary, settings.context), strict=True)
    _warn_if_uneven([shard.words for shard in shards])
    stats = ReadingStats.of(scan)._replace(
        tokens_read=sum(each.stats.tokens_read for each in summaries),
        tokens_pruned=scan.tokens_pruned - (vocabulary.total - int(counts[kept].sum())),
    )
    unpaired = np.equal(sum(times_unpaired), vocabulary.counts)
    reading = replace(reading, threads=pool.threads)
    return ShardedCorpus(vocabulary, reading, stats, files, shards, unpaired)


def _open_files(
    sentences: Sentences | Corpus, settings: ReadingSettings
) -> tuple[Fingerprints, ReadingSettings]:
    advice = f"give files of text that every node has, or leave out {setting('cluster')}"
    opened = None if isinstance(sentences, Corpus) else readers_of(sentences, settings)
    if not (isinstance(opened, Opened) and (files := opened.files)):
        raise TypeError(f"a cluster's workers cannot read text from this process; {advice}")
    for path in files:
        if not os.path.isfile(path):
            raise ValueError(f"a cluster's workers cannot read a pipe, such as {path}; {advice}")
    if native.kind_of(files[0]):
        raise ValueError(f"{files[0]} is a w2v file, which workers cannot share; {advice}")
    # Each worker starts at another file, and so must be told which column the first table gave.
    if chosen := chosen_column(opened.readers):
        settings = settings.with_optional_column(chosen)
    fingerprints = fingerprints_of(files)
    is_text = isinstance(open_shard(fingerprints, 0, 1, settings), Text)
    return fingerprints, as_applied(settings, is_text, given={})


def _warn_if_uneven(sizes: Sequence[int]) -> None:
    if max(sizes) > max(_UNEVEN * sum(sizes) / len(sizes), _NOTABLE_WORDS):
        warn(
            f"one of the {len(sizes)} workers has {max(sizes) / sum(sizes):.0%} of the text, and "
            "the others will wait for it; files are shared out by their size on disk and cut at "
            "line ends, so compress all or none, and avoid huge lines"
        )


def _count(
    pool: WorkerPool, files: Fingerprints, settings: ReadingSettings
) -> tuple[list[ShardSummary], ReadingSettings]:
    """No worker can tell if the whole text needs segmenting. If it does, they all read again."""
    pool.start(files, settings)
    summaries: list[ShardSummary] = pool.ask("count")
    if settings.segment is None and needs_segmenting(
        sum(each.unspaced for each in summaries), sum(each.characters for each in summaries)
    ):
        pool.stop()
        return _count(pool, files, replace(settings, segment=True))
    return summaries, settings


def _add_up(
    pool: WorkerPool, summaries: list[ShardSummary], settings: ReadingSettings
) -> tuple[Scan, int]:
    """The shards are in order, and so words are first seen in the order of the whole text.

    Also returns how many occurrences were pruned here.
    """
    for message in dict.fromkeys(message for each in summaries for message in each.warnings):
        warn(message)
    kinds = {each.are_integers for each in summaries} - {None}
    if len(kinds) > 1:
        raise TypeError(
            f"{setting('tokenizer')} gave both strings and integers; it must give one kind"
        )

    scan = Scan(are_integers=True in kinds)
    pruner = Pruner(scan.lexicon, settings.counting_memory)
    for number in range(len(summaries)):  # one at a time, since each may be as large as the limit
        for counts in pool.ask("lexicon", only=number)[0]:
            counts.add_to(scan.lexicon)
            list(pruner.prune())
    pruner.report("words")
    if settings.phrases is not None:  # one machine numbers these last, in this order
        passes, _, joiner, *_ = settings.phrases.rules
        names = [joiner.join(phrase) for scores in passes for phrase in scores]
        scan.lexicon.count(Tokens.of_strings(names), weight=0)
    for each in summaries:
        for counts in each.phrases:
            counts.add_to(scan.lexicon)
        scan.tally.add(each.tally)

    scan.code = next((each.code for each in summaries if each.code), "")
    scan.in_codes = sum(each.in_codes for each in summaries)
    scan.characters = sum(each.characters for each in summaries)
    scan.numbers_deleted = sum(each.stats.numbers_deleted for each in summaries)
    scan.tokens_pruned = pruner.lost + sum(each.stats.tokens_pruned for each in summaries)
    return scan, pruner.lost
