"""For each parser, some good inputs, and what must hold for any input at all.

A file may be refused, but only with a message for the user. One that opens must be usable.
A check returns what it read, so that the good inputs can be held to their right results.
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
from tests.formats.samples import FILES, GLOVE, INPUTS, TABLE, WORDS, fasttext_model
from w2v._core.vectors import read_text_rows
from w2v.baselines import cooccurrence
from w2v.models.model import state_of
from w2v.text.tokenizers import TOKENIZERS

DATA = Path(__file__).parents[1] / "data"
REFUSALS = ValueError, OSError, MemoryError
SMALL = {"embedding_dimension": 3, "epochs": 2, "min_count": 1, "threads": 1, "subsampling": 0}


class Target(NamedTuple):
    seeds: Callable[[Path], dict[bytes, object]]  # with what `check` must return for each
    check: Callable[[Path, bytes], object]


def attempt(name, folder, data):
    with warnings.catch_warnings(action="ignore"):
        return TARGETS[name].check(folder / "input", data)


def check_tokenizers(_, data):
    text = data.decode("utf-8", "surrogateescape")
    for name, plain in TOKENIZERS.items():
        expected = list(filter(None, map(plain, re.split("[\r\n]", text))))
        if expected:
            assert decode(w2v.Corpus([text], tokenizer=name, min_count=1, threads=1)) == expected
    return TOKENIZERS["unicode"](text)


def check_table(path, data):
    path.write_bytes(data)
    with suppress(TypeError, *REFUSALS):  # a cell may be of the wrong type
        return decode(w2v.Corpus(path, tokenizer="whitespace", min_count=1, threads=1))


EDGES = {
    b"# note\na b 2\nb c {'weight': 3}\n": 2,
    b'Title\n\nfrom;to;weight\n"a;1";b;0,5\nb;c;1\nc;d;2\n': 3,
    b'{"source": 1, "target": 2}\n': 1,
}


def check_edges(path, data):
    path.write_bytes(data)
    with suppress(TypeError, *REFUSALS):
        walks = w2v.RandomWalks(path, q=2, walk_length=4, walks_per_node=1, threads=1)
        assert len({walk[0] for walk in walks}) == walks.summary.nodes
        return walks.summary.edges


def check_number(_, data):
    keys, matrix = [], np.zeros((1, 1), np.float32)
    read_text_rows(b"key " + data + b"\n", keys, matrix)
    if keys == [b"key"] and np.isfinite(matrix[0, 0]):
        number = float(data.split(b"\n")[0])
        assert abs(matrix[0, 0] - number) <= np.spacing(abs(matrix[0, 0]))
    return str(matrix[0, 0]) if keys else None


def query(vectors):
    assert vectors.matrix.shape[0] == len(vectors.keys)
    for key in vectors.keys[:2]:
        assert key in vectors
    with suppress(ValueError):  # such as for a zero vector
        vectors.neighbours(vectors.keys[:2], top=2)
    with suppress(KeyError):
        vectors["unseen"]
    return vectors.matrix.shape


def check_vectors(path, data):
    path.write_bytes(data)
    with suppress(*REFUSALS):
        query(vectors := w2v.Vectors.load(path))
        return dict(zip(vectors, vectors.matrix.tolist(), strict=True))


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
    path = folder / "input"
    seeds = {opened(DATA / f"version-{number}.w2v"): read for number, read in OLD_FILES.items()}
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
        seeds[opened(path)] = [(model.vocab_size, 3)] * 3
    return seeds


def check_model(path, data):
    """The shapes of the vectors, of the model's, and of those after more training."""
    write_closed(path, data)
    shapes = []
    with suppress(*REFUSALS):
        shapes.append(query(w2v.Vectors.load(path)))
    with suppress(*REFUSALS, RuntimeError):  # such as divergence
        model = w2v.load(path)
        shapes.append(query(model.vectors))
        if not state_of(model).run:
            model.update(two_topics(2, 4), min_count=1)
        shapes.append(query(model.train(threads=1, callback=lambda *_: False).vectors))
    return shapes


def ensemble_seeds(folder):
    """The checkpoint's corpus is left beside the input."""
    with warnings.catch_warnings(action="ignore"):
        runs = w2v.Ensemble(two_topics(2, 4), runs=3, subwords=(2, 3), buckets=9, **SMALL)
        runs.train(checkpoint=folder / "input", callback=lambda _, run: run < 2)
    stored = DATA / "version-6-ensemble.w2v"
    return {opened(folder / "input"): (len(runs.idx2word), 3), opened(stored): (16, 4)}


def check_ensemble(path, data):
    write_closed(path, data)
    with suppress(*REFUSALS, RuntimeError):
        ensemble = w2v.Ensemble.load(path)
        if len(ensemble.runs) < ensemble.settings.runs:
            ensemble.train(threads=1, callback=lambda *_: False)
        ensemble.most_similar(word := ensemble.idx2word[0])
        assert 0 <= ensemble.stability(word) <= 1
        return query(ensemble.vectors)


def corpus_seeds(folder):
    seeds = {
        opened(DATA / "version-3-phrases.w2v"): ["new_york", "city"],
        opened(DATA / "version-3.w2v.checkpoint-corpus"): [["the", "fox"]] * 10,
    }
    for sentences in two_topics(3, 4), [[1, 2, 3], [2, 3], [7]]:
        w2v.Corpus(sentences, min_count=1).save(folder / "input")
        seeds[opened(folder / "input")] = sentences
    return seeds


def check_corpus(path, data):
    write_closed(path, data)
    with suppress(*REFUSALS):
        return w2v.Phrases.load(path).apply(["new", "york", "city"])
    # Whoever makes a wrong file can make its checksum right.
    with suppress(*REFUSALS), mock.patch("w2v.text.corpus.checksum", return_value=mock.ANY):
        corpus = w2v.Corpus.load(path)
        w2v.SkipGram(corpus, embedding_dimension=3, epochs=1, threads=1).train()
        cooccurrence(corpus)
        return decode(corpus)


TEXTS = {
    b"Don't panic: it's 42!\r\nNo": ["don", "t", "panic", "it", "s", "42", "no"],
    "İstanbul ΟΔΟΣ\u2028naïve 𝒜 ٣".encode(): ["istanbul", "οδος", "naïve", "𝒜", "٣"],
    b"averylongwordofmanybytes_a": ["averylongwordofmanybytes", "a"],
}
NUMBERS = {
    b"0": "0.0",
    b"-1.5e-7": "-1.5e-07",
    b"+.340282346E39": "3.4028235e+38",
    b"1e-45": "1e-45",
    b"0.100000001490116119384765625": "0.1",
    b"nan": "nan",
}
VECTORS = {
    **dict.fromkeys([*FILES.values(), GLOVE.replace(" ", "\t").encode()], TABLE),
    **dict.fromkeys([fasttext_model(), fasttext_model(0)], dict.fromkeys(WORDS, [mock.ANY] * 4)),
    fasttext_model(longest=0): dict(zip(WORDS, INPUTS[:3].tolist(), strict=True)),
    b",word,count,0,1\n0,a,9,0.5,1.5\n1,b,8,2.5,3.5\n": {"a": [0.5, 1.5], "b": [2.5, 3.5]},
    b"1 2 9\nB64:Y2F0 0.5 1.5\n": {"cat": [0.5, 1.5]},
}
OLD_FILES = {  # 2 and 4 hold only vectors; 3, 5 and 6 are checkpoints without their corpora
    1: [(3, 4), (3, 4), (9, 4)],  # with the new words
    2: [(2, 2)],
    3: [(4, 4)] * 2,
    4: [(16, 4)],
    5: [(3, 2)] * 2,
    6: [(5, 2)] * 2,
}
TABLES = {
    b'Title\nid;text\r\n1;"a ""b""\nc d"\n;\n': [["a", '"b"'], ["c", "d"]],
    b'1\t"a b c\n2\td e" f\n3\tg h i\n': [['"a', "b", "c"], ["d", 'e"', "f"], ["g", "h", "i"]],
    b'id,text\n1,"a \\"b\\" c"\n': [["a", '"b"', "c"]],
    b'{"id": 1, "text": ["a b", "c"]}\n{"id": 2}': [["a b", "c"]],
    b"id,text\n1,\"['a', 'b\\x21', 'c']\"\n2,[]": [["a", "b!", "c"]],
}
TARGETS = {
    "tables": Target(lambda _: TABLES, check_table),
    "edges": Target(lambda _: EDGES, check_edges),
    "tokenizers": Target(lambda _: TEXTS, check_tokenizers),
    "numbers": Target(lambda _: NUMBERS, check_number),
    "vectors": Target(lambda _: VECTORS, check_vectors),
    "model": Target(model_seeds, check_model),
    "ensemble": Target(ensemble_seeds, check_ensemble),
    "corpus": Target(corpus_seeds, check_corpus),
}
