"""`Doc2Vec`: paragraph vectors (Le and Mikolov 2014)."""

from dataclasses import KW_ONLY, dataclass, replace
from itertools import repeat
from typing import Any, cast

import numpy as np

from w2v._support.arrays import Floats, Key
from w2v._support.messages import setting, warn
from w2v._support.options import COUNT, TRUE_OR_FALSE, signature_from
from w2v._support.threads import available_cores
from w2v.models.model import Model
from w2v.text.bag_of_words import Sentence, bags_of
from w2v.text.documents import documents_in
from w2v.text.settings import CustomTokenizer, ReadingSettings, Tokenization
from w2v.text.tagged import DocumentSummary, read_tagged
from w2v.training.backends import check_backend
from w2v.training.settings import DocumentSettings
from w2v.vectors.table import EmbeddingTable
from w2v.vectors.vectors import Vectors, vectors_of

NOT_FOR_DOCUMENTS = "context", "subwords", "buckets", "counting_memory"


@dataclass(frozen=True)
class _Arguments(DocumentSettings):
    texts: Any
    ids: Any = None
    _: KW_ONLY
    per_file: bool = False


class Doc2Vec(Model):
    """A vector for each document, which is near those of documents like it.

    >>> model = w2v.Doc2Vec("reviews.csv", column="review").train()
    >>> model.infer(["A slow and lovely film."]).shape
    (1, 256)
    """

    _kind, _public_name = "doc2vec", "w2v:Doc2Vec"

    @signature_from(_Arguments, without=NOT_FOR_DOCUMENTS)
    def __init__(
        self, texts: Any, ids: Any = None, *, per_file: bool = False, **settings: Any
    ) -> None:
        """Read `texts`; `train` then learns from them.

        Each item of a list, line of a file or row of a table is a document, as a string or a list
        of tokens. With `per_file`, each file is one, and its path is its id. `ids` has one for
        each document, or names a column. Without it they are numbered from 0, empty ones too.
        """
        if unused := [name for name in NOT_FOR_DOCUMENTS if name in settings]:
            raise TypeError(f"{setting(unused[0])} does not apply to documents; leave it out")
        DocumentSettings.check_names(settings, without=NOT_FOR_DOCUMENTS)
        asked = DocumentSettings(**settings)
        check_backend(asked.method == "dm", asked, False)
        reading = {"min_count": asked.min_count} | ReadingSettings.among(settings)
        corpus, keys = read_tagged(texts, ids, TRUE_OR_FALSE.check("per_file", per_file), reading)
        self._start(corpus, asked.with_schedule(corpus), None, False)
        self._state.documents = keys

    @property
    def document_vectors(self) -> Vectors:
        """By id, in the order given. Each is what `infer` gives for that document."""
        state = self._state
        if "documents" not in state.snapshots:
            state.check_learnt()
            assert state.documents
            table = EmbeddingTable(state.documents, np.ascontiguousarray(state.document_rows()))
            state.snapshots["documents"] = vectors_of(table)
        return cast(Vectors, state.snapshots["documents"])

    def infer(
        self,
        texts: Any,
        *,
        column: str | int | None = None,
        encoding: str = "utf-8",
        tokenizer: str | CustomTokenizer | None = None,
        threads: int | None = None,
    ) -> Floats:
        """(texts, d), from a list, a series, a table or a `Path`. The model does not change.

        A text always gets the same vector. One with no known word gets zeros, and a warning counts
        those. `column` and `tokenizer` are the model's, unless they are given.
        """
        reading = self.settings.only(ReadingSettings).with_optional_column()
        if isinstance(texts, str) and column is None:
            raise TypeError(
                f"`texts` is one string, {texts!r:.60}; put a text in a list, or give a file as a "
                "pathlib.Path"
            )
        column = reading.column if column is None else column
        listed = documents_in(texts, replace(reading, column=column, encoding=encoding)).texts
        rows = self._rows_for(listed, tokenizer, threads)
        if len(empty := np.flatnonzero(~rows.any(axis=1))):
            warn(
                f"{len(empty):,} of {len(rows):,} documents have no known word, and get a zero "
                f"vector; the first is {listed[empty[0]]!r:.80}, at position {empty[0]:,}"
            )
        return rows

    def search(
        self, text: Sentence, *, top: int = 10, tokenizer: str | CustomTokenizer | None = None
    ) -> list[tuple[Key, float]]:
        """The ids of the documents nearest to a text, with their cosines."""
        if not (row := self._rows_for([text], tokenizer, 1)[0]).any():
            raise ValueError(f"the text {text!r:.80} has no known word; try other words")
        return self.document_vectors.most_similar(row, top=top)

    @property
    def summary(self) -> DocumentSummary | None:
        """What was read and dropped; None for a model that was loaded."""
        return cast(DocumentSummary | None, self._summary)

    def _rows_for(
        self, texts: list[Any], tokenizer: str | CustomTokenizer | None, threads: int | None
    ) -> Floats:
        state, threads = self._state, COUNT.or_none().check("threads", threads)
        state.check_learnt()
        bags = bags_of(texts, self.settings.only(Tokenization).with_tokenizer(tokenizer))
        rows = np.fromiter(map(state.vocabulary.ids.get, bags.words, repeat(-1)), np.int64)
        ids, offsets = bags.keeping(rows >= 0)
        known = rows.clip(min=0).astype(np.uint32)[ids]
        return state.inference().rows_for(known, offsets, threads or available_cores())

    def __repr__(self) -> str:
        return (
            super()
            .__repr__()
            .replace(": ", f": {len(self._state.weights.documents):,} documents, ")
        )
