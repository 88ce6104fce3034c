"""gensim's API and word2vec.c's programs, translated to ours. All their quirks live here."""
