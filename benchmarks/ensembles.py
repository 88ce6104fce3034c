"""What several runs buy: better vectors, steadier neighbours, intervals, and tested changes.

Everything has two threads, and w2v has no other setting than those that a row names.

The recipes of `best` were chosen on WordSim, MTurk, SimVerb and MSR's analogies, and on two of the
fourteen sections of Google's: capital-common-countries and family. MEN, Rare Words and SimLex had
no part in that, and nor had any corpus but Wikipedia.
"""

import lzma
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from statistics import mean, median
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from benchmarks.data import ANALOGIES, CORPUS, MEN, RARE_WORDS, SIMLEX
from benchmarks.documents import IMDB, NEWSGROUPS
from benchmarks.items import SESSIONS
from benchmarks.running import Bench, Suite, Table, in_new_process, jobs_apart, summaries, timed
from benchmarks.training import JOBS as TRAINING_JOBS
from benchmarks.training import Run, measure

if TYPE_CHECKING:
    from w2v import Vectors

T = TypeVar("T")
Documents: TypeAlias = list[list[str]]

NOVELS = "corpora/french-novels.txt.xz"
_COMMON, _PAIRS, _SPLITS, _PLANTED = 5000, 2000, 10, 20


def best_vectors(bench: Bench) -> Table:
    """`Ensemble.best` beside the default, the mean of five runs, and gensim's skip-gram job.

    Times are from the text to the vectors, and take turns. Pairs with an unknown word are left out.
    """
    import w2v
    from benchmarks.studies.material import Material, means

    material = Material(bench.data, bench.seeds)
    corpora: dict[str, Any] = {
        "Wikipedia": bench.corpus(),
        "The small corpus": bench.corpus("small"),
        "Newsgroups": material.newsgroups.texts,
        "Reviews": material.reviews.texts,
    }
    trainers: dict[str, Callable[..., Any]] = {
        "Default": w2v.SkipGram,
        "Default, 300 dimensions": partial(w2v.SkipGram, embedding_dimension=300),
        "Five runs": w2v.Ensemble,
        "Best": w2v.Ensemble.best,
    }
    scored = "MEN", "Rare Words", "SimLex", "Analogy", "Semantic", "Syntactic"
    yield "Corpus", "Vectors", "Seconds", *scored
    for corpus, text in corpora.items():
        runs: dict[str, list[tuple[float, list[float]]]] = {name: [] for name in trainers}
        peer = []
        for seed in bench.seeds:
            for name, trainer in trainers.items():
                seconds, vectors = timed(_trained, trainer, text, seed)
                runs[name].append((seconds, _scores(vectors, bench)))
            if corpus == "Wikipedia":
                run = Run(TRAINING_JOBS["skip-gram"], "gensim", text, bench.data, 2, seed)
                peer.append(in_new_process(measure, run))
        for name, own in runs.items():
            yield corpus, name, f"{median(s for s, _ in own):.1f}", *means(row for _, row in own)
        if peer:
            _, men, simlex, rare, analogy = means(run.scores[""] for run in peer)
            seconds = median(run.seconds for run in peer)
            yield corpus, "gensim's skip-gram", f"{seconds:.1f}", men, rare, simlex, analogy, "", ""


def _trained(trainer: Callable[..., Any], text: Any, seed: int) -> "Vectors":
    vectors: Vectors = trainer(text, seed=seed, threads=2).train(progress=False).vectors
    return vectors


def _scores(vectors: "Vectors", bench: Bench) -> list[float]:
    from w2v.analysis import evaluate_analogies, evaluate_similarity

    files = MEN, RARE_WORDS, SIMLEX
    scores = [evaluate_similarity(vectors, bench.data / name).spearman for name in files]
    analogies = evaluate_analogies(vectors, bench.data / ANALOGIES)
    halves = (
        [s for name, s in analogies.sections.items() if name.startswith("gram") == is_syntactic]
        for is_syntactic in (False, True)
    )
    parts = (sum(s.correct for s in half) / sum(s.covered for s in half) for half in halves)
    return [*scores, analogies.accuracy, *parts]


def best_for_items(bench: Bench) -> Table:
    """`Ensemble.best` on ids: is a session's last item among the ten nearest to the one before?

    The last item of every session is held out. A pair of one item twice is not scored.
    """
    import w2v
    from benchmarks.studies.material import Material

    sessions = [each for each in Material(bench.data, bench.seeds).sessions if len(each) > 2]
    corpus = w2v.Corpus([each[:-1] for each in sessions])
    trainers: dict[str, Callable[..., Any]] = {
        "Default": w2v.SkipGram,
        "Five runs": w2v.Ensemble,
        "Best": w2v.Ensemble.best,
    }
    yield "Vectors", "Hits in ten"
    for name, trainer in trainers.items():
        rates = []
        for seed in bench.seeds:
            vectors = _trained(trainer, corpus, seed)
            pairs = [(a, b) for *_, a, b in sessions if a != b and a in vectors and b in vectors]
            found = np.array(vectors.keys)[vectors.neighbours([a for a, _ in pairs])[0]]
            rates.append(mean(b in near for (_, b), near in zip(pairs, found, strict=True)))
        yield name, f"{mean(rates):.3f}"


def _texts(bench: Bench) -> Iterator[tuple[str, Documents]]:
    """About a million words of each, as tokens."""
    from benchmarks.studies.material import Material
    from w2v.text.settings import Tokenization

    material, split = Material(bench.data, bench.seeds), Tokenization().tokenize
    with lzma.open(bench.data / NOVELS, "rt", encoding="utf-8") as file:
        novels = [line for line in file if line.strip()]
    texts = {
        "The small corpus": material.small,
        "Reviews": material.reviews.texts[::2],
        "Newsgroups": material.newsgroups.texts[::5],
        "French novels": novels[: len(novels) // 4],
    }
    for name, documents in texts.items():
        yield name, [list(map(str, split(text))) for text in documents]


def agreement(bench: Bench) -> Table:
    """Neighbours that two seeds share, and how often an interval holds a fresh ensemble's value.

    Ten neighbours are compared, for and among the 5,000 commonest words. Intervals are of pairs
    from the whole vocabulary, half at random and half from a word's ten nearest in a third model.
    For a resampled ensemble, each has one random half of the documents.
    """
    import w2v

    levels = 0.95, 0.8, 0.5
    held = (f"{kind} {level:.0%}" for kind in ("Held at", "Resampled,") for level in levels)
    yield "Corpus", "Shared: one run", "Shared: five", *held
    for name, documents in _texts(bench):
        corpus, rows = w2v.Corpus(documents), []
        for seed in bench.seeds:
            random, seeds = np.random.default_rng(seed), (2 * seed, 2 * seed + 1)
            singles = [w2v.SkipGram(corpus, seed=each).train().vectors for each in seeds]
            fives = [w2v.Ensemble(corpus, seed=each).train() for each in seeds]
            halves = [
                w2v.Ensemble(half, resample=True, seed=each).train()
                for half, each in zip(_halves(documents, random), seeds, strict=True)
            ]
            row = [_shared(*singles), _shared(*(each.vectors for each in fives))]
            for first, fresh in fives, halves:
                pairs = _pairs(singles[0], [first.vectors, fresh.vectors], random)
                values = np.array([fresh.vectors.similarity(*pair) for pair in pairs])
                for level in levels:
                    _, low, high = np.transpose([first.similarity(*p, level=level) for p in pairs])
                    row.append(np.mean((low <= values) & (values <= high)))
            rows.append(row)
        yield name, *(f"{share:.0%}" for share in np.mean(rows, axis=0))


def _halves(documents: list[T], random: np.random.Generator) -> list[list[T]]:
    parts = np.array_split(random.permutation(len(documents)), 2)
    return [[documents[number] for number in np.sort(part)] for part in parts]


def _shared(first: "Vectors", second: "Vectors") -> float:
    common = first.keys[:_COMMON]
    a, b = (vectors.neighbours(common, among=common)[0] for vectors in (first, second))
    return float((a[:, :, None] == b[:, None]).any(axis=2).mean())


def _pairs(
    guide: "Vectors", tables: Sequence["Vectors"], random: np.random.Generator
) -> list[tuple[Any, Any]]:
    keys = [key for key in guide if all(key in table for table in tables)]
    firsts, others = ([keys[n] for n in random.choice(len(keys), _PAIRS // 2)] for _ in "ab")
    rows = guide.neighbours(firsts, among=keys)[0]
    near = [guide.keys[random.choice(own)] for own in rows]
    return [(a, b) for a, b in zip(2 * firsts, others + near, strict=True) if a != b]


def changes_found(bench: Bench) -> Table:
    """`changes` between random halves of a corpus's documents, and with 20 words planted.

    Each is seen 100 to 1,000 times, and in the second half takes another's place. "Wikipedia by
    passages" deals out runs of 50 lines, of which `changes` is not told. The last column is for the
    plain way: a model of each half, and the 20 words that `drift` ranks highest.
    """
    import w2v
    from w2v.analysis import changes, drift

    texts = {name: (documents, 1) for name, documents in _texts(bench)}
    texts["Wikipedia by passages"] = texts["The small corpus"][0], 50
    yield "Corpus", "Seconds", "Splits with no word", "Planted: found", "False", "Found by `drift`"
    for name, (documents, length) in texts.items():
        counts = Counter(word for document in documents for word in document)
        candidates = sorted(word for word, count in counts.items() if 100 <= count <= 1000)
        runs = [documents[a:b] for a, b in pairwise([*range(0, len(documents), length), None])]
        seconds, quiet, found, false, plain = [], 0, [], [], []
        for seed in range(_SPLITS):
            random = np.random.default_rng(seed)
            early, late = ([x for run in half for x in run] for half in _halves(runs, random))
            elapsed, result = timed(changes, {"early": early, "late": late})
            seconds.append(elapsed)
            quiet += not result
            if seed not in bench.seeds:
                continue
            words = random.choice(candidates, _PLANTED, replace=False).tolist()
            swaps = dict(zip(words, reversed(words), strict=True))
            planted = [[swaps.get(word, word) for word in document] for document in late]
            reported = set(changes({"early": early, "late": planted}).keys)
            found.append(len(reported & set(words)))
            false.append(len(reported - set(words)))
            models = (w2v.SkipGram(half).train().vectors for half in (early, planted))
            plain.append(sum(each.key in swaps for each in drift(*models, top=_PLANTED)))
        columns = (", ".join(map(str, column)) for column in (found, false, plain))
        yield name, f"{median(seconds):.1f}", f"{quiet} of {_SPLITS}", *columns


JOBS = {
    "best": best_vectors,
    "best-for-items": best_for_items,
    "agreement": agreement,
    "changes": changes_found,
}
SUITE = Suite(
    jobs_apart(JOBS),
    {"ensembles": summaries(JOBS)},
    [CORPUS, MEN, RARE_WORDS, SIMLEX, ANALOGIES, IMDB, NEWSGROUPS, SESSIONS, NOVELS],
)
