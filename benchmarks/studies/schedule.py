"""The default schedule and `vectors`, beside their nearest alternatives."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import w2v
from benchmarks.data import MEN, MTURK, SMALL_LINES, WORDSIM, prose, score
from benchmarks.running import Table
from benchmarks.studies.material import Material


def alternatives(material: Material) -> Table:
    """The default epochs, step and `vectors`, with one changed at a time.

    Both models train on the small corpus and on the whole, read with the `clean` tokenizer. Scores
    are means of the seeds. The defaults were chosen on this corpus and these test sets, except
    MTurk, which is held out.
    """
    data, seeds = material.data, material.seeds
    corpora = [_read_corpus(data, lines) for lines in (SMALL_LINES, None)]
    yield "Model", "Choice", "Small: WordSim, MEN, MTurk, analogy", "Whole: the same"
    for kind in w2v.SkipGram, w2v.CBOW:
        scores = defaultdict(list)
        for corpus, seed in itertools.product(corpora, seeds):
            for name, vectors in _choices(kind, corpus, seed):
                scores[name].append(score(vectors, data, (WORDSIM, MEN, MTURK)))
        for name, runs in scores.items():
            means = np.reshape(runs, (len(corpora), len(seeds), -1)).mean(axis=1)
            yield kind.__name__, name, *(", ".join(f"{mean:.3f}" for mean in row) for row in means)


def _read_corpus(data: Path, lines: int | None) -> w2v.Corpus:
    text = itertools.islice(filter(w2v.preprocess_line, prose(data)), lines)
    return w2v.Corpus(text, tokenizer="clean")


def _choices(
    kind: type[w2v.SkipGram | w2v.CBOW], corpus: w2v.Corpus, seed: int
) -> Iterator[tuple[str, w2v.Vectors]]:
    model = kind(corpus, seed=seed).train()
    yield "default", model.vectors
    yield "raw `w0`", w2v.Vectors(model.idx2word, model.w0)
    yield "centred `w0`", w2v.Vectors(model.idx2word, model.w0 - model.w0.mean(axis=0))

    epochs, step = model.settings.epochs, model.settings.stepsize
    assert epochs is not None
    assert step is not None
    changes: dict[str, dict[str, Any]] = {
        "half the epochs": {"epochs": round(epochs / 2)},
        "twice the epochs": {"epochs": epochs * 2},
        "half the step": {"stepsize": step / 2},
        "twice the step": {"stepsize": step * 2},
    }
    for name, changed in changes.items():
        yield name, kind(corpus, seed=seed, **changed).train().vectors
