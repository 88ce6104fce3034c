"""What a model shows of its state."""

from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType

from w2v._support.arrays import Floats, Key, read_only
from w2v.training.epochs import Epoch
from w2v.training.settings import Settings
from w2v.training.state import State


class Views:
    """Read-only, and always up to date."""

    _state: State

    @property
    def settings(self) -> Settings:
        """The settings in force, with `epochs`, `stepsize` and `threads` filled in."""
        return self._state.settings

    @property
    def history(self) -> list[Epoch]:
        """Each finished epoch's `loss`, `words_read`, `words_trained` and `seconds`."""
        return list(self._state.history)

    @property
    def w0(self) -> Floats:
        """The raw input weights (V, d), as a read-only view that `train` changes."""
        return read_only(self._state.weights.inputs)

    @property
    def w1(self) -> Floats:
        """The raw output weights (d, V), as a read-only view that `train` changes."""
        return read_only(self._state.weights.outputs.T)

    @property
    def word2idx(self) -> Mapping[Key, int]:
        return MappingProxyType(self._state.vocabulary.ids)

    @property
    def idx2word(self) -> tuple[Key, ...]:
        """The words, most frequent first."""
        return self._state.vocabulary.words

    @property
    def word2count(self) -> Mapping[Key, int]:
        return MappingProxyType(self._state.vocabulary.counts_by_word)

    @property
    def word_distribution(self) -> Mapping[Key, float]:
        """Each word's chance of being drawn as a negative."""
        return MappingProxyType(self._chances_by_word)

    @cached_property
    def _chances_by_word(self) -> dict[Key, float]:
        chances = self._state.vocabulary.chances(self._state.settings.negative_exponent)
        return dict(zip(self.idx2word, chances.tolist(), strict=True))

    @property
    def vocab_size(self) -> int:
        return len(self._state.vocabulary)

    @property
    def total_words(self) -> int:
        """The occurrences of the vocabulary's words in the corpus."""
        return self._state.vocabulary.total
