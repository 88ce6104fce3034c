"""Doc2Vec beside gensim's, and the study behind its defaults.

Vectors come from all the documents, without their labels. Accuracy is that of logistic regression
(C = 10, rows of length 1), from the train part to the test part. The newsgroups come sorted by
label, and are shuffled. Both trainers get the same tokens, and two threads.
"""

import csv
import json
import lzma
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

from benchmarks.data import STS_DEV, STS_TEST, STS_TRAIN
from benchmarks.running import Bench, Suite, Table, jobs_apart, summaries, timed

IMDB, NEWSGROUPS = "documents/imdb-10k.csv.xz", "documents/20newsgroups.jsonl.xz"
LEE = "documents/lee.cor", "documents/lee_background.cor", "documents/similarities0-1.txt"
THREADS, INFERRED = 2, 1000

# gensim's settings, tuned for PV-DBOW and its own for PV-DM; and ours for the same.
METHODS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "PV-DBOW": (
        {"dm": 0, "epochs": 20, "min_count": 2, "sample": 0},
        {"method": "dbow", "epochs": 20, "min_count": 2, "subsampling": 0},
    ),
    "PV-DM": ({}, {"method": "dm", "epochs": 10, "min_count": 5, "subsampling": 1e-3}),
}
AS_GENSIM = {"embedding_dimension": 100, "stepsize": 0.025}


class Task(NamedTuple):
    texts: list[str]
    score: Callable[..., float]  # of a row for each text


def unit(rows: Any) -> Any:
    from sklearn.preprocessing import normalize

    return normalize(rows)


def accuracy(labels: Any, is_train: Any, rows: Any, test_rows: Any = None) -> float:
    """`test_rows` take the place of the test part's."""
    from sklearn.linear_model import LogisticRegression

    classifier = LogisticRegression(C=10, max_iter=1000).fit(unit(rows[is_train]), labels[is_train])
    tested = rows[~is_train] if test_rows is None else test_rows
    return float(classifier.score(unit(tested), labels[~is_train][: tested.shape[0]]))


def correlation(measure: Any, first: Any, second: Any, scores: Any, rows: Any) -> float:
    from scipy.sparse import csr_array

    units = csr_array(unit(rows))
    return float(measure(units[first].multiply(units[second]).sum(axis=1), scores)[0])


def classified(texts: Sequence[str], labels: Sequence[str], is_train: Sequence[bool]) -> Task:
    return Task(list(texts), partial(accuracy, np.array(labels), np.array(is_train)))


def reviews(data: Path) -> Task:
    with lzma.open(data / IMDB, "rt", encoding="utf-8", newline="") as file:
        texts, labels = zip(*list(csv.reader(file))[1:], strict=True)
    return classified(texts, labels, [n < 5000 for n in range(len(texts))])


def posts(data: Path, pattern: str = r"(?s)(.*)") -> Task:
    with lzma.open(data / NEWSGROUPS, "rt", encoding="utf-8") as file:
        rows = list(map(json.loads, file))
    rows = [rows[n] for n in np.random.default_rng(0).permutation(len(rows))]
    texts = [re.findall(pattern, row["text"])[0] for row in rows]
    return classified(texts, [r["label"] for r in rows], [r["split"] == "train" for r in rows])


def sentence_pairs(data: Path) -> Task:
    from scipy.stats import spearmanr

    parts = ((data / name).read_text("utf-8") for name in (STS_TRAIN, STS_DEV, STS_TEST))
    rows = [line.split("\t") for part in parts for line in part.rstrip("\n").split("\n")]
    first, scores = np.arange(0, 2 * len(rows), 2), [float(row[4]) for row in rows]
    texts = [text for row in rows for text in row[5:7]]
    return Task(texts, partial(correlation, spearmanr, first, first + 1, scores))


def news_items(data: Path) -> Task:
    """The 50 that people compared, and then the 300 others."""
    from scipy.stats import pearsonr

    texts = [line for name in LEE[:2] for line in (data / name).read_text("latin-1").split("\n")]
    pairs = np.triu_indices(50, 1)
    return Task(texts, partial(correlation, pearsonr, *pairs, np.loadtxt(data / LEE[2])[pairs]))


TASKS: dict[str, Callable[[Path], Task]] = {
    "IMDB": reviews,
    "20 Newsgroups": posts,
    "Their subject lines": partial(posts, pattern=r"(?m)^Subject: ?(.*)"),
    "STS": sentence_pairs,
    "Lee": news_items,
}


@cache
def task_of(data: Path, name: str) -> Task:
    return TASKS[name](data)


def tagged(texts: Sequence[str]) -> list[Any]:
    from w2v.compat.gensim import TaggedDocument
    from w2v.text.settings import Tokenization

    split = Tokenization(segment=False).tokenize
    return [TaggedDocument(split(" ".join(text.split())), [n]) for n, text in enumerate(texts)]


def native(texts: Sequence[Any], seed: int, **settings: Any) -> Any:
    import w2v

    return w2v.Doc2Vec(texts, threads=THREADS, seed=seed, **settings).train(progress=False)


def trainers(documents: list[Any], method: str, seed: int) -> dict[str, Callable[[], Any]]:
    from gensim.models import Doc2Vec

    from w2v.compat import gensim as drop_in

    theirs, ours = METHODS[method]
    return {
        "gensim": partial(Doc2Vec, documents, workers=THREADS, seed=seed, **theirs),
        "The drop-in": partial(drop_in.Doc2Vec, documents, workers=THREADS, seed=seed, **theirs),
        "w2v": partial(native, [each.words for each in documents], seed, **AS_GENSIM, **ours),
    }


def rows_of(model: Any) -> Any:
    return model.dv.vectors if hasattr(model, "dv") else model.document_vectors.matrix


def inferred(model: Any, words: list[Any]) -> Any:
    if hasattr(model, "dv"):
        return np.array([model.infer_vector(each) for each in words])
    with warnings.catch_warnings(action="ignore"):
        return model.infer(words, threads=THREADS)


def share_nearest_to_themselves(rows: Any, again: Any, words: list[Any]) -> float:
    """A document with the very same words counts as itself."""
    nearest = (unit(again) @ unit(rows).T).argmax(axis=1)
    return float(np.mean([words[n] == words[found] for n, found in enumerate(nearest)]))


def document_speed(bench: Bench) -> Table:
    """Training and inference beside gensim's, with the same settings.

    Seconds are from lists of tokens to the documents' vectors. Inference is of the first 1,000
    documents of the test part, by a loop over `infer_vector` or by one call of `infer`. The last
    two accuracies are on those, with their trained vectors and with their inferred ones. Self is
    the share of the first 1,000 documents whose inferred vector is nearest to their trained one.
    Times are medians, and scores are means.
    """
    yield (
        "Data",
        "Method",
        "Trainer",
        "Seconds",
        "Times",
        "Accuracy",
        "Inferred a second",
        "Times",
        "Self",
        "Trained, inferred",
    )
    for name in "IMDB", "20 Newsgroups":
        texts, score = task_of(bench.data, name)
        documents = tagged(texts)
        words, count = [each.words for each in documents], INFERRED
        tested = np.flatnonzero(~score.args[1])[:count]  # type: ignore[attr-defined]
        for method in METHODS:
            runs: dict[str, list[list[float]]] = {}
            for seed in bench.seeds:
                for trainer, train in trainers(documents, method, seed).items():
                    seconds, model = timed(train)
                    taken, again = timed(inferred, model, [words[n] for n in tested])
                    rows = rows_of(model)
                    own = share_nearest_to_themselves(rows, inferred(model, words[:count]), words)
                    scores = score(rows), score(rows, rows[tested]), score(rows, again)
                    runs.setdefault(trainer, []).append([seconds, count / taken, own, *scores])
            peer = np.median(runs["gensim"], axis=0)
            for trainer, figures in runs.items():
                seconds, rate = np.median(figures, axis=0)[:2]
                own, whole, before, after = np.mean(figures, axis=0)[2:]
                training = f"{seconds:.1f}", f"{peer[0] / seconds:.1f}", f"{whole:.3f}"
                inference = f"{rate:,.0f}", f"{rate / peer[1]:.1f}", f"{own:.1%}"
                yield name, method, trainer, *training, *inference, f"{before:.3f}, {after:.3f}"


def document_quality(bench: Bench) -> Table:
    """No settings, beside TF-IDF, and on the short tasks beside gensim.

    STS is Spearman's correlation with people's scores, over all three parts, and Lee is Pearson's.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer

    yield "Task", "w2v", "Its seconds", "TF-IDF", "With log counts", "gensim's PV-DBOW", "Its PV-DM"
    for name in TASKS:
        texts, score = task_of(bench.data, name)
        runs = [timed(native, texts, seed) for seed in bench.seeds]
        ours = f"{mean(score(rows_of(m)) for _, m in runs):.3f}", f"{mean(s for s, _ in runs):.1f}"
        counts = (TfidfVectorizer(sublinear_tf=log).fit_transform(texts) for log in (False, True))
        peers = ["see document-speed"] * 2
        if name not in ("IMDB", "20 Newsgroups"):
            by_method = (
                [trainers(tagged(texts), m, n)["gensim"]() for n in bench.seeds] for m in METHODS
            )
            peers = [f"{mean(score(rows_of(m)) for m in models):.3f}" for models in by_method]
        yield name, *ours, *(f"{score(rows):.3f}" for rows in counts), *peers


def study_documents(bench: Bench) -> Table:
    """Each default of Doc2Vec beside the plainest alternative, with one seed."""
    from unittest.mock import patch

    from w2v.training.inference import SUMMED_STEP, Inference
    from w2v.training.state import ModelState

    def keeping_the_common_direction(*arguments: Any, of: Any = Inference.of) -> Any:
        (inference := of(*arguments)).common[:] = 0
        return inference

    as_trained = patch.object(ModelState, "document_rows", lambda state: state.weights.documents)
    changes: dict[str, Any] = {
        "The defaults": {},
        "The rows as they were trained": as_trained,
        "The common direction kept": patch.object(Inference, "of", keeping_the_common_direction),
        "Inference with 4 times the step": patch.dict(SUMMED_STEP, dbow=4 * SUMMED_STEP["dbow"]),
        "100 dimensions": {"embedding_dimension": 100},
        "10 epochs": {"epochs": 10},
        "Step 0.025": {"stepsize": 0.025},
        "Subsampling 1e-4": {"subsampling": 1e-4},
        "`min_count=5`": {"min_count": 5},
        "`train_words=True`": {"train_words": True},
        '`method="dm"`': {"method": "dm"},
    }
    yield "Change", *TASKS
    for name, change in changes.items():
        settings = change if isinstance(change, dict) else {}
        tasks = (task_of(bench.data, each) for each in TASKS)
        with nullcontext() if change is settings else change:
            scores = [score(rows_of(native(texts, 0, **settings))) for texts, score in tasks]
        yield name, *(f"{each:.3f}" for each in scores)


JOBS = {
    "document-speed": document_speed,
    "document-quality": document_quality,
    "study-documents": study_documents,
}
SUITE = Suite(jobs_apart(JOBS), {"documents": summaries(JOBS)}, [IMDB, NEWSGROUPS, *LEE])
