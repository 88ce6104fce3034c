"""A model's settings under gensim's names. They are attributes, and may change at any time."""

import math
from typing import Any

import numpy as np

from w2v._support.options import Rule, number, whole_number
from w2v.compat.gensim._saving import Saved
from w2v.training.settings import WIDEST_WINDOW, Settings

_SWITCH = Rule(int, "0 or 1", lambda value: value in (0, 1))
_NATIVE_NAMES = {
    "vector_size": "embedding_dimension",
    "negative": "negative_rate",
    "ns_exponent": "negative_exponent",
}
_NOT_NEGATIVE = number("of at least 0, and finite", lambda x: 0 <= x < math.inf)
_RULES = {
    **{name: Settings._rule(native) for name, native in _NATIVE_NAMES.items()},
    **dict.fromkeys(
        ["sg", "hs", "cbow_mean", "null_word", "sorted_vocab", "shrink_windows"], _SWITCH
    ),
    "window": whole_number(1),
    "alpha": number("above 0 and finite, such as 0.025", lambda x: 0 < x < math.inf),
    "min_alpha": _NOT_NEGATIVE,
    "min_count": _NOT_NEGATIVE,
    "sample": _NOT_NEGATIVE.or_none(),
    "epochs": whole_number(1, 1_000_000),
    "workers": whole_number(1, 1024),
    "batch_words": whole_number(1),
    "max_vocab_size": whole_number(0).or_none(),
    "max_final_vocab": whole_number(0).or_none(),
    "seed": whole_number(0).or_none(),
}
NAMES = tuple(_RULES)


class Configured(Saved):
    vector_size: int
    window: int
    negative: int
    ns_exponent: float
    sg: int
    hs: int
    cbow_mean: int
    null_word: int
    sorted_vocab: int
    shrink_windows: bool
    alpha: float
    min_alpha: float
    min_count: int
    sample: float | None
    epochs: int
    workers: int
    batch_words: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    seed: int | None

    def _configure(self, **changes: Any) -> None:
        """Check every setting, and then take the changes."""
        given = {name: changes[name] if name in changes else getattr(self, name) for name in NAMES}
        vars(self).update({name: _checked(name, value) for name, value in given.items()})

    def _check_has_loss(self) -> None:
        if not (self.hs or self.negative):
            raise ValueError("with `hs=0` and `negative=0` nothing is learnt; turn one of them on")

    def _native_settings(self, epochs: int | None = None) -> Settings:
        self._configure()
        self._check_has_loss()
        return Settings(
            **{native: getattr(self, name) for name, native in _NATIVE_NAMES.items()},
            loss="negative" if self.negative else "hierarchical",
            dynamic_window=bool(self.shrink_windows),
            window_size=min(self.window, WIDEST_WINDOW),
            epochs=epochs or self.epochs,
            stepsize=max(self.alpha, self.min_alpha),
            threads=self.workers,
            seed=int(np.random.default_rng().integers(2**32)) if self.seed is None else self.seed,
        )

    def _threshold(self, total: int, sample: float | None) -> float:
        """For subsampling, as a count. gensim takes a `sample` of 1 or more for one already."""
        if sample and sample >= 1:
            return int(sample * (3 + math.sqrt(5)) / 2)
        return (sample or 0) * total


def from_native(settings: Settings) -> dict[str, Any]:
    if settings.loss == "softmax" or settings.context != "window":
        raise ValueError(
            f"gensim has no model with `loss={settings.loss!r}` and "
            f"`context={settings.context!r}`; use KeyedVectors.from_native(model.vectors)"
        )
    hierarchical = settings.loss == "hierarchical"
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


def _checked(name: str, value: Any) -> Any:
    """As in gensim, 5.0 or True will do for a whole number."""
    rule = _RULES[name]
    is_whole = isinstance(value, float | bool | np.floating) and float(value).is_integer()
    if rule.kind is int and is_whole and name != "shrink_windows":
        value = int(value)
    return rule.check(name, value)
