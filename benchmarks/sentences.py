"""Encoding sentences."""

import statistics
from collections.abc import Callable
from typing import Any

import numpy as np

import w2v
from benchmarks.data import CORPUS, STS_TRAIN, sts_rows, tidy_lines
from benchmarks.running import Bench, Suite, Table, print_table, summaries, timed
from w2v.analysis import SentenceEncoder

SENTENCES, REPEATS = 100_000, 5


def sentences(bench: Bench) -> Table:
    """Encoding 100,000 sentences, beside a loop over gensim's `get_mean_vector`.

    The vectors are default skip-gram's, of the corpus of data.py. The sentences are those of the
    STS Benchmark's train part, repeated. Times are medians of five runs, all in one process. gensim
    has `pre_normalize=False`, so that both libraries' means are equal: the last column is the
    largest difference in any value.
    """
    from gensim.models import KeyedVectors

    vectors = w2v.SkipGram(tidy_lines(bench.data)).train().vectors
    peer = KeyedVectors(vectors.matrix.shape[1])
    peer.add_vectors(vectors.keys, vectors.matrix)
    distinct = [text for row in sts_rows(bench.data) for text in row.split("\t")[5:7]]
    texts = [distinct[n % len(distinct)] for n in range(SENTENCES)]
    tokens = list(map(vectors.tokenize, texts))

    jobs: dict[str, Callable[[], Any]] = {
        "gensim, mean of tokens": lambda: np.array(
            [peer.get_mean_vector(words, pre_normalize=False) for words in tokens]
        ),
        "w2v, mean of tokens": lambda: SentenceEncoder(vectors, "mean").transform(tokens),
        "w2v, mean of text": lambda: SentenceEncoder(vectors, "mean").transform(texts),
        "w2v, default encoder, fitted on text": lambda: SentenceEncoder(vectors).fit_transform(
            texts
        ),
    }
    times: dict[str, list[float]] = {name: [] for name in jobs}
    results = {}
    for _ in range(REPEATS):  # in turns, so that a slow spell hits all alike
        for name, job in jobs.items():
            seconds, results[name] = timed(job)
            times[name].append(seconds)

    medians = [statistics.median(each) for each in times.values()]
    theirs, *ours, _ = results.values()
    gaps = "", *(f"{np.abs(theirs - each).max():.0e}" for each in ours), ""
    yield "Job", "Seconds", "Speed-up", "Off gensim's by"
    for name, median, gap in zip(jobs, medians, gaps, strict=True):
        yield name, f"{median:.3f}", f"{medians[0] / median:.1f}", gap


def run_jobs(bench: Bench, _: list[str]) -> None:
    print_table(sentences(bench), "sentences")


SUITE = Suite(run_jobs, {"encoding": summaries({"sentences": sentences})}, [CORPUS, STS_TRAIN])
