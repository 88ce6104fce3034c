"""Sentences as bags of numbered tokens. Unlike a corpus, this keeps every token and sentence."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from w2v._core.text import DROPPED, SENTENCE_END
from w2v._support.arrays import Ids, Integers, Key, Mask, Values, blocks
from w2v._support.streams import BLOCK_SIZE
from w2v.text.counting import IDS_AT_A_TIME, Scan, needs_segmenting, pack_tokens, scan_text
from w2v.text.settings import ReadingSettings, Tokenization
from w2v.text.sources import Text, TokenLists, as_tokens
from w2v.text.vocabulary import Vocabulary, choose_words

Sentence: TypeAlias = str | Iterable[Key]

_FEWEST_FOR_C = 200  # fewer sentences do not repay its threads and its table of phrases
_SENTENCES_AT_A_TIME = 4096
_NEVER_PRUNE = 1 << 40
# A token between sentences, since C reports no line that has no tokens. It is no character.
_SEPARATOR = "\uffff"


class BagsOfWords(NamedTuple):
    """Sentence s has the tokens words[i], for each i of ids[offsets[s] : offsets[s + 1]]."""

    words: Sequence[Key]
    ids: Ids
    offsets: Integers

    def keeping(self, wanted: Mask) -> tuple[Ids, Integers]:
        """The ids and offsets with only some of the words. `wanted` is (len(words),)."""
        kept = wanted[self.ids]
        return self.ids[kept], np.concatenate([[0], np.cumsum(kept)])[self.offsets]


def bags_of(sentences: list[Any], tokenization: Tokenization) -> BagsOfWords:
    """A string is tokenised, and a list of tokens is not. Phrases are joined in both."""
    return _read(sentences, tokenization, _FEWEST_FOR_C)[1]


def bags_with_vocabulary(
    sentences: list[Any], settings: ReadingSettings
) -> tuple[BagsOfWords, Vocabulary, ReadingSettings]:
    """Also the words that a Corpus would keep, and the settings that it would have."""
    settings = _decided(sentences, settings)
    scan, bags = _read(sentences, settings, 1)  # only C counts the numbers that it deletes
    kept = choose_words(scan, settings)
    return bags, Vocabulary(tuple(scan.words(kept)), scan.counts()[kept]), settings


def scan_whole(
    sentences: Iterable[Any], settings: ReadingSettings, are_strings: bool
) -> tuple[Scan, ReadingSettings]:
    """The stream has one end for each sentence, whatever lines it has, and for an empty one too.

    The settings come back as from `scan_text`.
    """
    unpruned = replace(settings, counting_memory=_NEVER_PRUNE)  # which might take the separator
    if not (are_strings and settings.in_c):
        return scan_text(TokenLists(_token_lists(sentences, settings)), unpruned)[0], settings
    scan, chosen = scan_text(Text(_separated(sentences)), unpruned)
    scan.join_all(settings.phrases)
    [separator] = scan.lexicon.count(pack_tokens([_SEPARATOR], False), weight=0)
    scan.lexicon.count(pack_tokens([_SEPARATOR], False), weight=-scan.counts()[separator])
    for block in blocks(len(scan.stream), IDS_AT_A_TIME):
        ids = scan.stream[block]
        ids[ids == SENTENCE_END] = DROPPED
        ids[ids == separator] = SENTENCE_END
    return scan, replace(settings, segment=chosen.segment)


def inverse_frequencies(holders: Integers, sentences: int) -> Values:
    """As in scikit-learn, for words that this many of the sentences hold."""
    return 1 + math.log1p(sentences) - np.log1p(holders, dtype=np.float64)


def _decided(sentences: list[Any], settings: ReadingSettings) -> ReadingSettings:
    """With `segment` chosen, if it was left open."""
    if settings.segment is not None:
        return settings
    texts = (sentence for sentence in sentences if isinstance(sentence, str))
    plain = ReadingSettings(segment=False, counting_memory=_NEVER_PRUNE)
    scan, _ = scan_text(Text(f"{text}\n" for text in texts), plain)
    return replace(settings, segment=needs_segmenting(scan.unspaced, scan.characters))


def _read(
    sentences: list[Any], tokenization: Tokenization, fewest_for_c: int
) -> tuple[Scan, BagsOfWords]:
    """How a sentence is split must not depend on the others, so `segment` is not chosen here."""
    settings = replace(ReadingSettings(**vars(tokenization)), segment=bool(tokenization.segment))
    suits_c = len(sentences) >= fewest_for_c and set(map(type, sentences)) == {str}
    scan, _ = scan_whole(sentences, settings, suits_c)
    words = scan.words(every := np.arange(len(scan.lexicon)))
    ids, offsets = scan.renumber(every, shortest=0)
    return scan, BagsOfWords(words, ids, offsets[: len(sentences) + 1])


def _token_lists(sentences: Iterable[Any], tokenization: Tokenization) -> Iterator[Iterable[Any]]:
    def joined(number: int, tokens: Any) -> list[Key]:
        origin = f"item {number} of `sentences` is no string: it"
        return tokenization.joined(as_tokens(tokens, origin))

    rest = (each if isinstance(each, str) else joined(n, each) for n, each in enumerate(sentences))
    while batch := list(islice(rest, _SENTENCES_AT_A_TIME)):  # as a linguistic tokenizer likes
        texts = (sentence for sentence in batch if isinstance(sentence, str))
        split = tokenization.split_all(chain.from_iterable(map(_lines, texts)))
        for sentence in batch:
            if isinstance(sentence, str):
                lines = islice(split, len(_lines(sentence)))
                yield [token for line in lines for token in tokenization.joined(line)]
            else:
                yield sentence


def _lines(text: str) -> list[str]:
    """As in training, no phrase or item crosses the end of a line."""
    return list(filter(None, text.replace(_SEPARATOR, " ").replace("\r", "\n").split("\n")))


def _separated(sentences: Iterable[str]) -> Iterator[str]:
    for text in sentences:
        for start in range(0, len(text), BLOCK_SIZE):
            yield text[start : start + BLOCK_SIZE].replace(_SEPARATOR, " ")
        yield f"\n{_SEPARATOR}\n"
