"""The command `neighbours`, which makes a table for every key."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Integers, Key, blocks
from w2v.cli.arguments import (
    Among,
    AsJson,
    Encoding,
    Force,
    Limit,
    MinCount,
    Top,
    VectorsFile,
    open_among,
    output_option,
)
from w2v.cli.outputs import COLUMNS, check_output
from w2v.cli.parameters import Option
from w2v.cli.terminal import (
    opened,
    suffix_of,
    tracked,
    write_records,
    write_table,
)
from w2v.formats.parquet import column_of, write_parquet
from w2v.vectors.search import QUERIES_AT_A_TIME, Found

Neighbours: TypeAlias = tuple[Key, list[dict[str, Any]]]


def neighbours(
    model: VectorsFile,
    output: Annotated[
        str | None,
        output_option(
            "The table: commas for .csv, JSON for .json and .jsonl, Parquet for .parquet, and "
            "otherwise tabs. By default, standard output."
        ),
    ] = None,
    top: Top = 10,
    among: Among = None,
    min_count: MinCount = 1,
    counts: Annotated[
        bool, Option("--counts", help="Add how often each neighbour was seen.")
    ] = False,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    if output is not None:
        check_output(output, "neighbours", [model, among], force)
    vectors, candidates = open_among(among, model, limit, encoding)
    search = partial(vectors.neighbours, top=top, among=candidates, min_count=min_count)
    search([])  # any error comes before the first line of output
    if counts and vectors.counts is None:
        raise ValueError(f"{model} has no counts; leave out --counts")

    suffix, seen = suffix_of(output), vectors.counts if counts else None
    headings = COLUMNS["neighbours"] + ["count"] * counts
    steps = list(blocks(len(vectors), QUERIES_AT_A_TIME))
    each = steps if output is None else tracked(steps, "Searching")
    searched = ((block, search(vectors.keys[block])) for block in each)
    if output and suffix == ".parquet":
        columns = _as_columns(vectors.keys, seen, searched)
        return write_parquet(output, dict(zip(headings, columns, strict=True)))
    found = _by_key(vectors.keys, seen, searched)
    records = (json.dumps({"key": key, "neighbours": near}) for key, near in found)
    with opened(output) as file:
        if as_json or suffix in (".json", ".jsonl"):
            write_records(file, records, as_lines=suffix == ".jsonl")
        else:
            write_table(file, output, headings, _as_rows(found))


def _by_key(
    keys: Sequence[Key], counts: Integers | None, searched: Iterable[tuple[slice, Found]]
) -> Iterator[Neighbours]:
    def record(row: int, score: float) -> dict[str, Any]:
        near = {"key": keys[row], "score": round(score, 6)}
        return near if counts is None else near | {"count": int(counts[row])}

    for block, found in searched:
        for key, rows, scores in zip(keys[block], *found, strict=True):
            pairs = zip(rows.tolist(), scores.tolist(), strict=True)
            yield key, [record(row, score) for row, score in pairs if row >= 0]


def _as_columns(
    keys: Sequence[Key], counts: Integers | None, searched: Iterable[tuple[slice, Found]]
) -> list[NDArray[Any]]:
    names, nothing = column_of(keys), np.empty(0, np.int64)
    parts = [(names[:0], nothing, nothing, np.empty(0, np.float32))]
    for block, (rows, scores) in searched:
        asked, ranks = np.nonzero(found := rows >= 0)
        parts.append((names[block][asked], ranks + 1, rows[found], scores[found]))
    own, ranks, rows, scores = map(np.concatenate, zip(*parts, strict=True))
    return [own, ranks, names[rows], scores, *([] if counts is None else [counts[rows]])]


def _as_rows(found: Iterable[Neighbours]) -> Iterator[list[object]]:
    for key, nearest in found:
        for rank, near in enumerate(nearest, 1):
            neighbour, score, *count = near.values()
            yield [key, rank, neighbour, f"{score:.6f}", *count]
