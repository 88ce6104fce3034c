"""`Index`: the queries of `Vectors`, answered approximately, in a quarter of the memory."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from w2v._support.arrays import Key, Mask, blocks
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.messages import setting, warn
from w2v._support.options import COUNT, number
from w2v._support.peers import TOPN, refusing
from w2v._support.pickling import Picklable
from w2v.formats import native
from w2v.formats.native import Contents
from w2v.text.settings import Tokenization
from w2v.vectors.inverted import InvertedLists
from w2v.vectors.queries import Query, Term, as_list, as_terms
from w2v.vectors.search import QUERIES_AT_A_TIME, Found, empty_results, trimmed, unit_rows
from w2v.vectors.table import EmbeddingTable, checked_vector

_RECALL = number("above 0 and below 1, such as 0.95", lambda x: 0 < x < 1)


class Index(Picklable):
    """Approximate search, which `Vectors.index` makes. It needs the extra `search`.

    >>> index = vectors.index()
    >>> index.recall > 0.9 and len(index.most_similar("paris"))
    10
    """

    _public_name = "w2v:Index"
    _keys: Keys
    _tokenization: Tokenization
    _lists: InvertedLists
    _recall: float

    def __init__(self, table: EmbeddingTable, recall: float) -> None:
        recall = _RECALL.check("recall", recall)
        if not len(table):
            raise ValueError("there are no vectors to index")
        self._keys, self._tokenization, exact = table.keys, table.tokenizing(), table.search
        self._lists = InvertedLists.of(exact.matrix)
        self._recall = self._lists.tune(exact, recall)
        if self._recall < recall - 0.01:
            warn(
                f"the index finds {self._recall:.1%} of the nearest ten, short of "
                f"{setting('recall', recall)}: 8 bits cannot tell these vectors apart. Centre "
                "them, or search the vectors themselves"
            )

    @property
    def keys(self) -> tuple[Key, ...]:
        """The key of each row that `neighbours` gives."""
        return self._keys.all

    @property
    def recall(self) -> float:
        """The share of the exact ten nearest that it found, for 1,000 of its own keys."""
        return self._recall

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: object) -> bool:
        return self._keys.find(key) >= 0

    def __repr__(self) -> str:
        scanned = f"{self._lists.probes:,} of {self._lists.lists:,} lists scanned"
        return f"<Index: {len(self):,} keys, {scanned}, recall at 10 of {self._recall:.3f}>"

    @refusing(topn=TOPN)
    def most_similar(
        self,
        positive: Query,
        negative: Query = (),
        *,
        top: int = 10,
        among: Iterable[Key] | None = None,
    ) -> list[tuple[Key, float]]:
        """As on `Vectors`, with cosines that are right to about 0.01."""
        rows, scores = self._nearest([as_terms(positive, negative)], top, self._allowed(among))
        found = [row for row in rows[0].tolist() if row >= 0]
        return list(zip(self._keys.at(found), scores[0].tolist(), strict=False))

    def neighbours(
        self, queries: Iterable[Query], *, top: int = 10, among: Iterable[Key] | None = None
    ) -> Found:
        """As on `Vectors`."""
        listed, allowed = as_list(queries), self._allowed(among)
        rows, scores = empty_results(len(listed), min(COUNT.check("top", top), len(self)))
        for block in blocks(len(listed), QUERIES_AT_A_TIME):
            rows[block], scores[block] = self._nearest(
                list(map(as_terms, listed[block])), top, allowed
            )
        return trimmed(rows, scores)

    def save(self, path: PathLike) -> None:
        """Write one file, which is all that `Index.load` needs."""
        native.write(path, self._contents())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open what `save` wrote."""
        self, contents = cls.__new__(cls), native.load(path, "index")
        with native.blaming(path):
            self._take(contents)
        return self

    def _allowed(self, among: Iterable[Key] | None) -> Mask | None:
        if among is None:
            return None
        allowed = np.zeros(len(self), bool)
        allowed[[self._tokenization.known_row_of(key, self._keys) for key in as_list(among)]] = True
        return allowed

    def _nearest(self, queries: Sequence[Sequence[Term]], top: int, allowed: Mask | None) -> Found:
        sums = np.zeros((len(queries), self._lists.dimension))
        own = np.full((len(queries), max(map(len, queries))), -1)
        for n, terms in enumerate(queries):
            for place, (item, weight) in enumerate(terms):
                if isinstance(item, np.ndarray):
                    sums[n] += weight * checked_vector(item, self._lists.dimension)
                else:
                    own[n, place] = row = self._tokenization.known_row_of(item, self._keys)
                    sums[n] += weight * self._lists.row(row)
        top = min(COUNT.check("top", top), len(self))
        return self._lists.nearest(unit_rows(sums), own, top, allowed)

    def _contents(self) -> Contents:
        arrays = {**self._lists.arrays(), **self._tokenization.arrays()}
        figures = {
            "dimension": self._lists.dimension,
            "probes": self._lists.probes,
            "recall": self._recall,
        }
        return Contents(
            self._keys, arrays, {"index": figures, "settings": self._tokenization.stored()}
        )

    def _take(self, contents: Contents) -> None:
        self._keys, arrays, metadata = contents
        self._tokenization = Tokenization.from_stored(metadata["settings"], arrays)
        figures = metadata["index"]
        self._lists = InvertedLists.from_arrays(
            arrays, int(figures["dimension"]), int(figures["probes"])
        )
        self._recall = float(figures["recall"])

    def _pickled(self) -> tuple[bytes]:
        return (native.to_bytes(self._contents()),)

    def _unpickle(self, *state: bytes) -> None:
        self._take(native.from_bytes(*state))
