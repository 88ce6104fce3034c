"""Keys with one vector each."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from w2v._support.arrays import Floats, Integers, Key, as_key, read_only
from w2v._support.files import PathLike
from w2v._support.options import one_of, whole_number
from w2v.formats import native, word2vec
from w2v.vectors.search import best_rows, unit_rows

Item: TypeAlias = Key | NDArray[np.floating[Any]]
Query: TypeAlias = Item | Mapping[Key, float] | Iterable[Item]

_FORMAT_BY_SUFFIX = {".txt": "text", ".vec": "text", ".bin": "binary"}
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_KEYS_SEARCHED_FOR_SPELLINGS = 100_000


class UnknownKeyError(KeyError):
    """Looks for near spellings only if its message is read, so that a miss stays cheap."""

    def __init__(self, key: object, known: tuple[Key, ...] = ()) -> None:
        super().__init__(key)
        self._known = known

    def __str__(self) -> str:
        key, near = self.args[0], []
        if isinstance(key, str):
            words = [w for w in self._known[:_KEYS_SEARCHED_FOR_SPELLINGS] if isinstance(w, str)]
            near = [word for word in words if word.lower() == key.lower()][:3]
            near = near or difflib.get_close_matches(key[:100], words, cutoff=0.75)
        if isinstance(key, float):
            return f"{key!r} is not a key; give a vector as a NumPy array"
        hint = f"; did you mean {' or '.join(map(repr, near))}?" if near else ""
        return f"{key!r} is not in the vocabulary{hint}"


class Vectors:
    """An immutable table of vectors. Keys are strings or integers, never row numbers."""

    def __init__(
        self, keys: Iterable[Key], matrix: ArrayLike, counts: ArrayLike | None = None
    ) -> None:
        self._keys = _checked_keys(keys)
        self._rows = {key: row for row, key in enumerate(self._keys)}
        self._matrix = read_only(np.array(matrix, np.float32, order="C"))
        self._counts = None if counts is None else read_only(np.array(counts, np.int64))

        size, shape = len(self._keys), self._matrix.shape
        if len(self._rows) < size:
            twice = next(key for row, key in enumerate(self._keys) if self._rows[key] != row)
            raise ValueError(f"the key {twice!r} appears more than once")
        if len(shape) != 2 or shape[0] != size or shape[1] == 0:
            raise ValueError(f"`matrix` must have a row for each of {size} keys, not shape {shape}")
        if self._counts is not None and self._counts.shape != (size,):
            raise ValueError(f"`counts` must have shape ({size},), not {self._counts.shape}")
        if not (finite := np.isfinite(self._matrix).all(axis=1)).all():
            raise ValueError(f"the vector of {self._keys[finite.argmin()]!r} holds NaN or infinity")

    @property
    def keys(self) -> tuple[Key, ...]:
        return self._keys

    @property
    def matrix(self) -> Floats:
        """(len(self), dimension), read-only."""
        return self._matrix

    @property
    def counts(self) -> Integers | None:
        """How often each key occurred in the corpus, if that is known."""
        return self._counts

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys)

    def __contains__(self, key: object) -> bool:
        return as_key(key) in self._rows

    def __getitem__(self, key: Key) -> Floats:
        vector: Floats = self._matrix[self._row(key)]
        return vector

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} keys, {self._matrix.shape[1]} dimensions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._keys, self._matrix, self._counts)

    def similarity(self, a: Item, b: Item) -> float:
        """The cosine of two keys or vectors; 0 against a zero vector."""
        return float(np.clip(unit_rows(self._vector(a)) @ unit_rows(self._vector(b)), -1, 1))

    def most_similar(
        self, positive: Query, negative: Query = (), *, top: int = 10
    ) -> list[tuple[Key, float]]:
        """The `top` keys nearest to `positive` minus `negative`, with their cosines.

        Each side is a key, a vector, a list of those, or a mapping of keys to weights. A key stands
        for its vector at length 1, and is left out of the result; a vector is taken as it is.
        """
        top = whole_number(1).check("top", top)
        terms = _terms(positive) + [(item, -weight) for item, weight in _terms(negative)]
        if not terms:
            raise ValueError("the query is empty; give a key or a vector")
        direction = np.zeros(self._matrix.shape[1], np.float32)
        for item, weight in terms:
            vector = self._vector(item)
            direction += weight * (vector if isinstance(item, np.ndarray) else unit_rows(vector))
        if not np.isfinite(direction).all():
            raise ValueError("the query's weights must be finite numbers")

        scores = np.clip(self._units @ unit_rows(direction), -1, 1)
        scores[[self._row(item) for item, _ in terms if not isinstance(item, np.ndarray)]] = -np.inf
        return [(self._keys[row], float(scores[row])) for row in best_rows(scores, top)]

    def analogy(self, a: Key, b: Key, c: Key, *, top: int = 1) -> list[tuple[Key, float]]:
        """`a` is to `b` as `c` is to what?"""
        return self.most_similar([b, c], [a], top=top)

    def save(self, path: PathLike, format: str | None = None) -> None:
        """Write as "w2v", or as word2vec's "text" or "binary".

        By default, .txt and .vec mean text, .bin means binary, and any other name means "w2v".
        """
        format = choose_format(path, format)
        if format == "w2v":
            native.write(path, self._contents())
        else:
            word2vec.write(path, self._keys, self._matrix, binary=format == "binary")

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read the vectors of a file in w2v's own format, such as a saved model."""
        keys, arrays, _ = native.read(path, ["vectors", "counts"])
        try:
            return cls(keys, arrays["vectors"], arrays.get("counts"))
        except (KeyError, TypeError, ValueError) as error:
            raise native.damaged(path, error) from error

    def _contents(self) -> native.Contents:
        counts = {} if self._counts is None else {"counts": self._counts}
        return native.Contents(self._keys, {"vectors": self._matrix, **counts}, {})

    @cached_property
    def _units(self) -> Floats:
        return unit_rows(self._matrix)

    def _row(self, key: object) -> int:
        if (plain := as_key(key)) is None or plain not in self._rows:
            raise UnknownKeyError(key, self._keys)
        return self._rows[plain]

    def _vector(self, item: Item) -> Floats:
        if not isinstance(item, np.ndarray):
            return self[item]
        if item.shape != self._matrix.shape[1:] or not np.isfinite(item).all():
            raise ValueError(
                f"a query vector must be {self._matrix.shape[1]} finite numbers, "
                f"not {np.array2string(item, threshold=6)} of shape {item.shape}"
            )
        return item.astype(np.float32)


def choose_format(path: PathLike, format: str | None) -> str:
    name = Path(path)
    compressed = name.suffix in _COMPRESSED
    if format is None:
        format = _FORMAT_BY_SUFFIX.get(
            Path(name.stem if compressed else name).suffix.lower(), "w2v"
        )
    one_of("w2v", "text", "binary").check("format", format)
    if compressed and format == "w2v":
        raise ValueError(
            f"cannot write {path}: w2v's own format is never compressed; "
            f"drop {name.suffix}, or pass `format='text'` or `format='binary'`"
        )
    return format


def _checked_keys(keys: Iterable[Key]) -> tuple[Key, ...]:
    checked: list[Key] = []
    for key in keys:
        if (plain := as_key(key)) is None or (checked and type(plain) is not type(checked[0])):
            raise TypeError(f"keys must be all strings or all integers, but one is {key!r}")
        if isinstance(plain, int) and not -(2**63) <= plain < 2**63:
            raise ValueError(f"the key {plain} does not fit in 64 bits; make the keys strings")
        checked.append(plain)
    return tuple(checked)


def _terms(query: Any) -> list[tuple[Item, float]]:
    if isinstance(query, Mapping):
        return [(key, float(weight)) for key, weight in query.items()]
    is_vector = isinstance(query, np.ndarray) and query.dtype.kind == "f"
    if is_vector or isinstance(query, str | bytes) or not isinstance(query, Iterable):
        return [(query, 1.0)]
    return [(item, 1.0) for item in query]
