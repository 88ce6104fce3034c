"""`w2v train`."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from w2v._support.files import check_writable
from w2v._support.room import check_room
from w2v.cli.arguments import AsJson, Output, check_output, corpus_files
from w2v.cli.corpora import describe_reading
from w2v.cli.destinations import FORMAT_HELP, describe_output, size_of
from w2v.cli.files import training_record
from w2v.cli.flags import with_flags_for
from w2v.cli.terminal import activity, print_json, print_table, tell
from w2v.formats.writing import choose_format, encode_keys, files_of
from w2v.training import checkpoints
from w2v.training.backends import choose_kernel
from w2v.training.cluster.address import RayCluster
from w2v.training.models import CBOW, Model, SkipGram, load
from w2v.training.settings import Settings
from w2v.training.storage import file_size
from w2v.vectors.vectors import Vectors


class Kind(StrEnum):
    SKIP_GRAM = "skip-gram"
    CBOW = "cbow"


def _file(meaning: str) -> Any:
    return typer.Option(metavar="PATH", help=meaning, readable=False)


@with_flags_for(Settings)
def train(
    output: Output,
    corpus: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Text with one sentence or paragraph a line: files (compressed or not), folders, "
            "or - for standard input. Or one file from `w2v encode`. With --resume, optional.",
            readable=False,  # checked by the library, in its own words
        ),
    ] = None,
    kind: Annotated[
        Kind | None,
        typer.Option("--model", case_sensitive=False, help="By default, skip-gram."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            help="w2v (the whole model), or text, binary, glove or projector (vectors only). "
            + FORMAT_HELP
        ),
    ] = None,
    checkpoint: Annotated[
        Path | None, _file("Save the run here after each epoch, at intervals, and when stopped.")
    ] = None,
    checkpoint_interval: Annotated[float, typer.Option(help="In seconds.")] = 300,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint.")] = False,
    update: Annotated[Path | None, _file("Add the corpus to this model.")] = None,
    initial_vectors: Annotated[Path | None, _file("Start from these vectors.")] = None,
    freeze: Annotated[
        bool, typer.Option("--freeze", help="With either of those, keep the known vectors fixed.")
    ] = False,
    ray: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Read and train on a Ray cluster: its head's host:port, auto, or local to start "
            "one here.",
        ),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(help="With --ray. By default, one for each node; --threads is for each."),
    ] = None,
    batch_size: Annotated[
        int, typer.Option(min=1, help="Sentences that a thread takes at a time.")
    ] = 128,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Train vectors on text, and save them."""
    if resume and corpus and not checkpoint:  # --resume PATH
        *corpus, checkpoint = corpus
    if not (checkpoint if resume else corpus):
        raise typer.BadParameter("name a corpus, or --resume and a --checkpoint")
    if not corpus and (update or initial_vectors or freeze):
        raise typer.BadParameter("with no corpus, the checkpoint alone says how its run started")
    if update and initial_vectors:
        raise typer.BadParameter("--update and --initial-vectors both give a start; pass only one")
    if workers is not None and ray is None:
        raise typer.BadParameter("--workers needs --ray; on one machine, pass --threads")
    format = choose_format(output, format)
    written = files_of(output, format)
    files = corpus_files(corpus or [], written)
    if initial_vectors:
        for file in written:
            check_output(file, [initial_vectors], "the file for --initial-vectors")
    if checkpoint and not resume:
        _check_unused(checkpoint, [*(corpus or []), *filter(None, (update, initial_vectors))])

    new_kind: str | None = kind
    if checkpoint and resume:
        new_kind, settings = checkpoints.recipe_of(checkpoint, settings)
        if ray is not None and workers is None:
            workers = checkpoints.workers_of(checkpoint) or 1
        if files:  # before they are read
            checkpoints.check_same_workers(checkpoint, workers)
    cluster = None if ray is None else RayCluster(ray, workers)

    started = time.perf_counter()
    with _for_results_only(cluster), activity("Reading"):
        if not files:
            model: Model = load(str(checkpoint))
        elif update:
            model = load(update).update(files, freeze=freeze, cluster=cluster, **settings)
        else:
            start = Vectors.load(initial_vectors) if initial_vectors else None
            model = (CBOW if new_kind == Kind.CBOW else SkipGram)(
                files, initial_vectors=start, freeze=freeze, cluster=cluster, **settings
            )
    if kind and kind != model._kind:
        raise ValueError(f"the stored model is {model._kind}, not {kind}; leave out --model")
    summary = list(_describe_start(model, time.perf_counter() - started))
    if checkpoint and resume and files:
        model._resume(checkpoint)
    if format != "w2v":
        encode_keys(model.idx2word, model.w0.shape[1], format)  # so as to fail before training
    check_room(output, file_size(model._state, format))

    if model._state.run:
        with _for_results_only(cluster), _telling_how_to_resume(checkpoint):
            model.train(
                batch_size,
                checkpoint=checkpoint,
                checkpoint_interval=checkpoint_interval,
                threads=settings.get("threads"),
                backend=settings.get("backend"),
                cluster=cluster,
            )
    with activity("Writing"):
        if format == "w2v":
            model.save(output)
        else:
            model.vectors.save(output, format)
    if as_json:
        reading = {name.lower(): text for name, text in summary}
        print_json(
            {"files": written, **size_of(model.vectors), **reading, **training_record(model)}
        )
    else:
        wrote = describe_output(written, format, model.vectors)
        print_table([*summary, ("Trained", describe_training(model)), ("Wrote", wrote)])


def _check_unused(checkpoint: Path, inputs: list[Path]) -> None:
    if any(checkpoint.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise ValueError(f"{checkpoint} is part of the input; put the checkpoint elsewhere")
    check_writable(checkpoint)
    if checkpoints.is_unfinished(checkpoint):
        raise FileExistsError(
            f"{checkpoint} holds an unfinished run; add --resume to go on with it, or delete it"
        )


def _for_results_only(cluster: RayCluster | None) -> AbstractContextManager[object]:
    """Ray prints its notices on standard output."""
    return redirect_stdout(sys.stderr) if cluster else nullcontext()


@contextmanager
def _telling_how_to_resume(checkpoint: Path | None) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        if checkpoint and checkpoints.is_unfinished(checkpoint):
            tell("stopped", f"the run is saved in {checkpoint}; add --resume to go on")
        raise


def _describe_start(model: Model, seconds: float) -> Iterator[tuple[str, str]]:
    if run := model._state.run:
        yield from describe_reading(run.corpus, seconds, model.settings.context)
    if model.words_matched is not None:
        yield (
            "Matched",
            f"{model.words_matched:,} of {model.vocab_size:,} words had initial vectors",
        )


def describe_training(model: Model) -> str:
    settings = model.settings
    history = model.history[-model._state.epochs_done :]
    seconds = sum(epoch.seconds for epoch in history)
    speed = sum(epoch.words_read for epoch in history) / seconds / 1e6
    kernel = choose_kernel(settings.backend)
    engine = f"fused {kernel}" if settings.backend == "fused" else kernel
    if team := model._team:
        nodes, workers = len(team.hosts), team.cluster.workers
        engine = f"{settings.backend} on Ray; nodes {nodes}; workers {workers}"
    return (
        f"{model._kind}, epochs {settings.epochs}, step {settings.stepsize:g}, "
        f"loss {history[-1].loss:.3f}, in {seconds:.1f} s "
        f"({speed:.1f}M words/s; {engine}; threads {settings.threads})"
    )
