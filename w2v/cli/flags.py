"""A command's flags, made from the fields of the library's settings."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Annotated, Any

import typer

from w2v._support.options import Options
from w2v.cli.outputs import check_spared
from w2v.formats.writing import files_of
from w2v.text.phrases import Phrases

Command = Callable[..., None]


def _number_or_word(text: str) -> float | str:
    with suppress(ValueError):
        return float(text)
    return text.lower()


_BY_NAME = inspect.Parameter.KEYWORD_ONLY
_FROM_TYPED: dict[str, Callable[[Any], object]] = {
    "connectors": lambda words: words.replace(",", " ").split(),
    "delimiter": lambda character: "\t" if character in (r"\t", "tab") else character,
    "phrases": Phrases.load,
    "subsampling": _number_or_word,
}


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
            if phrases := arguments.get("phrases"):  # the command gets them without their path
                written = files_of(arguments["output"], arguments.get("format", "w2v"))
                check_spared([phrases], written, "the file for --phrases")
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
