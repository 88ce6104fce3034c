"""A worker's part in reading: it counts and encodes its own pieces of the files."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from w2v._core.text import DROPPED, Lexicon, Tokens
from w2v._support.arrays import Integers, Key, blocks
from w2v.text.corpus import Corpus
from w2v.text.counting import IDS_AT_A_TIME, Tally
from w2v.text.encoding import renumber
from w2v.text.joining import join_all
from w2v.text.pieces import Piece, open_pieces
from w2v.text.segmenting import tally_of
from w2v.text.settings import ReadingSettings
from w2v.text.shards import Shard
from w2v.text.vocabulary import Vocabulary


class Counts(NamedTuple):
    """Some entries of a lexicon, as they travel."""

    spellings: bytes
    lengths: Integers
    counts: Integers

    @classmethod
    def of(cls, lexicon: Lexicon, ids: Integers) -> list["Counts"]:
        counts, parts = lexicon.counts(), []
        for block in blocks(len(ids), IDS_AT_A_TIME):
            words = lexicon.words(ids[block])
            lengths = np.fromiter(map(len, words), np.int64)
            parts.append(cls(b"".join(words), lengths, counts[ids[block]]))
        return parts

    def add_to(self, lexicon: Lexicon) -> None:
        lexicon.add(Tokens.of_bytes(self.spellings, self.lengths), self.counts)


class Notes(NamedTuple):
    """All of a worker's tally but its lexicon."""

    phrases: list[Counts]  # the words that only joining made
    are_integers: bool | None  # None if it read no word
    tokens_read: int
    numbers_deleted: int
    tokens_pruned: int
    characters: int
    unspaced: int
    warnings: list[str]


class Reader:
    """Each method does the earlier steps if they are not done, so a replacement can catch up."""

    def __init__(self, pieces: Sequence[Piece], settings: Mapping[str, Any]) -> None:
        """Pickled `ReadingSettings` would lose a custom tokenizer, and so they come as a dict."""
        self._pieces, self._settings = pieces, ReadingSettings(**settings)
        self._corpus: Corpus | None = None

    @cached_property
    def _tally(self) -> Tally:
        # Only the driver can tell if the whole text needs segmenting.
        settings = replace(self._settings, segment=bool(self._settings.segment))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            source = open_pieces(self._pieces, settings)
            tally, _ = tally_of(source, settings)
        self._warnings = [str(warning.message) for warning in caught]
        self._words_in_text = len(tally.lexicon)
        join_all(tally, settings.phrases)
        return tally

    def count(self) -> Notes:
        tally = self._tally
        return Notes(
            Counts.of(tally.lexicon, np.arange(self._words_in_text, len(tally.lexicon))),
            tally.are_integers if self._words_in_text else None,
            int(tally.lexicon.counts().sum()) + tally.tokens_pruned,
            tally.numbers_deleted,
            tally.tokens_pruned,
            tally.characters,
            tally.unspaced,
            self._warnings,
        )

    def lexicon(self) -> list[Counts]:
        return Counts.of(self._tally.lexicon, np.arange(self._words_in_text))

    def counts_of(self, words: Sequence[Key]) -> Integers:
        return np.append(self._tally.lexicon.counts(), 0)[self._ids_of(words)]

    def encode(self, vocabulary: Vocabulary, context: str) -> tuple[Shard, Integers]:
        """Also how often each word has no neighbour."""
        corpus = self._encoded(vocabulary)
        shard = Shard(len(corpus._ids), corpus._longest_sentence, corpus._checksum)
        return shard, corpus._times_unpaired(context)

    def _encoded(self, vocabulary: Vocabulary) -> Corpus:
        """It has the whole corpus's vocabulary and counts, which sampling goes by."""
        if self._corpus is None:
            ranks = np.full(len(self._tally.lexicon) + 1, DROPPED, np.uint32)
            ranks[self._ids_of(vocabulary.words)] = np.arange(len(vocabulary))
            self._corpus = Corpus._around(vocabulary, *renumber(self._tally, ranks[:-1]))
            del self._tally
        return self._corpus

    def _ids_of(self, words: Sequence[Key]) -> Integers:
        """Or -1."""
        return self._tally.find(words) if len(self._tally.lexicon) else np.full(len(words), -1)
