"""`w2v relation`, `w2v axis` and `w2v classes`."""

import json
from typing import Annotated

import typer

from w2v._support.options import whole_number
from w2v._support.printing import three_places
from w2v.analysis import Relation, project, word_classes
from w2v.cli.arguments import (
    Among,
    AsJson,
    Encoding,
    Force,
    Limit,
    PairFlags,
    PairsFile,
    Seed,
    Top,
    VectorsFile,
    given_pairs,
    known_keys,
    open_vectors,
    read_among,
    typed_key,
)
from w2v.cli.outputs import check_output
from w2v.cli.queries import note_unseen, show_results
from w2v.cli.tables import opened, suffix_of, write_table
from w2v.cli.terminal import activity, as_records, print_json, print_table


def relation(
    model: VectorsFile,
    words: Annotated[list[str] | None, typer.Argument(help="Keys to apply it to.")] = None,
    pair: PairFlags = None,
    pairs: PairsFile = None,
    top: Top = 3,
    among: Among = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Learn a relation from example pairs, and apply it to other words."""
    if not (examples := given_pairs(pair, pairs)):
        raise typer.BadParameter('give examples, as in --pair "france paris" or --pairs FILE')
    listed = read_among(among)
    vectors = open_vectors(model, limit, encoding)
    learnt, candidates = Relation(vectors, examples), known_keys(listed, vectors)
    note_unseen(keys := [typed_key(word, vectors) for word in words or ()], vectors)
    answers = [(key, learnt.apply(key, top, among=candidates)) for key in keys]
    if as_json:
        print_json(
            {
                "consistency": learnt.consistency,
                "examples": [{"pair": pair, "cosine": c} for pair, c in learnt.examples.items()],
                "answers": [{"key": key, "results": as_records(found)} for key, found in answers],
            }
        )
        return
    rows = [(*pair, three_places(cosine)) for pair, cosine in learnt.examples.items()]
    print_table([("Example", "", "Cosine to the others"), *rows])
    print(f"Consistency: {three_places(learnt.consistency)}")
    if answers:
        print()
        print_table(
            (key, near, three_places(score)) for key, found in answers for near, score in found
        )


def axis(
    model: VectorsFile,
    start: Annotated[
        list[str], typer.Option("--from", metavar="KEY", help="The negative pole; may be repeated.")
    ],
    end: Annotated[
        list[str], typer.Option("--to", metavar="KEY", help="The positive pole; may be repeated.")
    ],
    words: Annotated[
        list[str] | None, typer.Argument(help="With none, the --top keys at each end are listed.")
    ] = None,
    top: Top = 10,
    among: Among = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Place words on the axis between two poles."""
    whole_number(1).check("top", top)
    if words and among:
        raise typer.BadParameter("give words or --among, not both")
    listed = read_among(among)
    vectors = open_vectors(model, limit, encoding)
    keys, *poles = (
        [typed_key(text, vectors) for text in part or ()] for part in (words, start, end)
    )
    note_unseen([*keys, *poles[0], *poles[1]], vectors)
    placed = project(vectors, keys or known_keys(listed, vectors), *poles)
    show_results(placed if keys else placed[:top] + placed[top:][-top:], as_json)


def classes(
    model: VectorsFile,
    classes: Annotated[int, typer.Option(help="How many classes to make.")] = 100,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="Write each key's class: with commas for .csv, as JSON for .json, and otherwise "
            "with tabs.",
        ),
    ] = None,
    top: Annotated[int, typer.Option(help="How many keys of each class to show.")] = 10,
    seed: Seed = 0,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Group the keys into classes by k-means."""
    whole_number(1).check("top", top)
    if output is not None:
        check_output(output, "classes", [model], force)
    vectors = open_vectors(model, limit, encoding)
    with activity("Grouping"):
        labels = word_classes(vectors, classes, seed=seed)
    if as_json or output is not None:
        with opened(output) as file:
            if as_json or suffix_of(output) == ".json":
                print(
                    json.dumps([{"key": key, "class": n} for key, n in labels.items()]), file=file
                )
            else:
                write_table(file, output, ["key", "class"], labels.items())
    if not as_json:
        members: dict[int, list[str]] = {}
        for key, label in labels.items():
            members.setdefault(label, []).append(str(key))
        rows = ((n, f"{len(keys):,}", ", ".join(keys[:top])) for n, keys in members.items())
        print_table([("Class", "Keys", "The first"), *rows])
