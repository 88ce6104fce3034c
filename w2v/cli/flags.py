"""The same names in two spellings: `window_size=3` in Python, and `--window-size 3` here."""

import dataclasses
import functools
import inspect
import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from w2v._support.options import Options
from w2v.text.collocations import PhraseSettings
from w2v.text.phrases import Phrases
from w2v.training.settings import Settings

Command = Callable[..., None]

_ARGUMENTS = "batch_size", "dtype", "format", "limit", "restrict", "score_column", "top"
_OF_TRAINING = "checkpoint", "checkpoint_interval", "freeze", "initial_vectors", "update"
_NAMES = "|".join([*Settings._names(), *PhraseSettings._names(), *_ARGUMENTS, *_OF_TRAINING])
_MENTION = re.compile(rf"`({_NAMES})(?:='?([^`']*)'?)?`")
_BY_NAME = inspect.Parameter.KEYWORD_ONLY
_FROM_TYPED: dict[str, Callable[[Any], object]] = {
    "connectors": lambda words: words.replace(",", " ").split(),
    "delimiter": lambda character: "\t" if character in (r"\t", "tab") else character,
    "phrases": Phrases.load,
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def in_flags(message: str) -> str:
    """Reword the library's message for someone at the command line."""
    return _MENTION.sub(lambda found: f"{flag(found[1])} {found[2] or ''}".rstrip(), message)


def with_flags_for(
    options: type[Options], without: Iterable[str] = ()
) -> Callable[[Command], Command]:
    """Show Typer one option for each setting, in place of a command's `**settings`.

    The command gets only those that were typed, since a stored corpus or run has its own.
    """
    fields = {f.name: f for f in dataclasses.fields(options) if f.name not in without}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(invocation: typer.Context, **arguments: Any) -> None:
            for name in fields:
                source = invocation.get_parameter_source(name)
                if source is None or source.name == "DEFAULT":
                    del arguments[name]
                elif name in _FROM_TYPED:
                    arguments[name] = _FROM_TYPED[name](arguments[name])
            command(**arguments)

        *own, _ = inspect.signature(command).parameters.values()
        invocation = inspect.Parameter("invocation", _BY_NAME, annotation=typer.Context)
        parameters = [*own, invocation, *map(_parameter, fields.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _parameter(field: dataclasses.Field[Any]) -> inspect.Parameter:
    value_type, meaning = field.metadata["rule"].kind, field.metadata["meaning"]
    annotation = Annotated[value_type, typer.Option(help=meaning)]  # type: ignore[valid-type]
    default = None if field.default == () else field.default
    return inspect.Parameter(field.name, _BY_NAME, default=default, annotation=annotation)
