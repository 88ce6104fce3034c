"""The commands on one table: `relation`, `axis`, `classes`, `postprocess` and `sentences`."""

import json
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from w2v import analysis
from w2v._support.arrays import Floats
from w2v._support.files import display_name, whole_file
from w2v._support.messages import three_places
from w2v._support.options import COUNT
from w2v._support.streams import lines_of, read_text
from w2v.analysis import Relation, SentenceEncoder, project, word_classes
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
    file_option,
    given_pairs,
    open_among,
    open_vectors,
    output_option,
    typed_keys,
)
from w2v.cli.outputs import Destination, check_output
from w2v.cli.terminal import (
    activity,
    as_records,
    opened,
    print_json,
    print_table,
    show,
    show_results,
    suffix_of,
    write_table,
)
from w2v.vectors.vectors import Vectors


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
    COUNT.check("top", top)
    if words and among:
        raise typer.BadParameter("give words or --among, not both")
    vectors, candidates = open_among(among, model, limit, encoding)
    keys, *poles = (typed_keys(texts, vectors) for texts in (words, start, end))
    placed = project(vectors, keys or candidates, *poles)
    show_results(placed if keys else placed[:top] + placed[top:][-top:], as_json)


def classes(
    model: VectorsFile,
    classes: Annotated[int, typer.Option(help="How many classes to make.")] = 100,
    output: Annotated[
        str | None,
        output_option(
            "Write each key's class: with commas for .csv, as JSON for .json, and otherwise "
            "with tabs."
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
    COUNT.check("top", top)
    if output is not None:
        check_output(output, "classes", [model], force)
    vectors = open_vectors(model, limit, encoding)
    with activity("Grouping"):
        labels = word_classes(vectors, classes, seed=seed)
    if as_json or output is not None:
        with opened(output) as file:
            if as_json or suffix_of(output) == ".json":
                records = [{"key": key, "class": n} for key, n in labels.items()]
                print(json.dumps(records), file=file)
            else:
                write_table(file, output, ["key", "class"], labels.items())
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
        bool, typer.Option("--centre", "--center", help="Take away the mean, as every step does.")
    ] = False,
    components: Annotated[
        int | None, typer.Option("--remove-top", help="Remove this many top components.")
    ] = None,
    dimension: Annotated[int | None, typer.Option(help="Reduce to this size by PCA.")] = None,
    whiten: Annotated[
        bool, typer.Option("--whiten", help="Give every direction the same variance.")
    ] = False,
    weighted: Annotated[
        bool,
        typer.Option("--weighted", help="Centre or whiten with each key's frequency as weight."),
    ] = False,
    format: FormatFlag = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Centre, reduce or whiten vectors.

    The steps run in this order: --remove-top, --dimension, --centre, --whiten.
    """
    if weighted and not (centre or whiten):
        raise typer.BadParameter("choose --centre or --whiten")
    if not (centre or whiten) and components is None and dimension is None:
        raise typer.BadParameter("choose --centre, --remove-top, --dimension or --whiten")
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


def sentences(
    model: VectorsFile,
    texts: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SENTENCE]...", help="Two to compare, or one to search for."),
    ] = None,
    search: Annotated[
        Path | None, file_option("List this file's lines nearest to the sentence.")
    ] = None,
    embed: Annotated[Path | None, file_option("Write a vector for each line of this file.")] = None,
    output: Annotated[
        str | None,
        output_option("For --embed: a .npy matrix, or vectors whose keys are the line numbers."),
    ] = None,
    fit: Annotated[
        Path | None, file_option("Fit on these lines, not on those searched or embedded.")
    ] = None,
    weighting: Annotated[str, typer.Option(help="sif, tfidf or mean.")] = "sif",
    components: Annotated[
        int | None,
        typer.Option(help="Remove this many top directions; by default they are only damped."),
    ] = None,
    smoothing: Annotated[float, typer.Option(help="The a of SIF's a / (a + frequency).")] = 1e-2,
    tokenizer: Annotated[
        str | None, typer.Option(help="Such as unicode or whitespace; by default, the model's.")
    ] = None,
    top: Top = 10,
    format: FormatFlag = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Compare two sentences, search a file's lines, or embed them."""
    texts, file = texts or [], search or embed
    asked = len(texts), bool(search), bool(embed), output is not None
    if asked not in ((2, False, False, False), (1, True, False, False), (0, False, True, True)):
        raise typer.BadParameter(
            "give two sentences in quotes, or one with --search FILE, or --embed FILE with -o PATH"
        )
    if not (file or fit) and (weighting == "tfidf" or components):
        raise typer.BadParameter("tfidf and --components are learnt from text; add --fit FILE")
    inputs = model, file, fit
    destination = None
    if output is not None and format is None and output.lower().endswith(".npy"):
        check_output(output, "npy", inputs, force)
    elif output is not None:
        destination = Destination.checked(output, format, inputs, force)
    lines = _read_sentences(file)
    examples = _read_sentences(fit) if fit and fit != file else lines

    vectors = open_vectors(model, limit, encoding)
    encoder = SentenceEncoder(vectors, weighting, smoothing=smoothing, tokenizer=tokenizer)
    if components is not None:
        encoder.set_params(components=components)
    if output is not None:
        encode = encoder.fit_transform if examples is lines else encoder.fit(examples).transform
        return _write_embedded(encode(lines), destination or output, as_json)
    if examples:
        encoder.fit(examples)
    if search:
        found = encoder.search(texts[0], lines, top=top)
        records = [{"line": n + 1, "score": score, "text": lines[n]} for n, score in found]
        show(as_json, records, ((f"{score:.3f}", n + 1, lines[n]) for n, score in found))
    else:
        cosine = encoder.similarity(*texts)
        show(as_json, {"similarity": cosine}, [[f"{cosine:.3f}"]])


def _read_sentences(path: Path | None) -> list[str]:
    lines = [] if path is None else lines_of(read_text(path))
    if path and not any(map(str.strip, lines)):
        raise ValueError(f"{display_name(path)} has no text; put one sentence on each line")
    return lines


def _write_embedded(matrix: Floats, to: Destination | str, as_json: bool) -> None:
    if isinstance(to, Destination):
        description, record = to.save(Vectors(range(1, len(matrix) + 1), matrix))
    else:
        with whole_file(to) as draft, draft.open("wb") as file:
            np.save(file, matrix)
        description = f"{to}: {len(matrix):,} rows of {matrix.shape[1]} dimensions"
        record = {"files": [to], "format": "npy", "keys": len(matrix), "dimension": matrix.shape[1]}
    zeros = int(np.count_nonzero(~matrix.any(axis=1)))
    rows = ("Wrote", description), ("Zero vectors", f"{zeros:,}")
    show(as_json, record | {"zero_vectors": zeros}, rows)
