"""The `w2v` command. It translates flags into calls of the Python API, and results into text."""

from collections.abc import Sequence
from typing import Annotated

import typer

import w2v
from w2v._support.signals import tidy_on_sigterm
from w2v.cli import (
    algebra,
    alignment,
    baselines,
    corpora,
    demo,
    evaluation,
    files,
    neighbours,
    originals,
    pictures,
    postprocessing,
    queries,
    sentences,
    training,
)
from w2v.cli.terminal import plain_messages

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    training.train,
    corpora.encode,
    corpora.phrases,
    queries.similar,
    queries.analogy,
    neighbours.neighbours,
    evaluation.evaluate,
    postprocessing.postprocess,
    sentences.sentences,
    alignment.align,
    alignment.translate,
    alignment.drift,
    algebra.relation,
    algebra.axis,
    algebra.classes,
    pictures.plot,
    pictures.report,
    baselines.baseline,
    baselines.eliza,
    files.convert,
    files.info,
    demo.demo,
    originals.distance,
    originals.word_analogy,
    originals.compute_accuracy,
):
    app.command()(command)
for program in originals.word2vec, originals.word2phrase:
    app.command(context_settings=originals.UNPARSED)(program)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"w2v {w2v.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Train word vectors on your own text, and use them."""


def main(arguments: Sequence[str] | None = None) -> None:
    with plain_messages(), tidy_on_sigterm():
        app(arguments, prog_name="w2v")
