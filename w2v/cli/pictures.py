"""`w2v plot` and `w2v report`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from w2v._support.files import check_readable, whole_file
from w2v.analysis import plot_analogies, plot_loss, plot_words, write_report
from w2v.analysis.evaluation import RESTRICT
from w2v.analysis.pictures import check_installed
from w2v.analysis.pictures.report import WORDS_ON_MAP
from w2v.analysis.pictures.saving import one_warning_for_fonts, picture_format, rendered
from w2v.cli.arguments import (
    AsJson,
    Encoding,
    Force,
    Limit,
    Output,
    PairFlags,
    PairsFile,
    Seed,
    VectorsFile,
    given_pairs,
    open_vectors,
    typed_key,
)
from w2v.cli.evaluation import Scorer, scorer_of, sort_out
from w2v.cli.outputs import check_output
from w2v.cli.queries import note_unseen
from w2v.cli.terminal import activity, print_json, print_table
from w2v.formats.native import kind_of
from w2v.training.models import load


def plot(
    model: VectorsFile,
    output: Output,
    words: Annotated[
        list[str] | None, typer.Argument(help="Keys to show with their neighbours.")
    ] = None,
    neighbours: Annotated[
        int, typer.Option("--neighbours", "--neighbors", help="How many to show for each key.")
    ] = 8,
    pair: PairFlags = None,
    pairs: PairsFile = None,
    loss: Annotated[bool, typer.Option("--loss", help="Plot the loss of each epoch.")] = False,
    seed: Seed = 0,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Draw words, arrows between pairs, or the loss, as PNG or SVG."""
    if sum(map(bool, (words, pair or pairs, loss))) != 1:
        raise typer.BadParameter("give one of: words to show, --pair or --pairs, and --loss")
    check_installed()
    format = picture_format(output)
    check_output(output, "picture", [model, pairs], force)
    check_readable(model)
    with one_warning_for_fonts(format):
        if loss:
            if kind_of(model) != "model":
                raise ValueError(
                    f"{model} has no history of training; give a model from `w2v train`"
                )
            figure = plot_loss(load(model))
        elif words:
            vectors = open_vectors(model, limit, encoding)
            note_unseen(keys := [typed_key(word, vectors) for word in words], vectors)
            figure = plot_words(vectors, keys, neighbours=neighbours, seed=seed)
        else:
            examples = given_pairs(pair, pairs)
            figure = plot_analogies(open_vectors(model, limit, encoding), examples)
        picture = rendered(figure, format)
    with whole_file(output) as draft:
        draft.write_bytes(picture)
    _tell_written(output, as_json)


def report(
    model: VectorsFile,
    output: Output,
    benchmarks: Annotated[
        list[Path] | None,
        typer.Argument(help="Files or folders to score on, as for `w2v evaluate`.", readable=False),
    ] = None,
    words: Annotated[int, typer.Option(help="How many of the commonest keys to map.")] = 3000,
    title: Annotated[str | None, typer.Option(help="By default, the model's file name.")] = None,
    seed: Seed = 0,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write one HTML page with a map of the words, scores, the loss and the settings."""
    check_installed()
    WORDS_ON_MAP.check("words", words)
    check_readable(model)
    check_output(output, "report", [model, *(benchmarks or ())], force)
    scorers: list[tuple[Path, Scorer]] = []
    if benchmarks:
        models, scorers = sort_out(
            [model, *benchmarks], encoding, partial(scorer_of, RESTRICT, None)
        )
        if len(models) > 1:
            raise ValueError(
                f"{models[1]} holds vectors, and a report is of one model; leave it out"
            )

    # With --limit the vectors are no longer the model's, so its settings and loss are left out.
    trained = load(model) if limit is None and kind_of(model) == "model" else None
    vectors = trained.vectors if trained else open_vectors(model, limit, encoding)
    are_distinct = len({path.name for path, _ in scorers}) == len(scorers)
    with activity("Scoring"):
        scores = {
            path.name if are_distinct else str(path): score(vectors) for path, score in scorers
        }
    with activity("Mapping"):
        name = model.name if title is None else title
        write_report(trained or vectors, output, scores, words=words, title=name, seed=seed)
    _tell_written(output, as_json)


def _tell_written(output: str, as_json: bool) -> None:
    if as_json:
        print_json({"files": [output]})
    else:
        print_table([("Wrote", output)])
