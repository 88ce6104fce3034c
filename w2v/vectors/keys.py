"""What a key may be, and the error for one that is not there."""

import difflib
from collections.abc import Iterable

from w2v._support.arrays import Key, as_key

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
        elif as_key(key) is None:
            return f"{key!r:.200} is not a key; give a vector as a NumPy array"
        elif str(key) in self._known:  # ids come back from a text file as strings
            near = [str(key)]
        hint = f"; did you mean {' or '.join(map(repr, near))}?" if near else ""
        return f"{key!r} is not in the vocabulary{hint}"


def checked_keys(keys: Iterable[Key]) -> tuple[Key, ...]:
    given = tuple(keys)
    if set(map(type, given)) == {str}:
        return given
    checked: list[Key] = []
    for key in given:
        if (plain := as_key(key)) is None or (checked and type(plain) is not type(checked[0])):
            raise TypeError(f"keys must be all strings or all integers, but one is {key!r}")
        if isinstance(plain, int) and not -(2**63) <= plain < 2**63:
            raise ValueError(f"the key {plain} does not fit in 64 bits; make the keys strings")
        checked.append(plain)
    return tuple(checked)
