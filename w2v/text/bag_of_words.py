"""Sentences as bags of numbered tokens. Unlike a corpus, this keeps every token and sentence."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from w2v._core.text import SENTENCE_END
from w2v._support.arrays import Ids, Integers, Key, Mask, Values, blocks
from w2v.text.counting import Scan, needs_segmenting, pack_tokens, scan_text
from w2v.text.settings import ReadingSettings, Tokenization
from w2v.text.sources import Source, Text, TokenLists, as_tokens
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


def inverse_frequencies(holders: Integers, sentences: int) -> Values:
    """As in scikit-learn, for words that this many of the sentences hold."""
    return 1 + math.log1p(sentences) - np.log1p(holders, dtype=np.float64)


def _decided(sentences: list[Any], settings: ReadingSettings) -> ReadingSettings:
    """With `segment` chosen, if it was left open."""
    if settings.segment is not None:
        return settings
    texts = (sentence for sentence in sentences if isinstance(sentence, str))
    scan = _count(Text(f"{text}\n" for text in texts), Tokenization())
    return replace(settings, segment=needs_segmenting(scan.unspaced, scan.characters))


def _read(
    sentences: list[Any], tokenization: Tokenization, fewest_for_c: int
) -> tuple[Scan, BagsOfWords]:
    if tokenization.in_c and len(sentences) >= fewest_for_c and set(map(type, sentences)) == {str}:
        return _split_in_c(sentences, tokenization)
    scan = _count(TokenLists(_token_lists(sentences, tokenization)), tokenization)
    return scan, _bags(scan, scan.stream, SENTENCE_END, len(sentences))


def _token_lists(sentences: list[Any], tokenization: Tokenization) -> Iterator[Iterable[Any]]:
    texts = (sentence for sentence in sentences if isinstance(sentence, str))
    split = tokenization.split_all(chain.from_iterable(map(_lines, texts)))
    for number, sentence in enumerate(sentences):
        if isinstance(sentence, str):
            lines = islice(split, len(_lines(sentence)))
            yield [token for line in lines for token in tokenization.joined(line)]
        else:
            origin = f"item {number} of `sentences` is no string: it"
            yield tokenization.joined(as_tokens(sentence, origin))


def _lines(text: str) -> list[str]:
    """As in training, no phrase or item crosses the end of a line."""
    return list(filter(None, text.replace(_SEPARATOR, " ").replace("\r", "\n").split("\n")))


def _split_in_c(sentences: list[str], tokenization: Tokenization) -> tuple[Scan, BagsOfWords]:
    texts = (
        "".join([f"{text.replace(_SEPARATOR, ' ')}\n{_SEPARATOR}\n" for text in sentences[block]])
        for block in blocks(len(sentences), _SENTENCES_AT_A_TIME)
    )
    scan = _count(Text(texts), tokenization)
    scan.join_all(tokenization.phrases)
    [separator] = scan.lexicon.count(pack_tokens([_SEPARATOR], False), weight=-len(sentences))
    stream = scan.stream[scan.stream != SENTENCE_END]
    return scan, _bags(scan, stream, separator, len(sentences))


def _count(source: Source, tokenization: Tokenization) -> Scan:
    """How a sentence is split must not depend on the others, so `segment` is not chosen here."""
    settings = ReadingSettings(**vars(tokenization))
    fixed = replace(settings, segment=bool(tokenization.segment), counting_memory=_NEVER_PRUNE)
    return scan_text(source, fixed)[0]


def _bags(scan: Scan, stream: Ids, separator: int, sentences: int) -> BagsOfWords:
    is_end = stream == separator
    ends = np.flatnonzero(is_end)[:sentences] - np.arange(sentences)
    words = scan.words(np.arange(len(scan.lexicon)))
    return BagsOfWords(words, stream[~is_end], np.concatenate([[0], ends]))
