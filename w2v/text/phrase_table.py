"""Phrases that have been found: joining them in a list of words, and storing them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.pickling import Picklable
from w2v.formats import native
from w2v.formats.native import Contents

Scores: TypeAlias = Mapping[tuple[str, ...], float]  # by a phrase's words, connectors included


class PhraseRules(NamedTuple):
    passes: Sequence[Scores]  # each joins the tokens that those before it left
    connectors: frozenset[str]
    joiner: str
    tokenizer: str | None  # that they were found with; None if the text came as tokens
    segment: bool | None = None


class PhraseTable(Picklable):
    """All of `Phrases` but the finding of them, which needs a corpus, and so cannot serve one."""

    _public_name = "w2v:Phrases"
    _packed: NDArray[np.uint8]  # JSON, as in a file
    _rules: PhraseRules | None = None  # unpacked on first use, so that a million open at once
    _scores: Mapping[str, float] | None = None

    @classmethod
    def from_packed(cls, packed: NDArray[np.uint8]) -> Self:
        self = cls.__new__(cls)
        self._packed = packed
        return self

    @property
    def packed(self) -> NDArray[np.uint8]:
        return self._packed

    @property
    def rules(self) -> PhraseRules:
        if self._rules is None:
            try:
                stored = PhraseRules(**json.loads(self._packed.tobytes()))
                passes = [{tuple(r[:-1]): float(r[-1]) for r in rows} for rows in stored.passes]
            except (LookupError, RecursionError, TypeError, ValueError) as error:
                raise ValueError(f"the stored phrases are damaged ({error})") from error
            self._rules = stored._replace(passes=passes, connectors=frozenset(stored.connectors))
        return self._rules

    @property
    def scores(self) -> Mapping[str, float]:
        """Each phrase, joined, with its score; the best first."""
        if self._scores is None:
            found = [item for scores in self.rules.passes for item in scores.items()]
            best: dict[str, float] = {}
            for words, score in sorted(found, key=lambda item: -item[1]):
                best.setdefault(self.rules.joiner.join(words), score)
            self._scores = MappingProxyType(best)
        return self._scores

    def apply(self, tokens: Iterable[str]) -> list[str]:
        """One sentence's tokens, with the phrases among them joined from the left."""
        if isinstance(tokens, str):
            raise TypeError("`tokens` must be a list of words, not one string; split it first")
        words = list(tokens)
        for phrases in self.rules.passes:
            words = self._joined(words, phrases)
        return words

    def _joined(self, words: list[str], phrases: Scores) -> list[str]:
        _, connectors, joiner, *_ = self.rules
        joined: list[str] = []
        start = 0
        while start < len(words):
            last = start + 1
            while last < len(words) and words[last] in connectors:
                last += 1
            if tuple(candidate := words[start : last + 1]) in phrases:
                joined.append(joiner.join(candidate))
                start = last + 1
            else:
                joined += words[start:last]
                start = last
        return joined

    def save(self, path: PathLike) -> None:
        """Write one file, with no code in it."""
        native.write(path, self._contents())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open what `save` wrote."""
        arrays = native.load(path, "phrases").arrays
        with native.blaming(path):
            phrases = cls.from_packed(arrays["phrases"].copy())
            _ = phrases.scores
        return phrases

    def _contents(self) -> Contents:
        return Contents(Keys.of([]), {"phrases": self._packed}, {"phrases": len(self)})

    def _pickled(self) -> tuple[bytes]:
        return (native.to_bytes(self._contents()),)

    def _unpickle(self, *state: bytes) -> None:
        self._packed = native.from_bytes(*state).arrays["phrases"]

    def __len__(self) -> int:
        return len(self.scores)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PhraseTable) and np.array_equal(self._packed, other.packed)

    def __hash__(self) -> int:
        return len(self._packed)

    def __repr__(self) -> str:
        return f"<Phrases: {len(self):,} found>"


def pack_rules(rules: PhraseRules) -> NDArray[np.uint8]:
    rows = [[[*words, score] for words, score in scores.items()] for scores in rules.passes]
    fields = rules._asdict() | {"passes": rows, "connectors": sorted(rules.connectors)}
    if rules.tokenizer != "unicode":  # no other has the choice
        del fields["segment"]
    return np.frombuffer(json.dumps(fields, separators=(",", ":")).encode(), np.uint8)
