"""The three ways to start a run: from nothing, from other vectors, and from an earlier run."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, blocks, checksum
from w2v._support.threads import available_cores
from w2v.text.corpus import Corpus, already_encoded, check_agreement
from w2v.text.settings import ReadingSettings
from w2v.text.shards import Shards
from w2v.text.sources import Sentences, open_source
from w2v.text.vocabulary import Vocabulary
from w2v.training import checks
from w2v.training.cluster.reading import read_shards
from w2v.training.cluster.team import Team
from w2v.training.cuda.card import check_fits_on_card
from w2v.training.settings import Settings, threshold_for, with_schedule
from w2v.training.state import EncodedText, Readout, Run, State
from w2v.training.weights import Weights
from w2v.vectors.ngrams import NgramIndex, Spellings, own_rows_for
from w2v.vectors.vectors import Vectors

FOR_UPDATES = [name for name in ReadingSettings._names() if name != "phrases"]
FOR_UPDATES += ["epochs", "stepsize", "subsampling", "backend", "precision"]

_ROWS_AT_A_TIME = 1 << 14


def from_nothing(kind: str, corpus: EncodedText, asked: Settings) -> State:
    threads = corpus._settings.threads if isinstance(corpus, Shards) else asked.threads
    reading: dict[str, Any] = vars(corpus._settings) | {"threads": threads or available_cores()}
    settings = with_schedule(replace(asked, **reading), kind, corpus._vocabulary)
    readout = Readout.usual(kind, settings, corpus._unpaired(settings.context))
    return _untrained(kind, settings, corpus._vocabulary, readout, Run(corpus))


def suited_to(vectors: Vectors, settings: Mapping[str, Any]) -> dict[str, Any]:
    """With their dimension, and by default their buckets."""
    dimension = vectors._stored.shape[1]
    if (asked := settings.get("embedding_dimension", dimension)) != dimension:
        raise ValueError(
            f"`initial_vectors` have {dimension} dimensions, not `embedding_dimension={asked!r}`; "
            "leave that out"
        )
    buckets = {"buckets": vectors._ngrams.table.buckets} if vectors._ngrams else {}
    return {**buckets, **settings, "embedding_dimension": dimension}


def take_vectors(state: State, vectors: Vectors, freeze: bool) -> int:
    """Start the words that `vectors` has from their vectors. Returns how many there are."""
    words = state.vocabulary.words
    # Integer keys come back from other programs' files as strings.
    keys = words if vectors._keys.are_integers else map(str, words)
    rows = np.fromiter(map(vectors._keys.find, keys), np.int64)
    matched = np.flatnonzero(rows >= 0)
    if 2 * len(matched) < len(words):
        notice = (
            f"`initial_vectors` has {len(matched):,} of the vocabulary's {len(words):,} words, and "
            f"lacks {words[rows.argmin()]!r:.60}; check that `tokenizer` spells words as it does"
        )
        if not len(matched):
            raise ValueError(notice)
        warnings.warn(notice, stacklevel=3)

    given = vectors._contents().arrays["vectors"][rows[matched]]
    if state.ngrams is not None:
        _seed_ngrams(state.weights.ngrams, state.ngrams.spell(words[n] for n in matched), given)
    if vectors._ngrams:
        _copy_ngrams(*vectors._ngrams, state)
    inputs = state.word_inputs()
    inputs[matched] = given
    _set_word_inputs(state, inputs)
    assert state.run
    state.readout = state.readout._replace(context_share=0)  # so that they stay in the same space
    frozen = (rows >= 0) & freeze
    state.run.frozen, state.run.origin = frozen if freeze else None, checksum(inputs, frozen)
    return len(matched)


def from_earlier(
    old: State,
    sentences: Sentences | Corpus,
    freeze: bool,
    changes: Mapping[str, Any],
    team: Team | None,
) -> State:
    """`old` is left as it is."""
    settings = changed(old.settings, changes)
    unread = old.run if old.run and not old.epochs_done else None
    frozen_before = unread.frozen if unread else None
    if freeze and unread and frozen_before is None:
        raise ValueError("`freeze` would hold vectors that are not trained yet; call train() first")
    freeze = freeze or frozen_before is not None
    earlier = unread.corpus if unread else None
    if isinstance(earlier, Shards) or (unread and team):
        raise ValueError(
            "the model's earlier text has not had an epoch, and a cluster's text cannot be joined "
            "with another; call train() first"
        )
    corpus: EncodedText
    if team:
        settings = replace(settings, threads=changes.get("threads"))
        corpus = read_shards(team, sentences, settings, old.vocabulary)
        settings, added = replace(settings, threads=team.threads), corpus._vocabulary
    else:
        more = _read_more(sentences, settings, changes, old.vocabulary)
        corpus, added = more if earlier is None else earlier._followed_by(more), more._vocabulary
    vocabulary = old.vocabulary.plus(added)
    if corpus._settings.segment:
        settings = replace(settings, segment=True)
    if "subsampling" not in changes and settings.subsampling == threshold_for(old.vocabulary):
        settings = replace(settings, subsampling="auto")  # it goes on following the vocabulary
    settings = with_schedule(settings, old.kind, corpus._vocabulary)

    known = vocabulary.ids_of(old.vocabulary.words)
    frozen, unpaired = np.zeros(len(vocabulary), bool), np.ones(len(vocabulary), bool)
    frozen[known] = freeze if frozen_before is None else frozen_before
    unpaired[known] = old.readout.unpaired
    paired = vocabulary.ids_of(corpus._vocabulary.words)[~corpus._unpaired(settings.context)]
    unpaired[paired] &= frozen[paired]
    readout = Readout(old.readout.context_share, unpaired, old.blend()[1] if freeze else None)

    run = Run(corpus, len(old.history), frozen=frozen if freeze else None)
    run.rates = _rates(old, corpus._vocabulary, vocabulary)
    held = old.weights.nbytes
    state = _untrained(old.kind, settings, vocabulary, readout, run, held)
    state.history = old.history
    if old.ngrams is not None:
        _copy_ngrams(old.ngrams, old.weights.ngrams, state)  # which new words then start from
    state.weights.inputs[known] = old.weights.inputs
    if settings.loss != "hierarchical":  # new counts make a new tree, whose nodes start at zero
        state.weights.outputs[known] = old.weights.outputs
    run.origin = checksum(state.weights.inputs, frozen)
    return state


def _rates(old: State, text: Vocabulary, both: Vocabulary) -> Floats | None:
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
) -> State:
    if settings.subsampling == "auto":
        settings = replace(settings, subsampling=threshold_for(vocabulary))
    checks.check_settings_suit(run.corpus, vocabulary, settings)
    ngrams = None
    if settings.subwords:
        ngrams = NgramIndex.of(vocabulary.words, settings.subwords, settings.buckets)
    size, rows, dimension = len(vocabulary), len(ngrams or ()), settings.embedding_dimension
    if settings.backend == "cuda":
        check_fits_on_card(size, dimension)
    checks.check_fits_in_memory(size, rows, dimension, held)
    weights = Weights.initial(size, dimension, settings.seed, rows)
    state = State(kind, settings, vocabulary, weights, ngrams, readout, run=run)
    if ngrams is not None:
        _set_word_inputs(state, weights.inputs)
    return state


def _set_word_inputs(state: State, inputs: Floats) -> None:
    state.weights.inputs[:] = own_rows_for(inputs, state.weights.ngrams, state.spellings)


def _seed_ngrams(ngrams: Floats, spellings: Spellings, vectors: Floats) -> None:
    """Each starts as the mean of the vectors of the words that have it."""
    owners = np.repeat(np.arange(len(vectors)), spellings.lengths)[
        np.argsort(spellings.rows, kind="stable")
    ]
    starts = np.cumsum([0, *np.bincount(spellings.rows, minlength=len(ngrams)).tolist()])
    for block in blocks(len(ngrams), _ROWS_AT_A_TIME):
        bounds = starts[block.start : block.stop + 1]
        sums = sum_rows(vectors, bounds - bounds[0], owners[bounds[0] : bounds[-1]])
        ngrams[block] = sums / np.diff(bounds).clip(min=1)[:, None]


def _copy_ngrams(table: NgramIndex, rows: Floats, state: State) -> None:
    if state.ngrams is None or not state.ngrams.hashes_like(table):
        return
    theirs = table.rows_of(state.ngrams.used)
    ours = np.flatnonzero(theirs >= 0)
    for block in blocks(len(ours), _ROWS_AT_A_TIME):
        state.weights.ngrams[ours[block]] = rows[theirs[ours[block]]]


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    for name in sorted(set(Settings._names()).intersection(changes).difference(FOR_UPDATES)):
        if changes[name] != (fixed := getattr(settings, name)):
            raise ValueError(
                f"`{name}` cannot change in an update; the model has `{name}={fixed!r}`"
            )
    reset: dict[str, Any] = {"tokenizer": "whitespace"} if changes.get("delimiter") else {}
    reset |= {"delimiter": None} if changes.get("tokenizer") else {}
    if {**reset, **changes}.get("tokenizer", settings.tokenizer) != settings.tokenizer:
        reset["segment"] = None
    return Settings._from_keywords(vars(settings) | reset | dict(changes))


def _read_more(
    sentences: Sentences | Corpus, settings: Settings, changes: Mapping[str, Any], known: Vocabulary
) -> Corpus:
    reading = ReadingSettings(**settings._only(ReadingSettings))
    text = already_encoded(sentences)
    if not isinstance(text, Corpus):
        source = open_source(text, reading.encoding, reading.errors, reading.delimiter)
        return Corpus._of(source, reading, known)

    check_agreement(
        text, {name: getattr(reading, name) for name in {*changes, "phrases"} & {*vars(reading)}}
    )
    theirs, ours = (each._stored()["tokenizer"] for each in (text._settings, reading))
    if theirs not in (ours, "whitespace"):  # as for lists of tokens, which any model takes
        raise ValueError(
            f"the Corpus was read with `tokenizer={theirs!r}`, and the model's text with "
            f"`tokenizer={ours!r}`, so one word could get two spellings; give `update` the text "
            "itself, or the Corpus's tokenizer if that is meant"
        )
    if theirs == "unicode" and {text._settings.segment, reading.segment} == {True, False}:
        raise ValueError(
            f"the Corpus was read with `segment={text._settings.segment}`, and the model's text "
            "was not, so one word could get two spellings; give `update` the text itself"
        )
    # Its phrases are joined already.
    return text._sifted(replace(reading, phrases=None), known)
