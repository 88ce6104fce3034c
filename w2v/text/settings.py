"""The settings of reading: how a line becomes tokens, and which words a corpus keeps."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NoReturn, Self, TypeAlias

from w2v._support.arrays import Key
from w2v._support.keys import Keys, UnknownKeyError
from w2v._support.messages import setting
from w2v._support.options import COUNT, TRUE_OR_FALSE, Options, Rule, one_of, option, whole_number
from w2v._support.streams import ENCODING
from w2v.formats.native import Arrays
from w2v.text.phrase_table import PhraseTable
from w2v.text.tokenizers import LINGUISTIC, TOKENIZERS, Tokenizer, split_items, split_linguistically
from w2v.text.unicode import segment

CustomTokenizer: TypeAlias = Callable[[str], Iterable[Key]]


class _UnsavedTokenizer(str):
    """Stands for a callable in stored settings, since files hold no code."""

    def __call__(self, line: str) -> NoReturn:
        raise ValueError(
            f"a custom tokenizer is not saved; pass it again as {setting('tokenizer')}"
        )


class _OptionalColumn(str):
    """A column that is read from the tables that have it. Other sources are read as without it."""


class _ColumnOfIds(str):
    """One of a log's columns. Its source is known to be a table, and may hold no text at all."""


def _is_tokenizer(value: object) -> bool:
    is_name = isinstance(value, str) and (value in TOKENIZERS or LINGUISTIC.fullmatch(value))
    return callable(value) or bool(is_name)


def _is_error_handler(name: object) -> bool:
    try:
        b"\xff".decode("ascii", name if isinstance(name, str) else "")
    except (LookupError, TypeError, ValueError) as error:  # TypeError: one for encoding only
        return isinstance(error, UnicodeDecodeError)
    return True


_TOKENIZER = one_of(*TOKENIZERS, "stem", "lemma", "pos")._replace(accepts=_is_tokenizer)
_DELIMITER = Rule(
    str,
    "one character, such as ',', that is neither a quote nor a line end",
    lambda value: isinstance(value, str) and len(value) == 1 and value not in '"\r\n',
)
_COLUMN = Rule(
    str,
    "the name of one column, or False to read every line as plain text",
    lambda value: isinstance(value, str | int) and value is not True,
)
_PHRASES = Rule(Path, "a Phrases", lambda value: isinstance(value, PhraseTable))


@dataclass(frozen=True, kw_only=True)
class Tokenization(Options):
    """How a line becomes tokens. Models and their vectors keep this, to treat new text alike."""

    tokenizer: str | CustomTokenizer = option(
        "unicode",
        _TOKENIZER,
        "unicode: the words, numbers and symbols of any language, in lower case. whitespace: "
        "change nothing. clean: lower-case, delete punctuation and digits. words: lower-case, "
        "split at punctuation. stem, lemma, pos: stems, lemmas or tagged words of English; or as "
        "in stem:french and lemma:fr_core_news_sm.",
        may_change="in updates",
    )
    segment: bool | None = option(
        None,
        TRUE_OR_FALSE.or_none(),
        "Have the unicode tokenizer split Chinese, Japanese, Thai and the like into words. By "
        "default, if the text has more than a trace of them.",
        may_change="in updates",
    )
    delimiter: str | None = option(
        None,
        _DELIMITER.or_none(),
        "Split lines into items at this character, in place of a tokenizer.",
        may_change="in updates",
    )
    phrases: PhraseTable | None = option(None, _PHRASES.or_none(), "Phrases to join in the text.")

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        if keywords.get("delimiter") is not None:
            keywords = {"tokenizer": "whitespace", **keywords}
            if keywords["tokenizer"] != "whitespace":
                raise ValueError(
                    f"{setting('delimiter')} takes the place of {setting('tokenizer')}; "
                    "pass only one"
                )
        elif isinstance(phrases := keywords.get("phrases"), PhraseTable):
            *_, theirs, segment = phrases.rules
            if theirs not in (None, "custom") and keywords.get("tokenizer", theirs) == theirs:
                keywords = {"tokenizer": theirs, "segment": segment, **keywords}
        return super().from_keywords(keywords)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tokenizer != "unicode":
            if self.segment:
                raise ValueError(
                    f"{setting('segment')} needs {setting('tokenizer', 'unicode')}; "
                    "leave out one of them"
                )
            object.__setattr__(self, "segment", False)

    @property
    def in_c(self) -> Tokenizer | None:
        """The tokenizer, if C can apply it."""
        if callable(self.tokenizer) or self.delimiter:
            return None
        return TOKENIZERS.get(self.tokenizer)

    def split_all(self, lines: Iterable[str]) -> Iterator[Iterable[Key]]:
        if self.delimiter:
            return (split_items(line, self.delimiter) for line in lines)
        split = self.tokenizer if callable(self.tokenizer) else self.in_c
        if split is None:
            return split_linguistically(str(self.tokenizer), lines)
        if self.segment:
            return (" ".join(segment(TOKENIZERS["unicode"](line))).split() for line in lines)
        return (split(line) for line in lines)  # map would take a StopIteration for the end

    def joined(self, tokens: Iterable[Any]) -> list[Key]:
        return [*(tokens if self.phrases is None else self.phrases.apply(tokens))]

    def tokenize(self, line: str) -> list[Key]:
        return self.joined(next(self.split_all([line])))

    def tokens_of(self, word: object) -> list[Key]:
        """What a word that is asked for would have been in the text, as far as we can tell."""
        try:
            return self.tokenize(word) if isinstance(word, str) else []
        except Exception as error:  # a tokenizer is made for lines, and may fail on a word
            if isinstance(error, ImportError) and not self.segment:  # ICU would only split it
                raise
            return []

    def row_of(self, word: object, keys: Keys) -> int:
        """Its row if it is a key; or else that of the one token that it gives; or else -1."""
        if (row := keys.find(word)) < 0 and len(tokens := self.tokens_of(word)) == 1:
            return keys.find(tokens[0])
        return row

    def known_row_of(self, word: object, keys: Keys) -> int:
        if (row := self.row_of(word, keys)) < 0:
            raise UnknownKeyError(word, keys, self.tokens_of(word))
        return row

    def with_tokenizer(self, tokenizer: str | CustomTokenizer | None) -> Self:
        """Another tokenizer, if one is given. It takes the place of a delimiter too."""
        if tokenizer in (None, self.tokenizer) and not (tokenizer and self.delimiter):
            return self
        return replace(self, tokenizer=tokenizer, segment=tokenizer == "unicode", delimiter=None)

    def stored(self) -> dict[str, Any]:
        """As JSON values. The phrases are only counted here, and are in `arrays`."""
        tokenizer = "custom" if callable(self.tokenizer) else self.tokenizer
        phrases = None if self.phrases is None else len(self.phrases)
        return vars(self) | {"tokenizer": tokenizer, "phrases": phrases}

    def arrays(self) -> Arrays:
        return {} if self.phrases is None else {"phrases": self.phrases.packed}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any], arrays: Arrays | None = None) -> Self:
        restored = dict(stored)
        if stored["tokenizer"] == "custom":
            restored["tokenizer"] = _UnsavedTokenizer("custom")
        if stored.get("phrases") is not None:
            restored["phrases"] = PhraseTable.from_packed((arrays or {})["phrases"])
        return cls(**restored)


@dataclass(frozen=True, kw_only=True)
class ReadingSettings(Tokenization):
    column: str | int | Literal[False] | None = option(
        None,
        _COLUMN.or_none(),
        "The column of a table that holds the text. By default, the one that clearly does.",
        may_change="always",
    )
    min_count: int = option(5, COUNT, "Keep words seen at least this often.", "in updates")
    max_vocabulary: int | None = option(
        None, COUNT.or_none(), "Keep at most this many of the commonest words.", "in updates"
    )
    counting_memory: int = option(
        2000, COUNT, "Megabytes for counting words; past that, the rarest are pruned.", "always"
    )
    encoding: str = option("utf-8-sig", ENCODING, "The encoding of the files.", "always")
    errors: str = option(
        "strict",
        Rule(str, "an error handler, such as 'strict' or 'replace'", _is_error_handler),
        "What to do with undecodable bytes: strict, replace, ignore, ...",
        may_change="always",
    )
    threads: int | None = option(
        None,
        whole_number(1, 1024).or_none(),
        "How many threads work. By default, the cores that this process may use.",
        may_change="always",
    )

    @property
    def column_name(self) -> str | None:
        return None if self.column is None or self.column is False else str(self.column)

    @property
    def needs_column(self) -> bool:
        return self.column_name is not None and not isinstance(self.column, _OptionalColumn)

    @property
    def reads_ids(self) -> bool:
        return isinstance(self.column, _ColumnOfIds)

    def with_column_of_ids(self, name: str) -> Self:
        return replace(self, column=_ColumnOfIds(name))

    def with_optional_column(self, chosen: str | None = None) -> Self:
        """For more text of any kind, after a table. `chosen` serves if no column was given."""
        name = chosen if self.column is None else self.column_name
        return self if name is None else replace(self, column=_OptionalColumn(name))

    @property
    def decoding_advice(self) -> str:
        return (
            f"pass the file's encoding, such as {setting('encoding', 'cp1252')} or "
            f"{setting('encoding', 'utf-16')}, or {setting('errors', 'replace')} to read past such "
            "bytes"
        )
