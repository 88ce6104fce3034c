"""The commands on what is near what, from `similar` to `stability`; and also `eliza`."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
import typer
from numpy.typing import NDArray

from w2v._support.arrays import Integers, Key, blocks
from w2v.baselines.eliza import THERAPIST, Eliza
from w2v.cli.arguments import (
    Among,
    AsJson,
    Counts,
    Encoding,
    Force,
    Limit,
    MinCount,
    Top,
    VectorsFile,
    file_option,
    open_among,
    open_vectors,
    output_option,
    typed_keys,
)
from w2v.cli.estimates import cells_of, counts_of, have_runs, neighbours_of, open_runs, show_records
from w2v.cli.outputs import COLUMNS, check_output
from w2v.cli.terminal import (
    opened,
    show,
    show_results,
    suffix_of,
    tell,
    tracked,
    typed_lines,
    write_records,
    write_table,
)
from w2v.formats.parquet import column_of, write_parquet
from w2v.vectors.search import QUERIES_AT_A_TIME, Found
from w2v.vectors.table import EmbeddingTable
from w2v.vectors.vectors import table_of

Neighbours: TypeAlias = tuple[Key, list[dict[str, Any]]]

# A term of `king - man + woman` or `0.5*"a + b" + new york`. Signs count only after a space.
_SIGN = "[-+\N{MINUS SIGN}\N{EN DASH}]"
_TERM = re.compile(
    rf"""\s* (?P<sign> {_SIGN} )?
         \s* (?: (?P<weight> \d+(?:\.\d*)? | \.\d+ ) \s* \* )?
         \s* (?: "(?P<quoted> [^"]* )" \s* | (?P<bare> .+? ) )
         (?= \s{_SIGN} | \Z )""",
    re.VERBOSE | re.DOTALL,
)


class Method(StrEnum):
    ADD = "add"
    MUL = "mul"


MethodFlag = Annotated[Method, typer.Option(case_sensitive=False, help="3CosAdd or 3CosMul.")]


def similar(
    model: VectorsFile,
    query: Annotated[
        list[str] | None,
        typer.Argument(
            help='A key, or a sum such as "king - man + 0.5*woman". '
            "With none, queries are read from a prompt or from standard input."
        ),
    ] = None,
    top: Top = 10,
    among: Among = None,
    min_count: MinCount = 1,
    counts: Counts = None,
    method: MethodFlag = Method.ADD,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """List the keys nearest to a key, or to a sum of keys."""
    vectors, candidates = open_among(among, model, limit, encoding)
    runs = open_runs(model, limit)
    options = {"top": top, "among": candidates, "min_count": min_count, "method": method}

    def answer(text: str) -> None:
        terms = parse_query(text, table_of(vectors))
        weights = dict(zip(typed_keys(terms, vectors), terms.values(), strict=True))
        show_records(neighbours_of((weights,), vectors, runs, **options), as_json, counts)

    if query:
        answer(" ".join(query))
    else:
        converse(answer, as_json, None, "a key, or a sum such as king - man + woman")


def similarity(
    model: VectorsFile,
    a: Annotated[str, typer.Argument(help="A key.")],
    b: Annotated[str, typer.Argument(help="Another.")],
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Give the cosine of two keys, and for an ensemble its 95% interval."""
    vectors, runs = open_vectors(model, limit, encoding), open_runs(model, limit)
    first, second = keys = typed_keys([a, b], vectors)
    record = {"score": vectors.similarity(first, second)}
    if runs and have_runs(keys, vectors):
        _, record["low"], record["high"] = runs.similarity(first, second)
    show(as_json, record, [cells_of(record)])


def analogy(
    model: VectorsFile,
    a: Annotated[str, typer.Argument(help="Such as man.")],
    b: Annotated[str, typer.Argument(help="Such as king.")],
    c: Annotated[str, typer.Argument(help="Such as woman.")],
    top: Top = 5,
    among: Among = None,
    min_count: MinCount = 1,
    counts: Counts = None,
    method: MethodFlag = Method.ADD,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """A is to B as C is to what?"""
    vectors, candidates = open_among(among, model, limit, encoding)
    keys, runs = typed_keys([a, b, c], vectors), open_runs(model, limit)
    options = {"top": top, "among": candidates, "min_count": min_count, "method": method}
    show_records(neighbours_of((keys[1:], keys[:1]), vectors, runs, **options), as_json, counts)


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
        bool, typer.Option("--counts", help="Add how often each neighbour was seen.")
    ] = False,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write every key's nearest keys to a table."""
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


def stability(
    model: Annotated[Path, typer.Argument(help="From `w2v train --runs`.", readable=False)],
    words: Annotated[list[str], typer.Argument(help="Keys.")],
    top: Annotated[int, typer.Option(help="How many neighbours to compare.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Give the share of a key's neighbours that two runs have in common."""
    vectors = open_vectors(model, None, "utf-8")
    if not (runs := open_runs(model, None)):
        raise ValueError(f"{model} holds one run, and this needs several; train with --runs 5")
    keys = typed_keys(words, vectors)
    rows = zip(
        keys, runs.stability(keys, top=top).tolist(), counts_of(keys, vectors) or (), strict=True
    )
    show_records(
        [{"key": key, "score": score, "count": n} for key, score, n in rows], as_json, True
    )


def eliza(
    rules: Annotated[
        Path, typer.Option(help="A script of your own.", show_default=False, readable=False)
    ] = THERAPIST,
    vectors: Annotated[
        Path | None, file_option("Let keywords match their neighbours in these.")
    ] = None,
    min_cosine: Annotated[float, typer.Option(help="How near a neighbour must be.")] = 0.6,
    seed: Annotated[int | None, typer.Option(help="Fixes the choice among replies.")] = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Talk to ELIZA, at a prompt or through standard input."""
    partner = Eliza(rules, seed=seed, min_cosine=min_cosine)
    if vectors:
        known = open_vectors(vectors, limit, encoding)  # only now that the rules are checked
        partner = Eliza(rules, seed=seed, vectors=known, min_cosine=min_cosine)
    for text in filter(str.strip, typed_lines("whatever is on your mind")):
        reply = partner.respond(text)
        show(as_json, {"reply": reply}, [[reply]])


def converse(
    answer: Callable[[str], None], as_json: bool, given: list[str] | None, wanted: str
) -> None:
    """Answer the queries `given`, or else those typed or piped in.

    One that fails gets an empty answer, so that the others keep their places.
    """
    failed = False
    for text in given or filter(str.strip, typed_lines(wanted)):
        try:
            answer(text)
        except (KeyError, ValueError) as error:
            tell("error", error)
            show_results([], as_json)
            failed = True
        if not as_json:
            print(flush=True)
    if failed and (given or not sys.stdin.isatty()):
        raise typer.Exit(1)


def parse_query(text: str, table: EmbeddingTable) -> dict[str, float]:
    """Words with their weights. Text that is a key is never taken apart."""
    for whole in text, text.strip():
        if table.keys.find(table.keys.typed(whole)) >= 0:
            return {whole: 1}
    weights: dict[str, float] = defaultdict(float)
    for term in _TERM.finditer(text.strip()):
        name = term["quoted"] if term["bare"] is None else term["bare"].strip()
        if table.row(table.keys.typed(name)) < 0:
            _check_operators(name, table)
        weights[name] += float(term["weight"] or 1) * (1 if term["sign"] in (None, "+") else -1)
    return weights


def _check_operators(name: str, table: EmbeddingTable) -> None:
    """Never guess that "ice-cream" means ice - cream, but do suggest it."""
    if re.fullmatch(_SIGN, name):
        raise ValueError(f"a key is missing after {name}")
    spaced = re.sub(rf"\s*({_SIGN})\s*|\s+", lambda gap: f" {gap[1] or '+'} ", name)
    words = spaced.split(" ")[::2]
    if len(words) > 1 and all(table.row(table.keys.typed(each)) >= 0 for each in words):
        raise ValueError(f"{name!r} is not in the vocabulary; for algebra, write {spaced!r}")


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
