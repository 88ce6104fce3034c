"""`w2v neighbours`: every key's nearest keys, as a table."""

import csv
import io
import json
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, TextIO, TypeAlias

import typer

from w2v._support.arrays import Key, blocks
from w2v._support.packing import split_suffixes, write_bytes
from w2v.cli.arguments import (
    Among,
    AsJson,
    Encoding,
    Limit,
    Top,
    VectorsFile,
    check_output,
    known_keys,
    open_vectors,
    read_among,
)
from w2v.cli.terminal import as_records, printable, tracked
from w2v.vectors.search import QUERIES_AT_A_TIME
from w2v.vectors.vectors import Vectors

Neighbours: TypeAlias = tuple[Key, list[tuple[Key, float]]]

# What a spreadsheet would run. Apostrophes may lead, so that taking one off undoes the guard.
_FORMULA = re.compile(r"'*\s*(?![-+]?[0-9.]*\Z)[=+\-@].", re.DOTALL)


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
    as_json: AsJson = False,
) -> None:
    """Write every key's nearest keys to a table."""
    if output is not None:
        check_output(output, [model, among] if among else [model], "an input")
    listed = read_among(among)
    vectors = open_vectors(model, limit, encoding)
    candidates = known_keys(listed, vectors)
    vectors.neighbours([], top=top)  # any error comes before the first line of output

    suffix = split_suffixes(output or "")[1].lower()
    found = _search(vectors, top, candidates, show_progress=output is not None)
    with _opened(output) as file:
        if suffix == ".jsonl":
            file.writelines(f"{record}\n" for record in _as_json(found))
        elif as_json or suffix == ".json":
            _write_json_array(file, _as_json(found))
        else:
            _write_table(
                file, found, "," if suffix == ".csv" else "\t", str if output else printable
            )


def _search(
    vectors: Vectors, top: int, among: list[Key] | None, show_progress: bool
) -> Iterator[Neighbours]:
    keys, parts = vectors.keys, list(blocks(len(vectors), QUERIES_AT_A_TIME))
    for part in tracked(parts, "Searching") if show_progress else parts:
        found = vectors.neighbours(keys[part], top=top, among=among)
        for key, rows, scores in zip(keys[part], *found, strict=True):
            pairs = zip(rows.tolist(), scores.tolist(), strict=True)
            yield key, [(keys[row], round(score, 6)) for row, score in pairs if row >= 0]


@contextmanager
def _opened(output: str | None) -> Iterator[TextIO]:
    if output is None:
        yield sys.stdout
        sys.stdout.flush()
        return
    with (
        write_bytes(output) as file,
        io.TextIOWrapper(file, "utf-8", "surrogateescape", "") as text,
    ):
        yield text


def _as_json(found: Iterable[Neighbours]) -> Iterator[str]:
    for key, nearest in found:
        yield json.dumps({"key": key, "neighbours": as_records(nearest)})


def _write_json_array(file: TextIO, records: Iterator[str]) -> None:
    file.write("[" + next(records, ""))
    file.writelines(f",\n{record}" for record in records)
    file.write("]\n")


def _write_table(
    file: TextIO, found: Iterable[Neighbours], separator: str, spell: Callable[[Key], str]
) -> None:
    guarded: dict[Key, None] = {}

    def cell(key: Key) -> str:
        if not _FORMULA.match(text := spell(key)):
            return text
        guarded[key] = None
        return "'" + text

    table = csv.writer(file, delimiter=separator, lineterminator="\n")
    table.writerow(["key", "rank", "neighbour", "score"])
    for key, nearest in found:
        first = cell(key)
        table.writerows(
            (first, rank, cell(near), f"{score:.6f}")
            for rank, (near, score) in enumerate(nearest, 1)
        )
    if guarded:
        warnings.warn(
            f"{len(guarded):,} keys, such as {next(iter(guarded))!r:.60}, have an apostrophe put "
            "before them, since a spreadsheet would run them as formulas; --json keeps keys exact",
            stacklevel=1,
        )
