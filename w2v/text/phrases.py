"""Words that belong together, such as new_york (Mikolov et al. 2013)."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v.formats import native

if TYPE_CHECKING:
    from w2v.text.corpus import Corpus
    from w2v.text.sources import Sentences

Scores: TypeAlias = Mapping[tuple[str, ...], float]  # by a phrase's words, connectors included


class Rules(NamedTuple):
    passes: Sequence[Scores]  # each joins the tokens that those before it left
    connectors: frozenset[str]
    joiner: str
    tokenizer: str | None  # that they were found with; None if the text came as tokens
    segment: bool | None = None


class Phrases:
    """The pairs of words that meet far more often than chance would have it."""

    def __init__(
        self,
        sentences: "Sentences | Corpus",
        threshold: float | None = None,
        passes: int = 1,
        **settings: Any,
    ) -> None:
        """Find the pairs that score above `threshold`. Each further pass finds longer phrases.

        The settings are `scoring`, `connectors`, `joiner`, `min_count`, and those that a `Corpus`
        reads text by.
        """
        from w2v.text.collocations import find_phrases  # which reads text, and so imports us

        self._rules = find_phrases(sentences, settings | {"threshold": threshold, "passes": passes})

    @cached_property
    def scores(self) -> Mapping[str, float]:
        """Each phrase, joined, with its score; the best first."""
        found = [item for scores in self._rules.passes for item in scores.items()]
        best: dict[str, float] = {}
        for words, score in sorted(found, key=lambda item: -item[1]):
            best.setdefault(self._rules.joiner.join(words), score)
        return MappingProxyType(best)

    def apply(self, tokens: Iterable[str]) -> list[str]:
        """One sentence's tokens, with the phrases among them joined from the left."""
        if isinstance(tokens, str):
            raise TypeError("`tokens` must be a list of words, not one string; split it first")
        words = list(tokens)
        for phrases in self._rules.passes:
            words = self._joined(words, phrases)
        return words

    def _joined(self, words: list[str], phrases: Scores) -> list[str]:
        joined: list[str] = []
        start = 0
        while start < len(words):
            last = start + 1
            while last < len(words) and words[last] in self._rules.connectors:
                last += 1
            if tuple(candidate := words[start : last + 1]) in phrases:
                joined.append(self._rules.joiner.join(candidate))
                start = last + 1
            else:
                joined += words[start:last]
                start = last
        return joined

    def save(self, path: PathLike) -> None:
        contents = native.Contents(Keys.of([]), {"phrases": self._packed}, {"phrases": len(self)})
        native.write(path, contents)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        arrays = native.read(path, "phrases").arrays
        with native.blaming(path):
            phrases = cls._around(arrays["phrases"].copy())
            _ = phrases.scores
        return phrases

    @classmethod
    def _around(cls, packed: NDArray[np.uint8]) -> Self:
        """Unpacked on first use, so that vectors with a million phrases still open at once."""
        phrases = object.__new__(cls)
        phrases._packed = packed
        return phrases

    @cached_property
    def _packed(self) -> NDArray[np.uint8]:
        passes, connectors, *_ = self._rules
        rows = [[[*words, score] for words, score in scores.items()] for scores in passes]
        fields = self._rules._asdict() | {"passes": rows, "connectors": sorted(connectors)}
        if self._rules.tokenizer != "unicode":  # no other has the choice
            del fields["segment"]
        return np.frombuffer(json.dumps(fields, separators=(",", ":")).encode(), np.uint8)

    @cached_property
    def _rules(self) -> Rules:
        try:
            stored = Rules(**json.loads(self._packed.tobytes()))
            passes = [{tuple(row[:-1]): float(row[-1]) for row in found} for found in stored.passes]
        except (LookupError, RecursionError, TypeError, ValueError) as error:
            raise ValueError(f"the stored phrases are damaged ({error})") from error
        return stored._replace(passes=passes, connectors=frozenset(stored.connectors))

    @property
    def _reading(self) -> dict[str, Any]:
        """The defaults for text that they are to be joined in."""
        *_, tokenizer, segment = self._rules
        return {} if tokenizer in (None, "custom") else {"tokenizer": tokenizer, "segment": segment}

    def __len__(self) -> int:
        return len(self.scores)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Phrases) and np.array_equal(self._packed, other._packed)

    def __hash__(self) -> int:
        return len(self._packed)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._around, (self._packed,)

    def __repr__(self) -> str:
        return f"<Phrases: {len(self):,} found>"
