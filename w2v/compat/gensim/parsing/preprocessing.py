"""Filters from a text to a text, and `preprocess_string`, which chains them. Bytes are UTF-8."""

import glob
import re
import string
from collections.abc import Callable, Container, Iterable
from pathlib import Path
from typing import TypeAlias

from w2v._support.files import PathLike
from w2v.compat.gensim import utils
from w2v.compat.gensim.parsing.porter import PorterStemmer

Text: TypeAlias = str | bytes

# The list of Glasgow's Information Retrieval Group, as in scikit-learn, and 19 that gensim adds.
STOPWORDS = frozenset(Path(__file__).with_name("stopwords.txt").read_text("ascii").split())

RE_NONALPHA = re.compile(r"\W")
RE_NUMERIC = re.compile("[0-9]+")
RE_PUNCT = re.compile(f"[{re.escape(string.punctuation)}]+")
RE_TAGS = re.compile("<[^>]+>")
RE_WHITESPACE = re.compile(r"\s+")
_BETWEEN_LETTER_AND_DIGIT = re.compile("(?<=[a-z])(?=[0-9])|(?<=[0-9])(?=[a-z])")


def strip_tags(s: Text) -> str:
    return RE_TAGS.sub("", utils.to_unicode(s))


def strip_numeric(s: Text) -> str:
    return RE_NUMERIC.sub("", utils.to_unicode(s))


def strip_punctuation(s: Text) -> str:
    """Only ASCII's. A run of it becomes one space."""
    return RE_PUNCT.sub(" ", utils.to_unicode(s))


def strip_non_alphanum(s: Text) -> str:
    """Each such character becomes a space, but for the underscore."""
    return RE_NONALPHA.sub(" ", utils.to_unicode(s))


def strip_multiple_whitespaces(s: Text) -> str:
    return RE_WHITESPACE.sub(" ", utils.to_unicode(s))


def split_alphanum(s: Text) -> str:
    """Only ASCII's small letters are parted from digits."""
    return _BETWEEN_LETTER_AND_DIGIT.sub(" ", utils.to_unicode(s))


def strip_short(s: Text, minsize: int = 3) -> str:
    return " ".join(remove_short_tokens(utils.to_unicode(s).split(), minsize))


def remove_short_tokens(tokens: Iterable[str], minsize: int = 3) -> list[str]:
    return [token for token in tokens if len(token) >= minsize]


def remove_stopwords(s: Text, stopwords: Container[str] | None = None) -> str:
    return " ".join(remove_stopword_tokens(utils.to_unicode(s).split(), stopwords))


def remove_stopword_tokens(
    tokens: Iterable[str], stopwords: Container[str] | None = None
) -> list[str]:
    """Case counts. Scripts replace `STOPWORDS`, so it cannot be the default itself."""
    unwanted = STOPWORDS if stopwords is None else stopwords
    return [token for token in tokens if token not in unwanted]


def stem_text(text: Text) -> str:
    return PorterStemmer().stem_sentence(utils.to_unicode(text))


stem = stem_text


def lower_to_unicode(text: Text, encoding: str = "utf8", errors: str = "strict") -> str:
    """Of bytes, only ASCII's capitals are lowered."""
    return utils.to_unicode(text.lower(), encoding, errors)


def split_on_space(s: Text) -> list[str]:
    """Not at tabs or line ends."""
    return list(filter(None, utils.to_unicode(s).strip().split(" ")))


DEFAULT_FILTERS: list[Callable[[str], str]] = [
    lower_to_unicode,
    strip_tags,
    strip_punctuation,
    strip_multiple_whitespaces,
    strip_numeric,
    remove_stopwords,
    strip_short,
    stem_text,
]


def preprocess_string(
    s: Text, filters: Iterable[Callable[[str], str]] = DEFAULT_FILTERS
) -> list[str]:
    """The tokens that are left after each filter in turn.

    >>> preprocess_string("<b>The 3 ponies</b> were running.")
    ['poni', 'run']
    """
    text = utils.to_unicode(s)
    for step in filters:
        text = step(text)
    return text.split()


def preprocess_documents(docs: Iterable[Text]) -> list[list[str]]:
    return list(map(preprocess_string, docs))


def read_file(path: PathLike) -> bytes:
    with utils.open(path, "rb") as file:
        return bytes(file.read())


def read_files(pattern: str) -> list[bytes]:
    """In the order of their names."""
    return list(map(read_file, sorted(glob.glob(pattern))))
