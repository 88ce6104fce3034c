"""gensim's `sentences` and `corpus_file`, read once into a tally."""

import os
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from w2v._core.text import DROPPED, SENTENCE_END
from w2v._support.arrays import Key, blocks
from w2v._support.options import number
from w2v._support.threads import available_cores
from w2v.compat.gensim._corpora import LONGEST_SENTENCE, LineSentence
from w2v.compat.gensim._notices import logger
from w2v.compat.gensim.utils import RULE_DISCARD, RULE_KEEP
from w2v.text.blocks import Block, blocks_of
from w2v.text.counting import IDS_AT_A_TIME, count
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Source, Text, open_source

TrimRule: TypeAlias = Callable[[Any, int, int], object] | None

PROGRESS_PER = 10_000


class Scan:
    """The counts of a corpus, and its text as ids."""

    def __init__(self, sentences: Any, threads: int = 1, progress_per: int = PROGRESS_PER) -> None:
        self.sentences = 0
        number("of at least 1", lambda n: n >= 1).check("progress_per", progress_per)
        settings = ReadingSettings(tokenizer="whitespace", threads=min(threads, available_cores()))
        source = _open(sentences)
        found = self._counting(blocks_of(source, settings), isinstance(source, Text), progress_per)
        self.tally = count(found, settings.counting_memory)
        self.counts = self.tally.lexicon.counts()
        self.keys = self.tally.words(np.arange(len(self.counts)))  # in order of first sight
        self.words = int(self.counts.sum()) + self.tally.tokens_pruned

    def _counting(self, found: Iterable[Block], is_text: bool, every: int) -> Iterator[Block]:
        """gensim cuts a long line into several sentences. We only count it as several."""
        unended = 0
        for block in found:
            ends = np.flatnonzero(np.append(block.ids == SENTENCE_END, True))
            *lengths, unended = (np.diff(ends, prepend=-1 - unended) - 1).tolist()
            before = self.sentences
            self.sentences += (
                sum(-(-n // LONGEST_SENTENCE) for n in lengths) if is_text else len(lengths)
            )
            if self.sentences // every > before // every:
                logger.info("read %d sentences", self.sentences)
            yield block

    def raw_counts(self, most: int | None, rule: TrimRule) -> dict[Key, int]:
        """With more than `most` words, those that gensim's pruning would have left."""
        if not most or len(self.keys) <= most:
            return dict(zip(self.keys, self.counts.tolist(), strict=True))
        counts: Counter[int] = Counter()
        least = 1
        for piece in blocks(len(stream := self.tally.stream), IDS_AT_A_TIME):
            ids = stream[piece][stream[piece] != DROPPED]
            for run in np.split(ids, 1 + np.flatnonzero(ids == SENTENCE_END)):
                counts.update(run.tolist())
                if counts.pop(SENTENCE_END, 0) and len(run) > 1 and len(counts) > most:
                    kept = (n for n in counts if is_kept(self.keys[n], counts[n], least, rule))
                    counts, least = Counter({n: counts[n] for n in kept}), least + 1
        logger.warning(
            "`max_vocab_size=%d` left %d of %d words, with counts that may be too low",
            *(most, len(counts), len(self.keys)),
        )
        return {self.keys[n]: count for n, count in counts.items()}


def is_kept(word: Any, count: int, min_count: int, rule: TrimRule) -> bool:
    verdict = rule and rule(word, count, min_count)
    return verdict == RULE_KEEP or (verdict != RULE_DISCARD and count >= min_count)


def the_one_given(corpus_iterable: Any, corpus_file: Any) -> Any:
    if (corpus_iterable is None) == (corpus_file is None):
        raise TypeError("give either the sentences or `corpus_file`, and not both")
    if corpus_file is None:
        return corpus_iterable
    if not (isinstance(corpus_file, str | os.PathLike) and os.path.isfile(corpus_file)):
        raise TypeError(f"`corpus_file` must be the path of a file, not {corpus_file!r:.200}")
    return LineSentence(corpus_file)


def _open(sentences: Any) -> Source:
    if isinstance(sentences, LineSentence) and (text := sentences._as_text()):
        return text
    if isinstance(sentences, str | bytes | dict | Path) or not isinstance(sentences, Iterable):
        raise TypeError(
            f"the sentences must be an iterable of token lists, not {reprlib.repr(sentences)}; "
            "for a file, use LineSentence(path)"
        )
    if not isinstance(sentences, np.ndarray):
        sentences = (
            list(item) if type(item) is not list and isinstance(item, Set) else item
            for item in sentences
        )
    source = open_source(sentences, "utf-8-sig", "strict")
    if isinstance(source, Text) and (start := next(source.pieces, None)) is not None:
        logger.warning("the sentences are not lists of tokens, so they are split at white space")
        return source._replace(pieces=chain([start], source.pieces), in_parts=None)
    return source
