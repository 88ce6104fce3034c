"""The corpora, models and scores that the studies share."""

import csv
import json
import lzma
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

import w2v
from benchmarks.data import ANALOGIES, MEN, SIMLEX, SMALL_LINES, WORDSIM, score, tidy_lines
from w2v.analysis import evaluate_analogies, evaluate_similarity

WORD_SCORES = "WordSim", "MEN", "SimLex", "Analogy: meaning", "Analogy: grammar"

_SIMILARITY = WORDSIM, MEN, SIMLEX


class Documents(NamedTuple):
    texts: list[str]
    labels: list[str]
    split: int  # those before it are to learn from, and the others to test on


@dataclass
class Material:
    """Each part is made when a study first asks for it."""

    data: Path
    seeds: range

    @cached_property
    def lines(self) -> list[str]:
        return tidy_lines(self.data)

    @property
    def small(self) -> list[str]:
        return self.lines[:SMALL_LINES]

    @property
    def halves(self) -> tuple[list[str], list[str]]:
        middle = len(self.lines) // 2
        return self.lines[:middle], self.lines[middle:]

    @cached_property
    def english(self) -> w2v.SkipGram:
        return w2v.SkipGram(self.lines).train()

    @cached_property
    def first_half(self) -> w2v.Vectors:
        return w2v.SkipGram(self.halves[0]).train().vectors

    @cached_property
    def second_half(self) -> w2v.Vectors:
        return w2v.SkipGram(self.halves[1], seed=1).train().vectors

    @cached_property
    def french(self) -> w2v.Vectors:
        return w2v.SkipGram(self.data / "corpora/french-novels.txt.xz").train().vectors

    @cached_property
    def reviews(self) -> Documents:
        with lzma.open(self.data / "documents/imdb-10k.csv.xz", "rt", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        return Documents([row["review"] for row in rows], [row["sentiment"] for row in rows], 5000)

    @cached_property
    def newsgroups(self) -> Documents:
        with lzma.open(self.data / "documents/20newsgroups.jsonl.xz") as file:
            rows = list(map(json.loads, file))
        split = sum(row["split"] == "train" for row in rows)
        return Documents([row["text"] for row in rows], [row["label"] for row in rows], split)

    @cached_property
    def sessions(self) -> list[list[str]]:
        with lzma.open(self.data / "events/ecommerce-sessions.csv.xz", "rt") as file:
            return [line.rstrip().split(",") for line in file]

    @cached_property
    def groceries(self) -> w2v.Corpus:
        return w2v.Corpus(self.data / "baskets/groceries.csv", delimiter=",")

    @cached_property
    def words_tested(self) -> set[str]:
        texts = ((self.data / name).read_text("utf-8") for name in (*_SIMILARITY, ANALOGIES))
        return {word for text in texts for word in text.lower().split()}

    def men_and_analogy(self, model: w2v.SkipGram | w2v.CBOW) -> list[float]:
        return score(model.vectors, self.data)

    def word_scores(self, vectors: w2v.Vectors) -> list[float]:
        scores = [evaluate_similarity(vectors, self.data / name).spearman for name in _SIMILARITY]
        sections = evaluate_analogies(vectors, self.data / ANALOGIES).sections
        for of_grammar in False, True:
            part = [s for name, s in sections.items() if name.startswith("gram") == of_grammar]
            scores.append(sum(s.correct for s in part) / sum(s.covered for s in part))
        return scores


def means(runs: Iterable[Sequence[float]]) -> list[str]:
    return [f"{mean:.3f}" for mean in np.mean(list(runs), axis=0)]
