"""The keys of a table, packed as in our file, so that a million of them open at once."""

import codecs
import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from w2v._core.vectors import KeyIndex
from w2v._support.arrays import Key, as_key

_KEYS_SEARCHED_FOR_SPELLINGS = 100_000
_INTEGERS = range(-(2**63), 2**63)
_ID = re.compile(r"-?[0-9]{1,19}")


class Keys:
    """All strings or all integers. A key becomes a Python object only when it is asked for."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """`arrays` has "integers", or else "utf8" and "offsets"; see docs/formats.md."""
        self.arrays = arrays
        self.are_integers = "integers" in arrays
        if self.are_integers:
            if arrays["integers"].dtype != np.int64:
                raise ValueError("integer keys must be int64")
            text = arrays["integers"].view(np.uint8)
            offsets = np.arange(0, len(text) + 1, 8, dtype=np.int64)
        else:
            text, offsets = arrays["utf8"], arrays["offsets"]
        self._index, self._size = KeyIndex(text, offsets), len(offsets) - 1

    @classmethod
    def of(cls, keys: Iterable[Key]) -> Self:
        given: tuple[Any, ...] = tuple(keys)
        if set(map(type, given)) != {str}:
            given = _checked(given)
        if given and isinstance(given[0], int):
            packed = cls({"integers": np.array(given, np.int64)})
        else:
            packed = cls.of_utf8([key.encode("utf-8", "surrogatepass") for key in given])
        packed.all = given
        return packed

    @classmethod
    def of_utf8(cls, keys: Sequence[bytes]) -> Self:
        offsets = np.fromiter(chain([0], map(len, keys)), np.int64).cumsum()
        return cls({"utf8": np.frombuffer(b"".join(keys), np.uint8), "offsets": offsets})

    @classmethod
    def from_file(cls, text: NDArray[Any], offsets: NDArray[Any]) -> Self:
        """Strings, checked so that none can fail to decode later."""
        keys = cls({"utf8": text, "offsets": offsets})
        codecs.decode(text.data, "utf-8", "surrogatepass")
        if (text[offsets[offsets < len(text)]] >> 6 == 0b10).any():
            raise ValueError("a key starts inside a character")
        return keys

    @classmethod
    def from_named(cls, name: str, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """A copy of those that `named` gave a file."""
        if f"{name}.integers" in arrays:
            return cls({"integers": arrays[f"{name}.integers"].copy()})
        return cls.from_file(arrays[f"{name}.utf8"].copy(), arrays[f"{name}.offsets"].copy())

    def named(self, name: str) -> dict[str, NDArray[Any]]:
        return {f"{name}.{part}": array for part, array in self.arrays.items()}

    def __len__(self) -> int:
        return self._size

    @cached_property
    def all(self) -> tuple[Key, ...]:
        return tuple(self.at(range(len(self))))

    @property
    def repeated(self) -> Sequence[Key]:
        """The first key to appear twice, if any does."""
        return self.at([self._index.first_repeat]) if self._index.first_repeat >= 0 else []

    def at(self, rows: Sequence[int]) -> Sequence[Key]:
        if self.are_integers:
            return list(self.arrays["integers"][rows].tolist())
        return self._index.decode(rows)

    def typed(self, word: Key) -> Key:
        """The key that a word of text stands for, since keys may be integers."""
        is_id = self.are_integers and isinstance(word, str) and _ID.fullmatch(word)
        return int(word) if is_id else word

    def find(self, key: object) -> int:
        """The key's row, or -1."""
        if isinstance(key, str) and not self.are_integers:
            return self._index.find(key.encode("utf-8", "surrogatepass"))
        if self.are_integers and isinstance(number := as_key(key), int) and number in _INTEGERS:
            return self._index.find(number.to_bytes(8, "little", signed=True))
        return -1

    def near(self, key: Key) -> Sequence[Key]:
        """What may have been meant by an unknown key."""
        if self.are_integers:
            return []
        if isinstance(key, int):  # ids come back from a text file as strings
            return [str(key)] if self.find(str(key)) >= 0 else []
        words = self._index.decode(range(min(len(self), _KEYS_SEARCHED_FOR_SPELLINGS)))
        casings = [word for word in words if word.lower() == key.lower()][:3]
        return casings or difflib.get_close_matches(key[:100], words, cutoff=0.75)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.arrays,)


class UnknownKeyError(KeyError):
    """Looks for near spellings only if its message is read, so that a miss stays cheap."""

    def __init__(self, key: object, known: Keys | None = None, tokens: Sequence[Key] = ()) -> None:
        """`tokens` are what the model's tokenizer makes of the key."""
        super().__init__(key)
        self._known, self._tokens = known, tokens

    def __str__(self) -> str:
        if (key := as_key(self.args[0])) is None:
            return f"{self.args[0]!r:.200} is not a key; give a vector as a NumPy array"
        spelling = self._tokens[0] if len(self._tokens) == 1 else key
        if near := self._known and self._known.near(spelling):
            return f"{key!r} is not in the vocabulary; did you mean {' or '.join(map(repr, near))}?"
        hint = f"; the tokenizer splits it into {self._tokens!r:.200}" * (len(self._tokens) > 1)
        return f"{key!r} is not in the vocabulary{hint}"


def _checked(keys: Iterable[object]) -> tuple[Key, ...]:
    checked: list[Key] = []
    for key in keys:
        if (plain := as_key(key)) is None or (checked and type(plain) is not type(checked[0])):
            raise TypeError(f"keys must be all strings or all integers, but one is {key!r}")
        if isinstance(plain, int) and plain not in _INTEGERS:
            raise ValueError(f"the key {plain} does not fit in 64 bits; make the keys strings")
        checked.append(plain)
    return tuple(checked)
