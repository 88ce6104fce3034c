"""What gensim's downloader has already fetched. Nothing here uses the network.

Beside each file, gensim keeps an `__init__.py` that it runs to open it. We go by the name instead.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from w2v.compat.gensim import utils
from w2v.compat.gensim._corpora import Text8Corpus
from w2v.compat.gensim.models.keyedvectors import KeyedVectors

__all__ = ["BASE_DIR", "base_dir", "info", "load"]

BASE_DIR = base_dir = os.environ.get("GENSIM_DATA_DIR", os.path.expanduser("~/gensim-data"))

_ONLY_GENSIM = "with gensim itself, outside `w2v run`"


class _Text8(Text8Corpus):
    @property
    def fn(self) -> Any:
        return self.fname


class _Records:
    """A file of JSON Lines."""

    def __init__(self, fn: str) -> None:
        self.fn = fn

    def __iter__(self) -> Iterator[Any]:
        with utils.open(self.fn, "rb") as lines:
            yield from map(json.loads, lines)


# By how their names start.
_OPENERS: dict[tuple[str, ...], Callable[[str], Iterable[Any]]] = {
    ("word2vec-",): lambda path: KeyedVectors.load_word2vec_format(path, binary=True),
    ("glove-", "fasttext-", "conceptnet-"): KeyedVectors.load_word2vec_format,
    ("text8",): _Text8,
    ("20-newsgroups", "patent-", "wiki-english-"): _Records,
}


def load(name: str, return_path: bool = False) -> Any:
    """Vectors as `KeyedVectors`, text8 as lists of words, and other corpora as dicts."""
    if not os.path.isfile(path := os.path.join(BASE_DIR, name, f"{name}.gz")):
        held = sorted(file.stem for file in Path(BASE_DIR).glob("*/*.gz"))
        raise ValueError(
            f"{path} does not exist, and w2v downloads nothing. Put the file there, or fetch it "
            f"{_ONLY_GENSIM}: python -m gensim.downloader --download {name}"
            + f" (the folder has {', '.join(held)})"
            * bool(held)
        )
    if return_path:
        return path
    for starts, opener in _OPENERS.items():
        if name.startswith(starts):
            return opener(path)
    raise ValueError(
        f"only the code beside {path} can open it, and w2v does not run that; pass "
        "`return_path=True`, and read the file yourself"
    )


def info(name: str | None = None, show_only_latest: bool = True, name_only: bool = False) -> Any:
    """gensim's catalogue or one entry of it, from the copy that gensim last fetched."""
    if not (path := Path(BASE_DIR, "information.json")).is_file():
        raise ValueError(
            f"{path} does not exist, and w2v downloads nothing. Fetch it {_ONLY_GENSIM}: "
            "python -m gensim.downloader --info"
        )
    catalogue = json.loads(path.read_bytes())
    if name is not None:
        if name not in (entries := catalogue["models"] | catalogue["corpora"]):
            raise ValueError(f"{path} does not list {name!r}; it has {', '.join(entries)}")
        return entries[name]
    if not show_only_latest:
        return catalogue
    return {
        kind: list(catalogue[kind]) if name_only else _latest(catalogue[kind])
        for kind in ("corpora", "models")
    }


def _latest(entries: dict[str, Any]) -> dict[str, Any]:
    return {name: entry for name, entry in entries.items() if entry.get("latest", True)}


if __name__ == "__main__":
    raise SystemExit(f"w2v downloads nothing; run this {_ONLY_GENSIM}")
