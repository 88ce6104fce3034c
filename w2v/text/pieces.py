"""Sharing files out among readers, so that each gets one run of the text, and all get as much."""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import IO, NamedTuple

from w2v._core.text import LONGEST_TOKEN
from w2v._support.decoding import unbroken_after
from w2v._support.packing import BLOCK_SIZE
from w2v._support.seeking import ANY_BREAK, check, is_seekable
from w2v.text.blocks import UP_TO_LAST_LINE_END, regrouped
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Text, read_files
from w2v.text.stamps import Stamps

_LINE_END = re.compile(rb"[\r\n]")
_UP_TO_BEST_BREAK = re.compile(r".*[\r\n]|.*\s", re.DOTALL)


class Piece(NamedTuple):
    """About the bytes from `start` to `stop`. The readers on both sides move a cut alike."""

    path: str
    size: int
    start: int
    stop: int


def share_out(files: Stamps, readers: int) -> list[list[Piece]]:
    """In order, and by their size on disk."""
    starts = [0, *accumulate(size for _, size, _ in files)]
    cuts = [starts[-1] * reader // readers for reader in range(readers + 1)]
    return [
        [
            Piece(path, size, max(low - start, 0), min(high - start, size))
            for (path, size, _), start in zip(files, starts, strict=False)
            if max(low, start) < min(high, start + size)
        ]
        for low, high in pairwise(cuts)
    ]


def open_pieces(pieces: Sequence[Piece], settings: ReadingSettings) -> Text:
    texts = (text for piece in pieces for text in _read(piece, settings))
    return Text(texts, size=sum(piece.stop - piece.start for piece in pieces))


def _read(piece: Piece, settings: ReadingSettings) -> Iterator[str]:
    """Cuts fall at line ends. In a very long line they fall at a space, if no token can span it."""
    path, size, start, stop = Path(piece.path), piece.size, piece.start, piece.stop
    cuts_lines = settings._in_c is not None and settings.phrases is None

    def whole() -> Iterator[str]:
        return read_files([path], settings.encoding, settings.errors, settings.delimiter)

    if (start, stop) == (0, size):
        yield from whole()
    elif is_seekable(path, settings.encoding):
        next(whole())  # only so that a binary file is refused
        try:
            data = _between_breaks(piece, ANY_BREAK if cuts_lines else _LINE_END)
            unbroken = 0
            for text in codecs.iterdecode(data, settings.encoding, settings.errors):
                if (unbroken := unbroken_after(text, unbroken, settings.delimiter)) > LONGEST_TOKEN:
                    raise ValueError(f"{path} has a token of over {LONGEST_TOKEN:,} bytes")
                yield text
        except ValueError:
            check(whole())
            raise
    else:
        breaks = _UP_TO_BEST_BREAK if cuts_lines else UP_TO_LAST_LINE_END
        count = sum(1 for _ in regrouped(whole(), breaks))
        yield from islice(regrouped(whole(), breaks), count * start // size, count * stop // size)
    yield "\n"


def _between_breaks(piece: Piece, last_resort: re.Pattern[bytes]) -> Iterator[bytes]:
    """The first break is included, so that what follows it is not taken for a byte order mark."""
    with open(piece.path, "rb") as file:
        start, stop = (_break_from(file, at, last_resort) for at in (piece.start, piece.stop))
        file.seek(start)
        for position in range(start, stop, BLOCK_SIZE):
            yield file.read(min(BLOCK_SIZE, stop - position))


def _break_from(file: IO[bytes], position: int, last_resort: re.Pattern[bytes]) -> int:
    """That of the next line end, if one is near. The ends of the file are breaks too."""
    file.seek(position)
    block = file.read(BLOCK_SIZE) if position else b""
    found = _LINE_END.search(block)
    if not found and len(block) < BLOCK_SIZE:
        return position + len(block)
    while block and not (found := found or last_resort.search(block)):
        position, block = position + len(block), file.read(BLOCK_SIZE)
    return position + (found.start() if found else 0)
