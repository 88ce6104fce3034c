"""Finding words that belong together, such as new_york (Mikolov et al. 2013)."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from w2v._core import text as core
from w2v._support.arrays import Integers, Values
from w2v._support.messages import setting, warn
from w2v._support.options import Rule, number, one_of, option, signature_from, whole_number
from w2v._support.resources import memory_limit
from w2v.text.corpus import Corpus, EncodedCorpus, already_encoded
from w2v.text.counting import IDS_AT_A_TIME, Pruner, Scan, scan_text
from w2v.text.phrase_table import PhraseRules, PhraseTable, Scores, pack_rules
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Sentences, Source, Text, open_for_reading

NOT_FOR_PHRASES = "phrases", "max_vocabulary"

_THRESHOLDS = {"word2phrase": 100, "npmi": 0.5}
_WORDS = Rule(
    str,
    "a list of words, such as ['of', 'the']",
    lambda words: isinstance(words, tuple) and all(isinstance(word, str) for word in words),
)


@dataclass(frozen=True, kw_only=True)
class PhraseSettings(ReadingSettings):
    scoring: str = option("word2phrase", one_of(*_THRESHOLDS), "word2phrase or npmi.")
    threshold: float | None = option(
        None,
        number("that is finite", math.isfinite).or_none(),
        "Join pairs that score above this. By default 100, or 0.5 for npmi.",
    )
    passes: int = option(1, whole_number(1, 10), "Each further pass finds longer phrases.")
    connectors: tuple[str, ...] = option(
        (), _WORDS, 'Words that may stand inside a phrase, but not at its ends: "of the and".'
    )
    joiner: str = option(
        "_", Rule(str, "a string", lambda text: isinstance(text, str)), "Goes between the words."
    )

    def __post_init__(self) -> None:
        if isinstance(self.connectors, Iterable) and not isinstance(self.connectors, str):
            object.__setattr__(self, "connectors", tuple(self.connectors))
        super().__post_init__()
        if self.scoring == "npmi" and not -1 <= (self.threshold or 0) < 1:
            raise ValueError(
                f"NPMI lies between -1 and 1, and so must {setting('threshold', self.threshold)}; "
                "try 0.5"
            )


@dataclass(frozen=True)
class _Sentences:
    sentences: Sentences | Corpus


@dataclass(frozen=True)
class _Arguments(PhraseSettings, _Sentences):
    threshold: float | None = None
    passes: int = 1


class Phrases(PhraseTable):
    """The pairs of words that meet far more often than chance would have it.

    >>> phrases = w2v.Phrases("corpus.txt", passes=2, connectors=["of", "the"])
    >>> model = w2v.SkipGram("corpus.txt", phrases=phrases).train()
    """

    @signature_from(_Arguments, without=NOT_FOR_PHRASES)
    def __init__(
        self,
        sentences: Sentences | Corpus,
        threshold: float | None = None,
        passes: int = 1,
        **settings: Any,
    ) -> None:
        """Find the pairs that score above `threshold`. Each further pass finds longer phrases."""
        self._rules = _find(sentences, settings | {"threshold": threshold, "passes": passes})
        self._packed = pack_rules(self._rules)


def _find(sentences: Sentences | Corpus, keywords: Mapping[str, Any]) -> PhraseRules:
    if misplaced := [name for name in NOT_FOR_PHRASES if name in keywords]:
        raise TypeError(
            f"{setting(misplaced[0])} is a setting of a Corpus or a model, not of Phrases"
        )
    settings = PhraseSettings.from_keywords(keywords)
    source = _open(sentences, keywords)
    scan, reading = scan_text(source, settings)
    scan.check_has_words()
    if not len(scan.lexicon):
        raise ValueError("there are no phrases to find: the corpus holds no words")

    passes = [best_candidates(scan, settings)]
    while len(passes) < settings.passes and passes[-1]:
        scan.join(passes[-1:], settings.connectors, settings.joiner)
        passes.append(best_candidates(scan, settings))
    tokenizer = settings.stored()["tokenizer"] if isinstance(source, Text) else None
    connectors = frozenset(settings.connectors)
    return PhraseRules(passes, connectors, settings.joiner, tokenizer, reading.segment)


def _open(sentences: Sentences | Corpus, keywords: Mapping[str, Any]) -> Source:
    reading = ReadingSettings.among(keywords)
    corpus = already_encoded(sentences)
    if not isinstance(corpus, EncodedCorpus):
        return open_for_reading(corpus, reading)[0]
    reading.pop("min_count", None)
    corpus.check_agrees(reading)
    if dropped := corpus.stats.tokens_read - len(corpus.ids):
        warn(
            f"the Corpus has dropped {dropped:,} rare words, so the words around each count as "
            "neighbours; for exact scores, give the text, or encode it with "
            f"{setting('min_count', 1)}"
        )
    return corpus.as_source()


def megabytes_for_pairs() -> int:
    """For callers that have no `counting_memory` to offer: a quarter of all there is."""
    return int(min(memory_limit(), 2**50) / 4e6)


class Candidates(NamedTuple):
    """Candidate n has the scan's words ids[starts[n] : starts[n + 1]]."""

    starts: Integers
    ids: Integers
    counts: Integers


def count_candidates(scan: Scan, settings: PhraseSettings) -> Candidates:
    """Those that reach `min_count`."""
    members = np.flatnonzero(scan.counts() >= settings.min_count)
    roles = scan.roles(members, settings.connectors)
    candidates, stream = core.Lexicon(), core.Stream(scan.stream)
    pruner = Pruner(candidates, settings.counting_memory)
    while not stream.is_read:
        stream.count_candidates(IDS_AT_A_TIME // 8, roles, candidates)
        list(pruner.prune())
    pruner.report("pairs of words")

    counts = candidates.counts()
    frequent = np.flatnonzero(counts >= settings.min_count)
    keys = candidates.words(frequent)
    ids = np.frombuffer(b"".join(keys), np.uint32).astype(np.int64)
    starts = np.cumsum([0, *map(len, keys)]) // scan.stream.itemsize
    return Candidates(starts, ids, counts[frequent])


def best_candidates(scan: Scan, settings: PhraseSettings) -> Scores:
    starts, ids, counts = count_candidates(scan, settings)
    word_counts = scan.counts()
    firsts, lasts = word_counts[ids[starts[:-1]]], word_counts[ids[starts[1:] - 1]]
    scores = _score(counts, firsts, lasts, scan.tokens_read, settings)

    threshold = _THRESHOLDS[settings.scoring] if settings.threshold is None else settings.threshold
    return {
        tuple(map(str, scan.words(ids[starts[n] : starts[n + 1]]))): float(scores[n])
        for n in np.flatnonzero(scores > threshold).tolist()
    }


def _score(
    together: Integers, firsts: Integers, lasts: Integers, total: int, settings: PhraseSettings
) -> Values:
    apart = firsts.astype(np.float64) * lasts
    if settings.scoring == "word2phrase":
        return (together - settings.min_count) * float(total) / apart
    return np.asarray(np.log(together * float(total) / apart) / np.log(total / together))
