"""The commands that read a model: `similar`, `evaluate` and `info`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from w2v.analysis import evaluate_analogies, evaluate_similarity
from w2v.cli.terminal import print_table
from w2v.formats import native
from w2v.formats.benchmarks import holds_analogies
from w2v.training.models import load
from w2v.vectors.vectors import Vectors

ModelFile = Annotated[Path, typer.Argument(help="A file in w2v's own format.", readable=False)]


def similar(
    model: ModelFile,
    word: Annotated[str, typer.Argument(help="A word of the vocabulary.")],
    top: Annotated[int, typer.Option(help="How many neighbours to list.")] = 10,
) -> None:
    """List a word's nearest neighbours, with their cosines."""
    vectors = Vectors.load(model)
    key = next((key for key in vectors if str(key) == word), word)  # keys may be integers
    print_table((near, f"{cosine:.3f}") for near, cosine in vectors.most_similar(key, top=top))


def evaluate(
    model: ModelFile,
    benchmarks: Annotated[
        list[Path],
        typer.Argument(help="Files of scored word pairs, or of analogies.", readable=False),
    ],
    restrict: Annotated[
        int, typer.Option(help="Analogies use only this many of the commonest words.")
    ] = 30000,
    score_column: Annotated[
        int | None, typer.Option(help="The column of the scores, from 1, if that is unclear.")
    ] = None,
) -> None:
    """Score vectors on word-similarity and analogy benchmarks."""
    are_analogies = [holds_analogies(path) for path in benchmarks]
    vectors = Vectors.load(model)
    rows: list[tuple[object, ...]] = [("Benchmark", "Measure", "Score", "Covered")]
    for path, analogies in zip(benchmarks, are_analogies, strict=True):
        if analogies:
            answers = evaluate_analogies(vectors, path, restrict)
            rows.append(_row(path, "accuracy", answers.accuracy, answers.covered, answers.total))
        else:
            pairs = evaluate_similarity(vectors, path, score_column=score_column)
            rows.append(_row(path, "Spearman", pairs.spearman, pairs.covered, pairs.total))
    print_table(rows)


def _row(path: Path, measure: str, score: float, covered: int, total: int) -> tuple[object, ...]:
    return path, measure, "-" if math.isnan(score) else f"{score:.3f}", f"{covered:,} of {total:,}"


def info(model: ModelFile) -> None:
    """Show what a file holds: its size, settings and training history."""
    if "model" not in native.read(model, []).metadata:
        print_table([("model", "none; vectors only"), *_describe(Vectors.load(model))])
        return
    loaded = load(model)
    print_table(
        [("model", loaded._kind), *_describe(loaded.vectors), *vars(loaded.settings).items()]
    )
    print()
    epochs = (
        (number, f"{e.loss:.4f}", f"{e.words_read:,}", f"{e.words_trained:,}", f"{e.seconds:.2f}")
        for number, e in enumerate(loaded.history, 1)
    )
    print_table([("Epoch", "Loss", "Words read", "Words trained", "Seconds"), *epochs])


def _describe(vectors: Vectors) -> list[tuple[str, str]]:
    return [
        ("vectors", f"{len(vectors):,} of {vectors.matrix.shape[1]} dimensions"),
        ("first keys", " ".join(map(str, vectors.keys[:10]))),
    ]
