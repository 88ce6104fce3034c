"""Files of vectors, models and benchmarks. These modules know only keys, arrays and JSON."""
