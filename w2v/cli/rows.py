"""Writing a vector for each line or row of a file, as `sentences --embed` and `infer` do."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from w2v._support.arrays import Floats
from w2v._support.files import whole_file
from w2v.cli.outputs import Destination, check_output
from w2v.cli.terminal import show
from w2v.formats.parquet import column_of, write_parquet
from w2v.text.documents import Labelled
from w2v.vectors.vectors import Vectors


class RowsOutput(NamedTuple):
    path: str
    vectors: Destination | None  # or else it is a .npy matrix

    @classmethod
    def checked(
        cls, output: str, format: str | None, inputs: Sequence[Path | None], force: bool
    ) -> Self:
        if format is None and output.lower().endswith(".npy"):
            check_output(output, "npy", inputs, force)
            return cls(output, None)
        return cls(output, Destination.checked(output, format, inputs, force))

    @property
    def format(self) -> str:
        return self.vectors.format if self.vectors else "npy"

    def suited(self, read: Labelled) -> Labelled:
        """Where ids become keys, they are checked, and a spreadsheet's empty rows are left out."""
        if self.format in ("npy", "parquet"):
            return read
        kept: dict[Any, object] = {}
        for number, (id, text) in enumerate(zip(read.ids, read.texts, strict=True), 1):
            if id in (None, "") and not text:
                continue
            if id in kept or id in (None, ""):
                problem = f"repeats {id!r:.60}" if id in kept else "has none"
                raise ValueError(
                    f"the ids in the column {read.id_name!r:.60} become keys, and row {number:,} "
                    f"{problem}; name another column with --id, or write a .parquet or .npy file"
                )
            kept[id] = text
        return Labelled(list(kept.values()), read.id_name, list(kept))

    def write(self, matrix: Floats, read: Labelled, as_json: bool) -> None:
        path, (size, dimension) = self.path, matrix.shape
        description = f"{path}: {size:,} rows of {dimension} dimensions"
        record = {"files": [path], "format": self.format, "keys": size, "dimension": dimension}
        if self.vectors is None:
            with whole_file(path) as draft, draft.open("wb") as file:
                np.save(file, matrix)
        elif self.format == "parquet":  # where an id may be missing, or repeat
            write_parquet(path, {read.id_name: column_of(read.ids), "vector": matrix})
        else:
            description, record = self.vectors.save(Vectors(column_of(read.ids).tolist(), matrix))
        zeros = int(np.count_nonzero(~matrix.any(axis=1)))
        rows = ("Wrote", description), ("Zero vectors", f"{zeros:,}")
        show(as_json, record | {"zero_vectors": zeros}, rows)
