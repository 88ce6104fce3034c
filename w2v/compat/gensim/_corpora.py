"""gensim's corpora: files as iterables of token lists, and the one pass over any `sentences`.

A model that is given one of these classes reads its files in C, and does not iterate over it.
"""

import codecs
import io
import os
import reprlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Set
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np

from w2v._core.text import DROPPED, LONGEST_TOKEN, SENTENCE_END
from w2v._support.arrays import Key, blocks
from w2v._support.files import PathLike
from w2v._support.options import COUNT, number
from w2v._support.streams import read_text
from w2v._support.threads import available_cores
from w2v.compat.gensim._unsupported import logger
from w2v.compat.gensim.utils import RULE_DISCARD, RULE_KEEP
from w2v.text.counting import IDS_AT_A_TIME, Block, blocks_of, count_blocks
from w2v.text.files import UP_TO_LAST_LINE_END, UP_TO_LAST_SPACE, list_files, regrouped
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Source, Text, open_source

TrimRule: TypeAlias = Callable[[Any, int, int], object] | None

LONGEST_SENTENCE = PROGRESS_PER = 10_000


class LineSentence:
    """Each line of a UTF-8 file, split at white space. `limit` counts lines.

    >>> model = Word2Vec(LineSentence("corpus.txt"))
    """

    def __init__(
        self,
        source: PathLike | IO[Any],
        max_sentence_length: int = LONGEST_SENTENCE,
        limit: int | None = None,
    ) -> None:
        self.source, self.limit = source, limit
        self.max_sentence_length = COUNT.check("max_sentence_length", max_sentence_length)

    def __iter__(self) -> Iterator[list[str]]:
        for file in self._files():
            for line in islice(_lines_of(file), self.limit):
                yield from _cut(line.split(), self.max_sentence_length)

    def _files(self) -> list[Any]:
        return _files_of(self.source)

    def as_text(self) -> Text | None:
        """None unless that is all the same as iterating, but for windows in very long lines."""
        is_plain = type(self).__iter__ is LineSentence.__iter__ and self.limit is None
        if not (is_plain and self.max_sentence_length == LONGEST_SENTENCE):
            return None
        files = self._files()
        texts = (text for file in files for text in chain(_texts_of(file), "\n"))
        return Text(texts, [file for file in files if isinstance(file, Path)])


class PathLineSentences(LineSentence):
    """The lines of each file of a folder, in the order of their names. `limit` is for each.

    >>> model = Word2Vec(PathLineSentences("books"))
    """

    def __init__(
        self,
        source: PathLike,
        max_sentence_length: int = LONGEST_SENTENCE,
        limit: int | None = None,
    ) -> None:
        super().__init__(source, max_sentence_length, limit)
        if not os.path.exists(source):
            raise ValueError(f"{source} is neither a file nor a folder")
        self.input_files = list(map(str, list_files([source])))

    def _files(self) -> list[Any]:
        return list_files(self.input_files)


class Text8Corpus:
    """The words of a file, `max_sentence_length` at a time, with no regard to its lines.

    >>> len(next(iter(Text8Corpus("text8", max_sentence_length=100))))
    100
    """

    def __init__(self, fname: PathLike, max_sentence_length: int = LONGEST_SENTENCE) -> None:
        self.fname = fname
        self.max_sentence_length = COUNT.check("max_sentence_length", max_sentence_length)

    def __iter__(self) -> Iterator[list[str]]:
        for path in list_files([self.fname]):
            words: list[str] = []
            for text in regrouped(_texts_of(path), UP_TO_LAST_SPACE, LONGEST_TOKEN):
                words += text.split()
                whole = len(words) - len(words) % self.max_sentence_length
                yield from _cut(words[:whole], self.max_sentence_length)
                del words[:whole]
            yield from _cut(words, self.max_sentence_length)


class TaggedDocument(NamedTuple):
    """A document's words, and the keys of the vectors that they train.

    >>> TaggedDocument(["a", "cat"], [0]).tags
    [0]
    """

    words: Any
    tags: Any

    def __str__(self) -> str:
        return f"{type(self).__name__}<{self.words}, {self.tags}>"


class TaggedLineDocument:
    """Each line of a UTF-8 file, split at white space, with its number from 0 as its tag.

    >>> next(iter(TaggedLineDocument("corpus.txt"))).tags
    [0]
    """

    def __init__(self, source: PathLike | IO[Any]) -> None:
        self.source = source

    def __iter__(self) -> Iterator[TaggedDocument]:
        lines = chain.from_iterable(map(_lines_of, _files_of(self.source)))
        return (TaggedDocument(line.split(), [number]) for number, line in enumerate(lines))


def _files_of(source: Any) -> list[Any]:
    return list_files([source]) if isinstance(source, str | os.PathLike) else [source]


def _lines_of(file: Path | IO[Any]) -> Iterator[str]:
    texts = regrouped(_texts_of(file), UP_TO_LAST_LINE_END)
    return (line for text in texts for line in io.StringIO(text, newline=None))


def _cut(words: list[str], length: int) -> Iterable[list[str]]:
    return (words[start : start + length] for start in range(0, len(words), length))


def _texts_of(file: Path | IO[Any]) -> Iterator[str]:
    if not isinstance(file, Path):
        file.seek(0)
        lines = (line if isinstance(line, bytes) else line.encode() for line in file)
        yield from codecs.iterdecode(lines, "utf-8-sig")
        return
    try:
        yield from read_text(file)
    except ValueError as error:
        if not isinstance(cause := error.__cause__, UnicodeDecodeError):
            raise
        cause.add_note(str(error))
        raise cause from None


class CorpusCounts:
    """The counts of a corpus, and its text as ids."""

    def __init__(self, sentences: Any, threads: int = 1, progress_per: int = PROGRESS_PER) -> None:
        self.sentences = 0
        number("of at least 1", lambda n: n >= 1).check("progress_per", progress_per)
        settings = ReadingSettings(tokenizer="whitespace", threads=min(threads, available_cores()))
        source = _open(sentences)
        found = self._counting(blocks_of(source, settings), isinstance(source, Text), progress_per)
        self.scan = count_blocks(found, settings.counting_memory, settings.threads or 1)
        self.counts = self.scan.counts()
        self.keys = self.scan.words(np.arange(len(self.counts)))  # in order of first sight
        self.words = self.scan.tokens_read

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
        for block in blocks(len(stream := self.scan.stream), IDS_AT_A_TIME):
            ids = stream[block][stream[block] != DROPPED]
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


class DocumentCounts(CorpusCounts):
    """Also the tags of each document, and its length."""

    def __init__(self, documents: Any, threads: int, progress_per: int) -> None:
        self.tags: list[Collection[Any]] = []
        self.lengths: list[int] = []
        super().__init__(self._words_of(documents), threads, progress_per)

    def _words_of(self, documents: Iterable[Any]) -> Iterator[list[Any]]:
        for document in documents:
            words, tags = parts_of(document)
            if isinstance(document.words, str) and not self.tags:
                logger.warning("the words are not a list, so they are split at white space")
            self.tags.append(tags)
            self.lengths.append(len(words))
            yield words


def parts_of(document: Any) -> tuple[list[Any], tuple[Any, ...]]:
    """gensim would take a string for a list of its letters, which nobody means."""
    if not (hasattr(document, "words") and isinstance(getattr(document, "tags", 0), Iterable)):
        raise TypeError(
            f"a document must be TaggedDocument(words, [tag]), not {reprlib.repr(document)}"
        )
    words, tags = document.words, document.tags
    words = words.split() if isinstance(words, str) else words
    tags = (tags,) if isinstance(tags, str) else tuple(tags)
    return words if type(words) is list else list(words), tags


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
    if isinstance(sentences, LineSentence) and (text := sentences.as_text()):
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
    source = open_source(sentences, ReadingSettings(column=False))
    if isinstance(source, Text) and (start := next(source.parts, None)) is not None:
        logger.warning("the sentences are not lists of tokens, so they are split at white space")
        return Text(chain([start], source.parts), source.files, source.size)
    return source
