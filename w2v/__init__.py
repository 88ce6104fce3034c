"""word2vec on a tuned C core.

Public is what `w2v`, `w2v.analysis`, `w2v.baselines`, `w2v.estimators` and `w2v.compat.gensim` list
in `__all__`. Every other module is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

__all__ = [
    "CBOW",
    "Corpus",
    "Doc2Vec",
    "Ensemble",
    "Index",
    "Node2Vec",
    "Phrases",
    "RandomWalks",
    "RayCluster",
    "Recommender",
    "SkipGram",
    "Vectors",
    "drop_probability",
    "load",
    "load_old_pickle",
    "preprocess_line",
    "retrieve_context",
]

# Each part is imported on first use, so that a program that only searches loads no trainer.
_PACKAGES = "analysis", "baselines", "compat", "estimators"
_NAMES_BY_MODULE = {
    "compat.migration": ["load_old_pickle"],
    "models.doc2vec": ["Doc2Vec"],
    "models.ensemble.model": ["Ensemble"],
    "models.loading": ["load"],
    "models.node2vec": ["Node2Vec", "RandomWalks"],
    "models.recommender.model": ["Recommender"],
    "models.word2vec": ["CBOW", "SkipGram"],
    "text.corpus": ["Corpus"],
    "text.phrases": ["Phrases"],
    "text.tokenizers": ["preprocess_line"],
    "training.cluster.connection": ["RayCluster"],
    "training.windows": ["drop_probability", "retrieve_context"],
    "vectors.index": ["Index"],
    "vectors.vectors": ["Vectors"],
}
_OF_PEERS = {
    "Word2Vec": "SkipGram or CBOW",
    "FastText": "SkipGram with `subwords=(3, 6)`",
    "KeyedVectors": "Vectors",
    "train_unsupervised": "SkipGram or CBOW",
    "load_model": "load, or Vectors.load",
}

if TYPE_CHECKING:
    from w2v import analysis as analysis
    from w2v import baselines as baselines
    from w2v import compat as compat
    from w2v import estimators as estimators
    from w2v.compat.migration import load_old_pickle
    from w2v.models.doc2vec import Doc2Vec
    from w2v.models.ensemble.model import Ensemble
    from w2v.models.loading import load
    from w2v.models.node2vec import Node2Vec, RandomWalks
    from w2v.models.recommender.model import Recommender
    from w2v.models.word2vec import CBOW, SkipGram
    from w2v.text.corpus import Corpus
    from w2v.text.phrases import Phrases
    from w2v.text.tokenizers import preprocess_line
    from w2v.training.cluster.connection import RayCluster
    from w2v.training.windows import drop_probability, retrieve_context
    from w2v.vectors.index import Index
    from w2v.vectors.vectors import Vectors
else:

    def __getattr__(name: str) -> object:
        if name in _PACKAGES:
            return import_module(f"w2v.{name}")
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"w2v.{module}"), name))
        if name in _OF_PEERS:
            hint = f"; use {_OF_PEERS[name]} (gensim's own API is in w2v.compat.gensim)"
            raise AttributeError(f"module 'w2v' has no attribute {name!r}{hint}")
        raise AttributeError(f"module 'w2v' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__", *_PACKAGES[:3]]  # `help` would import scikit-learn
