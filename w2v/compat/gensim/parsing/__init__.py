"""gensim's filters for raw text."""

from w2v.compat.gensim.parsing.porter import PorterStemmer as PorterStemmer
from w2v.compat.gensim.parsing.preprocessing import *  # noqa: F403
