"""What the user gave as `sentences`, as a reader for each of its files or tables."""

import io
import os
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

from w2v._support.files import PathLike
from w2v._support.frames import cells_of, is_frame, is_instance, is_missing, is_series
from w2v._support.messages import setting, warn
from w2v.text.columns import TextColumn, text_column
from w2v.text.detection import OpenText, Structured, open_file, open_stream
from w2v.text.files import TextFile, list_files
from w2v.text.settings import ReadingSettings
from w2v.text.tables import FrameTable, Records

Reader: TypeAlias = TextFile | OpenText | Structured

_LINES_SAMPLED, _FILES_CHECKED = 10, 100


class Opened(NamedTuple):
    readers: Iterator[Reader]
    files: Sequence[Path] = ()


def readers_of(sentences: Any, settings: ReadingSettings) -> Opened | Iterator[Any]:
    """One for each file or table; or else the sentences themselves.

    The first item decides what kind all the others must be.
    """
    if isinstance(sentences, io.TextIOBase):
        return Opened(in_turn(open_stream, [sentences], settings))
    head, items = peek(_items_of(sentences), 1)
    first = head[0] if head else None
    if isinstance(first, os.PathLike):
        files = list_files(all_of_kind(items, os.PathLike, "a path"))
        if len(files) > 1:
            _check_starts(files[:_FILES_CHECKED], settings)
        return Opened(in_turn(open_file, files, settings), files)
    if is_series(sentences) or is_frame(first):
        frames = items if is_series(sentences) else all_of_kind(items, type(first), "a data frame")
        tables: Iterable[Any] = map(FrameTable, frames)
    elif isinstance(first, Mapping) and settings.column is not False:
        tables = [Records("`sentences`", enumerate(items), "item")]
    else:
        return items
    return Opened(in_turn(text_column, tables, settings))


def in_turn(
    open: Callable[[Any, ReadingSettings], Reader], items: Iterable[Any], settings: ReadingSettings
) -> Iterator[Reader]:
    """A column that we choose is named in a warning, and is then that of the later tables too."""
    told = set()
    for item in items:
        reader = open(item, settings)
        if isinstance(reader, TextColumn) and reader.is_our_choice and reader.name not in told:
            told.add(reader.name)
            settings = settings.with_optional_column(reader.name)
            others = f"{setting('column')} to choose among {reader.table.listing()}"
            if len(reader.table.columns) == 1:
                others = f"{setting('column', False)} if that line is text, and no heading"
            warn(
                f"{reader.table.name} is a table, and its text is taken from the column "
                f"{reader.name!r:.80}; pass {others}"
            )
        yield reader


def chosen_column(readers: Iterable[Reader]) -> str | None:
    """The first that was our choice, once all have been opened."""
    names = [each.name for each in readers if isinstance(each, TextColumn) and each.is_our_choice]
    return names[0] if names else None


def check_not_file_names(lines: list[Any]) -> None:
    first = lines[:_LINES_SAMPLED]
    names = [line for line in first if isinstance(line, str) and os.path.isfile(line)]
    if names and 2 * len(names) >= len(first):
        raise TypeError(
            f"strings in a list are lines of text, but these name files, such as {names[0]!r}; "
            "to read the files, pass pathlib.Path objects"
        )


def check_present(item: object, origin: str) -> None:
    if is_missing(item):
        raise TypeError(
            f"{origin} is {item!r}, which is a missing value; leave those out, or pass the table "
            "or the series that they came from"
        )


def all_of_kind(items: Iterable[Any], kind: type, description: str) -> Iterator[Any]:
    for number, item in enumerate(items):
        if not isinstance(item, kind):
            check_present(item, f"item {number} of `sentences`")
            raise TypeError(
                f"item {number} of `sentences` is {reprlib.repr(item)}, but item 0 is "
                f"{description}; make them all the same kind"
            )
        yield item


def peek(items: Iterable[Any], count: int = _LINES_SAMPLED) -> tuple[list[Any], Iterator[Any]]:
    """Only strings are looked at past the first, since a generator may use one list for all."""
    head = list(islice(rest := iter(items), 1))
    if head and isinstance(head[0], str):
        head += islice(rest, count - 1)
    return head, chain(head, rest)


def _check_starts(files: Iterable[Path], settings: ReadingSettings) -> None:
    """So that a wrong one shows before any is read. A pipe cannot be looked at twice."""
    for path in filter(Path.is_file, files):
        if chosen := chosen_column([open_file(path, settings)]):
            settings = settings.with_optional_column(chosen)


def _items_of(sentences: Any) -> Iterable[Any]:
    """One file or one table becomes a list of one."""
    if isinstance(sentences, str | os.PathLike):
        return [_as_path(sentences)]
    if is_series(sentences) and isinstance(next(cells_of(sentences), None), os.PathLike):
        return list(sentences)
    if is_series(sentences) or is_frame(sentences):
        return [sentences]
    if isinstance(sentences, np.ndarray) and sentences.shape[1:] == (1,):
        # As frame[["text"]].values and scikit-learn's imputers give a column.
        return sentences if sentences.dtype.kind in "iu" else sentences[:, 0]
    if is_instance(sentences, "polars.LazyFrame"):
        return cast(Iterable[Any], sentences.collect_batches())
    # Each of these could be iterated, but would give its names.
    if is_instance(sentences, "networkx.Graph"):
        raise TypeError("`sentences` is a graph, which has no sentences; pass it to w2v.Node2Vec")
    if hasattr(type(sentences), "columns") and hasattr(type(sentences), "dtypes"):
        raise TypeError(
            "`sentences` is a table of a library other than pandas, Polars and Arrow; convert it "
            "to one of theirs, or save it as Parquet"
        )
    if isinstance(sentences, bytes | Mapping) or not isinstance(sentences, Iterable):
        raise TypeError(
            "`sentences` must be a path, or an iterable of paths, lines or token lists, or a "
            f"table, not {reprlib.repr(sentences)}"
        )
    return sentences


def _as_path(name: PathLike) -> Path:
    reads_as_text = isinstance(name, str) and (not name or " " in name or "\n" in name)
    if reads_as_text and not os.path.exists(name):
        raise FileNotFoundError(
            f"{name!r:.200} does not exist. A string is a path; to give text, put it in a list"
        )
    return Path(name)
