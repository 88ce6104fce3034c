"""Where a command writes vectors: checked before the work, and described after it."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import typer

from w2v._support.packing import split_suffixes
from w2v.cli.outputs import check_output
from w2v.cli.terminal import activity, print_json, print_table
from w2v.formats.writing import FORMAT_BY_SUFFIX, choose_format, files_of
from w2v.vectors.vectors import Vectors

FORMAT_HELP = "By default, text for .txt and .vec, binary for .bin, and otherwise w2v."
Format = Annotated[
    str | None, typer.Option(help=f"w2v, text, binary, glove or projector. {FORMAT_HELP}")
]


class Destination(NamedTuple):
    files: list[str]  # the first is the one that was named
    format: str
    dtype: str

    @classmethod
    def checked(
        cls,
        output: str,
        format: str | None,
        inputs: Sequence[Path | None],
        force: bool,
        dtype: str = "float32",
    ) -> Self:
        chosen = choose_format(output, format, dtype)
        check_output(output, chosen, inputs, force)
        if format is None and split_suffixes(output)[1].lower() not in ("", *FORMAT_BY_SUFFIX):
            message = f"{output} gets w2v's own format, whatever its name; --format chooses another"
            warnings.warn(message, stacklevel=1)
        return cls(files_of(output, chosen), chosen, dtype)

    def save(self, vectors: Vectors) -> tuple[str, dict[str, Any]]:
        """Returns what was written, in words and for JSON."""
        with activity("Writing"):
            vectors.save(self.files[0], self.format, dtype=self.dtype)
        record = {"files": self.files, "format": self.format, **size_of(vectors)}
        return describe_output(self.files, self.format, vectors), record

    def save_and_tell(self, vectors: Vectors, as_json: bool) -> None:
        description, record = self.save(vectors)
        if as_json:
            print_json(record)
        else:
            print_table([("Wrote", description)])


def describe_output(files: list[str], format: str, vectors: Vectors) -> str:
    megabytes = sum(Path(file).stat().st_size for file in files) / 1e6
    written = "{keys:,} vectors of {dimension} dimensions".format(**size_of(vectors))
    return f"{' and '.join(files)}: {written} ({format} format, {megabytes:,.1f} MB)"


def size_of(vectors: Vectors) -> dict[str, int]:
    return {"keys": len(vectors), "dimension": vectors.matrix.shape[1]}
