"""Translation between the halves of a corpus and between two languages, and finding drift.

The halves are models of the first and second half of the corpus's lines, with different seeds,
where a word's translation is itself. The known pairs come from the 5,000 commonest shared words,
and the test is the next 1,500. English to French is the whole corpus against the French novels,
with MUSE's dictionaries.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

import w2v
from benchmarks.running import Table
from benchmarks.studies.material import Material
from w2v.analysis import align, drift, evaluate_translation

Pairs: TypeAlias = Path | list[tuple[str, str]]

_KNOWN, _TESTED = 5000, 1500
_MUSE = "bilingual/en-fr.0-5000.txt", "bilingual/en-fr.5000-6500.txt"


def with_pairs(material: Material) -> Table:
    """Precision of translation, with a dictionary.

    Words tested are those that both sides have. The last two columns use CSLS.
    """
    first, second = material.first_half, material.second_half
    same = [(word, word) for word in _shared(first, second)]
    tested = same[_KNOWN : _KNOWN + _TESTED]
    train, test = (material.data / name for name in _MUSE)
    tasks: dict[str, tuple[w2v.Vectors, w2v.Vectors, Pairs, Pairs]] = {
        "Halves, 5,000 pairs": (first, second, same[:_KNOWN], tested),
        "Halves, 200 pairs": (first, second, same[: _KNOWN : _KNOWN // 200], tested),
        "English to French": (material.english.vectors, material.french, train, test),
    }
    yield "Task", "Map", "Words tested", "At 1, cosine", "At 1, CSLS", "At 5", "At 10"
    for task, (source, target, known, unknown) in tasks.items():
        for name, reweight in ("Rotation", False), ("Reweighted", True):
            alignment = align(source, target, known, reweight=reweight)
            scores = [evaluate_translation(alignment, unknown, method="cosine")]
            scores += [evaluate_translation(alignment, unknown, top) for top in (1, 5, 10)]
            yield task, name, f"{scores[0].covered:,}", *(f"{s.precision:.3f}" for s in scores)


def without_pairs(material: Material) -> Table:
    """Precision of translation, with no dictionary.

    Renamed means that one side's words are replaced by shuffled numbers. Pairs tells how `align`
    found its own, and the time is that of `align`.
    """
    first, (_, text) = material.first_half, material.halves
    others = {
        "Halves": material.second_half,
        "Halves, the second by CBOW": w2v.CBOW(text, seed=1).train().vectors,
        "A half, and a million words": w2v.SkipGram(text[-len(material.small) :]).train().vectors,
    }
    yield "Task", "Pairs", "At 1", "Seconds"
    for task, second in others.items():
        numbers = np.random.default_rng(0).permutation(len(second))
        names = {word: f"#{number}" for word, number in zip(second, numbers, strict=True)}
        renamed = w2v.Vectors(names.values(), second.matrix, second.counts)
        tested = [(word, names[word]) for word in _shared(first, second)[_KNOWN:][:_TESTED]]
        yield f"{task}, renamed", *_unaided(first, renamed, tested, spellings=True)
    for spellings in True, False:
        sides = material.english.vectors, material.french
        yield "English to French", *_unaided(*sides, material.data / _MUSE[1], spellings)


def swapped_words(material: Material) -> Table:
    """Whether `drift` finds words whose meanings were swapped.

    Ten pairs change places in the text of the second half, which is then trained anew. The table
    counts those 20 words among the 40 that `drift` ranks highest, with a draw for each seed.
    """
    first, (_, text) = material.first_half, material.halves
    shared = _shared(first, material.second_half)
    yield "Ranks of the words", "Of 20, in the top 40", "With no control for frequency"
    for start, end in (2000, 5000), (5000, 10_000), (10_000, 20_000):
        runs = []
        for seed in material.seeds:
            ranks = np.random.default_rng(seed).choice(range(start, end), 20, replace=False)
            words = [shared[rank] for rank in ranks]
            swaps = dict(zip(words, reversed(words), strict=True))
            changed = ([swaps.get(word, word) for word in line.split()] for line in text)
            second = w2v.SkipGram(changed, seed=1 + seed).train().vectors
            rankings = (drift(first, second, control=control) for control in (True, False))
            runs.append([sum(each.key in swaps for each in ranking) for ranking in rankings])
        counts = (", ".join(map(str, column)) for column in zip(*runs, strict=True))
        yield f"{start:,} to {end:,}", *counts


def _shared(first: w2v.Vectors, second: w2v.Vectors) -> list[str]:
    """The commonest in the first come first."""
    return [str(word) for word in first if word in second]


def _unaided(
    source: w2v.Vectors, target: w2v.Vectors, tested: Pairs, spellings: bool
) -> Sequence[str]:
    started = time.perf_counter()
    try:
        alignment = align(source, target, spellings=spellings)
    except ValueError:
        return "self-learning", "Refused", f"{time.perf_counter() - started:.0f}"
    seconds = time.perf_counter() - started
    precision = evaluate_translation(alignment, tested).precision
    return alignment.method, f"{precision:.3f}", f"{seconds:.0f}"
