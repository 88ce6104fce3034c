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
from w2v._support.packing import split_suffixes
from w2v._support.room import check_room
from w2v.cli.arguments import AsJson, Force, Output
from w2v.cli.corpora import describe_reading
from w2v.cli.destinations import FORMAT_HELP, describe_output, size_of
from w2v.cli.files import training_record
from w2v.cli.flags import with_flags_for
from w2v.cli.outputs import check_output, check_spared, is_same_file, kept_on_failure
from w2v.cli.terminal import activity, print_json, print_table, tell
from w2v.formats.writing import choose_format, encode_keys, files_of
from w2v.text.sources import list_files
from w2v.training import checkpoints
from w2v.training.backends import choose_kernel
from w2v.training.cluster.address import RayCluster
from w2v.training.models import CBOW, Model, SkipGram, load
from w2v.training.settings import Settings
from w2v.training.storage import corpus_beside, file_size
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
    force: Force = False,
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
    files = list_files(corpus or [])
    check_spared([initial_vectors], written, "the file for --initial-vectors")
    if update and not (format == "w2v" and is_same_file(update, output)):
        check_spared([update], written, "read for --update, which only a whole model may replace")
    if checkpoint:
        _check_apart(checkpoint, written, format)
        if not resume:
            _check_unused(checkpoint, [*(corpus or []), update, initial_vectors])
        force |= is_same_file(checkpoint, output)  # the run's own, which its model supersedes
    check_output(output, "model" if format == "w2v" else format, corpus or [], force)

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
    is_compressed = bool(split_suffixes(output)[2])
    check_room(output, file_size(model._state, format) // (2 if is_compressed else 1))

    if model._state.run:
        with _for_results_only(cluster), _telling_how_to_resume(checkpoint, model):
            model.train(
                batch_size,
                checkpoint=checkpoint,
                checkpoint_interval=checkpoint_interval,
                threads=settings.get("threads"),
                backend=settings.get("backend"),
                precision=settings.get("precision"),
                cluster=cluster,
            )
    savers = {"model": model.save, "vectors": model.vectors.save}  # a third of the size may fit
    with activity("Writing"), kept_on_failure(format, **savers):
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


def _check_apart(checkpoint: Path, written: list[str], format: str) -> None:
    for file in written:
        if is_same_file(file, corpus_beside(checkpoint)):
            raise ValueError(f"{file} is the corpus of the checkpoint; write to another file")
        if is_same_file(file, checkpoint) and format != "w2v":
            raise ValueError(
                f"{file} is the checkpoint, and would keep only its vectors; write to another file"
            )


def _check_unused(checkpoint: Path, inputs: list[Path | None]) -> None:
    check_spared(inputs, [checkpoint, corpus_beside(checkpoint)])
    check_writable(checkpoint)
    if checkpoints.is_unfinished(checkpoint):
        raise FileExistsError(
            f"{checkpoint} holds an unfinished run; add --resume to go on with it, or delete it"
        )


def _for_results_only(cluster: RayCluster | None) -> AbstractContextManager[object]:
    """Ray prints its notices on standard output."""
    return redirect_stdout(sys.stderr) if cluster else nullcontext()


@contextmanager
def _telling_how_to_resume(checkpoint: Path | None, model: Model) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        if checkpoint and checkpoints.is_unfinished(checkpoint):
            if checkpoints.is_up_to_date(checkpoint, model._state):
                tell("stopped", f"the run is saved in {checkpoint}; add --resume to go on")
            else:
                behind = f"the last save failed, so {checkpoint} holds an earlier point of the run"
                tell("stopped", f"{behind}; add --resume to go on from there")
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
    precisions = " and then ".join(dict.fromkeys(epoch.precision for epoch in history))
    engine = f"fused {kernel}, {precisions}" if settings.backend == "fused" else kernel
    if team := model._team:
        nodes, workers = len(team.hosts), team.cluster.workers
        engine = f"{settings.backend} on Ray; nodes {nodes}; workers {workers}"
    return (
        f"{model._kind}, epochs {settings.epochs}, step {settings.stepsize:g}, "
        f"loss {history[-1].loss:.3f}, in {seconds:.1f} s "
        f"({speed:.1f}M words/s; {engine}; threads {settings.threads})"
    )
