"""word2vec.c's five programs, as commands."""

from functools import partial
from typing import Annotated, TypeVar

import typer

from w2v._support.messages import wording
from w2v.cli.arguments import VectorsFile
from w2v.cli.terminal import as_flag, print_table
from w2v.compat.programs import Flags, queries
from w2v.compat.programs import word2phrase as phrasing
from w2v.compat.programs import word2vec as training

F = TypeVar("F", bound=Flags)

# Typer would take -hs for -h -s, so the commands with the original's flags get them unparsed.
UNPARSED = {"ignore_unknown_options": True, "allow_extra_args": True, "help_option_names": []}


def word2vec(context: typer.Context) -> None:
    """Train as word2vec.c does, with its flags, its defaults and its files."""
    training.run(_flags(training.Word2VecFlags, context))


def word2phrase(context: typer.Context) -> None:
    """Join phrases as word2phrase.c does, with its flags."""
    phrasing.run(_flags(phrasing.Word2PhraseFlags, context))


def distance(model: VectorsFile) -> None:
    """As distance.c: the neighbours of each line of standard input."""
    queries.distance(model)


def word_analogy(model: VectorsFile) -> None:
    """As word-analogy.c: answers to each line of three words."""
    queries.word_analogy(model)


def compute_accuracy(
    model: VectorsFile,
    threshold: Annotated[int, typer.Argument(min=0, help="Use only so many rows; 0 is all.")] = 0,
) -> None:
    """As compute-accuracy.c: the accuracy on the questions of standard input."""
    queries.compute_accuracy(model, threshold)


def _flags(kind: type[F], context: typer.Context) -> F:
    if context.args and not {"-h", "--help"} & {*context.args}:
        wording.set(partial(as_flag, kind.by_name()))  # until the command ends
        return kind.parse(context.args)
    print(f"Usage: {context.command_path} -train FILE -output FILE [-FLAG VALUE]...")
    print(f"\n{context.command.help}\n")
    print_table(kind.usage())
    raise typer.Exit
