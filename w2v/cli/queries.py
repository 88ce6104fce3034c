"""The commands on what is near what, from `similar` to `stability`; and `vocab`."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from w2v._support.messages import printable
from w2v.cli.arguments import (
    Among,
    AsJson,
    Counts,
    Encoding,
    Limit,
    MinCount,
    Top,
    VectorsFile,
    open_among,
    open_vectors,
    typed_keys,
)
from w2v.cli.estimates import (
    cells_of,
    counts_of,
    have_runs,
    neighbours_of,
    note_if_of_documents,
    open_runs,
    show_records,
)
from w2v.cli.parameters import Argument, Option
from w2v.cli.terminal import (
    opened,
    print_json,
    show,
    show_results,
    tell,
    typed_lines,
)
from w2v.vectors.table import EmbeddingTable
from w2v.vectors.vectors import table_of

# A term of `king - man + woman` or `0.5*"a + b" + new york`. Signs count only after a space.
_SIGN = "[-+\N{MINUS SIGN}\N{EN DASH}]"
_TERM = re.compile(
    rf"""\s* (?P<sign> {_SIGN} )?
         \s* (?: (?P<weight> \d+(?:\.\d*)? | \.\d+ ) \s* \* )?
         \s* (?: "(?P<quoted> [^"]* )" \s* | (?P<bare> .+? ) )
         (?= \s{_SIGN} | \Z )""",
    re.VERBOSE | re.DOTALL,
)
Method: TypeAlias = Literal["add", "mul"]
MethodFlag = Annotated[Method, Option(help="3CosAdd or 3CosMul.")]


def similar(
    model: VectorsFile,
    query: Annotated[
        list[str] | None,
        Argument(
            help='A key, or a sum such as "king - man + 0.5*woman". '
            "With none, queries are read from a prompt or from standard input."
        ),
    ] = None,
    top: Top = 10,
    among: Among = None,
    min_count: MinCount = 1,
    counts: Counts = None,
    method: MethodFlag = "add",
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    vectors, candidates = open_among(among, model, limit, encoding)
    runs = open_runs(model, limit)
    note_if_of_documents(model)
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
    a: Annotated[str, Argument(help="A key.")],
    b: Annotated[str, Argument(help="Another.")],
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """An ensemble also gives its 95% interval."""
    vectors, runs = open_vectors(model, limit, encoding), open_runs(model, limit)
    note_if_of_documents(model)
    first, second = keys = typed_keys([a, b], vectors)
    record = {"score": vectors.similarity(first, second)}
    if runs and have_runs(keys, vectors):
        _, record["low"], record["high"] = runs.similarity(first, second)
    show(as_json, record, [cells_of(record)])


def analogy(
    model: VectorsFile,
    a: Annotated[str, Argument(help="Such as man.")],
    b: Annotated[str, Argument(help="Such as king.")],
    c: Annotated[str, Argument(help="Such as woman.")],
    top: Top = 5,
    among: Among = None,
    min_count: MinCount = 1,
    counts: Counts = None,
    method: MethodFlag = "add",
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    vectors, candidates = open_among(among, model, limit, encoding)
    keys, runs = typed_keys([a, b, c], vectors), open_runs(model, limit)
    options = {"top": top, "among": candidates, "min_count": min_count, "method": method}
    show_records(neighbours_of((keys[1:], keys[:1]), vectors, runs, **options), as_json, counts)


def vocab(
    model: VectorsFile,
    top: Annotated[int | None, Option(min=1, help="List only the first so many.")] = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Each line has a key and, if the file has counts, a tab and its count."""
    vectors = open_vectors(model, top, encoding)
    columns = [vectors.keys] if vectors.counts is None else [vectors.keys, vectors.counts.tolist()]
    rows = zip(*columns, strict=True)
    if as_json:
        return print_json([dict(zip(("key", "count"), row, strict=False)) for row in rows])
    with opened(None) as file:  # not lined up, since one long key would pad millions
        file.writelines("\t".join(map(printable, row)) + "\n" for row in rows)


def stability(
    model: Annotated[Path, Argument(help="From `w2v train --runs`.")],
    words: Annotated[list[str], Argument(help="Keys.")],
    top: Annotated[int, Option(help="How many neighbours to compare.")] = 10,
    as_json: AsJson = False,
) -> None:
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
        sys.exit(1)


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
