"""Settings declared as data, so that one routine checks them and words every error alike."""

import dataclasses
import difflib
import math
import reprlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

T = TypeVar("T")


class Rule(NamedTuple):
    kind: Any  # the type of its flag on the command line
    allowed: str
    accepts: Callable[[Any], bool]

    def check(self, name: str, value: Any) -> Any:
        """Return the value as a plain Python one, or raise."""
        value = value.item() if isinstance(value, np.generic) else value
        if not self.accepts(value):
            raise ValueError(f"`{name}` must be {self.allowed}, not {reprlib.repr(value)}")
        return value

    def or_none(self) -> "Rule":
        return self._replace(accepts=lambda value: value is None or self.accepts(value))


def whole_number(low: int, high: float = math.inf) -> Rule:
    allowed = f"from {low} to {high:,}" if high < math.inf else f"of at least {low}"
    return Rule(int, f"a whole number {allowed}", lambda n: type(n) is int and low <= n <= high)


def number(allowed: str, within: Callable[[Any], bool]) -> Rule:
    return Rule(float, f"a number {allowed}", lambda x: type(x) in (int, float) and within(x))


def one_of(*choices: str) -> Rule:
    allowed = "one of " + ", ".join(map(repr, choices))
    return Rule(str, allowed, lambda value: isinstance(value, str) and value in choices)


TRUE_OR_FALSE = Rule(bool, "True or False", lambda value: isinstance(value, bool))


def option(default: T, rule: Rule, meaning: str) -> T:
    """A field of an `Options` class. The command line makes a flag from it."""
    return dataclasses.field(default=default, metadata={"rule": rule, "meaning": meaning})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = field.metadata["rule"].check(field.name, getattr(self, field.name))
            object.__setattr__(self, field.name, value)

    @classmethod
    def _names(cls) -> list[str]:
        return [field.name for field in dataclasses.fields(cls)]

    @classmethod
    def _rule(cls, name: str) -> Rule:
        rule: Rule = cls.__dataclass_fields__[name].metadata["rule"]
        return rule

    @classmethod
    def _among(cls, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """Those that are settings of this class."""
        return {name: keywords[name] for name in cls._names() if name in keywords}

    @classmethod
    def _from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        for name in keywords:
            if name not in cls._names():
                near = difflib.get_close_matches(name, cls._names(), n=1)
                hint = f"did you mean `{near[0]}`?" if near else f"use {', '.join(cls._names())}"
                raise TypeError(f"there is no setting {name!r}; {hint}")
        return cls(**keywords)
