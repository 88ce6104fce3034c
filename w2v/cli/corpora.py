"""`w2v encode` and `w2v phrases`."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from w2v._support.room import in_units
from w2v.cli.arguments import AsJson, CorpusFiles, Force, Output
from w2v.cli.flags import with_flags_for
from w2v.cli.outputs import check_output
from w2v.cli.terminal import activity, print_json, print_table
from w2v.text.collocations import NOT_FOR_PHRASES, PhraseSettings
from w2v.text.corpus import Corpus
from w2v.text.phrases import Phrases
from w2v.text.settings import ReadingSettings
from w2v.text.shards import Shards
from w2v.text.sources import list_files


@with_flags_for(ReadingSettings)
def encode(
    corpus: CorpusFiles,
    output: Output,
    force: Force = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Read text once and store it as ids, for `w2v train` to use many times."""
    check_output(output, "corpus", corpus, force)
    started = time.perf_counter()
    with activity("Reading"):
        encoded = Corpus(list_files(corpus), **settings)
    summary = list(describe_reading(encoded, time.perf_counter() - started))
    with activity("Writing"):
        encoded.save(output)
    if as_json:
        reading = {name.lower(): text for name, text in summary}
        print_json({"files": [output], **_size_of(encoded), **reading})
    else:
        size = in_units(Path(output).stat().st_size)
        print_table([*summary, ("Wrote", f"{output}: {_in_words(encoded)} ({size})")])


@with_flags_for(PhraseSettings, without=NOT_FOR_PHRASES)
def phrases(
    corpus: CorpusFiles,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="PATH", help="A file for `w2v train --phrases`."),
    ] = None,
    top: Annotated[int, typer.Option(min=0, help="How many of the best to list.")] = 20,
    force: Force = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Find phrases, such as new_york."""
    if output:
        check_output(output, "phrases", corpus, force)
    with activity("Reading"):
        found = Phrases(list_files(corpus), **settings)
    if output:
        found.save(output)
    show_phrases(found, top, as_json)


def show_phrases(found: Phrases, top: int, as_json: bool) -> None:
    best = list(islice(found.scores.items(), top))
    if as_json:
        print_json({"count": len(found), "phrases": [{"phrase": p, "score": s} for p, s in best]})
    else:
        print(f"{len(found):,} phrases" + ("" if found else "; a lower --threshold may find some"))
        print_table((phrase, f"{score:.6g}") for phrase, score in best)


def show_corpus(corpus: Corpus, as_json: bool) -> None:
    if as_json:
        print_json({**_size_of(corpus), "settings": corpus._settings._stored()})
    else:
        print_table([("corpus", _in_words(corpus)), *vars(corpus._settings).items()])


def _size_of(corpus: Corpus) -> dict[str, int]:
    return {"words": len(corpus._ids), "sentences": len(corpus), "keys": len(corpus._vocabulary)}


def _in_words(corpus: Corpus) -> str:
    return "{words:,} words, {keys:,} distinct, in {sentences:,} lines".format(**_size_of(corpus))


def describe_reading(
    corpus: Corpus | Shards, seconds: float, context: str | None = "window"
) -> Iterator[tuple[str, str]]:
    read, distinct = corpus._tokens_read, corpus._distinct_tokens
    how = ", segmented by ICU" if corpus._settings.segment else ""
    yield "Read", f"{read:,} words, {distinct:,} distinct{how}, in {seconds:.1f} s"

    settings, rare = corpus._settings, distinct - len(corpus._vocabulary)
    reason = f"seen fewer than {settings.min_count} times"
    if len(corpus._vocabulary) == settings.max_vocabulary:
        reason = f"outside the commonest {settings.max_vocabulary:,}"
    lost = read - corpus._vocabulary.total - corpus._tokens_pruned
    dropped = [f"{lost:,} words ({lost / read:.1%}; {rare:,} distinct) {reason}"] if lost else []
    if corpus._tokens_pruned:
        dropped.append(f"{corpus._tokens_pruned:,} words pruned to fit --counting-memory")
    if corpus._numbers_deleted:
        dropped.append(f"{corpus._numbers_deleted:,} numbers (the default tokenizer keeps them)")
    if settings.errors == "ignore":
        dropped.append("any bytes that could not be decoded")
    yield "Dropped", "; ".join(dropped) or "nothing"

    if context and len(lone := np.flatnonzero(corpus._unpaired(context))):
        example = corpus._vocabulary.words[lone[0]]
        words = "1 word" if len(lone) == 1 else f"{len(lone):,} words"
        yield "Untrained", f"{words} with no neighbour, such as {example!r:.60}"
