"""The keys, vectors and per-key attributes of `KeyedVectors`, and the ways to change them."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from w2v._support.arrays import Integers, read_only
from w2v._support.keys import Keys
from w2v.compat.gensim._notices import warn_of_old_name
from w2v.compat.gensim._overrides import refuse_overrides
from w2v.compat.gensim._saving import Saved
from w2v.formats import native
from w2v.training.weights import fill_at_random

Array: TypeAlias = NDArray[Any]

ONE_KEY = str, int, np.integer
_RENAMED = {
    "vocab": "key_to_index, and get_vecattr(key, 'count')",
    "index2word": "index_to_key",
    "index2entity": "index_to_key",
    "vectors_norm": "get_normed_vectors()",
}


class Table(Saved):
    """Every attribute is the user's to change, so nothing that follows from one is trusted."""

    _unsaved: ClassVar[Sequence[str]] = (
        "index_to_key",
        "norms",
        "_integers_seen",
        "_spare",
        "_ruler",
    )
    vectors_lockf: Array  # a model's have this

    def __init__(
        self,
        vector_size: int,
        count: int = 0,
        dtype: DTypeLike = np.float32,
        mapfile_path: None = None,
    ) -> None:
        """`count` rows are set aside for `add_vector`."""
        refuse_overrides(self)
        if mapfile_path is not None:
            raise ValueError("`mapfile_path` is not supported; save, and load with `mmap='r'`")
        self.vector_size, self.mapfile_path, self.next_index = vector_size, mapfile_path, 0
        self.vectors: Array = np.zeros((count, vector_size), dtype)
        self.expandos: dict[str, Array] = {}
        self._set_keys([None] * count)

    def _clear(self) -> None:
        self.vectors, self.expandos = np.zeros((0, self.vector_size), self.vectors.dtype), {}
        self._set_keys([])

    def _set_keys(self, keys: Iterable[Any]) -> None:
        self.index_to_key = list(keys)
        self.key_to_index = dict(zip(self.index_to_key, itertools.count()))
        self.key_to_index.pop(None, None)
        self.norms: Array | None = None
        self._integers_seen = 0, False
        self._spare: dict[str | None, Array] = {}

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __contains__(self, key: Any) -> bool:
        return self.has_index_for(key)

    def __iter__(self) -> Iterator[Array]:
        return iter(read_only(self.vectors))

    def __getitem__(self, key_or_keys: Any) -> Array:
        if isinstance(key_or_keys, ONE_KEY):
            return self.get_vector(key_or_keys)
        return np.vstack([self.get_vector(key) for key in key_or_keys])

    def __setitem__(self, keys: Any, weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_spare": {}}

    def __getattr__(self, name: str) -> NoReturn:
        hint = f"; it went in gensim 4, so use {_RENAMED[name]}" if name in _RENAMED else ""
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}{hint}")

    def get_index(self, key: Any, default: int | None = None) -> int:
        """An integer stands for a row, unless some key is an integer."""
        if (row := self.key_to_index.get(key)) is not None:
            return row
        if _is_integer(key) and 0 <= key < len(self) and not self._has_integer_key():
            return int(key)
        if default is None:
            raise KeyError(f"{key!r} is not in the vocabulary")
        return default

    def _has_integer_key(self) -> bool:
        """Only keys that have come since the last call are looked at."""
        seen, found = self._integers_seen
        new = itertools.islice(reversed(self.key_to_index), max(0, len(self.key_to_index) - seen))
        self._integers_seen = len(self.key_to_index), found or any(map(_is_integer, new))
        return self._integers_seen[1]

    def has_index_for(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def get_vector(self, key: Any, norm: bool = False) -> Array:
        """Read-only. With `norm`, at length 1."""
        vector = self._vector(key)
        return read_only(at_length_one(vector) if norm else vector)

    def _vector(self, key: Any) -> Array:
        return np.asarray(self.vectors[self.get_index(key)])

    def get_normed_vectors(self) -> Array:
        return at_length_one(self.vectors)

    def fill_norms(self, force: bool = False) -> None:
        """Set `norms`, always anew. No query relies on it."""
        self.norms = _lengths(self.vectors).astype(self.vectors.dtype)

    def get_vecattr(self, key: Any, attr: str) -> Any:
        return self.expandos[attr][self.get_index(key)]

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        row = self.get_index(key)
        self.allocate_vecattrs([attr], [type(val)])
        self.expandos[attr][row] = val

    def allocate_vecattrs(
        self, attrs: Iterable[str] | None = None, types: Iterable[Any] | None = None
    ) -> None:
        """Give each attribute a value for every key, and a type that can hold one of `types`."""
        names = list(self.expandos if attrs is None else attrs)
        for name, kind in zip(names, types or [bool] * len(names), strict=True):
            dtype = np.dtype(kind if np.dtype(kind).kind in "biuf" else object)
            values = self.expandos.get(name, np.zeros(0, dtype))
            values = values.astype(np.result_type(values.dtype, dtype), copy=False)
            self.expandos[name] = self._resized(name, values)

    def add_vector(self, key: Any, vector: ArrayLike) -> int:
        """Returns its row. A key that is already there keeps its vector."""
        row = self.next_index
        if key in self.key_to_index or self.index_to_key[row : row + 1] != [None]:
            self.add_vectors([key], vector)
        else:
            self._set_rows(np.array([row]), self._as_rows(vector, 1))
            self.index_to_key[row], self.key_to_index[key], self.next_index = key, row, row + 1
        return self.key_to_index[key]

    def add_vectors(
        self,
        keys: Any,
        weights: ArrayLike,
        extras: Mapping[str, Any] | None = None,
        replace: bool = False,
    ) -> None:
        """Keys that are already there keep their vectors and `extras`, unless `replace`."""
        keys = [keys] if isinstance(keys, ONE_KEY) else list(keys)
        matrix = self._as_rows(weights, len(keys))
        columns = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if wrong := [name for name, values in columns.items() if values.shape != (len(keys),)]:
            raise ValueError(f"`extras[{wrong[0]!r}]` must have one value for each key")

        places: dict[Any, int] = {}
        for place, key in enumerate(keys):
            if replace or not (key in self.key_to_index or key in places):
                places[key] = place
        self._append_keys([key for key in places if key not in self.key_to_index])
        rows = np.array([self.key_to_index[key] for key in places], np.int64)
        taken = list(places.values())
        self._grow()
        self._set_rows(rows, matrix if len(taken) == len(keys) else matrix[taken])
        self.allocate_vecattrs(columns, [values.dtype for values in columns.values()])
        for name, values in columns.items():
            self.expandos[name][rows] = values[taken]

    def resize_vectors(self, seed: int | None = 0) -> None:
        """Give a small random vector to each key that was put in `index_to_key` without one."""
        known = len(self.vectors)
        self._grow()
        fill_at_random(
            self._own_rows[known:], [seed, known] if known and seed is not None else seed
        )

    def unit_normalize_all(self) -> None:
        self._set_rows(np.arange(len(self)), at_length_one(self.vectors))

    def sort_by_descending_frequency(self) -> None:
        """Of equal counts, the later key comes first."""
        if len(self):
            self._reorder(np.argsort(self.expandos["count"], kind="stable")[::-1])

    def word_vec(self, *args: Any, **kwargs: Any) -> Array:
        warn_of_old_name("word_vec", "get_vector")
        return self.get_vector(*args, **kwargs)

    def init_sims(self, replace: bool = False) -> None:
        warn_of_old_name("init_sims", "fill_norms or unit_normalize_all")
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

    @property
    def _own_rows(self) -> Array:
        """The rows that training changes."""
        return self.vectors

    def _as_rows(self, weights: ArrayLike, count: int) -> Array:
        matrix = np.asarray(weights, self.vectors.dtype)
        if matrix.size != count * self.vector_size or (count > 1 and len(matrix) != count):
            raise ValueError(
                f"expected {count:,} vectors of size {self.vector_size}, not shape {matrix.shape}"
            )
        return matrix.reshape(count, self.vector_size)

    def _append_keys(self, keys: Sequence[Any]) -> None:
        self.key_to_index.update(zip(keys, itertools.count(len(self))))
        self.index_to_key += keys

    def _set_rows(self, rows: Integers, values: Array) -> None:
        self.vectors = np.require(self.vectors, requirements="W")
        self.vectors[rows], self.norms = values, None

    def _grow(self) -> None:
        self.vectors, self.norms = self._resized(None, self.vectors), None
        self.allocate_vecattrs()
        if 1 < len(locks := getattr(self, "vectors_lockf", ())) < len(self):
            self.vectors_lockf = np.append(locks, np.ones(len(self) - len(locks), np.float32))

    def _reorder(self, order: Integers) -> None:
        if len(self.vectors):
            self.vectors = self.vectors[order]
            if len(getattr(self, "vectors_lockf", ())) == len(order):
                self.vectors_lockf = self.vectors_lockf[order]
        self.expandos = {name: values[order] for name, values in self.expandos.items()}
        self._set_keys([self.index_to_key[row] for row in order.tolist()])

    def _resized(self, name: str | None, array: Array) -> Array:
        """With zeros for new keys. Spare rows make adding n keys, one by one, O(n)."""
        if len(array) >= len(self):
            return array if len(array) == len(self) else array[: len(self)]
        spare = self._spare.get(name, array)
        is_ours = array.base is spare and array.ctypes.data == spare.ctypes.data
        if not (is_ours and array.strides == spare.strides and len(spare) >= len(self)):
            spare = np.zeros((len(self) + len(array) // 8, *array.shape[1:]), array.dtype)
            spare[: len(array)], self._spare[name] = array, spare
        spare[len(array) : len(self)] = 0
        return spare[: len(self)]

    def _check_shape(self) -> None:
        if self.vectors.shape != (len(self), self.vector_size):
            raise ValueError(
                f"`vectors` has shape {self.vectors.shape}, but there are {len(self):,} keys and "
                f"`vector_size` is {self.vector_size}; make them agree"
            )

    def _attributes(self) -> dict[str, Any]:
        """`key_to_index` is saved only if the user has put aliases into it, or taken keys out."""
        attributes = super()._attributes()
        if self.key_to_index == dict(zip(self.index_to_key, itertools.count())):
            del attributes["key_to_index"]
        return attributes

    def _contents(self) -> native.Contents:
        self._check_shape()
        if None in self.index_to_key:
            raise ValueError("some rows that `count` set aside have no key; use vectors_for_all")
        arrays = {"vectors": self.vectors}
        counts = self.expandos.get("count", np.zeros(0))
        # Those that gensim makes up for a file without any would pass for real ones.
        made_up = np.array_equal(counts, np.arange(len(self), 0, -1))
        if counts.shape == (len(self),) and counts.dtype == np.int64 and not made_up:
            arrays["counts"] = counts
        return native.Contents(Keys.of(self.index_to_key), arrays, {})

    def _restore(self, keys: Keys) -> None:
        refuse_overrides(self)
        saved = vars(self).get("key_to_index")
        self._set_keys(keys.all)
        self.key_to_index = self.key_to_index if saved is None else saved
        self._check_shape()


def at_length_one(vectors: Array) -> Array:
    """In their own type, if that is a float. Zero stays zero."""
    lengths = _lengths(vectors)[..., None].astype(np.promote_types(vectors.dtype, np.float32))
    scaled: Array = vectors / (lengths + (lengths == 0))
    return scaled.astype(np.float16) if vectors.dtype == np.float16 else scaled


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors, dtype=np.float64)))


def _is_integer(key: object) -> bool:
    return isinstance(key, int | np.integer)
