"""The commands for graphs: `node2vec`, `walks`, `evaluate-nodes` and `evaluate-links`."""

import os
import time
from pathlib import Path
from typing import Annotated, Any

import click

from w2v._support.files import check_readable
from w2v._support.messages import in_units
from w2v.analysis import links, nodes
from w2v.cli.arguments import (
    AsJson,
    Checkpoint,
    CheckpointInterval,
    Encoding,
    Force,
    InitialVectors,
    ModelFormat,
    Output,
    Resume,
    Seed,
    VectorsFile,
    open_vectors,
)
from w2v.cli.outputs import check_output
from w2v.cli.parameters import Argument, Option
from w2v.cli.runs import RunFiles, by_name
from w2v.cli.settings import with_flags_for
from w2v.cli.terminal import activity, show, show_scores
from w2v.formats.writing import choose_format
from w2v.models.node2vec import (
    NOT_FOR_GRAPHS,
    NOT_FOR_WALKS,
    Node2Vec,
    Node2VecSettings,
    RandomWalks,
)
from w2v.text.graphs.columns import EdgeSettings
from w2v.training import checkpoints
from w2v.vectors.vectors import Vectors

_EDGES_HELP = (
    "Edge lists, or CSV, JSON Lines or Parquet tables of edges: files (compressed or not), "
    "folders, or - for standard input."
)
EdgeFiles = Annotated[list[Path], Argument(help=_EDGES_HELP)]


@with_flags_for(Node2VecSettings, NOT_FOR_GRAPHS)
def node2vec(
    output: Output,
    edges: Annotated[
        list[Path] | None,
        Argument(help=f"{_EDGES_HELP} With --resume, optional."),
    ] = None,
    format: ModelFormat = None,
    checkpoint: Checkpoint = None,
    checkpoint_interval: CheckpointInterval = 300,
    resume: Resume = False,
    initial_vectors: InitialVectors = None,
    freeze: Annotated[bool, Option("--freeze", help="Keep those vectors fixed.")] = False,
    force: Force = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    if not (checkpoint if resume else edges):
        raise click.UsageError("--resume needs --checkpoint PATH" if resume else "name the edges")
    if not edges and (initial_vectors or freeze):
        raise click.UsageError("with no edges, the checkpoint alone says how its run started")
    run = RunFiles(output, choose_format(output, format), checkpoint, checkpoint_interval, resume)
    run.check(edges or [], initial_vectors, force)

    started, of_edges = time.perf_counter(), EdgeSettings.among(settings)
    if checkpoint and resume:
        changes = {name: value for name, value in settings.items() if name not in of_edges}
        _, recipe = checkpoints.recipe_of(checkpoint, changes, "node2vec")
        settings = {name: v for name, v in recipe.items() if name not in NOT_FOR_GRAPHS} | of_edges
    with activity("Reading"):
        if edges:
            start = Vectors.load(initial_vectors) if initial_vectors else None
            model = Node2Vec(edges, initial_vectors=start, freeze=freeze, **settings)
        else:
            model = Node2Vec.load(str(checkpoint))
    run.train_and_save(model, started, settings, as_json)


@with_flags_for(Node2VecSettings, NOT_FOR_WALKS)
def walks(
    edges: EdgeFiles, output: Output, force: Force = False, as_json: AsJson = False, **settings: Any
) -> None:
    check_output(output, "walks", edges, force)
    with activity("Reading"):
        drawn = RandomWalks(edges, **settings)
    with activity("Walking"):
        drawn.save(output)
    summary = drawn.summary.lines.items()
    wrote = f"{output}: {len(drawn):,} walks ({in_units(os.path.getsize(output))})"
    record = {"files": [output], "walks": len(drawn), **by_name(summary)}
    show(as_json, record, [*summary, ("Wrote", wrote)])


def evaluate_nodes(
    model: VectorsFile,
    labels: Annotated[Path, Argument(help="A node and its labels on each line.")],
    share: Annotated[float, Option(help="The share of the labels that is known.")] = 0.5,
    splits: Annotated[int, Option(help="How many random splits are scored.")] = 10,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    check_readable(labels)
    vectors = open_vectors(model, None, encoding)
    with activity("Scoring"):
        scores = nodes.evaluate_nodes(vectors, labels, share=share, splits=splits, seed=seed)
    show_scores(scores, as_json)


@with_flags_for(Node2VecSettings, NOT_FOR_GRAPHS)
def evaluate_links(
    edges: EdgeFiles,
    share: Annotated[float, Option(help="The share of the edges that is held out.")] = 0.1,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    with activity("Reading, training and scoring"):
        scores = links.evaluate_links(edges, share=share, **settings)
    show_scores(scores, as_json)
