"""The three tokenizers: their definitions in Python, and the tables that let C apply them."""

import string
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from w2v._core import text as core
from w2v._support.arrays import Ids

# Past this, Unicode has no case, punctuation, digits or white space.
_TABLE_SIZE = 0x20000
# One capital lower-cases to two characters, and the other according to its neighbours.
_IRREGULAR_CAPITALS = "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}\N{GREEK CAPITAL LETTER SIGMA}"


class Tokenizer(NamedTuple):
    """Lower-case or not, replace some characters, then split at white space."""

    lower_case: bool
    replacements: Callable[[], dict[int, str]]

    def __call__(self, line: str) -> list[str]:
        return (line.lower() if self.lower_case else line).translate(self.replacements()).split()

    def prepare(self, text: str) -> str:
        """Do what a table of single characters cannot."""
        irregular = self.lower_case and any(capital in text for capital in _IRREGULAR_CAPITALS)
        return text.lower() if irregular else text


@cache
def _characters() -> str:
    return np.arange(_TABLE_SIZE, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


def _punctuation() -> list[str]:
    printable = filter(str.isprintable, _characters())
    return [c for c in printable if unicodedata.category(c)[0] == "P"] + [*string.punctuation]


@cache
def _delete_punctuation_and_digits() -> dict[int, str]:
    return {ord(c): "" for c in [*_punctuation(), *filter(str.isdigit, _characters())]}


@cache
def _space_out_punctuation() -> dict[int, str]:
    return {ord(c): " " for c in _punctuation()}


TOKENIZERS = {
    "clean": Tokenizer(True, _delete_punctuation_and_digits),
    "words": Tokenizer(True, _space_out_punctuation),
    "whitespace": Tokenizer(False, dict),
}


def preprocess_line(line: str) -> list[str]:
    """Lower-case a line, delete its punctuation and digits, and split it at white space.

    >>> preprocess_line("Don't panic: it's only 42 words!")
    ['dont', 'panic', 'its', 'only', 'words']
    """
    return TOKENIZERS["clean"](line)


@cache
def character_table(tokenizer: Tokenizer) -> Ids:
    """What becomes of each code point, in the terms of csrc/text/split.h."""
    table = np.arange(_TABLE_SIZE, dtype=np.uint32)
    table[[ord(c) for c in filter(str.isspace, _characters())]] = core.SPACE
    table[[ord("\n"), ord("\r")]] = core.LINE_END
    for code, replacement in tokenizer.replacements().items():
        deleted = core.DELETE_DIGIT if chr(code).isdigit() else core.DELETE
        table[code] = ord(replacement) if replacement else deleted
    if not tokenizer.lower_case:
        return table
    regular = _characters()
    for capital in _IRREGULAR_CAPITALS:
        regular = regular.replace(capital, "\0")
    return table.take(np.frombuffer(regular.lower().encode("utf-32-le", "surrogatepass"), "<u4"))
