"""Our own file: safetensors, so that it holds no code. docs/formats.md has the layout."""

import json
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Key
from w2v._support.files import PathLike, check_readable, whole_file

VERSION = 1


class Contents(NamedTuple):
    keys: Sequence[Key]
    arrays: Mapping[str, NDArray[Any]]  # "vectors", and maybe "counts", "w0" and "w1"
    metadata: Mapping[str, Any]


def write(path: PathLike, contents: Contents) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    arrays = {**_pack_keys(contents.keys), **contents.arrays}
    tensors = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    header = json.dumps({"version": VERSION, **contents.metadata}, allow_nan=False)
    with whole_file(path) as draft:
        try:
            save_file(tensors, draft, metadata={"w2v": header})
        except SafetensorError as error:
            raise OSError(str(error)) from error


def read(path: PathLike, wanted: Collection[str]) -> Contents:
    """The keys, the metadata, and those of the `wanted` arrays that the file has."""
    from safetensors import SafetensorError, safe_open

    check_readable(Path(path))
    try:
        with safe_open(path, framework="numpy") as file:
            metadata = json.loads(file.metadata()["w2v"])
            if (version := metadata.pop("version")) == VERSION:
                stored = file.keys()
                arrays = {name: file.get_tensor(name) for name in wanted if name in stored}
                keys = _unpack_keys(
                    {n: file.get_tensor(n) for n in stored if n.startswith("keys.")}
                )
                _check_shapes(arrays, len(keys))
                return Contents(keys, arrays, metadata)
    except (SafetensorError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged(path, error) from error
    raise ValueError(
        f"{path} has format version {version!r}, not {VERSION}; upgrade w2v to read it"
    )


def damaged(path: PathLike, error: Exception) -> ValueError:
    return ValueError(
        f"{path} is not a w2v file, or is damaged or cut short ({error}). Exported vectors "
        "(.txt, .vec, .bin) cannot be opened; name a file in w2v's own format (.w2v)"
    )


def _pack_keys(keys: Sequence[Key]) -> dict[str, NDArray[Any]]:
    encoded = [key.encode("utf-8", "surrogatepass") for key in keys if isinstance(key, str)]
    if len(encoded) < len(keys):
        return {"keys.integers": np.array(keys, np.int64)}
    return {
        "keys.utf8": np.frombuffer(b"".join(encoded), np.uint8),
        "keys.offsets": np.cumsum([0, *map(len, encoded)], dtype=np.int64),
    }


def _unpack_keys(tensors: Mapping[str, NDArray[Any]]) -> list[Key]:
    if "keys.integers" in tensors:
        return list(tensors["keys.integers"].tolist())
    text, offsets = tensors["keys.utf8"].tobytes(), tensors["keys.offsets"]
    if offsets[0] != 0 or offsets[-1] != len(text) or (np.diff(offsets) < 0).any():
        raise ValueError("the offsets of the keys are wrong")
    return [text[a:b].decode("utf-8", "surrogatepass") for a, b in pairwise(offsets.tolist())]


def _check_shapes(arrays: Mapping[str, NDArray[Any]], size: int) -> None:
    for name, array in arrays.items():
        dtype, axes = (np.int64, 1) if name == "counts" else (np.float32, 2)
        if array.dtype != dtype or array.ndim != axes or len(array) != size:
            raise ValueError(f"{name} is {array.dtype} of shape {array.shape}, for {size} keys")
