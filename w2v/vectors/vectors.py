"""`Vectors`: keys with one vector each, and the queries on them."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from w2v._support.arrays import Floats, Integers, Key, as_key, blocks, read_only
from w2v._support.files import PathLike
from w2v._support.frames import (
    LIBRARIES,
    cells_of,
    columns_of,
    frame_of,
    index_of,
    is_frame,
    is_series,
)
from w2v._support.keys import Keys
from w2v._support.notebooks import html_table
from w2v._support.options import COUNT, one_of
from w2v._support.peers import TOPN, missing_attribute, refusing
from w2v._support.pickling import Picklable
from w2v._support.streams import ENCODING
from w2v.formats import native
from w2v.formats.columns import Column, contents_of
from w2v.formats.detection import read_vectors
from w2v.formats.writing import choose_format, write_vectors
from w2v.text.settings import CustomTokenizer
from w2v.vectors.index import Index
from w2v.vectors.queries import (
    Query,
    as_list,
    as_terms,
    at_most,
    directions,
    nearest_to,
    own_rows,
    rows_of,
    search_among,
)
from w2v.vectors.search import QUERIES_AT_A_TIME, Found, empty_results, trimmed, unit_rows
from w2v.vectors.table import AT_WHITE_SPACE, EmbeddingTable, Item

V = TypeVar("V", bound="Vectors")

_OF_GENSIM = {
    "index_to_key": "`.keys`",
    "key_to_index": "`key in vectors`, or `.keys`",
    "vectors": "`.matrix`",
    "vector_size": "`.matrix.shape[1]`",
    "get_vector": "`vectors[key]`",
    "get_word_vector": "`vectors[key]`",
    "vocab": "`.keys` and `.counts`",
    "doesnt_match": "`.odd_one_out`",
    "similar_by_word": "`.most_similar`",
    "similar_by_vector": "`.most_similar`",
    "save_word2vec_format": "`.save`, with a name that ends in .txt or .bin",
}


class Vectors(Picklable):
    """An immutable table of vectors. Keys are strings or integers, never row numbers.
    It has `v[key]`, a matrix for `v[keys]`, `key in v` and `len(v)`, and iterates over its keys.

    >>> vectors = w2v.Vectors(["cat", "dog", "car"], [[1, 0], [1, 1], [-1, 0]])
    >>> [key for key, cosine in vectors.most_similar("cat")]
    ['dog', 'car']
    """

    _public_name = "w2v:Vectors"
    _table: EmbeddingTable

    def __init__(
        self, keys: Iterable[Key], matrix: ArrayLike, counts: ArrayLike | None = None
    ) -> None:
        counts = None if counts is None else np.array(counts, np.int64)
        self._table = EmbeddingTable(Keys.of(keys), np.array(matrix, np.float32, order="C"), counts)
        _ = self._table.lengths

    @property
    def keys(self) -> tuple[Key, ...]:
        """The key of each row of `matrix`."""
        return self._table.keys.all

    @property
    def matrix(self) -> Floats:
        """(len(self), dimension), read-only."""
        return self._table.matrix

    @property
    def counts(self) -> Integers | None:
        """How often each key occurred in the corpus, if that is known."""
        return None if self._table.counts is None else read_only(self._table.counts)

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.keys)

    def __contains__(self, key: object) -> bool:
        return self._table.keys.find(key) >= 0

    def __getitem__(self, key: Key | Iterable[Key]) -> Floats:
        """A word that is no key goes through the model's tokenizer, and then to any n-grams."""
        if isinstance(key, str | bytes | Mapping | Set) or not np.iterable(key):
            return self._table.look_up(cast(Key, key))
        return self._table.look_up_all(list(cells_of(key) if is_series(key) else key))

    if not TYPE_CHECKING:  # which would then take any name, however misspelt

        def __getattr__(self, name: str) -> Any:
            return missing_attribute(self, name, _OF_GENSIM)

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} keys, {self._table.dimension} dimensions>"

    def _repr_html_(self) -> str:
        table = self._table
        first = ", ".join(f"{key!s:.40}" for key in table.keys.at(range(min(len(self), 10))))
        rows = {"Keys": f"{len(self):,}", "Dimension": table.dimension, "First keys": first}
        return html_table(type(self).__name__, rows.items())

    def tokenize(self, line: str, tokenizer: CustomTokenizer | None = None) -> list[Key]:
        """Split a line, and join its phrases, as the text behind these vectors was.

        A custom `tokenizer` is not saved, and must be passed again. Vectors from another program
        split at white space.
        """
        return self._table.tokenizing(tokenizer).tokenize(line)

    def subset(self, keys: Iterable[Key]) -> Self:
        """New vectors with these keys only, in the order given."""
        (table := self._table).check_file()
        rows = rows_of(table, keys, AT_WHITE_SPACE)
        counts = None if table.counts is None else table.counts[rows]
        kept = Keys.of(table.keys.at(rows))
        subset = replace(table, keys=kept, stored=table.stored[rows], counts=counts)
        return vectors_of(subset, type(self))

    def similarity(self, a: Item, b: Item) -> float:
        """The cosine of two keys or vectors; 0 against a zero vector."""
        first, second = (unit_rows(self._table.vector(item)) for item in (a, b))
        return float(np.clip(first @ second, -1, 1))

    @refusing(topn=TOPN, restrict_vocab="pass `among=vectors.keys[:n]`")
    def most_similar(
        self,
        positive: Query,
        negative: Query = (),
        *,
        top: int = 10,
        among: Iterable[Key] | None = None,
        min_count: int = 1,
        method: str = "add",
    ) -> list[tuple[Key, float]]:
        """The `top` keys nearest to `positive` minus `negative`, with their scores.

        Each side is a key, a vector, a list of those, or a mapping of keys to weights. A key stands
        for its vector at length 1, and is left out of the result; a vector is taken as it is.
        The score is the cosine, or with `method="mul"` 3CosMul. `among` limits the candidates,
        and `min_count` leaves out those that the corpus had less often.
        """
        one_of("add", "mul").check("method", method)
        if type(negative) is int and self._table.row(negative) < 0:
            raise TypeError(
                f"the second argument has the keys to take away; for {negative} results, pass "
                f"`top={negative}`"
            )
        terms = as_terms(positive, negative)
        search = search_among(self._table, among, min_count)
        return nearest_to(self._table, terms, search, top, by_product=method == "mul")

    @refusing(topn=TOPN)
    def analogy(
        self,
        a: Key,
        b: Key,
        c: Key,
        *,
        top: int = 1,
        among: Iterable[Key] | None = None,
        min_count: int = 1,
        method: str = "add",
    ) -> list[tuple[Key, float]]:
        """`a` is to `b` as `c` is to what?"""
        return self.most_similar(
            [b, c], [a], top=top, among=among, min_count=min_count, method=method
        )

    def neighbours(
        self,
        queries: Iterable[Query],
        *,
        top: int = 10,
        among: Iterable[Key] | None = None,
        min_count: int = 1,
    ) -> Found:
        """`most_similar` for each query, as rows of this table and cosines, both (queries, top).

        With too few candidates there are fewer columns. A query that has still fewer than the
        others ends in row -1, with a score of minus infinity.
        """
        listed = as_list(queries)
        for query in listed:  # an unknown key shows before the work
            if as_key(query) is not None and self._table.row(query) < 0:
                self._table.look_up(query)
        search = search_among(self._table, among, min_count)
        top = at_most(top, search)
        rows, scores = empty_results(len(listed), top)
        for block in blocks(len(listed), QUERIES_AT_A_TIME):
            asked = [as_terms(query) for query in listed[block]]
            found = search.nearest(
                directions(self._table, asked), own_rows(self._table, asked), top
            )
            rows[block], scores[block] = found
        return trimmed(rows, scores)

    def index(self, recall: float = 0.95) -> Index:
        """An `Index` for approximate search, which finds this share of the ten nearest."""
        return Index(self._table, recall)

    def odd_one_out(self, keys: Iterable[Key]) -> Key:
        """The key with the lowest cosine to the mean of them all, each taken at length 1."""
        given = [keys] if isinstance(keys, str) else list(keys)
        rows = {self._table.key(key): (key, self._table.vector(key)) for key in given}
        group = [as_key(key) or key for key, _ in rows.values()]
        if len(group) < 3:
            raise ValueError(f"the odd one out needs three keys or more, not {group}")
        units = unit_rows(np.array([vector for _, vector in rows.values()]))
        return group[int(np.argmin(units @ units.sum(axis=0)))]

    def to_frame(self, library: str = "pandas") -> Any:
        """A frame of "pandas", "polars" or "pyarrow", with a column for each dimension.

        The keys are the index, or outside pandas the first column, and are called `key`.
        """
        one_of(*LIBRARIES).check("library", library)
        names = list(map(str, range(self._table.dimension)))
        return frame_of(library, self.matrix, names, list(self.keys), "key")

    @classmethod
    def from_frame(cls, frame: Any, key: str | None = None) -> Self:
        """From a frame of keys, and of one column of lists or a column for each dimension.

        `key` names the column of the keys. By default they are the index, or the one that is clear.
        """
        if not is_frame(frame):
            raise TypeError(f"expected a frame of pandas, Polars or Arrow, not {frame!r:.80}")
        found = [Column(name, np.asarray(series)) for name, series in columns_of(frame)]
        index = index_of(frame)
        labels = None if index is None else Column(str(index.name or ""), np.asarray(index))
        contents = contents_of(f"the {type(frame).__name__}", found, labels, key)
        return vectors_of(EmbeddingTable.from_contents(contents), cls)

    @refusing(binary='pass `format="binary"`, or a name that ends in .bin')
    def save(
        self, path: PathLike, format: str | None = None, *, dtype: DTypeLike = "float32"
    ) -> None:
        """Write as "w2v", word2vec's "text" or "binary", "glove", "projector" or "parquet".

        By default, .txt and .vec mean text, .bin means binary, .parquet means that, and any other
        name means "w2v". That one can take `dtype="float16"`, for half the size.
        "model2vec" is a folder, with the tokenizer, for Model2Vec and sentence-transformers.
        """
        contents = (table := self._table).contents()
        if choose_format(path, format, dtype) == "model2vec":
            from w2v.text.portable import described

            tokenizer = described(table.tokenizing(), table.keys, table.ngrams is not None)
            contents = contents._replace(metadata=tokenizer)
        write_vectors(path, contents, format, dtype)

    @classmethod
    @refusing(binary="the content tells the format")
    def load(cls, path: PathLike, *, limit: int | None = None, encoding: str = "utf-8") -> Self:
        """Read a model or any file that `save` writes, compressed or not, whatever its name.

        `limit` reads only the first rows. `encoding` is that of the keys, in other programs' files.
        """
        limit = COUNT.or_none().check("limit", limit)
        contents = read_vectors(path, limit, ENCODING.check("encoding", encoding))
        with native.blaming(path):
            return vectors_of(EmbeddingTable.from_contents(contents), cls)

    def _pickled(self) -> tuple[bytes]:
        return (native.to_bytes(self._table.contents()),)

    def _unpickle(self, *state: bytes) -> None:
        self._table = EmbeddingTable.from_contents(native.from_bytes(*state))


def table_of(vectors: Vectors) -> EmbeddingTable:
    if not isinstance(vectors, Vectors):
        raise TypeError(f"expected Vectors, such as `model.vectors`, not {type(vectors).__name__}")
    return vectors._table  # noqa: SLF001


def vectors_of(table: EmbeddingTable, kind: type[V] = Vectors) -> V:  # type: ignore[assignment]
    vectors = kind.__new__(kind)
    if kind.__init__ is not Vectors.__init__:  # a subclass may need its constructor run
        vectors = kind(table.keys.all, table.matrix, table.counts)
        table = replace(table_of(vectors), tokenization=table.tokenization, ngrams=table.ngrams)
    vectors._table = table  # noqa: SLF001
    return vectors
