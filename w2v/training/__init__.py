"""From a `Corpus` to weights."""
