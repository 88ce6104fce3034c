"""The default tokenizer: its definition in Python, and the tables that let C apply it.

Text is normalised, each character is given a kind, and a grammar over the kinds finds the tokens.
"""

import re
import string
import sys
import unicodedata
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v._core import text as core
from w2v._support.arrays import Ids
from w2v._support.messages import require

# The kinds: letter, digit, point, comma, mark, joiner, letter of an unspaced script, symbol, skin
# tone, and half of a flag. Any other is a space. csrc/text/unicode.c has the same grammar.
TOKEN = re.compile(
    r"""  u [um]*
        | (?: ff | [sft] ) [mt]* (?: js [mt]* )*
        | (?= [ld] ) (?: [lm]+
                       | (?<!d) (?<!d,) (?: d{1,3} (?: ,ddd )+ | d+,dd? (?!\.d) ) (?! ,?d )
                       | d+
                       | (?<=d) \. (?=d)
                       | j (?= [lm] ) )++""",
    re.VERBOSE,
)
_CATEGORIES = {"Lu Ll Lt Lm Lo Nl No Cs Cn": "l", "Nd": "d", "Mn Mc Me": "m", "Sm Sc So Co": "s"}
_UNSPACED_SCRIPTS = {  # those that ICU has dictionaries for
    "Thai and Lao": [(0x0E00, 0x0EFF)],
    "Myanmar": [(0x1000, 0x109F), (0xA9E0, 0xA9FF), (0xAA60, 0xAA7F)],
    "Khmer": [(0x1780, 0x17FF)],
    "Kana": [(0x3040, 0x30FF), (0x31F0, 0x31FF), (0xFF66, 0xFF9F), (0x1AFF0, 0x1B16F)],
    "Han": [(0x3005, 0x3007), (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF)],
}
_EMOJI, _FLAGS, _SKIN_TONES = (0x1F000, 0x1FAFF), (0x1F1E6, 0x1F1FF), (0x1F3FB, 0x1F3FF)
_IN_NUMBERS = {".\N{ARABIC DECIMAL SEPARATOR}": ".", ",\N{ARABIC THOUSANDS SEPARATOR}": ","}
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
# One lower-cases according to its neighbours, and the other to two characters.
SIGMA, DOTTED_I = "\N{GREEK CAPITAL LETTER SIGMA}", "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}"
IRREGULAR_CAPITALS = SIGMA + DOTTED_I

# Unicode's default ignorable code points. The joiners spell Persian and the scripts of India, and
# build emoji, but after Latin, Greek or Cyrillic they only concern ligatures.
INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Thai, Lao, Burmese and Khmer may be typed with a zero-width space after each word.
HIDDEN_SPACE = re.compile("\u200b(?<=[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff].)")
IDLE_JOINER = re.compile(f"[{_JOINERS}](?<=[\0-\u058f\u1e00-\u1fff{_JOINERS}].)")
_LONG_STACK = re.compile(r"[^\w\s]{100,}")  # of marks, or of symbols

_VARIED = 0x20000  # past this, Unicode has only Han, invisible tags and private use


def normalised(text: str) -> str:
    """In lower case and NFC, with nothing invisible.

    >>> normalised("İSTANBUL co\xadoperates")
    'istanbul cooperates'
    """
    visible = IDLE_JOINER.sub("", INVISIBLE.sub("", HIDDEN_SPACE.sub(" ", text)))
    visible = _LONG_STACK.sub(_in_order, visible)
    lower = unicodedata.normalize("NFC", visible).lower().replace(DOTTED_I.lower(), "i")
    return unicodedata.normalize("NFC", lower)  # some letters compose only in lower case


def _in_order(stack: re.Match[str]) -> str:
    """In NFD. Python would sort the marks by insertion, which takes minutes for a megabyte."""
    parts = "".join(unicodedata.normalize("NFD", each) for each in stack[0])
    runs = groupby(parts, lambda each: unicodedata.combining(each) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


def segment(tokens: list[str]) -> list[str]:
    """The same tokens, with spaces between the words of each run of Chinese, Thai or the like."""
    kinds = character_kinds()
    if not (runs := [token for token in tokens if kinds[ord(token[0])] == "u"]):
        return tokens
    require("icu4py", "segment", "the words of Chinese, Japanese, Thai and the like")
    from icu4py.breakers import WordBreaker

    spaced = " ".join(WordBreaker("\n".join(runs), "und")).split(" \n ")
    by_run = dict(zip(runs, spaced, strict=True))
    return [by_run.get(token, token) for token in tokens]


class UnicodeTokenizer:
    def __call__(self, line: str) -> list[str]:
        """
        >>> UnicodeTokenizer()("L'amour: 1,000 BRCA1/CO2 🙂🙂")
        ['l', 'amour', '1,000', 'brca1', 'co2', '🙂', '🙂']
        """
        text = normalised(line)
        matches = TOKEN.finditer(text.translate(character_kinds()))
        return [text[match.start() : match.end()] for match in matches]

    def prepare(self, text: str) -> str:
        """Normalise the few words that a table of single characters cannot."""
        if not len(bounds := core.find_doubtful(text, _tables().checks)):
            return text
        runs = [text[start:end] for start, end in pairwise([0, *bounds.tolist(), len(text)])]
        runs[1::2] = normalised("\n".join(runs[1::2])).split("\n")
        return "".join(runs)

    def table(self) -> Ids:
        return _tables().entries


@cache
def varied_characters() -> str:
    return _characters(0, _VARIED)


@cache
def lower_cases() -> Ids:
    """Of the varied characters, but for sigma."""
    return _code_points(varied_characters().replace(SIGMA, "\0").replace(DOTTED_I, "I").lower())


def _characters(start: int, stop: int) -> str:
    return np.arange(start, stop, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


def _code_points(text: str) -> Ids:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


@cache
def character_kinds() -> str:
    """By code point, as `str.translate` takes it."""
    names = "".join(map(unicodedata.category, varied_characters()))
    categories = np.frombuffer(names.encode(), np.uint16)
    kinds = np.full(sys.maxunicode + 1, b"l")
    kinds[:_VARIED], kinds[0xF0000:] = " ", "s"
    for group, kind in _CATEGORIES.items():
        wanted = np.frombuffer(group.replace(" ", "").encode(), np.uint16)
        kinds[:_VARIED][np.isin(categories, wanted, kind="table")] = kind
    for ranges in _UNSPACED_SCRIPTS.values():
        for first, last in ranges:
            block = kinds[first : last + 1]
            block[block == b"l"] = "u"
    for (first, last), kind in (_EMOJI, "s"), (_FLAGS, "f"), (_SKIN_TONES, "t"):
        kinds[first : last + 1] = kind  # with the emoji that are newer than this Python
    for some, kind in (string.punctuation, " "), ("$", "s"), (_JOINERS, "j"), *_IN_NUMBERS.items():
        kinds[_code_points(some)] = kind
    return kinds.tobytes().decode()


class _Tables(NamedTuple):
    entries: Ids  # in the terms of csrc/text/characters.h
    checks: NDArray[np.uint8]  # and of csrc/text/unicode.h


@cache
def _tables() -> _Tables:
    kinds = np.frombuffer(character_kinds().encode(), np.uint8)
    entries = np.arange(len(kinds), dtype=np.uint32)
    entries[:_VARIED] = lower_cases()
    has_kind = kinds != ord("l")
    has_kind[_code_points(string.digits)] = False  # C knows them, and they stay on its fast path
    entries[has_kind] |= kinds[has_kind].astype(np.uint32) << core.KIND_SHIFT
    entries[kinds == ord(" ")] = core.SPACE
    entries[_code_points("\r\n")] = core.LINE_END

    varied = varied_characters()
    checks = np.full(len(kinds), core.NORMAL, np.uint8)
    combining = "".join(filter(unicodedata.combining, varied))
    checks[_code_points(combining)] = core.NORMAL_UNLESS_STACKED
    checks[_code_points(_doubtful(varied))] = core.DOUBTFUL
    return _Tables(entries, checks)


def _doubtful(varied: str) -> str:
    """The characters that `normalised` may do more with than give each its lower case."""
    composites = filter(unicodedata.decomposition, varied + _characters(0x2F800, 0x2FA20))
    parts = {each: unicodedata.normalize("NFD", each) for each in composites}
    seconds = {part for each in parts.values() for part in each[1:]}
    changing = [
        c for c in parts if parts[c][0] in seconds or not unicodedata.is_normalized("NFC", c)
    ]
    invisible = INVISIBLE.findall(varied + _characters(0xE0000, 0xE1000))
    hangul_seconds = _characters(0x1161, 0x11C3)  # which compose by formula, and are in no table
    return "".join([*seconds, *changing, *invisible, hangul_seconds, _JOINERS, SIGMA])
