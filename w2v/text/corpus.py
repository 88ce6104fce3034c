"""Text, read once and kept as ids."""

import os
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from w2v._support.arrays import Ids, Integers, blocks, checksum, read_only, spans
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.room import check_room
from w2v.formats import native
from w2v.formats.mapping import check_unchanged
from w2v.text.blocks import blocks_of
from w2v.text.counting import IDS_AT_A_TIME, Tally, count
from w2v.text.encoding import encode
from w2v.text.joining import join_all
from w2v.text.segmenting import tally_of
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Numbers, Sentences, Source, Text, open_numbers, open_source
from w2v.text.stamps import Stamps, stamps_of, warn_if_changed
from w2v.text.vocabulary import Vocabulary

FIGURES = "tokens_read", "distinct_tokens", "numbers_deleted", "tokens_pruned"


class Corpus:
    """Sentences, tokenised, counted and encoded in one pass. Several models can share one.

    `sentences` is a path (a file, compressed or not, a folder, or "-" for standard input), or an
    iterable of `Path`s, of lines of text, or of token lists. The settings are `tokenizer`,
    `segment`, `delimiter`, `phrases`, `min_count`, `max_vocabulary`, `counting_memory`, `encoding`,
    `errors` and `threads`.
    """

    _tokens_pruned = 0
    _stamps: Stamps = ()

    def __init__(self, sentences: Sentences, **settings: Any) -> None:
        if isinstance(text := already_encoded(sentences), Corpus):
            check_agreement(text, settings)
            vars(self).update(vars(text))
        else:
            self._read(*open_for_reading(text, settings))

    @classmethod
    def from_ids(cls, ids: ArrayLike, offsets: ArrayLike, **settings: Any) -> Self:
        """Sentence s is ids[offsets[s] : offsets[s + 1]]. The ids become integer keys."""
        return cls._of(*open_for_reading(open_numbers(ids, offsets), settings))

    @classmethod
    def _of(
        cls, source: Source, settings: ReadingSettings, known: Vocabulary | None = None
    ) -> Self:
        corpus = object.__new__(cls)
        corpus._read(source, settings, known)
        return corpus

    @classmethod
    def _of_tally(
        cls, tally: Tally, settings: ReadingSettings, known: Vocabulary | None = None
    ) -> Self:
        corpus = object.__new__(cls)
        corpus._encode(tally, settings, known)
        return corpus

    @classmethod
    def _around(cls, vocabulary: Vocabulary, ids: Ids, offsets: Integers) -> Self:
        """One shard of a larger corpus. It can be trained on, and knows nothing of its reading."""
        corpus = object.__new__(cls)
        corpus._vocabulary, corpus._ids, corpus._offsets = vocabulary, ids, offsets
        return corpus

    def _read(
        self, source: Source, settings: ReadingSettings, known: Vocabulary | None = None
    ) -> None:
        if isinstance(source, Text):
            self._stamps = stamps_of(source.files)
        tally, settings = tally_of(source, settings)
        join_all(tally, settings.phrases)
        self._encode(tally, settings, known)

    def _encode(self, tally: Tally, settings: ReadingSettings, known: Vocabulary | None) -> None:
        counts = tally.lexicon.counts()
        self._settings = settings
        self._tokens_read = int(counts.sum()) + tally.tokens_pruned
        self._distinct_tokens = int(np.count_nonzero(counts))
        self._numbers_deleted, self._tokens_pruned = tally.numbers_deleted, tally.tokens_pruned
        self._vocabulary, ids, offsets = encode(tally, settings, known)
        self._ids = read_only(ids)  # (total_words,)
        self._offsets = read_only(offsets)  # (sentences + 1,); no sentence is empty

    def _sifted(self, settings: ReadingSettings, known: Vocabulary) -> "Corpus":
        """With another choice of words. It still tells what was read, and from where."""
        corpus = self._of(
            self._as_source(), replace(settings, segment=self._settings.segment), known
        )
        corpus._vocabulary.rare = self._vocabulary.rare.plus(corpus._vocabulary.rare)
        vars(corpus).update(
            {f"_{name}": getattr(self, f"_{name}") for name in (*FIGURES, "stamps")}
        )
        return corpus

    def _followed_by(self, other: "Corpus") -> "Corpus":
        settings = replace(other._settings, min_count=1, max_vocabulary=None)
        both = chain.from_iterable(blocks_of(each._as_source(), settings) for each in (self, other))
        return Corpus._of_tally(count(both, settings.counting_memory), settings)

    def _check_file(self) -> None:
        """Comes before any reading of the ids, which may be mapped."""
        check_unchanged(self._ids)
        check_unchanged(self._offsets)

    def _as_source(self) -> Numbers:
        self._check_file()
        return Numbers(self._ids, self._offsets, self._vocabulary.words)

    def save(self, path: PathLike) -> None:
        """Write the ids, vocabulary and settings, so that the text need not be read again."""
        self._check_file()
        check_room(path, self._bytes)
        facts = {name: getattr(self, f"_{name}") for name in FIGURES}
        facts |= {"checksum": self._checksum, "files": self._stamps}
        arrays: native.Arrays = {
            **self._vocabulary.arrays(),
            "ids": self._ids,
            "offsets": self._offsets,
            **self._settings._arrays(),
        }
        metadata = {"corpus": facts, "settings": self._settings._stored()}
        native.write(path, native.Contents(Keys.of(self._vocabulary.words), arrays, metadata))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The ids of a very large one stay on disk, as a memory map."""
        keys, arrays, metadata = native.read(path, "corpus")
        corpus = object.__new__(cls)
        with native.blaming(path):
            facts = metadata["corpus"]
            vars(corpus).update({f"_{name}": int(facts[name]) for name in FIGURES})
            corpus._stamps = tuple((str(name), size, time) for name, size, time in facts["files"])
            corpus._settings = ReadingSettings._from_stored(metadata["settings"], arrays)
            corpus._vocabulary = Vocabulary.from_stored(keys, arrays)
            corpus._ids, corpus._offsets = arrays["ids"], arrays["offsets"]
            if corpus._checksum != facts["checksum"]:
                raise ValueError("its checksum is wrong")
            if not corpus._fits_together():
                raise ValueError("its ids, offsets and counts do not fit together")
        warn_if_changed(corpus._stamps, path)
        return corpus

    def _fits_together(self) -> bool:
        return (
            self._vocabulary.is_possible
            and self._vocabulary.total == len(self._ids)
            and self._ids.max() < len(self._vocabulary)
            and spans(self._offsets, len(self._ids))
            and all((starts < ends).all() for starts, ends in self._sentence_bounds())
        )

    @cached_property
    def _checksum(self) -> int:
        keys = Keys.of(self._vocabulary.words).arrays.values()
        return checksum(*keys, self._vocabulary.counts, self._ids, self._offsets)

    @property
    def _bytes(self) -> int:
        """About the size of its file."""
        return self._ids.nbytes + self._offsets.nbytes + self._vocabulary.nbytes

    def _sentence_bounds(self) -> Iterator[tuple[Integers, Integers]]:
        """Starts and ends, a block at a time."""
        for block in blocks(len(self), IDS_AT_A_TIME // 8):
            yield self._offsets[:-1][block], self._offsets[1:][block]

    @cached_property
    def _longest_sentence(self) -> int:
        lengths = (ends - starts for starts, ends in self._sentence_bounds())
        return max((int(block.max()) for block in lengths), default=0)

    def _unpaired(self, context: str) -> NDArray[np.bool_]:
        """(V,) the words that never have a neighbour on the side that `context` names."""
        return np.equal(self._times_unpaired(context), self._vocabulary.counts)

    def _times_unpaired(self, context: str) -> Integers:
        times = np.zeros(len(self._vocabulary), np.int64)
        for starts, ends in self._sentence_bounds():
            places = {"left": starts, "right": ends - 1}.get(context, starts[ends - starts == 1])
            np.add.at(times, self._ids[places], 1)
        return times

    def __len__(self) -> int:
        """The number of sentences that hold a word of the vocabulary."""
        return len(self._offsets) - 1

    def __repr__(self) -> str:
        return f"<Corpus: {len(self._ids):,} words in {len(self):,} sentences>"


def already_encoded(sentences: Sentences | Corpus) -> Sentences | Corpus:
    """The Corpus in a file that `Corpus.save` wrote; anything else as it is."""
    is_paths = isinstance(sentences, list) and sentences and isinstance(sentences[0], Path)
    paths = sentences if isinstance(sentences, list) and is_paths else [sentences]
    if not (isinstance(paths[0], str | os.PathLike) and native.kind_of(paths[0])):
        return sentences
    if len(paths) > 1:
        raise ValueError(
            f"{paths[0]} is a w2v file, which cannot be one of several; encode all the text at once"
        )
    return Corpus.load(paths[0])


def open_for_reading(
    sentences: Sentences | Numbers, keywords: Mapping[str, Any]
) -> tuple[Source, ReadingSettings]:
    """The settings come back as they will apply to this kind of source."""
    settings = ReadingSettings._from_keywords(keywords)
    if isinstance(sentences, Numbers):
        source: Source = sentences
    else:
        source = open_source(sentences, settings.encoding, settings.errors, settings.delimiter)
    if not isinstance(source, Text):
        for name, neutral in ("tokenizer", "whitespace"), ("delimiter", None):
            if keywords.get(name, neutral) != neutral:
                warnings.warn(f"`{name}` is not applied to lists of tokens", stacklevel=3)
        return source, replace(settings, tokenizer="whitespace", segment=False, delimiter=None)

    found_with = settings.phrases is not None and settings.phrases._rules.tokenizer
    if found_with and found_with != (tokenizer := settings._stored()["tokenizer"]):
        warnings.warn(
            f"the phrases were found with `tokenizer={found_with!r}`, and this text is read with "
            f"`tokenizer={tokenizer!r}`, so some may not match; use the same for both",
            stacklevel=3,
        )
    return source, settings


def as_corpus(sentences: Sentences | Corpus, settings: Mapping[str, Any]) -> Corpus:
    """Read `sentences` with the reading settings among `settings`, or check a Corpus by them."""
    reading = ReadingSettings._among(settings)
    if not isinstance(sentences, Corpus):
        return Corpus(sentences, **reading)
    check_agreement(sentences, reading)
    return sentences


def check_agreement(corpus: Corpus, keywords: Mapping[str, Any]) -> None:
    ReadingSettings._from_keywords(keywords)
    corpus._check_file()
    for name, value in keywords.items():
        used = getattr(corpus._settings, name)
        is_free = name == "threads" or (name == "segment" and value in (None, bool(used)))
        if not is_free and value != used:
            raise ValueError(
                f"`{name}={value!r}` conflicts with the Corpus, which was read with "
                f"`{name}={used!r}`; leave it out, or make a new Corpus"
            )
