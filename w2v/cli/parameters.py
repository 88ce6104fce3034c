"""Click's parameters, from a function's annotated signature.

Typer does the same, but takes longer to start than all the rest of a query.
"""

import glob
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import Any, Literal, NamedTuple, get_args, get_origin

import click
from click.shell_completion import CompletionItem


class Argument(NamedTuple):
    help: str
    metavar: str | None = None
    min: int | None = None


class Option:
    """Without `flags`, it is named for its parameter, and a bool also has a --no- flag.

    `choices` are for help and completion. The library checks them, since it words that better.
    """

    def __init__(
        self,
        *flags: str,
        help: str,
        metavar: str | None = None,
        min: int | None = None,
        choices: Sequence[str] = (),
        section: str = "Options",
    ) -> None:
        self.flags, self.help, self.metavar, self.min = flags, help, metavar, min
        self.choices, self.section = choices, section


class Flag(click.Option):
    section: str  # of the help


def parameters_of(function: Callable[..., None]) -> Iterator[click.Parameter]:
    """Each is annotated with its type, and then an `Argument` or an `Option`."""
    for name, parameter in inspect.signature(function).parameters.items():
        kind, declared = get_args(parameter.annotation)
        if NoneType in get_args(kind):
            (kind,) = set(get_args(kind)) - {NoneType}
        is_list, is_required = get_origin(kind) is list, parameter.default is parameter.empty
        kind = get_args(kind)[0] if is_list else kind
        shared: dict[str, Any] = {"help": declared.help, "required": is_required}
        shared |= {"type": _type_of(kind, declared), "metavar": declared.metavar}
        if is_list:
            shared["callback"] = _as_paths if kind is Path else _as_list
        elif not is_required:
            shared["default"] = parameter.default
        if isinstance(declared, Argument):
            yield click.Argument([name], nargs=-1 if is_list else 1, **shared)
            continue
        typed = name.replace("_", "-")
        flags = declared.flags or [f"--{typed}/--no-{typed}" if kind is bool else f"--{typed}"]
        if name in ("column", "item"):
            is_list, shared["callback"] = True, _only_one
        flag = Flag(
            [*flags, name],
            is_flag=kind is bool or None,
            multiple=is_list,
            show_default=True,
            **shared,
        )
        flag.section = declared.section
        yield flag


def _type_of(kind: Any, declared: Argument | Option) -> Any:
    if get_origin(kind) is tuple:
        return get_args(kind)
    if get_origin(kind) is Literal:
        return click.Choice(get_args(kind), case_sensitive=False)
    if isinstance(declared, Option) and declared.choices:
        return _Suggested(declared.choices)
    if kind is Path or declared.metavar in ("PATH", "OUTPUT", "SCRIPT..."):
        return click.Path(readable=False, path_type=kind)  # the library checks it
    return kind if declared.min is None else _AtLeast(declared.min)


class _AtLeast(click.IntRange):
    name = "integer"


class _Suggested(click.types.StringParamType):
    def __init__(self, choices: Sequence[str]) -> None:
        self.choices = choices

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return f"[{'|'.join(self.choices)}]"

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(each) for each in self.choices if each.startswith(incomplete)]


def _as_list(_: click.Context, __: click.Parameter, values: Sequence[Any]) -> list[Any] | None:
    return list(values) or None


def _as_paths(_: click.Context, __: click.Parameter, paths: Sequence[Path]) -> list[Path] | None:
    """Windows' shells leave wildcards to the program. Click would expand those of a query too."""
    if sys.platform == "win32":
        matches = (sorted(glob.glob(x.replace("[", "[[]"))) or [x] for x in map(str, paths))
        paths = list(map(Path, chain.from_iterable(matches)))
    return list(paths) or None


def _only_one(_: click.Context, flag: click.Parameter, columns: Sequence[str]) -> str | None:
    """Of any other flag the last one holds, but that would drop a column which was asked for."""
    if len(set(columns)) > 1:
        raise click.UsageError(
            f"--{flag.name} names one column; join several into one in the table"
        )
    return columns[0] if columns else None
