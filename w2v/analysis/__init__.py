"""From vectors to answers, whoever trained them."""

from w2v.analysis.algebra import Relation, project, word_classes
from w2v.analysis.alignment import Alignment, align, drift, evaluate_translation
from w2v.analysis.evaluation import compare, evaluate_analogies, evaluate_similarity
from w2v.analysis.links import evaluate_links
from w2v.analysis.next_item import evaluate_next_item
from w2v.analysis.nodes import evaluate_nodes
from w2v.analysis.plots import plot_analogies, plot_changes, plot_loss, plot_words
from w2v.analysis.postprocessing import centre, pca, remove_top, whiten
from w2v.analysis.report import write_report
from w2v.analysis.semantic_change import ChangedWords, changes
from w2v.analysis.sentences import SentenceEncoder, evaluate_sentences

__all__ = [
    "Alignment",
    "ChangedWords",
    "Relation",
    "SentenceEncoder",
    "align",
    "centre",
    "changes",
    "compare",
    "drift",
    "evaluate_analogies",
    "evaluate_links",
    "evaluate_next_item",
    "evaluate_nodes",
    "evaluate_sentences",
    "evaluate_similarity",
    "evaluate_translation",
    "pca",
    "plot_analogies",
    "plot_changes",
    "plot_loss",
    "plot_words",
    "project",
    "remove_top",
    "whiten",
    "word_classes",
    "write_report",
]
