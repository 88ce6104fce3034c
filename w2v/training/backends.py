"""Setting up the trainer that the settings ask for."""

import math
import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from w2v._core import train as core
from w2v._support.arrays import Integers
from w2v.text.corpus import Corpus
from w2v.training.chunks import chunk_span, reach_of, widest_context, work_per_word
from w2v.training.cuda.card import kernels_for
from w2v.training.cuda.crew import Walkers
from w2v.training.epochs import Crew, EpochLoop, LockFree
from w2v.training.hot_rows import HotRows
from w2v.training.lanes import Lanes
from w2v.training.loads import is_dynamic, loads_of, usage_of
from w2v.training.parts import lay_out_parts
from w2v.training.precision import check_precision, crew_at_precision, obstacle
from w2v.training.sampling import drop_thresholds
from w2v.training.settings import Settings
from w2v.training.state import Run, State

KERNEL_VARIABLE = "W2V_KERNEL"


def check_backend(kind: str, settings: Settings, on_cluster: bool) -> None:
    """So that one which cannot train is refused before the corpus is read."""
    check_precision(kind, settings, on_cluster)
    if settings.backend != "cuda":
        choose_kernel(settings.backend)
    elif on_cluster:
        raise ValueError("`backend='cuda'` trains on one machine; leave out that or `cluster`")
    else:
        kernels_for(kind, settings)


def choose_kernel(backend: str) -> str:
    """The fastest fused kernel unless the environment names another; or the backend's only one."""
    if backend != "fused":
        return backend
    available = core.kernels()
    kernel = os.environ.get(KERNEL_VARIABLE, "").lower() or available[0]
    if kernel not in available:
        raise ValueError(
            f"{KERNEL_VARIABLE}={kernel} is not a kernel that this machine can run; "
            f"unset it, or choose from {', '.join(available)}"
        )
    return kernel


def make_loop(state: State, run: Run, batch_size: int, is_watched: bool = True) -> EpochLoop:
    """If it `is_watched`, something reads the weights between its stints."""
    settings, corpus, vocabulary = state.settings, run.corpus, state.vocabulary
    assert isinstance(corpus, Corpus)
    threads, usage = settings.threads or 1, usage_of(state, corpus)
    renumbered = corpus._vocabulary.words != vocabulary.words
    windows = make_windows(corpus, settings, usage.drops, usage.words if renumbered else None)
    if settings.backend == "cuda":
        return EpochLoop(
            settings, windows, Walkers(state, run, usage), check_corpus=corpus._check_file
        )
    trainer = make_trainer(state, run, usage.chances)
    work = work_per_word(corpus, settings, len(vocabulary))
    # Tiles end where chunks do, so `batch_size` is only for runs that would not repeat anyway.
    may_race = threads > 1 and not settings.reproducible
    span = chunk_span(corpus, work, batch_size if may_race else 1)
    racing = min(threads, math.ceil(len(windows) / span)) if may_race else 1

    if state.ngrams is not None or run.input_rates is not None:
        ngram_count, shares = len(state.weights.ngrams), usage.kept / usage.kept.sum()
        parts = lay_out_parts(state.spellings, ngram_count, run.input_rates, shares, racing)
        parts.give_to(trainer)
    centres = usage.kept / corpus._vocabulary.total  # a shard has the counts of the whole corpus

    def make_crew(trainers: Sequence[core.Trainer]) -> Crew:
        (own,), words = trainers, len(windows)
        # With n-grams there are twenty times the rows to merge, and lanes cost more than they gain.
        if settings.reproducible and state.ngrams is None:
            loads = loads_of(state, corpus, usage)
            if lanes := Lanes.if_worthwhile(own, loads, settings, words, centres.sum(), work):
                return lanes
        hot = HotRows.of(own, settings, centres * words, usage.met * words, racing)
        return LockFree([hot], racing, span)

    context = widest_context(corpus, settings)
    check_precision(state.kind, settings, False, context)
    suits = not (obstacle(state.kind, settings, False, context) or run.origin)
    crew, finish = crew_at_precision(
        make_crew, [trainer], settings, len(windows), suits=suits, is_watched=is_watched
    )
    return EpochLoop(settings, windows, crew, check_corpus=corpus._check_file, finish=finish)


def make_windows(
    corpus: Corpus, settings: Settings, drops: NDArray[np.float64], words: Integers | None
) -> core.Windows:
    """`words` are the model's ids for the corpus's, if they differ."""
    left, right = settings._sides
    return core.Windows(
        corpus._ids,
        corpus._offsets,
        drop_thresholds(drops),
        reach=reach_of(corpus, settings),
        dynamic=is_dynamic(settings),
        left=left,
        right=right,
        words=None if words is None else words.astype(np.uint32),
    )


def make_trainer(state: State, run: Run, chances: NDArray[np.float64]) -> core.Trainer:
    settings = state.settings
    trainer = core.Trainer(
        state.weights.padded_inputs,
        state.weights.padded_outputs,
        dimension=settings.embedding_dimension,
        cbow=state.kind == "cbow",
        loss=settings.loss,
        negatives=settings.negative_rate,
        paths=state.paths if settings.loss == "hierarchical" else None,
        chances=chances,
        kernel=choose_kernel(settings.backend),
    )
    if (rates := run.output_rates(settings)) is not None:
        trainer.set_output_rates(rates)
    return trainer
