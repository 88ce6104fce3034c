"""Setting up the C trainer that the settings ask for."""

import math
import os

import numpy as np
from numpy.typing import NDArray

from w2v._core import train as core
from w2v._support.arrays import Integers
from w2v.text.corpus import Corpus
from w2v.training.chunks import chunk_span, reach_of, work_per_word
from w2v.training.copies import Loads
from w2v.training.epochs import Crew, EpochLoop, LockFree
from w2v.training.hot_rows import HotRows
from w2v.training.lanes import Lanes
from w2v.training.parts import lay_out_parts
from w2v.training.sampling import drop_probability, drop_thresholds
from w2v.training.settings import Settings
from w2v.training.state import Run, State

KERNEL_VARIABLE = "W2V_KERNEL"


def choose_kernel(backend: str) -> str:
    """The fastest fused kernel unless the environment names another; or "blas"."""
    if backend == "blas":
        return backend
    available = core.kernels()
    kernel = os.environ.get(KERNEL_VARIABLE, "").lower() or available[0]
    if kernel not in available:
        raise ValueError(
            f"{KERNEL_VARIABLE}={kernel} is not a kernel that this machine can run; "
            f"unset it, or choose from {', '.join(available)}"
        )
    return kernel


def make_loop(state: State, run: Run, batch_size: int) -> EpochLoop:
    settings, corpus, vocabulary = state.settings, run.corpus, state.vocabulary
    threads = settings.threads or 1
    renumbered = corpus._vocabulary.words != vocabulary.words
    words = (
        vocabulary.ids_of(corpus._vocabulary.words) if renumbered else np.arange(len(vocabulary))
    )
    # Subsampling goes by all the text so far, or a short update would lose nearly every word.
    drops = drop_probability(vocabulary.counts[words] / vocabulary.total, settings.subsampling)
    windows = make_windows(corpus, settings, drops, words if renumbered else None)
    trainer = make_trainer(state, run, words)
    kept = _spread(corpus._vocabulary.counts * (1 - drops), words, len(vocabulary))
    work = work_per_word(corpus, settings, len(vocabulary))
    # Neither lanes nor batches of parts may depend on `batch_size`, which must change nothing.
    has_parts = state.ngrams is not None or run.frozen is not None
    span = chunk_span(corpus, work, 1 if has_parts or settings.reproducible else batch_size)
    racing = 1 if settings.reproducible else min(threads, math.ceil(len(windows) / span))

    if has_parts:
        ngram_count = len(state.weights.ngrams)
        parts = lay_out_parts(state.spellings, ngram_count, run.frozen, kept / kept.sum(), racing)
        trainer.set_parts(*parts)
    centres = kept / len(windows)
    met = outputs_met(state, corpus, words, centres)
    crew: Crew | None = None
    # With n-grams there are twenty times the rows to merge, and lanes cost more than they gain.
    if settings.reproducible and state.ngrams is None:
        loads = loads_of(state, corpus, centres, met)
        crew = Lanes.if_worthwhile(
            trainer, state.weights, loads, settings, len(windows), centres.sum(), work
        )
    hot = HotRows.of(trainer, settings, kept, met * len(windows), racing)
    return EpochLoop(settings, windows, crew or LockFree([hot], racing, span))


def make_windows(
    corpus: Corpus, settings: Settings, drops: NDArray[np.float64], words: Integers | None
) -> core.Windows:
    """`words` are the model's ids for the corpus's, if they differ."""
    return core.Windows(
        corpus._ids,
        corpus._offsets,
        drop_thresholds(drops),
        reach=reach_of(corpus, settings),
        dynamic=_is_dynamic(settings),
        # The context predicts the centre, so it is on the other side from what it predicts.
        left=settings.context != "left",
        right=settings.context != "right",
        words=None if words is None else words.astype(np.uint32),
    )


def outputs_met(
    state: State, corpus: Corpus, words: Integers, centres: NDArray[np.float64]
) -> NDArray[np.float64]:
    """(V,) how often a window meets each output row, from how often each word is the centre."""
    settings = state.settings
    if settings.loss == "hierarchical":
        return state.paths.sums(centres)
    chances = _spread(corpus._vocabulary.chances(settings.negative_exponent), words, len(centres))
    pushed = centres.sum() * settings.negative_rate * chances
    # Exact softmax pushes on each word about as much as it pulls.
    return centres + (pushed if settings.loss == "negative" else centres)


def loads_of(
    state: State, corpus: Corpus, centres: NDArray[np.float64], met: NDArray[np.float64]
) -> tuple[Loads, Loads]:
    """The logistic steps that each input and output row takes part in.

    They are per word of the corpus, as `centres` and `met` are.
    """
    settings = state.settings
    reach = reach_of(corpus, settings)
    sides = 1 if settings.context in ("left", "right") else 2
    mean_reach = (1 + reach) / 2 if _is_dynamic(settings) else reach
    context = min(sides * mean_reach, corpus._longest_sentence)
    inputs = context * met.sum() * centres / centres.sum()
    return inputs, met if state.kind == "cbow" else context * met


def make_trainer(state: State, run: Run, words: Integers) -> core.Trainer:
    """Negatives follow this run's text, so that an update pushes no word that it does not pull."""
    settings, size = state.settings, len(state.vocabulary)
    trainer = core.Trainer(
        state.weights.padded_inputs,
        state.weights.padded_outputs,
        dimension=settings.embedding_dimension,
        cbow=state.kind == "cbow",
        loss=settings.loss,
        negatives=settings.negative_rate,
        paths=state.paths if settings.loss == "hierarchical" else None,
        chances=_spread(run.corpus._vocabulary.chances(settings.negative_exponent), words, size),
        kernel=choose_kernel(settings.backend),
    )
    outputs_are_trained = run.first_epoch > 0 and settings.loss != "hierarchical"
    if run.frozen is not None and outputs_are_trained:
        trainer.set_output_rates((~run.frozen).astype(np.float32))
    return trainer


def _is_dynamic(settings: Settings) -> bool:
    return settings.dynamic_window and settings.context != "sentence"


def _spread(values: NDArray[np.float64], words: Integers, size: int) -> NDArray[np.float64]:
    """From the corpus's ids to the model's, with 0 for the words that the corpus lacks."""
    return np.asarray(np.bincount(words, values, size), np.float64)
