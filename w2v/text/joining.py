"""Joining phrases in a tally's stream of ids, as `Phrases.apply` does in a list of words."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from w2v._core import text as core
from w2v._support.arrays import Integers
from w2v.text.counting import IDS_AT_A_TIME, Tally
from w2v.text.phrases import Phrases, Scores


def check_words(tally: Tally) -> None:
    if tally.are_integers:
        raise TypeError("phrases join words, and these tokens are integers; make them strings")


def roles_in(tally: Tally, members: Integers, connectors: Iterable[str]) -> NDArray[np.uint8]:
    """By id, in the terms of csrc/text/phrases.h."""
    roles = np.full(len(tally.lexicon), core.OUTSIDER, np.uint8)
    roles[members] = core.MEMBER
    found = tally.find(connectors)
    roles[found[found >= 0]] = core.CONNECTOR
    return roles


def join_all(tally: Tally, phrases: Phrases | None) -> None:
    if phrases is not None:
        passes, connectors, joiner, *_ = phrases._rules
        for scores in passes:
            join(tally, scores, connectors, joiner)


def join(tally: Tally, phrases: Scores, connectors: Iterable[str], joiner: str) -> None:
    """One pass. The stream and the counts change in place."""
    check_words(tally)
    words = list(set(chain.from_iterable(phrases)))
    ids = {word: id for word, id in zip(words, tally.find(words).tolist(), strict=True) if id >= 0}
    possible = [phrase for phrase in phrases if all(word in ids for word in phrase)]
    spelt = np.array([ids[word] for phrase in possible for word in phrase], np.uint32)

    table = core.Lexicon()
    table.count(core.Tokens.of_bytes(spelt.tobytes(), [spelt.itemsize * len(p) for p in possible]))
    names = core.Tokens.of_strings(list(map(joiner.join, possible)))
    joined = tally.lexicon.count(names, weight=0)
    roles = roles_in(tally, spelt.astype(np.int64), connectors)

    stream = core.Stream(tally.stream)
    while not stream.is_read:
        stream.join_phrases(IDS_AT_A_TIME, roles, table, joined, tally.lexicon)
    tally.stream = stream.written
