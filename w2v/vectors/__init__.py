"""Vectors and their queries, whoever trained them."""
