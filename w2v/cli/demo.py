"""`w2v demo`: real English that every installation has, in the docstrings of its libraries."""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

import numpy
import scipy

from w2v.cli.corpora import describe_reading
from w2v.cli.terminal import activity, print_table
from w2v.cli.training import describe_training
from w2v.text.corpus import Corpus
from w2v.training.models import SkipGram

_WORDS = "file", "error", "matrix", "integer", "fast", "three", "gaussian", "thread"
_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_NOT_PROSE = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings"}


def demo() -> None:
    """Train on the docstrings of Python, NumPy and SciPy."""
    started = time.perf_counter()
    with activity("Reading the docstrings of Python, NumPy and SciPy"):
        corpus = Corpus(_paragraphs())
    reading = list(describe_reading(corpus, time.perf_counter() - started))
    model = SkipGram(corpus).train()
    print_table([*reading, ("Trained", describe_training(model))])
    print()
    print_table(
        (word, ", ".join(str(near) for near, _ in model.vectors.most_similar(word, top=6)))
        for word in _WORDS
        if word in model.vectors
    )


def _paragraphs() -> Iterator[str]:
    for path in _source_files():
        for docstring in _DOCSTRING.findall(path.read_text("utf-8", "replace")):
            for paragraph in docstring.split("\n\n"):
                if ">>>" not in paragraph:
                    yield paragraph.replace("\n", " ")


def _source_files() -> Iterator[Path]:
    for module in os, numpy, scipy:
        for folder, subfolders, names in os.walk(Path(str(module.__file__)).parent):
            subfolders[:] = sorted(set(subfolders) - _NOT_PROSE)
            yield from (Path(folder, name) for name in sorted(names) if name.endswith(".py"))
