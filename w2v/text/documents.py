"""Any source as a list with one item for each row or line, an empty or a missing one too."""

import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from w2v._support.files import check_readable
from w2v._support.frames import is_frame, is_missing, is_series
from w2v._support.messages import setting
from w2v._support.streams import lines_of
from w2v.text.columns import Tally, TextColumn
from w2v.text.detection import OpenText, WikiText, open_file
from w2v.text.files import TextFile
from w2v.text.ids import as_id
from w2v.text.readers import Opened, Reader, chosen_column, in_turn, readers_of
from w2v.text.settings import ReadingSettings

_ID = r"(?i:(.*[ _])?id)|.*[a-z]I[dD]"  # id, review_id or reviewId


@dataclass(frozen=True, kw_only=True)
class Utf8Settings(ReadingSettings):
    """For callers that offer no `encoding`."""

    @property
    def decoding_advice(self) -> str:
        return "save the file as UTF-8"


class Documents(NamedTuple):
    texts: list[Any]  # strings, or lists of tokens
    column: str | None = None  # that was chosen for them

    def present(self) -> Iterator[Any]:
        """Without the missing ones, which are strings even among lists of tokens."""
        return (text for text in self.texts if not isinstance(text, str) or text)


class Labelled(NamedTuple):
    texts: list[Any]
    id_name: str  # that of a column, or else "line" or "row"
    ids: Sequence[int | str | None]


class DocumentReader:
    """Gives the texts once, and meanwhile learns the rest."""

    def __init__(
        self,
        sentences: Any,
        settings: ReadingSettings,
        id_column: str | None = None,
        per_file: bool = False,
        id_setting: str = "ids",
    ) -> None:
        """Refuses an array or a mapping that would be iterated as something else than its texts."""
        is_array = isinstance(sentences, np.ndarray)
        has_rows = is_array and (sentences.dtype.kind in "iu" or sentences.shape[1:] == (1,))
        is_grid = getattr(sentences, "ndim", 1) > 1 and not (is_frame(sentences) or has_rows)
        if is_grid or isinstance(sentences, bytes | Mapping):
            raise _not_a_list(sentences)
        if per_file and id_column is not None:
            raise TypeError(f"with {setting('per_file')}, no column can be named; leave one out")
        opened = readers_of(sentences, replace(settings, column=False) if per_file else settings)
        self.files = opened.files if isinstance(opened, Opened) else ()
        if per_file and not self.files:
            raise TypeError(f"{setting('per_file')} needs a folder, or a list of pathlib.Path")
        self.is_list = not isinstance(opened, Opened)
        if self.is_list and id_column is not None:
            raise no_table(id_setting, id_column)
        self._opened, self._id_column, self._per_file = opened, id_column, per_file
        self._id_setting = id_setting
        self.ids: list[Any] = list(map(str, self.files)) if per_file else []  # or the column's
        self.column: str | None = None  # that was chosen for the texts
        self.tally, self.files_read = Tally(), 0

    def __iter__(self) -> Iterator[Any]:
        if not isinstance(self._opened, Opened):
            yield from ("" if is_missing(item) else item for item in self._opened)
            return
        for reader in self._opened.readers:
            self.column = self.column or chosen_column([reader])
            if isinstance(reader, TextColumn):
                yield from self._cells(reader)
            elif self._id_column is not None:
                raise no_table(self._id_setting, self._id_column)
            elif self._per_file:
                yield "\n".join(_texts_of(reader))
            else:
                yield from _texts_of(reader)
            self.files_read += 1

    def labelled(self) -> Labelled:
        """Without ids, they count from 0."""
        texts, name = list(self), self._id_column
        if name is None and not self._per_file:
            return Labelled(texts, "id", range(len(texts)))
        return Labelled(texts, _name_for_ids(name), list(map(as_id, self.ids)))

    def _cells(self, column: TextColumn) -> Iterator[Any]:
        table, name, rows = column.table, self._id_column, 0
        for number, cell, *id in table.rows(column.place, *[table.place_of(name)] if name else []):
            self.ids += id
            rows += 1
            yield column.converted(number, cell)
        self.tally.add(Tally(rows, 0, table.lines_left_out, (column.name,)))


def read_documents(sentences: Any, settings: ReadingSettings) -> Documents:
    reader = DocumentReader(sentences, settings)
    return Documents(list(reader), reader.column)


def documents_in(sentences: Any, settings: ReadingSettings) -> Documents:
    """For a transformer, which may be fitted on a table and then given a list.

    A string is far likelier a mistake than a path, unless there is a `column`.
    """
    if isinstance(sentences, str) and not settings.needs_column:
        raise _not_a_list(sentences)
    if is_series(sentences):  # whose name is no matter
        settings = replace(settings, column=None)
    return read_documents(sentences, settings)


def read_with_ids(path: Path, settings: ReadingSettings, id_column: str | None) -> Labelled:
    """The ids are by default a column called id, a first one such as review_id, or from 1."""
    check_readable(path)
    [reader] = in_turn(open_file, [path], settings)
    if isinstance(reader, TextColumn):
        table, first = reader.table, reader.table.columns[0]
        usual = [name for name in table.columns if name.casefold() == "id"]
        usual += [first] * bool(re.fullmatch(_ID, first) and reader.place)
        if id_column is not None or usual:
            place = table.place_of(usual[0] if id_column is None else id_column)
            rows = list(table.rows(reader.place, place))
            texts = [reader.converted(number, cell) for number, cell, _ in rows]
            ids = [id if id is None or type(id) is int else str(id) for _, _, id in rows]
            return Labelled(texts, _name_for_ids(table.columns[place]), ids)
    elif id_column is not None:
        raise ValueError(f"{path} is not a table, so it has no column {id_column!r:.80}")
    texts = list(_texts_of(reader))
    unit = "row" if isinstance(reader, TextColumn) else "line"
    return Labelled(texts, unit, range(1, len(texts) + 1))


def _name_for_ids(column: str | None) -> str:
    return column if column and column != "vector" else "id"


def no_table(name: str, column: object) -> ValueError:
    return ValueError(f"{setting(name, column)} names a column, and the texts are in no table")


def _not_a_list(sentences: object) -> TypeError:
    return TypeError(
        "the texts must be a list, or one column, of strings or of token lists, "
        f"not {reprlib.repr(sentences)}"
    )


def _texts_of(reader: Reader) -> Iterable[Any]:
    if isinstance(reader, TextFile):
        return lines_of(replace(reader, settings=replace(reader.settings, delimiter=None)).read())
    if isinstance(reader, OpenText):
        return lines_of(reader.texts)
    if isinstance(reader, WikiText):
        return lines_of(f"{text}\n" for batch in reader.batches() for text in batch.cells)
    return starmap(reader.converted, reader.table.rows(reader.place))
