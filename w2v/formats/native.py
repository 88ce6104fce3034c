"""Our own file: safetensors, so that it holds no code. docs/formats.md has the layout.

The library writes it, but can only read by copying. So the arrays are found here, in a memory map:

    8 bytes   N, little-endian
    N bytes   JSON: each array's dtype, shape and data_offsets, and "__metadata__"
    the rest  the arrays, end to end
"""

import json
import mmap
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import read_only
from w2v._support.files import PathLike, whole_file
from w2v._support.keys import Keys
from w2v.formats.stream import Stream, open_stream

_VERSIONS = 1, 2  # 2 allows float16 vectors, and is written only for those
_DTYPES = {"U8": "u1", "I64": "<i8", "F16": "<f2", "F32": "<f4"}
_ARRAYS = {  # the types that each may have, and its axes; the first has an entry for each key
    "vectors": (("float32", "float16"), 2),
    "counts": (("int64",), 1),
    "w0": (("float32",), 2),
    "w1": (("float32",), 2),
}


class Contents(NamedTuple):
    keys: Keys
    arrays: Mapping[str, NDArray[Any]]  # "vectors", and maybe the others in _ARRAYS
    metadata: Mapping[str, Any]


def write(path: PathLike, contents: Contents) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    arrays = {f"keys.{name}": array for name, array in contents.keys.arrays.items()} | {
        **contents.arrays
    }
    tensors = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    version = 2 if arrays["vectors"].dtype == np.float16 else 1
    header = json.dumps({"version": version, **contents.metadata}, allow_nan=False)
    with whole_file(path) as draft:
        try:
            save_file(tensors, draft, metadata={"w2v": header})
        except SafetensorError as error:
            raise OSError(str(error)) from error


def read(path: PathLike) -> Contents:
    with open_stream(path) as stream:
        if not recognises(stream):
            raise damaged(path, "Vectors.load opens the formats that hold only vectors")
        return parse(stream, None)


def recognises(stream: Stream) -> bool:
    return stream.data[4:10] == b'\0\0\0\0{"'


def parse(stream: Stream, limit: int | None) -> Contents:
    """The first `limit` rows. The arrays are read-only views of the file, if it is not packed."""
    file = _mapped(stream)
    try:
        start = 8 + int(file[:8].view("<u8")[0])
        entries = json.loads(file[8:start].tobytes())
        metadata = json.loads(entries.pop("__metadata__")["w2v"])
        if (version := metadata.pop("version")) in _VERSIONS:
            tensors = _find_tensors(entries, file[start:])
            packed = {n.removeprefix("keys."): t for n, t in tensors.items() if n not in _ARRAYS}
            arrays = {name: tensors[name] for name in _ARRAYS if name in tensors}
            size = len(packed["integers"] if "integers" in packed else packed["offsets"][1:])
            _check_shapes(arrays, size)
            keys = Keys.from_file(packed, limit)
            return Contents(keys, {name: a[:limit] for name, a in arrays.items()}, metadata)
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise damaged(stream.name, error) from error
    raise ValueError(f"{stream.name} has format version {version!r}; upgrade w2v to read it")


def damaged(path: PathLike, reason: object) -> ValueError:
    detail = f"it has no {reason}" if type(reason) is KeyError else reason
    return ValueError(f"{path} is not a w2v file, or is damaged or cut short ({detail})")


def _mapped(stream: Stream) -> NDArray[np.uint8]:
    if stream.path.is_file():
        with stream.path.open("rb") as file:
            if file.read(10) == stream.data[:10]:
                return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
    unpacked = bytearray()
    for block in stream:
        unpacked += block
    return read_only(np.frombuffer(unpacked, np.uint8))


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


def _check_shapes(arrays: Mapping[str, NDArray[Any]], size: int) -> None:
    if "vectors" not in arrays:
        raise KeyError("vectors")
    for name, array in arrays.items():
        dtypes, axes = _ARRAYS[name]
        if array.dtype.name not in dtypes or array.ndim != axes or len(array) != size:
            raise ValueError(f"{name} is {array.dtype} of shape {array.shape}, for {size} keys")
