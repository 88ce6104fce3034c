"""The methods before word2vec: counts, PMI, LSA, WordNet and ELIZA."""

from w2v.baselines.documents import DocumentTerms, Lsa, document_term_matrix, lsa
from w2v.baselines.eliza import Eliza
from w2v.baselines.word_matrix import WordMatrix, cooccurrence, count_vectors, pmi, ppmi
from w2v.baselines.wordnet import WordNet

__all__ = [
    "DocumentTerms",
    "Eliza",
    "Lsa",
    "WordMatrix",
    "WordNet",
    "cooccurrence",
    "count_vectors",
    "document_term_matrix",
    "lsa",
    "pmi",
    "ppmi",
]
