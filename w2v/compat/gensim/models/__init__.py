"""The names of `gensim.models` that have to do with word2vec."""

from w2v.compat.gensim.models import callbacks, fasttext, keyedvectors, phrases, word2vec
from w2v.compat.gensim.models.fasttext import FastText
from w2v.compat.gensim.models.keyedvectors import KeyedVectors
from w2v.compat.gensim.models.phrases import Phrases
from w2v.compat.gensim.models.word2vec import Word2Vec

__all__ = [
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
