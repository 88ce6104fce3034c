"""`w2v baseline` and `w2v eliza`."""

import time
from pathlib import Path
from typing import Annotated, Any

import typer

from w2v._support.printing import printable
from w2v.baselines import Eliza, count_vectors
from w2v.baselines.eliza.conversation import THERAPIST
from w2v.baselines.methods import checked_settings
from w2v.baselines.settings import CountSettings
from w2v.cli.arguments import (
    AsJson,
    CorpusFiles,
    Encoding,
    Force,
    Limit,
    Output,
    open_vectors,
)
from w2v.cli.corpora import describe_reading
from w2v.cli.destinations import Destination, Format
from w2v.cli.flags import with_flags_for
from w2v.cli.outputs import kept_on_failure
from w2v.cli.terminal import activity, print_json, print_table, typed_lines
from w2v.formats.writing import encode_keys
from w2v.text.corpus import as_corpus
from w2v.text.sources import list_files


@with_flags_for(CountSettings)
def baseline(
    corpus: CorpusFiles,
    output: Output,
    format: Format = None,
    force: Force = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Make vectors by counting, to compare with trained ones."""
    asked = checked_settings(settings)
    destination = Destination.checked(output, format, corpus, force)
    started = time.perf_counter()
    with activity("Reading"):
        encoded = as_corpus(list_files(corpus), settings)
    summary = list(describe_reading(encoded, time.perf_counter() - started, context=None))
    if destination.format != "w2v":  # so as to fail before the work
        encode_keys(encoded._vocabulary.words, asked.embedding_dimension, destination.format)

    started = time.perf_counter()
    with activity("Counting"):
        vectors = count_vectors(encoded, **settings)
    summary.append(("Counted", f"method {asked.method}, in {time.perf_counter() - started:.1f} s"))
    with kept_on_failure(destination.format, vectors=vectors.save):
        wrote, record = destination.save(vectors)
    if as_json:
        print_json(record | {name.lower(): text for name, text in summary})
    else:
        print_table([*summary, ("Wrote", wrote)])


def eliza(
    rules: Annotated[
        Path, typer.Option(help="A script of your own.", show_default=False, readable=False)
    ] = THERAPIST,
    vectors: Annotated[
        Path | None,
        typer.Option(help="Let keywords match their neighbours in these.", readable=False),
    ] = None,
    min_cosine: Annotated[float, typer.Option(help="How near a neighbour must be.")] = 0.6,
    seed: Annotated[int | None, typer.Option(help="Fixes the choice among replies.")] = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Talk to ELIZA, at a prompt or through standard input."""
    partner = Eliza(rules, seed=seed, min_cosine=min_cosine)
    if vectors:
        partner._learn_from(open_vectors(vectors, limit, encoding))  # once the rules are checked
    for text in filter(str.strip, typed_lines("whatever is on your mind")):
        if as_json:
            print_json({"reply": partner.respond(text)})
        else:
            print(printable(partner.respond(text)), flush=True)
