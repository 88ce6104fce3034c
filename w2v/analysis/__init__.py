"""From vectors to answers, whoever trained them."""

from w2v.analysis.algebra import Relation, project
from w2v.analysis.alignment.drift import drift
from w2v.analysis.alignment.fitting import align
from w2v.analysis.alignment.translation import Alignment, evaluate_translation
from w2v.analysis.classes import word_classes
from w2v.analysis.comparison import compare
from w2v.analysis.evaluation import evaluate_analogies, evaluate_similarity
from w2v.analysis.pictures.plots import plot_analogies, plot_loss, plot_words
from w2v.analysis.pictures.report import write_report
from w2v.analysis.postprocessing import centre, pca, remove_top, whiten
from w2v.analysis.sentences.encoder import SentenceEncoder
from w2v.analysis.sentences.evaluation import evaluate_sentences

__all__ = [
    "Alignment",
    "Relation",
    "SentenceEncoder",
    "align",
    "centre",
    "compare",
    "drift",
    "evaluate_analogies",
    "evaluate_sentences",
    "evaluate_similarity",
    "evaluate_translation",
    "pca",
    "plot_analogies",
    "plot_loss",
    "plot_words",
    "project",
    "remove_top",
    "whiten",
    "word_classes",
    "write_report",
]
