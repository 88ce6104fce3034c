"""`w2v neighbours`: every key's nearest keys, as a table."""

import json
from collections.abc import Iterable, Iterator
from typing import Annotated, TextIO, TypeAlias

import typer

from w2v._support.arrays import Key, blocks
from w2v.cli.arguments import (
    Among,
    AsJson,
    Encoding,
    Force,
    Limit,
    Top,
    VectorsFile,
    known_keys,
    open_vectors,
    read_among,
)
from w2v.cli.outputs import check_output
from w2v.cli.tables import opened, suffix_of, write_table
from w2v.cli.terminal import as_records, tracked
from w2v.vectors.search import QUERIES_AT_A_TIME
from w2v.vectors.vectors import Vectors

Neighbours: TypeAlias = tuple[Key, list[tuple[Key, float]]]


def neighbours(
    model: VectorsFile,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="The table: commas for .csv, JSON for .json and .jsonl, and otherwise tabs. "
            "By default, standard output.",
        ),
    ] = None,
    top: Top = 10,
    among: Among = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write every key's nearest keys to a table."""
    if output is not None:
        check_output(output, "neighbours", [model, among], force)
    listed = read_among(among)
    vectors = open_vectors(model, limit, encoding)
    candidates = known_keys(listed, vectors)
    vectors.neighbours([], top=top)  # any error comes before the first line of output

    suffix = suffix_of(output)
    found = _search(vectors, top, candidates, show_progress=output is not None)
    with opened(output) as file:
        if suffix == ".jsonl":
            file.writelines(f"{record}\n" for record in _as_json(found))
        elif as_json or suffix == ".json":
            _write_json_array(file, _as_json(found))
        else:
            write_table(file, output, ["key", "rank", "neighbour", "score"], _as_rows(found))


def _search(
    vectors: Vectors, top: int, among: list[Key] | None, show_progress: bool
) -> Iterator[Neighbours]:
    keys, parts = vectors.keys, list(blocks(len(vectors), QUERIES_AT_A_TIME))
    for part in tracked(parts, "Searching") if show_progress else parts:
        found = vectors.neighbours(keys[part], top=top, among=among)
        for key, rows, scores in zip(keys[part], *found, strict=True):
            pairs = zip(rows.tolist(), scores.tolist(), strict=True)
            yield key, [(keys[row], round(score, 6)) for row, score in pairs if row >= 0]


def _as_json(found: Iterable[Neighbours]) -> Iterator[str]:
    for key, nearest in found:
        yield json.dumps({"key": key, "neighbours": as_records(nearest)})


def _write_json_array(file: TextIO, records: Iterator[str]) -> None:
    file.write("[" + next(records, ""))
    file.writelines(f",\n{record}" for record in records)
    file.write("]\n")


def _as_rows(found: Iterable[Neighbours]) -> Iterator[tuple[Key, int, Key, str]]:
    for key, nearest in found:
        for rank, (near, score) in enumerate(nearest, 1):
            yield key, rank, near, f"{score:.6f}"
