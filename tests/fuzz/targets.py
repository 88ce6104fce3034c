"""For each parser, some good inputs, and what must hold for any input at all.

A file may be refused, but only with a message for the user. One that opens must be usable.
"""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

import w2v
from tests.corpora import decode, two_topics
from tests.formats.samples import FILES, GLOVE, fasttext_model
from w2v._core.vectors import read_text_rows
from w2v.baselines import cooccurrence
from w2v.text.tokenizers import TOKENIZERS

DATA = Path(__file__).parents[1] / "data"
REFUSALS = ValueError, OSError, MemoryError
SMALL = {"embedding_dimension": 3, "epochs": 2, "min_count": 1, "threads": 1, "subsampling": 0}


class Target(NamedTuple):
    seeds: Callable[[Path], list[bytes]]
    check: Callable[[Path, bytes], None]


def attempt(name, folder, data):
    with warnings.catch_warnings(action="ignore"):
        TARGETS[name].check(folder / "input", data)


def check_tokenizers(_, data):
    text = data.decode("utf-8", "surrogateescape")
    for name, plain in TOKENIZERS.items():
        expected = list(filter(None, map(plain, re.split("[\r\n]", text))))
        if expected:
            assert decode(w2v.Corpus([text], tokenizer=name, min_count=1, threads=1)) == expected


def check_number(_, data):
    keys, matrix = [], np.zeros((1, 1), np.float32)
    read_text_rows(b"key " + data + b"\n", keys, matrix)
    if keys == [b"key"] and np.isfinite(matrix[0, 0]):
        number = float(data.split(b"\n")[0])
        assert abs(matrix[0, 0] - number) <= np.spacing(abs(matrix[0, 0]))


def query(vectors):
    assert vectors.matrix.shape[0] == len(vectors.keys)
    for key in vectors.keys[:2]:
        assert key in vectors
    with suppress(ValueError):  # such as for a zero vector
        vectors.neighbours(vectors.keys[:2], top=2)
    with suppress(KeyError):
        vectors["unseen"]


def check_vectors(path, data):
    path.write_bytes(data)
    with suppress(*REFUSALS):
        query(w2v.Vectors.load(path))


def opened(path):
    """One of our files, without the length of its header, which mutations would always break."""
    data = path.read_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    return data[8:end].rstrip() + b"\n" + data[end:]


def write_closed(path, data):
    header, _, arrays = data.partition(b"\n")
    header += b" " * (-len(header) % 8)
    path.unlink(missing_ok=True)  # the last one may still be mapped
    path.write_bytes(len(header).to_bytes(8, "little") + header + arrays)


def model_seeds(folder):
    """The checkpoints share the corpus that is left beside the input."""
    path, seeds = folder / "input", [opened(path) for path in sorted(DATA.glob("version-?.w2v"))]
    start = w2v.Vectors(["red"], [[1, 2, 3]])
    for kind, settings in [
        (w2v.CBOW, {"loss": "hierarchical"}),
        (w2v.SkipGram, {"subwords": (2, 3), "buckets": 9}),
        (w2v.SkipGram, {"initial_vectors": start, "freeze": True}),
    ]:
        path.unlink(missing_ok=True)
        with warnings.catch_warnings(action="ignore"):
            model = kind(two_topics(2, 4), **SMALL, **settings)
            model.train(checkpoint=path, callback=lambda *_: False)
        seeds.append(opened(path))
    return seeds


def check_model(path, data):
    write_closed(path, data)
    with suppress(*REFUSALS):
        query(w2v.Vectors.load(path))
    with suppress(*REFUSALS, RuntimeError):  # such as divergence
        model = w2v.load(path)
        query(model.vectors)
        if not model._state.run:
            model.update(two_topics(2, 4), min_count=1)
        query(model.train(threads=1, callback=lambda *_: False).vectors)


def corpus_seeds(folder):
    seeds = [
        opened(DATA / f"version-{name}") for name in ("3-phrases.w2v", "3.w2v.checkpoint-corpus")
    ]
    for sentences in two_topics(3, 4), [[1, 2, 3], [2, 3], [7]]:
        w2v.Corpus(sentences, min_count=1).save(folder / "input")
        seeds.append(opened(folder / "input"))
    return seeds


def check_corpus(path, data):
    write_closed(path, data)
    with suppress(*REFUSALS):
        w2v.Phrases.load(path).apply(["new", "york", "city"])
    # Whoever makes a wrong file can make its checksum right.
    with suppress(*REFUSALS), mock.patch("w2v.text.corpus.checksum", return_value=mock.ANY):
        corpus = w2v.Corpus.load(path)
        w2v.SkipGram(corpus, embedding_dimension=3, epochs=1, threads=1).train()
        cooccurrence(corpus)


TEXTS = "Don't panic: it's 42!\r\nİstanbul ΟΔΟΣ\u2028naïve 𝒜 ٣", "a_very_long_word_of_many_bytes a"
NUMBERS = b"0", b"-1.5e-7", b"+.340282346E39", b"1e-45", b"0.100000001490116119384765625", b"nan"
VECTORS = *FILES.values(), GLOVE.replace(" ", "\t").encode(), fasttext_model(), fasttext_model(0)
VECTORS += b",word,count,0,1\n0,a,9,0.5,1.5\n1,b,8,2.5,3.5\n", b"1 2 9\nB64:Y2F0 0.5 1.5\n"
TARGETS = {
    "tokenizers": Target(lambda _: [text.encode() for text in TEXTS], check_tokenizers),
    "numbers": Target(lambda _: list(NUMBERS), check_number),
    "vectors": Target(lambda _: list(VECTORS), check_vectors),
    "model": Target(model_seeds, check_model),
    "corpus": Target(corpus_seeds, check_corpus),
}
