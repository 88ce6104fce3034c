"""Words that belong together, by gensim's scores."""

import inspect
import itertools
import math
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, NoReturn, Self, TypeAlias

import numpy as np

from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.options import Rule, number
from w2v.compat.gensim._corpora import PROGRESS_PER, CorpusCounts
from w2v.compat.gensim._saving import Saved
from w2v.compat.gensim._unsupported import is_overridden, logger, refuse_overrides
from w2v.formats import native
from w2v.text import phrases
from w2v.text.counting import Scan
from w2v.text.phrase_table import PhraseRules, PhraseTable, pack_rules
from w2v.text.phrases import PhraseSettings, count_candidates, megabytes_for_pairs

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "FrozenPhrases",
    "Phraser",
    "Phrases",
    "npmi_scorer",
    "original_scorer",
]

_CONNECTORS = "a an and at by for from in of on or the to with without"
ENGLISH_CONNECTOR_WORDS = frozenset(_CONNECTORS.split())

_POSITIVE = number("above 0", lambda value: value > 0)
_STRING = Rule(str, "a string", lambda value: isinstance(value, str))

Scorer: TypeAlias = Callable[..., float]


def original_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """word2phrase's score, but scaled by the distinct words and pairs, not by the tokens."""
    apart = worda_count * wordb_count
    return (bigram_count - min_count) / apart * len_vocab if apart else -math.inf


def npmi_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """Normalised pointwise mutual information (Bouma 2009), from -1 to 1."""
    if bigram_count < min_count or not 0 < bigram_count < corpus_word_count:
        return -math.inf
    lift = bigram_count * corpus_word_count / (worda_count * wordb_count)
    return math.log(lift) / math.log(corpus_word_count / bigram_count)


_SCORERS: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer}
_PARAMETERS = list(inspect.signature(original_scorer).parameters)


def _choose_scorer(scoring: str | Scorer, threshold: float) -> Scorer:
    if scoring == "default" and not threshold > 0:
        raise ValueError(f"with the default scoring, `threshold` must be above 0, not {threshold}")
    if scoring == "npmi" and not -1 <= threshold <= 1:
        raise ValueError(f"NPMI lies between -1 and 1, and so must `threshold={threshold}`")
    scorer = _SCORERS.get(scoring) if isinstance(scoring, str) else scoring
    if not (scorer and _is_scorer(scorer)):
        raise ValueError(
            f"`scoring` must be 'default', 'npmi', or a function of {', '.join(_PARAMETERS)}; "
            f"not {scoring!r}"
        )
    return scorer


def _name_of(scorer: Scorer) -> str:
    if isinstance(scorer, _Absent):
        return scorer.name
    own = f"{getattr(scorer, '__module__', '')}:{getattr(scorer, '__qualname__', '')}"
    return next((name for name, known in _SCORERS.items() if known is scorer), own)


def _named(name: str) -> Scorer:
    """Loading imports nothing, and a file can name only a scorer that the program already has."""
    module, _, function = name.partition(":")
    found = vars(sys.modules[module]).get(function) if module in sys.modules else None
    if isinstance(found, types.FunctionType) and _is_scorer(found):
        return found
    return _SCORERS.get(name) or _Absent(name)


def _is_scorer(function: object) -> bool:
    return callable(function) and {*_PARAMETERS} <= {*inspect.signature(function).parameters}


class _Absent:
    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, **counts: int) -> NoReturn:
        raise RuntimeError(
            f"these phrases are scored by {self.name}, and loading runs no code; import its module "
            "before you load them, or set their `scoring` to the function"
        )


class _PhrasesTransformation(Saved):
    """Joins the candidates that a subclass's `score_candidate` accepts."""

    delimiter: str
    threshold: float
    min_count: int
    scoring: Scorer
    _table: ClassVar[str]  # the attribute that maps each string to a number

    def __init__(self, connector_words: Iterable[str]) -> None:
        refuse_overrides(self)
        if isinstance(connector_words, str):
            raise TypeError("`connector_words` must be several words, not one string; split it")
        self.connector_words = frozenset(connector_words)

    def score_candidate(
        self, word_a: str, word_b: str, in_between: Sequence[str]
    ) -> tuple[str, float] | tuple[None, None]:
        """The joined phrase and its score, if that is above the threshold."""
        raise NotImplementedError

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Each token, with its score if it is a phrase. They are joined from the left."""
        if isinstance(sentence, str):
            raise TypeError("a sentence must be a list of words, not one string; split it first")
        waiting: list[str] = []  # a word that may start a phrase, and the connectors after it
        for word in sentence:
            if word in self.connector_words:
                if waiting:
                    waiting.append(word)
                else:
                    yield word, None
                continue
            if waiting:
                phrase, score = self.score_candidate(waiting[0], word, waiting[1:])
                if phrase is not None:
                    yield phrase, score
                    waiting = []
                    continue
                for each in waiting:
                    yield each, None
            waiting = [word]
        for each in waiting:
            yield each, None

    def __getitem__(self, sentence: Iterable[Any]) -> Any:
        """A sentence with its phrases joined; or for a corpus, a corpus that joins as it goes."""
        head = list(itertools.islice(rest := iter(sentence), 1))
        whole = itertools.chain(head, rest) if rest is sentence else sentence
        if head and not isinstance(head[0], str):
            return _Joined(self, whole)
        return [token for token, _ in self.analyze_sentence(whole)]

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        found = itertools.chain.from_iterable(map(self.analyze_sentence, sentences))
        return {phrase: score for phrase, score in found if score is not None}

    def to_native(self) -> phrases.Phrases:
        """A `w2v.Phrases` that joins the same words."""
        scores = {
            words: score
            for phrase, score in self._accepted().items()
            for words in self._readings(phrase)
        }
        rules = PhraseRules([scores], self.connector_words, self.delimiter, None)
        return phrases.Phrases.from_packed(pack_rules(rules))

    def _accepted(self) -> dict[str, float]:
        raise NotImplementedError

    def _readings(self, phrase: str) -> Iterator[tuple[str, ...]]:
        """Each way to cut it into a word, connectors and a word. A word may hold the delimiter."""
        parts, connectors = phrase.split(self.delimiter), self.connector_words
        for start in range(1, len(parts)):
            for stop in range(start, len(parts)):
                first, last = self.delimiter.join(parts[:start]), self.delimiter.join(parts[stop:])
                if first not in connectors and last not in connectors:
                    yield first, *parts[start:stop], last
                if parts[stop] not in connectors:
                    break

    def file_contents(self) -> native.Contents:
        table = getattr(self, self._table)
        return native.Contents(Keys.of(table), {}, {"compat phrases": len(table)})

    def file_attributes(self) -> dict[str, Any]:
        values = np.array(list(getattr(self, self._table).values()))
        return vars(self) | {self._table: values, "scoring": _name_of(self.scoring)}

    def restore_from_file(self, keys: Keys) -> None:
        refuse_overrides(self)
        attributes = vars(self)
        attributes[self._table] = dict(zip(keys.all, attributes[self._table].tolist(), strict=True))
        self.scoring = _named(attributes["scoring"])

    @classmethod
    def _load_native(cls, path: PathLike) -> Any:
        return FrozenPhrases.from_native(phrases.Phrases.load(path))


class Phrases(_PhrasesTransformation, stored=True):
    """Keeps the count of every word and candidate in `vocab`, so that more text can be added.

    >>> joined = list(Phrases(sentences, threshold=5)[sentences])
    """

    _table = "vocab"

    def __init__(
        self,
        sentences: Any = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = PROGRESS_PER,
        scoring: str | Scorer = "default",
        connector_words: Iterable[str] = frozenset(),
    ) -> None:
        super().__init__(connector_words)
        self.min_count = _POSITIVE.check("min_count", min_count)
        self.max_vocab_size = _POSITIVE.check("max_vocab_size", max_vocab_size)
        self.delimiter = _STRING.check("delimiter", delimiter)
        self.threshold, self.scoring = threshold, _choose_scorer(scoring, threshold)
        self.progress_per, self.min_reduce, self.corpus_word_count = progress_per, 1, 0
        self.vocab: dict[str, int] = {}
        if sentences is not None:
            self.add_vocab(sentences)

    def add_vocab(self, sentences: Any) -> None:
        refuse_overrides(self)
        counted = CorpusCounts(sentences, progress_per=self.progress_per)
        counted.scan.check_has_words()
        vocab = self.vocab
        for key, count in self._counts(counted.scan):
            vocab[key] = vocab.get(key, 0) + count
        self.corpus_word_count += counted.words
        if (size := len(vocab)) > self.max_vocab_size:
            counts = np.sort(np.fromiter(vocab.values(), np.int64))
            self.min_reduce = 1 + int(counts[-1 - int(self.max_vocab_size)])
            self.vocab = {key: count for key, count in vocab.items() if count >= self.min_reduce}
            notice = "`max_vocab_size` left %d of %d words and pairs: those seen %d times or more"
            logger.warning(notice, len(self.vocab), size, self.min_reduce)

    def _counts(self, scan: Scan) -> Iterator[tuple[str, int]]:
        """Of the words that are not connectors, and then of the candidates, joined."""
        words = np.array(scan.words(np.arange(len(scan.lexicon))), object)
        counted = zip(words.tolist(), scan.counts().tolist(), strict=True)
        yield from (item for item in counted if item[0] not in self.connector_words)
        if not len(words):
            return
        settings = PhraseSettings(
            min_count=1,
            connectors=tuple(self.connector_words),
            counting_memory=megabytes_for_pairs(),
        )
        starts, ids, counts = count_candidates(scan, settings)
        lengths = np.diff(starts)
        for length in np.unique(lengths).tolist():
            chosen = lengths == length
            columns = (words[ids[starts[:-1][chosen] + n]].tolist() for n in range(length))
            joined = map(self.delimiter.join, zip(*columns, strict=True))
            yield from zip(joined, counts[chosen].tolist(), strict=True)

    def score_candidate(
        self, word_a: str, word_b: str, in_between: Sequence[str]
    ) -> tuple[str, float] | tuple[None, None]:
        vocab, phrase = self.vocab, self.delimiter.join([word_a, *in_between, word_b])
        if not ((together := vocab.get(phrase)) and vocab.get(word_a) and vocab.get(word_b)):
            return None, None
        score = self.scoring(
            worda_count=vocab[word_a],
            wordb_count=vocab[word_b],
            bigram_count=together,
            len_vocab=len(vocab),
            min_count=self.min_count,
            corpus_word_count=self.corpus_word_count,
        )
        return (phrase, score) if score > self.threshold else (None, None)

    def export_phrases(self) -> dict[str, float]:
        """Each candidate that scores above the threshold, taken as cut at every delimiter."""
        is_built_in = self.scoring in _SCORERS.values() and self.threshold >= 0
        is_built_in &= not is_overridden(self.score_candidate, Phrases.score_candidate)
        least = self.min_count if is_built_in else 0  # they accept nothing rarer
        candidates = (key.split(self.delimiter) for key, n in self.vocab.items() if n >= least)
        scored = (self.score_candidate(w[0], w[-1], w[1:-1]) for w in candidates if len(w) > 1)
        return dict(item for item in scored if item[0] is not None)

    def _accepted(self) -> dict[str, float]:
        return self.export_phrases()

    def freeze(self) -> "FrozenPhrases":
        return FrozenPhrases(self)

    def __str__(self) -> str:
        return (
            f"{type(self).__name__}<{len(self.vocab)} vocab, min_count={self.min_count}, "
            f"threshold={self.threshold}, max_vocab_size={self.max_vocab_size}>"
        )


class FrozenPhrases(_PhrasesTransformation, stored=True):
    """Keeps only the phrases that were found, in `phrasegrams`.

    >>> FrozenPhrases(Phrases(sentences)).save("phrases.w2v")
    """

    _table = "phrasegrams"

    def __init__(self, phrases_model: Phrases) -> None:
        super().__init__(phrases_model.connector_words)
        self.delimiter, self.threshold = phrases_model.delimiter, phrases_model.threshold
        self.min_count, self.scoring = phrases_model.min_count, phrases_model.scoring
        self.phrasegrams = phrases_model.export_phrases()

    @classmethod
    def from_native(cls, found: PhraseTable) -> Self:
        passes, connectors, joiner, *_ = found.rules
        if any(passes[1:]):
            raise ValueError("these phrases take several passes; find them with `passes=1`")
        frozen = cls(Phrases(delimiter=joiner, connector_words=connectors))
        frozen.phrasegrams, frozen.threshold = dict(found.scores), -np.inf
        return frozen

    def score_candidate(
        self, word_a: str, word_b: str, in_between: Sequence[str]
    ) -> tuple[str, float] | tuple[None, None]:
        score = self.phrasegrams.get(phrase := self.delimiter.join([word_a, *in_between, word_b]))
        return (None, None) if score is None or score <= self.threshold else (phrase, score)

    def _accepted(self) -> dict[str, float]:
        return {key: score for key, score in self.phrasegrams.items() if score > self.threshold}

    def __str__(self) -> str:
        return (
            f"{type(self).__name__}<{len(self.phrasegrams)} phrases, "
            f"min_count={self.min_count}, threshold={self.threshold}>"
        )


Phraser = FrozenPhrases


class _Joined:
    """A corpus, with each sentence's phrases joined as it is read."""

    def __init__(self, obj: _PhrasesTransformation, corpus: Any) -> None:
        self.obj, self.corpus = obj, corpus

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.obj.__getitem__, self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, place: Any) -> Any:
        return self.obj[self.corpus[place]]
