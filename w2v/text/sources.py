"""Whatever the user gave as `sentences`, as one of two streams: text, or lists of tokens."""

import itertools
import os
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from w2v._support.arrays import Key, spans
from w2v._support.decoding import all_lines, read_text
from w2v._support.files import PathLike, check_readable
from w2v._support.packing import BLOCK_SIZE, STANDARD_INPUT
from w2v._support.seeking import PART_SIZE, Part, is_seekable, parts_of

Sentences: TypeAlias = PathLike | Iterable[os.PathLike[str] | str | Iterable[Key]]

_LINES_SAMPLED = 10
_NOT_TOKEN_LISTS = str, bytes, bytearray, Mapping, Set
_ADVICE = (
    "pass the file's encoding, such as `encoding='cp1252'` or `encoding='utf-16'`, "
    "or `errors='replace'` to read past such bytes"
)


class Text(NamedTuple):
    pieces: Iterator[str]  # cut anywhere, even inside a word; lines end in "\n" or "\r"
    files: Sequence[Path] = ()
    size: int = 0  # in bytes on disk, if it is not whole files
    in_parts: Iterator[str | Part] | None = None  # the same, with large plain files left unread


class TokenLists(NamedTuple):
    sentences: Iterator[Iterable[Any]]


class Numbers(NamedTuple):
    """Sentence s is ids[offsets[s] : offsets[s + 1]]."""

    ids: NDArray[np.integer[Any]]
    offsets: NDArray[np.integer[Any]]
    words: Sequence[Key] | None = None  # what each id stands for, if not for itself


Source: TypeAlias = Text | TokenLists | Numbers


def open_source(
    sentences: Sentences, encoding: str, errors: str, delimiter: str | None = None
) -> Source:
    """The first item decides what kind all the others must be."""
    if isinstance(sentences, str | os.PathLike):
        sentences = [_as_path(sentences)]
    if isinstance(sentences, np.ndarray) and sentences.ndim == 2 and sentences.dtype.kind in "iu":
        starts = np.arange(len(sentences) + 1) * sentences.shape[1]
        return open_numbers(sentences.reshape(-1), starts)
    if isinstance(sentences, bytes | Mapping) or not isinstance(sentences, Iterable):
        raise TypeError(
            "`sentences` must be a path, or an iterable of paths, lines or token lists, "
            f"not {reprlib.repr(sentences)}"
        )
    rest: Iterator[Any] = iter(sentences)
    head = list(itertools.islice(rest, 1))
    if head and isinstance(head[0], str):
        head += itertools.islice(rest, _LINES_SAMPLED - 1)
        _check_not_file_names(head)
    items = itertools.chain(head, rest)

    if not head or isinstance(head[0], str):
        return Text(_join_lines(_all_of_kind(items, str, "a line of text")))
    if isinstance(head[0], os.PathLike):
        files = list_files(_all_of_kind(items, os.PathLike, "a path"))
        return _open_files(files, encoding, errors, delimiter)
    return TokenLists(
        item if type(item) is list else as_tokens(item, f"item {n} of `sentences`")
        for n, item in enumerate(items)
    )


def open_numbers(ids: ArrayLike, offsets: ArrayLike) -> Numbers:
    source = Numbers(np.asarray(ids), np.asarray(offsets))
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


def list_files(paths: Iterable[PathLike]) -> list[Path]:
    """The files to read, with folders opened. Every one is checked before any is read."""
    files = []
    for path in map(Path, paths):
        found = list(_walk(path, set())) if os.path.isdir(path) else [path]
        if not found:
            raise FileNotFoundError(f"the folder {path} holds no files, hidden ones aside")
        files += found
    for path in files:
        if path != STANDARD_INPUT:
            check_readable(path)
    return files


def _open_files(files: list[Path], encoding: str, errors: str, delimiter: str | None) -> Text:
    def in_parts() -> Iterator[str | Part]:
        for path in files:
            whole = partial(read_files, [path], encoding, errors, delimiter)
            is_large = path != STANDARD_INPUT and path.is_file() and path.stat().st_size > PART_SIZE
            if is_large and is_seekable(path, encoding):
                yield from parts_of(path, encoding, errors, whole)
                yield "\n"
            else:
                yield from whole()

    return Text(read_files(files, encoding, errors, delimiter), files, in_parts=in_parts())


def read_files(
    files: list[Path], encoding: str, errors: str, delimiter: str | None
) -> Iterator[str]:
    for path in files:
        yield from read_text(path, encoding, errors, _ADVICE, delimiter)
        yield "\n"


def lines_in(files: Iterable[Path], encoding: str, errors: str) -> list[str]:
    return [line for path in files for line in all_lines(path, encoding, errors, _ADVICE)]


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


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in visited:  # a link back up, or a second link to one folder
        return
    visited.add(real)
    for path in sorted(folder.iterdir()):
        if not path.name.startswith("."):
            yield from _walk(path, visited) if path.is_dir() else [path]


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
