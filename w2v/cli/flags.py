"""The same names in two spellings: `window_size=3` in Python, and `--window-size 3` here."""

import dataclasses
import inspect
import re
from collections.abc import Callable
from typing import Annotated

import typer

from w2v.training.settings import Settings

_ARGUMENTS = "batch_size", "dtype", "format", "limit", "restrict", "score_column", "top"
_NAMES = "|".join([*Settings._names(), *_ARGUMENTS])
_MENTION = re.compile(rf"`({_NAMES})(?:='?([^`']*)'?)?`")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def in_flags(message: str) -> str:
    """Reword the library's message for someone at the command line."""
    return _MENTION.sub(lambda found: f"{flag(found[1])} {found[2] or ''}".rstrip(), message)


def with_setting_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer one option for each setting, in place of the command's `**settings`."""
    *parameters, _ = inspect.signature(command).parameters.values()
    for field in dataclasses.fields(Settings):
        value_type, meaning = field.metadata["rule"].kind, field.metadata["meaning"]
        parameter = inspect.Parameter(
            field.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[value_type, typer.Option(help=meaning)],
        )
        parameters.append(parameter)
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
