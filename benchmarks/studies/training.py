"""What each setting of training does to the vectors."""

from typing import Any

import numpy as np

import w2v
from benchmarks.running import Table
from benchmarks.studies.material import WORD_SCORES, Material, means

_EPOCHS = 6  # the default for this corpus, held so that one thing changes at a time
_CHANGES: dict[str, dict[str, Any]] = {
    "A fixed window of 5": {"dynamic_window": False},
    "A fixed window of 3": {"dynamic_window": False, "window_size": 3},
    "No subsampling": {"subsampling": None},
    "Subsampling 1e-3": {"subsampling": 1e-3},
    "Subsampling 1e-5": {"subsampling": 1e-5},
    "Min count 1": {"min_count": 1},
    "Min count 20": {"min_count": 20},
    "1 negative": {"negative_rate": 1},
    "15 negatives": {"negative_rate": 15},
    "Hierarchical softmax": {"loss": "hierarchical"},
    "Subwords of 3 to 6": {"subwords": (3, 6)},
}
_WORDS_FOR_EXACT_SOFTMAX = 2000


def settings(material: Material) -> Table:
    """Each setting of training, changed by itself.

    Every row has 6 epochs of the whole corpus. Scores are means of the seeds, and a difference
    within the second row is noise. The min count changes which items are covered, so its rows do
    not answer the same questions.
    """

    def scores(kind: type[w2v.SkipGram | w2v.CBOW], **changed: Any) -> list[list[float]]:
        models = (kind(material.lines, epochs=_EPOCHS, seed=n, **changed) for n in material.seeds)
        return [material.word_scores(model.train().vectors) for model in models]

    yield "Change", *WORD_SCORES
    defaults = scores(w2v.SkipGram)
    yield "None", *means(defaults)
    yield "(The range of its seeds)", *means([np.ptp(defaults, axis=0).tolist()])
    for name, changed in _CHANGES.items():
        yield name, *means(scores(w2v.SkipGram, **changed))
    yield "CBOW", *means(scores(w2v.CBOW))


def losses(material: Material) -> Table:
    """Negative sampling and hierarchical softmax, beside the exact loss.

    Exact softmax touches every word for every pair, so this is 6 epochs of the small corpus, cut to
    its 2,000 commonest words. Few items are covered, so the scores compare only with each other.
    They are means of the seeds, and the time is the median for the epochs.
    """
    corpus = w2v.Corpus(material.small, max_vocabulary=_WORDS_FOR_EXACT_SOFTMAX)
    yield "Loss", *WORD_SCORES, "Seconds"
    for loss in "negative", "hierarchical", "softmax":
        models = [w2v.SkipGram(corpus, loss=loss, epochs=_EPOCHS, seed=n) for n in material.seeds]
        scores = means(material.word_scores(model.train().vectors) for model in models)
        seconds = np.median([sum(epoch.seconds for epoch in model.history) for model in models])
        yield f"`{loss}`", *scores, f"{seconds:.1f}"
