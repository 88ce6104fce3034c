"""The tokenizers that run in C. Each is defined in Python, and makes the table that C applies."""

import string
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from w2v._core import text as core
from w2v._support.arrays import Ids
from w2v.text.unicode import IRREGULAR_CAPITALS, UnicodeTokenizer, lower_cases, varied_characters


class SimpleTokenizer(NamedTuple):
    """Lower-case or not, replace some characters, then split at white space."""

    lower_case: bool
    replacements: Callable[[], dict[int, str]]

    def __call__(self, line: str) -> list[str]:
        return (line.lower() if self.lower_case else line).translate(self.replacements()).split()

    def prepare(self, text: str) -> str:
        """Do what a table of single characters cannot."""
        irregular = self.lower_case and any(capital in text for capital in IRREGULAR_CAPITALS)
        return text.lower() if irregular else text

    def table(self) -> Ids:
        """What becomes of each code point, in the terms of csrc/text/characters.h."""
        return _table(self)


Tokenizer: TypeAlias = UnicodeTokenizer | SimpleTokenizer


def _punctuation() -> list[str]:
    printable = filter(str.isprintable, varied_characters())
    return [c for c in printable if unicodedata.category(c)[0] == "P"] + [*string.punctuation]


@cache
def _delete_punctuation_and_digits() -> dict[int, str]:
    return {ord(c): "" for c in [*_punctuation(), *filter(str.isdigit, varied_characters())]}


@cache
def _space_out_punctuation() -> dict[int, str]:
    return {ord(c): " " for c in _punctuation()}


TOKENIZERS: dict[str, Tokenizer] = {
    "unicode": UnicodeTokenizer(),
    "clean": SimpleTokenizer(True, _delete_punctuation_and_digits),
    "words": SimpleTokenizer(True, _space_out_punctuation),
    "whitespace": SimpleTokenizer(False, dict),
}


def preprocess_line(line: str) -> list[str]:
    """Lower-case a line, delete its punctuation and digits, and split it at white space.

    >>> preprocess_line("Don't panic: it's only 42 words!")
    ['dont', 'panic', 'its', 'only', 'words']
    """
    return TOKENIZERS["clean"](line)


@cache
def _table(tokenizer: SimpleTokenizer) -> Ids:
    table = np.arange(len(varied_characters()), dtype=np.uint32)
    table[[ord(c) for c in filter(str.isspace, varied_characters())]] = core.SPACE
    table[[ord("\n"), ord("\r")]] = core.LINE_END
    for code, replacement in tokenizer.replacements().items():
        deleted = core.DELETE_DIGIT if chr(code).isdigit() else core.DELETE
        table[code] = ord(replacement) if replacement else deleted
    return table.take(lower_cases()) if tokenizer.lower_case else table
