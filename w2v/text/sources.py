"""Whatever the user gave as `sentences`, as one of three sources: text, token lists, or ids."""

import os
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import accumulate, chain, islice, starmap
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from w2v._support.arrays import Key, spans
from w2v._support.files import PathLike
from w2v._support.messages import setting, warn
from w2v._support.streams import BLOCK_SIZE
from w2v.text.files import ByteRange, Fingerprints, TextFile, fingerprints_of, list_files
from w2v.text.settings import ReadingSettings

Sentences: TypeAlias = PathLike | Iterable[os.PathLike[str] | str | Iterable[Key]]

_LINES_SAMPLED = 10
_NOT_TOKEN_LISTS = str, bytes, bytearray, Mapping, Set


class Text(NamedTuple):
    parts: Iterator[str | ByteRange]  # strings are cut anywhere; lines end in "\n" or "\r"
    files: Sequence[Path] = ()
    size: int = 0  # in bytes on disk, as far as that is known

    def strings(self) -> Iterator[str]:
        return (part if isinstance(part, str) else part.read() for part in self.parts)


class TokenLists(NamedTuple):
    sentences: Iterator[Iterable[Any]]


class IdArrays(NamedTuple):
    """Sentence s is ids[offsets[s] : offsets[s + 1]]."""

    ids: NDArray[np.integer[Any]]
    offsets: NDArray[np.integer[Any]]
    words: Sequence[Key] | None = None  # what each id stands for, if not for itself


Source: TypeAlias = Text | TokenLists | IdArrays


def open_source(sentences: Sentences, settings: ReadingSettings) -> Source:
    """The first item decides what kind all the others must be."""
    if isinstance(sentences, str | os.PathLike):
        sentences = [_as_path(sentences)]
    if isinstance(sentences, np.ndarray) and sentences.ndim == 2 and sentences.dtype.kind in "iu":
        starts = np.arange(len(sentences) + 1) * sentences.shape[1]
        return open_ids(sentences.reshape(-1), starts)
    if isinstance(sentences, bytes | Mapping) or not isinstance(sentences, Iterable):
        raise TypeError(
            "`sentences` must be a path, or an iterable of paths, lines or token lists, "
            f"not {reprlib.repr(sentences)}"
        )
    rest: Iterator[Any] = iter(sentences)
    head = list(islice(rest, 1))
    if head and isinstance(head[0], str):
        head += islice(rest, _LINES_SAMPLED - 1)
        _check_not_file_names(head)
    items = chain(head, rest)

    if not head or isinstance(head[0], str):
        return Text(_join_lines(_all_of_kind(items, str, "a line of text")))
    if isinstance(head[0], os.PathLike):
        files = list_files(_all_of_kind(items, os.PathLike, "a path"))
        parts = chain.from_iterable(TextFile(path, settings).whole() for path in files)
        return Text(parts, files, sum(size for _, size, _ in fingerprints_of(files)))
    return TokenLists(
        item if type(item) is list else as_tokens(item, f"item {n} of `sentences`")
        for n, item in enumerate(items)
    )


def open_shard(files: Fingerprints, shard: int, shards: int, settings: ReadingSettings) -> Text:
    """One of several runs of the files' text, which are of one size on disk."""
    starts = [0, *accumulate(size for _, size, _ in files)]
    low, high = (starts[-1] * cut // shards for cut in (shard, shard + 1))
    own = [
        (TextFile(Path(path), settings), max(low - start, 0), min(high - start, size))
        for (path, size, _), start in zip(files, starts, strict=False)
        if max(low, start) < min(high, start + size)
    ]
    parts = chain.from_iterable(starmap(TextFile.shard, own))
    return Text(parts, [file.path for file, _, _ in own], high - low)


def open_for_reading(
    sentences: Sentences | IdArrays, keywords: Mapping[str, Any]
) -> tuple[Source, ReadingSettings]:
    """The settings come back as they will apply to this kind of source."""
    settings = ReadingSettings.from_keywords(keywords)
    source = sentences if isinstance(sentences, IdArrays) else open_source(sentences, settings)
    if not isinstance(source, Text):
        for name, neutral in ("tokenizer", "whitespace"), ("delimiter", None):
            if keywords.get(name, neutral) != neutral:
                warn(f"{setting(name)} is not applied to lists of tokens")
        return source, replace(settings, tokenizer="whitespace", segment=False, delimiter=None)

    found_with = settings.phrases is not None and settings.phrases.rules.tokenizer
    if found_with and found_with != (tokenizer := settings.stored()["tokenizer"]):
        warn(
            f"the phrases were found with {setting('tokenizer', found_with)}, and this text is "
            f"read with {setting('tokenizer', tokenizer)}, so some may not match; "
            "use the same for both"
        )
    return source, settings


def open_ids(ids: ArrayLike, offsets: ArrayLike) -> IdArrays:
    source = IdArrays(np.asarray(ids), np.asarray(offsets))
    for name, array in ("ids", source.ids), ("offsets", source.offsets):
        if array.ndim != 1 or (array.dtype.kind not in "iu" and array.size):
            raise TypeError(
                f"`{name}` must be integers in one dimension, not {array.dtype} of shape "
                f"{array.shape}"
            )
    if not spans(source.offsets, len(source.ids)):
        raise ValueError(
            f"`offsets` must rise from 0 to len(ids), which is {len(source.ids):,}, with the start "
            f"of each sentence and then the end, not {np.array2string(source.offsets, threshold=6)}"
        )
    if source.ids.dtype == np.uint64 and source.ids.max(initial=0) >= 2**63:
        raise ValueError(f"the id {source.ids.max()} does not fit in a signed 64-bit integer")
    return source


def as_tokens(tokens: object, origin: str) -> Iterable[Any]:
    if isinstance(tokens, list):
        return tokens
    if isinstance(tokens, np.ndarray) and tokens.ndim == 1:
        return list(tokens.tolist())
    if isinstance(tokens, Iterable) and not isinstance(tokens, _NOT_TOKEN_LISTS):
        return tokens
    hint = "; decode bytes, or open the file as text" if isinstance(tokens, bytes) else ""
    raise TypeError(f"{origin} is {reprlib.repr(tokens)}, where a list of tokens is expected{hint}")


def _check_not_file_names(lines: list[Any]) -> None:
    names = [line for line in lines if isinstance(line, str) and os.path.isfile(line)]
    if 2 * len(names) >= len(lines):
        raise TypeError(
            f"strings in a list are lines of text, but these name files, such as {names[0]!r}; "
            "to read the files, pass pathlib.Path objects"
        )


def _as_path(name: PathLike) -> Path:
    reads_as_text = isinstance(name, str) and (not name or " " in name or "\n" in name)
    if reads_as_text and not os.path.exists(name):
        raise FileNotFoundError(
            f"{name!r:.200} does not exist. A string is a path; to give text, put it in a list"
        )
    return Path(name)


def _all_of_kind(items: Iterable[Any], kind: type, description: str) -> Iterator[Any]:
    for number, item in enumerate(items):
        if not isinstance(item, kind):
            raise TypeError(
                f"item {number} of `sentences` is {reprlib.repr(item)}, but item 0 is "
                f"{description}; make them all the same kind"
            )
        yield item


def _join_lines(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        for start in range(0, len(line), BLOCK_SIZE):
            yield line[start : start + BLOCK_SIZE]
        yield "\n"
