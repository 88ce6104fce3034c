"""What we cannot honour of gensim's: idle arguments, old names, and overrides of its internals."""

import logging
from collections.abc import Callable
from typing import Any

from w2v._support.messages import warn

logger = logging.getLogger("w2v.compat.gensim")

# gensim calls these, and we have no step at which to. Each group goes with its remedy.
_NEVER_CALLED = {
    "override `_train_epoch` or `_do_train_job`": (
        "_do_train_epoch _job_producer _train_epoch_corpusfile _worker_loop _worker_loop_corpusfile"
    ),
    "override `_log_progress` or `_log_epoch_end`": "_log_epoch_progress",
    "override `scan_vocab`": "_scan_vocab",
    "override `add_vocab`": "_learn_vocab",
    "override `__getitem__`": "_apply",
    "override `evaluate_word_analogies`": "_log_evaluate_word_analogies",
    "set `min_n`, `max_n` and `bucket`": "recalc_char_ngram_buckets",
    "override `save` or `load`": "_adapt_by_suffix _load_specials _save_specials _smart_save",
}


def refuse_overrides(owner: object) -> None:
    """We define none of these, so any that `owner` has is an override."""
    defined = set(dir(owner))
    for remedy, names in _NEVER_CALLED.items():
        if found := [f"`{name}`" for name in names.split() if name in defined]:
            raise NotImplementedError(
                f"this {type(owner).__name__} overrides gensim's {', '.join(found)}, which w2v "
                f"never calls; {remedy} instead, or keep gensim for this class"
            )


def is_overridden(method: Callable[..., Any], original: Callable[..., Any]) -> bool:
    """For a shortcut that stands in for many calls of a public method."""
    return getattr(method, "__func__", None) is not original


def is_foreign(method: Callable[..., Any]) -> bool:
    """Was it written outside the drop-in? A wrapper may have copied `__module__`."""
    return not getattr(method, "__globals__", {}).get("__name__", "").startswith(__package__)


def warn_of_idle(reason: str, **given_and_default: tuple[object, object]) -> None:
    """For arguments that could not change a result."""
    for name, (given, default) in given_and_default.items():
        if given != default:
            warn(f"`{name}` has no effect, since {reason}; leave it out")


def warn_of_old_name(old: str, new: str) -> None:
    warn(f"`{old}` is deprecated; use {new}", DeprecationWarning)
