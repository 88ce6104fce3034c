"""ELIZA (Weizenbaum 1966), with patterns as in Norvig's "Paradigms of AI Programming"."""
