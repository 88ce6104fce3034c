"""The benchmarks and studies that `scripts/benchmark` runs. They are not installed with w2v.

A job's method is in its docstring, and in its module's. data.py describes the DATA folder.
"""
