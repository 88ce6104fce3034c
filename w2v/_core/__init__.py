"""Cython wrappers: they check arrays, release the GIL and call C."""
