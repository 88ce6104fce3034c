"""gensim's API, word2vec.c's programs and old pickles, translated. All their quirks live here."""

from w2v.compat.aliasing import install

__all__ = ["install"]
