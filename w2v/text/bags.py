"""Sentences as bags of numbered tokens. Unlike a Corpus, this keeps every token and sentence."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from w2v._core.text import SENTENCE_END
from w2v._support.arrays import Ids, Integers, Key, blocks
from w2v.text.blocks import blocks_of
from w2v.text.counting import Tally, count
from w2v.text.joining import join_all
from w2v.text.pipeline import Pipeline
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Source, Text, TokenLists, as_tokens

Sentence: TypeAlias = str | Iterable[Key]

_FEWEST_FOR_C = 200  # fewer sentences do not repay its threads and its table of phrases
_SENTENCES_AT_A_TIME = 4096
_NEVER_PRUNE = 1 << 40
_SEPARATOR = "\0"  # a token between sentences, since C reports no line that has no tokens


class Bags(NamedTuple):
    """Sentence s has the tokens words[i], for each i of ids[offsets[s] : offsets[s + 1]]."""

    words: Sequence[Key]
    ids: Ids
    offsets: Integers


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
    in_c = not (callable(pipeline.tokenizer) or pipeline.delimiter)
    if in_c and len(sentences) >= _FEWEST_FOR_C and set(map(type, sentences)) == {str}:
        return _split_in_c(sentences, pipeline)
    tokens = (_tokens(sentence, number, pipeline) for number, sentence in enumerate(sentences))
    tally = _count(TokenLists(tokens), pipeline)
    return _bags(tally, tally.stream, SENTENCE_END, len(sentences))


def _tokens(sentence: Any, number: int, pipeline: Pipeline) -> Iterable[Any]:
    if isinstance(sentence, str):  # as in training, no phrase or item crosses the end of a line
        lines = sentence.replace("\0", " ").replace("\r", "\n").split("\n")
        return [token for line in filter(None, lines) for token in pipeline._tokenize(line)]
    tokens = as_tokens(sentence, f"item {number} of `sentences` is no string: it")
    return tokens if pipeline.phrases is None else pipeline.phrases.apply(tokens)


def _split_in_c(sentences: list[str], pipeline: Pipeline) -> Bags:
    pieces = (
        "".join([f"{text.replace(_SEPARATOR, ' ')}\n{_SEPARATOR}\n" for text in sentences[block]])
        for block in blocks(len(sentences), _SENTENCES_AT_A_TIME)
    )
    tally = _count(Text(pieces), pipeline)
    join_all(tally, pipeline.phrases)
    [separator] = tally.find([_SEPARATOR])
    return _bags(tally, tally.stream[tally.stream != SENTENCE_END], separator, len(sentences))


def _count(source: Source, pipeline: Pipeline) -> Tally:
    return count(blocks_of(source, ReadingSettings(tokenizer=pipeline.tokenizer)), _NEVER_PRUNE)


def _bags(tally: Tally, stream: Ids, separator: int, sentences: int) -> Bags:
    is_end = stream == separator
    ends = np.flatnonzero(is_end)[:sentences] - np.arange(sentences)
    words = tally.words(np.arange(len(tally.lexicon)))
    return Bags(words, stream[~is_end], np.concatenate([[0], ends]))
