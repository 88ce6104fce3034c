"""A run's first weights: at random, from other vectors, or from an earlier run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, blocks, checksum
from w2v._support.messages import setting, warn
from w2v._support.threads import available_cores
from w2v.text.corpus import CorpusInfo, EncodedCorpus, ShardedCorpus
from w2v.text.graphs.walks import WalkCorpus
from w2v.text.tagged import TaggedCorpus
from w2v.text.vocabulary import Vocabulary
from w2v.training.checks import check_fits_in_memory, check_settings_suit
from w2v.training.cuda.kernels import check_fits_on_gpu
from w2v.training.settings import AnySettings, Settings, threshold_for, with_schedule
from w2v.training.state import ModelState, Readout, Run, skips_words
from w2v.training.weights import Weights
from w2v.vectors.subwords import NgramIndex, Subwords, own_rows_for
from w2v.vectors.table import EmbeddingTable

_ROWS_AT_A_TIME = 1 << 14


def settings_for(kind: str, corpus: CorpusInfo, asked: AnySettings) -> AnySettings:
    """With those that the corpus was read by, the threads, and the schedule."""
    threads = corpus.settings.threads if isinstance(corpus, ShardedCorpus) else asked.threads
    reading: dict[str, Any] = vars(corpus.settings) | {"threads": threads or available_cores()}
    return with_schedule(replace(asked, **reading), kind, corpus.vocabulary)


def from_nothing(kind: str, corpus: CorpusInfo, asked: Settings) -> ModelState:
    settings = settings_for(kind, corpus, asked)
    readout = Readout.usual(kind, settings, corpus.unpaired(settings.context))
    state = _untrained(kind, settings, corpus.vocabulary, readout, Run(corpus))
    if isinstance(corpus, WalkCorpus):  # a node with no edge is near no other
        state.weights.inputs[readout.unpaired] = 0
    if isinstance(corpus, TaggedCorpus):  # nor is a row that is never trained
        state.weights.documents[corpus.tags.unused()] = 0
        state.weights.inputs[:] *= not skips_words(settings)
    return state


def suited_to(vectors: EmbeddingTable, settings: Mapping[str, Any]) -> dict[str, Any]:
    """With their dimension, and by default their buckets."""
    dimension = vectors.dimension
    if (asked := settings.get("embedding_dimension", dimension)) != dimension:
        raise ValueError(
            f"{setting('initial_vectors')} have {dimension} dimensions, not "
            f"{setting('embedding_dimension', asked)}; leave that out"
        )
    buckets = {"buckets": vectors.ngrams.table.buckets} if vectors.ngrams else {}
    return {**buckets, **settings, "embedding_dimension": dimension}


def take_vectors(state: ModelState, vectors: EmbeddingTable, freeze: bool) -> None:
    """Start the words that `vectors` has from their vectors."""
    words = state.vocabulary.words
    # Integer keys come back from other programs' files as strings.
    keys = words if vectors.keys.are_integers else map(str, words)
    rows = np.fromiter(map(vectors.keys.find, keys), np.int64)
    matched = np.flatnonzero(rows >= 0)
    if 2 * len(matched) < len(words):
        notice = (
            f"{setting('initial_vectors')} has {len(matched):,} of the vocabulary's {len(words):,} "
            f"words, and lacks {words[rows.argmin()]!r:.60}; check that {setting('tokenizer')} "
            "spells words as it does"
        )
        if not len(matched):
            raise ValueError(notice)
        warn(notice)

    given = vectors.contents().arrays["vectors"][rows[matched]]
    if state.ngrams is not None:
        _seed_ngrams(state.weights.ngrams, state.ngrams.spell(words[n] for n in matched), given)
    if vectors.ngrams:
        _copy_ngrams(*vectors.ngrams, state)
    inputs = state.word_inputs()
    inputs[matched] = given
    _set_word_inputs(state, inputs)
    assert state.run
    state.readout = state.readout._replace(context_share=0)  # so that they stay in the same space
    frozen = (rows >= 0) & freeze
    state.run.frozen, state.run.origin = frozen if freeze else None, checksum(inputs, frozen)
    state.words_matched = len(matched)


def from_earlier(old: ModelState, more: CorpusInfo, settings: Settings, freeze: bool) -> ModelState:
    """`old` is left as it is. Any text of its that has not had an epoch is joined to `more`."""
    unread = old.run if old.run and not old.epochs_done else None
    frozen_before = unread.frozen if unread else None
    freeze = freeze or frozen_before is not None
    corpus = more
    if unread:
        corpus = cast(EncodedCorpus, unread.corpus).followed_by(cast(EncodedCorpus, more))
    vocabulary = old.vocabulary.plus(more.vocabulary)
    if corpus.settings.segment:
        settings = replace(settings, segment=True)
    settings = with_schedule(settings, old.kind, corpus.vocabulary)

    known = vocabulary.ids_of(old.vocabulary.words)
    frozen, unpaired = np.zeros(len(vocabulary), bool), np.ones(len(vocabulary), bool)
    frozen[known] = freeze if frozen_before is None else frozen_before
    unpaired[known] = old.readout.unpaired
    paired = vocabulary.ids_of(corpus.vocabulary.words)[~corpus.unpaired(settings.context)]
    unpaired[paired] &= frozen[paired]
    readout = Readout(old.readout.context_share, unpaired, old.blend()[1] if freeze else None)

    run = Run(corpus, len(old.history), frozen=frozen if freeze else None)
    run.rates = _rates(old, corpus.vocabulary, vocabulary)
    state = _untrained(old.kind, settings, vocabulary, readout, run, held=old.weights.nbytes)
    state.history, state.words_matched = old.history, old.words_matched
    if old.ngrams is not None:
        _copy_ngrams(old.ngrams, old.weights.ngrams, state)  # which new words then start from
    state.weights.inputs[known] = old.weights.inputs
    if settings.loss_type.has_context_vectors:  # or new counts make a new tree, of zeros
        state.weights.outputs[known] = old.weights.outputs
    run.origin = checksum(state.weights.inputs, frozen)
    return state


def check_can_update(old: ModelState, freeze: bool, on_cluster: bool) -> None:
    old.check_not_diverged()
    if not old.run or old.epochs_done:
        return
    if freeze and old.run.frozen is None:
        raise ValueError(
            f"{setting('freeze')} would hold vectors that are not trained yet; call train() first"
        )
    if on_cluster or isinstance(old.run.corpus, ShardedCorpus):
        raise ValueError(
            "the model's earlier text has not had an epoch, and a cluster's text cannot be joined "
            "with another; call train() first"
        )


def _rates(old: ModelState, text: Vocabulary, both: Vocabulary) -> Floats | None:
    """A trained word's step follows the text's share of its count, or a little would undo a lot."""
    trained = ~old.readout.unpaired
    if old.run and not old.epochs_done:  # its text is part of this one
        if old.run.rates is None:
            return None
        trained &= old.run.rates < 1
    shares = np.bincount(both.ids_of(text.words), text.counts, len(both)) / both.counts
    rates, slowed = np.ones(len(both), np.float32), both.ids_of(old.vocabulary.words)[trained]
    rates[slowed] = shares[slowed]
    return rates


def _untrained(
    kind: str, settings: Settings, vocabulary: Vocabulary, readout: Readout, run: Run, held: int = 0
) -> ModelState:
    if settings.subsampling == "auto":
        settings = replace(settings, subsampling=threshold_for(vocabulary))
    check_settings_suit(run.corpus, vocabulary, settings)
    ngrams = None
    if settings.subwords:
        ngrams = NgramIndex.of(vocabulary.words, settings.subwords, settings.buckets)
    size, rows, dimension = len(vocabulary), len(ngrams or ()), settings.embedding_dimension
    if settings.backend == "cuda":
        check_fits_on_gpu(size, dimension)
    documents = run.corpus.tags.size if isinstance(run.corpus, TaggedCorpus) else 0
    check_fits_in_memory(size, rows, dimension, held, documents)
    weights = Weights.initial(size, dimension, settings.seed, rows, settings.threads, documents)
    state = ModelState(kind, settings, vocabulary, weights, ngrams, readout, run=run)
    if ngrams is not None:
        _set_word_inputs(state, weights.inputs)
    return state


def _set_word_inputs(state: ModelState, inputs: Floats) -> None:
    state.weights.inputs[:] = own_rows_for(inputs, state.weights.ngrams, state.subwords)


def _seed_ngrams(ngrams: Floats, subwords: Subwords, vectors: Floats) -> None:
    """Each starts as the mean of the vectors of the words that have it."""
    by_ngram = np.argsort(subwords.rows, kind="stable")
    owners = np.repeat(np.arange(len(vectors)), subwords.lengths)[by_ngram]
    starts = np.cumsum([0, *np.bincount(subwords.rows, minlength=len(ngrams)).tolist()])
    for block in blocks(len(ngrams), _ROWS_AT_A_TIME):
        bounds = starts[block.start : block.stop + 1]
        sums = sum_rows(vectors, bounds - bounds[0], owners[bounds[0] : bounds[-1]])
        ngrams[block] = sums / np.diff(bounds).clip(min=1)[:, None]


def _copy_ngrams(index: NgramIndex, rows: Floats, state: ModelState) -> None:
    if state.ngrams is None or not state.ngrams.hashes_like(index):
        return
    theirs = index.rows_of(state.ngrams.used)
    ours = np.flatnonzero(theirs >= 0)
    for block in blocks(len(ours), _ROWS_AT_A_TIME):
        state.weights.ngrams[ours[block]] = rows[theirs[ours[block]]]
