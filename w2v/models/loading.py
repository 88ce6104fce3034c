"""Opening a saved model of any kind."""

from typing import Any

from w2v._support.files import PathLike
from w2v.formats.native import kind_of
from w2v.models.doc2vec import Doc2Vec
from w2v.models.ensemble.model import Ensemble
from w2v.models.ensemble.storage import KINDS as ENSEMBLES
from w2v.models.model import Model, model_of
from w2v.models.node2vec import Node2Vec
from w2v.models.recommender.model import Recommender
from w2v.models.word2vec import text_model_of
from w2v.training.storage import read_model


def load(path: PathLike) -> Any:
    """Open a saved model of any kind, an `Ensemble` or a `Recommender`. Nothing in the file is run.

    A type checker cannot tell which it is, so for one, call that class's own `load`.

    >>> model = w2v.load("wiki.w2v").update("news.txt").train()
    """
    if (kind := kind_of(path)) in ENSEMBLES:
        return Ensemble.load(path)
    return Recommender.load(path) if kind == "recommender" else load_model(path)


def load_model(path: PathLike) -> Model:
    state = read_model(path)
    kinds: dict[str, type[Model]] = {"doc2vec": Doc2Vec, "node2vec": Node2Vec}
    return model_of(state, kinds[state.kind]) if state.kind in kinds else text_model_of(state)
