"""The names of `gensim.utils` that scripts for embeddings use."""

import builtins
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, cycle, islice, repeat
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike

from w2v._support.files import PathLike
from w2v._support.options import one_of
from w2v._support.streams import split_suffixes, write_bytes
from w2v._support.threads import available_cores
from w2v.compat.gensim._absent import refusal_of
from w2v.compat.gensim._saving import Saved

__getattr__ = refusal_of(__name__)

__all__ = [
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "ClippedCorpus",
    "RepeatCorpus",
    "RepeatCorpusNTimes",
    "SaveLoad",
    "any2unicode",
    "any2utf8",
    "chunkize_serial",
    "deaccent",
    "effective_n_jobs",
    "grouper",
    "keep_vocab_item",
    "open",
    "save_as_line_sentence",
    "simple_preprocess",
    "simple_tokenize",
    "to_unicode",
    "to_utf8",
    "tokenize",
]

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)

SaveLoad = Saved

_LETTERS = re.compile(r"[^\W\d]+")
_URL = re.compile(r"\w{2,}://")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    return text if isinstance(text, str) else str(text, encoding, errors)


def to_utf8(text: str | bytes, errors: str = "strict", encoding: str = "utf8") -> bytes:
    """`errors` and `encoding` are for reading bytes."""
    return to_unicode(text, encoding, errors).encode()


any2unicode, any2utf8 = to_unicode, to_utf8


def deaccent(text: str | bytes) -> str:
    """
    >>> deaccent("Dvořák")
    'Dvorak'
    """
    parts = unicodedata.normalize("NFD", to_unicode(text))
    return unicodedata.normalize(
        "NFC", "".join(c for c in parts if unicodedata.category(c) != "Mn")
    )


def simple_tokenize(text: str) -> Iterator[str]:
    """The runs of letters and underscores."""
    yield from _LETTERS.findall(text)


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """As `simple_tokenize`. `lowercase`, `to_lower` and `lower` are one option."""
    decoded = to_unicode(text, encoding, errors)
    cased = decoded.lower() if lowercase or to_lower or lower else decoded
    return simple_tokenize(deaccent(cased) if deacc else cased)


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    """The runs of letters, in lower case. `deacc` takes their accents off.

    >>> simple_preprocess("A café's 2nd _menu", deacc=True)
    ['cafe', 'nd']
    """
    words = tokenize(doc, lower=True, deacc=deacc, errors="ignore")
    return [word for word in words if min_len <= len(word) <= max_len and word[0] != "_"]


def keep_vocab_item(
    word: Any, count: int, min_count: int, trim_rule: Callable[..., Any] | None = None
) -> bool:
    rule = trim_rule(word, count, min_count) if trim_rule else RULE_DEFAULT
    return bool(rule == RULE_KEEP or (rule != RULE_DISCARD and count >= min_count))


def effective_n_jobs(n_jobs: int | None) -> int:
    """As in joblib, -1 is every core, and -2 all but one."""
    if n_jobs == 0:
        raise ValueError("`n_jobs` cannot be 0; give -1 for every core")
    jobs = n_jobs or 1
    return jobs if jobs > 0 else max(1, available_cores() + 1 + jobs)


def open(
    uri: PathLike,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    *,
    compression: str = "infer_from_extension",
) -> IO[Any]:
    """A local file, which is compressed if its name says so. In gensim, this is smart_open's."""
    from xopen import xopen

    one_of("infer_from_extension", "disable").check("compression", compression)
    if _URL.match(path := os.path.expanduser(uri).removeprefix("file://")):
        raise ValueError(f"{uri} is not a local path; download it, or use smart_open.open")
    mode = mode.replace("b", "") if encoding else mode  # there, an encoding overrules the mode
    if compression == "disable" or not split_suffixes(path)[2]:
        return builtins.open(path, mode, buffering, encoding, errors, newline)
    text: Any = {"encoding": encoding or "utf-8", "errors": errors, "newline": newline}
    file: IO[Any] = xopen(path, mode, threads=0, **text)  # type: ignore[call-overload]
    return file


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: PathLike) -> None:
    """Write a file for `corpus_file`."""
    with write_bytes(filename) as file:
        file.writelines(f"{' '.join(sentence)}\n".encode() for sentence in corpus)


def chunkize_serial(
    iterable: Iterable[Any], chunksize: int, as_numpy: bool = False, dtype: DTypeLike = np.float32
) -> Iterator[list[Any]]:
    """Lists of `chunksize` items, and then one of the rest."""
    items = (np.array(item, dtype) if as_numpy else item for item in iterable)
    while chunk := list(islice(items, int(chunksize))):
        yield chunk


grouper = chunkize_serial


class RepeatCorpus(SaveLoad):
    """`reps` documents in all, from going round `corpus`."""

    def __init__(self, corpus: Iterable[Any], reps: int) -> None:
        self.corpus, self.reps = corpus, reps

    def __iter__(self) -> Iterator[Any]:
        return islice(cycle(self.corpus), self.reps)


class RepeatCorpusNTimes(SaveLoad):
    """`n` whole passes."""

    def __init__(self, corpus: Iterable[Any], n: int) -> None:
        self.corpus, self.n = corpus, n

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(repeat(self.corpus, self.n))


class ClippedCorpus(SaveLoad):
    """The first `max_docs` documents."""

    def __init__(self, corpus: Any, max_docs: int | None = None) -> None:
        self.corpus, self.max_docs = corpus, max_docs

    def __iter__(self) -> Iterator[Any]:
        return islice(self.corpus, self.max_docs)

    def __len__(self) -> int:
        return len(range(len(self.corpus))[: self.max_docs])
