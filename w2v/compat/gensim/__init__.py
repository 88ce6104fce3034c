"""gensim 4.4's word2vec API, on w2v's core. docs/switching.md lists every difference.

The names are here, and also where gensim has them: in `models`, its modules, and `utils`.
"""

from w2v.compat.gensim import models, utils
from w2v.compat.gensim.models.callbacks import CallbackAny2Vec
from w2v.compat.gensim.models.fasttext import (
    FastText,
    FastTextKeyedVectors,
    load_facebook_model,
    load_facebook_vectors,
    save_facebook_model,
)
from w2v.compat.gensim.models.keyedvectors import KeyedVectors
from w2v.compat.gensim.models.phrases import (
    ENGLISH_CONNECTOR_WORDS,
    FrozenPhrases,
    Phraser,
    Phrases,
)
from w2v.compat.gensim.models.word2vec import LineSentence, PathLineSentences, Text8Corpus, Word2Vec
from w2v.compat.gensim.utils import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

__version__ = "4.4.0"  # of the API, for scripts that choose between gensim 3's and 4's

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "CallbackAny2Vec",
    "FastText",
    "FastTextKeyedVectors",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Phraser",
    "Phrases",
    "Text8Corpus",
    "Word2Vec",
    "load_facebook_model",
    "load_facebook_vectors",
    "models",
    "save_facebook_model",
    "utils",
]
