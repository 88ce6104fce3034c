"""Guards against a run that would end well and return useless vectors."""

import numpy as np

from w2v._support.arrays import Floats
from w2v._support.messages import setting, warn
from w2v._support.resources import check_memory
from w2v.text.corpus import CorpusInfo
from w2v.text.graphs.walks import WalkCorpus
from w2v.text.tagged import TaggedCorpus
from w2v.text.vocabulary import Vocabulary
from w2v.training.settings import GraphSettings, Settings
from w2v.training.state import ModelState, Run, skips_words
from w2v.training.weights import Weights, row_bytes
from w2v.vectors.search import unit_rows

_LONGEST_BASKET = 10_000
_BYTES_PER_KEY = 150
_LARGEST_SANE_WEIGHT = 1000  # trained ones stay below about 20
_LARGEST_SANE_LOSS = 3  # times the loss of a model that knows nothing
_NOTABLE_SHARE_OF_LONE_WORDS = 0.01  # headings make a few in any real text
_NOTABLE_SHARE_OF_EMPTY = 2 / 3  # of documents; blank lines between them make a half
_COMMON_WORDS = 1000
_HIGHEST_MEAN_COSINE = 0.9  # all rows first move the same way; trained ones are below about 0.5
_FEWEST_TO_COME_APART = 100  # fewer words may really be all alike


def check_settings_suit(corpus: CorpusInfo, vocabulary: Vocabulary, settings: Settings) -> None:
    if settings.subwords and not isinstance(vocabulary.words[0], str):
        raise ValueError(
            f"{setting('subwords')} needs words to spell, and these keys are integers; leave it out"
        )
    if settings.context == "sentence" and corpus.longest_sentence > _LONGEST_BASKET:
        raise ValueError(
            f"with {setting('context', 'sentence')} every item meets every other, so a line is "
            f"limited to {_LONGEST_BASKET:,} items, and one has {corpus.longest_sentence:,}; put "
            f"each basket on its own line, or use {setting('window_size')}"
        )
    settings.loss_type.check(settings.negative_rate, len(vocabulary))


def check_fits_in_memory(
    size: int, ngrams: int, dimension: int, held: int = 0, documents: int = 0
) -> None:
    """The weights, half as much again in fixed point, and `vectors`, beside the bytes `held`."""
    buckets = f", {setting('buckets')}" if ngrams else ""
    others = f" and {ngrams:,} n-grams" * bool(ngrams) + f" and {documents:,} documents" * bool(
        documents
    )
    rows = 4 * size + (3 * ngrams + 5 * documents) // 2
    check_memory(
        held + rows * row_bytes(dimension) + size * _BYTES_PER_KEY,
        f"a model of {size:,} words{others} in {dimension:,} dimensions",
        f"lower {setting('embedding_dimension')}{buckets} or {setting('max_vocabulary')}",
    )


def check_has_pairs(corpus: CorpusInfo) -> None:
    if len(corpus.vocabulary) == 1:
        raise ValueError(
            "there is nothing to learn: the vocabulary is the one word "
            f"{corpus.vocabulary.words[0]!r:.60}; check {setting('tokenizer')} and "
            f"{setting('min_count')}"
        )
    if corpus.longest_sentence == 1 and not isinstance(corpus, TaggedCorpus):
        raise ValueError(
            "there is nothing to learn: no sentence has two words of the vocabulary. Put the words "
            "of a sentence on one line, with spaces between them, or lower "
            f"{setting('min_count')}. For items with another character between them, pass it as "
            f"{setting('delimiter')}"
        )


def check_run_fits(state: ModelState, run: Run) -> None:
    """A checkpoint's own checks cannot see its corpus, which is another file."""
    own, known = run.corpus.vocabulary, state.vocabulary
    lacks_words = own.words != known.words and not known.ids.keys() >= set(own.words)
    tags = run.corpus.tags.size if isinstance(run.corpus, TaggedCorpus) else 0
    if (
        lacks_words
        or tags != len(state.weights.documents)
        or run.totals.words_read > run.corpus.length
    ):
        raise ValueError(
            "the checkpoint is damaged: its words, or its place in the epoch, do not fit its "
            "corpus; go back to a copy of it, or start anew"
        )


def check_learnable(corpus: CorpusInfo, context: str) -> None:
    if isinstance(corpus, WalkCorpus):  # it has an edge, and its summary counts nodes with none
        return
    check_has_pairs(corpus)
    if isinstance(corpus, TaggedCorpus):  # a word alone still has its document
        if (empty := int(corpus.tags.unused().sum())) > _NOTABLE_SHARE_OF_EMPTY * corpus.tags.size:
            warn(
                f"{empty:,} of {corpus.tags.size:,} documents have no word of the vocabulary, and "
                "get zeros; each item or line must be one text, with no id, and a list its tokens"
            )
        return
    lone, words = np.flatnonzero(corpus.unpaired(context)), corpus.vocabulary.words
    if len(lone) > _NOTABLE_SHARE_OF_LONE_WORDS * len(words):
        place = {"left": "follow", "right": "come before"}.get(context, "share a line with")
        warn(
            f"{len(lone):,} of {len(words):,} words, such as {words[lone[0]]!r:.60}, never {place} "
            "another word of the vocabulary, so their vectors learn nothing"
        )


def divergence(loss: float, at_chance: float, largest: float, rate: str) -> str | None:
    """What to tell the user, if an epoch has ruined the weights. `rate` names the setting."""
    # The loss is NaN too if subsampling left no window, so only the weights speak for that case.
    if largest <= _LARGEST_SANE_WEIGHT and not loss > _LARGEST_SANE_LOSS * at_chance:
        return None
    return (
        f"training diverged (loss {loss:.3g}, largest weight {largest:.3g}): the learning rate "
        f"{rate} is too high; train a new model with a lower one"
    )


def warn_if_barely_trained(state: ModelState) -> None:
    """Have the commonest words moved further than their starting length, and then come apart?"""
    settings, now = state.settings, state.word_inputs(_COMMON_WORDS)
    if skips_words(settings):  # its outputs start from zero, so they are never random
        return
    start = Weights.initial(len(now), settings.embedding_dimension, settings.seed).inputs
    if np.linalg.norm(now - start) < np.linalg.norm(start):
        problem = "training barely moved the vectors, so they are still mostly random"
    elif len(now) >= _FEWEST_TO_COME_APART and _mean_cosine(now) > _HIGHEST_MEAN_COSINE:
        problem = "the vectors have not come apart, so they all look alike"
    else:
        return
    remedy = f"pass {setting('subsampling', 0)}, " if settings.subsampling else ""
    more = "" if isinstance(settings, GraphSettings) else ", or give more text"
    warn(f"{problem}; {remedy}raise {setting('epochs')} or {setting('stepsize')}{more}")


def _mean_cosine(rows: Floats) -> float:
    return float(np.square(unit_rows(rows).mean(axis=0)).sum())
