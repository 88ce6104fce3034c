"""Tiles, which share their negatives, beside word2vec.c's step, which draws them for each pair."""

from itertools import product
from typing import Any

import w2v
from benchmarks.running import Table
from benchmarks.studies.defaults import agreement, hit_rate
from benchmarks.studies.material import Material, means
from benchmarks.studies.sentences import accuracy
from w2v.analysis import SentenceEncoder

STEPS: dict[str, dict[str, Any]] = {
    "Tiles": {},
    "Tiles, `reproducible`": {"reproducible": True},
    "Pair by pair": {"backend": "blas"},
}


def tiles_and_pairs(material: Material) -> Table:
    """Shared negatives, beside negatives that are drawn for each pair.

    Both models have their defaults, and scores are means of the seeds. News is the accuracy of a
    classifier on vectors that are trained on the posts, as in `study-sentences`. Sessions and
    Groceries are those of `study-subsampling`. The time is for training on all four.
    """
    news, sessions = material.newsgroups, material.sessions
    corpora = [
        w2v.Corpus(material.small),
        w2v.Corpus(news.texts),
        w2v.Corpus([session[:-1] for session in sessions]),
        material.groceries,
    ]
    yield "Model", "Step", "MEN, 1M words", "News", "Sessions", "Groceries", "Seconds"
    for kind, (step, settings) in product((w2v.SkipGram, w2v.CBOW), STEPS.items()):
        runs = [
            [kind(corpus, seed=seed, **settings).train() for corpus in corpora]
            for seed in material.seeds
        ]
        agreed = agreement([groceries.vectors for *_, groceries in runs])
        scores = means(
            [
                material.men_and_analogy(small)[0],
                accuracy(SentenceEncoder(posts.vectors), news, news.split),
                hit_rate(shop.vectors, sessions),
                agreed,
            ]
            for small, posts, shop, _ in runs
        )
        seconds = sum(epoch.seconds for run in runs for model in run for epoch in model.history)
        yield kind.__name__, step, *scores, f"{seconds / len(runs):.0f}"
