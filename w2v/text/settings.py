"""The settings that decide what a corpus holds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn, Self, TypeAlias

from w2v._support.arrays import Key
from w2v._support.decoding import ENCODING
from w2v._support.options import Options, Rule, one_of, option, whole_number
from w2v.text.tokenizers import TOKENIZERS

CustomTokenizer: TypeAlias = Callable[[str], Iterable[Key]]


def _is_error_handler(name: object) -> bool:
    try:
        b"\xff".decode("ascii", name if isinstance(name, str) else "")
    except (LookupError, TypeError, ValueError) as error:  # TypeError: one for encoding only
        return isinstance(error, UnicodeDecodeError)
    return True


class _UnsavedTokenizer(str):
    """Stands for a callable in stored settings, since files hold no code."""

    def __call__(self, line: str) -> NoReturn:
        raise ValueError("a custom tokenizer is not saved; pass it again as `tokenizer`")


_BUILT_IN = one_of(*TOKENIZERS)


@dataclass(frozen=True, kw_only=True)
class ReadingSettings(Options):
    tokenizer: str | CustomTokenizer = option(
        "clean",
        _BUILT_IN._replace(accepts=lambda value: callable(value) or _BUILT_IN.accepts(value)),
        "clean: lower-case, delete punctuation and digits. words: lower-case, split at "
        "punctuation, keep digits. whitespace: change nothing.",
    )
    min_count: int = option(5, whole_number(1), "Keep words seen at least this often.")
    max_vocabulary: int | None = option(
        None, whole_number(1).or_none(), "Keep at most this many of the commonest words."
    )
    encoding: str = option("utf-8-sig", ENCODING, "The encoding of the files.")
    errors: str = option(
        "strict",
        Rule(str, "an error handler, such as 'strict' or 'replace'", _is_error_handler),
        "What to do with undecodable bytes: strict, replace, ignore, ...",
    )
    threads: int | None = option(
        None, whole_number(1, 1024).or_none(), "By default, the cores that this process may use."
    )

    def _stored(self) -> dict[str, Any]:
        """As JSON values."""
        return vars(self) | ({"tokenizer": "custom"} if callable(self.tokenizer) else {})

    @classmethod
    def _from_stored(cls, stored: dict[str, Any]) -> Self:
        if stored["tokenizer"] == "custom":
            stored = stored | {"tokenizer": _UnsavedTokenizer("custom")}
        return cls(**stored)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_stored, (self._stored(),)
