"""`Eliza`."""

import random
import re
import warnings
from collections.abc import Mapping
from pathlib import Path

from w2v._support.options import number, whole_number
from w2v.analysis.vocabulary import checked
from w2v.baselines.eliza.matching import Line, Matcher, OutOfStepsError
from w2v.baselines.eliza.script import VARIABLE, Rule, Script, read_script, variable_of
from w2v.baselines.eliza.speech import FUNCTION_WORDS, readings, turned_around
from w2v.vectors.vectors import Vectors

THERAPIST = Path(__file__).with_name("therapist.txt")
LONGEST_TEXT = 100_000  # characters

_STEPS_PER_RULE = 4 * LONGEST_TEXT  # more than a pattern with no repeats can need
_NEIGHBOURS = 10
_COSINE = number("from -1 to 1", lambda cosine: -1 <= cosine <= 1)
_WHEN_NO_RULE_MATCHES = "Please go on."
_GAP_OF_EMPTY_PHRASE = re.compile(r" +(?=[ .,;:!?]|$)|^ +")


class Eliza:
    """Answers by the first rule whose pattern matches. docs/eliza.md describes the rules.

    `rules` is a file, or a mapping of patterns to lists of replies; by default, a therapist's.
    `seed` fixes the choice among replies. With `vectors`, a keyword of a pattern also matches its
    nearest neighbours, if their cosine is at least `min_cosine`.
    """

    def __init__(
        self,
        rules: Script | None = None,
        *,
        seed: int | None = None,
        vectors: Vectors | None = None,
        min_cosine: float = 0.6,
    ) -> None:
        self._random = random.Random(whole_number(0).or_none().check("seed", seed))
        self._min_cosine = _COSINE.check("min_cosine", min_cosine)
        self._rules = read_script(THERAPIST if rules is None else rules)
        self._keyword_of: dict[str, str] = {}
        if vectors is not None:
            self._learn_from(checked(vectors))

    def respond(self, text: str) -> str:
        if not isinstance(text, str):
            raise TypeError(f"`text` must be a string, not {text!r:.60}")
        if len(text) > LONGEST_TEXT:
            raise ValueError(
                f"ELIZA reads up to {LONGEST_TEXT:,} characters at a time, and this text has "
                f"{len(text):,}; give it in parts"
            )
        lines = [(words, self._line_of(words)) for words in readings(text)]
        for rule in self._rules:
            matcher = Matcher(rule.pattern, _STEPS_PER_RULE)
            try:
                for words, line in lines:
                    if (found := matcher.match(line)) is not None:
                        return self._reply(rule, {name: words[at] for name, at in found.items()})
            except OutOfStepsError:
                message = "is passed over: its repeated variables fit this text in too many ways"
                warnings.warn(f"{rule.name} {message}", stacklevel=2)
        return _WHEN_NO_RULE_MATCHES

    def _line_of(self, words: list[str]) -> Line:
        plain = list(map(str.casefold, words))
        return Line(plain, [self._keyword_of.get(word, word) for word in plain])

    def _reply(self, rule: Rule, phrases: Mapping[str, list[str]]) -> str:
        def phrase(found: re.Match[str]) -> str:
            return " ".join(turned_around(phrases[variable_of(found)]))

        if whole := [text for text in rule.replies if all(map(phrase, VARIABLE.finditer(text)))]:
            return VARIABLE.sub(phrase, self._random.choice(whole))
        return _GAP_OF_EMPTY_PHRASE.sub("", VARIABLE.sub(phrase, self._random.choice(rule.replies)))

    def _learn_from(self, vectors: Vectors) -> None:
        """Give each neighbour of a keyword the nearest one.

        Pronouns and the like are near each other, and so are opposites. So the first take no part,
        and a word that some pattern names stands only for itself.
        """
        if vectors._pipeline and str(vectors._pipeline.tokenizer).startswith(("stem", "pos")):
            raise ValueError(
                "these vectors are of stems or tagged words; choose ones of plain words"
            )
        named = {item.text for rule in self._rules for item in rule.pattern if not item.is_variable}
        if not (keywords := [word for word in named - FUNCTION_WORDS if word in vectors]):
            raise ValueError("the vectors have no keyword of the rules; check their language")
        rows, cosines = vectors.neighbours(keywords, top=_NEIGHBOURS)
        near = sorted(
            (cosine, str(key).casefold(), keyword)
            for keyword, found, scores in zip(keywords, rows, cosines, strict=True)
            for key, cosine in zip(vectors._keys.at(found.tolist()), scores.tolist(), strict=True)
        )
        fixed = named | FUNCTION_WORDS
        self._keyword_of = {
            word: keyword
            for cosine, word, keyword in near
            if cosine >= self._min_cosine and word not in fixed
        }
