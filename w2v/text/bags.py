"""Sentences as bags of numbered tokens. Unlike a Corpus, this keeps every token and sentence."""

import math
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from w2v._core.text import SENTENCE_END
from w2v._support.arrays import Ids, Integers, Key, blocks
from w2v.text.counting import Tally
from w2v.text.encoding import choose_words
from w2v.text.joining import join_all
from w2v.text.pipeline import Pipeline
from w2v.text.segmenting import needs_segmenting, tally_of
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Source, Text, TokenLists, as_tokens
from w2v.text.vocabulary import Vocabulary

Sentence: TypeAlias = str | Iterable[Key]

_FEWEST_FOR_C = 200  # fewer sentences do not repay its threads and its table of phrases
_SENTENCES_AT_A_TIME = 4096
_NEVER_PRUNE = 1 << 40
# A token between sentences, since C reports no line that has no tokens. It is no character.
_SEPARATOR = "\uffff"


class Bags(NamedTuple):
    """Sentence s has the tokens words[i], for each i of ids[offsets[s] : offsets[s + 1]]."""

    words: Sequence[Key]
    ids: Ids
    offsets: Integers

    def keeping(self, wanted: NDArray[np.bool_]) -> tuple[Ids, Integers]:
        """The ids and offsets with only some of the words. `wanted` is (len(words),)."""
        kept = wanted[self.ids]
        return self.ids[kept], np.concatenate([[0], np.cumsum(kept)])[self.offsets]


def listed(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Refuses what would be iterated as letters or as names of columns."""
    is_table = isinstance(sentences, Mapping) or getattr(sentences, "ndim", 1) > 1
    holds_ids = isinstance(sentences, np.ndarray) and sentences.dtype.kind in "iu"
    is_one = isinstance(sentences, str | bytes) or not isinstance(sentences, Iterable)
    if is_one or (is_table and not holds_ids):
        raise TypeError(
            "`sentences` must be a list, or one column, of strings or of token lists, "
            f"not {reprlib.repr(sentences)}"
        )
    return list(sentences)


def bags_of(sentences: list[Any], pipeline: Pipeline) -> Bags:
    """A string is tokenised, and a list of tokens is not. Phrases are joined in both."""
    return _read(sentences, pipeline, _FEWEST_FOR_C)[1]


def bags_with_vocabulary(
    sentences: list[Any], settings: ReadingSettings
) -> tuple[Bags, Vocabulary, ReadingSettings]:
    """Also the words that a Corpus would keep, and the settings that it would have."""
    settings = _decided(sentences, settings)
    tally, bags = _read(sentences, settings, 1)  # only C counts the numbers that it deletes
    counts = np.bincount(bags.ids, minlength=len(bags.words))
    kept = choose_words(tally, counts, settings)
    return bags, Vocabulary(tally.words(kept), counts[kept]), settings


def inverse_frequencies(holders: Integers, sentences: int) -> NDArray[np.float64]:
    """As in scikit-learn, for words that this many of the sentences hold."""
    return 1 + math.log1p(sentences) - np.log1p(holders, dtype=np.float64)


def _decided(sentences: list[Any], settings: ReadingSettings) -> ReadingSettings:
    """With `segment` chosen, if it was left open."""
    if settings.segment is not None:
        return settings
    texts = (sentence for sentence in sentences if isinstance(sentence, str))
    tally = _count(Text(f"{text}\n" for text in texts), Pipeline())
    return replace(settings, segment=needs_segmenting(tally.unspaced, tally.characters))


def _read(sentences: list[Any], pipeline: Pipeline, fewest_for_c: int) -> tuple[Tally, Bags]:
    if pipeline._in_c and len(sentences) >= fewest_for_c and set(map(type, sentences)) == {str}:
        return _split_in_c(sentences, pipeline)
    tally = _count(TokenLists(_token_lists(sentences, pipeline)), pipeline)
    return tally, _bags(tally, tally.stream, SENTENCE_END, len(sentences))


def _token_lists(sentences: list[Any], pipeline: Pipeline) -> Iterator[Iterable[Any]]:
    texts = (sentence for sentence in sentences if isinstance(sentence, str))
    split = pipeline._split_all(chain.from_iterable(map(_lines, texts)))
    for number, sentence in enumerate(sentences):
        if isinstance(sentence, str):
            lines = islice(split, len(_lines(sentence)))
            yield [token for line in lines for token in pipeline._joined(line)]
        else:
            origin = f"item {number} of `sentences` is no string: it"
            yield pipeline._joined(as_tokens(sentence, origin))


def _lines(text: str) -> list[str]:
    """As in training, no phrase or item crosses the end of a line."""
    return list(filter(None, text.replace(_SEPARATOR, " ").replace("\r", "\n").split("\n")))


def _split_in_c(sentences: list[str], pipeline: Pipeline) -> tuple[Tally, Bags]:
    pieces = (
        "".join([f"{text.replace(_SEPARATOR, ' ')}\n{_SEPARATOR}\n" for text in sentences[block]])
        for block in blocks(len(sentences), _SENTENCES_AT_A_TIME)
    )
    tally = _count(Text(pieces), pipeline)
    join_all(tally, pipeline.phrases)
    [separator] = tally.find([_SEPARATOR])
    stream = tally.stream[tally.stream != SENTENCE_END]
    return tally, _bags(tally, stream, separator, len(sentences))


def _count(source: Source, pipeline: Pipeline) -> Tally:
    """How a sentence is split must not depend on the others, so `segment` is not chosen here."""
    settings = ReadingSettings(**vars(pipeline))
    fixed = replace(settings, segment=bool(pipeline.segment), counting_memory=_NEVER_PRUNE)
    return tally_of(source, fixed)[0]


def _bags(tally: Tally, stream: Ids, separator: int, sentences: int) -> Bags:
    is_end = stream == separator
    ends = np.flatnonzero(is_end)[:sentences] - np.arange(sentences)
    words = tally.words(np.arange(len(tally.lexicon)))
    return Bags(words, stream[~is_end], np.concatenate([[0], ends]))
