"""From text to a `Corpus` of ids."""
