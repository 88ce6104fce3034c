"""Data frames of pandas, Polars and Arrow. A library is imported only to make one of its frames."""

import math
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

from w2v._support.arrays import Floats, blocks

LIBRARIES = "pandas", "polars", "pyarrow"

_FRAMES = "pandas.DataFrame", "polars.DataFrame", "pyarrow.Table", "pyarrow.RecordBatch"
_SERIES = "pandas.Series", "polars.Series", "pyarrow.Array", "pyarrow.ChunkedArray"
_CELLS_AT_A_TIME = 256


def is_instance(thing: object, *classes: str) -> bool:
    """Nothing is an instance of a class whose library has not been imported."""
    named = (name.rsplit(".", 1) for name in classes)
    return isinstance(thing, tuple(getattr(sys.modules.get(m), kind, ()) for m, kind in named))


def is_frame(thing: object) -> bool:
    return is_instance(thing, *_FRAMES)


def is_series(thing: object) -> bool:
    return is_instance(thing, *_SERIES)


def is_missing(cell: object) -> bool:
    is_nan = isinstance(cell, float) and math.isnan(cell)
    return cell is None or is_nan or cell is getattr(sys.modules.get("pandas"), "NA", None)


def columns_of(frame: Any) -> list[tuple[str, Any]]:
    """The name and the series of each column. A series is a frame of one column."""
    if is_series(frame):
        return [(str(getattr(frame, "name", None) or 0), frame)]
    if is_instance(frame, "pandas.DataFrame"):
        return [(str(name), series) for name, series in frame.items()]
    if is_instance(frame, "polars.DataFrame"):
        return [(series.name, series) for series in frame.get_columns()]
    return list(zip(frame.column_names, frame.columns, strict=True))


def index_of(frame: Any) -> Any:
    """Only pandas has one."""
    return frame.index if is_instance(frame, "pandas.DataFrame", "pandas.Series") else None


def cells_of(series: Any) -> Iterator[Any]:
    """As Python's own values, with None for a missing one."""
    for block in blocks(len(series), _CELLS_AT_A_TIME):
        if is_instance(series, "pandas.Series"):
            part = series.iloc[block]
            pairs = zip(part.tolist(), part.isna().tolist(), strict=True)
            yield from [None if is_null else cell for cell, is_null in pairs]
        elif is_instance(series, "polars.Series"):
            yield from series[block].to_list()
        else:
            yield from series[block].to_pylist()


def frame_of(
    library: str, matrix: Floats, names: Sequence[str], index: Any = None, label: str | None = None
) -> Any:
    """A copy of the matrix. Outside pandas, the `index` is a first column, if it has a `label`."""
    module = import_module(library)
    if library == "pandas":
        frame = module.DataFrame(matrix, index, names, copy=True)
        return frame.rename_axis(label) if label else frame
    columns = ({label: index} if label else {}) | dict(zip(names, matrix.T.copy(), strict=True))
    return module.DataFrame(columns) if library == "polars" else module.table(columns)
