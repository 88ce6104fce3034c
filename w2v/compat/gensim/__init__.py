"""gensim 4.4's word2vec API, on w2v's core. docs/switching.md lists every difference.

The names are here, and also where gensim has them, beside the helpers that scripts import.
"""

from w2v.compat.gensim import matutils, models, parsing, utils
from w2v.compat.gensim._absent import refusal_of
from w2v.compat.gensim.models.callbacks import CallbackAny2Vec
from w2v.compat.gensim.models.doc2vec import Doc2Vec, TaggedDocument, TaggedLineDocument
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
__getattr__ = refusal_of(__name__)

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "CallbackAny2Vec",
    "Doc2Vec",
    "FastText",
    "FastTextKeyedVectors",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Phraser",
    "Phrases",
    "TaggedDocument",
    "TaggedLineDocument",
    "Text8Corpus",
    "Word2Vec",
    "load_facebook_model",
    "load_facebook_vectors",
    "matutils",
    "models",
    "parsing",
    "save_facebook_model",
    "utils",
]
