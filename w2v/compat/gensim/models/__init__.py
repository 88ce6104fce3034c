"""The names of `gensim.models` that have to do with word2vec."""

from w2v.compat.gensim._absent import refusal_of
from w2v.compat.gensim.models import callbacks, doc2vec, fasttext, keyedvectors, phrases, word2vec
from w2v.compat.gensim.models.doc2vec import Doc2Vec
from w2v.compat.gensim.models.fasttext import FastText
from w2v.compat.gensim.models.keyedvectors import KeyedVectors
from w2v.compat.gensim.models.phrases import Phrases
from w2v.compat.gensim.models.word2vec import FAST_VERSION, Word2Vec

__getattr__ = refusal_of(__name__)
vars(keyedvectors)["FastTextKeyedVectors"] = fasttext.FastTextKeyedVectors  # gensim 3 had it there

__all__ = [
    "FAST_VERSION",
    "Doc2Vec",
    "FastText",
    "KeyedVectors",
    "Phrases",
    "Word2Vec",
    "callbacks",
    "doc2vec",
    "fasttext",
    "keyedvectors",
    "phrases",
    "word2vec",
]
