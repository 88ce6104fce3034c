"""A file, compressed or not, as a stream of text."""

import codecs
import io
import sys
from collections.abc import Iterator
from pathlib import Path

BLOCK_SIZE = 1 << 18
STANDARD_INPUT = Path("-")


def read_text(path: Path, encoding: str, errors: str, advice: str) -> Iterator[str]:
    """Yield the text in blocks, with every kind of line end as "\\n".

    `advice` tells the reader of an error message how to get undecodable text read.
    """
    name = "standard input" if path == STANDARD_INPUT else path
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder(encoding)(errors), translate=True
    )
    line = 1
    for number, block in enumerate(_read_bytes(path, name)):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError as error:
            raise ValueError(f"{name}, {_describe(error, line, encoding)}; {advice}") from error
        if number == 0 and (nul := text.find("\0", 0, 4096)) >= 0:
            line += text.count("\n", 0, nul)
            raise ValueError(
                f"{name}, line {line}: found NUL bytes, "
                f"so this is an archive, another binary file, or UTF-16. Unpack it, or {advice}"
            )
        line += text.count("\n")
        yield text


class _WatchedFile(io.BufferedReader):
    """Python's xz and bzip2 readers take a later stream that they cannot read for the end."""

    read_to_end = True

    def read(self, size: int | None = -1, /) -> bytes:
        block = super().read(size)
        self.read_to_end = not block
        return block


def _read_bytes(path: Path, name: object) -> Iterator[bytes]:
    """The last block is empty."""
    from xopen import xopen

    is_file = path != STANDARD_INPUT
    try:
        raw = io.FileIO(str(path) if is_file else sys.stdin.fileno(), closefd=is_file)
        with _WatchedFile(raw) as file, xopen(file, "rb", threads=0) as stream:
            while block := stream.read(BLOCK_SIZE):
                yield block
    except Exception as error:  # each decompressor has exceptions of its own
        raise OSError(f"cannot read {name}: {error}. Is it damaged or cut short?") from error
    if not file.read_to_end:
        raise OSError(
            f"cannot read all of {name}: it is damaged or padded after a compressed stream; "
            "unpack it with the program that packed it"
        )
    yield b""


def _describe(error: UnicodeError, line: int, encoding: str) -> str:
    name = encoding.removesuffix("-sig")
    if not isinstance(error, UnicodeDecodeError):
        return f"line {line}: this is not {name} text ({error})"
    before = error.object[: error.start].decode(encoding, "replace")
    line += io.StringIO(before, newline=None).read().count("\n")
    return f"line {line}: byte 0x{error.object[error.start]:02x} is not {name} text"
