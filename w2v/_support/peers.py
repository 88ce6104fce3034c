"""What gensim, fastText, word2vec.c and node2vec call our settings, so that errors can name ours.

Theirs are not accepted as well, since their defaults, and some of their values, mean other things.
"""

import functools
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_THEIRS = {
    "embedding_dimension": "vector_size size dim dims dimension dimensions embedding_dim",
    "dimension": "vector_size size dim dims",
    "window_size": "window ws context_size",
    "stepsize": "alpha lr learning_rate",
    "epochs": "iter epoch",
    "negative_rate": "negative neg negatives",
    "negative_exponent": "ns_exponent",
    "subsampling": "sample t",
    "threads": "workers thread n_jobs",
    "max_vocabulary": "max_final_vocab max_vocab_size",
    "dynamic_window": "shrink_windows",
    "loss": "hs",
    "subwords": "min_n max_n",
    "buckets": "bucket",
    "initial_vectors": "pretrained_vectors",
    "walks_per_node": "num_walks",
    "model": "sg cbow dm",
    "format": "binary",
    "seed": "random_state",
    "top": "topn k",
}
TOPN = "w2v calls it `top`"


def our_name(theirs: str, ours: Collection[str]) -> str | None:
    """The one of `ours`, if any, however the two are spelt.

    >>> our_name("-minCount", ["min_count"]), our_name("--vector-size", ["embedding_dimension"])
    ('min_count', 'embedding_dimension')
    """
    wanted = _letters(theirs)
    spellings = ((name, [name, *_THEIRS.get(name, "").split()]) for name in ours)
    return next((name for name, each in spellings if wanted in map(_letters, each)), None)


def _letters(name: str) -> str:
    return re.sub("[-_]", "", name).lower()


def refusing(**advice: str) -> Callable[[F], F]:
    """For a peer's keywords, since Python's own error would not say what to use."""

    def decorate(function: F) -> F:
        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            if name := next((name for name in keywords if name in advice), None):
                raise TypeError(f"{function.__qualname__}() has no `{name}`; {advice[name]}")
            return function(*arguments, **keywords)

        return cast(F, checked)

    return decorate


def missing_attribute(owner: object, name: str, ours: Mapping[str, str]) -> Any:
    """For `__getattr__`. `ours` has what to use for each of theirs."""
    if hasattr(type(owner), name):  # a property, which has its own reason to fail
        return object.__getattribute__(owner, name)
    hint = f"; use {ours[name]}" if name in ours else ""
    raise AttributeError(f"{type(owner).__name__!r} object has no attribute {name!r}{hint}")
