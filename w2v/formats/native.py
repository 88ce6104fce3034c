"""Our own file: safetensors, so that it holds no code. docs/formats.md has the layout.

    8 bytes   N, little-endian
    N bytes   JSON: each array's dtype, shape and data_offsets, and "__metadata__"
    the rest  the arrays, end to end

The arrays may be larger than memory, so they are written in blocks and read as a memory map.
The safetensors library would copy them both ways.
"""

import io
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import contiguous_blocks
from w2v._support.files import PathLike, whole_file
from w2v._support.keys import Keys
from w2v._support.resources import check_space
from w2v._support.streams import ArchiveError
from w2v.formats.stream import Stream, in_memory, in_memory_unless_large, open_stream

Arrays: TypeAlias = Mapping[str, NDArray[Any]]

VERSION = 6  # of every file that is written; all before it are read too
ATTACHED = "attached."  # starts the name of an array that only its writer knows the shape of

_DTYPES = {"BOOL": "?", "F16": "<f2", "F32": "<f4", "F64": "<f8"}
_DTYPES |= {f"{sign.upper()}{8 * size}": f"<{sign}{size}" for sign in "iu" for size in (1, 2, 4, 8)}
CODES = {np.dtype(dtype): code for code, dtype in _DTYPES.items()}
_ARRAYS = {  # the types that each may have, and its axes; arrays agree on the length of an axis
    "vectors": (("float32", "float16", "float64"), "Vd"),
    "counts": (("int64",), "V"),
    "rare.fingerprints": (("uint64",), "R"),
    "rare.counts": (("int64",), "R"),
    "w0": (("float32",), "Vd"),
    "w1": (("float32",), "Vd"),
    "runs": (("float32",), "KVd"),
    "members": (("float32",), "VM"),
    "unpaired": (("bool",), "V"),
    "frozen": (("bool",), "V"),
    "rates": (("float32",), "V"),
    "centre": (("float32",), "d"),
    "ngrams": (("float32",), "Gd"),
    "ngrams.buckets": (("uint32",), "G"),
    "phrases": (("uint8",), "P"),
    "ids": (("uint32",), "N"),
    "offsets": (("int64",), "S"),
    "times": (("int64",), "N"),
    "owners": (("uint32",), "O"),
    "groups.utf8": (("uint8",), "U"),
    "groups.offsets": (("int64",), "W"),
    "groups.integers": (("int64",), "W"),
    "tags.starts": (("int64",), "S"),
    "tags.rows": (("uint32",), "T"),
    "documents": (("float32",), "Dd"),
    "documents.utf8": (("uint8",), "U"),
    "documents.offsets": (("int64",), "W"),
    "documents.integers": (("int64",), "D"),
    "followers.lengths": (("int64",), "V"),
    "followers.items": (("uint32",), "F"),
    "followers.shares": (("float32",), "F"),
    "graph.ids": (("uint32",), "V"),
    "graph.offsets": (("int64",), "S"),
    "graph.targets": (("uint32",), "E"),
    "graph.weights": (("float32",), "E"),
    "index.centroids": (("float32",), "Ld"),
    "index.ranges": (("float32",), "Q"),
    "index.lists": (("int64",), "V"),
    "index.codes": (("uint8",), "Vd"),
}
_NEVER_MAPPED = "phrases", "ngrams.buckets"
_SIGNS_OF_DAMAGE = AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError
_KINDS = {  # what a file may hold, and what opens it
    "recommender": ("a recommender", "w2v.load"),
    "index": ("an index of vectors", "Index.load"),
    "ensemble": ("an ensemble", "w2v.load"),
    "unfinished ensemble": (
        "an ensemble that is not trained yet",
        "w2v.load or --resume, and finish it",
    ),
    "model": ("a model", "w2v.load"),
    "vectors": ("vectors but no model", "Vectors.load"),
    "corpus": ("an encoded corpus", "Corpus.load, or train on it"),
    "shards": ("a record of a cluster's shards", "w2v.load, on the checkpoint beside it"),
    "graph": ("the graph of a checkpoint", "w2v.load, on the checkpoint beside it"),
    "tagged": ("the documents of a checkpoint", "w2v.load, on the checkpoint beside it"),
    "phrases": ("phrases", "Phrases.load, or train with it"),
    "compat phrases": ("phrases in gensim's form", "w2v.compat.gensim.Phrases.load"),
}


class Contents(NamedTuple):
    keys: Keys
    arrays: Arrays  # some of those in _ARRAYS, and any attached ones
    metadata: Mapping[str, Any]

    @property
    def kind(self) -> str:
        """All kinds but vectors have an entry of that name in their metadata."""
        return next((kind for kind in _KINDS if kind in self.metadata), "vectors")

    @property
    def nbytes(self) -> int:
        return sum(tensor.nbytes for tensor in self.tensors().values())

    def tensors(self) -> Arrays:
        """The widest first, so that each is aligned with no padding."""
        named = self.keys.named("keys")
        return dict(sorted({**named, **self.arrays}.items(), key=lambda item: -item[1].itemsize))

    def keeping(self, *names: str) -> Self:
        """For a caller that holds on to these arrays and the phrases, and copies any others."""
        kept = {n: in_memory_unless_large(a) for n, a in self.arrays.items() if n in names}
        kept |= {n: in_memory(a) for n, a in self.arrays.items() if n in _NEVER_MAPPED}
        return self._replace(arrays={**self.arrays, **kept})


def write(path: PathLike, contents: Contents) -> None:
    check_space(path, contents.nbytes)
    with whole_file(path) as draft, draft.open("wb") as file:
        write_into(file, contents)


def write_into(file: IO[bytes], contents: Contents) -> None:
    tensors, end = contents.tensors(), 0
    metadata = json.dumps({"version": VERSION, **contents.metadata}, allow_nan=False)
    entries: dict[str, Any] = {"__metadata__": {"w2v": metadata}}
    for name, tensor in tensors.items():
        offsets = [end, end := end + tensor.nbytes]
        code = CODES[tensor.dtype]
        entries[name] = {"dtype": code, "shape": tensor.shape, "data_offsets": offsets}
    header = json.dumps(entries).encode()
    header += b" " * (-len(header) % 8)
    file.write(len(header).to_bytes(8, "little") + header)
    for tensor in tensors.values():
        for block in contiguous_blocks(tensor):
            file.write(block.reshape(-1).view(np.uint8).data)


def to_bytes(contents: Contents) -> bytes:
    write_into(file := io.BytesIO(), contents)
    return file.getvalue()


def from_bytes(data: bytes) -> Contents:
    return _parse(np.frombuffer(data, np.uint8), "the pickle", None)


def recognises(stream: Stream) -> bool:
    return stream.data[4:10] == b'\0\0\0\0{"'


def read(stream: Stream, limit: int | None, encoding: str) -> Contents:
    """The vectors of a file, which may be a model's. Its keys are UTF-8 whatever the `encoding`."""
    contents = _parse(stream.whole(), stream.name, limit)
    _expect(contents, stream.name, "vectors", "model", "recommender", "ensemble")
    return contents.keeping("vectors", "ngrams")


def load(path: PathLike, kind: str, *others: str) -> Contents:
    """A file that must be of one of these kinds."""
    with open_stream(path) as stream:
        if not recognises(stream):
            stream.refuse_other_files()
            hint = "; Vectors.load opens other programs' vectors" if kind == "model" else ""
            raise _damaged(path, f"it does not start like one that holds {_KINDS[kind][0]}{hint}")
        contents = _parse(stream.whole(), stream.name, None)
    return _expect(contents, path, kind, *others).keeping("ids", "offsets", "times")


def peek(path: PathLike) -> Contents | None:
    """With one key at most. None for anything but one of our files."""
    if not os.path.isfile(path):  # looking would use up a pipe
        return None
    with suppress(ArchiveError), open_stream(path) as stream:  # it may be vectors among notes
        return _parse(stream.whole(), stream.name, 1) if recognises(stream) else None
    return None


def kind_of(path: PathLike) -> str | None:
    return contents.kind if (contents := peek(path)) else None


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Whatever goes wrong in making sense of a file's contents is the file's fault."""
    try:
        yield
    except _SIGNS_OF_DAMAGE as error:
        raise _damaged(path, error) from error


def _damaged(path: PathLike, reason: object) -> ValueError:
    detail = f"it has no {reason}" if type(reason) is KeyError else reason
    return ValueError(f"{path} is not a w2v file, or is damaged or cut short ({detail})")


def _find_tensors(entries: dict[str, Any], data: NDArray[np.uint8]) -> dict[str, NDArray[Any]]:
    tensors, end = {}, 0
    for name, entry in sorted(entries.items(), key=lambda item: item[1]["data_offsets"]):
        expected, (start, end) = end, entry["data_offsets"]
        if not expected == start <= end <= len(data):
            raise ValueError(f"{name} is not all there")
        tensors[name] = data[start:end].view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
        if not tensors[name].flags.aligned:
            raise ValueError(f"{name} is not aligned")
    if end != len(data):
        raise ValueError("other bytes follow its arrays")
    return tensors


def _first_keys(packed: Arrays, limit: int | None) -> Keys:
    """In memory, since C goes on trusting the offsets that it has checked."""
    if "integers" in packed:
        return Keys({"integers": in_memory(packed["integers"][:limit])})
    offsets = in_memory(packed["offsets"][: limit and limit + 1])
    text = packed["utf8"][: offsets[-1] if len(offsets) < len(packed["offsets"]) else None]
    return Keys.from_file(in_memory(text), offsets)


def _check_shapes(arrays: Arrays, size: int) -> None:
    lengths = {"V": size}
    for name, array in arrays.items():
        dtypes, axes = _ARRAYS[name]
        shape = tuple(map(lengths.setdefault, axes, array.shape))
        if array.dtype.name not in dtypes or array.ndim != len(axes) or array.shape != shape:
            raise ValueError(f"{name} is {array.dtype} of shape {array.shape}, for {size} keys")


def _expect(contents: Contents, path: PathLike, *kinds: str) -> Contents:
    if contents.kind not in kinds:
        description, opener = _KINDS[contents.kind]
        if contents.kind == "vectors" and "compat" in contents.metadata:
            description, opener = "an object of the drop-in", "its class in w2v.compat.gensim"
        raise ValueError(f"{path} holds {description}; open it with {opener}")
    return contents


def _parse(file: NDArray[np.uint8], name: str, limit: int | None) -> Contents:
    """The first `limit` keys. The arrays are read-only views of `file`."""
    with blaming(name):
        start = 8 + int(file[:8].view("<u8")[0])
        entries = json.loads(file[8:start].tobytes())
        metadata = json.loads(entries.pop("__metadata__")["w2v"])
        if (version := metadata.pop("version")) in range(1, VERSION + 1):
            tensors = _find_tensors(entries, file[start:])
            packed = {n.removeprefix("keys."): t for n, t in tensors.items() if n[:5] == "keys."}
            arrays = {name: tensors[name] for name in _ARRAYS if name in tensors}
            size = len(packed["integers"] if "integers" in packed else packed["offsets"][1:])
            _check_shapes(arrays, size)
            first = {n: a[:limit] if _ARRAYS[n][1][0] == "V" else a for n, a in arrays.items()}
            attached = {n: t for n, t in tensors.items() if n.startswith(ATTACHED)}
            return Contents(_first_keys(packed, limit), first | attached, metadata)
    raise ValueError(f"{name} has format version {version!r}; upgrade w2v to read it")
