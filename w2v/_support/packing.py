"""A file as a stream of bytes, with any compression or zip archive taken off."""

import io
import re
import reprlib
import sys
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from w2v._support.files import PathLike, whole_file

if TYPE_CHECKING:
    from zipfile import ZipFile

IsNote: TypeAlias = Callable[[bytes], bool]  # given the whole of a small file in an archive

BLOCK_SIZE = 1 << 18
STANDARD_INPUT = Path("-")
_WRITE_SIZE = 1 << 20  # a system call for each row takes as long as formatting it
_COMPRESSED = ".gz", ".bz2", ".xz", ".zst"
_LONGEST_NOTE = 1 << 20  # bytes
_SKIPPABLE_FRAME = re.compile(rb"[\x50-\x5f]\x2a\x4d\x18")  # of zstd; pzstd's files start with one


class _Source(io.BufferedReader):
    """Python's xz and bzip2 readers take a later stream that they cannot read for the end."""

    name = ""  # so that xopen goes by the content
    read_to_end = True

    def read(self, size: int | None = -1, /) -> bytes:
        block = super().read(size)
        self.read_to_end = not block
        return block


class ArchiveError(ValueError):
    pass


def display_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def read_bytes(path: Path, is_note: IsNote | None = None) -> Generator[bytes, None, None]:
    """`is_note` is for vectors. With none, an archive must hold one file, so no text is lost."""
    from xopen import xopen

    name, is_file = display_name(path), path != STANDARD_INPUT
    try:
        with ExitStack() as stack:
            raw = io.FileIO(str(path) if is_file else sys.stdin.fileno(), closefd=is_file)
            source = stack.enter_context(_Source(raw))
            if source.peek(4).startswith(b"PK\x03\x04"):
                source = stack.enter_context(_Source(_only_member(source, name, is_note)))
            format = "zst" if _SKIPPABLE_FRAME.match(source.peek(4)) else None
            stream = stack.enter_context(xopen(source, "rb", threads=0, format=format))
            while block := stream.read(BLOCK_SIZE):
                yield block
    except ArchiveError:
        raise
    except Exception as error:  # each decompressor has exceptions of its own
        raise OSError(f"cannot read {name}: {error}. Is it damaged or cut short?") from error
    if not source.read_to_end:
        raise OSError(
            f"cannot read all of {name}: it is damaged or padded after a compressed stream; "
            "unpack it with the program that packed it"
        )


def _only_member(file: IO[bytes], name: str, is_note: IsNote | None) -> Any:
    import zipfile

    if not file.seekable():
        raise ArchiveError(f"{name} is a zip archive, which cannot be read from a pipe")
    archive = zipfile.ZipFile(file)
    # macOS adds hidden files of its own.
    members = [m for m in archive.namelist() if not (m[-1:] == "/" or Path(m).name[:1] == ".")]
    try:
        if is_note and len(members) > 1:
            members = _besides_notes(archive, members, is_note) or members
        if len(members) == 1:
            return archive.open(members[0])
    except RuntimeError as error:  # encrypted, or by a method that Python lacks, such as Deflate64
        raise ArchiveError(f"cannot read the zip archive {name}: {error}; unpack it") from error
    raise ArchiveError(
        f"{name} is a zip archive of {len(members)} files, {reprlib.repr(members)}; "
        "unpack it, and name the one that you want"
    )


def _besides_notes(archive: "ZipFile", members: list[str], is_note: IsNote) -> list[str]:
    """Also without the text copy of a binary file, which NLPL and fastText put beside it."""
    kept = [
        member
        for member in members
        if member.endswith(_COMPRESSED)
        or archive.getinfo(member).file_size > _LONGEST_NOTE
        or not is_note(archive.read(member))
    ]
    copies = {m[:-4] + suffix for m in kept if m.endswith(".bin") for suffix in (".txt", ".vec")}
    return [member for member in kept if member not in copies]


@contextmanager
def write_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """Whole or not at all, and compressed if the name says so."""
    from xopen import xopen

    if Path(path).suffix == ".zip":
        message = f"{path} will not be a zip archive; to compress it, end its name in .gz"
        warnings.warn(message, stacklevel=2)
    with (
        whole_file(path) as draft,
        xopen(draft, "wb", threads=0) as file,
        io.BufferedWriter(file, _WRITE_SIZE) as buffered,
    ):
        yield buffered


def split_suffixes(path: PathLike) -> tuple[str, str, str]:
    """The stem, the suffix of the content, and that of the compression.

    >>> split_suffixes("folder/wiki.en.vec.gz")
    ('wiki.en', '.vec', '.gz')
    """
    name = Path(path)
    compression = name.suffix if name.suffix in _COMPRESSED else ""
    inner = Path(name.stem) if compression else name
    return inner.stem, inner.suffix, compression
