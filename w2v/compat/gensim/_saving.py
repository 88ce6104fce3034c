"""`save` and `load`. Where gensim pickles an object, we write its attributes as data.

The file is our own (docs/formats.md). Numbers, strings and None are JSON as they are; any other
value is {tag: content}, and an array's content is the name of a tensor. A pickle holds the same
attributes, which are gensim's public ones, under the class's name in gensim's layout.
"""

import math
import os
from collections.abc import Collection, Iterable
from dataclasses import astuple
from typing import IO, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import ragged
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.messages import warn
from w2v._support.options import one_of
from w2v._support.resources import check_space
from w2v._support.streams import write_bytes
from w2v.compat.gensim._unsupported import refuse_overrides, warn_of_idle
from w2v.formats import native
from w2v.training.epochs import Epoch

_SEP_LIMIT, _PICKLE_PROTOCOL = 10 * 2**20, 4
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_CLASSES: dict[str, type["Saved"]] = {}  # all that a file can ask for


class Saved:
    """gensim's `utils.SaveLoad`. A script's own subclass has no keys, only attributes."""

    saved_as: ClassVar[str] = "SaveLoad"  # the class that a file names
    _caches: ClassVar[Collection[str]] = ()  # attributes that no file or pickle holds

    def __init_subclass__(cls, stored: bool = False, **options: Any) -> None:
        super().__init_subclass__(**options)
        if stored:
            cls.saved_as, _CLASSES[cls.__name__] = cls.__name__, cls

    def save(
        self,
        fname_or_handle: PathLike | IO[bytes],
        separately: Iterable[str] | None = None,
        sep_limit: int = _SEP_LIMIT,
        ignore: Collection[str] = frozenset(),
        pickle_protocol: int = _PICKLE_PROTOCOL,
    ) -> None:
        """Write one file, with no pickle. The attributes in `ignore` come back as None."""
        warn_of_idle(
            "the file is no pickle, and all its arrays can be mapped",
            separately=(list(separately or ()), []),
            sep_limit=(sep_limit, _SEP_LIMIT),
            pickle_protocol=(pickle_protocol, _PICKLE_PROTOCOL),
        )
        keys, arrays, metadata = self.file_contents()
        packer = _Packer(keys, dict(arrays))
        metadata = {**metadata, "compat": packer.pack_object(self, ignore)}
        contents = native.Contents(keys, packer.arrays, metadata)
        if isinstance(fname_or_handle, str | os.PathLike):
            check_space(fname_or_handle, contents.nbytes)
            with write_bytes(fname_or_handle) as file:
                native.write_into(file, contents)
        else:
            native.write_into(fname_or_handle, contents)

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None) -> Self:
        """Open what `save` wrote, or a native file. With `mmap="r"`, its arrays stay on disk."""
        one_of("r", "c").or_none().check("mmap", mmap)
        contents = native.load(fname, "vectors", "model", "phrases", "compat phrases")
        if "compat" not in contents.metadata:
            return cls._load_native(fname)
        with native.blaming(fname):
            unpacker = _Unpacker(contents.keys, contents.arrays, mapped=mmap == "r")
            loaded: Self = unpacker.unpack_object(contents.metadata["compat"], cls)
        return loaded

    @classmethod
    def _load_native(cls, path: PathLike) -> Self:
        raise ValueError(f"{path} is not from a `save` of the drop-in; name the class to open it")

    def file_contents(self) -> native.Contents:
        """The keys, and what the native readers are to find in the file."""
        return native.Contents(Keys.of([]), {}, {})

    def file_attributes(self) -> dict[str, Any]:
        """Those that the keys do not stand for."""
        return Saved.__getstate__(self)

    def restore_from_file(self, keys: Keys) -> None:
        refuse_overrides(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self._caches}


_CLASSES[Saved.saved_as] = Saved


class _Packer:
    def __init__(self, keys: Keys, arrays: dict[str, NDArray[Any]]) -> None:
        self._keys, self.arrays = keys, arrays

    def pack_object(self, owner: Saved, ignore: Collection[str] = ()) -> dict[str, Any]:
        attributes = {}
        for name, value in owner.file_attributes().items():
            try:
                attributes[name] = None if name in ignore else self._pack(value)
            except TypeError as error:
                warn(f"the attribute `{name}` is not saved, since {error}")
        return {"class": owner.saved_as, "attributes": attributes}

    def _pack(self, value: Any) -> Any:
        match value:
            case np.generic():
                return self._pack(value.item())
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | bool() | int() | float() | str():
                return value
            case np.ndarray() if value.ndim and value.dtype in native.CODES:
                return {"array": self._name(value)}
            case np.ndarray() if value.ndim == 1 and _is_ragged(value):
                parts = np.cumsum([0, *map(len, value)]), np.concatenate(value.tolist())
                return {"ragged": list(map(self._pack, parts))}
            case np.ndarray() if value.ndim == 1:
                return {"objects": list(map(self._pack, value))}
            case Saved() if value.saved_as != Saved.saved_as:  # no file can name a script's class
                return self._pack_part(value)
            case Epoch():
                return {"epoch": list(map(self._pack, astuple(value)))}
            case dict():
                return {"dict": [list(map(self._pack, item)) for item in value.items()]}
        for tag, kind in _COLLECTIONS.items():
            if isinstance(value, kind):
                return {tag: list(map(self._pack, value))}
        raise TypeError(f"a file holds only plain data, and it has a {type(value).__name__}")

    def _pack_part(self, part: Saved) -> dict[str, Any]:
        """A model's `wv` has the keys of the file. Any other part brings its own."""
        if (keys := part.file_contents().keys).all == self._keys.all:
            return {"object": self.pack_object(part)}
        packed = _Packer(keys, self.arrays).pack_object(part)
        return {"keyed": [self._pack(dict(keys.arrays)), packed]}

    def _name(self, array: NDArray[Any]) -> str:
        new = f"{native.ATTACHED}{len(self.arrays)}"
        name = next((name for name, held in self.arrays.items() if held is array), new)
        self.arrays[name] = array
        return name


def _is_ragged(array: NDArray[Any]) -> bool:
    return len(array) > 0 and all(isinstance(item, np.ndarray) and item.ndim == 1 for item in array)


class _Unpacker:
    def __init__(self, keys: Keys, arrays: native.Arrays, mapped: bool) -> None:
        self._keys, self._arrays, self._mapped = keys, arrays, mapped

    def unpack_object(self, packed: dict[str, Any], asked: type[Saved] = Saved) -> Any:
        """As the class that was saved, or as the caller's own subclass of it."""
        kind = _CLASSES[packed["class"]]
        owner = object.__new__(asked if asked.saved_as == packed["class"] else kind)
        vars(owner).update({name: self._unpack(v) for name, v in packed["attributes"].items()})
        owner.restore_from_file(self._keys)
        return owner

    def _unpack(self, packed: Any) -> Any:
        if not isinstance(packed, dict):
            return packed
        [(tag, content)] = packed.items()
        match tag:
            case "float":
                return float(content)
            case "array":
                return self._arrays[content] if self._mapped else self._arrays[content].copy()
            case "ragged":
                return ragged(*map(self._unpack, content))
            case "objects":
                return np.fromiter(map(self._unpack, content), object)
            case "object":
                return self.unpack_object(content)
            case "keyed":
                arrays = {name: np.array(a) for name, a in self._unpack(content[0]).items()}
                part = _Unpacker(Keys(arrays), self._arrays, self._mapped)
                return part.unpack_object(content[1])
            case "epoch":
                return Epoch(*map(self._unpack, content))
            case "dict":
                return {self._unpack(key): self._unpack(value) for key, value in content}
        return _COLLECTIONS[tag](map(self._unpack, content))
