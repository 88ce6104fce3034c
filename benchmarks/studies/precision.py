"""`precision="auto"` beside floats, on the jobs that 16 bits might not suit."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import permutations
from typing import Any, TypeAlias

import numpy as np

import w2v
from benchmarks.running import Table
from benchmarks.studies.defaults import hit_rate, in_group, planted_baskets
from benchmarks.studies.material import Material, means

Model: TypeAlias = w2v.SkipGram | w2v.CBOW

_PRECISIONS = "auto", "float32"
_COMMON_WORDS = 5000


def auto_and_floats(material: Material) -> Table:
    """16 bits beside floats, on the jobs that 16 bits might not suit.

    Scores are means of the seeds. The hit rate and the planted groups are those of
    `study-subsampling`. The last row is the share of the ten nearest words, for the 5,000
    commonest, that floats from another seed find too. The last two columns are of the last seed.
    """
    yield "Job", "Score", '`"auto"`', '`"float32"`', '`"auto"` ends in', "Largest weight"
    for job, score, make, measure in _jobs(material):
        cells: list[str] = []
        for precision in reversed(_PRECISIONS):
            runs = []
            for seed in material.seeds:
                runs.append(measure(model := make(seed, precision).train()))
            cells.insert(0, ", ".join(means(runs)))
        yield job, score, *cells, *_ending(model)
    yield _agreement(material)


def _jobs(
    material: Material,
) -> Iterator[tuple[str, str, Callable[[int, str], Model], Callable[[Any], list[float]]]]:
    def new(kind: type[Model], text: Any, **settings: Any) -> Callable[[int, str], Model]:
        return lambda seed, precision: kind(text, **settings, seed=seed, precision=precision)

    def of_words(model: Model) -> list[float]:
        return material.men_and_analogy(model)

    words, whole = "MEN, analogy", w2v.Corpus(material.lines)
    long_cbow = new(w2v.CBOW, whole, negative_rate=20, epochs=15)
    yield "CBOW, 20 negatives, 15 epochs", words, long_cbow, of_words
    wide = new(w2v.SkipGram, material.small, embedding_dimension=1000)
    yield "1,000 dimensions, small corpus", words, wide, of_words

    shop = new(w2v.SkipGram, [session[:-1] for session in material.sessions], epochs=100)
    yield (
        "Sessions, 100 epochs",
        "Hit rate",
        shop,
        lambda m: [hit_rate(m.vectors, material.sessions)],
    )
    few = new(w2v.SkipGram, planted_baskets(20, 3), subsampling=None)
    yield "20 items, no subsampling", "Planted groups", few, lambda m: [in_group(m.vectors)]

    first = w2v.SkipGram(material.halves[0]).train()

    def update(_: int, precision: str) -> Model:
        return deepcopy(first).update(material.halves[1], stepsize=0.001, precision=precision)

    yield "The second half as an update, step 0.001", words, update, of_words


def _agreement(material: Material) -> tuple[str, ...]:
    """With floats from another seed, which is as well as two runs can agree."""
    novels = w2v.Corpus(material.data / "corpora/french-novels.txt.xz")
    seeds, nearest = range(max(2, len(material.seeds))), {}
    for precision in reversed(_PRECISIONS):
        for seed in seeds:
            model = w2v.SkipGram(novels, seed=seed, precision=precision).train()
            rows, _ = model.vectors.neighbours(model.vectors.keys[:_COMMON_WORDS], top=10)
            nearest[precision, seed] = rows

    def shared(precision: str, seed: int, other: int) -> list[float]:
        both = nearest[precision, seed][:, :, None] == nearest["float32", other][:, None]
        return [float(both.any(axis=2).mean())]

    cells = (means(shared(p, *pair) for pair in permutations(seeds, 2))[0] for p in _PRECISIONS)
    return "French novels", "Ten nearest, shared with floats", *cells, *_ending(model)


def _ending(model: Model) -> tuple[str, str]:
    is_fixed = model.history[-1].precision == "int16"
    largest = max(np.abs(model.w0).max(), np.abs(model.w1).max())
    return "16 bits" if is_fixed else "Floats", f"{largest:.1f}"
