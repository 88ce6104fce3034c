"""Text, read once and kept as ids."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from w2v._core import text as core
from w2v._support.arrays import Ids, Integers, read_only
from w2v._support.threads import available_cores
from w2v.text.counting import Tally, count_text, count_token_lists, tokenize_lines
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Sentences, Text, TokenLists, open_source
from w2v.text.tokenizers import TOKENIZERS
from w2v.text.vocabulary import Vocabulary

# Deleted numbers per token kept. Encyclopedic prose has about 0.04.
_SUSPICIOUS_SHARE_OF_NUMBERS = 0.2
_KEEP_DIGITS = "to keep digits, pass `tokenizer='words'` or `tokenizer='whitespace'`"


class Corpus:
    """Sentences, tokenised, counted and encoded in one pass. Several models can share one.

    `sentences` is a path (a file, compressed or not, a folder, or "-" for standard input), or an
    iterable of `Path`s, of lines of text, or of token lists. The settings are `tokenizer`,
    `min_count`, `max_vocabulary`, `encoding`, `errors` and `threads`.
    """

    def __init__(self, sentences: Sentences, **settings: Any) -> None:
        self._settings = ReadingSettings._from_keywords(settings)
        source = open_source(sentences, self._settings.encoding, self._settings.errors)
        if isinstance(source, TokenLists):
            if settings.get("tokenizer", "whitespace") != "whitespace":
                warnings.warn("`tokenizer` is not applied to lists of tokens", stacklevel=2)
            self._settings = replace(self._settings, tokenizer="whitespace")

        tally = _count(source, self._settings)
        self._tokens_read = int(tally.counts.sum())
        self._distinct_tokens = len(tally.counts)
        self._numbers_deleted = tally.numbers_deleted

        kept = _commonest(tally, self._settings)
        if self._numbers_deleted > _SUSPICIOUS_SHARE_OF_NUMBERS * self._tokens_read:
            warnings.warn(_digits_notice(tally), stacklevel=2)
        self._vocabulary = Vocabulary(map(tally.word, kept.tolist()), tally.counts[kept])
        ids, offsets = _renumber(tally, kept)
        self._ids = read_only(ids)  # (total_words,)
        self._offsets = read_only(offsets)  # (sentences + 1,); no sentence is empty

        starts_of_one_word = offsets[:-1][np.diff(offsets) == 1]
        times_alone = np.bincount(ids[starts_of_one_word], minlength=len(kept))
        self._lone_words = np.flatnonzero(times_alone == self._vocabulary.counts)  # in no window

    def __len__(self) -> int:
        """The number of sentences that hold a word of the vocabulary."""
        return len(self._offsets) - 1

    def __repr__(self) -> str:
        return f"<Corpus: {len(self._ids):,} words in {len(self):,} sentences>"


def as_corpus(sentences: Sentences | Corpus, settings: Mapping[str, Any]) -> Corpus:
    """Read `sentences` with the reading settings among `settings`, or check a Corpus by them."""
    reading = {name: settings[name] for name in ReadingSettings._names() if name in settings}
    if not isinstance(sentences, Corpus):
        return Corpus(sentences, **reading)
    for name, value in reading.items():
        if name != "threads" and value != (used := getattr(sentences._settings, name)):
            raise ValueError(
                f"`{name}={value!r}` conflicts with the Corpus, which was read with "
                f"`{name}={used!r}`; leave it out, or make a new Corpus"
            )
    return sentences


def _count(source: Text | TokenLists, settings: ReadingSettings) -> Tally:
    if isinstance(source, TokenLists):
        return count_token_lists(source.sentences)
    if callable(settings.tokenizer):
        return count_token_lists(tokenize_lines(source.pieces, settings.tokenizer))
    threads = settings.threads or available_cores()
    return count_text(source.pieces, TOKENIZERS[settings.tokenizer], threads)


def _commonest(tally: Tally, settings: ReadingSettings) -> Integers:
    """The words to keep, by falling count and then by first sight."""
    frequent = np.flatnonzero(tally.counts >= settings.min_count)
    if not len(frequent):
        raise ValueError(f"the vocabulary is empty: {_why_empty(tally, settings)}")
    order = np.lexsort((tally.first_seen[frequent], -tally.counts[frequent]))
    return frequent[order[: settings.max_vocabulary]]


def _why_empty(tally: Tally, settings: ReadingSettings) -> str:
    if not len(tally.counts):
        return _digits_notice(tally) if tally.numbers_deleted else "the corpus holds no words"
    top = int(tally.counts.argmax())
    return (
        f"no word reaches `min_count={settings.min_count}`. Of {tally.counts.sum():,} words read, "
        f"the commonest, {tally.word(top)!r:.60}, has a count of {tally.counts[top]:,}; "
        "lower `min_count` or give more text"
    )


def _digits_notice(tally: Tally) -> str:
    return (
        f"the tokenizer 'clean' deleted {tally.numbers_deleted:,} numbers and left "
        f"{tally.counts.sum():,} words; {_KEEP_DIGITS}"
    )


def _renumber(tally: Tally, kept: Integers) -> tuple[Ids, Integers]:
    """Join the blocks, in the vocabulary's ids and without rare words. Empties `tally.blocks`."""
    ranks = np.full(len(tally.counts), core.DROPPED, np.uint32)
    ranks[kept] = np.arange(len(kept))
    ranks_by_reader = {reader: ranks[word_ids] for reader, word_ids in tally.word_ids.items()}

    ids = np.empty(tally.counts[kept].sum(), np.uint32)
    ends = [np.zeros(1, np.int64)]
    written = 0
    tally.blocks.reverse()
    while tally.blocks:  # popped, so that the text is not held twice
        block = tally.blocks.pop()
        block_ranks = ranks_by_reader[block.reader]
        count = core.renumber(block.ids, block_ranks, block.sentence_ends, ids[written:])
        ends.append(block.sentence_ends + written)
        written += count
    offsets = np.concatenate([*ends, [written]])
    return ids, offsets[np.diff(offsets, prepend=-1) > 0]
