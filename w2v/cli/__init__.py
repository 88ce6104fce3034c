"""The `w2v` command. It translates flags into calls of the Python API, and results into text."""

import sys
from collections.abc import Sequence
from functools import cache, partial
from importlib import import_module
from typing import Annotated

import typer

import w2v
from w2v._support.messages import wording
from w2v._support.threads import tidy_on_sigterm
from w2v.cli.terminal import as_flag, plain_messages

# Each command's module, in the order of the help.
_MODULES = {
    "train": "training",
    "encode": "training",
    "phrases": "training",
    "similar": "queries",
    "similarity": "queries",
    "analogy": "queries",
    "neighbours": "queries",
    "stability": "queries",
    "evaluate": "evaluation",
    "recommender": "recommending",
    "recommend": "recommending",
    "evaluate-next-item": "recommending",
    "node2vec": "graphs",
    "walks": "graphs",
    "evaluate-nodes": "graphs",
    "evaluate-links": "graphs",
    "doc2vec": "documents",
    "infer": "documents",
    "similar-documents": "documents",
    "postprocess": "analysis",
    "sentences": "sentences",
    "align": "alignment",
    "translate": "alignment",
    "drift": "alignment",
    "changes": "changes",
    "relation": "analysis",
    "axis": "analysis",
    "classes": "analysis",
    "plot": "evaluation",
    "report": "evaluation",
    "baseline": "training",
    "eliza": "queries",
    "convert": "files",
    "info": "files",
    "demo": "training",
    "run": "scripts",
    "distance": "originals",
    "word-analogy": "originals",
    "compute-accuracy": "originals",
    "word2vec": "originals",
    "word2phrase": "originals",
}
_UNPARSED = "run", "word2vec", "word2phrase"


@cache
def app_for(command: str | None) -> typer.Typer:
    """With only that one, since importing and building them all takes longer than a query."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_options)
    for name in [command] if command else _MODULES:
        module = import_module(f"w2v.cli.{_MODULES[name]}")
        settings = module.UNPARSED if name in _UNPARSED else None
        app.command(context_settings=settings)(getattr(module, name.replace("-", "_")))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"w2v {w2v.__version__}")
        raise typer.Exit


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
    first = next(iter(sys.argv[1:] if arguments is None else arguments), None)
    with plain_messages(), tidy_on_sigterm():
        app_for(first if first in _MODULES else None)(arguments, prog_name="w2v")
