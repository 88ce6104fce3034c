"""What users read: warnings, the names of settings, figures, and their own text made safe.

A message never spells a setting out. It gives the name and the value to `setting`, and the front
end that is running words them: `window_size=3` in Python, and --window-size 3 as a flag.
"""

import inspect
import math
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from importlib.util import find_spec
from typing import TypeAlias

Wording: TypeAlias = Callable[[str, object], str]  # of a name and a value; ... is no value

_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"  # part of many scripts' spelling
_PACKAGES = {
    "sklearn": "scikit-learn",
    "Stemmer": "PyStemmer",
    "ot": "POT",
    "cupy": "CuPy",
    "faiss": "FAISS",
}


def _as_keyword(name: str, value: object) -> str:
    return f"`{name}`" if value is ... else f"`{name}={value!r}`"


wording: ContextVar[Wording] = ContextVar("wording", default=_as_keyword)


def setting(name: str, value: object = ...) -> str:
    return wording.get()(name, value)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """The warning points at the line that called into w2v, however deep it is raised."""
    frame, level = inspect.currentframe(), 1
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] == "w2v":
        frame, level = frame.f_back, level + 1
        while frame and frame.f_globals.get("__name__") in ("contextlib", "functools"):
            frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def require(module: str, extra: str, users: str) -> None:
    """`users` names, in the plural, what needs the module."""
    if find_spec(module) is None:
        raise ModuleNotFoundError(
            f"{users} need {_PACKAGES.get(module, module)}, of w2v's `{extra}` extra; "
            f"run: {_install_command(extra)}",
            name=module,
        )


def _install_command(extra: str) -> str:
    """It names the libraries, so that it works wherever w2v itself came from."""
    from importlib.metadata import PackageNotFoundError, requires

    try:
        parts = (line.partition("; ") for line in requires("w2v") or [])
    except PackageNotFoundError:
        return f'pip install ".[{extra}]", in a clone of w2v'
    names = (f'"{name}"' for name, _, marker in parts if marker == f'extra == "{extra}"')
    return f"pip install {' '.join(names)}"


def printable(value: object) -> str:
    """Control characters become escapes, such as \\x1b."""
    if (text := str(value)).isprintable():
        return text
    return "".join(c if c.isprintable() or c in _JOINERS else repr(c)[1:-1] for c in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def three_places(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.3f}"


def span(interval: tuple[float, float], style: str = ".3f") -> str:
    low, high = interval
    return "-" if math.isnan(low) else f"{low:{style}} to {high:{style}}"


def in_units(size: float) -> str:
    """
    >>> in_units(2_340_000_000)
    '2.3 GB'
    """
    power = min(int(math.log10(max(size, 1000))) // 3, 4)
    return f"{size / 1000**power:,.1f} {' kMGT'[power]}B"
