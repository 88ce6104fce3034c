"""Matching a pattern to a line's words.

A table first tells where each item could start if no variable were repeated. The search follows
it, and so backtracks only when a repeat fails. Repeats make the problem NP-complete, which is why
the search also has a limit.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2v.baselines.eliza.script import Item

_WORDS_PER_STEP = 64  # that can be copied or compared in the time of one


class OutOfStepsError(Exception):
    pass


class Line:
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

    def __init__(self, pattern: Sequence[Item], steps: int) -> None:
        self._pattern, self._steps = pattern, steps
        self._last_use = {item.text: place for place, item in enumerate(pattern)}
        self._keywords = {item.text for item in pattern if not item.is_variable}

    def match(self, line: Line) -> dict[str, slice] | None:
        """The words of each variable. An earlier segment takes as few as it can."""
        if not self._keywords <= line.holds:
            return None
        self._text, self._fits = line.text, self._where_items_fit(line)
        self._searched_from: dict[tuple[object, ...], int] = {}
        return self._search(0, 0, {}) if self._fits[0, 0] else None

    def _where_items_fit(self, line: Line) -> NDArray[np.bool_]:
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
