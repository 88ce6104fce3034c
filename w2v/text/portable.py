r"""Our tokenization, restated as a normalizer for Hugging Face's `tokenizers` library.

It rewrites a text until its tokens stand between spaces. The patterns are Oniguruma's, where a
match starts anew at \K. So `kept\K|other` passes over what is to be kept, and replaces the other.
Classes of characters are spelt out, since that library has another version of Unicode.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import groupby
from typing import Any, TypeAlias

from w2v._support.keys import Keys
from w2v._support.messages import setting, warn
from w2v.text.phrase_table import PhraseRules
from w2v.text.settings import Tokenization
from w2v.text.tokenizers import TOKENIZERS, SimpleTokenizer
from w2v.text.unicode import (
    DOTTED_I,
    HIDDEN_SPACE,
    IDLE_JOINER,
    INVISIBLE,
    SIGMA,
    TOKEN,
    character_kinds,
)

Steps: TypeAlias = Iterator[dict[str, Any]]

_START, _END = r"(?<![^ \n])", r"(?![^ \n])"  # of a token
_CASED = r"[\p{Cased}&&\P{Case_Ignorable}]"
_FINAL_SIGMA = rf"{_CASED}\p{{Case_Ignorable}}*+\K{SIGMA}(?!\p{{Case_Ignorable}}*+{_CASED})"
_WORD = re.compile(r"[^\s\ud800-\udfff]+")
_ITEM = re.compile(r"(?!\s)[^\r\n\ud800-\udfff]+(?<!\s)")
_ASSIGNED = 0x40000  # past this, Unicode has no letters, digits or spaces
_FEW_WORDS, _DEEPEST = 4, 20  # a tree's twigs are plain lists, and patterns cannot nest without end


def check_portable(how: Tokenization) -> None:
    remedy = setting("tokenizer", "unicode")
    if how.delimiter and how.phrases is not None:
        problem, remedy = "join phrases among items", f"no {setting('phrases')}"
    elif not (how.delimiter or how.in_c):
        name = "a custom tokenizer" if callable(how.tokenizer) else f"the {how.tokenizer} tokenizer"
        problem = f"split text as {name} does"
    elif how.segment:
        problem = "find the words of Chinese, Japanese, Thai and the like as ICU does"
        remedy = f"{setting('segment', False)} on text that is split already"
    elif how.phrases is not None and re.search(r"\s", how.phrases.rules.joiner):
        problem, remedy = "join phrases with white space", f"phrases of {setting('joiner', '_')}"
    else:
        return
    raise ValueError(
        f"the model2vec format cannot {problem}, so texts would get wrong vectors; train with "
        f"{remedy}. Or, if you will split each text yourself, save with "
        f"{setting('format', 'parquet')} or {setting('format', 'text')}, and export that file"
    )


def described(how: Tokenization, keys: Keys, has_ngrams: bool) -> dict[str, Any]:
    """What `w2v.formats.model2vec.write` takes. Warns of whatever it cannot restate."""
    check_portable(how)
    is_token = (_ITEM if how.delimiter else _WORD).fullmatch
    words = list(map(str, keys.all))
    if not (tokens := list(filter(is_token, words))):
        raise ValueError(
            "the model2vec format needs a key that a text could hold, with no white space in it; "
            f"rename the keys, or save with {setting('format', 'w2v')}"
        )
    if lost := [word for word in words if not is_token(word)]:
        warn(
            f"no text will reach {len(lost):,} of the {len(words):,} exported keys, such as "
            f"{lost[0]!r:.80}, which are empty, have white space or are not valid Unicode"
        )
    if has_ngrams:
        warn("the model2vec format has no n-grams, so it leaves out the words that are no keys")
    respelt = how.tokenizer == "whitespace" and not how.delimiter
    name = _with_capitals_marked if respelt else str
    steps = [_replace(r"[\r\n]", "\n"), _replace("\uffff", " ")]  # as `bags_of` reads a text
    steps += _items(how.delimiter) if how.delimiter else _words(how, tokens)
    if how.phrases is not None:
        steps += _phrases(how.phrases.rules, name)
    if keys.are_integers:
        steps.append(_replace(rf"{_START}(?:-(?=0+{_END})0*(?=0)|-?\K0+(?=[0-9]+{_END}))", ""))
    space = _among(str.isspace)
    return {
        "normalizer": steps,
        "token": rf"[^{space}](?:[^\n]*[^{space}])?" if how.delimiter else r"[^ \n]+",
        "names": [name(word) if is_token(word) else f"\n{word!a}" for word in words],
    }


def _words(how: Tokenization, keys: list[str]) -> Steps:
    tokenizer = TOKENIZERS[str(how.tokenizer)]
    yield _replace(rf"[{_among(str.isspace)}&&[^ \n]]", " ")
    if not isinstance(tokenizer, SimpleTokenizer):
        yield from _unicode()
    elif tokenizer.lower_case:
        yield from _lower_case()
        replacements = tokenizer.replacements()
        for new in sorted(set(replacements.values())):
            codes = sorted(code for code in replacements if replacements[code] == new)
            yield _replace(f"[{_ranges(codes)}]", new)
    else:
        passes = how.phrases.rules.passes if how.phrases else ()
        in_phrases = (word for phrases in passes for words in phrases for word in words)
        yield from _respellings({*keys, *filter(_WORD.fullmatch, in_phrases)})


def _unicode() -> Steps:
    """As `normalised`, and then the grammar, with a class of characters in place of each kind."""
    yield _replace(HIDDEN_SPACE.pattern, " ")
    yield _replace(INVISIBLE.pattern, "")
    yield _replace(IDLE_JOINER.pattern.replace("\0", r"\x{0}"), "")
    yield {"type": "NFC"}
    yield from _lower_case()
    yield _replace(DOTTED_I.lower(), "i")
    yield {"type": "NFC"}
    grammar = "".join(TOKEN.pattern.split())
    token = re.sub(r"\[\w+\]|[a-z]|\\\.|,(?!\d)", lambda kinds: _of_kinds(kinds[0]), grammar)
    yield _replace(rf"(?:{token})\K|[^ \n]", " ")


def _lower_case() -> Steps:
    yield _replace(_FINAL_SIGMA, "\N{GREEK SMALL LETTER FINAL SIGMA}")
    yield {"type": "Lowercase"}


def _respellings(known: Collection[str]) -> Steps:
    """As `w2v.analysis.sentences` tries a token in lower case, bare, and then in parts.

    Only a whole text can be put in lower case. So a tab after a letter records that it was a
    capital, and at last the tabs go from each token that is not known with them.
    """
    yield _replace(_FINAL_SIGMA, "\N{GREEK SMALL LETTER FINAL SIGMA}\t")
    yield _replace(rf"[{_among(lambda c: _tabs(c) == 2)}]\K", "\t")
    yield _replace(rf"[{_among(lambda c: _tabs(c) > 0)}]\K", "\t")
    yield {"type": "Lowercase"}

    cased = {word for word in known if word != word.lower()}
    punctuated = [word for word in known if re.search(r"\W", word)]
    exact = _any_of(_with_capitals_marked(word) for word in punctuated if word in cased)
    any_case = _any_of((word for word in punctuated if word not in cased), r"\t*")
    # The dot of a capital İ is part of its letter.
    letters = rf"{_among(str.isalnum)}_\t"
    sign = rf"(?:(?!\u0307\t)[^{letters} \n]\t*+)"
    kept = rf"{_START}(?:{exact}|{any_case}|{sign}++){_END}\K"
    yield _replace(rf"{kept}|{_START}{sign}++|(?<=[{letters}]){sign}++{_END}", " ")
    yield _replace(rf"{kept}|{sign}", " ")
    yield _replace(rf"{_START}{_any_of(map(_with_capitals_marked, cased))}{_END}\K|\t", "")


def _tabs(character: str) -> int:
    """Two for a second capital of the same letter, such as the sign of the ohm."""
    lower = character.lower()
    return 0 if lower == character else 1 if lower.upper() == character else 2


def _with_capitals_marked(word: str) -> str:
    if word == word.lower():
        return word
    lower = word.replace(DOTTED_I, "I").lower()  # in which a sigma follows its neighbours
    letters = (b if a == SIGMA else a.lower() for a, b in zip(word, lower, strict=True))
    return "".join(letter + "\t" * _tabs(c) for letter, c in zip(letters, word, strict=True))


def _items(delimiter: str) -> Steps:
    """As `split_items`. Each gets a line of its own, and then loses its quotes."""
    end = _ranges([ord(delimiter)])
    yield _replace(rf'(?: *"(?:[^"\n]|"")*+")?+[^{end}\n]*+\K(?:[{end}\n]|\z)', "\n")
    yield _replace(r'^(?! *")[^\n]+\K|^ *"|"\K"|"', "")


def _phrases(rules: PhraseRules, name: Callable[[str], str]) -> Steps:
    """In each pass, the spaces between tokens step aside, and those within phrases are joiners."""
    yield _replace(" +", " ")
    for phrases in rules.passes:
        possible = (words for words in phrases if all(map(_WORD.fullmatch, words)))
        known = _any_of(" ".join(map(name, words)) for words in possible)
        yield _replace(rf"(?:{known}{_END}|[^ \n]*+)\K(?: |$)", "\r")
        yield _replace(" ", name(rules.joiner))
        yield _replace(r"\r", " ")


def _replace(pattern: str, content: str) -> dict[str, Any]:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def _any_of(words: Iterable[str], after_each: str = "") -> str:
    """A pattern that prefers the longest. It is a tree, since a list is tried word by word."""

    def spelt(text: str) -> str:
        return "".join(re.escape(c) + after_each for c in text) if after_each else re.escape(text)

    def tree(ends: list[str], depth: int) -> str:
        if len(ends) <= _FEW_WORDS or depth == _DEEPEST:
            branches = list(map(spelt, ends))
        else:
            groups = groupby(ends, lambda end: end[:1])
            branches = [spelt(c) + tree([end[1:] for end in rest], depth + 1) for c, rest in groups]
        return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"

    ordered = sorted(words, key=lambda word: word + "\U0010ffff")  # ASCII, and the longer, first
    return tree(ordered, 0) if ordered else "(?!)"


def _of_kinds(kinds: str) -> str:
    runs = re.finditer(f"[{kinds.strip('[]')}]+", character_kinds())
    return f"[{''.join(_range(run.start(), run.end() - 1) for run in runs)}]"


def _among(test: Callable[[str], bool]) -> str:
    """The inside of a class."""
    return _ranges(code for code in range(_ASSIGNED) if test(chr(code)))


def _ranges(codes: Iterable[int]) -> str:
    runs = (
        [code for _, code in run] for _, run in groupby(enumerate(codes), lambda x: x[1] - x[0])
    )
    return "".join(_range(run[0], run[-1]) for run in runs)


def _range(first: int, last: int) -> str:
    return rf"\x{{{first:x}}}" + rf"-\x{{{last:x}}}" * (last > first)
