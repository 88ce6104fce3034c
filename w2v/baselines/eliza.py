"""ELIZA (Weizenbaum 1966), with patterns as in Norvig's "Paradigms of AI Programming".

A line of a file of rules is a pattern, one of its replies (after "-"), or a comment (after "#").

To match a pattern, a table first tells where each item could start if no variable were repeated.
The search follows it, and so backtracks only when a repeat fails. Repeats make the problem
NP-complete, which is why the search also has a limit.
"""

import os
import random
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from w2v._support.arrays import Mask
from w2v._support.files import PathLike
from w2v._support.messages import warn
from w2v._support.options import SEED, number
from w2v.analysis.words import checked
from w2v.formats.tables import read_lines
from w2v.vectors.vectors import Vectors

Replies: TypeAlias = Iterable[str]
Script: TypeAlias = PathLike | Mapping[str, Replies] | Iterable[tuple[str, Replies]]

THERAPIST = Path(__file__).with_name("therapist.txt")

_LETTERS = r"""[^-\s.,;:!?"'`()\[\]{}<>*/\\|=~^]+"""
_JOINER = r"['-]|(?<=\d)[.,:/](?=\d)|(?<=\b\w)\.(?=\w\b)"  # as in don't, 1,200.50 and U.S.
_WORD = re.compile(rf"(?:(?<!\S)-(?=\d))?{_LETTERS}(?:(?:{_JOINER}){_LETTERS})*")
_SENTENCE_END = re.compile(
    r"""(?<!\b[MD]r)(?<!\bMs)(?<!\bMrs)(?<!\.\w)[.!?;]["')]?\s|[\r\n]""", re.IGNORECASE
)
_MOST_SENTENCES = 100  # that are tried one by one
_RARE_SIGN = re.compile(r"[^\w\x00-\x7f]")

_IN_FULL = {"m": "am", "re": "are", "ve": "have", "ll": "will"}
_CONTRACTION = re.compile(rf"\b(i|you|we|they)'({'|'.join(_IN_FULL)})\b", re.IGNORECASE)

_OPPOSITES = {"my": "your", "mine": "yours", "myself": "yourself", "i'd": "you'd"}
_TURNED = {
    **_OPPOSITES,
    **{second: first for first, second in _OPPOSITES.items()},
    **{"i": "you", "me": "you", "you'd": "I'd"},
}
_VERBS_OF_I = {"am": "are", "was": "were", "wasn't": "weren't"}
_VERBS_OF_YOU = {"are": "am", "were": "was", "weren't": "wasn't", "aren't": "am not"}

_VARIABLE = re.compile(r"\?(\*?)([^\W\d]\w*)")
_ITEM = re.compile(rf"{_VARIABLE.pattern}|(\??\*|\?\d)|({_WORD.pattern})")
_BULLETS = "-", "\N{EN DASH}", "\N{BULLET}"

_LONGEST_TEXT, _LONGEST_PATTERN = 100_000, 200  # characters, and items
_STEPS_PER_RULE = 4 * _LONGEST_TEXT  # more than a pattern with no repeats can need
_NEIGHBOURS = 10
_COSINE = number("from -1 to 1", lambda cosine: -1 <= cosine <= 1)
_WHEN_NO_RULE_MATCHES = "Please go on."
_GAP_OF_EMPTY_PHRASE = re.compile(r" +(?=[ .,;:!?]|$)|^ +")
_WORDS_PER_STEP = 64  # that can be copied or compared in the time of one


def _set_of(words: str) -> frozenset[str]:
    """Also without apostrophes, as people type them and as vectors may have them."""
    return frozenset(words.split() + words.replace("'", "").split())


_AUXILIARIES = _set_of(
    "am is are was were have has had do does did can could will would shall should may might must "
    "aren't weren't haven't don't didn't can't cannot couldn't won't wouldn't"
)
_CONJUNCTIONS = _set_of("and but or that if so because when why how what where")
_BEFORE_A_CLAUSE = _CONJUNCTIONS | _set_of("think know hope wish feel")
_HAVING = _set_of("have has had")
_ADVERBS = _set_of("really just never always still also only often")
_AFTER_AN_OBJECT = _set_of("to and or")

_FUNCTION_WORDS = _set_of(
    "you he she it we they him her us them who a an the this not no yes always never "
    "to of in on at for with about i'm i've you're you've you'll you'd they're they'll"
).union(_TURNED, _AUXILIARIES, _CONJUNCTIONS)


def _tidied(text: str) -> str:
    """With plain punctuation and accents, and with contractions such as "I'm" written out."""
    plain = _RARE_SIGN.sub(_in_plain, unicodedata.normalize("NFC", text))
    return _CONTRACTION.sub(lambda found: f"{found[1]} {_IN_FULL[found[2].casefold()]}", plain)


def _in_plain(found: re.Match[str]) -> str:
    if (sign := found[0]) == "\N{RIGHT SINGLE QUOTATION MARK}":
        return "'"
    kind = unicodedata.category(sign)
    return '"' if kind[0] == "P" else f" {sign} " if kind == "So" else sign


def _readings(text: str) -> list[list[str]]:
    """The words of each sentence, and if there are several, of them all as one."""
    sentences = list(filter(None, map(_WORD.findall, _SENTENCE_END.split(_tidied(text)))))
    whole = [word for sentence in sentences for word in sentence]
    return [*sentences[:_MOST_SENTENCES], whole] if len(sentences) > 1 else [whole]


def _turned_around(words: Sequence[str]) -> Iterator[str]:
    """
    >>> " ".join(_turned_around("you are sure that I was told about you".split()))
    'I am sure that you were told about me'
    """
    plain = ["", *(word for word in map(str.casefold, words) if word not in _ADVERBS), ""]
    neighbours = zip(plain, plain[2:], strict=False)
    for word in words:
        own = word.casefold()
        before, after = ("", "") if own in _ADVERBS else next(neighbours)
        if own == "you":
            yield "I" if _is_subject(before, after) else "me"
        elif own in _VERBS_OF_I and (own == "am" or "i" in (before, after)):
            yield word if before.isdigit() else _VERBS_OF_I[own]
        elif own in _VERBS_OF_YOU and "you" in (before, after):
            yield _VERBS_OF_YOU[own]
        else:
            yield _TURNED.get(own, word)


def _is_subject(before: str, after: str) -> bool:
    starts_clause = not before or before in _BEFORE_A_CLAUSE or before in _AUXILIARIES - _HAVING
    has_verb = bool(after) and after not in _AFTER_AN_OBJECT
    return before in _VERBS_OF_YOU or after in _AUXILIARIES or (starts_clause and has_verb)


class PatternItem(NamedTuple):
    text: str  # a word, or a variable's name with its "?"
    is_segment: bool = False

    @property
    def is_variable(self) -> bool:
        return self.text.startswith("?")


class ReplyRule(NamedTuple):
    name: str  # for messages
    pattern: tuple[PatternItem, ...]
    replies: tuple[str, ...]


def _variable_of(found: re.Match[str]) -> str:
    return f"?{found[2].casefold()}"


def _read_script(script: Script) -> list[ReplyRule]:
    if isinstance(script, str | os.PathLike):
        rules = [_checked(*rule) for rule in _in_file(script)]
    else:
        pairs = script.items() if isinstance(script, Mapping) else script
        rules = [_checked("", *_typed(pair)) for pair in pairs]
    if not rules:
        raise ValueError(f"there are no rules in {script!s:.200}; write a pattern and its replies")
    return rules


def _in_file(path: PathLike) -> list[tuple[str, str, list[str]]]:
    """Each rule's place, pattern and replies."""
    rules: list[tuple[str, str, list[str]]] = []
    for line_number, line in enumerate(read_lines(path), 1):
        place, text = f"{path}, line {line_number}: ", " ".join(line.split())
        if text.startswith(_BULLETS):
            if not rules:
                raise ValueError(f"{place}this reply has no pattern; write one above it")
            rules[-1][2].append(text[1:].strip())
        elif text and not text.startswith("#"):
            rules.append((place, text, []))
    return rules


def _typed(pair: object) -> tuple[str, list[str]]:
    match pair:
        case str(pattern), str(reply):
            return pattern, [reply]
        case str(pattern), [*replies] if all(isinstance(reply, str) for reply in replies):
            return pattern, list(map(str, replies))
    raise TypeError(f"a rule is a pattern and a list of replies, all strings, not {pair!r:.200}")


def _checked(place: str, pattern: str, replies: list[str]) -> ReplyRule:
    name = f"{place}the rule {pattern!r:.200}"
    items = []
    for found in _ITEM.finditer(_tidied(pattern)):
        if found[3]:
            raise ValueError(
                f"{name} has {found[3]}, which is no variable; write ?x, or ?*x for a phrase"
            )
        text = _variable_of(found) if found[2] else found[4].casefold()
        items.append(PatternItem(text, is_segment=bool(found[1])))
    if not 0 < len(items) <= _LONGEST_PATTERN:
        raise ValueError(f"{name} must have from 1 to {_LONGEST_PATTERN} words and variables")
    if not (replies and all(map(str.strip, replies))):
        hint = ": start the line of each reply with -, and of a title with #" if place else ""
        raise ValueError(f"{name} lacks a reply{hint}")

    for item in items:
        if item.is_segment and PatternItem(item.text) in items:
            raise ValueError(f"{name} has {item.text} both as a word and as a phrase; rename one")
    known = {item.text for item in items}
    for reply in replies:
        for found in _VARIABLE.finditer(reply):
            if _variable_of(found) not in known:
                raise ValueError(
                    f"{name} has no variable {found[0]}, which its reply {reply!r:.200} uses; "
                    "add it to the pattern, or take it out of the reply"
                )
    return ReplyRule(name, tuple(items), tuple(replies))


class Eliza:
    """Answers by the first rule whose pattern matches. docs/baselines.md describes the rules.

    `rules` is a file, or a mapping of patterns to lists of replies; by default, a therapist's.
    `seed` fixes the choice among replies. With `vectors`, a keyword of a pattern also matches its
    nearest neighbours, if their cosine is at least `min_cosine`.

    >>> Eliza({"?*a I want ?*b": ["Why do you want ?b?"]}).respond("I want my tea.")
    'Why do you want your tea?'
    """

    def __init__(
        self,
        rules: Script | None = None,
        *,
        seed: int | None = None,
        vectors: Vectors | None = None,
        min_cosine: float = 0.6,
    ) -> None:
        self._random = random.Random(SEED.or_none().check("seed", seed))
        self._min_cosine = _COSINE.check("min_cosine", min_cosine)
        self._rules = _read_script(THERAPIST if rules is None else rules)
        self._keyword_of: dict[str, str] = {}
        if vectors is not None:
            self._learn_from(vectors)

    def respond(self, text: str) -> str:
        """The answer to one line."""
        if not isinstance(text, str):
            raise TypeError(f"`text` must be a string, not {text!r:.60}")
        if len(text) > _LONGEST_TEXT:
            raise ValueError(
                f"ELIZA reads up to {_LONGEST_TEXT:,} characters at a time, and this text has "
                f"{len(text):,}; give it in parts"
            )
        lines = [(words, self._utterance(words)) for words in _readings(text)]
        for rule in self._rules:
            matcher = Matcher(rule.pattern, _STEPS_PER_RULE)
            try:
                for words, line in lines:
                    if (found := matcher.match(line)) is not None:
                        return self._reply(rule, {name: words[at] for name, at in found.items()})
            except OutOfStepsError:
                message = "is passed over: its repeated variables fit this text in too many ways"
                warn(f"{rule.name} {message}")
        return _WHEN_NO_RULE_MATCHES

    def _utterance(self, words: list[str]) -> "Utterance":
        plain = list(map(str.casefold, words))
        return Utterance(plain, [self._keyword_of.get(word, word) for word in plain])

    def _reply(self, rule: ReplyRule, phrases: Mapping[str, list[str]]) -> str:
        def phrase(found: re.Match[str]) -> str:
            return " ".join(_turned_around(phrases[_variable_of(found)]))

        if whole := [text for text in rule.replies if all(map(phrase, _VARIABLE.finditer(text)))]:
            return _VARIABLE.sub(phrase, self._random.choice(whole))
        reply = _VARIABLE.sub(phrase, self._random.choice(rule.replies))
        return _GAP_OF_EMPTY_PHRASE.sub("", reply)

    def _learn_from(self, vectors: Vectors) -> None:
        """Give each neighbour of a keyword the nearest one.

        Pronouns and the like are near each other, and so are opposites. So the first take no part,
        and a word that some pattern names stands only for itself.
        """
        table = checked(vectors)
        if str(table.tokenizing().tokenizer).startswith(("stem", "pos")):
            raise ValueError(
                "these vectors are of stems or tagged words; choose ones of plain words"
            )
        named = {item.text for rule in self._rules for item in rule.pattern if not item.is_variable}
        if not (keywords := [word for word in named - _FUNCTION_WORDS if word in vectors]):
            raise ValueError("the vectors have no keyword of the rules; check their language")
        rows, cosines = vectors.neighbours(keywords, top=_NEIGHBOURS)
        near = sorted(
            (cosine, str(key).casefold(), keyword)
            for keyword, found, scores in zip(keywords, rows, cosines, strict=True)
            for key, cosine in zip(table.keys.at(found.tolist()), scores.tolist(), strict=True)
        )
        fixed = named | _FUNCTION_WORDS
        self._keyword_of = {
            word: keyword
            for cosine, word, keyword in near
            if cosine >= self._min_cosine and word not in fixed
        }


class OutOfStepsError(Exception):
    pass


class Utterance:
    """Words in lower case. Some also stand for a keyword, which `keywords` has in their place."""

    def __init__(self, words: Sequence[str], keywords: Sequence[str]) -> None:
        self._words, self.keywords = words, np.array(keywords, object)
        self.holds = frozenset(keywords)

    @cached_property
    def text(self) -> str:
        """One character for each word, so that phrases are compared and found as strings."""
        codes: dict[str, int] = {}
        return "".join([chr(codes.setdefault(word, len(codes))) for word in self._words])


class Matcher:
    """One pattern, with a number of steps to spend on all the lines that it is given."""

    def __init__(self, pattern: Sequence[PatternItem], steps: int) -> None:
        self._pattern, self._steps = pattern, steps
        self._last_use = {item.text: place for place, item in enumerate(pattern)}
        self._keywords = {item.text for item in pattern if not item.is_variable}

    def match(self, line: Utterance) -> dict[str, slice] | None:
        """The words of each variable. An earlier segment takes as few as it can."""
        if not self._keywords <= line.holds:
            return None
        self._text, self._fits = line.text, self._where_items_fit(line)
        self._searched_from: dict[tuple[object, ...], int] = {}
        return self._search(0, 0, {}) if self._fits[0, 0] else None

    def _where_items_fit(self, line: Utterance) -> Mask:
        """(items + 1, words + 1): could the items from this one match the words from that one?"""
        fits = np.zeros((len(self._pattern) + 1, len(line.keywords) + 1), bool)
        fits[-1, -1] = True
        for item, here, after in zip(self._pattern[::-1], fits[-2::-1], fits[::-1], strict=False):
            if item.is_segment:
                here[::-1] = np.logical_or.accumulate(after[::-1])
            else:
                here[:-1] = after[1:] & (item.is_variable or line.keywords == item.text)
        return fits

    def _search(self, place: int, start: int, bound: dict[str, str]) -> dict[str, slice] | None:
        """`bound` has the text of the variables that are still to be repeated."""
        if place == len(self._pattern):
            return {}
        item = self._pattern[place]
        is_repeated = item.is_variable and self._last_use[item.text] > place
        others = {name: text for name, text in bound.items() if name != item.text}
        for end in self._ends(place, start, bound, is_repeated):
            self._spend(0)
            if not self._fits[place + 1, end]:
                continue
            if is_repeated:
                self._spend(end - start)
            later = others | {item.text: self._text[start:end]} if is_repeated else others
            if (found := self._search(place + 1, end, later)) is not None:
                return found | {item.text: slice(start, end)}
        return None

    def _ends(
        self, place: int, start: int, bound: dict[str, str], is_repeated: bool
    ) -> Iterator[int]:
        item = self._pattern[place]
        if item.text in bound:
            if self._text.startswith(bound[item.text], start):
                yield start + len(bound[item.text])
            return
        if not item.is_segment:
            yield start + 1
            return

        stop = len(self._text) + 1
        if not is_repeated:  # its text does not matter, so an end that has failed would fail again
            state = place, *bound.values()
            stop = self._searched_from.get(state, stop)
            self._searched_from[state] = min(start, stop)
        following = self._pattern[place + 1 : place + 2]
        wanted = bound.get(following[0].text, "") if following else ""
        while 0 <= (end := self._text.find(wanted, start)) < stop:
            yield end
            start = end + 1
        self._spend((len(self._text) - start) // _WORDS_PER_STEP)  # scanning is quicker still

    def _spend(self, words: int) -> None:
        self._steps -= 1 + max(words, 0) // _WORDS_PER_STEP
        if self._steps < 0:
            raise OutOfStepsError
