"""What gensim logs, we log. An argument that does nothing here gets a warning."""

import logging
import warnings

logger = logging.getLogger("w2v.compat.gensim")


def warn_of_idle(reason: str, **given_and_default: tuple[object, object]) -> None:
    """For arguments that could not change a result."""
    for name, (given, default) in given_and_default.items():
        if given != default:
            warnings.warn(f"`{name}` has no effect, since {reason}; leave it out", stacklevel=3)


def warn_of_old_name(old: str, new: str) -> None:
    warnings.warn(f"`{old}` is deprecated; use {new}", DeprecationWarning, stacklevel=3)
