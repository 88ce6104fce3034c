"""Hooks into training."""

from typing import Any

__all__ = ["CallbackAny2Vec"]


class CallbackAny2Vec:
    """Override any of these. Each sees the weights as they are, and may change them.

    >>> model = Word2Vec(sentences, callbacks=[CallbackAny2Vec()])
    """

    def on_train_begin(self, model: Any) -> None:
        """Before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """After each epoch, whose record is `model.history[-1]`."""

    def on_train_end(self, model: Any) -> None:
        """After the last epoch."""
