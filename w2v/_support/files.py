"""Checking paths early, and writing files whole or not at all."""

import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]


def check_readable(path: Path) -> None:
    """Does not open the file, since opening a named pipe uses it up."""
    if not os.path.exists(path):  # unlike Path.exists, False for a name that is too long
        raise FileNotFoundError(f"{path} does not exist; check the path")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; name a file")
    if not os.access(path, os.R_OK):
        raise PermissionError(f"{path} cannot be read; check its permissions")


def check_writable(path: PathLike) -> None:
    """Raise now what `whole_file` would raise after the work is done.

    Also removes the drafts of this file that a killed process left.
    """
    _, target = _create_draft(path)
    for draft in target.parent.glob(f"{_draft_prefix(target)}*"):
        with suppress(OSError):  # another user's
            draft.unlink()


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` if the block ends well, or else is removed."""
    draft, target = _create_draft(path)
    try:
        mode = (target if target.exists() else draft).stat().st_mode
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.chmod(mode)  # a writer may have replaced the draft with a private file
        draft.replace(target)
    except OSError as error:
        raise _cannot_write(path, error) from error
    finally:
        draft.unlink(missing_ok=True)


def _create_draft(path: PathLike) -> tuple[Path, Path]:
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise IsADirectoryError(f"cannot write {path}: it is a folder; name a file")
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError(f"cannot write {path}: it is read-only or not a regular file")
    # Beside the target, so that renaming is atomic; with its suffix, which chooses compression.
    draft = target.with_name(f"{_draft_prefix(target)}{secrets.token_hex(6)}{Path(path).suffix}")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise _cannot_write(path, error) from error
    return draft, target


def _draft_prefix(target: Path) -> str:
    return f".w2v-{zlib.crc32(os.fsencode(target.name)):08x}-"


def _cannot_write(path: PathLike, error: OSError) -> OSError:
    reason = error.strerror or error
    return type(error)(f"cannot write {path}: {reason}; choose a folder that exists and has room")
