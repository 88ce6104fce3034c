"""What `Word2Vec.train` needs: its settings in our terms, its rows in our layout, and its hooks."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from w2v._support.arrays import Floats, Integers, blocks
from w2v._support.options import COUNT, Rule, number, whole_number
from w2v.compat.gensim._files import Array
from w2v.compat.gensim._unsupported import logger
from w2v.training.epochs import Report
from w2v.training.losses import HierarchicalSoftmax, Loss, NegativeSampling
from w2v.training.settings import WIDEST_WINDOW, Settings
from w2v.training.weights import aligned_zeros
from w2v.vectors.subwords import Subwords

_SWITCH = Rule(int, "0 or 1", lambda value: value in (0, 1))
_NATIVE_NAMES = {
    "vector_size": "embedding_dimension",
    "negative": "negative_rate",
    "ns_exponent": "negative_exponent",
}
_NOT_NEGATIVE = number("of at least 0, and finite", lambda x: 0 <= x < math.inf)
_RULES = {
    **{name: Settings.rule(native) for name, native in _NATIVE_NAMES.items()},
    **dict.fromkeys(
        ["sg", "hs", "cbow_mean", "null_word", "sorted_vocab", "shrink_windows"], _SWITCH
    ),
    "window": COUNT,
    "alpha": number("above 0 and finite, such as 0.025", lambda x: 0 < x < math.inf),
    "min_alpha": _NOT_NEGATIVE,
    "min_count": _NOT_NEGATIVE,
    "sample": _NOT_NEGATIVE.or_none(),
    "epochs": whole_number(1, 1_000_000),
    "workers": whole_number(1, 1024),
    "batch_words": COUNT,
    "max_vocab_size": whole_number(0).or_none(),
    "max_final_vocab": whole_number(0).or_none(),
    "seed": whole_number(0).or_none(),
}
SETTINGS = tuple(_RULES)
_HOOKS = "on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"
_ROWS_AT_A_TIME = 1 << 12


def checked_setting(name: str, value: Any) -> Any:
    """As in gensim, 5.0 or True will do for a whole number."""
    rule = _RULES[name]
    is_whole = isinstance(value, float | bool | np.floating) and float(value).is_integer()
    if rule.kind is int and is_whole and name != "shrink_windows":
        value = int(value)
    return rule.check(name, value)


def native_settings(model: Any) -> Settings:
    return Settings(
        **{native: getattr(model, name) for name, native in _NATIVE_NAMES.items()},
        loss=(NegativeSampling if model.negative else HierarchicalSoftmax).name,
        dynamic_window=bool(model.shrink_windows),
        window_size=min(model.window or 1, WIDEST_WINDOW),
        epochs=model.epochs,
        stepsize=max(model.alpha, model.min_alpha),
        threads=model.workers,
        seed=int(np.random.default_rng().integers(2**32)) if model.seed is None else model.seed,
    )


def gensim_settings(settings: Settings) -> dict[str, Any]:
    hierarchical = settings.loss_type is HierarchicalSoftmax
    if not (hierarchical or settings.loss_type is NegativeSampling) or settings.context != "window":
        raise ValueError(
            f"gensim has no model with `loss={settings.loss!r}` and "
            f"`context={settings.context!r}`; use KeyedVectors.from_native(model.vectors)"
        )
    return {name: getattr(settings, native) for name, native in _NATIVE_NAMES.items()} | {
        "hs": int(hierarchical),
        "negative": 0 if hierarchical else settings.negative_rate,
        "window": settings.window_size,
        "shrink_windows": settings.dynamic_window,
        "alpha": settings.stepsize,
        "min_count": settings.min_count,
        "max_final_vocab": settings.max_vocabulary,
        "sample": settings.subsampling,
        "epochs": settings.epochs,
        "workers": settings.threads,
        "seed": settings.seed,
    }


class InputRows(NamedTuple):
    inputs: Floats  # (V + G, padded d): the words' own rows, and then n-grams'
    subwords: Subwords
    locks: Floats  # (V + G,) the share of a change that each row takes


class RowSelection(NamedTuple):
    """Some rows of a matrix, and where they go among the inputs."""

    matrix: Array
    rows: Integers
    places: Integers


def gathered(size: int, *selections: RowSelection) -> Floats:
    """Other rows are never touched, so that a short text costs little on a large model."""
    dimension = selections[0].matrix.shape[1]
    inputs = aligned_zeros(size, dimension)
    for matrix, rows, places in selections:
        for block in blocks(len(rows), _ROWS_AT_A_TIME):
            inputs[places[block], :dimension] = matrix[rows[block]]
    return inputs


@contextmanager
def working_copy(size: int, *selections: RowSelection) -> Iterator[Floats]:
    """What was trained comes back after Ctrl-C too."""
    inputs = gathered(size, *selections)
    try:
        yield inputs
    finally:
        for matrix, rows, places in selections:
            for block in blocks(len(rows), _ROWS_AT_A_TIME):
                matrix[rows[block]] = inputs[places[block], : matrix.shape[1]]


def locks_at(factors: Array, rows: Integers) -> Floats:
    """As in gensim, too few factors are repeated, so that one serves every row."""
    given = np.asarray(factors, np.float32).reshape(-1)
    if not (len(given) and (given >= 0).all() and np.isfinite(given).all()):
        raise ValueError("lock factors must be finite numbers of at least 0")
    return given[rows % len(given)] if len(given) > 1 else given.repeat(len(rows))


def from_other_end(nodes: Floats) -> Floats:
    """Between our rows of a tree's V - 1 nodes and the peers', whose root is row V - 2."""
    return np.roll(nodes[::-1], -1, axis=0)


def largest_of(matrix: Floats) -> float:
    return float(max(matrix.max(), -matrix.min()))


def loss_at_chance(losses: Sequence[Loss]) -> float:
    """Infinite for a trained model, since what that finds unlikely may have any loss."""
    is_new = not any(loss.outputs[0].any() for loss in losses)
    return sum(loss.at_chance for loss in losses) if is_new else math.inf


def check_size(
    sentences: int, words: int, total_examples: int | None, total_words: int | None
) -> None:
    """A corpus's true size, against what `train` was told."""
    if not sentences and (total_examples or total_words):
        raise ValueError("the corpus is empty; if it is an iterator, it may be used up")
    for unit, told, true in ("sentences", total_examples, sentences), ("words", total_words, words):
        if told and told != true:
            logger.warning("the corpus has %d %s, not %d; all are trained", true, unit, told)


def checked_hooks(callbacks: Iterable[Any] | None) -> list[Any]:
    hooks = list(callbacks or ())
    for hook in hooks:
        if isinstance(hook, type) or not any(hasattr(hook, name) for name in _HOOKS):
            raise TypeError(f"`callbacks` must hold instances of CallbackAny2Vec, not {hook!r}")
    return hooks


def call_hooks(hooks: Iterable[Any], name: str, model: object) -> None:
    for hook in hooks:
        if hasattr(hook, name):
            getattr(hook, name)(model)


def logging_report(delay: float, epoch_words: int) -> Report:
    last = time.perf_counter()

    def report(epoch: int, words: int, loss: float) -> None:
        nonlocal last
        if (now := time.perf_counter()) - last >= delay:
            logger.info("epoch %d: %.0f%% done", epoch + 1, 100 * words / epoch_words)
            last = now

    return report
