"""The commands on one table: `relation`, `axis`, `classes` and `postprocess`."""

import json
from itertools import chain
from typing import Annotated, Any

import click
import numpy as np

from w2v import analysis
from w2v._support.messages import three_places
from w2v._support.options import COUNT
from w2v.analysis import Relation, project, word_classes
from w2v.cli.arguments import (
    Among,
    AsJson,
    Encoding,
    Force,
    FormatFlag,
    Limit,
    Output,
    PairFlags,
    PairsFile,
    Seed,
    Top,
    VectorsFile,
    given_pairs,
    open_among,
    open_vectors,
    output_option,
    typed_keys,
)
from w2v.cli.estimates import have_runs, open_runs, show_records
from w2v.cli.outputs import COLUMNS, Destination, check_output
from w2v.cli.parameters import Argument, Option
from w2v.cli.terminal import (
    activity,
    as_records,
    opened,
    print_json,
    print_table,
    suffix_of,
    write_table,
)
from w2v.formats.parquet import column_of, write_parquet


def relation(
    model: VectorsFile,
    words: Annotated[list[str] | None, Argument(help="Keys to apply it to.")] = None,
    pair: PairFlags = None,
    pairs: PairsFile = None,
    top: Top = 3,
    among: Among = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    if not (examples := given_pairs(pair, pairs)):
        raise click.UsageError('give examples, as in --pair "france paris" or --pairs FILE')
    vectors, candidates = open_among(among, model, limit, encoding)
    learnt, keys = Relation(vectors, examples), typed_keys(words, vectors)
    answers = [(key, learnt.apply(key, top, among=candidates)) for key in keys]
    if as_json:
        record = {
            "consistency": learnt.consistency,
            "examples": [{"pair": pair, "cosine": c} for pair, c in learnt.examples.items()],
            "answers": [{"key": key, "results": as_records(found)} for key, found in answers],
        }
        return print_json(record)
    rows = [(*pair, three_places(cosine)) for pair, cosine in learnt.examples.items()]
    print_table([("Example", "", "Cosine to the others"), *rows])
    print(f"Consistency: {three_places(learnt.consistency)}")
    if answers:
        print()
        print_table((key, near, three_places(c)) for key, found in answers for near, c in found)


def axis(
    model: VectorsFile,
    start: Annotated[
        list[str], Option("--from", metavar="KEY", help="The negative pole; may be repeated.")
    ],
    end: Annotated[
        list[str], Option("--to", metavar="KEY", help="The positive pole; may be repeated.")
    ],
    words: Annotated[
        list[str] | None, Argument(help="With none, the --top keys at each end are listed.")
    ] = None,
    top: Top = 10,
    among: Among = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    COUNT.check("top", top)
    if words and among:
        raise click.UsageError("give words or --among, not both")
    vectors, candidates = open_among(among, model, limit, encoding)
    keys, *poles = (typed_keys(texts, vectors) for texts in (words, start, end))
    placed = project(vectors, keys or candidates, *poles)
    placed = placed if keys else placed[:top] + placed[top:][-top:]
    records: list[dict[str, Any]] = as_records(placed)
    if (runs := open_runs(model, limit)) and have_runs(chain(keys, *poles), vectors):
        estimates = dict(runs.project([key for key, _ in placed], *poles))
        for record in records:
            _, record["low"], record["high"] = estimates[record["key"]]
    show_records(records, as_json)


def classes(
    model: VectorsFile,
    classes: Annotated[int, Option(help="How many classes to make.")] = 100,
    output: Annotated[
        str | None,
        output_option(
            "Write each key's class: with commas for .csv, as JSON for .json, as Parquet for "
            ".parquet, and otherwise with tabs."
        ),
    ] = None,
    top: Annotated[int, Option(help="How many keys of each class to show.")] = 10,
    seed: Seed = 0,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    COUNT.check("top", top)
    if output is not None:
        check_output(output, "classes", [model], force)
    vectors = open_vectors(model, limit, encoding)
    with activity("Grouping"):
        labels = word_classes(vectors, classes, seed=seed)
    if output and suffix_of(output) == ".parquet":
        write_parquet(output, {"key": column_of([*labels]), "class": np.array([*labels.values()])})
    elif as_json or output is not None:
        with opened(output) as file:
            if as_json or suffix_of(output) == ".json":
                records = [{"key": key, "class": n} for key, n in labels.items()]
                print(json.dumps(records), file=file)
            else:
                write_table(file, output, COLUMNS["classes"], labels.items())
    if not as_json:
        members: dict[int, list[str]] = {}
        for key, label in labels.items():
            members.setdefault(label, []).append(str(key))
        rows = ((n, f"{len(keys):,}", ", ".join(keys[:top])) for n, keys in members.items())
        print_table([("Class", "Keys", "The first"), *rows])


def postprocess(
    model: VectorsFile,
    output: Output,
    centre: Annotated[
        bool, Option("--centre", "--center", help="Take away the mean, as every step does.")
    ] = False,
    components: Annotated[
        int | None, Option("--remove-top", help="Remove this many top components.")
    ] = None,
    dimension: Annotated[int | None, Option(help="Reduce to this size by PCA.")] = None,
    whiten: Annotated[
        bool, Option("--whiten", help="Give every direction the same variance.")
    ] = False,
    weighted: Annotated[
        bool,
        Option("--weighted", help="Centre or whiten with each key's frequency as weight."),
    ] = False,
    format: FormatFlag = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """The steps run in this order: --remove-top, --dimension, --centre, --whiten."""
    if weighted and not (centre or whiten):
        raise click.UsageError("choose --centre or --whiten")
    if not (centre or whiten) and components is None and dimension is None:
        raise click.UsageError("choose --centre, --remove-top, --dimension or --whiten")
    destination = Destination.checked(output, format, [model], force)
    vectors = open_vectors(model, limit, encoding)
    with activity("Working"):
        if components is not None:
            vectors = analysis.remove_top(vectors, components)
        if dimension is not None:
            vectors = analysis.pca(vectors, dimension)
        if centre:
            vectors = analysis.centre(vectors, weighted=weighted)
        if whiten:
            vectors = analysis.whiten(vectors, weighted=weighted)
    destination.save_and_tell(vectors, as_json)
