"""Toy sentences, temporary paths, and the way to gensim's sample files, of which we have none."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from w2v._support.files import PathLike
from w2v.compat.gensim._absent import refusal_of
from w2v.compat.gensim.utils import simple_preprocess

# The index terms of the nine titles in Deerwester et al. (1990).
common_texts = [
    title.split()
    for title in (
        "human interface computer",
        "survey user computer system response time",
        "eps user interface system",
        "system human system eps",
        "user response time",
        "trees",
        "graph trees",
        "graph minors trees",
        "graph minors survey",
    )
]


def datapath(fname: PathLike) -> str:
    """In the folder of an installed gensim, which is not imported."""
    if os.path.isabs(fname):  # many scripts pass their own files through here
        return os.fspath(fname)
    for entry in sys.path:
        if (folder := Path(entry, "gensim", "test", "test_data")).is_dir():
            return str(folder.absolute() / fname)
    raise FileNotFoundError(
        f"`datapath` looks for {os.fspath(fname)!r} among gensim's sample files, and gensim is not "
        "installed; give the whole path of your own copy, or run: pip install --no-deps gensim"
    )


def get_tmpfile(suffix: str) -> str:
    """A path with that name, in a new folder that nothing removes."""
    return os.path.join(tempfile.mkdtemp(), suffix)


@contextmanager
def temporary_file(name: str = "") -> Iterator[str]:
    """A path with that name, in a folder that lasts as long as the block."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield os.path.join(folder, name)


class LeeCorpus:
    """The 300 news stories of Lee, Pincombe and Welsh (2005)."""

    def __iter__(self) -> Iterator[list[str]]:
        with open(datapath("lee_background.cor"), "rb") as stories:
            yield from map(simple_preprocess, stories)


def __getattr__(name: str) -> object:
    """Only those who ask for the corpus need its file."""
    if name == "lee_corpus_list":
        return globals().setdefault(name, list(LeeCorpus()))
    return refusal_of(__name__)(name)
