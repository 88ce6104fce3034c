"""word2vec.c's five programs, as commands."""

from functools import partial
from typing import Annotated, TypeVar

import click

from w2v._support.messages import wording
from w2v.cli.arguments import VectorsFile
from w2v.cli.catalogue import COMMANDS
from w2v.cli.parameters import Argument
from w2v.cli.terminal import as_flag, print_table
from w2v.compat.programs import Flags, queries
from w2v.compat.programs import word2phrase as phrasing
from w2v.compat.programs import word2vec as training

F = TypeVar("F", bound=Flags)

# Click would take -hs for -h -s, so the commands with the original's flags get them unparsed.
_AS_TYPED = {"ignore_unknown_options": True, "allow_extra_args": True, "help_option_names": []}
UNPARSED = {"word2vec": _AS_TYPED, "word2phrase": _AS_TYPED}


def word2vec() -> None:
    training.run(_flags(training.Word2VecFlags))


def word2phrase() -> None:
    phrasing.run(_flags(phrasing.Word2PhraseFlags))


def distance(model: VectorsFile) -> None:
    """Each line of standard input is a query."""
    queries.distance(model)


def word_analogy(model: VectorsFile) -> None:
    """Each line of standard input has three words."""
    queries.word_analogy(model)


def compute_accuracy(
    model: VectorsFile,
    threshold: Annotated[int, Argument(min=0, help="Use only so many rows; 0 is all.")] = 0,
) -> None:
    """The questions come from standard input."""
    queries.compute_accuracy(model, threshold)


def _flags(kind: type[F]) -> F:
    context = click.get_current_context()
    if context.args and not {"-h", "--help"} & {*context.args}:
        wording.set(partial(as_flag, kind.by_name()))  # until the command ends
        return kind.parse(context.args)
    print(f"Usage: {context.command_path} -train FILE -output FILE [-FLAG VALUE]...")
    name = str(context.command.name)
    print(f"\n{context.command.help}\n\nExample:\n  w2v {name} {COMMANDS[name].example}\n")
    print_table(kind.usage())
    context.exit()
