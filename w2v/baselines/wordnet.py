"""Synonyms and hypernyms from Princeton's WordNet, read by NLTK."""

import io
import os
import warnings
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from w2v._support.arrays import Key
from w2v._support.files import PathLike
from w2v._support.messages import require
from w2v._support.options import COUNT
from w2v.analysis.words import checked
from w2v.text.tokenizers import tagged
from w2v.vectors.vectors import Vectors

_DEBIAN_FOLDER = "/usr/share/wordnet"
_PARTS_OF_SPEECH = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_DEPTH = COUNT.or_none()


class WordNet:
    """English words' senses. `folder` holds the database; by default it is Debian's, or NLTK's.

    Words may be inflected, and in any letter case. In results, "_" joins the words of a phrase.

    >>> WordNet().hypernyms("poodle")
    ['dog', 'domestic_dog', 'Canis_familiaris']
    """

    def __init__(self, folder: PathLike | None = None) -> None:
        require("nltk", "baselines", "WordNet's synonyms and hypernyms")
        self._reader = _open(_find(folder))

    def synonyms(self, word: str) -> list[str]:
        """The other words of each of its senses, the commonest sense first."""
        return [name for name in _names(self._senses(word)) if name.lower() != _spelt(word)]

    def hypernyms(self, word: str, *, depth: int | None = 1) -> list[str]:
        """The words for what it is a kind of, up to `depth` steps away. None goes to the top."""
        return _names(_above(self._senses(word), _DEPTH.check("depth", depth)))

    def features(self, line: str, *, depth: int | None = 1) -> list[str]:
        """A tokenizer: each word is followed by its commonest sense, and that sense's hypernyms."""
        depth, tokens = _DEPTH.check("depth", depth), []
        for word in next(tagged([line])):
            part = _PARTS_OF_SPEECH.get(word.pos_)
            sense = self._reader.synsets(word.lemma_, part)[:1] if part else []
            tokens += [word.lower_, *(each.name() for each in [*sense, *_above(sense, depth)])]
        return tokens

    def relation(self, word: str, other: str) -> str | None:
        """What `other` is to `word`: its "synonym", "antonym", "hypernym", "hyponym" or "sister".

        Any sense of either counts. None if they are none of these, or if WordNet lacks one.
        """
        ours, theirs = self._senses(word), self._senses(other)
        opposites = (found for s in ours for lemma in s.lemmas() for found in lemma.antonyms())
        for name, these, those in (
            ("synonym", ours, theirs),
            ("antonym", [lemma.synset() for lemma in opposites], theirs),
            ("hypernym", _above(ours, None), theirs),
            ("hyponym", ours, _above(theirs, None)),
            ("sister", _above(ours, 1), _above(theirs, 1)),
        ):
            if set(these) & set(those):
                return name
        return None

    def check_neighbours(
        self, vectors: Vectors, word: str, *, top: int = 10
    ) -> list[tuple[Key, float, str | None]]:
        """`vectors.most_similar(word)`, with each neighbour's `relation` to the word."""
        checked(vectors)
        neighbours = vectors.most_similar(word, top=top)
        if not self._senses(word):
            raise ValueError(f"WordNet does not have {word!r:.60}; choose a plain English word")
        return [(key, cosine, self.relation(word, str(key))) for key, cosine in neighbours]

    def _senses(self, word: str) -> list[Any]:
        if not isinstance(word, str):
            raise TypeError(f"WordNet holds words, not {word!r:.60}; pass a string")
        return list(self._reader.synsets(_spelt(word)))


def _spelt(word: str) -> str:
    return "_".join(word.lower().split())


def _names(senses: Iterable[Any]) -> list[str]:
    return list(dict.fromkeys(name for sense in senses for name in sense.lemma_names()))


def _above(senses: list[Any], depth: int | None) -> list[Any]:
    """The nearest first. NLTK's own order changes from run to run, and the verbs have a cycle."""
    found: dict[Any, None] = {}
    while senses and depth != 0:
        parents = (sorted(sense.hypernyms() + sense.instance_hypernyms()) for sense in senses)
        senses = [parent for each in parents for parent in each if parent not in found]
        found |= dict.fromkeys(senses)
        depth = depth and depth - 1
    return list(found)


def _find(folder: PathLike | None) -> Any:
    import nltk

    path = os.path.realpath(_DEBIAN_FOLDER if folder is None else folder)
    if Path(path, "data.noun").is_file():
        if path not in nltk.data.path:
            nltk.data.path.append(path)  # it reads only from the folders listed there
        return path
    if folder is not None:
        raise FileNotFoundError(f"{folder} has no data.noun; name WordNet's 'dict' folder")
    try:
        return nltk.data.find("corpora/wordnet/")
    except LookupError:
        raise FileNotFoundError(
            "WordNet's database is not installed; run: python -m nltk.downloader wordnet "
            "(or, on Debian and Ubuntu: apt install wordnet-base)"
        ) from None


@cache
def _open(root: Any) -> Any:
    from nltk.corpus.reader import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        """Does without two files that Debian's package lacks, and that nothing here uses."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{number} unnamed 0\n" for number in range(100)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            return None

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return Reader(root, None)
