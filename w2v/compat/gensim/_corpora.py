"""Files as iterables of token lists. A model that is given one reads its files in C instead."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from w2v._core.text import LONGEST_TOKEN
from w2v._support.decoding import read_text
from w2v._support.files import PathLike
from w2v._support.options import whole_number
from w2v.text.blocks import UP_TO_LAST_LINE_END, UP_TO_LAST_SPACE, regrouped
from w2v.text.sources import Text, list_files

LONGEST_SENTENCE = 10_000

_LENGTH = whole_number(1)


class LineSentence:
    """Each line of a UTF-8 file, split at white space. `limit` counts lines."""

    def __init__(
        self,
        source: PathLike | IO[Any],
        max_sentence_length: int = LONGEST_SENTENCE,
        limit: int | None = None,
    ) -> None:
        self.source, self.limit = source, limit
        self.max_sentence_length = _LENGTH.check("max_sentence_length", max_sentence_length)

    def __iter__(self) -> Iterator[list[str]]:
        for file in self._files():
            texts = regrouped(_pieces(file), UP_TO_LAST_LINE_END)
            lines = (line for text in texts for line in io.StringIO(text, newline=None))
            for line in islice(lines, self.limit):
                yield from _cut(line.split(), self.max_sentence_length)

    def _files(self) -> list[Any]:
        is_path = isinstance(source := self.source, str | os.PathLike)
        return list_files([source]) if is_path else [source]  # type: ignore[list-item]

    def _as_text(self) -> Text | None:
        """None unless that is all the same as iterating, but for windows in very long lines."""
        is_plain = type(self).__iter__ is LineSentence.__iter__ and self.limit is None
        if not (is_plain and self.max_sentence_length == LONGEST_SENTENCE):
            return None
        files = self._files()
        pieces = (piece for file in files for part in (_pieces(file), "\n") for piece in part)
        return Text(pieces, [file for file in files if isinstance(file, Path)])


class PathLineSentences(LineSentence):
    """The lines of each file of a folder, in the order of their names. `limit` is for each."""

    def __init__(
        self,
        source: PathLike,
        max_sentence_length: int = LONGEST_SENTENCE,
        limit: int | None = None,
    ) -> None:
        super().__init__(source, max_sentence_length, limit)
        if not os.path.exists(source):
            raise ValueError(f"{source} is neither a file nor a folder")
        self.input_files = list(map(str, list_files([source])))

    def _files(self) -> list[Any]:
        return list_files(self.input_files)


class Text8Corpus:
    """The words of a file, `max_sentence_length` at a time, with no regard to its lines."""

    def __init__(self, fname: PathLike, max_sentence_length: int = LONGEST_SENTENCE) -> None:
        self.fname = fname
        self.max_sentence_length = _LENGTH.check("max_sentence_length", max_sentence_length)

    def __iter__(self) -> Iterator[list[str]]:
        for path in list_files([self.fname]):
            words: list[str] = []
            for text in regrouped(_pieces(path), UP_TO_LAST_SPACE, LONGEST_TOKEN):
                words += text.split()
                whole = len(words) - len(words) % self.max_sentence_length
                yield from _cut(words[:whole], self.max_sentence_length)
                del words[:whole]
            yield from _cut(words, self.max_sentence_length)


def _cut(words: list[str], length: int) -> Iterable[list[str]]:
    return (words[start : start + length] for start in range(0, len(words), length))


def _pieces(file: Path | IO[Any]) -> Iterator[str]:
    if not isinstance(file, Path):
        file.seek(0)
        lines = (line if isinstance(line, bytes) else line.encode() for line in file)
        yield from codecs.iterdecode(lines, "utf-8-sig")
        return
    try:
        yield from read_text(file, "utf-8-sig", "strict", "save the file as UTF-8")
    except ValueError as error:
        if not isinstance(cause := error.__cause__, UnicodeDecodeError):
            raise
        cause.add_note(str(error))
        raise cause from None
