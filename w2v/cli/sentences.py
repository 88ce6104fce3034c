"""The command `sentences`, which compares, searches and embeds lines or the rows of a table."""

from pathlib import Path
from typing import Annotated

import click

from w2v._support.files import display_name
from w2v.analysis import SentenceEncoder
from w2v.cli.arguments import (
    AsJson,
    Encoding,
    Force,
    FormatFlag,
    Limit,
    NoColumn,
    Top,
    VectorsFile,
    column_for,
    file_option,
    open_vectors,
    output_option,
)
from w2v.cli.parameters import Argument, Option
from w2v.cli.rows import RowsOutput
from w2v.cli.terminal import show
from w2v.text.documents import Labelled, Utf8Settings, read_with_ids


def sentences(
    model: VectorsFile,
    texts: Annotated[
        list[str] | None,
        Argument(metavar="[SENTENCE]...", help="Two to compare, or one to search for."),
    ] = None,
    search: Annotated[
        Path | None, file_option("List this file's lines or rows nearest to the sentence.")
    ] = None,
    embed: Annotated[
        Path | None, file_option("Write a vector for each line or row of this file.")
    ] = None,
    column: Annotated[str | None, Option(help="The column of a table that holds the text.")] = None,
    no_column: NoColumn = False,
    id: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The column that names each row; by default, id."),
    ] = None,
    output: Annotated[
        str | None,
        output_option(
            "For --embed: a .npy matrix, or vectors, such as .parquet, by id or by line."
        ),
    ] = None,
    fit: Annotated[
        Path | None, file_option("Fit on this text, not on that which is searched or embedded.")
    ] = None,
    weighting: Annotated[
        str, Option(help="How words are weighed.", choices=["sif", "tfidf", "mean"])
    ] = "sif",
    components: Annotated[
        int | None,
        Option(help="Remove this many top directions; by default they are only damped."),
    ] = None,
    smoothing: Annotated[float, Option(help="The a of SIF's a / (a + frequency).")] = 1e-2,
    tokenizer: Annotated[
        str | None, Option(help="Such as unicode or whitespace; by default, the model's.")
    ] = None,
    top: Top = 10,
    format: FormatFlag = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    texts, file = texts or [], search or embed
    asked = len(texts), bool(search), bool(embed), output is not None
    if asked not in ((2, False, False, False), (1, True, False, False), (0, False, True, True)):
        raise click.UsageError(
            "give two sentences in quotes, or one with --search FILE, or --embed FILE with -o PATH"
        )
    if not (file or fit) and (weighting == "tfidf" or components):
        raise click.UsageError("tfidf and --components are learnt from text; add --fit FILE")
    reading = Utf8Settings(column=column_for(column, no_column))
    if (id and not file) or (column and not (file or fit)):
        raise click.UsageError("--column and --id name columns of a table, so they need one")
    to = None if output is None else RowsOutput.checked(output, format, [model, file, fit], force)
    read = _read_texts(file, reading, id) if file else Labelled([], "line", [])
    read = to.suited(read) if to else read
    examples = lines = read.texts
    if fit and fit != file:
        examples = _read_texts(fit, reading.with_optional_column() if file else reading).texts

    vectors = open_vectors(model, limit, encoding)
    encoder = SentenceEncoder(vectors, weighting, smoothing=smoothing, tokenizer=tokenizer)
    if components is not None:
        encoder.set_params(components=components)
    if to:
        encode = encoder.fit_transform if examples is lines else encoder.fit(examples).transform
        return to.write(encode(lines), read, as_json)
    if examples:
        encoder.fit(examples)
    if search:
        found = encoder.search(texts[0], lines, top=top)
        name = read.id_name if read.id_name in ("line", "row") else "id"
        records = [{name: read.ids[n], "score": score, "text": lines[n]} for n, score in found]
        show(as_json, records, ((f"{score:.3f}", read.ids[n], lines[n]) for n, score in found))
    else:
        cosine = encoder.similarity(*texts)
        show(as_json, {"similarity": cosine}, [[f"{cosine:.3f}"]])


def _read_texts(path: Path, settings: Utf8Settings, id: str | None = None) -> Labelled:
    read = read_with_ids(path, settings, id)
    if not any(text.strip() if isinstance(text, str) else text for text in read.texts):
        raise ValueError(f"{display_name(path)} has no text; put one sentence on each line")
    return read
