"""word2vec on a tuned C core.

Public is what `w2v` and `w2v.analysis` list in `__all__`. Every other module is private.
"""

from w2v import analysis as analysis
from w2v.text.corpus import Corpus
from w2v.text.tokenizers import preprocess_line
from w2v.training.models import CBOW, SkipGram, load
from w2v.training.sampling import drop_probability, retrieve_context
from w2v.vectors.vectors import Vectors

__version__ = "0.1.0"

__all__ = [
    "CBOW",
    "Corpus",
    "SkipGram",
    "Vectors",
    "drop_probability",
    "load",
    "preprocess_line",
    "retrieve_context",
]
