"""Launching windows.cu, which does on the card what `Windows.plan` does on the CPU."""

import numpy as np

from w2v.text.corpus import Corpus
from w2v.training.chunks import reach_of
from w2v.training.cuda.batches import Sent
from w2v.training.cuda.card import PLANNERS, Kernels
from w2v.training.cuda.memory import DeviceArray, Room, copy_to_card
from w2v.training.loads import Usage, is_dynamic
from w2v.training.sampling import drop_thresholds
from w2v.training.settings import Settings

_WINDOW_BYTES = 24


class CardWindows:
    def __init__(self, kernels: Kernels, corpus: Corpus, settings: Settings, usage: Usage) -> None:
        self._kernel = kernels.plan
        self._drop_below = copy_to_card(drop_thresholds(usage.drops))
        self._word_of_id = copy_to_card(usage.words.astype(np.uint32))
        reaches = [reach_of(corpus, settings) * side for side in settings._sides]
        self._reach = np.array([*reaches, is_dynamic(settings)], np.uint32)
        self._rooms = Room(np.uint32), Room(np.uint32), Room(np.uint8)

    def plan(self, sent: Sent, seed: int) -> tuple[DeviceArray, DeviceArray]:
        """The surviving words, and the windows over them. The next plan takes their place."""
        lengths = len(sent.ids), len(sent.ids), _WINDOW_BYTES * sent.words
        words, sentences, windows = map(Room.first, self._rooms, lengths)
        text = sent.excerpts, sent.ids, self._drop_below, self._word_of_id
        arguments = *text, np.uint64(seed), *self._reach, words, sentences, windows
        self._kernel((len(sent.excerpts),), (PLANNERS,), arguments)
        return words, windows
