"""A table of vectors that can be changed."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial
from types import MappingProxyType
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from w2v._core.vectors import TopScores, row_lengths
from w2v._support.arrays import Floats, Integers, blocks, read_only
from w2v._support.files import PathLike, check_writable
from w2v._support.keys import Keys
from w2v._support.messages import require
from w2v._support.options import one_of
from w2v.analysis.words import checked
from w2v.compat.gensim import _files
from w2v.compat.gensim._files import Array, score_analogies, score_pairs
from w2v.compat.gensim._saving import Saved
from w2v.compat.gensim._training import InputRows, RowSelection, locks_at, working_copy
from w2v.compat.gensim._unsupported import is_overridden, logger, refuse_overrides, warn_of_old_name
from w2v.formats import native
from w2v.formats.word2vec import encode_counts
from w2v.formats.writing import encode_keys
from w2v.training.weights import fill_at_random
from w2v.vectors.search import Search, multiplied
from w2v.vectors.subwords import Ngrams, Subwords
from w2v.vectors.vectors import Vectors

__all__ = ["REAL", "KeyedVectors", "Word2VecKeyedVectors", "pseudorandom_weak_vector"]

REAL = np.float32

_ONE_KEY = str, int, np.integer
_RENAMED = {
    "vocab": "key_to_index, and get_vecattr(key, 'count')",
    "index2word": "index_to_key",
    "index2entity": "index_to_key",
    "syn0": "vectors",
    "vectors_norm": "get_normed_vectors()",
}
_VALUES_AT_A_TIME = 1 << 20  # so that a block is still in cache for its second product


class KeyedVectors(Saved, stored=True):
    """Keys, and a vector for each.

    Every attribute is the user's to change, so nothing that follows from one is trusted.

    >>> table = KeyedVectors.load_word2vec_format("glove.txt", no_header=True)
    >>> nearest = table.most_similar(positive=["king", "woman"], negative=["man"], topn=3)
    """

    norms: Array | None
    vectors_lockf: Array  # a model's have this

    _caches: ClassVar[Collection[str]] = "_integers_seen", "_spare", "_norm_cache"
    _integers_seen = 0, False
    _spare: Mapping[str | None, Array] = MappingProxyType({})
    _norm_cache: "_NormCache | None" = None

    def __init__(
        self,
        vector_size: int,
        count: int = 0,
        dtype: DTypeLike = np.float32,
        mapfile_path: None = None,
    ) -> None:
        """`count` rows are set aside for `add_vector`."""
        refuse_overrides(self)
        if mapfile_path is not None:
            raise ValueError("`mapfile_path` is not supported; save, and load with `mmap='r'`")
        self.vector_size, self.mapfile_path, self.next_index = vector_size, mapfile_path, 0
        self.vectors: Array = np.zeros((count, vector_size), dtype)
        self.expandos: dict[str, Array] = {}
        self.reset_keys([None] * count)

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __contains__(self, key: Any) -> bool:
        return self.has_index_for(key)

    def __iter__(self) -> Iterator[Array]:
        return iter(read_only(self.vectors))

    def __getitem__(self, key_or_keys: Any) -> Array:
        if isinstance(key_or_keys, _ONE_KEY):
            return self.get_vector(key_or_keys)
        return np.vstack([self.get_vector(key) for key in key_or_keys])

    def __setitem__(self, keys: Any, weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __getattr__(self, name: str) -> NoReturn:
        hint = f"; it went in gensim 4, so use {_RENAMED[name]}" if name in _RENAMED else ""
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}{hint}")

    def get_index(self, key: Any, default: int | None = None) -> int:
        """An integer stands for a row, unless some key is an integer."""
        if (row := self.key_to_index.get(key)) is not None:
            return row
        if _is_integer(key) and 0 <= key < len(self) and not self._has_integer_key():
            return int(key)
        if default is None:
            raise KeyError(f"{key!r} is not in the vocabulary")
        return default

    def has_index_for(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def get_vector(self, key: Any, norm: bool = False) -> Array:
        """Read-only. With `norm`, at length 1."""
        vector = self._vector(key)
        return read_only(at_length_one(vector) if norm else vector)

    def get_normed_vectors(self) -> Array:
        return at_length_one(self.vectors)

    def fill_norms(self, force: bool = False) -> None:
        """Set `norms`, always anew. No query relies on it."""
        self.norms = _lengths(self.vectors).astype(self.vectors.dtype)

    def get_vecattr(self, key: Any, attr: str) -> Any:
        return self.expandos[attr][self.get_index(key)]

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        row = self.get_index(key)
        self.allocate_vecattrs([attr], [type(val)])
        self.expandos[attr][row] = val

    def allocate_vecattrs(
        self, attrs: Iterable[str] | None = None, types: Iterable[Any] | None = None
    ) -> None:
        """Give each attribute a value for every key, and a type that can hold one of `types`."""
        names = list(self.expandos if attrs is None else attrs)
        for name, kind in zip(names, types or [bool] * len(names), strict=True):
            dtype = np.dtype(kind if np.dtype(kind).kind in "biuf" else object)
            values = self.expandos.get(name, np.zeros(0, dtype))
            values = values.astype(np.result_type(values.dtype, dtype), copy=False)
            self.expandos[name] = self._resized(name, values)

    def add_vector(self, key: Any, vector: ArrayLike) -> int:
        """Returns its row. A key that is already there keeps its vector."""
        row = self.next_index
        if key in self.key_to_index or self.index_to_key[row : row + 1] != [None]:
            self.add_vectors([key], vector)
        else:
            self._set_rows(np.array([row]), self._as_rows(vector, 1))
            self.index_to_key[row], self.key_to_index[key], self.next_index = key, row, row + 1
        return self.key_to_index[key]

    def add_vectors(
        self,
        keys: Any,
        weights: ArrayLike,
        extras: Mapping[str, Any] | None = None,
        replace: bool = False,
    ) -> None:
        """Keys that are already there keep their vectors and `extras`, unless `replace`."""
        keys = [keys] if isinstance(keys, _ONE_KEY) else list(keys)
        matrix = self._as_rows(weights, len(keys))
        columns = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if wrong := [name for name, values in columns.items() if values.shape != (len(keys),)]:
            raise ValueError(f"`extras[{wrong[0]!r}]` must have one value for each key")

        places: dict[Any, int] = {}
        for place, key in enumerate(keys):
            if replace or not (key in self.key_to_index or key in places):
                places[key] = place
        self.append_keys([key for key in places if key not in self.key_to_index])
        rows = np.array([self.key_to_index[key] for key in places], np.int64)
        taken = list(places.values())
        self._grow()
        self._set_rows(rows, matrix if len(taken) == len(keys) else matrix[taken])
        self.allocate_vecattrs(columns, [values.dtype for values in columns.values()])
        for name, values in columns.items():
            self.expandos[name][rows] = values[taken]

    def resize_vectors(self, seed: int | None = 0) -> None:
        """Give a small random vector to each key that was put in `index_to_key` without one."""
        known = len(self.vectors)
        self._grow()
        fill_at_random(self.own_rows[known:], [seed, known] if known and seed is not None else seed)

    def unit_normalize_all(self) -> None:
        self._set_rows(np.arange(len(self)), at_length_one(self.vectors))

    def sort_by_descending_frequency(self) -> None:
        """Of equal counts, the later key comes first."""
        if len(self):
            self.reorder_rows(np.argsort(self.expandos["count"], kind="stable")[::-1])

    def word_vec(self, *args: Any, **kwargs: Any) -> Array:
        warn_of_old_name("word_vec", "get_vector")
        return self.get_vector(*args, **kwargs)

    def init_sims(self, replace: bool = False) -> None:
        warn_of_old_name("init_sims", "fill_norms or unit_normalize_all")
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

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
        scores = multiplied(self._products(terms, rows), weights)
        return self._best(scores, rows, topn, above + below)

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
            are_keys = np.array([isinstance(item, _ONE_KEY) for item in items], bool)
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

    def evaluate_word_pairs(
        self,
        pairs: PathLike,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Pearson's and Spearman's results, and the percentage of pairs with an unknown word."""
        how = restrict_vocab, case_insensitive, dummy4unknown
        return score_pairs(self, pairs, delimiter, encoding, *how)

    def evaluate_word_analogies(
        self,
        analogies: PathLike,
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The accuracy, and each section's `correct` and `incorrect` questions; a total last."""
        functions = one_of("most_similar", "most_similar_cosmul")
        functions.check("similarity_function", similarity_function)
        how = restrict_vocab, case_insensitive, dummy4unknown
        return score_analogies(self, analogies, *how, partial(self._analogies, similarity_function))

    @classmethod
    def from_native(cls, vectors: Vectors) -> Self:
        """A copy of `w2v.Vectors`."""
        counts = copy(checked(vectors).counts)
        return cls.from_rows(vectors.keys, vectors.matrix.copy(), counts)

    def to_native(self) -> Vectors:
        """A copy, as `w2v.Vectors`."""
        keys, arrays, _ = self.file_contents()
        return Vectors(keys.all, self.vectors, arrays.get("counts"))

    @classmethod
    def load_word2vec_format(
        cls,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = REAL,
        no_header: bool = False,
    ) -> Self:
        """`fvocab` has the counts; without it they fall from the number of rows to 1."""
        keys, matrix = _files.read(
            fname, binary, encoding, unicode_errors, limit, datatype, no_header
        )
        if fvocab is None:
            return cls.from_rows(keys, matrix)
        return cls.from_rows(keys, matrix, _files.counts_of(fvocab, keys, encoding, unicode_errors))

    def save_word2vec_format(
        self,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """By falling `sort_attr`, if the keys have it. A key with white space in it is refused."""
        self._check_shape()
        self.allocate_vecattrs()
        if fvocab is not None:
            if sort_attr not in self.expandos:
                raise ValueError(f"the keys have no {sort_attr!r} to write to `fvocab`")
            check_writable(fvocab)
        rows = np.flatnonzero([key is not None for key in self.index_to_key])
        if sort_attr in self.expandos:  # backwards twice, so that equals keep their order
            rows = rows[::-1][np.argsort(self.expandos[sort_attr][rows[::-1]], kind="stable")[::-1]]
        names = [f"{prefix}{self.index_to_key[row]}" for row in rows.tolist()]
        keys = encode_keys(names, self.vector_size, "binary" if binary else "text")
        header = b"%d %d\n" % (len(keys) if total_vec is None else total_vec, self.vector_size)
        lines = _files.encode_rows(keys, self.vectors[rows], binary)
        _files.write(fname, itertools.chain([header] if write_header else [], lines), append)
        if fvocab is not None:
            _files.write(fvocab, encode_counts(keys, self.expandos[sort_attr][rows]), append)

    def intersect_word2vec_format(
        self,
        fname: PathLike,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take the file's vectors for the keys that it shares, and give those the lock `lockf`."""
        keys, matrix = _files.read(fname, binary, encoding, unicode_errors)
        if matrix.shape[1] != self.vector_size:
            raise ValueError(
                f"{fname} has vectors of size {matrix.shape[1]}, not {self.vector_size}"
            )
        rows = np.array([self.key_to_index.get(key, -1) for key in keys], np.int64)
        if not (shared := rows >= 0).any():
            raise ValueError(
                f"{fname} has none of the {len(self):,} keys; call build_vocab first, and spell "
                "the words as the file does"
            )
        self._set_rows(rows[shared], matrix[shared])
        self.vectors_lockf = np.resize(getattr(self, "vectors_lockf", REAL(1)), len(self))
        self.vectors_lockf[rows[shared]] = lockf
        logger.info("%d of %d keys took their vectors from %s", shared.sum(), len(self), fname)

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """A new table with those of `keys` that have vectors, in their order."""
        pool = self if allow_inference else self.key_to_index
        kept = [key for key in dict.fromkeys(keys) if key in pool]
        table = KeyedVectors.from_rows(kept, self[kept] if kept else self.vectors[:0].copy())
        if copy_vecattrs:
            rows = np.array([self.get_index(key, -1) for key in kept], np.int64)
            self.allocate_vecattrs()
            for name, values in self.expandos.items():
                table.expandos[name] = values[rows]
                table.expandos[name][rows < 0] = 0
        return table

    # Not gensim's: what a model and a file ask of a table. With n-grams, most of these differ.

    @classmethod
    def from_rows(cls, keys: Iterable[Any], matrix: Array, counts: Array | None = None) -> Self:
        table = cls(matrix.shape[1])
        table.reset_keys(keys)
        table.vectors, table.next_index = matrix, len(matrix)
        table.expandos["count"] = np.arange(len(matrix), 0, -1) if counts is None else counts
        return table

    def clear_rows(self) -> None:
        self.vectors, self.expandos = np.zeros((0, self.vector_size), self.vectors.dtype), {}
        self.reset_keys([])

    def reset_keys(self, keys: Iterable[Any]) -> None:
        self.index_to_key = list(keys)
        self.key_to_index = dict(zip(self.index_to_key, itertools.count()))
        self.key_to_index.pop(None, None)
        self.norms = None
        self._integers_seen, self._spare = (0, False), {}

    def append_keys(self, keys: Sequence[Any]) -> None:
        self.key_to_index.update(zip(keys, itertools.count(len(self))))
        self.index_to_key += keys

    def reorder_rows(self, order: Integers) -> None:
        if len(self.vectors):
            self.vectors = self.vectors[order]
            if len(getattr(self, "vectors_lockf", ())) == len(order):
                self.vectors_lockf = self.vectors_lockf[order]
        self.expandos = {name: values[order] for name, values in self.expandos.items()}
        self.reset_keys([self.index_to_key[row] for row in order.tolist()])

    @property
    def own_rows(self) -> Array:
        """The rows that training changes."""
        return self.vectors

    @contextmanager
    def input_rows(self, words: Integers) -> Iterator[InputRows]:
        """The rows that a text of these words trains."""
        size, locks = len(self), locks_at(self.vectors_lockf, np.arange(len(self)))
        self.vectors, self.norms = np.require(self.vectors, requirements="W"), None
        with working_copy(size, RowSelection(self.vectors, words, words)) as inputs:
            yield InputRows(inputs, Subwords.none(size), locks)

    def take_rows(self, own: Floats, ngrams: Ngrams | None) -> None:
        self.own_rows[:] = own

    def ngrams_of(self, words: Sequence[Any]) -> Ngrams | None:
        return None

    def memory_needs(self, size: int) -> dict[str, int]:
        return {"vectors": 4 * size * self.vector_size}

    def file_attributes(self) -> dict[str, Any]:
        """`key_to_index` is saved only if the user has put aliases into it, or taken keys out."""
        attributes = super().file_attributes()
        del attributes["index_to_key"], attributes["norms"]
        if self.key_to_index == dict(zip(self.index_to_key, itertools.count())):
            del attributes["key_to_index"]
        return attributes

    def file_contents(self) -> native.Contents:
        self._check_shape()
        if None in self.index_to_key:
            raise ValueError("some rows that `count` set aside have no key; use vectors_for_all")
        arrays = {"vectors": self.vectors}
        counts = self.expandos.get("count", np.zeros(0))
        # Those that gensim makes up for a file without any would pass for real ones.
        made_up = np.array_equal(counts, np.arange(len(self), 0, -1))
        if counts.shape == (len(self),) and counts.dtype == np.int64 and not made_up:
            arrays["counts"] = counts
        return native.Contents(Keys.of(self.index_to_key), arrays, {})

    def restore_from_file(self, keys: Keys) -> None:
        refuse_overrides(self)
        saved = vars(self).get("key_to_index")
        self.reset_keys(keys.all)
        self.key_to_index = self.key_to_index if saved is None else saved
        self._check_shape()

    @classmethod
    def _load_native(cls, path: PathLike) -> Self:
        return cls.from_native(Vectors.load(path))

    def _has_integer_key(self) -> bool:
        """Only keys that have come since the last call are looked at."""
        seen, found = self._integers_seen
        new = itertools.islice(reversed(self.key_to_index), max(0, len(self.key_to_index) - seen))
        self._integers_seen = len(self.key_to_index), found or any(map(_is_integer, new))
        return self._integers_seen[1]

    def _vector(self, key: Any) -> Array:
        return np.asarray(self.vectors[self.get_index(key)])

    def _as_rows(self, weights: ArrayLike, count: int) -> Array:
        matrix = np.asarray(weights, self.vectors.dtype)
        if matrix.size != count * self.vector_size or (count > 1 and len(matrix) != count):
            raise ValueError(
                f"expected {count:,} vectors of size {self.vector_size}, not shape {matrix.shape}"
            )
        return matrix.reshape(count, self.vector_size)

    def _set_rows(self, rows: Integers, values: Array) -> None:
        self.vectors = np.require(self.vectors, requirements="W")
        self.vectors[rows], self.norms = values, None

    def _grow(self) -> None:
        self.vectors, self.norms = self._resized(None, self.vectors), None
        self.allocate_vecattrs()
        if 1 < len(locks := getattr(self, "vectors_lockf", ())) < len(self):
            self.vectors_lockf = np.append(locks, np.ones(len(self) - len(locks), np.float32))

    def _resized(self, name: str | None, array: Array) -> Array:
        """With zeros for new keys. Spare rows make adding n keys, one by one, O(n)."""
        if len(array) >= len(self):
            return array if len(array) == len(self) else array[: len(self)]
        spare = self._spare.get(name, array)
        is_ours = array.base is spare and array.ctypes.data == spare.ctypes.data
        if not (is_ours and array.strides == spare.strides and len(spare) >= len(self)):
            spare = np.zeros((len(self) + len(array) // 8, *array.shape[1:]), array.dtype)
            spare[: len(array)], self._spare = array, {**self._spare, name: spare}
        spare[len(array) : len(self)] = 0
        return spare[: len(self)]

    def _check_shape(self) -> None:
        if self.vectors.shape != (len(self), self.vector_size):
            raise ValueError(
                f"`vectors` has shape {self.vectors.shape}, but there are {len(self):,} keys and "
                f"`vector_size` is {self.vector_size}; make them agree"
            )

    def _is_known(self, key: Any) -> bool:
        return key in self

    def _check_known(self, *items: Any) -> None:
        for item in items:
            if isinstance(item, _ONE_KEY) and not self._is_known(item):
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
        if self._norm_cache is None or self._norm_cache.shape != self.vectors.shape:
            self._norm_cache = _NormCache(*self.vectors.shape)
        return self._norm_cache.scaled_products(self.vectors, np.array(queries, np.float32), rows)

    def _best(self, scores: Floats, rows: range, topn: int | None, items: Iterable[Any]) -> Any:
        if topn is None:
            return scores
        own = [self.get_index(item, -1) for item in items if isinstance(item, _ONE_KEY)]
        if len(self.key_to_index) < len(self) and None in self.index_to_key:
            own += [row for row, key in enumerate(self.index_to_key) if key is None]
        found = highest(scores, rows, topn, own)
        return [(self.index_to_key[row], score) for row, score in found]

    def _analogies(self, function: str, given: Integers, top: int, restrict: int) -> Integers:
        if not is_overridden(query := getattr(self, function), getattr(KeyedVectors, function)):
            matrix = np.ascontiguousarray(self.vectors[:restrict], np.float32)
            search = Search.of(matrix, row_lengths(matrix))
            return search.analogies(given, top, by_product=function != "most_similar")[0]
        rows = np.full((len(given), top), -1)
        for out, question in zip(rows, given.tolist(), strict=True):
            a, b, c = (self.index_to_key[row] for row in question)
            best = query(positive=[b, c], negative=[a], topn=top, restrict_vocab=restrict)
            out[: len(best)] = [self.get_index(key) for key, _ in best]
        return rows


Word2VecKeyedVectors = KeyedVectors


def pseudorandom_weak_vector(
    size: int, seed_string: str | None = None, hashfxn: Callable[[str], int] = hash
) -> Floats:
    """A small random vector, like a word's before training."""
    vector = np.empty((1, size), REAL)
    fill_at_random(vector, hashfxn(seed_string) % 2**32 if seed_string else None)
    vector /= 2
    return vector.reshape(size)


class _NormCache:
    """Each row's length, with a fingerprint that shows if the user has changed the row since.

    That is the row's product with a fixed random vector. BLAS gives that in a third of the time
    that a length takes.
    """

    def __init__(self, size: int, dimension: int) -> None:
        self.shape = size, dimension
        self._probe = np.random.default_rng(0).standard_normal(dimension, np.float32)
        self._fingerprints = np.full(size, np.nan, np.float32)
        self._scales = np.ones(size, np.float32)

    def scaled_products(self, matrix: Array, queries: Floats, rows: range) -> Floats:
        """(queries, rows), with each row taken at length 1. A zero row gives 0."""
        products = np.empty((len(queries), len(rows)), np.float32)
        for block in blocks(len(rows), 1 + _VALUES_AT_A_TIME // self.shape[1]):
            here = slice(rows[block].start, rows[block].stop)
            values = np.asarray(matrix[here], np.float32)
            fingerprints, scales = values @ self._probe, self._scales[here]
            if len(changed := np.flatnonzero(fingerprints != self._fingerprints[here])):
                lengths = row_lengths(values[changed])
                scales[changed] = 1 / np.where(lengths > 0, lengths, 1)
                self._fingerprints[here] = fingerprints
            for query, out in zip(queries, products, strict=True):
                np.multiply(values @ query, scales, out=out[block])
        return products


def highest(
    scores: Floats, rows: range, top: int, excluded: Sequence[int] = ()
) -> list[tuple[Any, float]]:
    if min(top, len(rows)) < 1:
        return []
    best = TopScores(min(top, len(rows)), np.array([excluded], np.int64))
    best.offer(scores[None], np.ones_like(scores), np.arange(rows.start, rows.stop))
    (found,), (values,) = best.finish()
    return list(zip(found[found >= 0].tolist(), values[found >= 0].tolist(), strict=True))


def _as_items(side: Any) -> list[Any]:
    is_one = isinstance(side, _ONE_KEY) or (
        isinstance(side, np.ndarray) and side.dtype.kind in "fiub" and side.ndim == 1
    )
    return [side] if is_one else list(() if side is None else side)


def _is_weighted(item: Any) -> bool:
    is_pair = isinstance(item, tuple | list) and len(item) == 2
    return is_pair and not isinstance(item[0], float | np.floating)


def _cosine(a: Array, b: Array) -> np.float32:
    return np.float32(at_length_one(a.astype(np.float64)) @ at_length_one(b.astype(np.float64)))


def at_length_one(vectors: Array) -> Array:
    """In their own type, if that is a float. Zero stays zero."""
    lengths = _lengths(vectors)[..., None].astype(np.promote_types(vectors.dtype, np.float32))
    scaled: Array = vectors / (lengths + (lengths == 0))
    return scaled.astype(np.float16) if vectors.dtype == np.float16 else scaled


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors, dtype=np.float64)))


def _is_integer(key: object) -> bool:
    return isinstance(key, int | np.integer)
