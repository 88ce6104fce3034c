"""Porter's stemmer (1980), with the changes that he made in his own programs.

NLTK has those. Snowball's `porter` does not, and gives "technologi" for gensim's "technolog".
"""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from w2v._support.messages import require

_STEMS_KEPT = 1 << 17


class PorterStemmer:
    def stem(self, w: str) -> str:
        """In lower case."""
        return _stemmer()(w.lower())

    def stem_sentence(self, txt: str) -> str:
        return " ".join(map(self.stem, txt.split()))

    def stem_documents(self, docs: Iterable[str]) -> list[str]:
        return list(map(self.stem_sentence, docs))


@cache
def _stemmer() -> Callable[[str], str]:
    require("nltk", "baselines", "gensim's stems")
    from nltk.stem import porter

    return lru_cache(_STEMS_KEPT)(porter.PorterStemmer("MARTIN_EXTENSIONS").stem)
