"""Which weights, and what treatment of the top directions, suit similarity and classification."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import w2v
from benchmarks.data import STS_DEV, STS_TEST, STS_TRAIN, sts_rows
from benchmarks.running import Table
from benchmarks.studies.material import Documents, Material, means
from w2v.analysis import SentenceEncoder, evaluate_sentences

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
    """Sentence encoders, for similarity and for classification.

    All use one model. For similarity, each encoder is fitted on the text that it then scores,
    without the scores: the STS Benchmark, and the 50 news items of the Lee corpus (Pearson). The
    defaults were chosen on STS's train and dev parts, and on the other tasks here.

    The other columns are accuracies of `make_pipeline(encoder, LogisticRegression(max_iter=1000))`.
    It learns sentiment from 5,000 or 500 IMDb reviews and is tested on 5,000 others, or learns the
    20 Newsgroups with their usual split. Own means default vectors of those documents themselves.
    """
    english, reviews, news = material.english.vectors, material.reviews, material.newsgroups
    of_reviews, of_news = (w2v.SkipGram(each.texts).train().vectors for each in (reviews, news))
    files = [material.data / name for name in (STS_TRAIN, STS_DEV, STS_TEST)]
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
    from sklearn.preprocessing import normalize

    rows = normalize(encoder.fit_transform((folder / "lee.cor").read_text("latin-1").split("\n")))
    pairs = np.triu_indices(len(rows), 1)
    scores = np.loadtxt(folder / "similarities0-1.txt")
    return float(np.corrcoef((rows @ rows.T)[pairs], scores[pairs])[0, 1])


def accuracy(encoder: SentenceEncoder, documents: Documents, size: int) -> float:
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    texts, labels, split = documents
    pipeline = make_pipeline(encoder, LogisticRegression(max_iter=1000))
    return float(pipeline.fit(texts[:size], labels[:size]).score(texts[split:], labels[split:]))


def little_text(material: Material) -> Table:
    """Sentence encoders that are fitted on few sentences.

    STS's train part is shuffled and cut into small files, and each is fitted and scored by itself.
    The table has the mean of the files, for each choice of `components`.
    """
    lines = sts_rows(material.data)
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
