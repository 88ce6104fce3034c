"""Noticing that the files behind an encoded corpus have changed since they were read."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from w2v._support.files import PathLike

Stamps: TypeAlias = tuple[tuple[str, int, int], ...]  # each file's path, size and time of change


def stamps_of(files: Iterable[PathLike]) -> Stamps:
    facts = ((os.path.abspath(path), Path(path).stat()) for path in files if os.path.isfile(path))
    return tuple((path, stat.st_size, stat.st_mtime_ns) for path, stat in facts)


def warn_if_changed(stamps: Stamps, encoded: PathLike) -> None:
    """A file that is gone is no change: the encoded corpus is meant to travel without its text."""
    if changed := sorted(set(stamps_of(path for path, _, _ in stamps)) - set(stamps)):
        others = f" and {len(changed) - 1:,} more files" if len(changed) > 1 else ""
        warnings.warn(
            f"{changed[0][0]}{others} changed since {encoded} was encoded; that still holds the "
            "text as it was, so start from the text again to use the change",
            stacklevel=3,
        )
