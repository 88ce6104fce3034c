"""The settings of each step of a count model. A method has those of its steps."""

import math
from dataclasses import dataclass
from typing import Any

from w2v._support.messages import setting
from w2v._support.options import COUNT, Options, number, one_of, option, whole_number
from w2v.text.settings import ReadingSettings

WEIGHTINGS = one_of("counts", "tfidf", "log-entropy")

_FRACTION = number("from 0 to 1", lambda x: 0 <= x <= 1)


@dataclass(frozen=True, kw_only=True)
class Window(ReadingSettings):
    window_size: int = option(5, whole_number(1, 1000), "The reach on each side of a word.")


@dataclass(frozen=True, kw_only=True)
class Association(Options):
    smoothing: float | None = option(
        None,
        _FRACTION.or_none(),
        "PMI raises the counts of contexts to this power. By default 0.75, or 1 for svd.",
    )
    shift: float = option(
        1,
        number("of at least 1, and finite", lambda k: 1 <= k < math.inf),
        "PMI is lowered by the logarithm of this.",
    )


@dataclass(frozen=True, kw_only=True)
class Contexts(Options):
    contexts: int | None = option(
        None,
        COUNT.or_none(),
        "For ppmi and counts, keep only the columns of this many of the commonest words.",
    )


@dataclass(frozen=True, kw_only=True)
class Compression(Options):
    embedding_dimension: int = option(100, whole_number(1, 5000), "The size of each vector.")
    eigenvalue_weight: float = option(
        0.5, _FRACTION, "Scale each dimension by its singular value to this power."
    )


@dataclass(frozen=True, kw_only=True)
class LsaSettings(Compression, ReadingSettings):
    weighting: str = option("log-entropy", WEIGHTINGS, "For LSA: counts, tfidf or log-entropy.")


@dataclass(frozen=True, kw_only=True)
class CountSettings(LsaSettings, Contexts, Association, Window):
    method: str = option(
        "svd",
        one_of("svd", "lsa", "ppmi", "counts"),
        "svd: PPMI, compressed. lsa: words by lines, compressed. ppmi, counts: not compressed.",
    )


_STEPS: dict[str, tuple[type[Options], ...]] = {
    "svd": (Window, Association, Compression),
    "lsa": (LsaSettings,),
    "ppmi": (Window, Association, Contexts),
    "counts": (Window, Contexts),
}


def checked_settings(settings: dict[str, Any]) -> CountSettings:
    asked = CountSettings.from_keywords(settings)
    used = {"method"}.union(*(step.names() for step in _STEPS[asked.method]))
    if unused := [name for name in settings if name not in used]:
        raise ValueError(
            f"{setting(unused[0])} plays no part in {setting('method', asked.method)}; leave it out"
        )
    return asked
