"""The flags that are made from the library's settings."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import click

from w2v._support.options import Options
from w2v.cli.arguments import NoColumn, column_for
from w2v.cli.outputs import check_spared
from w2v.cli.parameters import Option
from w2v.formats.writing import files_of
from w2v.text.corpus import Corpus
from w2v.text.events import EventSettings
from w2v.text.phrases import Phrases
from w2v.text.settings import ReadingSettings

Command: TypeAlias = Callable[..., None]

NoWeight = Annotated[
    bool, Option("--no-weight", help="Weigh all edges alike.", section="Other settings")
]


def _number_or_word(text: str) -> float | str:
    with suppress(ValueError):
        return float(text)
    return text.lower()


_BY_NAME = inspect.Parameter.KEYWORD_ONLY
_SECTIONS: dict[str, type[Options]] = {"A log of events": EventSettings, "Reading": ReadingSettings}
_REST = "Other settings"
_TURNED_OFF_BY = {"column": NoColumn, "weight": NoWeight}
_FROM_TYPED: dict[str, Callable[[Any], object]] = {
    "connectors": lambda words: words.replace(",", " ").split(),
    "delimiter": lambda character: "\t" if character in (r"\t", "tab") else character,
    "phrases": Phrases.load,
    "subsampling": _number_or_word,
}


def with_flags_for(
    options: type[Options], without: Iterable[str] = (), events: bool = False, defaults: bool = True
) -> Callable[[Command], Command]:
    """Give one option for each setting, in place of a command's `**settings`.

    The command gets only those that were typed, since a stored corpus or run has its own. With
    `events`, the settings of a log are among them, for `source_of`.
    """
    every = *dataclasses.fields(EventSettings if events else Options), *dataclasses.fields(options)
    fields = {field.name: field for field in every if field.name not in without}
    switches = {name: flag for name, flag in _TURNED_OFF_BY.items() if name in fields}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            # The command gets the phrases without their path.
            if (phrases := arguments.get("phrases")) and arguments["output"]:
                written = files_of(arguments["output"], arguments.get("format", "w2v"))
                check_spared([phrases], written, "the file for --phrases")
            for name in fields:
                source = click.get_current_context().get_parameter_source(name)
                if source is None or source.name == "DEFAULT":
                    del arguments[name]
                elif name in _FROM_TYPED:
                    arguments[name] = _FROM_TYPED[name](arguments[name])
            for name in switches:
                if arguments.pop(f"no_{name}"):
                    arguments[name] = column_for(arguments.get(name), True, name)
            command(**arguments)

        *own, _ = inspect.signature(command).parameters.values()
        parameters = [
            *own,
            *(_parameter(f, defaults) for f in fields.values()),
            *(
                inspect.Parameter(f"no_{name}", _BY_NAME, default=False, annotation=flag)
                for name, flag in switches.items()
            ),
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return run

    return decorate


def _parameter(field: dataclasses.Field[Any], has_default: bool) -> inspect.Parameter:
    rule, meaning = field.metadata["rule"], field.metadata["meaning"]
    meaning += " Give a file from `w2v phrases`." * (field.name == "phrases")
    meaning = meaning.replace(", or False for none", "")  # which has a flag of its own
    section = next((title for title, of in _SECTIONS.items() if field.name in of.names()), _REST)
    option = Option(help=meaning, choices=rule.choices, section=section)
    annotation = Annotated[rule.kind, option]  # type: ignore[name-defined]
    default = field.default if has_default and field.default != () else None
    return inspect.Parameter(field.name, _BY_NAME, default=default, annotation=annotation)


def source_of(files: list[Path], settings: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The files, or their `Corpus` if they are a log; and the settings but for those of a log."""
    if not (of_log := EventSettings.among(settings)):
        return files, settings
    log = Corpus.from_events(files, **of_log, **ReadingSettings.among(settings))
    return log, {name: value for name, value in settings.items() if name not in of_log}
