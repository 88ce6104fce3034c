"""The defaults beside their alternatives, on data that is unlike cleaned Wikipedia."""

import lzma
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import accumulate, combinations, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import w2v
from benchmarks.data import CORPUS
from benchmarks.running import Table
from benchmarks.studies.material import Material, means
from w2v.models.model import state_of

_READINGS = 9
_BASE_LINES, _NEW_LINES, _SMALL_UPDATES = 300_000, 2000, 12
_PLANTED = [(items, size) for items in (20, 200, 2000) for size in (3, 20)]


def tokenizers(material: Material) -> Table:
    """The tokenizers' speed and quality, on raw English.

    That is the Wikipedia file as it comes, with its capitals, punctuation and `<doc>` lines.
    Reading is the median of nine times for `Corpus(path)`. Scores are means of the seeds.
    """
    with TemporaryDirectory() as folder:
        raw = Path(folder, "raw")
        raw.write_bytes(lzma.decompress((material.data / CORPUS).read_bytes()))
        seconds: dict[str, list[float]] = {"clean": [], "unicode": []}
        for name in [*seconds] * _READINGS:  # in turns, since machines drift
            started = time.perf_counter()
            w2v.Corpus(raw, tokenizer=name)
            seconds[name].append(time.perf_counter() - started)
        yield "Tokenizer", "Reading, s", "MEN", "Analogy"
        for name, times in seconds.items():
            models = (w2v.SkipGram(raw, tokenizer=name, seed=n).train() for n in material.seeds)
            scores = means(material.men_and_analogy(model) for model in models)
            yield f"`{name}`", f"{np.median(times):.2f}", *scores


def segmenting(material: Material) -> Table:
    """How well words are found in scripts without spaces.

    The score is the F1 of the words against those of the treebanks, punctuation aside. ICU alone is
    its word breaker on whole lines.
    """
    from icu4py.breakers import WordBreaker

    yield "Language", "w2v", "ICU alone"
    for name in "chinese", "japanese", "thai":
        text, gold = (
            lzma.decompress(material.data.joinpath("languages", file).read_bytes()).decode()
            for file in (f"{name}.txt.xz", f"{name}.words.txt.xz")
        )
        ours = w2v.SkipGram(text.splitlines()).train().vectors.tokenize
        scores = [
            _word_f1([split(line) for line in text.splitlines()], gold.splitlines())
            for split in (ours, lambda line: [*WordBreaker(line, "und")])
        ]
        yield name.title(), *means([scores])


def subsampling(material: Material) -> Table:
    """Thresholds of subsampling, on baskets, sessions and text.

    Planted groups  The lowest share of five nearest neighbours that are in an item's own group of
                    ten, over catalogues of 20, 200 and 2,000 items, baskets of 3 and 20, and seeds.
    Groceries       The share of five nearest neighbours that two seeds agree on; nan for one seed.
    Sessions        How often a shop session's last item, which is not trained on, is among the ten
                    nearest to the one before. Like MEN, it is the mean of the seeds.
    Seconds         The median time of the epochs on the small corpus.
    """
    groceries, sessions = material.groceries, material.sessions

    def trained(text: Any, threshold: Any) -> list[w2v.SkipGram]:
        return [w2v.SkipGram(text, subsampling=threshold, seed=n).train() for n in material.seeds]

    yield "`subsampling`", "Planted groups", "Groceries", "Sessions", "MEN, 1M words", "Seconds"
    for threshold in "auto", 1e-4, 1e-3, None:
        planted = min(
            in_group(model.vectors)
            for shape in _PLANTED
            for model in trained(planted_baskets(*shape), threshold)
        )
        agreed = agreement([model.vectors for model in trained(groceries, threshold)])
        shops = trained([session[:-1] for session in sessions], threshold)
        texts = trained(material.small, threshold)
        scores = means(
            [
                planted,
                agreed,
                hit_rate(shop.vectors, sessions),
                material.men_and_analogy(text)[0],
            ]
            for shop, text in zip(shops, texts, strict=True)
        )
        seconds = np.median([sum(epoch.seconds for epoch in text.history) for text in texts])
        yield f"`{threshold!r}`", *scores, f"{seconds:.1f}"


def updates(material: Material) -> Table:
    """Updating a model with more text, beside training on all of it at once.

    Each cell is MEN and analogy accuracy, for one seed: of the first text, after an `update` with
    each further one, and of all the text together. With whole steps is the plain alternative, in
    which known words take the same step as new ones.
    """
    lines, middle = material.lines, len(material.lines) // 2
    parts = [lines[n : n + 10_000] for n in range(0, 10_000 * _SMALL_UPDATES, 10_000)]
    tasks = {
        "300,000 lines, and the last 2,000": [lines[:_BASE_LINES], lines[-_NEW_LINES:]],
        "The same, and 3,000 film reviews": [lines[:_BASE_LINES], material.reviews.texts[:3000]],
        "The first half, and the second": [lines[:middle], lines[middle:]],
        f"{_SMALL_UPDATES} times 10,000 lines": parts,
    }
    yield "Texts", "Before", "Updated", "With whole steps", "All at once"
    for task, (first, *others) in tasks.items():
        before = w2v.SkipGram(first).train()
        updated, whole = deepcopy(before), deepcopy(before)
        for text in others:
            updated.update(text).train()
            state_of(whole.update(text)).pending_run().rates = None
            whole.train()
        at_once = w2v.SkipGram([line for text in (first, *others) for line in text]).train()
        scores = (
            means([material.men_and_analogy(model)]) for model in (before, updated, whole, at_once)
        )
        yield task, *map(", ".join, scores)


def new_words(material: Material) -> Table:
    """How many occurrences an update needs to place a new word.

    A model of the first 300,000 lines is updated with the last 2,000, in which ten words between
    ranks 200 and 5,000 have new names. The table counts those whose old name is then among their 20
    nearest.
    """
    base = w2v.SkipGram(material.lines[:_BASE_LINES]).train()
    text = [line.split() for line in material.lines[-_NEW_LINES:]]
    counts = Counter(word for line in text for word in line)
    yield "Occurrences in the new text", "Of 10, for five draws of the words"
    for low, high in (5, 9), (10, 19), (20, 39), (40, 99):
        words = [str(word) for word in base.idx2word[200:5000] if low <= counts[str(word)] <= high]
        hits = []
        for seed in range(5):
            chosen = np.random.default_rng(seed).choice(words, 10, replace=False).tolist()
            names = {word: f"new{number}" for number, word in enumerate(chosen)}
            renamed = [[names.get(word, word) for word in line] for line in text]
            similar = deepcopy(base).update(renamed).train().vectors.most_similar
            hits.append(sum(old in dict(similar(new, top=20)) for old, new in names.items()))
        yield f"{low} to {high}", ", ".join(map(str, hits))


def _word_f1(found: Sequence[Sequence[Any]], gold: Sequence[str]) -> float:
    """A word is its span among the line's letters and digits, so punctuation does not count."""

    def spans(lines: Sequence[Sequence[Any]]) -> Iterator[tuple[int, int, int]]:
        for number, words in enumerate(lines):
            ends = accumulate((sum(map(str.isalnum, word)) for word in words), initial=0)
            yield from ((number, start, end) for start, end in pairwise(ends) if start < end)

    ours, theirs = set(spans(found)), set(spans([line.split() for line in gold]))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def planted_baskets(items: int, size: int) -> Any:
    """Baskets, each from one group of ten items. An item comes about 60 times."""
    random, baskets = np.random.default_rng(0), 60 * items // size
    groups = random.integers(items // 10, size=(baskets, 1))
    return 10 * groups + random.integers(10, size=(baskets, size))


def in_group(vectors: w2v.Vectors) -> float:
    groups = np.array(vectors.keys) // 10
    return float(np.mean(groups[vectors.neighbours(vectors.keys, top=5)[0]] == groups[:, None]))


def agreement(runs: list[w2v.Vectors]) -> float:
    if len(runs) < 2:
        return np.nan
    lists = [vectors.neighbours(vectors.keys, top=5)[0] for vectors in runs]
    pairs = (pair for both in combinations(lists, 2) for pair in zip(*both, strict=True))
    return float(np.mean([len({*first} & {*second}) / 5 for first, second in pairs]))


def hit_rate(vectors: w2v.Vectors, sessions: list[list[str]]) -> float:
    known = [session[-2:] for session in sessions if session[-2] in vectors]
    hits = sum(last in dict(vectors.most_similar(before)) for before, last in known)
    return hits / len(sessions)
