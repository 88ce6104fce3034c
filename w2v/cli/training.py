"""`w2v train`."""

import time
import warnings
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from w2v.cli.arguments import AsJson, check_output
from w2v.cli.files import FORMAT_HELP, describe_output, size_of, training_record
from w2v.cli.flags import with_setting_flags
from w2v.cli.terminal import activity, print_json, print_table
from w2v.formats.writing import choose_format, encode_keys, files_of
from w2v.text.corpus import Corpus
from w2v.text.sources import list_files
from w2v.training.backends import choose_kernel
from w2v.training.models import CBOW, Model, SkipGram


class Kind(StrEnum):
    SKIP_GRAM = "skip-gram"
    CBOW = "cbow"


@with_setting_flags
def train(
    corpus: Annotated[
        list[Path],
        typer.Argument(
            help="Text with one sentence or paragraph a line: files (compressed or not), "
            "folders, or - for standard input.",
            readable=False,  # checked by the library, in its own words
        ),
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PATH", help="The file to write.")
    ],
    kind: Annotated[
        Kind, typer.Option("--model", case_sensitive=False, help="The architecture.")
    ] = Kind.SKIP_GRAM,
    format: Annotated[
        str | None,
        typer.Option(
            help="w2v (the whole model), or text, binary, glove or projector (vectors only). "
            + FORMAT_HELP
        ),
    ] = None,
    batch_size: Annotated[
        int, typer.Option(min=1, help="Sentences that a thread takes at a time.")
    ] = 128,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Train vectors on text, and save them."""
    format = choose_format(output, format)
    files = list_files(corpus)
    _check_outputs(files_of(output, format), corpus, files)

    started = time.perf_counter()
    with activity("Reading"):
        model = (CBOW if kind is Kind.CBOW else SkipGram)(files, **settings)
    assert model._corpus is not None
    summary = list(describe_reading(model._corpus, time.perf_counter() - started))
    if format != "w2v":
        encode_keys(model.idx2word, model.w0.shape[1], format)  # so as to fail before training

    model.train(batch_size)
    with activity("Writing"):
        if format == "w2v":
            model.save(output)
        else:
            model.vectors.save(output, format)
    written = files_of(output, format)
    if as_json:
        reading = {name.lower(): text for name, text in summary}
        print_json(
            {"files": written, **size_of(model.vectors), **reading, **training_record(model)}
        )
    else:
        wrote = describe_output(written, format, model.vectors)
        print_table([*summary, ("Trained", describe_training(model)), ("Wrote", wrote)])


def _check_outputs(outputs: list[str], corpus: list[Path], files: list[Path]) -> None:
    for output in outputs:
        check_output(output, files, "part of the corpus")
    for folder in filter(Path.is_dir, corpus):
        if Path(outputs[0]).resolve().is_relative_to(folder.resolve()):
            warnings.warn(
                f"{outputs[0]} is inside {folder}; move it before you train on that folder again",
                stacklevel=1,
            )


def describe_reading(corpus: Corpus, seconds: float) -> Iterator[tuple[str, str]]:
    read, distinct = corpus._tokens_read, corpus._distinct_tokens
    yield "Read", f"{read:,} words, {distinct:,} distinct, in {seconds:.1f} s"

    settings, rare = corpus._settings, distinct - len(corpus._vocabulary)
    reason = f"seen fewer than {settings.min_count} times"
    if len(corpus._vocabulary) == settings.max_vocabulary:
        reason = f"outside the commonest {settings.max_vocabulary:,}"
    lost = read - corpus._vocabulary.total
    dropped = [f"{lost:,} words ({lost / read:.1%}; {rare:,} distinct) {reason}"] if lost else []
    if corpus._numbers_deleted:
        dropped.append(f"{corpus._numbers_deleted:,} numbers (--tokenizer words keeps them)")
    if settings.errors == "ignore":
        dropped.append("any bytes that could not be decoded")
    yield "Dropped", "; ".join(dropped) or "nothing"

    if len(lone := corpus._lone_words):
        example = corpus._vocabulary.words[lone[0]]
        yield "Untrained", f"{len(lone):,} words with no neighbour, such as {example!r:.60}"


def describe_training(model: Model) -> str:
    settings, history = model.settings, model.history
    seconds = sum(epoch.seconds for epoch in history)
    speed = sum(epoch.words_read for epoch in history) / seconds / 1e6
    kernel = choose_kernel(settings.backend)
    engine = kernel if settings.backend == "blas" else f"fused {kernel}"
    return (
        f"{model._kind}, epochs {settings.epochs}, step {settings.stepsize:g}, "
        f"loss {history[-1].loss:.3f}, in {seconds:.1f} s "
        f"({speed:.1f}M words/s; {engine}; threads {settings.threads})"
    )
