"""The tokenizers that have names, and the splitting of items at a delimiter.

The simple ones run in C, by a table that their definition here makes. Those that know a language
are Snowball's stems, and spaCy's lemmas and parts of speech.
"""

import csv
import re
import string
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from w2v._core.text import DELETE, DELETE_DIGIT, LINE_END, SPACE
from w2v._support.arrays import Ids
from w2v._support.messages import require, setting
from w2v.text.unicode import IRREGULAR_CAPITALS, UnicodeTokenizer, lower_cases, varied_characters

LINGUISTIC = re.compile(r"(stem|lemma|pos)(:\w+)?", re.ASCII)

_STEMS_KEPT = 100_000
_ENGLISH_MODEL = "en_core_web_sm"
_MODEL = re.compile(r"[a-z]{2,3}_\w+")
# spaCy's memory grows with its batch, and its time with the square of a run of symbols.
_SHORT_TEXT = re.compile(r"\S.{0,1999}(?!\S)", re.DOTALL)
_LONG_RUN = re.compile(r"\S{200}(?=\S)")
_TEXTS_AT_A_TIME = 128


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
    table[[ord(c) for c in filter(str.isspace, varied_characters())]] = SPACE
    table[[ord("\n"), ord("\r")]] = LINE_END
    for code, replacement in tokenizer.replacements().items():
        deleted = DELETE_DIGIT if chr(code).isdigit() else DELETE
        table[code] = ord(replacement) if replacement else deleted
    return table.take(lower_cases()) if tokenizer.lower_case else table


def split_items(line: str, delimiter: str) -> list[str]:
    """A row of a CSV file, without its empty cells or the white space around the others.

    >>> split_items('cream cheese , "nuts, salted",,tea', ",")
    ['cream cheese', 'nuts, salted', 'tea']
    """
    cells = line.split(delimiter)
    if '"' in line:
        try:
            cells = next(csv.reader([f"{line}\n"], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise ValueError(f"the row {line!r:.80} cannot be read as CSV: {error}") from error
        if cells[-1].endswith("\n"):
            raise ValueError(
                f"the row {line!r:.80} opens a quote and does not close it; keep each row on one "
                'line, and write a quote inside a quoted item as ""'
            )
    return [item for cell in cells if (item := cell.strip())]


def split_linguistically(name: str, lines: Iterable[str]) -> Iterator[list[str]]:
    """The tokens of each line. `name` is a kind, and may add a language: "stem:french"."""
    kind, _, language = name.partition(":")
    if kind == "stem":
        stem = _stemmer(language or "english")
        return ([stem(word) or word for word in TOKENIZERS["words"](line)] for line in lines)
    sentences = tagged(lines, language or _ENGLISH_MODEL)
    if kind == "lemma":
        return ([word.lemma_.lower() for word in words] for words in sentences)
    return ([f"{word.lower_}/{word.pos_}" for word in words] for words in sentences)


def tagged(lines: Iterable[str], model: str = _ENGLISH_MODEL) -> Iterator[list[Any]]:
    """spaCy's tokens, without punctuation. Batches are several times faster than single lines."""
    numbered = ((text, number) for number, line in enumerate(lines) for text in _short_texts(line))
    texts = _tagger(model).pipe(numbered, as_tuples=True, batch_size=_TEXTS_AT_A_TIME)
    for _, parts in groupby(texts, itemgetter(1)):
        yield [word for part, _ in parts for word in part if TOKENIZERS["words"](word.text)]


def _short_texts(line: str) -> list[str]:
    plain = line.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")  # as its models know contractions
    return _SHORT_TEXT.findall(_LONG_RUN.sub(r"\g<0> ", plain)) or [""]


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    require("Stemmer", "baselines", "stems")
    import Stemmer

    if language not in (known := Stemmer.algorithms()):
        raise ValueError(f"Snowball has no stemmer for {language!r}; it has {', '.join(known)}")
    return lru_cache(_STEMS_KEPT)(Stemmer.Stemmer(language, maxCacheSize=0).stemWord)


@cache
def _tagger(model: str) -> Any:
    if not _MODEL.fullmatch(model):
        raise ValueError(
            f"{setting('tokenizer')} must name one of spaCy's models, such as fr_core_news_sm, "
            f"not {model}"
        )
    require("spacy", "baselines", "lemmas and parts of speech")
    import spacy

    # The name may come from a file, and spaCy would import any package that it is given.
    if model not in spacy.util.get_installed_models():
        raise ModuleNotFoundError(
            f"spaCy's model {model} is not installed; run: python -m spacy download {model}"
        )
    tagger = spacy.load(model, exclude=["parser", "senter", "ner"])
    if not ((sample := tagger("a")[0]).lemma_ and sample.pos_):
        raise ValueError(f"{model} gives no lemmas or parts of speech; choose a 'core' model")
    return tagger
