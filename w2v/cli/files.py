"""The commands on a file as such: `convert` and `info`."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import click
import numpy as np

from w2v._support.files import check_readable
from w2v._support.options import COUNT
from w2v.cli.arguments import (
    AsJson,
    Encoding,
    Force,
    FormatFlag,
    Limit,
    VectorsFile,
    open_vectors,
    output_option,
)
from w2v.cli.ensembles import show_ensemble
from w2v.cli.outputs import Destination, check_output, size_of
from w2v.cli.parameters import Argument, Option
from w2v.cli.recommending import record_of, rows_of
from w2v.cli.runs import training_record
from w2v.cli.terminal import print_table, show, tell
from w2v.cli.training import corpus_size, describe_corpus, show_phrases
from w2v.formats.native import peek
from w2v.models.doc2vec import Doc2Vec
from w2v.models.ensemble.model import Ensemble
from w2v.models.ensemble.storage import KINDS as ENSEMBLES
from w2v.models.model import Model, state_of
from w2v.models.recommender.model import Recommender
from w2v.text.corpus import read_corpus
from w2v.text.phrases import Phrases
from w2v.training.checkpoints import Checkpointer
from w2v.training.storage import read_model
from w2v.vectors.vectors import Vectors, table_of

Pickler: TypeAlias = Literal["gensim", "pickle"]


def convert(
    model: VectorsFile,
    target: Annotated[str | None, Argument(metavar="OUTPUT", help="The file to write.")] = None,
    output: Annotated[str | None, output_option("The same, as a flag.")] = None,
    format: FormatFlag = None,
    dtype: Annotated[
        str, Option(help="float16 halves a w2v file.", choices=["float32", "float16"])
    ] = "float32",
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    source: Annotated[
        Pickler | None,
        Option(
            "--from",
            help="Read a file from gensim's save(), or a pickle of w2v's. This runs its code.",
        ),
    ] = None,
    documents: Annotated[
        bool, Option("--documents", help="Of a Doc2Vec, write those, and not its words.")
    ] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    if (target and output) or not (output := target or output):
        raise click.UsageError("name one file to write")
    # What a pickle becomes is known only once it has been read.
    destination = Destination.checked(output, format, [model], force or bool(source), dtype)
    if documents:
        if source or limit:
            raise click.UsageError("--documents takes no --from and no --limit")
        return destination.save_and_tell(Doc2Vec.load(model).document_vectors, as_json)
    if source is None:
        return destination.save_and_tell(open_vectors(model, limit, encoding), as_json)
    if encoding != "utf-8":
        raise click.UsageError("--from takes no --encoding")
    limit = COUNT.or_none().check("limit", limit)
    check_readable(model)
    tell("warning", f"{model} will now be unpickled, which runs any code in it")
    _write_unpickled(model, source, destination, limit, force, as_json)


def _write_unpickled(
    path: Path, source: Pickler, to: Destination, limit: int | None, force: bool, as_json: bool
) -> None:
    """In our own format it keeps all that is needed to train on. Any other gets the vectors."""
    from w2v.compat import gensim
    from w2v.compat.gensim_pickles import load_gensim_pickle
    from w2v.compat.migration import load_old_pickle, main_object

    found: Any
    if source == "gensim":
        found = load_gensim_pickle(path)
    else:
        found = main_object(load_old_pickle(path), path)
    output, is_whole = to.files[0], to.format == "w2v" and to.dtype == "float32" and not limit
    if is_whole and not isinstance(found, Vectors):
        if isinstance(found, Model) and (state := state_of(found)).run:
            check_output(output, "checkpoint", [path], force)
            Checkpointer(output, math.inf, state)  # which saves the run, and its corpus, at once
        else:
            kind = "model" if isinstance(found, Model) else getattr(found, "saved_as", "phrases")
            check_output(output, kind, [path], force)
            found.save(output)
        record = {"files": to.files, "format": "w2v", "class": type(found).__name__}
        return show(as_json, record, [("Wrote", f"{output}: {found}")])

    match found:
        case Model():
            vectors = found.vectors
        case gensim.Word2Vec():
            vectors = found.wv.to_native()
        case gensim.KeyedVectors():
            vectors = found.to_native()
        case Vectors():
            vectors = found
        case _:
            raise ValueError(f"{path} holds phrases; write them to a .w2v file, with no other flag")
    check_output(output, to.format, [path], force)
    to.save_and_tell(vectors.subset(vectors.keys[:limit]) if limit else vectors, as_json)


def info(
    model: VectorsFile, limit: Limit = None, encoding: Encoding = "utf-8", as_json: AsJson = False
) -> None:
    start = peek(model)
    if (kind := start and start.kind) == "corpus":
        corpus = read_corpus(model, {})
        record = {**corpus_size(corpus), "settings": corpus.settings.stored()}
        described = {"corpus": describe_corpus(corpus)} | vars(corpus.settings)
        return show(as_json, record, described.items())
    if kind == "phrases":
        return show_phrases(Phrases.load(model), 20, as_json)
    if kind == "recommender":
        shop = Recommender.load(model)
        return show(as_json, record_of(shop), rows_of(shop))
    if kind in ENSEMBLES:
        return show_ensemble(Ensemble.load(model), as_json)
    state = read_model(model) if kind == "model" else None
    table = table_of(vectors := open_vectors(model, limit, encoding))
    zeros = int(np.count_nonzero(table.lengths == 0))
    facts = {**size_of(vectors), "zero_vectors": zeros, "first_keys": vectors.keys[:10]}
    if documents := state and len(state.weights.documents):
        facts["documents"] = documents
    of_drop_in = start and "compat" in start.metadata
    other = "an object of the drop-in for gensim" if of_drop_in else "none; vectors only"
    rows = {
        "model": state.kind if state else other,
        "vectors": f"{len(table):,} of {table.dimension} dimensions",
        "first keys": " ".join(map(str, vectors.keys[:10])),
        "documents": documents and f"{documents:,}",
        "zero vectors": zeros and f"{zeros:,}",
        "n-gram rows": table.ngrams and f"{len(table.ngrams.rows):,}",
    }
    if state and state.run:
        rows["checkpoint"] = f"{state.epochs_done} of {state.settings.epochs} epochs are done"
    settings = vars(state.settings).items() if state else ()
    shown = [*(row for row in rows.items() if row[1]), *settings]
    show(as_json, facts | (training_record(state) if state else {"model": None}), shown)
    if state and state.history and not as_json:
        print()
        line = "{loss:.4f} {words_read:,} {words_trained:,} {seconds:.2f} {precision}"
        epochs = ([n, *line.format(**vars(e)).split()] for n, e in enumerate(state.history, 1))
        headings = "Epoch", "Loss", "Words read", "Words trained", "Seconds", "Precision"
        print_table([headings, *epochs])
