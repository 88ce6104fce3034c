"""Time, peak memory and quality of training, beside gensim, and fastText if it is installed.

Every trainer gets the same plain text: the corpus of data.py, or the small one. Unless its job says
otherwise, it trains skip-gram with 100 dimensions, window 5, 5 negatives, subsampling 1e-4, min
count 5, step 0.025 and 5 epochs. A job with the defaults sets only the threads and the seed.

Each run is a process of its own, and is timed from the text file to the trained vectors. gensim
reads in its fastest mode, `corpus_file`. Trainers take turns, so that a slow spell hits all alike.
With several seeds, the table has the median time, the highest peak of memory, and the mean scores.

gensim and w2v do different arithmetic for the same expected gradient. gensim draws negatives for
each pair, and trains in floats. In w2v the windows of a tile share their negatives, and
`precision="auto"` trains in 16 bits where it can.

The drop-in jobs time `Word2Vec(sentences, sg=1, workers=threads)`, or the same with `sg=0` or with
`FastText`, with gensim's defaults for the rest, and score `model.wv`. `sentences` is the corpus as
lists of tokens. It is made before the clock starts, and takes most of the memory.

Trainers:
    w2v reproducible, float32, blas, cuda
                w2v with that setting, precision or backend.
    w2v apart   A one-thread process for each thread, all at once: the most that the cores can give.
    raw w0      The row above, but scoring the input weights alone, which is what the peers give.
    fastText    Its command, which should be built with `-O3 -march=native`. Its time includes
                writing its model.

Columns:
    Speed-up    Over the job's first row.
    Reading     w2v's constructor or gensim's `build_vocab`. Both make the first weights too.
    Training    The corpus's words in all epochs, per second of `train()`.
    Of limit    The least time that this machine needs, as a share of w2v's time after reading.
                hardware.py explains that, and the second table.
    Peak MB     The resident memory of the run's process, before any scoring.
    The scores  As in data.py. With subwords, unseen words are scored too.
"""

import math
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.data import ANALOGIES, CORPUS, MEN, RARE_WORDS, SIMLEX, WORDSIM, score
from benchmarks.hardware import Limit, limit_of
from benchmarks.running import Bench, Suite, Table, in_new_process, peak_megabytes, print_table

SIMILARITIES = WORDSIM, MEN, SIMLEX, RARE_WORDS
EPOCHS = 5


class Job(NamedTuple):
    summary: str
    trainers: Sequence[str] = ("gensim", "w2v")
    cbow: bool = False
    hierarchical: bool = False
    dimension: int = 100
    step: float = 0.025
    subwords: bool = False
    defaults: bool = False
    corpus: str = "whole"
    drop_in: str = ""  # the class that both are given token lists through, with its defaults

    @property
    def has_limit(self) -> bool:
        """Does hardware.py know its work?"""
        return not (self.hierarchical or self.subwords or self.defaults or self.drop_in)


USUAL = {
    "skip-gram": Job(
        "Skip-gram beside gensim and fastText; also reproducible, and in floats.",
        ("gensim", "w2v", "w2v reproducible", "w2v float32", "fastText"),
    ),
    "300d": Job("Skip-gram with 300 dimensions, beside gensim.", dimension=300),
    "cbow": Job("CBOW with step 0.05, beside gensim.", cbow=True, step=0.05),
    "hierarchical": Job("Hierarchical softmax, beside gensim.", hierarchical=True),
    "blas": Job("Skip-gram on the BLAS backend, beside gensim.", ("gensim", "w2v blas")),
    "subwords": Job(
        "N-grams of 3 to 6 characters, with step 0.05, beside gensim and fastText.",
        ("gensim", "fastText", "w2v"),
        step=0.05,
        subwords=True,
    ),
    "defaults": Job("w2v and gensim, each with its own defaults.", defaults=True),
    "small": Job("The same, on the small corpus.", defaults=True, corpus="small"),
    "drop-in": Job("One skip-gram script, with gensim's Word2Vec and w2v's.", drop_in="Word2Vec"),
    "drop-in-cbow": Job("The same, with CBOW.", drop_in="Word2Vec", cbow=True),
    "drop-in-fasttext": Job("The same, with skip-gram and FastText.", drop_in="FastText"),
}
ON_MANY_CORES = {
    "scaling": Job(
        "Skip-gram, reproducible and not, as for --threads 1 2 4 8 16.", ("w2v", "w2v reproducible")
    ),
    "cores": Job(
        "Skip-gram beside gensim, and beside a process for each thread.",
        ("gensim", "w2v", "w2v apart"),
    ),
}
CPU_AND_GPU = "w2v", "w2v cuda"
ON_GPU = {
    "cuda": Job("Skip-gram on the CPU and on a GPU.", CPU_AND_GPU),
    "cuda-300d": Job("The same, with 300 dimensions.", CPU_AND_GPU, dimension=300),
    "cuda-cbow": Job("The same, with CBOW and step 0.05.", CPU_AND_GPU, cbow=True, step=0.05),
    "cuda-small": Job("The same, on the small corpus.", CPU_AND_GPU, corpus="small"),
    "cuda-defaults": Job("The same, with the defaults.", CPU_AND_GPU, defaults=True),
    "cuda-small-defaults": Job(
        "The same, with the defaults on the small corpus.",
        CPU_AND_GPU,
        defaults=True,
        corpus="small",
    ),
}
JOBS = USUAL | ON_MANY_CORES | ON_GPU


class Run(NamedTuple):
    job: Job
    trainer: str
    corpus: Path
    data: Path
    threads: int
    seed: int


class Trained(NamedTuple):
    seconds: float
    reading_seconds: float
    vectors: Callable[[], dict[str, Any]]  # by what to add to the trainer's name in the table
    words_per_second: float = math.nan  # of the corpus, in training alone


class Figures(NamedTuple):
    seconds: float
    reading_seconds: float
    words_per_second: float
    megabytes: float
    scores: dict[str, list[float]]


def train_w2v(run: Run) -> Trained:
    import w2v

    job = run.job
    settings: dict[str, Any] = {
        "tokenizer": "whitespace",
        "embedding_dimension": job.dimension,
        "loss": "hierarchical" if job.hierarchical else "negative",
        "epochs": EPOCHS,
        "stepsize": job.step,
        "reproducible": run.trainer == "w2v reproducible",
        "subwords": (3, 6) if job.subwords else None,
    }
    settings = {} if job.defaults else settings
    settings["backend"] = {"w2v blas": "blas", "w2v cuda": "cuda"}.get(run.trainer, "fused")
    settings["precision"] = "float32" if run.trainer == "w2v float32" else "auto"
    kind = w2v.CBOW if job.cbow else w2v.SkipGram
    started = time.perf_counter()
    model = kind(run.corpus, threads=run.threads, seed=run.seed, **settings)
    read = time.perf_counter()
    words = sum(epoch.words_read for epoch in model.train(progress=False).history)
    speed = words / (time.perf_counter() - read)
    vectors = model.vectors
    seconds = time.perf_counter() - started

    def to_score() -> dict[str, Any]:
        raw = {} if job.subwords else {", raw w0": w2v.Vectors(vectors.keys, model.w0)}
        return {"": vectors, **raw}

    return Trained(seconds, read - started, to_score, speed)


def train_gensim(run: Run) -> Trained:
    from gensim.models import FastText, Word2Vec

    job = run.job
    settings = {
        "sg": int(not job.cbow),
        "vector_size": job.dimension,
        "hs": int(job.hierarchical),
        "negative": 0 if job.hierarchical else 5,
        "sample": 1e-4,
        "alpha": job.step,
    }
    started = time.perf_counter()
    kind = FastText if job.subwords else Word2Vec
    model = kind(workers=run.threads, seed=run.seed, **({} if job.defaults else settings))
    model.build_vocab(corpus_file=str(run.corpus))
    read = time.perf_counter()
    model.train(corpus_file=str(run.corpus), total_words=model.corpus_total_words, epochs=EPOCHS)
    seconds = time.perf_counter() - started
    return Trained(seconds, read - started, lambda: as_vectors(model.wv, run.data))


def train_drop_in(run: Run) -> Trained:
    """One script for both, but for its import."""
    models = import_module("gensim.models" if run.trainer == "gensim" else "w2v.compat.gensim")
    sentences = [line.split() for line in run.corpus.read_text("utf-8").splitlines()]
    started = time.perf_counter()
    model = getattr(models, run.job.drop_in)(
        sentences, sg=int(not run.job.cbow), workers=run.threads, seed=run.seed
    )
    seconds = time.perf_counter() - started
    return Trained(seconds, math.nan, lambda: as_vectors(model.wv, run.data))


def as_vectors(table: Any, data: Path) -> dict[str, Any]:
    """With the unseen words that n-grams can spell, which the other trainers' are scored on."""
    from w2v import Vectors

    lines = [line for path in SIMILARITIES for line in (data / path).read_text().splitlines()]
    asked = {word.lower() for line in lines for word in line.split()[:2]}
    keys = table.index_to_key + sorted(w for w in asked - set(table.index_to_key) if w in table)
    return {"": Vectors(keys, table[keys])}


def train_fasttext(run: Run) -> Trained:
    """Its time includes writing the model, which cannot be turned off."""
    output = run.corpus.with_name("fasttext")
    longest = 6 if run.job.subwords else 0
    flags = f"-maxn {longest} -lr {run.job.step} -thread {run.threads} -seed {run.seed} -verbose 0"
    files = "-input", run.corpus, "-output", output
    started = time.perf_counter()
    subprocess.run(["fasttext", "skipgram", *files, *flags.split()], check=True)
    seconds = time.perf_counter() - started

    from w2v import Vectors

    return Trained(seconds, math.nan, lambda: {"": Vectors.load(output.with_suffix(".bin"))})


def measure(run: Run) -> Figures:
    train = {"gensim": train_gensim, "fastText": train_fasttext}.get(run.trainer, train_w2v)
    trained = (train_drop_in if run.job.drop_in else train)(run)
    who = resource.RUSAGE_CHILDREN if run.trainer == "fastText" else resource.RUSAGE_SELF
    megabytes = peak_megabytes(who)
    scores = {name: score(each, run.data, SIMILARITIES) for name, each in trained.vectors().items()}
    return Figures(*trained[:2], trained.words_per_second, megabytes, scores)


def measure_unscored(run: Run) -> Figures:
    trained = train_w2v(run)
    return Figures(*trained[:2], trained.words_per_second, math.nan, {"": [math.nan] * 5})


def measure_apart(run: Run) -> Figures:
    count, alone = run.threads, run._replace(threads=1)
    with ThreadPoolExecutor(count) as pool:
        runs: list[Figures] = list(
            pool.map(in_new_process, [measure_unscored] * count, [alone] * count)
        )
    speed = sum(each.words_per_second for each in runs)
    seconds = statistics.mean(each.seconds for each in runs) / count
    return runs[0]._replace(seconds=seconds, reading_seconds=math.nan, words_per_second=speed)


def take_turns(bench: Bench, name: str) -> dict[tuple[str, int], list[Figures]]:
    """The runs of each trainer on each number of threads."""
    job, results = JOBS[name], defaultdict(list)
    trainers = [each for each in job.trainers if each != "fastText" or shutil.which("fasttext")]
    for seed, trainer, threads in product(bench.seeds, trainers, bench.threads):
        run = Run(job, trainer, bench.corpus(job.corpus), bench.data, threads, seed)
        figures = measure_apart(run) if trainer == "w2v apart" else in_new_process(measure, run)
        results[trainer, threads].append(figures)
        print(f"{name}, {trainer}, seed {seed}: {figures.seconds:.1f} s", file=sys.stderr)
    return results


def cell(value: float, form: str) -> str:
    return "" if math.isnan(value) else format(value, form)


def rows_of(
    job: str, results: dict[tuple[str, int], list[Figures]], limits: dict[tuple[str, int], Limit]
) -> Table:
    peer_seconds = statistics.median(run.seconds for run in next(iter(results.values())))
    for (trainer, threads), runs in results.items():
        seconds = statistics.median(run.seconds for run in runs)
        training = statistics.median(run.seconds - run.reading_seconds for run in runs)
        limit = limits.get((job, threads)) if trainer in ("w2v", "w2v reproducible") else None
        costs = [
            str(threads),
            f"{seconds:.1f}",
            f"{peer_seconds / seconds:.1f}",
            cell(statistics.median(run.reading_seconds for run in runs), ".2f"),
            cell(statistics.median(run.words_per_second for run in runs) / 1e6, ".1f"),
            f"{limit.seconds / training:.0%}" if limit else "",
            cell(max(run.megabytes for run in runs), ".0f"),
        ]
        for name in runs[0].scores:
            columns = zip(*(run.scores[name] for run in runs), strict=True)
            scores = [cell(statistics.mean(column), ".3f") for column in columns]
            yield job, trainer + name, *([""] * len(costs) if name else costs), *scores


def table_of_limits(limits: dict[tuple[str, int], Limit]) -> Table:
    yield "Job", "Threads", "Multiply-adds, G", "Peak, G/s", "Rows, M", "Row reads, M/s", "Limit, s"
    for (job, threads), limit in limits.items():
        figures = (f"{n / unit:,.0f}" for n, unit in zip(limit, (1e9, 1e9, 1e6, 1e6), strict=True))
        yield job, threads, *figures, f"{limit.seconds:.1f}"


def tables(bench: Bench, names: list[str]) -> Table:
    costs = "Threads", "Seconds", "Speed-up", "Reading, s", "Training, M words/s", "Of limit"
    yield "Job", "Trainer", *costs, "Peak MB", "WordSim", "MEN", "SimLex", "Rare Words", "Analogy"
    limits = {}
    for name in names:
        job, results = JOBS[name], take_turns(bench, name)
        for threads in bench.threads if job.has_limit else []:
            work = bench.corpus(job.corpus), job.cbow, job.dimension, job.step, EPOCHS
            limits[name, threads] = in_new_process(limit_of, *work, threads)
        yield from rows_of(name, results, limits)
    if limits:
        yield ()
        yield from table_of_limits(limits)


def run_jobs(bench: Bench, names: list[str]) -> None:
    print_table(tables(bench, names))


SUITE = Suite(
    run_jobs,
    {
        group: {name: job.summary for name, job in jobs.items()}
        for group, jobs in (("training", USUAL), ("many-cores", ON_MANY_CORES), ("gpu", ON_GPU))
    },
    (CORPUS, *SIMILARITIES, ANALOGIES),
)
