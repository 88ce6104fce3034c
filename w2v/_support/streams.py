"""A file as a stream of bytes or of text, with any compression or zip archive taken off."""

import codecs
import io
import re
import reprlib
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from w2v._core.text import LONGEST_TOKEN
from w2v._support.files import STANDARD_INPUT, PathLike, check_readable, display_name, whole_file
from w2v._support.messages import warn
from w2v._support.options import Rule

if TYPE_CHECKING:
    from zipfile import ZipFile

IsNote: TypeAlias = Callable[[bytes], bool]  # given the whole of a small file in an archive

BLOCK_SIZE = 1 << 18
_WRITE_SIZE = 1 << 20  # a system call for each row takes as long as formatting it
_LONGEST_NOTE = 1 << 20  # bytes
_SEARCHED_FOR_NUL = 4096  # characters
_ZIP = b"PK\x03\x04"
_IN_OFFICE_DOCUMENTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
# xopen's own test takes any text that starts with BZh, and misses pzstd's skippable frames.
_COMPRESSIONS = {
    ".gz": re.compile(rb"\x1f\x8b"),
    ".bz2": re.compile(rb"BZh[1-9](1AY&|\x17rE8)"),  # the first block, or the end
    ".xz": re.compile(rb"\xfd7zXZ\0"),
    ".zst": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
}


def _is_encoding(name: object) -> bool:
    with suppress(LookupError, ValueError):
        return isinstance(name, str) and bool(io.TextIOWrapper(io.BytesIO(), name))
    return False


ENCODING = Rule(str, "a text encoding, such as 'utf-8' or 'cp1252'", _is_encoding)


class _Source(io.BufferedReader):
    """Python's xz and bzip2 readers take a later stream that they cannot read for the end."""

    read_to_end = True

    def read(self, size: int | None = -1, /) -> bytes:
        block = super().read(size)
        self.read_to_end = not block
        return block


class ArchiveError(ValueError):
    pass


def is_packed(start: bytes) -> bool:
    """Whether a file that starts with these bytes is compressed, or an archive."""
    return start.startswith(_ZIP) or _compression_of(start) is not None


def is_plain_file(path: Path) -> bool:
    """Neither packed nor a pipe, so that it can be mapped, or read from any place."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return not is_packed(file.read(8))


def _compression_of(start: bytes) -> Any:
    return next((name[1:] for name, mark in _COMPRESSIONS.items() if mark.match(start)), None)


def read_bytes(path: Path, is_note: IsNote | None = None) -> Generator[bytes, None, None]:
    """`is_note` is for vectors. With none, an archive must hold one file, so no text is lost."""
    check_readable(path)
    name, is_file = display_name(path), path != STANDARD_INPUT
    try:
        with ExitStack() as stack:
            raw = io.FileIO(str(path) if is_file else sys.stdin.fileno(), closefd=is_file)
            source = stack.enter_context(_Source(raw))
            if source.peek().startswith(_ZIP):
                source = stack.enter_context(_Source(_only_member(source, name, is_note)))
            stream: IO[bytes] = source
            if format := _compression_of(source.peek()):
                from xopen import xopen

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
    if _IN_OFFICE_DOCUMENTS.intersection(members):
        raise ArchiveError(f"{name} is an Office document; save it as CSV, or as plain text")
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
        if member.endswith(tuple(_COMPRESSIONS))
        or archive.getinfo(member).file_size > _LONGEST_NOTE
        or not is_note(archive.read(member))
    ]
    copies = {m[:-4] + suffix for m in kept if m.endswith(".bin") for suffix in (".txt", ".vec")}
    return [member for member in kept if member not in copies]


def read_text(
    path: Path,
    encoding: str = "utf-8-sig",
    errors: str = "strict",
    advice: str = "save the file as UTF-8",
    delimiter: str | None = None,
    blocks: Iterable[bytes] | None = None,
) -> Iterator[str]:
    """Yield the text in blocks, with every kind of line end as "\\n".

    `advice` tells the reader of an error how to get undecodable text read. An endless token is
    refused before it fills the memory; tokens end at a `delimiter`, or else at white space.
    `blocks` are the file's bytes, if it is open already.
    """
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    last_break = re.compile(rf".*[\r\n{re.escape(delimiter)}]" if delimiter else r".*\s", re.DOTALL)
    line, unbroken = 1, 0

    def fault(problem: object, before: str = "") -> ValueError:
        ends = len(re.findall("\r\n?|\n", before))
        return ValueError(f"{display_name(path)}, line {line + ends}: {problem}")

    for number, block in enumerate(chain(read_bytes(path) if blocks is None else blocks, [b""])):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError as error:
            read = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            raise fault(f"{error}; {advice}", read.decode(encoding, "replace")) from error
        if number == 0 and (nul := text.find("\0", 0, _SEARCHED_FOR_NUL)) >= 0:
            problem = "found NUL bytes, so this is an archive, another binary file, or UTF-16"
            raise fault(f"{problem}. Unpack it, or {advice}", text[:nul])
        broken = last_break.match(text)
        unbroken = len(text) - broken.end() if broken else unbroken + len(text)
        if unbroken > LONGEST_TOKEN:
            raise fault(
                f"a token may take up to {LONGEST_TOKEN:,} bytes, and this goes on for longer with "
                f"no {repr(delimiter) if delimiter else 'white space'}, as far as {text[-30:]!r}; "
                "split it, or remove that part"
            )
        line += text.count("\n")
        yield text


def lines_of(blocks: Iterable[str]) -> list[str]:
    """Blank ones too, so that a place in the list is a line of the file."""
    text = "".join(blocks)
    return text.removesuffix("\n").split("\n") if text else []


@contextmanager
def write_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """Whole or not at all, and compressed if the name says so."""
    from xopen import xopen

    if Path(path).suffix == ".zip":
        warn(f"{path} will not be a zip archive; to compress it, end its name in .gz")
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
    compression = name.suffix if name.suffix in _COMPRESSIONS else ""
    inner = Path(name.stem) if compression else name
    return inner.stem, inner.suffix, compression
