"""Settings declared as data. Their checks, errors, help and flags all follow from that."""

import dataclasses
import difflib
import inspect
import math
import reprlib
import textwrap
from collections.abc import Callable, Collection, Mapping
from inspect import Parameter
from typing import (
    Any,
    Concatenate,
    Literal,
    NamedTuple,
    ParamSpec,
    Protocol,
    Self,
    TypeAlias,
    TypeVar,
    cast,
    overload,
)

import numpy as np

from w2v._support.messages import setting
from w2v._support.peers import our_name

T = TypeVar("T")
S = TypeVar("S")
P = ParamSpec("P")
Q = ParamSpec("Q")
Base = TypeVar("Base", bound="Options")
Freedom: TypeAlias = Literal["never", "in updates", "always"]


class Rule(NamedTuple):
    kind: Any  # the type of its flag on the command line
    allowed: str
    accepts: Callable[[Any], bool]
    choices: tuple[str, ...] = ()

    def check(self, name: str, value: Any) -> Any:
        """Return the value as a plain Python one, or raise."""
        value = value.item() if isinstance(value, np.generic) else value
        if not self.accepts(value):
            raise ValueError(f"{setting(name)} must be {self.allowed}, not {reprlib.repr(value)}")
        return value

    def or_none(self) -> "Rule":
        return self._replace(accepts=lambda value: value is None or self.accepts(value))


def whole_number(low: int, high: float = math.inf) -> Rule:
    allowed = f"from {low} to {high:,}" if high < math.inf else f"of at least {low}"
    return Rule(int, f"a whole number {allowed}", lambda n: type(n) is int and low <= n <= high)


def number(allowed: str, within: Callable[[Any], bool]) -> Rule:
    def accepts(x: Any) -> bool:
        return (type(x) is float or (type(x) is int and abs(x) < 1e308)) and within(x)

    return Rule(float, f"a number {allowed}", accepts)


def one_of(*choices: str) -> Rule:
    allowed = "one of " + ", ".join(map(repr, choices))
    return Rule(str, allowed, lambda value: isinstance(value, str) and value in choices, choices)


TRUE_OR_FALSE = Rule(bool, "True or False", lambda value: isinstance(value, bool))
COUNT = whole_number(1)
SEED = whole_number(0)
SHARE = number("between 0 and 1", lambda x: 0 < x < 1)


def option(default: T, rule: Rule, meaning: str, may_change: Freedom = "never") -> T:
    """A field of an `Options` class.

    `may_change` says whether a model can take another value: "in updates", for a run on more
    text, or "always", even within a run.
    """
    metadata = {"rule": rule, "meaning": meaning, "may_change": may_change}
    return dataclasses.field(default=default, metadata=metadata)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    def __post_init__(self) -> None:
        for name in self.names():
            object.__setattr__(self, name, self.rule(name).check(name, getattr(self, name)))

    @classmethod
    def names(cls, *may_change: Freedom) -> list[str]:
        fields = (field for field in dataclasses.fields(cls) if field.metadata)
        return [f.name for f in fields if not may_change or f.metadata["may_change"] in may_change]

    @classmethod
    def rule(cls, name: str) -> Rule:
        rule: Rule = cls.__dataclass_fields__[name].metadata["rule"]
        return rule

    @classmethod
    def among(cls, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """Those that are settings of this class."""
        return {name: keywords[name] for name in cls.names() if name in keywords}

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {name: cls.__dataclass_fields__[name].default for name in cls.names()}

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        cls.check_names(keywords)
        return cls(**keywords)

    @classmethod
    def check_names(cls, keywords: Mapping[str, Any], without: Collection[str] = ()) -> None:
        names = [name for name in cls.names() if name not in without]
        for name in keywords:
            if name not in names:
                ours = our_name(name, names)
                near = [ours] if ours else difflib.get_close_matches(name, names, n=1)
                hint = f"did you mean `{near[0]}`?" if near else f"use {', '.join(names)}"
                raise TypeError(f"there is no setting {name!r}; {hint}")

    def only(self, base: type[Base]) -> Base:
        """The settings that a base class has."""
        return base(**base.among(vars(self)))


def redefined(base: type[Options], name: str, default: T, meaning: str | None = None) -> T:
    """A field of a subclass, which has another default and maybe other words."""
    metadata = base.__dataclass_fields__[name].metadata
    return option(default, metadata["rule"], meaning or metadata["meaning"], metadata["may_change"])


class _Decorator(Protocol[P]):
    @overload  # mypy keeps a method's `Self` only in this form, which needs `self, /`
    def __call__(self, f: Callable[Concatenate[S, Q], T], /) -> Callable[Concatenate[S, P], T]: ...
    @overload
    def __call__(
        self, f: Callable[Concatenate[S, ...], T], /
    ) -> Callable[Concatenate[S, P], T]: ...


def signature_from(
    options: Callable[P, Options], *, without: Collection[str] = (), defaults: bool = True
) -> _Decorator[P]:
    """Show the fields of a dataclass in place of a function's `**settings`.

    `help` and completion read the signature and the docstring that are set here. A type checker
    reads `options`, which must therefore have every parameter but the function's first.
    """

    def decorate(function: Any, /) -> Any:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        lines = [inspect.cleandoc(function.__doc__ or ""), ""]
        for field in dataclasses.fields(cast(type[Options], options)):
            if not field.metadata or field.name in without:
                continue
            entry = f"{field.name}: {field.metadata['meaning']}"
            lines += textwrap.wrap(entry, 90, subsequent_indent="    ")
            if field.name not in signature.parameters:
                default = field.default if defaults else ...
                parameters.append(Parameter(field.name, Parameter.KEYWORD_ONLY, default=default))
        function.__signature__ = signature.replace(parameters=parameters)
        function.__doc__ = "\n".join(lines)
        return function

    return decorate
