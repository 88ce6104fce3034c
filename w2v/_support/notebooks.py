"""What shows in a notebook. Its kernel has IPython, so nothing else need be installed."""

import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from w2v._support.messages import printable

_TEXT = 'style="text-align: left"'
_NO_MATH = 'class="tex2jax_ignore mathjax_ignore"'  # or a key such as $x$ would be typeset


def in_notebook() -> bool:
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return hasattr(shell, "kernel")


def html_table(title: str, rows: Iterable[tuple[str, object]]) -> str:
    """A row has a heading and a value, which are both shown as plain text."""
    cells = (
        f"<tr><th {_TEXT}>{_escaped(a)}</th><td {_TEXT}>{_escaped(b)}</td></tr>" for a, b in rows
    )
    caption = f"<caption {_TEXT}><b>{_escaped(title)}</b></caption>" if title else ""
    return f"<table {_NO_MATH}>{caption}{''.join(cells)}</table>"


def display(thing: object, **options: Any) -> Any:
    return import_module("IPython.display").display(thing, **options)


def live_bar() -> Callable[[float, str], None]:
    """Shows a bar below the cell. The function moves it, given the share done and a label."""

    def forms(share: float, label: str) -> dict[str, str]:
        bar = f'<progress value="{share:.3f}"></progress> {_escaped(label)}'
        return {"text/html": bar, "text/plain": f"{share:.0%} {label}"}

    handle = display(forms(0, "Starting"), raw=True, display_id=True)
    return lambda share, label: handle.update(forms(share, label), raw=True)


def _escaped(value: object) -> str:
    from html import escape

    return escape(printable(value))
