"""From an encoded corpus to weights.

A model builds a `TrainingJob`, `backends` gives it workers, and the epoch loop feeds those chunks.
"""
