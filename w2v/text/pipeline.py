"""How a line becomes tokens. Models and their vectors keep this, to treat new text alike."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NoReturn, Self, TypeAlias

from w2v._support.arrays import Key
from w2v._support.keys import Keys, UnknownKeyError
from w2v._support.options import TRUE_OR_FALSE, Options, Rule, one_of, option
from w2v.formats.native import Arrays
from w2v.text import linguistic
from w2v.text.phrases import Phrases
from w2v.text.tokenizers import TOKENIZERS, Tokenizer
from w2v.text.unicode import segment

CustomTokenizer: TypeAlias = Callable[[str], Iterable[Key]]


class _UnsavedTokenizer(str):
    """Stands for a callable in stored settings, since files hold no code."""

    def __call__(self, line: str) -> NoReturn:
        raise ValueError("a custom tokenizer is not saved; pass it again as `tokenizer`")


def _is_tokenizer(value: object) -> bool:
    is_name = isinstance(value, str) and (value in TOKENIZERS or linguistic.NAME.fullmatch(value))
    return callable(value) or bool(is_name)


_TOKENIZER = Rule(str, one_of(*TOKENIZERS, *linguistic.KINDS).allowed, _is_tokenizer)
_DELIMITER = Rule(
    str,
    "one character, such as ',', that is neither a quote nor a line end",
    lambda value: isinstance(value, str) and len(value) == 1 and value not in '"\r\n',
)
_PHRASES = Rule(Path, "a Phrases", lambda value: isinstance(value, Phrases))


@dataclass(frozen=True, kw_only=True)
class Pipeline(Options):
    tokenizer: str | CustomTokenizer = option(
        "unicode",
        _TOKENIZER,
        "unicode: the words, numbers and symbols of any language, in lower case. whitespace: "
        "change nothing. clean: lower-case, delete punctuation and digits. words: lower-case, "
        "split at punctuation. stem, lemma, pos: stems, lemmas or tagged words of English; or as "
        "in stem:french and lemma:fr_core_news_sm.",
    )
    segment: bool | None = option(
        None,
        TRUE_OR_FALSE.or_none(),
        "Have the unicode tokenizer split Chinese, Japanese, Thai and the like into words. By "
        "default, if the text has more than a trace of them.",
    )
    delimiter: str | None = option(
        None,
        _DELIMITER.or_none(),
        "Split lines into items at this character, in place of a tokenizer.",
    )
    phrases: Phrases | None = option(
        None, _PHRASES.or_none(), "Join these phrases: a file from `w2v phrases`."
    )

    @classmethod
    def _from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        if keywords.get("delimiter") is not None:
            keywords = {"tokenizer": "whitespace", **keywords}
            if keywords["tokenizer"] != "whitespace":
                raise ValueError("`delimiter` takes the place of `tokenizer`; pass only one")
        elif isinstance(phrases := keywords.get("phrases"), Phrases):
            theirs = phrases._reading
            if keywords.get("tokenizer", theirs.get("tokenizer")) == theirs.get("tokenizer"):
                keywords = {**theirs, **keywords}
        return super()._from_keywords(keywords)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tokenizer != "unicode":
            if self.segment:
                raise ValueError("`segment` needs `tokenizer='unicode'`; leave out one of them")
            object.__setattr__(self, "segment", False)

    @property
    def _in_c(self) -> Tokenizer | None:
        """The tokenizer, if C can apply it."""
        if callable(self.tokenizer) or self.delimiter:
            return None
        return TOKENIZERS.get(self.tokenizer)

    def _split_all(self, lines: Iterable[str]) -> Iterator[Iterable[Key]]:
        if self.delimiter:
            return (_split_items(line, self.delimiter) for line in lines)
        split = self.tokenizer if callable(self.tokenizer) else self._in_c
        if split is None:
            return linguistic.split_all(str(self.tokenizer), lines)
        if self.segment:
            return (" ".join(segment(TOKENIZERS["unicode"](line))).split() for line in lines)
        return (split(line) for line in lines)  # map would take a StopIteration for the end

    def _joined(self, tokens: Iterable[Any]) -> list[Key]:
        return [*(tokens if self.phrases is None else self.phrases.apply(tokens))]

    def _tokenize(self, line: str) -> list[Key]:
        return self._joined(next(self._split_all([line])))

    def _tokens_of(self, word: object) -> list[Key]:
        """What a word that is asked for would have been in the text, as far as we can tell."""
        try:
            return self._tokenize(word) if isinstance(word, str) else []
        except Exception as error:  # a tokenizer is made for lines, and may fail on a word
            if isinstance(error, ImportError) and not self.segment:  # ICU would only split it
                raise
            return []

    def _row_of(self, word: object, keys: Keys) -> int:
        """Its row if it is a key; or else that of the one token that it gives; or else -1."""
        if (row := keys.find(word)) < 0 and len(tokens := self._tokens_of(word)) == 1:
            return keys.find(tokens[0])
        return row

    def _known_row_of(self, word: object, keys: Keys) -> int:
        if (row := self._row_of(word, keys)) < 0:
            raise self._unknown(word, keys)
        return row

    def _unknown(self, word: object, keys: Keys) -> UnknownKeyError:
        return UnknownKeyError(word, keys, self._tokens_of(word))

    def _with(self, tokenizer: str | CustomTokenizer | None) -> Self:
        """Another tokenizer, if one is given. It takes the place of a delimiter too."""
        if tokenizer in (None, self.tokenizer) and not (tokenizer and self.delimiter):
            return self
        return replace(self, tokenizer=tokenizer, segment=tokenizer == "unicode", delimiter=None)

    def _only(self, base: type[Options]) -> dict[str, Any]:
        """The settings that a base class has."""
        return {name: getattr(self, name) for name in base._names()}

    def _stored(self) -> dict[str, Any]:
        """As JSON values. The phrases are only counted here, and are in `_arrays`."""
        tokenizer = "custom" if callable(self.tokenizer) else self.tokenizer
        phrases = None if self.phrases is None else len(self.phrases)
        return vars(self) | {"tokenizer": tokenizer, "phrases": phrases}

    def _arrays(self) -> Arrays:
        return {} if self.phrases is None else {"phrases": self.phrases._packed}

    @classmethod
    def _from_stored(cls, stored: Mapping[str, Any], arrays: Arrays | None = None) -> Self:
        restored = dict(stored)
        if stored["tokenizer"] == "custom":
            restored["tokenizer"] = _UnsavedTokenizer("custom")
        if stored.get("phrases") is not None:
            restored["phrases"] = Phrases._around((arrays or {})["phrases"])
        return cls(**restored)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_stored, (self._stored(), self._arrays())


def _split_items(line: str, delimiter: str) -> list[str]:
    """A row of a CSV file, without its empty cells or the white space around the others.

    >>> _split_items('cream cheese , "nuts, salted",,tea', ",")
    ['cream cheese', 'nuts, salted', 'tea']
    """
    if '"' not in line:
        return [item for cell in line.split(delimiter) if (item := cell.strip())]
    items = []
    for quoted, plain in _cells(delimiter).findall(line):
        if plain.lstrip().startswith('"') and plain.count('"') % 2:
            raise ValueError(
                f"the row {line!r:.80} opens a quote and does not close it; keep each row on one "
                'line, and write a quote inside a quoted item as ""'
            )
        items.append((plain or quoted.replace('""', '"')).strip())
    return list(filter(None, items))


@cache
def _cells(delimiter: str) -> re.Pattern[str]:
    """Quoted, or else plain. Python's csv would drop the quotes from: "Heroes" (live)."""
    end, blanks = re.escape(delimiter), rf"[^\S{re.escape(delimiter)}]*+"
    return re.compile(rf'{blanks}"((?:[^"]|"")*+)"{blanks}(?={end}|\Z)|([^{end}]+)')
