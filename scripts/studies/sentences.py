"""Which weights, and what treatment of the top directions, suit similarity and classification."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import w2v
from studies.material import Documents, Material, Table, means
from w2v.analysis import SentenceEncoder, evaluate_sentences
from w2v.vectors.search import unit_rows

_ENCODERS: dict[str, dict[str, Any]] = {
    "The plain mean": {"weighting": "mean", "components": 0},
    "**The default**: SIF, whitened": {},
    "The default, with smoothing 1e-3": {"smoothing": 1e-3},
    "Mean, whitened": {"weighting": "mean"},
    "TF-IDF, whitened": {"weighting": "tfidf"},
    "SIF, none removed": {"components": 0},
    "SIF with smoothing 1e-3, 1 removed": {"components": 1, "smoothing": 1e-3},
    "The same, `components=None`": {"components": None, "smoothing": 1e-3},
}


def encoders(material: Material) -> Table:
    english, reviews, news = material.english.vectors, material.reviews, material.newsgroups
    of_reviews, of_news = (w2v.SkipGram(each.texts).train().vectors for each in (reviews, news))
    files = [material.data / f"sts/sts-{part}.csv" for part in ("train", "dev", "test")]
    tasks = {
        "Reviews": (english, reviews, reviews.split),
        "500 reviews": (english, reviews, 500),
        "News": (english, news, news.split),
        "Reviews, own": (of_reviews, reviews, reviews.split),
        "500 reviews, own": (of_reviews, reviews, 500),
        "News, own": (of_news, news, news.split),
    }
    yield "Encoder", "STS train", "STS dev", "STS test", "Lee", *tasks
    for name, settings in _ENCODERS.items():
        encoder = SentenceEncoder(english, **settings)
        scores = [evaluate_sentences(encoder, file).spearman for file in files]
        scores.append(_lee(encoder, material.data / "documents"))
        for vectors, documents, size in tasks.values():
            scores.append(accuracy(SentenceEncoder(vectors, **settings), documents, size))
        yield name, *means([scores])


def _lee(encoder: SentenceEncoder, folder: Path) -> float:
    """Pearson's correlation with people's scores for each pair of 50 news items."""
    rows = unit_rows(encoder.fit_transform((folder / "lee.cor").read_text("latin-1").split("\n")))
    pairs = np.triu_indices(len(rows), 1)
    scores = np.loadtxt(folder / "similarities0-1.txt")
    return float(np.corrcoef((rows @ rows.T)[pairs], scores[pairs])[0, 1])


def accuracy(encoder: SentenceEncoder, documents: Documents, size: int) -> float:
    texts, labels, split = documents
    pipeline = make_pipeline(encoder, LogisticRegression(max_iter=1000))
    return float(pipeline.fit(texts[:size], labels[:size]).score(texts[split:], labels[split:]))


def little_text(material: Material) -> Table:
    """The training pairs are shuffled and cut into small files, and each is fitted by itself."""
    lines = (material.data / "sts/sts-train.csv").read_text("utf-8").rstrip("\n").split("\n")
    shuffled = np.random.default_rng(0).permutation(lines)
    vectors = material.english.vectors
    choices = [SentenceEncoder(vectors, components=n) for n in (0, 1, 10, None, "whiten")]
    yield "Sentences fitted", "`components=0`", "`1`", "`10`", "`None`", "The default"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "part.tsv"
        for pairs in 10, 50, 250:
            runs = []
            for part in np.array_split(shuffled, len(lines) // pairs):
                file.write_text("\n".join(part[:pairs]), "utf-8")
                runs.append([evaluate_sentences(encoder, file).spearman for encoder in choices])
            yield 2 * pairs, *means(runs)
