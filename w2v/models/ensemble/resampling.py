"""Bootstrap samples of a corpus's documents (Antoniak and Mimno 2018)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from w2v._support.messages import counted, setting
from w2v.text.corpus import EncodedCorpus, already_encoded, read_corpus
from w2v.text.tagged import read_tagged

_FEWEST_DOCUMENTS = 10


def read_for_resampling(texts: Any, per_file: bool, keywords: Mapping[str, Any]) -> EncodedCorpus:
    """With one sentence for each document, so that a row of several lines is drawn whole."""
    if isinstance(texts := already_encoded(texts), EncodedCorpus):
        if per_file:
            raise TypeError(
                f"an encoded corpus has lost its files; leave out {setting('per_file')}"
            )
        corpus = read_corpus(texts, keywords)
    else:
        tagged = read_tagged(texts, None, per_file, keywords)[0]
        info = tagged.vocabulary, tagged.settings, tagged.stats, tagged.files
        corpus = EncodedCorpus(*info, tagged.ids, tagged.offsets)
    if corpus.sentences < _FEWEST_DOCUMENTS:
        unit = "file" if per_file else "line"
        remedy = f"leave out {setting('per_file')}" if per_file else "put each paragraph on a line"
        raise ValueError(
            f"{setting('resample')} draws whole {unit}s, and needs at least {_FEWEST_DOCUMENTS}, "
            f"but the text has {counted(corpus.sentences, unit)}; {remedy}"
        )
    return corpus


def bootstrap_sample(corpus: EncodedCorpus, run: int, runs: int, seed: int) -> EncodedCorpus:
    """A balanced one (Davison et al. 1986): over all runs, each sentence is drawn equally often.

    So every word gets a vector, and the mean of the runs favours no document.
    """
    random, left = np.random.default_rng(seed), np.full(corpus.sentences, runs)
    for earlier in range(run + 1):
        left -= (times := random.binomial(left, 1 / (runs - earlier)))
    drawn = np.repeat(np.arange(corpus.sentences), times)
    # Copies side by side would be one large step.
    return corpus.sample(random.permutation(drawn))
