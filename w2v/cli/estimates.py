"""Answers as the commands show them: with counts, and from an ensemble with their doubt."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import w2v
from w2v._support.arrays import Key
from w2v._support.messages import counted, span
from w2v.cli.terminal import as_records, show, tell
from w2v.formats.native import peek
from w2v.vectors.vectors import Vectors, table_of


def note_if_of_documents(path: Path) -> None:
    """An id such as 17 may well be one of the words too."""
    if (contents := peek(path)) and contents.metadata.get("model") == "doc2vec":
        tell("note", "this asks the model's words; `w2v similar-documents` asks its documents")


def open_runs(path: Path, limit: int | None) -> "w2v.Ensemble | None":
    """If the file has several. With a `limit`, the vectors are no longer an ensemble's."""
    contents = peek(path) if limit is None else None
    if contents and contents.kind == "ensemble" and len(contents.arrays.get("runs", ())) > 1:
        return w2v.Ensemble.load(path)
    return None


def have_runs(keys: Iterable[Key], vectors: Vectors) -> bool:
    """A word that is spelt from n-grams has none."""
    return all(table_of(vectors).row(key) >= 0 for key in keys)


def counts_of(keys: Iterable[Key], vectors: Vectors) -> list[int] | None:
    table = table_of(vectors)
    return None if table.counts is None else table.counts[list(map(table.row, keys))].tolist()


def neighbours_of(
    query: tuple[Any, ...], vectors: Vectors, runs: "w2v.Ensemble | None", **options: Any
) -> list[dict[str, Any]]:
    """`query` has the sides of `most_similar`, whose `options` these are."""
    if runs and options["method"] == "add" and all(have_runs(side, vectors) for side in query):
        del options["method"]
        return list(map(asdict, runs.most_similar(*query, **options)))
    records: list[dict[str, Any]] = as_records(vectors.most_similar(*query, **options))
    counts = counts_of((record["key"] for record in records), vectors)
    return [r | {"count": n} for r, n in zip(records, counts, strict=True)] if counts else records


def show_records(records: list[dict[str, Any]], as_json: bool, counts: bool | None = None) -> None:
    """Unasked, a program that reads a single model's results gets keys and scores alone."""
    if counts is None:
        counts = (sys.stdout.isatty() and not as_json) or any("low" in each for each in records)
    if not counts:
        records = [{n: value for n, value in each.items() if n != "count"} for each in records]
    show(as_json, records, ([record["key"], *cells_of(record)] for record in records))


def cells_of(record: Mapping[str, Any]) -> list[str]:
    """They explain themselves, so that a pipe gets no headings."""
    cells = [f"{record['score']:.3f}"]
    if "low" in record:
        cells.append(f"({span((record['low'], record['high']))})")
    if "share" in record:
        cells.append(f"in {record['share']:.0%} of runs")
    if "count" in record:
        cells.append(f"seen {counted(record['count'], 'time')}")
    return cells
