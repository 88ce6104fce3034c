"""The commands for documents: `doc2vec`, `infer` and `similar-documents`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import click

from w2v.cli.arguments import (
    AsJson,
    Checkpoint,
    CheckpointInterval,
    Force,
    FormatFlag,
    ModelFormat,
    NoColumn,
    Output,
    Resume,
    Top,
    column_for,
    output_option,
)
from w2v.cli.parameters import Argument, Option
from w2v.cli.rows import RowsOutput
from w2v.cli.runs import RunFiles
from w2v.cli.settings import with_flags_for
from w2v.cli.terminal import activity, show_results
from w2v.formats.writing import choose_format
from w2v.models.doc2vec import NOT_FOR_DOCUMENTS, Doc2Vec
from w2v.text.documents import DocumentReader
from w2v.text.settings import ReadingSettings
from w2v.training import checkpoints
from w2v.training.settings import DocumentSettings
from w2v.vectors.vectors import table_of

_TEXTS_HELP = (
    "Text with a document on each line, or CSV, JSON Lines or Parquet tables with one in each "
    "row: files (compressed or not), folders, or - for standard input."
)
ModelFile = Annotated[Path, Argument(help="A file from `w2v doc2vec`.")]
IdColumn = Annotated[
    str | None,
    Option("--id", metavar="COLUMN", help="The column of ids. Without it, documents count from 0."),
]
PerFile = Annotated[
    bool, Option("--per-file", help="Take each file as one document, and its path as its id.")
]


@with_flags_for(DocumentSettings, NOT_FOR_DOCUMENTS)
def doc2vec(
    output: Output,
    texts: Annotated[
        list[Path] | None,
        Argument(help=f"{_TEXTS_HELP} With --resume, optional."),
    ] = None,
    ids: IdColumn = None,
    per_file: PerFile = False,
    format: ModelFormat = None,
    checkpoint: Checkpoint = None,
    checkpoint_interval: CheckpointInterval = 300,
    resume: Resume = False,
    force: Force = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    if not (checkpoint if resume else texts):
        raise click.UsageError("--resume needs --checkpoint PATH" if resume else "name the texts")
    if format is None and output.lower().endswith(".npy"):
        raise click.UsageError("write a .parquet or .w2v file; `w2v infer` writes a .npy matrix")
    run = RunFiles(output, choose_format(output, format), checkpoint, checkpoint_interval, resume)
    run.check(texts or [], None, force)

    started = time.perf_counter()
    if checkpoint and resume:
        _, recipe = checkpoints.recipe_of(checkpoint, settings, "doc2vec")
        settings = {name: v for name, v in recipe.items() if name not in NOT_FOR_DOCUMENTS}
    with activity("Reading"):
        if texts:
            model = Doc2Vec(texts, ids, per_file=per_file, **settings)
        else:
            model = Doc2Vec.load(str(checkpoint))
    run.train_and_save(model, started, settings, as_json)


def infer(
    model: ModelFile,
    texts: Annotated[list[Path], Argument(help=_TEXTS_HELP)],
    output: Annotated[str, output_option("A .npy matrix, or vectors by id, such as .parquet.")],
    column: Annotated[
        str | None, Option(help="The column that holds the text; by default, the model's.")
    ] = None,
    no_column: NoColumn = False,
    ids: IdColumn = None,
    per_file: PerFile = False,
    encoding: Annotated[str, Option(help="That of the texts.")] = "utf-8",
    threads: Annotated[int | None, Option(min=1, help="By default, all the cores.")] = None,
    format: FormatFlag = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    to = RowsOutput.checked(output, format, [model, *texts], force)
    named = column_for(column, no_column)
    with activity("Reading"):
        opened = Doc2Vec.load(model)
        reading = opened.settings.only(ReadingSettings).with_optional_column()
        reading = replace(
            reading, column=reading.column if named is None else named, encoding=encoding
        )
        read = to.suited(DocumentReader(texts, reading, ids, per_file).labelled())
    if not any(read.texts):
        raise ValueError(f"{texts[0]} has no text; put one document on each line, or in each row")
    with activity("Inferring"):
        matrix = opened.infer(read.texts, threads=threads)
    to.write(matrix, read, as_json)


def similar_documents(
    model: ModelFile,
    id: Annotated[str | None, Argument(help="That of one of the model's documents.")] = None,
    text: Annotated[str | None, Option(help="Any text, in place of an id.")] = None,
    top: Top = 10,
    as_json: AsJson = False,
) -> None:
    if (id is None) == (text is None):
        raise click.UsageError('give a document\'s id, or --text "some words"')
    with activity("Reading"):
        opened = Doc2Vec.load(model)
    if text is not None:
        return show_results(opened.search(text, top=top), as_json)
    keys = table_of(vectors := opened.document_vectors).keys
    if (key := keys.typed(str(id))) not in vectors:
        first = ", ".join(f"{each!r:.40}" for each in keys.at(range(min(len(keys), 3))))
        raise ValueError(
            f"no document has the id {key!r:.60}; the first are {first}. For a text, use --text"
        )
    show_results(vectors.most_similar(key, top=top), as_json)
