"""fastText's .bin model: versions 11 and 12, and the layout before them. Packed, little-endian.

magic, version     2 int32                 not in the old layout
settings           12 int32, float64       floret has its mode and hash count before the last int32
dictionary         3 int32, int64          entries, words, labels; tokens
pruned             int64                   not in the old layout; -1, or a number of int32 pairs
each entry         bytes, NUL, int64, int8 its count, and whether it is a label
the pruned pairs
quantised          1 byte                  not in the old layout
inputs             2 int64, float32        rows, columns; the words' own rows, then the buckets'
quantised, outputs                         likewise
"""

import codecs
import re
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Floats, Integers, contiguous_blocks
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.streams import write_bytes
from w2v.formats.native import Contents
from w2v.formats.stream import Stream
from w2v.formats.word2vec import decode_keys

_MAGIC = b"\xba\x16\x4f\x2f"
_OLD_START = re.compile(rb"(?:..\0\0){6}(?:[\1-\4]\0\0\0){2}", re.DOTALL)
_ENTRY = re.compile(rb"([^\0]*+)\0(.{8})[\0\1]", re.DOTALL)
# Mode 1 is fastText's own. In fastText's files, the low half of a float64 follows the first int32.
_FLORET = re.compile(rb"([\1\2])\0\0\0[\1-\4]\0\0\0")
_SUPERVISED = 3
_USE_VEC = "for its words' vectors, open the .vec file that was written beside it"


class FastTextArgs(NamedTuple):
    dimension: int
    window: int
    epochs: int
    min_count: int
    negatives: int
    word_ngrams: int
    loss: int  # 1 hierarchical softmax, 2 negative sampling, 3 softmax, 4 one against all
    kind: int  # 1 CBOW, 2 skip-gram, 3 a classifier
    buckets: int
    shortest: int
    longest: int
    update_rate: int
    subsampling: float


class FastTextFile(NamedTuple):
    """Matrices that were read are views of the file, and are not aligned."""

    version: int
    settings: FastTextArgs
    keys: Keys
    counts: Integers
    tokens: int
    encoding: str
    words: Floats  # their own rows
    ngrams: Floats
    outputs: Floats


class _Cursor:
    def __init__(self, stream: Stream) -> None:
        self.name, self.data, self.at = stream.name, stream.whole(), 0

    def damaged(self, problem: str) -> ValueError:
        return ValueError(
            f"{self.name} is a fastText model that is damaged or cut short: {problem}; "
            "get a whole copy"
        )

    def take(self, size: int, part: str) -> NDArray[np.uint8]:
        if not 0 <= size <= len(self.data) - self.at:
            raise self.damaged(f"{part} would end at byte {self.at + size:,} of {len(self.data):,}")
        self.at += size
        return self.data[self.at - size : self.at]

    def unpack(self, layout: str, part: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout), part).data)

    def entry(self) -> tuple[bytes, int]:
        if not (found := _ENTRY.match(self.data.data, self.at)):
            raise self.damaged(f"its list of words breaks off at byte {self.at:,}")
        self.at = found.end()
        return found[1], int.from_bytes(found[2], "little", signed=True)

    def matrix(self, rows: int, columns: int, part: str) -> NDArray[np.float32]:
        if (shape := self.unpack("<2q", part)) != (rows, columns) or columns < 1:
            raise self.damaged(f"{part} has the shape {shape}, not {rows, columns}")
        return self.take(4 * rows * columns, part).view("<f4").reshape(rows, columns)


def recognises(stream: Stream) -> bool:
    return stream.data.startswith(_MAGIC) or bool(_OLD_START.match(stream.data))


def parse(stream: Stream, limit: int | None, encoding: str) -> FastTextFile:
    is_new = stream.data.startswith(_MAGIC)
    file = _Cursor(stream)
    version = file.unpack("<2i", "its header")[1] if is_new else 0
    if version > 12:
        raise ValueError(
            f"{file.name} is a fastText model of version {version}; 12 is the last known"
        )
    settings = _settings(file)
    dimension, buckets = settings.dimension, settings.buckets
    size, words, labels, tokens = file.unpack("<3iq", "its list of words")
    (pruned,) = file.unpack("<q", "its list of words") if is_new else (-1,)
    entries = [file.entry() for _ in range(size)]
    file.take(8 * max(pruned, 0), "its list of words")

    if is_new and file.take(1, "its input matrix")[0]:
        raise ValueError(f"{file.name} is a quantised fastText classifier (.ftz); {_USE_VEC}")
    if settings.kind == _SUPERVISED:
        raise ValueError(f"{file.name} is a fastText classifier, not a model of words; {_USE_VEC}")
    if pruned >= 0 or min(words, labels, buckets) < 0 or words + labels != size:
        raise file.damaged("its counts of words and buckets do not fit together")
    inputs = file.matrix(words + buckets, dimension, "its input matrix")
    file.take(is_new, "its output matrix")
    outputs = file.matrix(words, dimension, "its output matrix")
    if file.at < len(file.data):
        raise file.damaged("other bytes follow its output matrix")

    entries = entries[:words][:limit]
    encoding = codecs.lookup(encoding).name.removesuffix("-sig")
    keys = decode_keys(file.name, [word for word, _ in entries], encoding)
    counts = np.array([count for _, count in entries], np.int64)
    matrices = inputs[: len(keys)], inputs[words:], outputs
    return FastTextFile(version, settings, keys, counts, tokens, encoding, *matrices)


def _settings(file: _Cursor) -> FastTextArgs:
    first = file.unpack("<11i", "its settings")
    if floret := _FLORET.match(file.data.data, file.at):
        if floret[1] == b"\2":
            raise ValueError(
                f"{file.name} is a floret model, which hashes words in its own way; {_USE_VEC}"
            )
        file.at = floret.end()
    return FastTextArgs(*first, *file.unpack("<id", "its settings"))


def write(path: PathLike, model: FastTextFile) -> None:
    words = [str(key).encode(model.encoding) for key in model.keys.all]
    if spoilt := [word for word in words if b"\0" in word]:
        raise ValueError(f"fastText's format cannot hold the key {spoilt[0]!r:.200}, which has NUL")
    with write_bytes(path) as file:
        file.write(_MAGIC + struct.pack("<i12id", model.version, *model.settings))
        file.write(struct.pack("<3i2q", len(words), len(words), 0, model.tokens, -1))
        counts = (struct.pack("<xqx", count) for count in model.counts.tolist())
        file.writelines(map(bytes.__add__, words, counts))
        for parts in [model.words, model.ngrams], [model.outputs]:
            file.write(struct.pack("<x2q", sum(map(len, parts)), model.settings.dimension))
            file.writelines(block.tobytes() for part in parts for block in contiguous_blocks(part))


def read(stream: Stream, limit: int | None, encoding: str) -> Contents:
    """A word's vector is still to be composed, from "w0" and "ngrams"; see vectors/subwords.py."""
    version, settings, keys, counts, _, encoding, words, ngrams, _ = parse(stream, limit, encoding)
    buckets, shortest, longest = settings.buckets, settings.shortest, settings.longest
    if not buckets or longest < max(shortest, 1):
        return Contents(keys, {"vectors": np.array(words), "counts": counts}, {})
    arrays: dict[str, NDArray[Any]] = {
        "w0": words,
        "counts": counts,
        "ngrams": ngrams,
        "ngrams.buckets": np.arange(buckets, dtype=np.uint32),
    }
    hashing = {"shortest": shortest, "longest": longest, "buckets": buckets, "encoding": encoding}
    # From version 12, the word that stands for a line's end has no n-grams.
    metadata = {"ngrams": hashing, "unspelt": ["</s>"] if version == 12 else []}
    return Contents(keys, arrays, metadata).keeping("ngrams")
