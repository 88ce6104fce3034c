"""The commands that read a corpus: `train`, `encode`, `phrases` and `demo`."""

import os
import re
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import click
import numpy as np

from w2v._support.messages import in_units
from w2v.cli.arguments import (
    CORPUS_HELP,
    AsJson,
    Checkpoint,
    CheckpointInterval,
    CorpusFiles,
    Force,
    InitialVectors,
    ModelFormat,
    Output,
    Resume,
    file_option,
    output_option,
)
from w2v.cli.ensembles import train_ensemble
from w2v.cli.outputs import (
    check_output,
    check_tokenization,
)
from w2v.cli.parameters import Argument, Option
from w2v.cli.runs import (
    RunFiles,
    by_name,
    describe_reading,
    describe_start,
    describe_training,
    for_results_only,
)
from w2v.cli.settings import source_of, with_flags_for
from w2v.cli.terminal import activity, print_json, print_table, show
from w2v.formats import native
from w2v.formats.detection import holds_vectors
from w2v.formats.writing import choose_format
from w2v.models.ensemble.storage import KINDS as ENSEMBLES
from w2v.models.model import state_of
from w2v.models.word2vec import CBOW, SkipGram, TextModel, text_model_of
from w2v.text.corpus import EncodedCorpus, read_corpus
from w2v.text.files import list_files
from w2v.text.phrases import NOT_FOR_PHRASES, Phrases, PhraseSettings
from w2v.text.settings import ReadingSettings, Tokenization
from w2v.training import checkpoints
from w2v.training.cluster.connection import RayCluster
from w2v.training.settings import Settings
from w2v.training.storage import read_model
from w2v.vectors.vectors import Vectors

_WORDS = "file", "error", "matrix", "integer", "fast", "three", "gaussian", "thread"
_OTHER_MODELS = {"node2vec": "a graph", "doc2vec": "documents"}
_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_NOT_PROSE = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings"}
Kind: TypeAlias = Literal["skip-gram", "cbow"]


@with_flags_for(Settings, events=True)
def train(
    output: Output,
    corpus: Annotated[
        list[Path] | None,
        Argument(help=f"{CORPUS_HELP} With --resume, optional."),
    ] = None,
    kind: Annotated[Kind | None, Option("--model", help="By default, skip-gram.")] = None,
    runs: Annotated[
        int | None,
        Option(help="Train an ensemble of this many, whose answers come with intervals."),
    ] = None,
    resample: Annotated[
        bool,
        Option("--resample", help="Give each run a bootstrap sample of the lines or rows."),
    ] = False,
    per_file: Annotated[bool, Option("--per-file", help="With that, draw whole files.")] = False,
    best: Annotated[
        bool,
        Option("--best", help="Join unlike models into better vectors, in ten times the time."),
    ] = False,
    format: ModelFormat = None,
    checkpoint: Checkpoint = None,
    checkpoint_interval: CheckpointInterval = 300,
    resume: Resume = False,
    update: Annotated[Path | None, file_option("Add the corpus to this model.")] = None,
    initial_vectors: InitialVectors = None,
    freeze: Annotated[
        bool, Option("--freeze", help="With either of those, keep the known vectors fixed.")
    ] = False,
    ray: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="Read and train on a Ray cluster: its head's host:port, auto, or local to start "
            "one here.",
        ),
    ] = None,
    workers: Annotated[
        int | None,
        Option(help="With --ray. By default, one for each node; --threads is for each."),
    ] = None,
    batch_size: Annotated[
        int, Option(min=1, help="Sentences that a thread takes at a time.")
    ] = 128,
    force: Force = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    if not (checkpoint if resume else corpus):
        raise click.UsageError("--resume needs --checkpoint PATH" if resume else "name a corpus")
    if not corpus and (update or initial_vectors or freeze):
        raise click.UsageError("with no corpus, the checkpoint alone says how its run started")
    if update and initial_vectors:
        raise click.UsageError("--update and --initial-vectors both give a start; pass only one")
    if workers is not None and ray is None:
        raise click.UsageError("--workers needs --ray; on one machine, pass --threads")
    files = list_files(corpus or [])
    run = RunFiles(output, choose_format(output, format), checkpoint, checkpoint_interval, resume)
    of_runs = {"runs": runs, "resample": resample or None, "per_file": per_file or None}
    of_runs = {name: value for name, value in of_runs.items() if value is not None}
    resumes_runs = bool(resume and checkpoint and native.kind_of(checkpoint) in ENSEMBLES)
    is_ensemble = bool(best or of_runs or resumes_runs)
    if is_ensemble and (update or initial_vectors or freeze or ray):
        raise click.UsageError(
            "an ensemble's runs start from nothing, on one machine; leave out --update, "
            "--initial-vectors, --freeze and --ray"
        )
    run.check(corpus or [], initial_vectors, force, update, "ensemble" if is_ensemble else "model")
    if run.format == "model2vec":  # and again once a stored corpus or run has given its settings
        check_tokenization(Tokenization.from_keywords(Tokenization.among(settings)), run.format)

    started = time.perf_counter()
    with activity("Reading"):
        source, settings = source_of(files, settings)
    if is_ensemble:
        settings |= of_runs | ({"model": kind} if kind else {})
        return train_ensemble(source if files else None, best, settings, run, started, as_json)
    new_kind: str | None = kind
    if checkpoint and resume:
        new_kind, settings = checkpoints.recipe_of(checkpoint, settings)
        if ray is not None and workers is None:
            workers = checkpoints.workers_of(checkpoint) or 1
        if files:  # before they are read
            checkpoints.check_same_workers(checkpoint, workers)
    cluster = None if ray is None else RayCluster(ray, workers)

    with for_results_only(cluster), activity("Reading"):
        if not files:
            model = _text_model_in(Path(str(checkpoint)))
        elif update:
            model = _text_model_in(update).update(
                source, freeze=freeze, cluster=cluster, **settings
            )
        else:
            start = Vectors.load(initial_vectors) if initial_vectors else None
            model = (CBOW if new_kind == "cbow" else SkipGram)(
                source, initial_vectors=start, freeze=freeze, cluster=cluster, **settings
            )
    if kind and kind != (stored := state_of(model).kind):
        raise ValueError(f"the stored model is {stored}, not {kind}; leave out --model")
    run.train_and_save(model, started, settings, as_json, batch_size, cluster)


@with_flags_for(ReadingSettings, events=True)
def encode(
    corpus: CorpusFiles,
    output: Output,
    force: Force = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    check_output(output, "corpus", corpus, force)
    started = time.perf_counter()
    with activity("Reading"):
        encoded = read_corpus(*source_of(list_files(corpus), settings))
    summary = list(describe_reading(encoded.summary(), started))
    with activity("Writing"):
        native.write(output, encoded.contents())
    record = {"files": [output], **corpus_size(encoded), **by_name(summary)}
    wrote = f"{output}: {describe_corpus(encoded)} ({in_units(os.path.getsize(output))})"
    show(as_json, record, [*summary, ("Wrote", wrote)])


@with_flags_for(PhraseSettings, without=NOT_FOR_PHRASES)
def phrases(
    corpus: CorpusFiles,
    output: Annotated[str | None, output_option("A file for `w2v train --phrases`.")] = None,
    top: Annotated[int, Option(min=0, help="How many of the best to list.")] = 20,
    force: Force = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    if output:
        check_output(output, "phrases", corpus, force)
    with activity("Reading"):
        found = Phrases(list_files(corpus), **settings)
    if output:
        found.save(output)
    show_phrases(found, top, as_json)


def demo() -> None:
    started = time.perf_counter()
    with activity("Reading the docstrings of Python, NumPy and SciPy"):
        model = SkipGram(_paragraphs())
    reading = list(describe_start(state_of(model), started))
    model.train()
    print_table([*reading, ("Trained", describe_training(state_of(model)))])
    print()
    print_table(
        (word, ", ".join(str(near) for near, _ in model.vectors.most_similar(word, top=6)))
        for word in _WORDS
        if word in model.vectors
    )


def _text_model_in(path: Path) -> TextModel:
    if (
        native.kind_of(path) in (None, "vectors")
        and path.is_file()
        and holds_vectors(path, "utf-8")
    ):
        raise ValueError(f"{path} holds vectors, and no model; give it as --initial-vectors")
    if native.kind_of(path) in ENSEMBLES:
        raise ValueError(f"an ensemble cannot be updated; give {path} as --initial-vectors")
    if (state := read_model(path)).kind in _OTHER_MODELS:
        raise ValueError(
            f"{path} holds a model of {_OTHER_MODELS[state.kind]}, which is for `w2v {state.kind}`"
        )
    return text_model_of(state)


def show_phrases(found: Phrases, top: int, as_json: bool) -> None:
    best = list(islice(found.scores.items(), top))
    if as_json:
        print_json({"count": len(found), "phrases": [{"phrase": p, "score": s} for p, s in best]})
    else:
        print(f"{len(found):,} phrases" + ("" if found else "; a lower --threshold may find some"))
        print_table((phrase, f"{score:.6g}") for phrase, score in best)


def corpus_size(corpus: EncodedCorpus) -> dict[str, int]:
    return {"words": len(corpus.ids), "sentences": corpus.sentences, "keys": len(corpus.vocabulary)}


def describe_corpus(corpus: EncodedCorpus) -> str:
    size = corpus_size(corpus)
    return "{words:,} words, {keys:,} distinct, in {sentences:,} lines".format(**size)


def _paragraphs() -> Iterator[str]:
    for path in _source_files():
        for docstring in _DOCSTRING.findall(path.read_text("utf-8", "replace")):
            for paragraph in docstring.split("\n\n"):
                if ">>>" not in paragraph:
                    yield paragraph.replace("\n", " ")


def _source_files() -> Iterator[Path]:
    """Real English that every installation has."""
    import scipy

    for module in os, np, scipy:
        for folder, subfolders, names in os.walk(Path(str(module.__file__)).parent):
            subfolders[:] = sorted(set(subfolders) - _NOT_PROSE)
            yield from (Path(folder, name) for name in sorted(names) if name.endswith(".py"))
