"""Several runs on one corpus: what they train, how they are joined, and how far they agree."""
