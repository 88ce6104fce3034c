"""`w2v similar` and `w2v analogy`."""

import sys
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Annotated

import typer

from w2v._support.arrays import Key
from w2v.cli.arguments import (
    Among,
    AsJson,
    Encoding,
    Limit,
    Top,
    VectorsFile,
    known_keys,
    open_vectors,
    read_among,
    typed_key,
)
from w2v.cli.sums import parse_query
from w2v.cli.terminal import as_records, print_json, print_table, tell, typed_lines
from w2v.vectors.vectors import Vectors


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
    method: MethodFlag = Method.ADD,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """List the keys nearest to a key, or to a sum of keys."""
    listed = read_among(among)
    vectors = open_vectors(model, limit, encoding)
    candidates = known_keys(listed, vectors)

    def answer(text: str) -> None:
        weights = parse_query(text, vectors)
        note_unseen(weights, vectors)
        show_results(
            vectors.most_similar(weights, top=top, among=candidates, method=method), as_json
        )

    if query:
        answer(" ".join(query))
    else:
        converse(answer, as_json, None, "a key, or a sum such as king - man + woman")


def analogy(
    model: VectorsFile,
    a: Annotated[str, typer.Argument(help="Such as man.")],
    b: Annotated[str, typer.Argument(help="Such as king.")],
    c: Annotated[str, typer.Argument(help="Such as woman.")],
    top: Top = 5,
    among: Among = None,
    method: MethodFlag = Method.ADD,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """A is to B as C is to what?"""
    listed = read_among(among)
    vectors = open_vectors(model, limit, encoding)
    keys = [typed_key(text, vectors) for text in (a, b, c)]
    note_unseen(keys, vectors)
    show_results(
        vectors.analogy(*keys, top=top, among=known_keys(listed, vectors), method=method), as_json
    )


def note_unseen(keys: Iterable[Key], vectors: Vectors) -> None:
    """Say what stands in for a word that is no key, unless only its capitals were lost."""
    for key in keys:
        if (known := vectors._key(key)) in vectors:
            if known not in (key, str(key).lower()):
                tell("note", f"the model's tokenizer reads {key!r:.60} as {known!r:.60}")
        elif vectors._spelt(key) is not None:
            tell("note", f"{key!r:.60} is not in the vocabulary; its vector comes from its n-grams")


def show_results(results: list[tuple[Key, float]], as_json: bool) -> None:
    if as_json:
        print_json(as_records(results))
    else:
        print_table((key, f"{score:.3f}") for key, score in results)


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
