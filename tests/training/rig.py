"""A look inside a model, made-up jobs, and pauses that do not depend on the clock."""

import threading
from contextlib import contextmanager

import numpy as np
import pytest

from w2v.models.model import state_of
from w2v.text.corpus import EncodedCorpus
from w2v.text.vocabulary import Vocabulary
from w2v.training.settings import Settings
from w2v.training.state import ModelState, Run
from w2v.training.weights import Weights


def bits(model):
    return [matrix.tobytes() for matrix in state_of(model).weights.padded]


def stop_after_one(*_):
    return False


def make_job(counts, kind="skip-gram", **settings):
    """On one sentence with these counts, which may be vast: its ids are not really there."""
    usual = {"subsampling": None, "embedding_dimension": 20, "epochs": 1, "stepsize": 0.025}
    settings = Settings(**usual | settings)
    vocabulary = Vocabulary(tuple(range(len(counts))), np.array(counts, np.int64))
    ids = np.broadcast_to(np.uint32(0), vocabulary.total)
    corpus = EncodedCorpus(vocabulary, settings, None, (), ids, np.array([0, len(ids)]))
    weights = Weights(len(counts), settings.embedding_dimension)
    return ModelState(kind, settings, vocabulary, weights, None, None, run=Run(corpus)).job()


def train_with_pauses(model, path, turns=3):
    """It stops to save after so many chunks or rounds. Returns how often that was in mid-epoch."""
    pauses = []

    @contextmanager
    def a_few_turns(_, turn):
        ended = threading.Event()
        if all(turn() for _ in range(turns)):
            pauses.append(ended)
        else:
            ended.set()
        yield ended

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("w2v.training.epochs._SECONDS_BETWEEN_REPORTS", 0)
        for module in "hogwild", "reproducible":
            patch.setattr(f"w2v.training.parallel.{module}.worker_threads", a_few_turns)
        model.train(checkpoint=path, checkpoint_interval=1e-9)
    return len(pauses)
