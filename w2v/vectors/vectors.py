"""Keys with one vector each."""

import reprlib
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from w2v._core.vectors import row_lengths
from w2v._support.arrays import Floats, Integers, Key, as_key, blocks, read_only
from w2v._support.decoding import ENCODING
from w2v._support.files import PathLike
from w2v._support.keys import Keys
from w2v._support.options import one_of, whole_number
from w2v.formats import native
from w2v.formats.mapping import check_unchanged
from w2v.formats.reading import read_vectors
from w2v.formats.writing import choose_format, write_vectors
from w2v.text.pipeline import CustomTokenizer, Pipeline
from w2v.vectors.ngrams import Ngrams, compose
from w2v.vectors.queries import LARGEST_FLOAT32, Item, Query, Term, as_list, as_terms
from w2v.vectors.search import QUERIES_AT_A_TIME, Found, Search, unit_rows

_TOP = whole_number(1)
_BYTES_CHECKED_ON_OPENING = 1 << 25
_AT_WHITE_SPACE = Pipeline(tokenizer="whitespace")  # for other programs' vectors


class Vectors:
    """An immutable table of vectors. Keys are strings or integers, never row numbers."""

    _pipeline: Pipeline | None = None  # both come from a model, and stay through files and subsets
    _ngrams: Ngrams | None = None

    def __init__(
        self, keys: Iterable[Key], matrix: ArrayLike, counts: ArrayLike | None = None
    ) -> None:
        self._hold(Keys.of(keys), np.array(matrix, np.float32, order="C"), counts)
        _ = self._lengths

    @classmethod
    def _around(cls, keys: Keys, stored: NDArray[Any], counts: ArrayLike | None) -> Self:
        """With no copy, since nobody else can change `stored`. It may be float16, or a map."""
        if cls.__init__ is not Vectors.__init__:  # a subclass may need its constructor run
            return cls(keys.all, np.asarray(stored, np.float32), counts)
        vectors = object.__new__(cls)
        vectors._hold(keys, stored, counts)
        # A large file is checked by its first search or save, so that opening reads none of it.
        if stored.nbytes <= _BYTES_CHECKED_ON_OPENING:
            _ = vectors._lengths
        return vectors

    def _hold(self, keys: Keys, stored: NDArray[Any], counts: ArrayLike | None) -> None:
        self._keys, self._stored = keys, read_only(stored)
        self._counts = None if counts is None else read_only(np.array(counts, np.int64))
        size, shape = len(self._keys), self._stored.shape
        if twice := self._keys.repeated:
            raise ValueError(f"the key {twice[0]!r} appears more than once")
        if len(shape) != 2 or shape[0] != size or shape[1] == 0:
            raise ValueError(f"`matrix` must have a row for each of {size} keys, not shape {shape}")
        if self._counts is not None and self._counts.shape != (size,):
            raise ValueError(f"`counts` must have shape ({size},), not {self._counts.shape}")

    @property
    def keys(self) -> tuple[Key, ...]:
        return self._keys.all

    @property
    def matrix(self) -> Floats:
        """(len(self), dimension), read-only."""
        self._check_file()
        return self._widened

    @property
    def counts(self) -> Integers | None:
        """How often each key occurred in the corpus, if that is known."""
        return self._counts

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.keys)

    def __contains__(self, key: object) -> bool:
        return self._keys.find(key) >= 0

    def __getitem__(self, key: Key) -> Floats:
        """A word that is no key goes through the model's tokenizer, and then to any n-grams."""
        if (row := self._row(key)) >= 0:
            self._check_file()
            return read_only(np.array(self._stored[row], np.float32))  # it may outlive the file
        if (vector := self._spelt(key)) is None:
            raise self._pipeline_with()._unknown(key, self._keys)
        return vector

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} keys, {self._stored.shape[1]} dimensions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.keys, self.matrix, self._counts), self._carried

    def tokenize(self, line: str, tokenizer: CustomTokenizer | None = None) -> list[Key]:
        """Split a line, and join its phrases, as the text behind these vectors was.

        A custom `tokenizer` is not saved, and must be passed again. Vectors from another program
        split at white space.
        """
        return self._pipeline_with(tokenizer)._tokenize(line)

    def subset(self, keys: Iterable[Key]) -> Self:
        """New vectors with these keys only, in the order given."""
        self._check_file()
        rows = self._rows(keys, exactly=True)
        counts = None if self._counts is None else self._counts[rows]
        subset = self._around(Keys.of(self._keys.at(rows)), self._stored[rows], counts)
        return subset._carrying(self._pipeline, self._ngrams)

    def similarity(self, a: Item, b: Item) -> float:
        """The cosine of two keys or vectors; 0 against a zero vector."""
        return float(np.clip(unit_rows(self._vector(a)) @ unit_rows(self._vector(b)), -1, 1))

    def most_similar(
        self,
        positive: Query,
        negative: Query = (),
        *,
        top: int = 10,
        among: Iterable[Key] | None = None,
        method: str = "add",
    ) -> list[tuple[Key, float]]:
        """The `top` keys nearest to `positive` minus `negative`, with their scores.

        Each side is a key, a vector, a list of those, or a mapping of keys to weights. A key stands
        for its vector at length 1, and is left out of the result; a vector is taken as it is.
        The score is the cosine, or with `method="mul"` 3CosMul. `among` limits the candidates.
        """
        one_of("add", "mul").check("method", method)
        terms = as_terms(positive, negative)
        search, top = self._prepare(among, top)
        excluded = self._own_rows([terms])
        if method == "add":
            rows, scores = search.nearest(self._directions([terms]), excluded, top)
        else:
            units = self._directions([[(item, 1)] for item, _ in terms])
            weights = np.array([weight for _, weight in terms])
            rows, scores = search.nearest_by_product(units, weights, excluded, top)
        found = rows >= 0
        return list(zip(self._keys.at(rows[found].tolist()), scores[found].tolist(), strict=True))

    def analogy(
        self,
        a: Key,
        b: Key,
        c: Key,
        *,
        top: int = 1,
        among: Iterable[Key] | None = None,
        method: str = "add",
    ) -> list[tuple[Key, float]]:
        """`a` is to `b` as `c` is to what?"""
        return self.most_similar([b, c], [a], top=top, among=among, method=method)

    def neighbours(
        self, queries: Iterable[Query], *, top: int = 10, among: Iterable[Key] | None = None
    ) -> Found:
        """`most_similar` for each query, as rows of this table and cosines, both (queries, top).

        With too few candidates there are fewer columns. A query that has still fewer than the
        others ends in row -1, with a score of minus infinity.
        """
        listed = as_list(queries)
        self._check_known(query for query in listed if as_key(query) is not None)  # before the work
        search, top = self._prepare(among, top)
        rows = np.empty((len(listed), top), np.int64)
        scores = np.empty((len(listed), top), np.float32)
        for block in blocks(len(listed), QUERIES_AT_A_TIME):
            asked = [as_terms(query) for query in listed[block]]
            found = search.nearest(self._directions(asked), self._own_rows(asked), top)
            rows[block], scores[block] = found
        width = np.count_nonzero(rows.max(axis=0) >= 0) if listed else top
        return rows[:, :width], scores[:, :width]

    def odd_one_out(self, keys: Iterable[Key]) -> Key:
        """The key with the lowest cosine to the mean of them all, each taken at length 1."""
        given = [keys] if isinstance(keys, str) else list(keys)
        self._check_known(given)
        group = list({self._key(k): k for k in map(as_key, given) if k is not None}.values())
        if len(group) < 3:
            raise ValueError(f"the odd one out needs three keys or more, not {group}")
        units = unit_rows(np.array([self._vector(key) for key in group]))
        return group[int(np.argmin(units @ units.sum(axis=0)))]

    def save(
        self, path: PathLike, format: str | None = None, *, dtype: DTypeLike = "float32"
    ) -> None:
        """Write as "w2v", word2vec's "text" or "binary", "glove", or TensorBoard's "projector".

        By default, .txt and .vec mean text, .bin means binary, and any other name means "w2v".
        That one can take `dtype="float16"`, for half the size.
        """
        write_vectors(path, self._contents(), choose_format(path, format, dtype), dtype)

    @classmethod
    def load(cls, path: PathLike, *, limit: int | None = None, encoding: str = "utf-8") -> Self:
        """Read a model or any format that `save` writes, compressed or not, whatever its name.

        `limit` reads only the first rows. `encoding` is that of the keys, in other programs' files.
        """
        limit = whole_number(1).or_none().check("limit", limit)
        keys, arrays, metadata = read_vectors(path, limit, ENCODING.check("encoding", encoding))
        with native.blaming(path):
            pipeline = ngrams = None
            if settings := metadata.get("settings"):
                pipeline = Pipeline._from_stored(Pipeline._among(settings), arrays)
            if "ngrams" in metadata:
                ngrams = Ngrams.from_stored(metadata["ngrams"], arrays)
            if ngrams and "vectors" not in arrays:  # fastText stores only the parts
                matrix = compose(arrays["w0"], ngrams.rows, ngrams.table.spell(keys.all))
                unspelt = [row for row in map(keys.find, metadata["unspelt"]) if row >= 0]
                matrix[unspelt] = arrays["w0"][unspelt]
            else:
                matrix = arrays["vectors"]
            return cls._around(keys, matrix, arrays.get("counts"))._carrying(pipeline, ngrams)

    def _pipeline_with(self, tokenizer: str | CustomTokenizer | None = None) -> Pipeline:
        return (self._pipeline or _AT_WHITE_SPACE)._with(tokenizer)

    def _row(self, word: object) -> int:
        """Or -1. Every query finds its words by this or the next."""
        return self._pipeline_with()._row_of(word, self._keys)

    def _rows(self, words: Iterable[Key], exactly: bool = False) -> list[int]:
        row_of = (_AT_WHITE_SPACE if exactly else self._pipeline_with())._known_row_of
        return [row_of(word, self._keys) for word in ([words] if isinstance(words, str) else words)]

    def _key(self, word: Key) -> Key:
        """The key that a word stands for, if any does."""
        return word if (row := self._row(word)) < 0 else self._keys.at([row])[0]

    def _carrying(self, pipeline: Pipeline | None, ngrams: Ngrams | None) -> Self:
        self._pipeline, self._ngrams = pipeline, ngrams
        return self

    @property
    def _carried(self) -> dict[str, Any]:
        return {"_pipeline": self._pipeline, "_ngrams": self._ngrams}

    def _check_file(self) -> None:
        """Comes before any reading of the rows, which may be mapped."""
        check_unchanged(self._stored)
        if self._ngrams:
            check_unchanged(self._ngrams.rows)

    def _check_known(self, keys: Iterable[Key]) -> None:
        for key in keys:
            if self._row(key) < 0 and self._spelt(key) is None:
                raise self._pipeline_with()._unknown(key, self._keys)

    def _spelt(self, word: object) -> Floats | None:
        if not (self._ngrams and isinstance(word, str)):
            return None
        tokens = self._pipeline._tokens_of(word) if self._pipeline else []
        return self._ngrams.vector(" ".join(map(str, tokens)) or word)

    def _contents(self) -> native.Contents:
        _ = self._lengths
        arrays: dict[str, NDArray[Any]] = {"vectors": self.matrix}
        metadata = {}
        if self._counts is not None:
            arrays["counts"] = self._counts
        if self._pipeline:
            arrays |= self._pipeline._arrays()
            metadata["settings"] = self._pipeline._stored()
        if self._ngrams:
            arrays |= self._ngrams.arrays()
            metadata["ngrams"] = self._ngrams.table.stored()
        return native.Contents(self._keys, arrays, metadata)

    @cached_property
    def _widened(self) -> Floats:
        return read_only(np.asarray(self._stored, np.float32))

    @property
    def _lengths(self) -> NDArray[np.float64]:
        """Also the check that every value is finite, and can be read."""
        self._check_file()
        return self._finite_lengths

    @cached_property
    def _finite_lengths(self) -> NDArray[np.float64]:
        lengths = row_lengths(self.matrix)
        if not (finite := np.isfinite(lengths)).all():
            raise _not_finite(self.keys[finite.argmin()])
        return lengths

    @property
    def _search(self) -> Search:
        self._check_file()
        return self._search_of_all

    @cached_property
    def _search_of_all(self) -> Search:
        return Search.of(self.matrix, self._lengths)

    def _prepare(self, among: Iterable[Key] | None, top: int) -> tuple[Search, int]:
        top, search = _TOP.check("top", top), self._search
        if among is not None:
            search = search.among(np.unique(np.array(self._rows(among), np.int64)))
        return search, min(top, len(search.candidates) or 1)

    def _vector(self, item: Item) -> NDArray[np.floating[Any]]:
        if not isinstance(item, np.ndarray):
            if not np.isfinite(vector := self[item]).all():
                raise _not_finite(item)
            return vector
        vector64 = item.astype(np.float64)
        if item.shape != self._stored.shape[1:] or not np.abs(vector64).max() <= LARGEST_FLOAT32:
            raise ValueError(
                f"a query vector must be {self._stored.shape[1]} finite numbers, "
                f"not {np.array2string(item, threshold=6)} of shape {item.shape}"
            )
        return vector64

    def _directions(self, queries: Sequence[Sequence[Term]]) -> Floats:
        """Each query's weighted sum, at length 1."""
        sums = np.zeros((len(queries), self._stored.shape[1]))
        for total, terms in zip(sums, queries, strict=True):
            for item, weight in terms:
                if isinstance(item, np.ndarray):
                    total += weight * self._vector(item)
                elif (row := self._row(item)) < 0:
                    total += weight * unit_rows(self._vector(item))
                elif length := self._lengths[row]:
                    total += weight / length * self.matrix[row]
        if not (pointing := sums.any(axis=1)).all():
            items = reprlib.repr([item for item, _ in queries[int(pointing.argmin())]])
            message = f"the query {items} comes to a zero vector, so all its cosines are 0"
            warnings.warn(message, stacklevel=3)
        return unit_rows(sums)

    def _own_rows(self, queries: Sequence[Sequence[Term]]) -> Integers:
        """The rows of each query's keys, filled out with -1."""
        rows = np.full((len(queries), max(map(len, queries))), -1, np.int64)
        for own, terms in zip(rows, queries, strict=True):
            keys = [item for item, _ in terms if not isinstance(item, np.ndarray)]
            own[: len(keys)] = list(map(self._row, keys))
        return rows


def _not_finite(key: Key) -> ValueError:
    return ValueError(f"the vector of {key!r} holds NaN or infinity")
