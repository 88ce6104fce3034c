"""Pickles that hold a public name and the bytes of a file, and so outlive any layout of classes.

Every such pickle names `restore`, so it must keep its name and its module.
"""

import inspect
import pkgutil
from typing import Any, ClassVar, Self


class Picklable:
    """A subclass gives its state as plain data. Attributes that users add are kept beside that."""

    _public_name: ClassVar[str]  # as pkgutil.resolve_name takes it

    def _pickled(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def _unpickle(self, *state: Any) -> None:
        raise NotImplementedError

    def __copy__(self) -> Self:
        """Not by way of a file's bytes, which hold no custom tokenizer."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self))
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        kind = type(self)
        ours = [base for base in kind.mro() if base.__module__.startswith("w2v.")]
        declared = {name for base in ours for name in inspect.get_annotations(base)}
        added = {name: value for name, value in vars(self).items() if name not in declared}
        name = self._public_name if kind in ours else kind
        return restore, (name, *self._pickled()), added or None


def restore(name: str | type[Picklable], *state: Any) -> Picklable:
    """`name` is a public one of ours, or a user's own subclass."""
    kind = pkgutil.resolve_name(name) if isinstance(name, str) else name
    restored: Picklable = object.__new__(kind)
    restored._unpickle(*state)  # noqa: SLF001
    return restored
