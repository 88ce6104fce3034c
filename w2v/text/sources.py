"""Whatever the user gave as `sentences`, as one of three sources: text, token lists, or ids."""

import os
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, dropwhile, islice, starmap
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from w2v._support.arrays import Key, spans
from w2v._support.files import PathLike
from w2v._support.frames import cells_of, is_series
from w2v._support.messages import setting, warn
from w2v._support.streams import BLOCK_SIZE
from w2v.text.columns import NOT_TOKEN_LISTS, Cells, Tally
from w2v.text.detection import OpenText, open_file
from w2v.text.files import ByteRange, Fingerprints, TextFile, fingerprints_of, share_of
from w2v.text.readers import (
    Opened,
    Reader,
    all_of_kind,
    check_not_file_names,
    check_present,
    chosen_column,
    peek,
    readers_of,
)
from w2v.text.settings import ReadingSettings

Sentences: TypeAlias = PathLike | Iterable[os.PathLike[str] | str | Iterable[Key]]


@dataclass(frozen=True)
class Text:
    parts: Iterator[str | ByteRange]  # strings are cut anywhere; lines end in "\n" or "\r"
    files: Sequence[Path] = ()
    size: int = 0  # in bytes on disk, as far as that is known
    tally: Tally = field(default_factory=Tally)
    column: str | None = None  # that was chosen for it

    def strings(self) -> Iterator[str]:
        return (part if isinstance(part, str) else part.read() for part in self.parts)


@dataclass(frozen=True)
class TokenLists:
    sentences: Iterator[Iterable[Any]]
    files: Sequence[Path] = ()
    tally: Tally = field(default_factory=Tally)
    column: str | None = None


class IdArrays(NamedTuple):
    """Sentence s is ids[offsets[s] : offsets[s + 1]]."""

    ids: NDArray[np.integer[Any]]
    offsets: NDArray[np.integer[Any]]
    words: Sequence[Key] | None = None  # what each id stands for, if not for itself


Source: TypeAlias = Text | TokenLists | IdArrays


def open_source(sentences: Sentences, settings: ReadingSettings) -> Source:
    if isinstance(sentences, np.ndarray) and sentences.ndim == 2 and sentences.dtype.kind in "iu":
        starts = np.arange(len(sentences) + 1) * sentences.shape[1]
        return open_ids(sentences.reshape(-1), starts)
    if is_series(sentences):
        check_not_file_names(list(islice(cells_of(sentences), 10)))
    if isinstance(found := readers_of(sentences, settings), Opened):
        first, readers = peek(found.readers)
        size = sum(size for _, size, _ in fingerprints_of(found.files))
        source = _source_of(chain.from_iterable(map(_parts_of, readers)), found.files, size)
        return replace(source, column=chosen_column(first))
    head, items = peek(found)
    if head and settings.needs_column:
        raise TypeError(
            f"{setting('column')} is for a table, and item 0 of `sentences` is "
            f"{reprlib.repr(head[0])}; leave it out, or give files as pathlib.Path objects"
        )
    if not head or isinstance(head[0], str):
        check_not_file_names(head)
        return Text(_join_lines(all_of_kind(items, str, "a line of text")))
    return TokenLists(
        item if type(item) is list else as_tokens(item, f"item {n} of `sentences`")
        for n, item in enumerate(items)
    )


def open_shard(
    files: Fingerprints, shard: int, shards: int, settings: ReadingSettings
) -> Text | TokenLists:
    """One of several runs of the files' text, which are of one size on disk."""

    def parts(path: Path, start: int, stop: int, size: int) -> Iterator[str | ByteRange | Cells]:
        if isinstance(file := open_file(path, settings), TextFile):
            return file.shard(start, stop)
        return share_of(lambda: _parts_of(open_file(path, settings)), start, stop, size)

    starts = [0, *accumulate(size for _, size, _ in files)]
    low, high = (starts[-1] * cut // shards for cut in (shard, shard + 1))
    own = [
        (Path(path), max(low - start, 0), min(high - start, size), size)
        for (path, size, _), start in zip(files, starts, strict=False)
        if max(low, start) < min(high, start + size)
    ]
    return _source_of(chain.from_iterable(starmap(parts, own)), [f[0] for f in own], high - low)


def open_for_reading(
    sentences: Sentences | IdArrays, keywords: Mapping[str, Any]
) -> tuple[Source, ReadingSettings]:
    """The settings come back as they will apply to this kind of source."""
    settings = ReadingSettings.from_keywords(keywords)
    source = sentences if isinstance(sentences, IdArrays) else open_source(sentences, settings)
    if isinstance(source, Text | TokenLists) and settings.column is None:
        settings = settings.with_optional_column(source.column)
    return source, as_applied(settings, isinstance(source, Text), keywords)


def as_applied(
    settings: ReadingSettings, is_text: bool, given: Mapping[str, Any]
) -> ReadingSettings:
    """To text, or else to tokens. A setting that was `given` and has no effect gets a warning."""
    if not is_text:
        for name, neutral in ("tokenizer", "whitespace"), ("delimiter", None):
            if given.get(name, neutral) != neutral:
                warn(f"{setting(name)} is not applied to lists of tokens")
        return replace(settings, tokenizer="whitespace", segment=False, delimiter=None)
    found_with = settings.phrases is not None and settings.phrases.rules.tokenizer
    if found_with and found_with != (tokenizer := settings.stored()["tokenizer"]):
        warn(
            f"the phrases were found with {setting('tokenizer', found_with)}, and this text is "
            f"read with {setting('tokenizer', tokenizer)}, so some may not match; "
            "use the same for both"
        )
    return settings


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
    if isinstance(tokens, Iterable) and not isinstance(tokens, NOT_TOKEN_LISTS):
        return tokens
    check_present(tokens, origin)
    hint = "; decode bytes, or open the file as text" if isinstance(tokens, bytes) else ""
    raise TypeError(f"{origin} is {reprlib.repr(tokens)}, where a list of tokens is expected{hint}")


def _parts_of(reader: Reader) -> Iterator[str | ByteRange | Cells]:
    if isinstance(reader, OpenText):
        [start], texts = peek(reader.texts, 1)
        check_not_file_names(start.split("\n"))
        return texts
    return reader.whole() if isinstance(reader, TextFile) else reader.batches()


def _source_of(
    parts: Iterator[str | ByteRange | Cells], files: Sequence[Path], size: int
) -> Text | TokenLists:
    """The first cell that is not missing decides which."""
    tally = Tally()

    def counted() -> Iterator[Any]:
        for part in parts:
            if isinstance(part, Cells):
                tally.add(part.tally)
            yield part

    def of_kind(kind: type) -> Iterator[Any]:
        for part in chain(head, rest):
            if _kind_of(part) not in (kind, None):
                where = part.origin if isinstance(part, Cells) else "a file of plain text"
                raise TypeError(
                    f"{where} differs from those before it, since one has text and the other lists "
                    "of tokens; make them all the same kind"
                )
            yield part

    head = list(islice(dropwhile(lambda part: not _kind_of(part), rest := counted()), 1))
    if head and _kind_of(head[0]) is list:
        batches = (part for part in of_kind(list) if isinstance(part, Cells))
        return TokenLists((cell for batch in batches for cell in batch.cells if cell), files, tally)
    texts = (
        _join_lines(["\n".join(p.cells)]) if isinstance(p, Cells) else [p] for p in of_kind(str)
    )
    return Text(chain.from_iterable(texts), files, 0 if tally.columns else size, tally)


def _kind_of(part: str | ByteRange | Cells) -> type | None:
    """None for a part that has nothing in it, such as an empty file among tables."""
    if isinstance(part, Cells):
        return part.kind
    return None if part in ("", "\n") else str


def _join_lines(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        for start in range(0, len(line), BLOCK_SIZE):
            yield line[start : start + BLOCK_SIZE]
        yield "\n"
