"""A model in gensim's form to and from our own state."""

from dataclasses import replace

import numpy as np

from w2v.compat.gensim._training import Training
from w2v.text.vocabulary import Vocabulary
from w2v.training.state import Readout, State
from w2v.training.weights import Weights


def take_state(model: Training, state: State) -> None:
    model._adopt(state.vocabulary.words, state.vocabulary.counts)
    model.wv._take_rows(state.weights.inputs, state.ngram_rows)
    (model.syn1 if model.hs else model.syn1neg)[:] = state.weights.outputs
    model.history, model.corpus_total_words = list(state.history), state.vocabulary.total


def as_state(model: Training) -> State:
    if not len(model.wv):
        raise RuntimeError("the vocabulary is empty; call build_vocab first")
    if not (model.sg or model.cbow_mean):
        raise ValueError("a native CBOW has no `cbow_mean=0`; use model.wv.to_native()")
    model._check_fits_together()
    counts = model.wv.expandos["count"].astype(np.int64).clip(min=1)
    order = np.argsort(-counts, kind="stable")
    keys = model.wv._contents().keys.at(order.tolist())
    vocabulary = Vocabulary(keys, counts[order])
    ngrams = model.wv._ngrams_of(vocabulary.words)
    threshold = model._threshold(vocabulary.total, model.sample) / vocabulary.total
    settings = replace(
        model._native_settings(),
        tokenizer="whitespace",
        min_count=max(1, round(model.min_count)),
        subsampling=threshold if threshold < 1 else None,
    )
    if ngrams:
        lengths = max(1, ngrams.table.shortest), ngrams.table.longest
        settings = replace(settings, subwords=lengths, buckets=ngrams.table.buckets)
    outputs = model.syn1neg[order] if model.negative else model.syn1
    weights = Weights.copy_of(model.wv._own_rows[order], outputs, ngrams.rows if ngrams else None)
    return State(
        "skip-gram" if model.sg else "cbow",
        settings,
        vocabulary,
        weights,
        ngrams.table if ngrams else None,
        Readout(0, np.zeros(len(order), bool)),
        tuple(model.history),
    )
