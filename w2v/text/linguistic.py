"""The tokenizers that know a language: Snowball's stems, and spaCy's lemmas and parts of speech."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from w2v._support.extras import require
from w2v.text.tokenizers import TOKENIZERS

KINDS = "stem", "lemma", "pos"
NAME = re.compile(rf"({'|'.join(KINDS)})(:\w+)?", re.ASCII)

_plain_words = TOKENIZERS["words"]

_STEMS_KEPT = 100_000
_ENGLISH_MODEL = "en_core_web_sm"
_MODEL = re.compile(r"[a-z]{2,3}_\w+")
# spaCy's memory grows with its batch, and its time with the square of a run of symbols.
_PIECE = re.compile(r"\S.{0,1999}(?!\S)", re.DOTALL)
_LONG_RUN = re.compile(r"\S{200}(?=\S)")
_PIECES_AT_A_TIME = 128


def split_all(name: str, lines: Iterable[str]) -> Iterator[list[str]]:
    """The tokens of each line. `name` is a kind, and may add a language: "stem:french"."""
    kind, _, language = name.partition(":")
    if kind == "stem":
        stem = _stemmer(language or "english")
        return ([stem(word) or word for word in _plain_words(line)] for line in lines)
    sentences = tagged(lines, language or _ENGLISH_MODEL)
    if kind == "lemma":
        return ([word.lemma_.lower() for word in words] for words in sentences)
    return ([f"{word.lower_}/{word.pos_}" for word in words] for words in sentences)


def tagged(lines: Iterable[str], model: str = _ENGLISH_MODEL) -> Iterator[list[Any]]:
    """spaCy's tokens, without punctuation. Batches are several times faster than single lines."""
    pieces = ((piece, number) for number, line in enumerate(lines) for piece in _pieces(line))
    texts = _tagger(model).pipe(pieces, as_tuples=True, batch_size=_PIECES_AT_A_TIME)
    for _, parts in groupby(texts, itemgetter(1)):
        yield [word for part, _ in parts for word in part if _plain_words(word.text)]


def _pieces(line: str) -> list[str]:
    plain = line.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")  # as its models know contractions
    return _PIECE.findall(_LONG_RUN.sub(r"\g<0> ", plain)) or [""]


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    require("Stemmer", "baselines", "stems")
    import Stemmer

    if language not in (known := Stemmer.algorithms()):
        raise ValueError(f"Snowball has no stemmer for {language!r}; it has {', '.join(known)}")
    return lru_cache(_STEMS_KEPT)(Stemmer.Stemmer(language, maxCacheSize=0).stemWord)


@cache
def _tagger(model: str) -> Any:
    if not _MODEL.fullmatch(model):
        raise ValueError(
            f"`tokenizer` must name one of spaCy's models, such as fr_core_news_sm, not {model}"
        )
    require("spacy", "baselines", "lemmas and parts of speech")
    import spacy

    # The name may come from a file, and spaCy would import any package that it is given.
    if model not in spacy.util.get_installed_models():
        raise ModuleNotFoundError(
            f"spaCy's model {model} is not installed; run: python -m spacy download {model}"
        )
    tagger = spacy.load(model, exclude=["parser", "senter", "ner"])
    if not ((sample := tagger("a")[0]).lemma_ and sample.pos_):
        raise ValueError(f"{model} gives no lemmas or parts of speech; choose a 'core' model")
    return tagger
