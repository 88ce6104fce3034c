"""`w2v sentences`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from w2v._support.arrays import Floats
from w2v._support.files import whole_file
from w2v._support.packing import display_name
from w2v.analysis import SentenceEncoder
from w2v.cli.arguments import (
    AsJson,
    Encoding,
    Force,
    Limit,
    Top,
    VectorsFile,
    lines_of,
    open_vectors,
)
from w2v.cli.destinations import Destination, Format
from w2v.cli.outputs import check_output
from w2v.cli.terminal import print_json, print_table
from w2v.vectors.vectors import Vectors


def _file(meaning: str) -> object:
    return typer.Option(metavar="FILE", help=meaning, readable=False)


def sentences(
    model: VectorsFile,
    texts: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SENTENCE]...", help="Two to compare, or one to search for."),
    ] = None,
    search: Annotated[Path | None, _file("List this file's lines nearest to the sentence.")] = None,
    embed: Annotated[Path | None, _file("Write a vector for each line of this file.")] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="For --embed: a .npy matrix, or vectors whose keys are the line numbers.",
        ),
    ] = None,
    fit: Annotated[
        Path | None, _file("Fit on these lines, not on those searched or embedded.")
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
    format: Format = None,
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
        _write_embedded(encode(lines), destination or output, as_json)
        return
    if examples:
        encoder.fit(examples)
    if search:
        _show_found(encoder.search(texts[0], lines, top=top), lines, as_json)
    elif as_json:
        print_json({"similarity": encoder.similarity(*texts)})
    else:
        print_table([[f"{encoder.similarity(*texts):.3f}"]])


def _read_sentences(path: Path | None) -> list[str]:
    lines = [] if path is None else lines_of(path)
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
    if as_json:
        print_json(record | {"zero_vectors": zeros})
    else:
        print_table([("Wrote", description), ("Zero vectors", f"{zeros:,}")])


def _show_found(found: list[tuple[int, float]], lines: list[str], as_json: bool) -> None:
    if as_json:
        print_json([{"line": n + 1, "score": score, "text": lines[n]} for n, score in found])
    else:
        print_table((f"{score:.3f}", n + 1, lines[n]) for n, score in found)
