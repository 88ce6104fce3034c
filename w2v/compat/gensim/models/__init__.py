"""The names of `gensim.models` that have to do with word2vec."""

from w2v.compat.gensim._absent import refusal_of
from w2v.compat.gensim.models import callbacks, fasttext, keyedvectors, phrases, word2vec
from w2v.compat.gensim.models.fasttext import FastText
from w2v.compat.gensim.models.keyedvectors import KeyedVectors
from w2v.compat.gensim.models.phrases import Phrases
from w2v.compat.gensim.models.word2vec import FAST_VERSION, Word2Vec

__getattr__ = refusal_of(__name__)
vars(keyedvectors)["FastTextKeyedVectors"] = fasttext.FastTextKeyedVectors  # gensim 3 had it there

__all__ = [
    "FAST_VERSION",
    "FastText",
    "KeyedVectors",
    "Phrases",
    "Word2Vec",
    "callbacks",
    "fasttext",
    "keyedvectors",
    "phrases",
    "word2vec",
]
