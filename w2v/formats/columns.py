"""Vectors as the columns of a table, which is a Parquet file or a data frame."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Floats
from w2v._support.files import PathLike
from w2v._support.frames import is_missing
from w2v._support.keys import Keys
from w2v.formats.native import Contents
from w2v.formats.parquet import SIGNATURE, column_of, open_parquet, write_parquet
from w2v.formats.stream import Stream

_KEY_NAMES = "key", "word", "token", "term", "id"  # the best first
_COUNT_NAMES = "count", "counts", "freq", "frequency"
_VECTOR_NAMES = "vector", "embedding"
_PANDAS_INDEX = "__index_level_0__"  # as Parquet has one with no name


class Column(NamedTuple):
    name: str
    cells: NDArray[Any]

    @property
    def kind(self) -> str:
        """NumPy's "f" or "i"; "U" for strings, "v" for vectors, or else anything."""
        first = next((cell for cell in self.cells if cell is not None), "")
        if self.cells.ndim == 2 or isinstance(first, list | tuple | np.ndarray):
            return "v" if np.asarray(first).dtype.kind in "fiu" else "O"
        return np.asarray(first).dtype.kind.replace("u", "i")


def recognises(stream: Stream) -> bool:
    return stream.data.startswith(SIGNATURE)


def read(stream: Stream, limit: int | None, encoding: str) -> Contents:
    with open_parquet(stream.path) as file:
        columns = list(map(Column, file.columns, file.arrays(limit)))
    index = next((column for column in columns if column.name == _PANDAS_INDEX), None)
    columns = [column for column in columns if column is not index]
    return contents_of(stream.name, columns, index and Column("", index.cells), None)


def write(path: PathLike, contents: Contents) -> None:
    if not len(contents.keys):
        raise ValueError("the parquet format needs at least one row")
    columns = {"key": column_of(contents.keys.all), "vector": contents.arrays["vectors"]}
    counts = contents.arrays.get("counts")
    write_parquet(path, columns if counts is None else columns | {"count": counts})


def wrote(path: Path, start: bytes) -> bool:
    return names_in(path, start)[1:] in (["vector"], ["vector", "count"])


def names_in(path: Path, start: bytes) -> list[str]:
    """Of the columns of a file that starts so; none if it is not Parquet."""
    with suppress(OSError):
        if start.startswith(SIGNATURE):
            with open_parquet(path) as file:
                return file.columns
    return []


def contents_of(
    table: str, columns: Sequence[Column], index: Column | None, key: str | None
) -> Contents:
    """`table` is its name, for errors. `key` names the keys' column, if that is known."""
    shown = [f"{column.name!r:.60}" for column in columns[:10]]
    listing = ", ".join(shown + ["..."] * (len(columns) > len(shown)))
    if (keys := _keys_among(columns, index, key)) is None:
        problem = f"named {key!r:.60}" if key else "that is clearly the keys"
        raise ValueError(
            f"{table} has no column {problem}; it has {listing}. Call that one 'key', or pass "
            "its name to Vectors.from_frame as `key`"
        )
    others = [column for column in columns if column is not keys]
    if not (values := _values_among(others)):
        raise ValueError(
            f"{table} has no columns that are clearly the vectors; it has {listing}. Keep the keys "
            "and one column of lists, or a column of floats for each dimension"
        )
    cells = keys.cells.tolist()
    if missing := [row for row, cell in enumerate(cells) if is_missing(cell)]:
        raise ValueError(f"{table}, row {missing[0] + 1:,}: the key is missing; drop that row")
    arrays: dict[str, NDArray[Any]] = {"vectors": _matrix(table, values)}
    for counts in _named(others, _COUNT_NAMES)[:1]:
        if counts.kind == "i" and counts.cells.dtype != object:
            arrays["counts"] = np.array(counts.cells, np.int64)
    try:
        packed = Keys.of(cells)
    except TypeError as error:
        raise TypeError(f"{table}, column {keys.name!r:.60}: {error}") from error
    if twice := packed.repeated:
        raise ValueError(f"{table} has the key {twice[0]!r:.60} more than once; drop the others")
    if not (finite := np.isfinite(arrays["vectors"]).all(axis=1)).all():
        raise ValueError(
            f"{table}: the vector of {cells[finite.argmin()]!r:.60} holds NaN or infinity, or has "
            "a value missing; drop that row"
        )
    return Contents(packed, arrays, {})


def _named(columns: Sequence[Column], names: Sequence[str]) -> list[Column]:
    return [each for name in names for each in columns if each.name.casefold() == name.casefold()]


def _keys_among(columns: Sequence[Column], index: Column | None, key: str | None) -> Column | None:
    if key is not None:
        exact = [column for column in columns if column.name == key]
        return next(iter(exact or _named([*columns, *filter(None, [index])], [key])), None)
    if index and (index.name or index.kind != "i"):
        return index
    strings, integers = ([each for each in columns if each.kind == kind] for kind in "Ui")
    integers = [each for each in integers if each.name.casefold() not in _COUNT_NAMES]
    found = _named(columns, _KEY_NAMES)[:1] or strings or (integers if len(integers) == 1 else [])
    return found[0] if len(found) == 1 else None if found else index


def _values_among(columns: Sequence[Column]) -> list[Column]:
    """Where most columns are numbered, as d0, d1, ..., any other is something else."""
    if lists := [column for column in columns if column.kind == "v"]:
        return lists if len(lists) == 1 else _named(lists, _VECTOR_NAMES)[:1]
    numbers = [c for c in columns if c.kind in "fi" and c.name.casefold() not in _COUNT_NAMES]
    stems = [(c.name.rstrip("0123456789"), c) for c in numbers if c.name[-1:].isdigit()]
    for commonest, times in Counter(stem for stem, _ in stems).most_common(1):
        if 2 * times > len(numbers):
            return [column for stem, column in stems if stem == commonest]
    # With any text beside them, numbers that have names are likelier prices than a vector.
    are_alike = len({c.kind for c in columns if c.name.casefold() not in _COUNT_NAMES}) == 1
    return numbers if are_alike else []


def _matrix(table: str, values: Sequence[Column]) -> Floats:
    [first, *_] = values
    if first.kind == "v" and first.cells.ndim == 1:
        for row, cell in enumerate(first.cells, 1):
            if np.ndim(cell) != 1 or len(cell) != len(first.cells[0]) or np.ma.is_masked(cell):
                raise ValueError(
                    f"{table}, row {row:,}: the vector is missing, or is not as long as the first; "
                    "drop that row"
                )
    with np.errstate(over="ignore"):  # infinity is refused later, by its key
        if first.kind == "v":
            return np.array(list(first.cells), np.float32)
        return np.column_stack([column.cells.astype(np.float32) for column in values])
