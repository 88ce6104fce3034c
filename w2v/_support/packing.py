"""A file as a stream of bytes, with any compression or zip archive taken off."""

import io
import reprlib
import sys
import warnings
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from w2v._support.files import PathLike, whole_file

BLOCK_SIZE = 1 << 18
STANDARD_INPUT = Path("-")
_WRITE_SIZE = 1 << 20  # a system call for each row takes as long as formatting it
_COMPRESSED = ".gz", ".bz2", ".xz", ".zst"


class _Source(io.BufferedReader):
    """Python's xz and bzip2 readers take a later stream that they cannot read for the end."""

    name = ""  # so that xopen goes by the content
    read_to_end = True

    def read(self, size: int | None = -1, /) -> bytes:
        block = super().read(size)
        self.read_to_end = not block
        return block


class _ArchiveError(ValueError):
    pass


def display_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def read_bytes(path: Path) -> Generator[bytes, None, None]:
    from xopen import xopen

    name, is_file = display_name(path), path != STANDARD_INPUT
    try:
        with ExitStack() as stack:
            raw = io.FileIO(str(path) if is_file else sys.stdin.fileno(), closefd=is_file)
            source = stack.enter_context(_Source(raw))
            if source.peek(4).startswith(b"PK\x03\x04"):
                source = stack.enter_context(_Source(_only_member(source, name)))
            stream = stack.enter_context(xopen(source, "rb", threads=0))
            while block := stream.read(BLOCK_SIZE):
                yield block
    except _ArchiveError:
        raise
    except Exception as error:  # each decompressor has exceptions of its own
        raise OSError(f"cannot read {name}: {error}. Is it damaged or cut short?") from error
    if not source.read_to_end:
        raise OSError(
            f"cannot read all of {name}: it is damaged or padded after a compressed stream; "
            "unpack it with the program that packed it"
        )


def _only_member(file: IO[bytes], name: str) -> Any:
    import zipfile

    if not file.seekable():
        raise _ArchiveError(f"{name} is a zip archive, which cannot be read from a pipe")
    archive = zipfile.ZipFile(file)
    # macOS adds hidden files of its own.
    members = [m for m in archive.namelist() if not (m[-1:] == "/" or Path(m).name[:1] == ".")]
    if len(members) != 1:
        raise _ArchiveError(
            f"{name} is a zip archive of {len(members)} files, {reprlib.repr(members)}; "
            "unpack it, and name the one that you want"
        )
    return archive.open(members[0])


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
