"""The `w2v` command. It translates flags into calls of the Python API, and results into text."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import typer

import w2v
from w2v._support.messages import wording
from w2v._support.threads import tidy_on_sigterm
from w2v.cli import alignment, analysis, evaluation, files, originals, queries, sentences, training
from w2v.cli.terminal import as_flag, plain_messages

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    training.train,
    training.encode,
    training.phrases,
    queries.similar,
    queries.analogy,
    queries.neighbours,
    evaluation.evaluate,
    analysis.postprocess,
    sentences.sentences,
    alignment.align,
    alignment.translate,
    alignment.drift,
    analysis.relation,
    analysis.axis,
    analysis.classes,
    evaluation.plot,
    evaluation.report,
    training.baseline,
    queries.eliza,
    files.convert,
    files.info,
    training.demo,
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
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Train word vectors on your own text, and use them."""
    command = context.command.commands[context.invoked_subcommand]  # type: ignore[attr-defined]
    flags = {each.name: each.opts[0] for each in command.params if each.opts[0].startswith("--")}
    context.call_on_close(partial(wording.reset, wording.set(partial(as_flag, flags))))


def main(arguments: Sequence[str] | None = None) -> None:
    with plain_messages(), tidy_on_sigterm():
        app(arguments, prog_name="w2v")
