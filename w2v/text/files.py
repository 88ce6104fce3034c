"""Files of text: listing them, noticing changes, and cutting them up among threads or machines."""

import codecs
import math
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

from w2v._core.text import LONGEST_TOKEN
from w2v._support.files import PathLike, check_readable
from w2v._support.messages import warn
from w2v._support.streams import BLOCK_SIZE, is_plain_file, read_text
from w2v.text.settings import ReadingSettings

T = TypeVar("T")
Fingerprints: TypeAlias = tuple[tuple[str, int, int], ...]  # each file's path, size and time

RANGE_SIZE = 4 * BLOCK_SIZE  # bytes; longer ones are no faster, and take more memory
UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
UP_TO_LAST_LINE_END = re.compile(r".*[\r\n]", re.DOTALL)

_UP_TO_BEST_BREAK = re.compile(r".*[\r\n]|.*\s", re.DOTALL)
_ANY_BREAK, _LINE_END = re.compile(rb"[\r\n\t ]"), re.compile(rb"[\r\n]")
# In these, a byte that looks like a space or a line end is one, whatever came before it.
_SEEKABLE_ENCODINGS = "utf-8", "ascii", "iso8859", "cp125"
_SPARK_MARKER = re.compile(r"_(SUCCESS|(started|committed)_\w+|(common_)?metadata)")
_GLANCE = 1 << 12  # bytes


@dataclass(frozen=True)
class TextFile:
    path: Path
    settings: ReadingSettings
    blocks: Iterable[bytes] | None = None  # if it is open already, as a pipe can be only once

    def read(self, in_rows: bool = False) -> Iterator[str]:
        """From its start, which is the only way to name the line of a fault.

        With `in_rows`, the limit on a token's length is on a line's.
        """
        how = self.settings
        delimiter = "\n" if in_rows else how.delimiter
        return read_text(
            self.path, how.encoding, how.errors, how.decoding_advice, delimiter, self.blocks
        )

    def check(self) -> None:
        deque(self.read(), maxlen=0)

    def whole(self) -> Iterator["str | ByteRange"]:
        """A large plain file is left unread, so that threads can each decode their own ranges."""
        size = self.path.stat().st_size if self.path.is_file() else 0
        in_ranges = size > RANGE_SIZE and self._is_seekable()
        yield from self._ranges(0, size) if in_ranges else self.read()
        yield "\n"

    def shard(self, start: int, stop: int) -> Iterator["str | ByteRange"]:
        """About those bytes. The readers on both sides of a cut move it alike.

        Cuts fall at line ends. In a very long line they fall at a space, if no token can span it.
        """
        size = self.path.stat().st_size
        cuts_lines = self.settings.in_c is not None and self.settings.phrases is None
        if (start, stop) == (0, size):
            yield from self.whole()
        elif self._is_seekable():
            yield from self._ranges(*(at and self._cut(at, cuts_lines) for at in (start, stop)))
        else:
            breaks = _UP_TO_BEST_BREAK if cuts_lines else UP_TO_LAST_LINE_END
            yield from share_of(lambda: regrouped(self.read(), breaks), start, stop, size)
        yield "\n"

    def _is_seekable(self) -> bool:
        encoding = codecs.lookup(self.settings.encoding).name
        return encoding.startswith(_SEEKABLE_ENCODINGS) and is_plain_file(self.path)

    def _ranges(self, start: int, stop: int) -> Iterator["ByteRange"]:
        next(self.read())  # only so that a binary file is refused
        breaks = _LINE_END if self.settings.delimiter else _ANY_BREAK
        while start < stop:
            end = min(self._next_break(start + RANGE_SIZE, breaks), stop)
            yield ByteRange(self, start, end)
            start = end

    def _cut(self, position: int, cuts_lines: bool) -> int:
        line_end = self._next_break(position, _LINE_END, BLOCK_SIZE if cuts_lines else math.inf)
        return line_end if line_end >= 0 else self._next_break(position, _ANY_BREAK)

    def _next_break(self, start: int, breaks: re.Pattern[bytes], within: float = math.inf) -> int:
        """Or a place at or past the end of the file; or -1, if none is `within` so many bytes."""
        with self.path.open("rb") as file:
            position = file.seek(start)
            while position - start < within:
                if not (block := file.read(_GLANCE)):
                    return position
                if found := breaks.search(block):
                    return position + found.start()
                if position - start <= LONGEST_TOKEN < position - start + len(block):
                    self.check()
                position += len(block)
        return -1


class ByteRange(NamedTuple):
    """All but a file's first start with a break, so nothing is taken for a byte order mark."""

    file: TextFile
    start: int
    stop: int

    def read(self) -> str:
        with self.file.path.open("rb") as file:
            file.seek(self.start)
            data = file.read(self.stop - self.start)
        try:
            return data.decode(self.file.settings.encoding, self.file.settings.errors)
        except UnicodeError:
            self.file.check()
            raise


def regrouped(
    texts: Iterable[str], up_to_last_break: re.Pattern[str], longest_word: float = math.inf
) -> Iterator[str]:
    """One or more texts of a few times BLOCK_SIZE, cut only at breaks.

    A word well past the `longest_word` is refused here, before the rest of it fills the memory.
    """
    held: list[str] = []
    length = 0
    for text in texts:
        length += len(text)
        if length >= 3 * BLOCK_SIZE and (match := up_to_last_break.match(text)):
            yield "".join([*held, match[0]])
            held, text = [], text[match.end() :]
            length = len(text)
        held.append(text)
        if length > longest_word + 3 * BLOCK_SIZE:
            raise ValueError(
                f"a token may take up to {longest_word:,} bytes, and the text goes on for longer "
                f"with no white space, as far as {text[-30:]!r}; put spaces between its words, "
                "or remove that part"
            )
    yield "".join(held)


def share_of(read: Callable[[], Iterator[T]], start: int, stop: int, size: int) -> Iterator[T]:
    """For a file that can only be read from the front: about the parts between those bytes."""
    if (start, stop) == (0, size):
        return read()
    count = sum(1 for _ in read())
    return islice(read(), count * start // size, count * stop // size)


def list_files(paths: Iterable[PathLike]) -> list[Path]:
    """The files to read, with folders opened. Every one is checked before any is read."""
    files = []
    for path in map(Path, paths):
        found = list(_walk(path, set())) if os.path.isdir(path) else [path]
        if not found:
            raise FileNotFoundError(f"the folder {path} holds no files, hidden ones aside")
        files += found
    for path in files:
        check_readable(path)
    return files


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in visited:  # a link back up, or a second link to one folder
        return
    visited.add(real)
    for path in sorted(folder.iterdir()):
        if not (path.name.startswith(".") or _SPARK_MARKER.fullmatch(path.name)):
            yield from _walk(path, visited) if path.is_dir() else [path]


def fingerprints_of(files: Iterable[PathLike]) -> Fingerprints:
    facts = ((os.path.abspath(path), Path(path).stat()) for path in files if os.path.isfile(path))
    return tuple((path, stat.st_size, stat.st_mtime_ns) for path, stat in facts)


def warn_if_changed(files: Fingerprints, encoded: PathLike) -> None:
    """A file that is gone is no change: the encoded corpus is meant to travel without its text."""
    if changed := sorted(set(fingerprints_of(path for path, _, _ in files)) - set(files)):
        others = f" and {len(changed) - 1:,} more files" if len(changed) > 1 else ""
        warn(
            f"{changed[0][0]}{others} changed since {encoded} was encoded; that still holds the "
            "text as it was, so start from the text again to use the change"
        )
