"""The commands for the methods before word2vec: `baseline` and `eliza`."""

import time
from pathlib import Path
from typing import Annotated, Any

from w2v.baselines.eliza import THERAPIST, Eliza
from w2v.baselines.settings import CountSettings, checked_settings
from w2v.baselines.word_matrix import count_vectors
from w2v.cli.arguments import (
    AsJson,
    CorpusFiles,
    Encoding,
    Force,
    FormatFlag,
    Limit,
    Output,
    file_option,
    open_vectors,
)
from w2v.cli.outputs import (
    Destination,
    check_tokenization,
    kept_on_failure,
)
from w2v.cli.parameters import Option
from w2v.cli.runs import (
    by_name,
    describe_reading,
)
from w2v.cli.settings import with_flags_for
from w2v.cli.terminal import (
    activity,
    show,
    typed_lines,
)
from w2v.formats.writing import check_keys
from w2v.text.corpus import Corpus, read_corpus
from w2v.text.files import list_files
from w2v.text.settings import ReadingSettings


@with_flags_for(CountSettings)
def baseline(
    corpus: CorpusFiles,
    output: Output,
    format: FormatFlag = None,
    force: Force = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    asked = checked_settings(settings)
    destination = Destination.checked(output, format, corpus, force)
    started = time.perf_counter()
    with activity("Reading"):
        text = Corpus(list_files(corpus), **ReadingSettings.among(settings))
    encoded = read_corpus(text, {})
    summary = list(describe_reading(encoded.summary(None), started))
    check_keys(encoded.vocabulary.words, asked.embedding_dimension, destination.format)
    check_tokenization(encoded.settings, destination.format)

    started = time.perf_counter()
    with activity("Counting"):
        vectors = count_vectors(text, **settings)
    summary.append(("Counted", f"method {asked.method}, in {time.perf_counter() - started:.1f} s"))
    with kept_on_failure(destination.format, vectors=vectors.save):
        wrote, record = destination.save(vectors)
    show(as_json, record | by_name(summary), [*summary, ("Wrote", wrote)])


def eliza(
    rules: Annotated[Path, Option(help="A script of your own.")] = THERAPIST,
    vectors: Annotated[
        Path | None, file_option("Let keywords match their neighbours in these.")
    ] = None,
    min_cosine: Annotated[float, Option(help="How near a neighbour must be.")] = 0.6,
    seed: Annotated[int | None, Option(help="Fixes the choice among replies.")] = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    partner = Eliza(rules, seed=seed, min_cosine=min_cosine)
    if vectors:
        known = open_vectors(vectors, limit, encoding)  # only now that the rules are checked
        partner = Eliza(rules, seed=seed, vectors=known, min_cosine=min_cosine)
    for text in filter(str.strip, typed_lines("whatever is on your mind")):
        reply = partner.respond(text)
        show(as_json, {"reply": reply}, [[reply]])
