"""What post-processing does to a model's `vectors`, and to its raw input weights."""

from collections.abc import Callable
from functools import partial

from benchmarks.data import STS_DEV
from benchmarks.running import Table
from benchmarks.studies.material import WORD_SCORES, Material, means
from w2v import Vectors
from w2v.analysis import SentenceEncoder, centre, evaluate_sentences, pca, remove_top, whiten

_CHANGES: dict[str, Callable[[Vectors], Vectors]] = {
    "None": lambda vectors: vectors,
    "Centred": centre,
    "Top 1 removed": remove_top,
    "Top 5 removed": partial(remove_top, components=5),
    "Whitened": whiten,
    "Whitened by frequency": partial(whiten, weighted=True),
    "PCA to 50": partial(pca, dimension=50),
}


def changes(material: Material) -> Table:
    """Centring, removing directions, whitening and PCA.

    There is one model. Its `vectors` are centred already, and raw `w0` is what other trainers give.
    The last column takes a sentence as the plain mean of its words.
    """
    model = material.english
    raw = Vectors(model.idx2word, model.w0, model.vectors.counts)
    yield "Vectors", "Change", *WORD_SCORES, "STS dev, plain mean"
    for kind, vectors in ("`vectors`", model.vectors), ("Raw `w0`", raw):
        for name, change in _CHANGES.items():
            changed = change(vectors)
            encoder = SentenceEncoder(changed, "mean", 0, tokenizer="unicode")
            sentences = evaluate_sentences(encoder, material.data / STS_DEV).spearman
            yield kind, name, *means([[*material.word_scores(changed), sentences]])
