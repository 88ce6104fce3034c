"""What the commands that train a model share: its files, its checkpoint, and its summary."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from w2v._support.files import check_writable
from w2v._support.resources import check_space
from w2v._support.streams import split_suffixes
from w2v.cli.outputs import (
    check_output,
    check_spared,
    check_tokenization,
    describe_output,
    is_same_file,
    kept_on_failure,
    size_of,
)
from w2v.cli.terminal import activity, show, tell
from w2v.formats.writing import check_keys, files_of
from w2v.models.doc2vec import Doc2Vec
from w2v.models.model import Model, state_of
from w2v.text.summary import Summary
from w2v.training import checkpoints
from w2v.training.cluster.connection import RayCluster
from w2v.training.job import choose_kernel
from w2v.training.state import ModelState
from w2v.training.storage import corpus_beside, file_size
from w2v.vectors.vectors import Vectors


class RunFiles(NamedTuple):
    output: str
    format: str
    checkpoint: Path | None
    interval: float
    resume: bool

    def check(
        self,
        inputs: list[Path],
        initial_vectors: Path | None,
        force: bool,
        update: Path | None = None,
        kind: str = "model",
    ) -> None:
        """Before anything is read."""
        output, format, checkpoint, _, resume = self
        written = files_of(output, format)
        check_spared([initial_vectors], written, "the file for --initial-vectors")
        if update and not (format == "w2v" and is_same_file(update, output)):
            check_spared(
                [update], written, "read for --update, which only a whole model may replace"
            )
        if checkpoint:
            _check_apart(checkpoint, written, format)
            if not resume:
                _check_unused(checkpoint, [*inputs, update, initial_vectors])
            force |= is_same_file(checkpoint, output)  # the run's own, which its model supersedes
        check_output(output, kind if format == "w2v" else format, inputs, force)

    def check_room(self, size: int) -> None:
        is_compressed = bool(split_suffixes(self.output)[2])
        check_space(self.output, size // (2 if is_compressed else 1))

    def train_and_save(
        self,
        model: Model,
        started: float,
        settings: dict[str, Any],
        as_json: bool,
        batch_size: int = 128,
        cluster: RayCluster | None = None,
    ) -> None:
        """Its reading `started` at that time."""
        (_, format, checkpoint, interval, resume), state = self, state_of(model)
        summary = list(describe_start(state, started))
        if checkpoint and resume and model.summary:  # or else it came from the checkpoint
            checkpoints.resume(state, checkpoint)
        check_keys(
            state.documents.all if state.documents else model.idx2word, model.w0.shape[1], format
        )
        if not state.documents:
            check_tokenization(state.settings, format)
        self.check_room(file_size(state, format))

        if state.run:
            with for_results_only(cluster), _telling_how_to_resume(checkpoint, state):
                model.train(
                    batch_size,
                    checkpoint=checkpoint,
                    checkpoint_interval=interval,
                    threads=settings.get("threads"),
                    backend=settings.get("backend"),
                    precision=settings.get("precision"),
                    cluster=cluster,
                )
        vectors = model.document_vectors if isinstance(model, Doc2Vec) else model.vectors
        trained, training = describe_training(state), training_record(state)
        self.save_and_tell(model.save, vectors, summary, trained, training, as_json)

    def save_and_tell(
        self,
        save: Callable[[str], None],
        vectors: Vectors,
        summary: list[tuple[str, str]],
        trained: str,
        training: dict[str, Any],
        as_json: bool,
    ) -> None:
        """`save` writes the whole model. `training` is for JSON what `trained` says in words."""
        output, format = self.output, self.format
        savers = {"model": save, "vectors": vectors.save}  # a third of the size may fit
        with activity("Writing"), kept_on_failure(format, **savers):
            if format == "w2v":
                save(output)
            else:
                vectors.save(output, format)
        written = files_of(output, format)
        record = {"files": written, **size_of(vectors), **by_name(summary), **training}
        wrote = describe_output(written, format, vectors)
        show(as_json, record, [*summary, ("Trained", trained), ("Wrote", wrote)])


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


def for_results_only(cluster: RayCluster | None) -> AbstractContextManager[object]:
    """Ray prints its notices on standard output."""
    return redirect_stdout(sys.stderr) if cluster else nullcontext()


@contextmanager
def _telling_how_to_resume(checkpoint: Path | None, state: ModelState) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        if checkpoint and checkpoints.is_unfinished(checkpoint):
            if checkpoints.is_up_to_date(checkpoint, state):
                tell("stopped", f"the run is saved in {checkpoint}; add --resume to go on")
            else:
                behind = f"the last save failed, so {checkpoint} holds an earlier point of the run"
                tell("stopped", f"{behind}; add --resume to go on from there")
        raise


def describe_start(state: ModelState, started: float) -> Iterator[tuple[str, str]]:
    if run := state.run:
        yield from describe_reading(run.corpus.summary(state.settings.context), started)
    if (matched := state.words_matched) is not None:
        yield "Matched", f"{matched:,} of {len(state.vocabulary):,} words had initial vectors"


def describe_training(state: ModelState) -> str:
    settings, history = state.settings, state.history[-state.epochs_done :]
    seconds = sum(epoch.seconds for epoch in history)
    speed = sum(epoch.words_read for epoch in history) / seconds / 1e6
    kernel = choose_kernel(settings.backend)
    precisions = " and then ".join(dict.fromkeys(epoch.precision for epoch in history))
    engine = f"fused {kernel}, {precisions}" if settings.backend == "fused" else kernel
    if state.cluster_size:
        nodes, workers = state.cluster_size
        engine = f"{settings.backend} on Ray; nodes {nodes}; workers {workers}"
    return (
        f"{state.kind}, epochs {settings.epochs}, step {settings.stepsize:g}, "
        f"loss {history[-1].loss:.3f}, in {seconds:.1f} s "
        f"({speed:.1f}M words/s; {engine}; threads {settings.threads})"
    )


def training_record(state: ModelState) -> dict[str, Any]:
    history = list(map(asdict, state.history))
    return {"model": state.kind, "settings": state.settings.stored(), "history": history}


def by_name(summary: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {name.lower().replace(" ", "_"): text for name, text in summary}


def describe_reading(summary: Summary, started: float) -> Iterable[tuple[str, str]]:
    lines = summary.lines
    return (lines | {"Read": f"{lines['Read']}, in {time.perf_counter() - started:.1f} s"}).items()
