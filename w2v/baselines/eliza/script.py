"""ELIZA's rules, from a file or from Python.

A line of the file is a pattern, one of its replies (after "-"), or a comment (after "#").
"""

import os
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from w2v._support.files import PathLike
from w2v.baselines.eliza.speech import WORD, tidied
from w2v.formats.tables import read_lines

Replies: TypeAlias = Iterable[str]
Script: TypeAlias = PathLike | Mapping[str, Replies] | Iterable[tuple[str, Replies]]

VARIABLE = re.compile(r"\?(\*?)([^\W\d]\w*)")
LONGEST_PATTERN = 200

_ITEM = re.compile(rf"{VARIABLE.pattern}|(\??\*|\?\d)|({WORD.pattern})")
_BULLETS = "-", "\N{EN DASH}", "\N{BULLET}"


class Item(NamedTuple):
    """A part of a pattern."""

    text: str  # a word, or a variable's name with its "?"
    is_segment: bool = False

    @property
    def is_variable(self) -> bool:
        return self.text.startswith("?")


class Rule(NamedTuple):
    name: str  # for messages
    pattern: tuple[Item, ...]
    replies: tuple[str, ...]


def variable_of(found: re.Match[str]) -> str:
    return f"?{found[2].casefold()}"


def read_script(script: Script) -> list[Rule]:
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
    for number, line in read_lines(path):
        place, text = f"{path}, line {number}: ", " ".join(line.split())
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


def _checked(place: str, pattern: str, replies: list[str]) -> Rule:
    name = f"{place}the rule {pattern!r:.200}"
    items = []
    for found in _ITEM.finditer(tidied(pattern)):
        if found[3]:
            raise ValueError(
                f"{name} has {found[3]}, which is no variable; write ?x, or ?*x for a phrase"
            )
        items.append(
            Item(variable_of(found), bool(found[1])) if found[2] else Item(found[4].casefold())
        )
    if not 0 < len(items) <= LONGEST_PATTERN:
        raise ValueError(f"{name} must have from 1 to {LONGEST_PATTERN} words and variables")
    if not (replies and all(map(str.strip, replies))):
        hint = ": start the line of each reply with -, and of a title with #" if place else ""
        raise ValueError(f"{name} lacks a reply{hint}")

    for item in items:
        if item.is_segment and Item(item.text) in items:
            raise ValueError(f"{name} has {item.text} both as a word and as a phrase; rename one")
    known = {item.text for item in items}
    for reply in replies:
        for found in VARIABLE.finditer(reply):
            if variable_of(found) not in known:
                raise ValueError(
                    f"{name} has no variable {found[0]}, which its reply {reply!r:.200} uses; "
                    "add it to the pattern, or take it out of the reply"
                )
    return Rule(name, tuple(items), tuple(replies))
