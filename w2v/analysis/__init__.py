"""Scoring vectors, whoever trained them."""

from w2v.analysis.comparison import compare
from w2v.analysis.evaluation import evaluate_analogies, evaluate_similarity

__all__ = ["compare", "evaluate_analogies", "evaluate_similarity"]
