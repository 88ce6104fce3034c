"""The scores of a candidate phrase."""

import inspect
import math
import sys
import types
from collections.abc import Callable
from typing import NoReturn, TypeAlias

Scorer: TypeAlias = Callable[..., float]


def original_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """word2phrase's score, but scaled by the distinct words and pairs, not by the tokens."""
    apart = worda_count * wordb_count
    return (bigram_count - min_count) / apart * len_vocab if apart else -math.inf


def npmi_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """Normalised pointwise mutual information (Bouma 2009), from -1 to 1."""
    if bigram_count < min_count or not 0 < bigram_count < corpus_word_count:
        return -math.inf
    lift = bigram_count * corpus_word_count / (worda_count * wordb_count)
    return math.log(lift) / math.log(corpus_word_count / bigram_count)


BY_NAME: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer}
_PARAMETERS = list(inspect.signature(original_scorer).parameters)


def choose(scoring: str | Scorer, threshold: float) -> Scorer:
    if scoring == "default" and not threshold > 0:
        raise ValueError(f"with the default scoring, `threshold` must be above 0, not {threshold}")
    if scoring == "npmi" and not -1 <= threshold <= 1:
        raise ValueError(f"NPMI lies between -1 and 1, and so must `threshold={threshold}`")
    scorer = BY_NAME.get(scoring) if isinstance(scoring, str) else scoring
    if not (scorer and _is_scorer(scorer)):
        raise ValueError(
            f"`scoring` must be 'default', 'npmi', or a function of {', '.join(_PARAMETERS)}; "
            f"not {scoring!r}"
        )
    return scorer


def name_of(scorer: Scorer) -> str:
    if isinstance(scorer, _Absent):
        return scorer.name
    own = f"{getattr(scorer, '__module__', '')}:{getattr(scorer, '__qualname__', '')}"
    return next((name for name, known in BY_NAME.items() if known is scorer), own)


def named(name: str) -> Scorer:
    """Loading imports nothing, and a file can name only a scorer that the program already has."""
    module, _, function = name.partition(":")
    found = vars(sys.modules[module]).get(function) if module in sys.modules else None
    if isinstance(found, types.FunctionType) and _is_scorer(found):
        return found
    return BY_NAME.get(name) or _Absent(name)


def _is_scorer(function: object) -> bool:
    return callable(function) and {*_PARAMETERS} <= {*inspect.signature(function).parameters}


class _Absent:
    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, **counts: int) -> NoReturn:
        raise RuntimeError(
            f"these phrases are scored by {self.name}, and loading runs no code; import its module "
            "before you load them, or set their `scoring` to the function"
        )
