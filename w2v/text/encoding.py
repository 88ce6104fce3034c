"""From a tally to the vocabulary, and to the text in that vocabulary's ids."""

import re
import warnings

import numpy as np

from w2v._core import text as core
from w2v._support.arrays import Ids, Integers
from w2v._support.spool import Spool
from w2v.text.counting import IDS_AT_A_TIME, Tally
from w2v.text.settings import ReadingSettings
from w2v.text.vocabulary import RareCounts, Vocabulary

# Deleted numbers per token kept. Encyclopedic prose has about 0.04.
_SUSPICIOUS_SHARE_OF_NUMBERS = 0.2
_KEEP_DIGITS = "to keep digits, pass `tokenizer='unicode'` or `tokenizer='whitespace'`"
_NUMBER = re.compile(r"[\d.]+")
_TOKENS_SAMPLED, _FEWEST_NUMBERS = 1000, 20


def encode(
    tally: Tally, settings: ReadingSettings, known: Vocabulary | None
) -> tuple[Vocabulary, Ids, Integers]:
    """Also the offsets of the sentences. Words that are `known` are kept, however rare.

    The ids take the place of the tally's stream.
    """
    counts = tally.lexicon.counts()
    kept = choose_words(tally, counts, settings, known)
    ranks = np.full(len(counts), core.DROPPED, np.uint32)
    ranks[kept] = np.arange(len(kept))
    vocabulary = Vocabulary(tally.words(kept), counts[kept], left_out(tally, kept))
    return vocabulary, *renumber(tally, ranks)


def left_out(tally: Tally, kept: Integers) -> RareCounts:
    counts = tally.lexicon.counts()
    counts[kept] = 0
    return RareCounts.of(tally.lexicon.fingerprints(), counts)


def renumber(tally: Tally, ranks: Ids) -> tuple[Ids, Integers]:
    """The ids and offsets, given the rank of each word in the tally."""
    stream = core.Stream(tally.stream)
    with Spool(np.int64, memory_share=1 / 8) as offsets:
        offsets.append(last := np.zeros(1, np.int64))
        while not stream.is_read:
            ends = np.concatenate([last, stream.renumber(IDS_AT_A_TIME, ranks)])
            offsets.append(ends[1:][np.diff(ends) > 0])
            last = ends[-1:]
        return stream.written, offsets.array()


def choose_words(
    tally: Tally, counts: Integers, settings: ReadingSettings, known: Vocabulary | None = None
) -> Integers:
    """The ids in `tally` of the vocabulary, which is never empty."""
    if settings.tokenizer == "unicode":
        _check_not_baskets(tally, counts)
    kept = _commonest(tally, counts, settings, known)
    if not len(kept):
        raise ValueError(f"the vocabulary is empty: {_why_empty(tally, counts, settings)}")
    if tally.numbers_deleted > _SUSPICIOUS_SHARE_OF_NUMBERS * counts.sum():
        warnings.warn(_digits_notice(tally, counts), stacklevel=5)
    return kept


def _check_not_baskets(tally: Tally, counts: Integers) -> None:
    """In a text of little but numbers, 101,205 is two items."""
    places = np.linspace(0, counts.sum(), min(_TOKENS_SAMPLED, counts.sum()), endpoint=False)
    sample = list(map(str, tally.words(counts.cumsum().searchsorted(places, "right"))))
    numbers = [word for word in sample if "," in word or _NUMBER.fullmatch(word)]
    is_usual = len(numbers) < 0.9 * len(sample) and sum("," in n for n in numbers) < len(sample) / 4
    if is_usual or len(set(numbers)) < _FEWEST_NUMBERS:
        return
    for word in map(str, tally.words(np.arange(len(counts)))):
        if "," in word:
            raise ValueError(
                f"the text is largely numbers, and {word!r:.60} may be one or several; pass "
                "`delimiter=','` if commas separate items, or else `tokenizer='whitespace'`"
            )


def _commonest(
    tally: Tally, counts: Integers, settings: ReadingSettings, earlier: Vocabulary | None
) -> Integers:
    """The words to keep, by falling count and then by first sight."""
    known = earlier.words if earlier else ()
    totals = counts + earlier.rare.counts_of(tally.lexicon.fingerprints()) if earlier else counts

    def by_count(ids: Integers) -> Integers:
        return ids[np.argsort(-counts[ids], kind="stable")]

    if known and len(counts) and isinstance(known[0], int) != tally.are_integers:
        raise TypeError(
            f"the model's words are like {known[0]!r:.60}, and the new ones like "
            f"{tally.words(np.zeros(1, np.int64))[0]!r:.60}; they must all be strings or integers"
        )
    is_known = np.zeros(len(counts), bool)
    found = tally.find(known if len(counts) else ())
    is_known[found[found >= 0]] = True
    new = by_count(np.flatnonzero((totals >= settings.min_count) & (counts > 0) & ~is_known))
    room = settings.max_vocabulary and max(0, settings.max_vocabulary - len(known))
    if known and room is not None and room < len(new):
        warnings.warn(
            f"{len(new) - room:,} new words are left out, since `max_vocabulary="
            f"{settings.max_vocabulary}` has no room for them; pass a higher one, or None",
            stacklevel=2,
        )
    return by_count(np.concatenate([np.flatnonzero(is_known & (counts > 0)), new[:room]]))


def _why_empty(tally: Tally, counts: Integers, settings: ReadingSettings) -> str:
    if not counts.any():
        if tally.tokens_pruned:
            return "every word was pruned; raise `counting_memory`"
        deleted = tally.numbers_deleted
        return _digits_notice(tally, counts) if deleted else "the corpus holds no words"
    [word] = tally.words(np.array([counts.argmax()]))
    return (
        f"no word reaches `min_count={settings.min_count}`. Of {counts.sum():,} words read, "
        f"the commonest, {word!r:.60}, has a count of {counts.max():,}; "
        "lower `min_count` or give more text"
    )


def _digits_notice(tally: Tally, counts: Integers) -> str:
    return (
        f"the tokenizer 'clean' deleted {tally.numbers_deleted:,} numbers and left "
        f"{counts.sum():,} words; {_KEEP_DIGITS}"
    )
