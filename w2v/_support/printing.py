"""Users' text, made safe to show."""

_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"  # part of many scripts' spelling


def printable(value: object) -> str:
    """Control characters become escapes, such as \\x1b."""
    if (text := str(value)).isprintable():
        return text
    return "".join(c if c.isprintable() or c in _JOINERS else repr(c)[1:-1] for c in text)
