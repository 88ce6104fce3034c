"""word2vec.c's five programs: their flags, their reading of bytes, and their output."""
