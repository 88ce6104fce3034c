"""gensim's programs for files of vectors."""
