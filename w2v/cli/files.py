"""`w2v convert` and `w2v info`."""

import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from w2v._support.packing import split_suffixes
from w2v.cli.arguments import AsJson, Encoding, Limit, VectorsFile, check_output, open_vectors
from w2v.cli.corpora import show_corpus, show_phrases
from w2v.cli.terminal import activity, print_json, print_table
from w2v.formats.native import kind_of
from w2v.formats.writing import FORMAT_BY_SUFFIX, choose_format, files_of
from w2v.text.corpus import Corpus
from w2v.text.phrases import Phrases
from w2v.training.models import Model, load
from w2v.vectors.vectors import Vectors

FORMAT_HELP = "By default, text for .txt and .vec, binary for .bin, and otherwise w2v."


def convert(
    model: VectorsFile,
    target: Annotated[
        str | None, typer.Argument(metavar="OUTPUT", help="The file to write.")
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PATH", help="The same, as a flag.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(help=f"w2v, text, binary, glove or projector. {FORMAT_HELP}")
    ] = None,
    dtype: Annotated[str, typer.Option(help="float16 halves a w2v file.")] = "float32",
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Write vectors in another format."""
    if (target and output) or not (output := target or output):
        raise typer.BadParameter("name one file to write")
    if format is None and split_suffixes(output)[1].lower() not in ("", *FORMAT_BY_SUFFIX):
        message = f"{output} gets w2v's own format, whatever its name; --format chooses another"
        warnings.warn(message, stacklevel=1)
    format = choose_format(output, format, dtype)
    files = files_of(output, format)
    for file in files:
        check_output(file, [model], "the input")

    vectors = open_vectors(model, limit, encoding)
    with activity("Writing"):
        vectors.save(output, format, dtype=dtype)
    if as_json:
        print_json({"files": files, "format": format, **size_of(vectors)})
    else:
        print_table([("Wrote", describe_output(files, format, vectors))])


def describe_output(files: list[str], format: str, vectors: Vectors) -> str:
    megabytes = sum(Path(file).stat().st_size for file in files) / 1e6
    written = "{keys:,} vectors of {dimension} dimensions".format(**size_of(vectors))
    return f"{' and '.join(files)}: {written} ({format} format, {megabytes:,.1f} MB)"


def size_of(vectors: Vectors) -> dict[str, int]:
    return {"keys": len(vectors), "dimension": vectors.matrix.shape[1]}


def info(
    model: VectorsFile, limit: Limit = None, encoding: Encoding = "utf-8", as_json: AsJson = False
) -> None:
    """Show what a file holds: its size, settings and training history."""
    if (kind := kind_of(model)) == "corpus":
        return show_corpus(Corpus.load(model), as_json)
    if kind == "phrases":
        return show_phrases(Phrases.load(model), 20, as_json)
    loaded = load(model) if kind == "model" else None
    vectors = open_vectors(model, limit, encoding)
    zeros = int(np.count_nonzero(vectors._lengths == 0))
    if as_json:
        facts = {**size_of(vectors), "zero_vectors": zeros, "first_keys": vectors.keys[:10]}
        print_json(facts | (training_record(loaded) if loaded else {"model": None}))
        return
    print_table(
        [
            ("model", loaded._kind if loaded else "none; vectors only"),
            ("vectors", "{keys:,} of {dimension} dimensions".format(**size_of(vectors))),
            ("first keys", " ".join(map(str, vectors.keys[:10]))),
            *([("zero vectors", f"{zeros:,}")] if zeros else []),
            *([("n-gram rows", f"{len(vectors._ngrams.rows):,}")] if vectors._ngrams else []),
            *([("checkpoint", _progress(loaded))] if loaded and loaded._state.run else []),
            *(vars(loaded.settings).items() if loaded else []),
        ]
    )
    if loaded:
        print()
        epochs = (
            (n, f"{e.loss:.4f}", f"{e.words_read:,}", f"{e.words_trained:,}", f"{e.seconds:.2f}")
            for n, e in enumerate(loaded.history, 1)
        )
        print_table([("Epoch", "Loss", "Words read", "Words trained", "Seconds"), *epochs])


def _progress(model: Model) -> str:
    return f"{model._state.epochs_done} of {model.settings.epochs} epochs are done"


def training_record(model: Model) -> dict[str, Any]:
    history = [asdict(epoch) for epoch in model.history]
    return {"model": model._kind, "settings": model.settings._stored(), "history": history}
