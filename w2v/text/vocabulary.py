"""The words that a corpus or a model knows, and the choice of them from all that were counted."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from w2v._core.text import Lexicon
from w2v._support.arrays import Integers, Key
from w2v._support.keys import Keys
from w2v._support.messages import setting, warn
from w2v.formats.native import Arrays
from w2v.text.counting import Scan, pack_tokens
from w2v.text.settings import ReadingSettings

MOST_RARE_WORDS = 1_000_000

# Deleted numbers per token kept. Encyclopedic prose has about 0.04.
_SUSPICIOUS_SHARE_OF_NUMBERS = 0.2
_NUMBER = re.compile(r"[\d.]+")
_TOKENS_SAMPLED, _FEWEST_NUMBERS = 1000, 20


class RareCounts(NamedTuple):
    """Of words outside the vocabulary, so that later text can add to them.

    Those of the latest text come first, and are the last to be forgotten. Only a word's fingerprint
    is kept, since rare words are often private, and models are shared.
    """

    fingerprints: NDArray[np.uint64]
    counts: Integers

    @classmethod
    def left_out(cls, scan: Scan, chosen: Integers) -> Self:
        counts = scan.counts()
        counts[chosen] = 0
        kept = np.flatnonzero(counts)
        if len(kept) > MOST_RARE_WORDS:
            kept = kept[np.argsort(-counts[kept], kind="stable")[:MOST_RARE_WORDS]]
        return cls(scan.lexicon.fingerprints()[kept], counts[kept])

    def counts_of(self, fingerprints: NDArray[np.uint64]) -> Integers:
        """0 for a word that is not here."""
        if not len(self.counts):
            return np.zeros(len(fingerprints), np.int64)
        order = np.argsort(self.fingerprints)
        places = order.take(self.fingerprints[order].searchsorted(fingerprints), mode="clip")
        return np.where(self.fingerprints[places] == fingerprints, self.counts[places], 0)

    def plus(self, later: "RareCounts") -> "RareCounts":
        fingerprints = np.concatenate([later.fingerprints, self.fingerprints])
        counts = np.concatenate([later.counts + self.counts_of(later.fingerprints), self.counts])
        firsts = np.sort(np.unique(fingerprints, return_index=True)[1])
        return RareCounts(fingerprints[firsts], counts[firsts])

    def without(self, fingerprints: NDArray[np.uint64]) -> "RareCounts":
        """And within the bound."""
        kept = np.flatnonzero(~np.isin(self.fingerprints, fingerprints))[:MOST_RARE_WORDS]
        return RareCounts(self.fingerprints[kept], self.counts[kept])


_NO_RARE_WORDS = RareCounts(np.empty(0, np.uint64), np.empty(0, np.int64))


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """Words and their counts, most frequent first. A word's id is its place here."""

    words: tuple[Key, ...]
    counts: Integers
    rare: RareCounts = _NO_RARE_WORDS

    @classmethod
    def by_count(cls, words: Sequence[Key], counts: Integers, rare: RareCounts) -> Self:
        """Equals keep their order."""
        order = np.argsort(-counts, kind="stable")
        return cls(tuple(map(words.__getitem__, order.tolist())), counts[order], rare)

    @classmethod
    def from_stored(cls, keys: Keys, arrays: Arrays) -> Self:
        rare = (arrays.get(name, none).copy() for name, none in _named(_NO_RARE_WORDS).items())
        vocabulary = cls(keys.all, arrays["counts"].copy(), RareCounts(*rare))
        counts = np.concatenate([vocabulary.counts, vocabulary.rare.counts])
        if not ((counts > 0).all() and counts.sum(dtype=float) < 2**62):
            raise ValueError("a count is impossible")
        return vocabulary

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"counts": self.counts, **_named(self.rare)}

    def keys_and_counts(self) -> list[NDArray[Any]]:
        """For a checksum."""
        return [*Keys.of(self.words).arrays.values(), self.counts]

    @property
    def nbytes(self) -> int:
        """About what it takes in a file."""
        return 24 * len(self) + 16 * len(self.rare.counts)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def total(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def ids(self) -> dict[Key, int]:
        return {word: id for id, word in enumerate(self.words)}

    @cached_property
    def counts_by_word(self) -> dict[Key, int]:
        return dict(zip(self.words, self.counts.tolist(), strict=True))

    def ids_of(self, words: Iterable[Key]) -> Integers:
        return np.fromiter(map(self.ids.__getitem__, words), np.int64)

    def plus(self, later: "Vocabulary") -> "Vocabulary":
        """The counts added up, from when a word was rare too. Among equals, ours stay first."""
        added = Counter(self.counts_by_word)
        added.update(later.counts_by_word)
        words, rare = list(added), self.rare.plus(later.rare)
        (lexicon := Lexicon()).count(pack_tokens(words, isinstance(words[0], int)))
        fingerprints = lexicon.fingerprints()
        counts = np.fromiter(added.values(), np.int64) + rare.counts_of(fingerprints)
        return self.by_count(words, counts, rare.without(fingerprints))


def _named(rare: RareCounts) -> dict[str, NDArray[Any]]:
    return {f"rare.{name}": array for name, array in rare._asdict().items()}


def choose_words(
    scan: Scan, settings: ReadingSettings, known: Vocabulary | None = None
) -> Integers:
    """The ids in `scan` of the vocabulary, which is never empty."""
    counts = scan.counts()
    if settings.tokenizer == "unicode":
        _check_not_baskets(scan, counts)
    kept = _commonest(scan, counts, settings, known)
    if not len(kept):
        raise ValueError(f"the vocabulary is empty: {_why_empty(scan, counts, settings)}")
    if scan.numbers_deleted > _SUSPICIOUS_SHARE_OF_NUMBERS * counts.sum():
        warn(_digits_notice(scan, counts))
    return kept


def _check_not_baskets(scan: Scan, counts: Integers) -> None:
    """Among codes, SKU-3-14 is one item. In a text of little but numbers, 101,205 is two."""
    if scan.is_of_codes:
        raise ValueError(
            f"the text is nearly all codes such as {scan.code!r:.60}, which would be split at "
            f"their punctuation; pass {setting('tokenizer', 'whitespace')}, or "
            f"{setting('delimiter', ',')} if commas separate them"
        )
    places = np.linspace(0, counts.sum(), min(_TOKENS_SAMPLED, counts.sum()), endpoint=False)
    sample = list(map(str, scan.words(counts.cumsum().searchsorted(places, "right"))))
    numbers = [word for word in sample if "," in word or _NUMBER.fullmatch(word)]
    is_usual = len(numbers) < 0.9 * len(sample) and sum("," in n for n in numbers) < len(sample) / 4
    if is_usual or len(set(numbers)) < _FEWEST_NUMBERS:
        return
    for word in map(str, scan.words(np.arange(len(counts)))):
        if "," in word:
            raise ValueError(
                f"the text is largely numbers, and {word!r:.60} may be one or several; pass "
                f"{setting('delimiter', ',')} if commas separate items, or else "
                f"{setting('tokenizer', 'whitespace')}"
            )


def _commonest(
    scan: Scan, counts: Integers, settings: ReadingSettings, earlier: Vocabulary | None
) -> Integers:
    """The words to keep, by falling count and then by first sight."""
    known = earlier.words if earlier else ()
    totals = counts + earlier.rare.counts_of(scan.lexicon.fingerprints()) if earlier else counts

    def by_count(ids: Integers) -> Integers:
        return ids[np.argsort(-counts[ids], kind="stable")]

    if known and len(counts) and isinstance(known[0], int) != scan.are_integers:
        raise TypeError(
            f"the model's words are like {known[0]!r:.60}, and the new ones like "
            f"{scan.words(np.zeros(1, np.int64))[0]!r:.60}; they must all be strings or integers"
        )
    is_known = np.zeros(len(counts), bool)
    found = scan.find(known)
    is_known[found[found >= 0]] = True
    new = by_count(np.flatnonzero((totals >= settings.min_count) & (counts > 0) & ~is_known))
    places = settings.max_vocabulary and max(0, settings.max_vocabulary - len(known))
    if known and places is not None and places < len(new):
        warn(
            f"{len(new) - places:,} new words are left out, since "
            f"{setting('max_vocabulary', settings.max_vocabulary)} has no room for them; pass a "
            "higher one, or None"
        )
    return by_count(np.concatenate([np.flatnonzero(is_known & (counts > 0)), new[:places]]))


def _why_empty(scan: Scan, counts: Integers, settings: ReadingSettings) -> str:
    if not counts.any():
        if scan.tokens_pruned:
            return f"every word was pruned; raise {setting('counting_memory')}"
        deleted = scan.numbers_deleted
        return _digits_notice(scan, counts) if deleted else "the corpus holds no words"
    [word] = scan.words(np.array([counts.argmax()]))
    return (
        f"no word reaches {setting('min_count', settings.min_count)}. Of {counts.sum():,} words "
        f"read, the commonest, {word!r:.60}, has a count of {counts.max():,}; lower "
        f"{setting('min_count')} or give more text"
    )


def _digits_notice(scan: Scan, counts: Integers) -> str:
    return (
        f"the tokenizer 'clean' deleted {scan.numbers_deleted:,} numbers and left {counts.sum():,} "
        f"words; to keep digits, pass {setting('tokenizer', 'unicode')} or "
        f"{setting('tokenizer', 'whitespace')}"
    )
