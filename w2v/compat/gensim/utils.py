"""The names of `gensim.utils` that scripts for word2vec use."""

import re
import unicodedata
from collections.abc import Iterable

from w2v._support.files import PathLike
from w2v._support.streams import write_bytes

__all__ = [
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "save_as_line_sentence",
    "simple_preprocess",
]

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)

_LETTERS = re.compile(r"[^\W\d]+")


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    """The runs of letters, in lower case. `deacc` takes their accents off.

    >>> simple_preprocess("A café's 2nd _menu", deacc=True)
    ['cafe', 'nd']
    """
    text = (doc if isinstance(doc, str) else str(doc, "utf-8", "ignore")).lower()
    if deacc:
        bare = (c for c in unicodedata.normalize("NFD", text) if unicodedata.category(c) != "Mn")
        text = unicodedata.normalize("NFC", "".join(bare))
    return [w for w in _LETTERS.findall(text) if min_len <= len(w) <= max_len and w[0] != "_"]


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: PathLike) -> None:
    """Write a file for `corpus_file`."""
    with write_bytes(filename) as file:
        file.writelines(f"{' '.join(sentence)}\n".encode() for sentence in corpus)
