"""`w2v convert` and `w2v info`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from w2v._support.options import whole_number
from w2v.cli.arguments import AsJson, Encoding, Force, Limit, VectorsFile, open_vectors
from w2v.cli.corpora import show_corpus, show_phrases
from w2v.cli.destinations import Destination, Format, size_of
from w2v.cli.outputs import check_output
from w2v.cli.terminal import print_json, print_table, tell
from w2v.formats.native import kind_of
from w2v.text.corpus import Corpus
from w2v.text.phrases import Phrases
from w2v.training.models import Model, load


def convert(
    model: VectorsFile,
    target: Annotated[
        str | None, typer.Argument(metavar="OUTPUT", help="The file to write.")
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PATH", help="The same, as a flag.")
    ] = None,
    format: Format = None,
    dtype: Annotated[str, typer.Option(help="float16 halves a w2v file.")] = "float32",
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="gensim",
            help="Read a file from gensim's save(), through gensim. This runs the file's code.",
        ),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write vectors in another format."""
    if (target and output) or not (output := target or output):
        raise typer.BadParameter("name one file to write")
    # What a pickle becomes is known only once it has been read.
    destination = Destination.checked(output, format, [model], force or bool(source), dtype)
    if source is None:
        destination.save_and_tell(open_vectors(model, limit, encoding), as_json)
    elif source.lower() != "gensim" or encoding != "utf-8":
        raise typer.BadParameter("--from takes only gensim, and no --encoding")
    else:
        limit = whole_number(1).or_none().check("limit", limit)
        _convert_pickle(model, destination, limit, force, as_json)


def _convert_pickle(
    path: Path, destination: Destination, limit: int | None, force: bool, as_json: bool
) -> None:
    """In our own format it keeps all that `w2v.compat.gensim` needs to train on."""
    from w2v.compat import gensim, pickles

    pickles.check_can_read(path)
    tell("warning", f"gensim will now unpickle {path}, which runs any code in it")
    twin = pickles.read_pickle(path)
    table = twin.wv if isinstance(twin, gensim.Word2Vec) else twin
    if destination.format == "w2v" and destination.dtype == "float32" and not limit:
        check_output(destination.files[0], twin._stored_name, [path], force)
        twin.save(destination.files[0])
        record = {"files": destination.files, "format": "w2v", "class": type(twin).__name__}
        print_json(record) if as_json else print_table(
            [("Wrote", f"{destination.files[0]}: {twin}")]
        )
    elif isinstance(table, gensim.KeyedVectors):
        check_output(destination.files[0], destination.format, [path], force)
        vectors = table.to_native()
        destination.save_and_tell(
            vectors.subset(vectors.keys[:limit]) if limit else vectors, as_json
        )
    else:
        raise ValueError(f"{path} holds phrases; write them to a .w2v file, with no other flag")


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
            (
                n,
                f"{e.loss:.4f}",
                f"{e.words_read:,}",
                f"{e.words_trained:,}",
                f"{e.seconds:.2f}",
                e.precision,
            )
            for n, e in enumerate(loaded.history, 1)
        )
        headings = "Epoch", "Loss", "Words read", "Words trained", "Seconds", "Precision"
        print_table([headings, *epochs])


def _progress(model: Model) -> str:
    return f"{model._state.epochs_done} of {model.settings.epochs} epochs are done"


def training_record(model: Model) -> dict[str, Any]:
    history = [asdict(epoch) for epoch in model.history]
    return {"model": model._kind, "settings": model.settings._stored(), "history": history}
