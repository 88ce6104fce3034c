"""One small table, in the bytes that each program writes."""

import struct

import numpy as np

TABLE = {"the": [1.5, 2, -3], "café": [0.25, -4, 5], "42": [6, 7.5, 0.125]}
GLOVE = "the 1.5 2.0 -3.0\ncafé 0.25 -4.0 5.0\n42 6.0 7.5 0.125\n"
TEXT = "3 3\n" + GLOVE


def binary(table=TABLE, line_end=b"\n", header=None):
    size, dimension = header or (len(table), len(next(iter(table.values()))))
    rows = (
        key.encode(errors="surrogateescape") + struct.pack(f"<c{len(row)}f", b" ", *row) + line_end
        for key, row in table.items()
    )
    return b"%d %d\n" % (size, dimension) + b"".join(rows)


FILES = {
    "word2vec.c text, and fastText": TEXT.replace("\n", " \n").replace(" \n", "\n", 1).encode(),
    "gensim text": TEXT.encode(),
    "GloVe": GLOVE.encode(),
    "word2vec.c binary": binary(),
    "gensim binary": binary(line_end=b""),
}

WORDS = ["the", "</s>", "café"]
INPUTS = np.random.default_rng(0).normal(size=(3 + 20, 4)).astype("<f4")


def fasttext_model(version=12, kind=2, longest=4, quantised=0, pruned=-1, floret_mode=0):
    """Version 0 is the layout with no magic number."""
    new = int(version > 0)
    return b"".join(
        [
            new * struct.pack("<2i", 793712314, version),
            struct.pack("<11i", 4, 5, 5, 5, 5, 1, 2, kind, 20, 2, longest),
            bool(floret_mode) * struct.pack("<2i", floret_mode, 1),
            struct.pack("<id", 100, 1e-4),
            struct.pack("<3iq", 3, 3, 0, 99),
            new * struct.pack("<q", pruned),
            *(word.encode() + struct.pack("<xqb", 9 - n, 0) for n, word in enumerate(WORDS)),
            new * bytes([quantised]),
            struct.pack("<2q", *INPUTS.shape) + INPUTS.tobytes(),
            new * b"\0",
            struct.pack("<2q", 3, 4) + bytes(48),
        ]
    )
