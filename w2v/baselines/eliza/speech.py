"""The little English that ELIZA knows: words, sentences and pronouns."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

_LETTERS = r"""[^-\s.,;:!?"'`()\[\]{}<>*/\\|=~^]+"""
_JOINER = r"['-]|(?<=\d)[.,:/](?=\d)|(?<=\b\w)\.(?=\w\b)"  # as in don't, 1,200.50 and U.S.
WORD = re.compile(rf"(?:(?<!\S)-(?=\d))?{_LETTERS}(?:(?:{_JOINER}){_LETTERS})*")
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

FUNCTION_WORDS = _set_of(
    "you he she it we they him her us them who a an the this not no yes always never "
    "to of in on at for with about i'm i've you're you've you'll you'd they're they'll"
).union(_TURNED, _AUXILIARIES, _CONJUNCTIONS)


def tidied(text: str) -> str:
    """With plain punctuation and accents, and with contractions such as "I'm" written out."""
    plain = _RARE_SIGN.sub(_in_plain, unicodedata.normalize("NFC", text))
    return _CONTRACTION.sub(lambda found: f"{found[1]} {_IN_FULL[found[2].casefold()]}", plain)


def _in_plain(found: re.Match[str]) -> str:
    if (sign := found[0]) == "\N{RIGHT SINGLE QUOTATION MARK}":
        return "'"
    kind = unicodedata.category(sign)
    return '"' if kind[0] == "P" else f" {sign} " if kind == "So" else sign


def readings(text: str) -> list[list[str]]:
    """The words of each sentence, and if there are several, of them all as one."""
    sentences = list(filter(None, map(WORD.findall, _SENTENCE_END.split(tidied(text)))))
    whole = [word for sentence in sentences for word in sentence]
    return [*sentences[:_MOST_SENTENCES], whole] if len(sentences) > 1 else [whole]


def turned_around(words: Sequence[str]) -> Iterator[str]:
    """
    >>> " ".join(turned_around("you are sure that I was told about you".split()))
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
