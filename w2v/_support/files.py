"""Checking paths early, and writing files whole or not at all.

A file is written as a draft beside its target, and then renamed. Meanwhile its writer holds a lock
on a third file, since on SMB a lock on the draft would bar its own writer. A later writer removes a
draft only if that lock file is there, and free.
"""

import errno
import os
import platform
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeAlias

from w2v._support import windows

PathLike: TypeAlias = str | os.PathLike[str]

STANDARD_INPUT = Path("-")

_MOUNTS = Path("/proc/self/mountinfo")


class DraftKeptError(OSError):
    """The file was written in full, but could not be given its name."""

    draft: Path


def display_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def check_readable(path: Path) -> None:
    """Does not open the file, since opening a named pipe uses it up."""
    if path == STANDARD_INPUT:
        return
    if not os.path.exists(path):  # unlike Path.exists, False for a name that is too long
        raise FileNotFoundError(f"{path} does not exist; check the path")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; name a file")
    if not os.access(path, os.R_OK):
        raise PermissionError(f"{path} cannot be read; check its permissions")


def check_writable(path: PathLike) -> None:
    """Raise now what `whole_file` would raise after the work is done, by trying each of its steps.

    Also removes the drafts of this file that a killed process left.
    """
    target = _target_of(path)
    if target.exists() and (obstacle := _obstacle_to_replacing(target)):
        raise PermissionError(f"cannot replace {path}: {obstacle}")
    _remove_dead_drafts(target)
    with _explained(path), _draft_of(target) as draft, _draft_of(target) as other:
        try:
            draft.write_bytes(b"\0")
            _sync(draft)
            if not target.exists():  # some mounts rename a file only to a name that is free
                other.unlink()
            draft.replace(other)
        finally:
            _remove(draft, other)


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` if the block ends well, or else is removed."""
    target = _target_of(path)
    with _explained(path), _draft_of(target, Path(path).suffix) as draft:
        yield draft
        _sync(draft)
        try:
            _replace(target, draft)
        except OSError as error:
            kept = DraftKeptError(
                f"cannot write {path}: {error.strerror or error}; the finished file is kept as "
                f"{draft}, so copy it from there"
            )
            kept.draft = draft
            raise kept from error


def open_to_map(path: Path) -> int:
    """A descriptor for reading, which leaves the file free to be replaced or removed."""
    if sys.platform == "win32":
        return windows.open_movable(path)
    return os.open(path, os.O_RDONLY)


def remove_file(path: Path) -> None:
    """If it is there, and even if it is mapped."""
    with suppress(FileNotFoundError):
        if sys.platform == "win32":
            return windows.replace_mapped(path, None, _draft_name(path, ".old"))
        path.unlink()


def _replace(target: Path, new: Path) -> None:
    try:
        new.replace(target)
    except PermissionError:
        if sys.platform == "win32" and target.exists():
            return windows.replace_mapped(target, new, _draft_name(target, ".old"))
        raise


def _target_of(path: PathLike) -> Path:
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise IsADirectoryError(f"cannot write {path}: it is a folder; name a file")
    if sys.platform == "win32" and set(target.name) & set('<>:"|?*'):
        raise OSError(f'cannot write {path}: on Windows, a name may have none of <>:"|?*')
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError(f"cannot write {path}: it is read-only or not a regular file")
    return target


def _obstacle_to_replacing(target: Path) -> str | None:
    """Those that renaming another file would not show."""
    folder = target.parent.stat()
    owners = 0, folder.st_uid, target.stat().st_uid
    if sys.platform != "win32" and folder.st_mode & stat.S_ISVTX and os.geteuid() not in owners:
        return "it is another user's, in a shared folder; give it another name"
    if sys.platform == "win32":
        try:
            target.rename(target)
        except PermissionError:
            return "another program has it open; close it there"
    with suppress(OSError):  # only Linux has this list
        mounts = (line.split()[4] for line in _MOUNTS.read_bytes().splitlines())
        if os.fsencode(target).replace(b" ", rb"\040") in mounts:
            return "it is a mount point; mount its folder instead"
    return None


@contextmanager
def _draft_of(target: Path, suffix: str = "") -> Iterator[Path]:
    draft = _draft_name(target, suffix)
    try:
        with _lock_file(draft).open("xb") as lock:
            try:
                _lock(lock)
            except OSError:  # this mount has no locks, so nobody can tell that the draft is dead
                _remove(_lock_file(draft))
            _create_like(draft, target)
            yield draft
    except BaseException as error:
        if not (isinstance(error, DraftKeptError) and error.draft == draft):
            _remove(draft)
        raise
    finally:
        _remove(_lock_file(draft))


def _draft_name(target: Path, suffix: str) -> Path:
    """Beside the target, so that renaming is atomic; with a suffix, which chooses compression."""
    return target.with_name(f"{_draft_prefix(target)}{os.urandom(6).hex()}{suffix}")


def _create_like(draft: Path, target: Path) -> None:
    """With the target's permissions from the start, so that nobody else can read a private one."""
    if not target.exists():
        return draft.touch(exist_ok=False)
    mode = stat.S_IMODE(target.stat().st_mode)
    draft.touch(mode, exist_ok=False)
    with suppress(OSError):  # many mounts have no chmod, and give every file one mode
        draft.chmod(mode)
    if draft.stat().st_mode & ~mode & 0o066:
        raise PermissionError(errno.EPERM, "a new file here cannot be made as private as it is")


def _sync(draft: Path) -> None:
    with draft.open("rb+") as written:
        os.fsync(written.fileno())


def _remove_dead_drafts(target: Path) -> None:
    for draft in target.parent.glob(f"{_draft_prefix(target)}*"):
        with suppress(OSError):  # it is in use, or kept, or another user's
            with _lock_file(draft).open("rb+") as lock:
                _lock(lock)
            _lock_file(draft).unlink()
            draft.unlink()


def _lock(file: IO[bytes]) -> None:
    if sys.platform != "win32":  # there, a file that is open cannot be removed, which is as good
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _lock_file(draft: Path) -> Path:
    return draft.with_name(f"{draft.name}.lock")


def _draft_prefix(target: Path) -> str:
    """Each machine has its own, since on some mounts one does not see another's locks."""
    return f".w2v-{zlib.crc32(os.fsencode(f'{platform.node()}/{target.name}')):08x}-"


def _remove(*files: Path) -> None:
    for file in files:
        with suppress(OSError):  # which must not hide the error that led here
            file.unlink()


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error.__cause__, OSError):  # it has been explained
            raise
        remedy = "choose a folder that exists, has room, and lets files be made and renamed"
        if error.errno == errno.EFBIG:
            remedy = "raise `ulimit -f`, or choose a disk that takes larger files"
        raise type(error)(f"cannot write {path}: {error.strerror or error}; {remedy}") from error
