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

_STEMS_KEPT = 100_000
# spaCy's memory grows with its batch, and it refuses a very long text.
_PIECE = re.compile(r"\S.{0,1999}(?!\S)|\S+", re.DOTALL)
_PIECES_AT_A_TIME = 128


def split_all(name: str, lines: Iterable[str]) -> Iterator[list[str]]:
    """The tokens of each line. `name` is a kind, and may add a language: "stem:french"."""
    kind, _, language = name.partition(":")
    if kind == "stem":
        stem = _stemmer(language or "english")
        return (list(map(stem, TOKENIZERS["words"](line))) for line in lines)
    tagged = _tagged(_tagger(language or "en_core_web_sm"), lines)
    if kind == "lemma":
        return ([word.lemma_.lower() for word in words] for words in tagged)
    return ([f"{word.lower_}/{word.pos_}" for word in words] for words in tagged)


def _tagged(tagger: Any, lines: Iterable[str]) -> Iterator[Iterator[Any]]:
    """In batches, which are several times faster than single lines."""
    pieces = (
        (piece, number)
        for number, line in enumerate(lines)
        for piece in _PIECE.findall(line) or [""]
    )
    texts = tagger.pipe(pieces, as_tuples=True, batch_size=_PIECES_AT_A_TIME)
    for _, parts in groupby(texts, itemgetter(1)):
        yield (word for part, _ in parts for word in part if not (word.is_punct or word.is_space))


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    require("Stemmer", "baselines", "stems")
    import Stemmer

    if language not in (known := Stemmer.algorithms()):
        raise ValueError(f"Snowball has no stemmer for {language!r}; it has {', '.join(known)}")
    return lru_cache(_STEMS_KEPT)(Stemmer.Stemmer(language, maxCacheSize=0).stemWord)


@cache
def _tagger(model: str) -> Any:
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
