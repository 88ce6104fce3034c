"""Parquet, by DuckDB. Its SQL names columns by their place, and never holds a user's text."""

import glob
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from w2v._support.files import PathLike, display_name, whole_file
from w2v._support.streams import is_plain_file, read_bytes

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SIGNATURE = b"PAR1\x15"  # and the first byte of a page, since a text may start with the gene PAR1

_ROWS_AT_A_TIME = 256
_CONFIGURATION: dict[str, Any] = {
    "autoinstall_known_extensions": False,  # which would be fetched from a network
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",  # or else it is in the working folder
    # A file is read once, in order, so these would only take memory.
    "threads": 1,
    "enable_external_file_cache": False,
}
_NOT_SAMPLED = "blob", "struct", "map", "time"
# For a time zone DuckDB needs pytz or tzdata, or has no array, so these become plain times in UTC.
_ZONED = {
    "TIMESTAMP WITH TIME ZONE": "make_timestamp(epoch_us({}))",
    "TIMESTAMPTZ_NS": "make_timestamp(epoch_us({}::TIMESTAMPTZ))",
    "TIME WITH TIME ZONE": "{}::TIME",
}
_PANDAS_METADATA = (
    "SELECT value, num_rows FROM parquet_kv_metadata($1), parquet_file_metadata($1) "
    "WHERE key = 'pandas'"
)


class ParquetFile:
    def __init__(self, connection: "DuckDBPyConnection", path: str) -> None:
        self._connection = connection
        # DuckDB would take a path for a pattern, and its folders for columns.
        pattern = glob.escape(path)
        # A relation renames columns that differ only in letter case, and trusts names to be UTF-8.
        schema = connection.execute("SELECT name, num_children FROM parquet_schema(?)", [pattern])
        self.columns = list(_outermost(schema.fetchall()[1:]))
        relation = connection.read_parquet(pattern, hive_partitioning=False)
        relation.create_view("file")
        self._types: list[str] = [each.id for each in relation.types]
        self._sql = [f"#{place + 1:d}" for place in range(len(self.columns))]
        for place, kind in enumerate(map(str, relation.types)):
            if kind in _ZONED:
                self._sql[place] = _ZONED[kind].format(self._sql[place])
            elif any(zoned in kind for zoned in _ZONED):  # nested, and so no text, id or vector
                self._sql[place] = f"struct_pack(cell := {self._sql[place]}::VARCHAR)"
                self._types[place] = "struct"
        for name, ids in _named_ranges(connection.execute(_PANDAS_METADATA, [pattern]).fetchall()):
            if name not in self.columns:
                self.columns.append(name)
                self._types.append("bigint")
                self._sql.append(f"({ids.start:d}) + ({ids.step:d}) * (row_number() OVER () - 1)")

    def rows(self, places: Sequence[int], limit: int | None = None) -> Iterator[tuple[Any, ...]]:
        self._select(places, limit)
        while rows := self._connection.fetchmany(_ROWS_AT_A_TIME):
            yield from rows

    def arrays(self, limit: int | None) -> list[NDArray[Any]]:
        """Of every column. A list is an array inside one, and a missing cell is None."""
        found = self._select(range(len(self.columns)), limit).fetchnumpy().values()
        return [_unmasked(np.ma.asarray(array)) for array in found]

    def sample(self, limit: int) -> list[list[Any]]:
        """The first cells of each column, but none of those that would be large or slow."""
        places = [n for n, kind in enumerate(self._types) if not kind.startswith(_NOT_SAMPLED)]
        rows = list(self.rows(places, limit)) if places else []
        found = dict(zip(places, map(list, zip(*rows, strict=True)), strict=False))
        return [found.get(place, []) for place in range(len(self.columns))]

    def _select(self, places: Sequence[int], limit: int | None) -> "DuckDBPyConnection":
        columns = ", ".join(f"{self._sql[place]} AS c{place:d}" for place in places)
        ending = "" if limit is None else f" LIMIT {limit:d}"
        return self._connection.execute(f"SELECT {columns} FROM file{ending}")


@contextmanager
def open_parquet(path: Path) -> Iterator[ParquetFile]:
    """It is read from its end, so one that is compressed as a whole is first unpacked."""
    name = display_name(path)
    if not path.is_file():
        raise ValueError(f"{name} is Parquet, which cannot be read from a pipe; name the file")
    with ExitStack() as stack:
        if not is_plain_file(path):
            packed, path = path, Path(stack.enter_context(tempfile.TemporaryDirectory()), "whole")
            with path.open("wb") as unpacked:
                unpacked.writelines(read_bytes(packed))
        fault = f"cannot read {name} as Parquet; is it damaged or cut short?"
        plain = stack.enter_context(_plain_name(path))
        yield ParquetFile(stack.enter_context(connected(fault)), plain)


def write_parquet(path: PathLike, columns: Mapping[str, NDArray[Any]]) -> None:
    """A matrix becomes a column of lists. Strings are objects, as `column_of` makes them."""
    from duckdb import ColumnExpression, FunctionExpression

    flat: dict[str, NDArray[Any]] = {}
    expressions = []
    for name, array in columns.items():
        parts = {f"c{len(flat) + n}": part for n, part in enumerate(np.atleast_2d(array.T))}
        flat |= parts
        cells = list(map(ColumnExpression, parts))
        whole = FunctionExpression("list_value", *cells) if array.ndim > 1 else cells[0]
        expressions.append((whole.cast("VARCHAR") if array.dtype == object else whole).alias(name))
    with (
        whole_file(path) as draft,
        _plain_name(draft) as plain,
        connected("Parquet's writer failed.") as connection,
    ):
        table = connection.register("results", flat).table("results").select(*expressions)
        table.write_parquet(plain, use_tmp_file=False)


def column_of(keys: Sequence[object]) -> NDArray[Any]:
    """Integers, if all are, and otherwise strings. None is a missing cell."""
    if keys and all(type(key) is int and -(2**63) <= key < 2**63 for key in keys):
        return np.array(keys, np.int64)
    texts = [None if key is None else str(key) for key in keys]
    for text in filter(None, texts):
        if not text.isascii() and text.encode(errors="replace").decode() != text:
            raise ValueError(f"Parquet cannot hold {text!r:.200}, which is not valid Unicode")
    return np.array(texts, object)


def _outermost(schema: list[tuple[str, int | None]]) -> Iterator[str]:
    """A column is followed by its children, and those by theirs."""
    nested = 0
    for name, children in schema:
        if not nested:
            yield name
        nested = max(nested - 1, 0) + (children or 0)


def _named_ranges(metadata: list[tuple[bytes, int]]) -> Iterator[tuple[str, range]]:
    """pandas writes an index of evenly spaced integers as a range, with no column."""
    with suppress(ValueError, LookupError, TypeError, OverflowError):  # another's use of that key
        [(description, rows)] = metadata
        for index in json.loads(description)["index_columns"]:
            if isinstance(index, dict) and index["name"] is not None:
                ids = range(index["start"], index["stop"], index["step"])
                if len(ids) == rows:  # Arrow keeps the range when it filters the rows
                    yield str(index["name"]), ids


def _unmasked(array: Any) -> NDArray[Any]:
    if not array.mask.any():
        return np.asarray(array)
    return np.where(array.mask, np.array(None), array.data)


@contextmanager
def _plain_name(path: PathLike) -> Iterator[str]:
    """Absolute, so that DuckDB sees no address or ~. On Linux, an odd name gives way to another.

    DuckDB takes only UTF-8. To match a pattern it splits at backslashes, and must list the folder.
    """
    name = str(Path(path).absolute())
    with ExitStack() as stack:
        if sys.platform == "linux" and (not name.isascii() or re.search(r"[*?[]", name)):
            stack.callback(os.close, descriptor := os.open(name, os.O_PATH))
            name = f"/proc/self/fd/{descriptor:d}"
        yield name


@contextmanager
def connected(fault: str, **changes: Any) -> Iterator["DuckDBPyConnection"]:
    import duckdb

    try:
        with ExitStack() as stack:
            if folder := changes.get("temp_directory"):
                changes["temp_directory"] = stack.enter_context(_plain_name(folder))
            connection = stack.enter_context(duckdb.connect(config=_CONFIGURATION | changes))
            connection.execute("SET enable_progress_bar = false")
            connection.execute("SET disable_parquet_prefetching = true")  # of whole row groups
            connection.execute("SET enable_geoparquet_conversion = false")  # it refuses old ones
            yield connection
    except duckdb.Error as error:
        raise OSError(f"{fault} DuckDB says: {str(error).splitlines()[0]}") from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # it drops what a signal's handler raised
            raise KeyboardInterrupt from None
        raise
