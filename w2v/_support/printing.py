"""Users' text made safe to show, and scores as every table gives them."""

import math

_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"  # part of many scripts' spelling


def printable(value: object) -> str:
    """Control characters become escapes, such as \\x1b."""
    if (text := str(value)).isprintable():
        return text
    return "".join(c if c.isprintable() or c in _JOINERS else repr(c)[1:-1] for c in text)


def three_places(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.3f}"


def span(interval: tuple[float, float], style: str = ".3f") -> str:
    low, high = interval
    return "-" if math.isnan(low) else f"{low:{style}} to {high:{style}}"
