"""One small table, in the bytes that each program writes."""

import struct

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
