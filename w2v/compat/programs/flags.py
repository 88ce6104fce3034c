"""Flags as the original programs take them: `-name value`, in any order."""

import dataclasses
import difflib
import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from w2v._support.files import check_readable, check_writable
from w2v._support.options import Options, Rule, option, whole_number
from w2v._support.packing import write_bytes

PATH = Rule(str, "a path", lambda path: bool(path)).or_none()


@dataclasses.dataclass(frozen=True, kw_only=True)
class Flags(Options):
    train: str | None = option(None, PATH, "The text to read, compressed or not.")
    output: str | None = option(None, PATH, "The file to write.")
    debug: int = option(2, whole_number(0), "1 prints the totals, and 2 the progress too.")

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> Self:
        names = {_flag(name): name for name in cls._names()}
        given: dict[str, object] = {}
        rest = iter(arguments)
        for flag in rest:
            if flag not in names:
                near = difflib.get_close_matches(flag, names, n=1)
                hint = f"did you mean {near[0]}?" if near else f"use {' '.join(names)}"
                raise ValueError(f"there is no flag {flag!r}; {hint}")
            if (text := next(rest, None)) is None or text in names:
                raise ValueError(f"{flag} needs a value")
            value = _value(flag, text, cls._rule(names[flag]))
            if given.setdefault(names[flag], value) != value:
                warnings.warn(f"{flag} is given twice, and the first counts", stacklevel=2)
        return cls(**given)  # type: ignore[arg-type]

    @classmethod
    def usage(cls) -> list[tuple[str, str]]:
        return [
            (_flag(field.name), field.metadata["meaning"] + _default(field.default))
            for field in dataclasses.fields(cls)
        ]

    def check_files(self, *outputs: str | None) -> Path:
        """Returns the path of the text."""
        if self.train is None:
            raise ValueError("-train is missing; name the text to read")
        if self.train != "-":
            check_readable(Path(self.train))
        paths = [os.path.realpath(self.train)]
        for output in (output for output in outputs if output and not _is_stream(output)):
            check_writable(output)
            if (path := os.path.realpath(output)) in paths:
                raise ValueError(f"{output} is named twice; give the output another name")
            paths.append(path)
        return Path(self.train)

    def tell(self, line: str) -> None:
        if self.debug:
            print(line, flush=True)


def write(path: str, pieces: Iterable[bytes]) -> None:
    with open(path, "wb") if _is_stream(path) else write_bytes(path) as file:
        file.writelines(pieces)


def _is_stream(path: str) -> bool:
    """Pipelines write to /dev/null, /dev/stdout and named pipes, which cannot be replaced."""
    return path == "/dev/stdout" or Path(path).is_char_device() or Path(path).is_fifo()


def _flag(name: str) -> str:
    return "-" + name.replace("_", "-")


def _default(value: object) -> str:
    return "" if value is None else f" Default: {value}."


def _value(flag: str, text: str, rule: Rule) -> object:
    try:
        return rule.check(flag, rule.kind(text))
    except ValueError:
        raise ValueError(f"{flag} must be {rule.allowed}, not {text!r:.60}") from None
