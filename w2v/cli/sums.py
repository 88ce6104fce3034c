"""Typed queries, such as `king - man + woman` or `0.5*"a + b" + new york`.

Keys may have spaces, hyphens and plus signs in them. So text that is a key is never taken apart,
and + and - are operators only after a space.
"""

import re
from collections import defaultdict

from w2v._support.arrays import Key
from w2v.cli.arguments import typed_key
from w2v.vectors.vectors import Vectors

_SIGN = "[-+\N{MINUS SIGN}\N{EN DASH}]"
_TERM = re.compile(
    rf"""\s* (?P<sign> {_SIGN} )?
         \s* (?: (?P<weight> \d+(?:\.\d*)? | \.\d+ ) \s* \* )?
         \s* (?: "(?P<quoted> [^"]* )" \s* | (?P<bare> .+? ) )
         (?= \s{_SIGN} | \Z )""",
    re.VERBOSE | re.DOTALL,
)


def parse_query(text: str, vectors: Vectors) -> dict[Key, float]:
    """Keys with their weights."""
    for whole in text, text.strip():
        if (key := typed_key(whole, vectors)) in vectors:
            return {key: 1}
    weights: dict[Key, float] = defaultdict(float)
    for term in _TERM.finditer(text.strip()):
        name = term["quoted"] if term["bare"] is None else term["bare"].strip()
        if vectors._row(key := typed_key(name, vectors)) < 0:
            _check_operators(name, vectors)
        weights[key] += float(term["weight"] or 1) * (1 if term["sign"] in (None, "+") else -1)
    return weights


def _check_operators(name: str, vectors: Vectors) -> None:
    """Never guess that "ice-cream" means ice - cream, but do suggest it."""
    if re.fullmatch(_SIGN, name):
        raise ValueError(f"a key is missing after {name}")
    spaced = re.sub(rf"\s*({_SIGN})\s*|\s+", lambda gap: f" {gap[1] or '+'} ", name)
    pieces = spaced.split(" ")[::2]
    if len(pieces) > 1 and all(vectors._row(typed_key(each, vectors)) >= 0 for each in pieces):
        raise ValueError(f"{name!r} is not in the vocabulary; for algebra, write {spaced!r}")
