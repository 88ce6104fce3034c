"""Text, read once and kept as ids: the records that the inner layers share, and `Corpus`."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from w2v._support.arrays import Ids, Integers, Mask, blocks, checksum, ragged_take, spans
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.messages import setting
from w2v._support.options import COUNT, option, signature_from
from w2v._support.pickling import Picklable
from w2v._support.resources import Spool
from w2v.formats import native
from w2v.formats.native import Arrays, Contents
from w2v.formats.stream import check_unchanged
from w2v.text.counting import IDS_AT_A_TIME, Scan, blocks_of, count_blocks, scan_text
from w2v.text.dialects import folded
from w2v.text.events import NOT_FOR_EVENTS, Events, EventSettings, Log, read_log
from w2v.text.files import Fingerprints, fingerprints_of, warn_if_changed
from w2v.text.settings import ReadingSettings
from w2v.text.sources import (
    IdArrays,
    Sentences,
    Source,
    open_for_reading,
    open_ids,
    open_source,
)
from w2v.text.summary import ReadingStats, Summary
from w2v.text.vocabulary import RareCounts, Vocabulary, choose_words


@dataclass(frozen=True, eq=False, repr=False)
class CorpusInfo(ABC):
    """What a model needs to know of its text, wherever the ids are."""

    vocabulary: Vocabulary
    settings: ReadingSettings
    stats: ReadingStats
    files: Fingerprints

    @property
    @abstractmethod
    def longest_sentence(self) -> int: ...

    @property
    @abstractmethod
    def checksum(self) -> int: ...

    @abstractmethod
    def unpaired(self, context: str) -> Mask:
        """(V,) the words that never have a neighbour on the side that `context` names."""

    @abstractmethod
    def contents(self) -> Contents: ...

    @property
    def length(self) -> int:
        """The positions of an epoch."""
        return self.vocabulary.total

    def check_file(self) -> None:  # noqa: B027
        """Comes before any reading of ids that may be mapped."""

    def summary(self, context: str | None = "window") -> Summary:
        unpaired = self.unpaired(context) if context else None
        return Summary.of(self.stats, self.vocabulary, self.settings, unpaired)

    def _contents(self, kind: str, arrays: Arrays, **facts: object) -> Contents:
        facts |= {**self.stats._asdict(), "checksum": self.checksum, "files": self.files}
        facts["needs_column"] = self.settings.needs_column
        arrays = {**self.vocabulary.arrays(), **arrays, **self.settings.arrays()}
        metadata = {kind: facts, "settings": self.settings.stored()}
        return Contents(Keys.of(self.vocabulary.words), arrays, metadata)


@dataclass(frozen=True, eq=False, repr=False)
class EncodedCorpus(CorpusInfo):
    """Sentence s is ids[offsets[s] : offsets[s + 1]], and none is empty. Both may be mapped."""

    ids: Ids
    offsets: Integers
    events: Events | None = None  # if it was read from a log

    @classmethod
    def of_log(cls, log: Log, settings: ReadingSettings) -> Self:
        return cls(log.vocabulary, settings, log.stats, (), log.ids, log.offsets, log.events)

    @property
    def log(self) -> Log | None:
        self.check_file()
        return self.events and Log(self.vocabulary, self.stats, self.ids, self.offsets, self.events)

    @property
    def sentences(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def longest_sentence(self) -> int:
        return max((int((ends - starts).max()) for starts, ends in self.bounds()), default=0)

    @cached_property
    def checksum(self) -> int:
        return checksum(*self.vocabulary.keys_and_counts(), self.ids, self.offsets)

    def unpaired(self, context: str) -> Mask:
        return np.equal(self.times_unpaired(context), self.vocabulary.counts)

    def times_unpaired(self, context: str) -> Integers:
        times = np.zeros(len(self.vocabulary), np.int64)
        for starts, ends in self.bounds():
            places = {"left": starts, "right": ends - 1}.get(context, starts[ends - starts == 1])
            np.add.at(times, self.ids[places], 1)
        return times

    def bounds(self) -> Iterator[tuple[Integers, Integers]]:
        """The starts and the ends of the sentences, a block at a time."""
        for block in blocks(self.sentences, IDS_AT_A_TIME // 8):
            yield self.offsets[:-1][block], self.offsets[1:][block]

    def check_file(self) -> None:
        check_unchanged(self.ids)
        check_unchanged(self.offsets)

    def as_source(self) -> IdArrays:
        self.check_file()
        return IdArrays(self.ids, self.offsets, self.vocabulary.words)

    def contents(self) -> Contents:
        self.check_file()
        arrays: dict[str, Any] = {"ids": self.ids, "offsets": self.offsets}
        if self.events is None:
            return self._contents("corpus", arrays)
        return self._contents(
            "corpus", arrays | dict(self.events.arrays()), events=self.events.stored()
        )

    def summary(self, context: str | None = "window") -> Summary:
        summary = super().summary(context)
        if self.events is None:
            return summary
        return summary.of_events(self.stats, len(self.events.groups), self.sentences, self.settings)

    def keeping(self, kept: Mask) -> tuple["EncodedCorpus", Integers]:
        """As if only those tokens had been read. Also gives each word's new id, or -1."""
        counts = np.add.reduceat(kept, self.offsets[:-1], dtype=np.int64)
        source = IdArrays(self.ids[kept], np.append(0, counts.cumsum()))
        plain = ReadingSettings(tokenizer="whitespace", min_count=1, threads=self.settings.threads)
        part = _read_source(source, plain)
        old_ids, new_ids = np.array(part.vocabulary.words), np.full(len(self.vocabulary), -1)
        new_ids[old_ids] = np.arange(len(old_ids))
        return part, new_ids

    def sample(self, sentences: Integers) -> "EncodedCorpus":
        """These sentences, in this order, and only the words that they hold. Any may repeat."""
        self.check_file()
        starts, ends = self.offsets[sentences], self.offsets[sentences + 1]
        offsets = np.append(0, (ends - starts).cumsum())
        counts = np.zeros(len(self.vocabulary), np.int64)
        cuts = offsets.searchsorted(np.arange(IDS_AT_A_TIME, offsets[-1], IDS_AT_A_TIME))
        with Spool(np.uint32) as spool:
            for block in np.split(sentences, cuts):
                spool.append(taken := ragged_take(self.offsets, self.ids, block)[0])
                counts += np.bincount(taken, minlength=len(counts))
            ids = spool.array()
        order = np.argsort(-counts, kind="stable")
        new_ids, kept = np.argsort(order).astype(np.uint32), order[: np.count_nonzero(counts)]
        for span in blocks(len(ids), IDS_AT_A_TIME):
            ids[span] = new_ids[ids[span]]
        words = tuple(map(self.vocabulary.words.__getitem__, kept.tolist()))
        vocabulary = Vocabulary(words, counts[kept])
        return EncodedCorpus(vocabulary, self.settings, self.stats, self.files, ids, offsets)

    def check_agrees(self, keywords: Mapping[str, Any]) -> None:
        """With settings of reading that are given along with it."""
        ReadingSettings.from_keywords(keywords)
        self.check_file()
        for name, value in keywords.items():
            used = getattr(self.settings, name)
            is_free = name == "threads" or (name == "segment" and value in (None, bool(used)))
            is_free |= name == "column" and (
                value is None or folded(str(value)) in map(folded, self.stats.columns)
            )
            if not is_free and value != used:
                raise ValueError(
                    f"{setting(name, value)} conflicts with the Corpus, which was read with "
                    f"{setting(name, used)}; leave it out, or make a new Corpus"
                )

    def followed_by(self, other: "EncodedCorpus") -> "EncodedCorpus":
        settings = replace(other.settings, min_count=1, max_vocabulary=None)
        both = chain.from_iterable(blocks_of(each.as_source(), settings) for each in (self, other))
        return encode(count_blocks(both, settings.counting_memory), settings)


class Shard(NamedTuple):
    words: int
    longest_sentence: int
    checksum: int


@dataclass(frozen=True, eq=False, repr=False)
class ShardedCorpus(CorpusInfo):
    """Its ids are on a cluster's workers. This is enough to read them again, and see a change."""

    shards: tuple[Shard, ...]
    unpaired_words: Mask  # shards serve one model, and so one `context`

    @property
    def longest_sentence(self) -> int:
        return max(shard.longest_sentence for shard in self.shards)

    @property
    def checksum(self) -> int:
        return checksum(np.array(self.shards, np.int64), self.vocabulary.counts)

    def unpaired(self, context: str) -> Mask:
        return self.unpaired_words

    def contents(self) -> Contents:
        return self._contents("shards", {"unpaired": self.unpaired_words}, each=self.shards)


def encode(
    scan: Scan, settings: ReadingSettings, known: Vocabulary | None = None, shortest: int = 1
) -> EncodedCorpus:
    """Words that are `known` are kept, however rare. It uses up the scan."""
    kept = choose_words(scan, settings, known)
    words, rare = tuple(scan.words(kept)), RareCounts.left_out(scan, kept)
    info = Vocabulary(words, scan.counts()[kept], rare), settings, ReadingStats.of(scan), ()
    return EncodedCorpus(*info, *scan.renumber(kept, shortest))


def encode_known(scan: Scan, rows: Integers, shortest: int = 1) -> tuple[EncodedCorpus, Integers]:
    """For a model that has chosen its words itself, and has a row, or -1, for each of the scan's.

    Also returns the rows of the corpus's words. The corpus may be empty.
    """
    kept = np.flatnonzero(rows >= 0)
    vocabulary = Vocabulary(tuple(scan.words(kept)), scan.counts()[kept])
    info = vocabulary, ReadingSettings(tokenizer="whitespace"), ReadingStats.of(scan), ()
    return EncodedCorpus(*info, *scan.renumber(kept, shortest)), rows[kept]


def _read_source(
    source: Source, settings: ReadingSettings, known: Vocabulary | None = None
) -> EncodedCorpus:
    files = () if isinstance(source, IdArrays) else fingerprints_of(source.files)
    scan, settings = scan_text(source, settings)
    scan.join_all(settings.phrases)
    return replace(encode(scan, settings, known), files=files)


def corpus_from(
    contents: Contents, encoded: Callable[..., EncodedCorpus] = EncodedCorpus
) -> CorpusInfo:
    """From a file's. The caller blames that for any error."""
    keys, arrays, metadata = contents
    facts = metadata["corpus" if "corpus" in metadata else contents.kind]
    settings = ReadingSettings.from_stored(metadata["settings"], arrays)
    common = (
        Vocabulary.from_stored(keys, arrays),
        settings if facts.get("needs_column") else settings.with_optional_column(),
        ReadingStats.from_stored(facts),
        tuple((str(name), int(size), time) for name, size, time in facts["files"]),
    )
    if contents.kind == "shards":
        shards = tuple(Shard(*map(int, shard)) for shard in facts["each"])
        corpus: CorpusInfo = ShardedCorpus(*common, shards, arrays["unpaired"].copy())
    else:
        events = Events.from_stored(facts["events"], arrays) if "events" in facts else None
        corpus = encoded(*common, arrays["ids"], arrays["offsets"], events)
    if corpus.checksum != facts["checksum"]:
        raise ValueError("its checksum is wrong")
    if isinstance(corpus, EncodedCorpus) and not (
        corpus.vocabulary.total == len(corpus.ids)
        and corpus.ids.max() < len(corpus.vocabulary)
        and spans(corpus.offsets, len(corpus.ids))
        and all((starts < ends).all() for starts, ends in corpus.bounds())
    ):
        raise ValueError("its ids, offsets and counts do not fit together")
    return corpus


def load_corpus(
    path: PathLike, *other_kinds: str, parse: Callable[[Contents], CorpusInfo] = corpus_from
) -> CorpusInfo:
    contents = native.load(path, "corpus", *other_kinds)
    with native.blaming(path):
        corpus = parse(contents)
    if isinstance(corpus, EncodedCorpus):
        warn_if_changed(corpus.files, path)
    return corpus


@dataclass(frozen=True)
class _FromText(ReadingSettings):
    sentences: "Sentences | Corpus"


@dataclass(frozen=True)
class _FromIds(ReadingSettings):
    ids: ArrayLike
    offsets: ArrayLike


@dataclass(frozen=True)
class _FromEvents(EventSettings, ReadingSettings):
    log: Any
    _: KW_ONLY
    min_count: int = option(1, COUNT, "Keep items seen at least this often.")


class Corpus(Picklable):
    """Sentences, tokenised, counted and encoded in one pass. Several models can share one.

    >>> corpus = w2v.Corpus("corpus.txt", min_count=10)
    >>> models = [w2v.SkipGram(corpus, window_size=size).train() for size in (2, 5)]
    """

    _public_name = "w2v:Corpus"
    _encoded: EncodedCorpus

    @signature_from(_FromText)
    def __init__(self, sentences: "Sentences | Corpus", **settings: Any) -> None:
        """`sentences` is a path (text or a table, compressed or not; a folder; or "-" for standard
        input), a data frame or series, or an iterable of `Path`s, of lines, or of token lists.
        """
        self._encoded = read_corpus(sentences, settings)

    @classmethod
    @signature_from(_FromIds)
    def from_ids(cls, /, ids: ArrayLike, offsets: ArrayLike, **settings: Any) -> Self:
        """Sentence s is ids[offsets[s] : offsets[s + 1]]. The ids become integer keys."""
        return cls._of(_read_source(*open_for_reading(open_ids(ids, offsets), settings)))

    @classmethod
    @signature_from(_FromEvents, without=NOT_FOR_EVENTS)
    def from_events(cls, /, log: Any, **settings: Any) -> Self:
        """From a table with a row for each event: a sequence of items for each `group`, by `time`.

        >>> log = w2v.Corpus.from_events("orders.csv", group="user", item="sku", time="date")
        """
        return cls._of(read_events(log, settings))

    def save(self, path: PathLike) -> None:
        """Write the ids, vocabulary and settings, so that the text need not be read again."""
        native.write(path, self._encoded.contents())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open what `save` wrote. The ids of a very large one stay on disk, as a memory map."""
        return cls._of(cast(EncodedCorpus, load_corpus(path)))

    @classmethod
    def _of(cls, encoded: EncodedCorpus) -> Self:
        self = cls.__new__(cls)
        self._encoded = encoded
        return self

    @property
    def summary(self) -> Summary:
        """What was read, and what was dropped."""
        self._encoded.check_file()
        return self._encoded.summary()

    def __len__(self) -> int:
        """The number of sentences that hold a word of the vocabulary."""
        return self._encoded.sentences

    def __repr__(self) -> str:
        return f"<Corpus: {len(self._encoded.ids):,} words in {len(self):,} sentences>"

    def _pickled(self) -> tuple[bytes]:
        return (native.to_bytes(self._encoded.contents()),)

    def _unpickle(self, *state: bytes) -> None:
        self._encoded = cast(EncodedCorpus, corpus_from(native.from_bytes(*state)))


def read_events(source: Any, keywords: Mapping[str, Any]) -> EncodedCorpus:
    """By the settings of events, and those of reading."""
    _FromEvents.check_names(keywords)
    if unused := [name for name in NOT_FOR_EVENTS if name in keywords]:
        raise TypeError(f"{setting(unused[0])} does not apply to a log of events; leave it out")
    if lacking := [name for name in ("group", "item") if keywords.get(name) is None]:
        raise TypeError(
            f"a log of events needs {' and '.join(map(setting, lacking))}, to name columns"
        )
    reading = ReadingSettings.from_keywords(
        {"min_count": 1, "tokenizer": "whitespace", **ReadingSettings.among(keywords)}
    )
    log = read_log(source, EventSettings(**EventSettings.among(keywords)), reading)
    return EncodedCorpus.of_log(log, reading)


def already_encoded(sentences: Sentences | Corpus | EncodedCorpus) -> Sentences | EncodedCorpus:
    """The record behind a Corpus, or in a file that `Corpus.save` wrote; anything else as it is."""
    if isinstance(sentences, Corpus):
        return sentences._encoded  # noqa: SLF001
    if isinstance(sentences, EncodedCorpus):
        return sentences
    is_paths = isinstance(sentences, list) and sentences and isinstance(sentences[0], Path)
    paths: Any = sentences if is_paths else [sentences]
    if not (isinstance(paths[0], str | os.PathLike) and native.kind_of(paths[0])):
        return sentences
    if len(paths) > 1:
        raise ValueError(
            f"{paths[0]} is a w2v file, which cannot be one of several; encode all the text at once"
        )
    return cast(EncodedCorpus, load_corpus(paths[0]))


def read_corpus(
    sentences: Sentences | Corpus | EncodedCorpus, keywords: Mapping[str, Any]
) -> EncodedCorpus:
    """Read `sentences` by these settings of reading, or check an encoded corpus against them."""
    if isinstance(text := already_encoded(sentences), EncodedCorpus):
        text.check_agrees(keywords)
        return text
    return _read_source(*open_for_reading(text, keywords))


def read_more(
    sentences: Sentences | Corpus, reading: ReadingSettings, given: Set[str], known: Vocabulary
) -> EncodedCorpus:
    """For a model that has `known` words and these settings, of which some were just `given`."""
    if not isinstance(text := already_encoded(sentences), EncodedCorpus):
        return _read_source(open_source(text, reading), reading, known)

    text.check_agrees({name: v for name, v in vars(reading).items() if name in {*given, "phrases"}})
    theirs, ours = (each.stored()["tokenizer"] for each in (text.settings, reading))
    if theirs not in (ours, "whitespace"):  # as for lists of tokens, which any model takes
        raise ValueError(
            f"the Corpus was read with {setting('tokenizer', theirs)}, and the model's text with "
            f"{setting('tokenizer', ours)}, so one word could get two spellings; give "
            f"{setting('update')} the text itself, or the Corpus's tokenizer if that is meant"
        )
    if theirs == "unicode" and {text.settings.segment, reading.segment} == {True, False}:
        raise ValueError(
            f"the Corpus was read with {setting('segment', text.settings.segment)}, and the "
            f"model's text was not, so one word could get two spellings; give {setting('update')} "
            "the text itself"
        )
    # Its phrases are joined already. It still tells what was first read, and from where.
    reading = replace(reading, phrases=None, segment=text.settings.segment)
    more = _read_source(text.as_source(), reading, known)
    vocabulary = replace(more.vocabulary, rare=text.vocabulary.rare.plus(more.vocabulary.rare))
    return replace(more, vocabulary=vocabulary, stats=text.stats, files=text.files)
