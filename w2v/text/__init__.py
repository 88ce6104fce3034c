"""From sources of text to an encoded corpus of ids."""
