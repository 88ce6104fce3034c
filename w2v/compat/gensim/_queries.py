"""The queries of `KeyedVectors`."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from w2v._core.vectors import TopScores
from w2v._support.arrays import Floats
from w2v._support.extras import require
from w2v.compat.gensim._notices import logger, warn_of_old_name
from w2v.compat.gensim._ruler import Ruler
from w2v.compat.gensim._table import ONE_KEY, Array, Table, at_length_one
from w2v.vectors.search import multiplied

Neighbours: TypeAlias = list[tuple[Any, float]]


class Queries(Table):
    _ruler: Ruler | None = None

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """The `topn` keys nearest to `positive` minus `negative`, with their cosines.

        An item is a key, a vector, or a pair of one of those and its weight. With `topn=None`, the
        result is an array of every row's cosine.
        """
        terms = [
            item if _is_weighted(item) else (item, sign)
            for side, sign in ((positive, 1), (negative, -1))
            for item in _as_items(side)
        ]
        items, weights = [item for item, _ in terms], [weight for _, weight in terms]
        mean = self.get_mean_vector(items, weights, post_normalize=True, ignore_missing=False)
        if indexer is not None and topn is not None:
            return indexer.most_similar(mean, topn)
        clip = slice(restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        rows = range(len(self.vectors))[clip]
        return self._best(self._products([mean], rows)[0], rows, topn, items)

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """As `most_similar`, by 3CosMul."""
        above, below = _as_items(positive), _as_items(negative)
        if not above:
            raise ValueError("`positive` is empty; give a key or a vector")
        terms = [self._as_vector(item, norm=True) for item in above + below]
        self._check_known(*above, *below)
        rows = range(len(self.vectors))[: restrict_vocab or None]
        weights = np.repeat([1.0, -1.0], [len(above), len(below)])
        return self._best(
            multiplied(self._products(terms, rows), weights), rows, topn, above + below
        )

    def similar_by_key(self, key: Any, topn: int = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Any, topn: int = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.similar_by_key(np.asarray(vector), topn, restrict_vocab)

    def get_mean_vector(
        self,
        keys: Sequence[Any],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """The weighted mean of keys or vectors. One at least must be known."""
        if not len(keys):
            raise ValueError("there is nothing to take the mean of; give a key or a vector")
        shares = np.ones(len(keys)) if weights is None else np.asarray(weights, np.float64)
        if shares.shape != (len(keys),):
            raise ValueError(f"`weights` must be {len(keys)} numbers, one for each key")
        used = [isinstance(key, np.ndarray) or not ignore_missing or key in self for key in keys]
        items, shares = list(itertools.compress(keys, used)), shares[used]
        if not ignore_missing:
            self._check_known(*items)
        elif not any(isinstance(item, np.ndarray) or self._is_known(item) for item in items):
            raise KeyError(f"none of {list(keys)!r:.200} is in the vocabulary; give a key that is")
        rows = np.array([self._as_vector(item, norm=False) for item in items], self.vectors.dtype)
        if pre_normalize:
            are_keys = np.array([isinstance(item, ONE_KEY) for item in items], bool)
            rows[are_keys] = at_length_one(rows[are_keys])
        mean = shares @ rows / (np.abs(shares).sum() or 1)
        return np.asarray(at_length_one(mean) if post_normalize else mean, self.vectors.dtype)

    def similarity(self, w1: Any, w2: Any) -> np.float32:
        self._check_known(w1, w2)
        return _cosine(self[w1], self[w2])

    def n_similarity(self, ws1: Sequence[Any], ws2: Sequence[Any]) -> np.float32:
        """The cosine of two means."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("both lists need at least one key")
        return _cosine(*(self.get_mean_vector(keys, pre_normalize=False) for keys in (ws1, ws2)))

    def distance(self, w1: Any, w2: Any) -> np.float32:
        return 1 - self.similarity(w1, w2)

    def distances(self, word_or_vector: Any, other_words: Iterable[Any] = ()) -> Array:
        """One minus the cosine to each of `other_words`, or else to every row."""
        vector, others = self._as_vector(word_or_vector, norm=False), list(other_words)
        self._check_known(word_or_vector, *others)
        if others:
            return 1 - self.cosine_similarities(vector, self[others])
        cosines: Array = self._products([at_length_one(vector)], range(len(self.vectors)))[0]
        return 1 - cosines

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Array:
        rows, vector = (at_length_one(np.asarray(each)) for each in (vectors_all, vector_1))
        return np.asarray(rows @ vector)

    def closer_than(self, key1: Any, key2: Any) -> list[Any]:
        """The keys that are nearer to `key1` than `key2` is, in the order of their rows."""
        distances, own = self.distances(key1), self.get_index(key1)
        rows = np.flatnonzero(distances < distances[self.get_index(key2)]).tolist()
        return [self.index_to_key[row] for row in rows if row != own]

    def words_closer_than(self, word1: Any, word2: Any) -> list[Any]:
        warn_of_old_name("words_closer_than", "closer_than")
        return self.closer_than(word1, word2)

    def rank(self, key1: Any, key2: Any) -> int:
        return 1 + len(self.closer_than(key1, key2))

    def most_similar_to_given(self, key1: Any, keys_list: Iterable[Any]) -> Any:
        return max(keys_list, key=lambda key: float(self.similarity(key1, key)))

    def relative_cosine_similarity(self, wa: Any, wb: Any, topn: int = 10) -> float:
        """Their cosine, over the sum of those of the neighbours of `wa`."""
        if not (neighbours := self.similar_by_word(wa, topn)):
            raise ValueError(f"{wa!r} has no neighbours with `topn={topn}`")
        return float(self.similarity(wa, wb) / np.float64(sum(cosine for _, cosine in neighbours)))

    def rank_by_centrality(
        self, words: Iterable[Any], use_norm: bool = True
    ) -> list[tuple[np.float32, Any]]:
        """The known words, by falling product with the direction of their mean."""
        if not (known := self._known(words)):
            raise ValueError("none of the words is in the vocabulary")
        rows = np.array([self.get_vector(word, use_norm) for word in known], np.float32)
        return sorted(zip(rows @ at_length_one(rows.mean(axis=0)), known, strict=True))[::-1]

    def doesnt_match(self, words: Iterable[Any]) -> Any:
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(
        self, document1: Iterable[Any], document2: Iterable[Any], norm: bool = True
    ) -> float:
        """The word mover's distance (Kusner et al. 2015); infinite if a side has no known word."""
        require("ot", "wmd", "word mover's distances")
        from ot import emd2
        from scipy.spatial.distance import cdist

        bags = [Counter(self._known(document)) for document in (document1, document2)]
        if not all(bags):
            return math.inf
        first, second = ([self.get_vector(word, norm) for word in bag] for bag in bags)
        shares = (np.array(list(bag.values())) / bag.total() for bag in bags)
        return float(emd2(*shares, cdist(np.array(first), np.array(second))))

    def _is_known(self, key: Any) -> bool:
        return key in self

    def _check_known(self, *items: Any) -> None:
        for item in items:
            if isinstance(item, ONE_KEY) and not self._is_known(item):
                raise KeyError(f"{item!r} is not in the vocabulary")

    def _known(self, words: Iterable[Any]) -> list[Any]:
        given = list(words)
        if unknown := [word for word in given if not self._is_known(word)]:
            logger.warning("left out, for having no vector: %.200r", unknown)
        return [word for word in given if self._is_known(word)]

    def _as_vector(self, item: Any, norm: bool) -> Array:
        """`norm` is for a key; a vector is taken as it is."""
        if isinstance(item, np.ndarray | list | tuple):
            return np.reshape(item, self.vector_size)
        return self.get_vector(item, norm)

    def _products(self, queries: Sequence[Array], rows: range) -> Floats:
        ruler = self._ruler
        if ruler is None or ruler.shape != self.vectors.shape:
            ruler = self._ruler = Ruler(*self.vectors.shape)
        return ruler.scaled_products(self.vectors, np.array(queries, np.float32), rows)

    def _best(self, scores: Floats, rows: range, topn: int | None, items: Iterable[Any]) -> Any:
        if topn is None:
            return scores
        own = [self.get_index(item, -1) for item in items if isinstance(item, ONE_KEY)]
        if len(self.key_to_index) < len(self):
            own += [row for row, key in enumerate(self.index_to_key) if key is None]
        found = highest(scores, rows, topn, own)
        return [(self.index_to_key[row], score) for row, score in found]


def highest(scores: Floats, rows: range, top: int, excluded: Sequence[int] = ()) -> Neighbours:
    if min(top, len(rows)) < 1:
        return []
    best = TopScores(min(top, len(rows)), np.array([excluded], np.int64))
    best.offer(scores[None], np.ones_like(scores), np.arange(rows.start, rows.stop))
    (found,), (values,) = best.finish()
    return list(zip(found[found >= 0].tolist(), values[found >= 0].tolist(), strict=True))


def _as_items(side: Any) -> list[Any]:
    is_one = isinstance(side, ONE_KEY) or (
        isinstance(side, np.ndarray) and side.dtype.kind in "fiub" and side.ndim == 1
    )
    return [side] if is_one else list(() if side is None else side)


def _is_weighted(item: Any) -> bool:
    is_pair = isinstance(item, tuple | list) and len(item) == 2
    return is_pair and not isinstance(item[0], float | np.floating)


def _cosine(a: Array, b: Array) -> np.float32:
    return np.float32(at_length_one(a.astype(np.float64)) @ at_length_one(b.astype(np.float64)))
