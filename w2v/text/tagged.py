"""Documents with their ids, as a corpus for paragraph vectors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, compress
from typing import Any, NamedTuple, Self, cast

import numpy as np

from w2v._support.arrays import Ids, Integers, Mask, checksum, ragged_take, spans
from w2v._support.keys import Keys
from w2v._support.messages import counted, setting
from w2v.formats.native import Contents
from w2v.text.bag_of_words import scan_whole
from w2v.text.corpus import EncodedCorpus, already_encoded, corpus_from, encode
from w2v.text.documents import DocumentReader, no_table
from w2v.text.files import fingerprints_of
from w2v.text.ids import as_id, listed
from w2v.text.readers import all_of_kind, check_not_file_names, peek
from w2v.text.settings import ReadingSettings
from w2v.text.sources import as_applied, as_tokens
from w2v.text.summary import Summary


class Tags(NamedTuple):
    """Sentence s trains the documents' vectors rows[starts[s] : starts[s + 1]]."""

    starts: Integers
    rows: Ids
    size: int  # of those vectors; some may have no sentence

    def unused(self) -> Mask:
        return np.asarray(np.bincount(self.rows, minlength=self.size) == 0)


@dataclass(frozen=True, repr=False)
class DocumentSummary(Summary):
    """`empty_documents` have no word of the vocabulary, and get zeros."""

    documents: int
    empty_documents: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TaggedCorpus(EncodedCorpus):
    """Each sentence is a whole document."""

    tags: Tags

    @classmethod
    def of(cls, corpus: EncodedCorpus, tags: Tags) -> Self:
        """From one that still has its empty sentences. They go, and their tags with them."""
        offsets = corpus.offsets[: len(tags.starts)]
        kept = np.flatnonzero(np.diff(offsets))
        rows, starts = ragged_take(tags.starts, tags.rows, kept)
        info = corpus.vocabulary, corpus.settings, corpus.stats, corpus.files
        return cls(
            *info, corpus.ids, np.append(0, offsets[kept + 1]), tags=Tags(starts, rows, tags.size)
        )

    @classmethod
    def from_stored(cls, contents: Contents) -> Self:
        _, arrays, metadata = contents
        size = int(metadata["tagged"]["tags"])
        tags = Tags(arrays["tags.starts"].copy(), arrays["tags.rows"].copy(), size)
        corpus = cast(Self, corpus_from(contents, partial(cls, tags=tags)))
        fit = len(tags.starts) == len(corpus.offsets) and spans(tags.starts, len(tags.rows))
        if not (fit and tags.rows.max() < size):
            raise ValueError("its documents do not fit its sentences")
        return corpus

    @cached_property
    def checksum(self) -> int:
        starts, rows, size = self.tags
        arrays = self.ids, self.offsets, starts, rows
        return checksum(*self.vocabulary.keys_and_counts(), *arrays, np.array([size], np.int64))

    def contents(self) -> Contents:
        self.check_file()
        starts, rows, size = self.tags
        arrays: dict[str, Any] = {
            "ids": self.ids,
            "offsets": self.offsets,
            "tags.starts": starts,
            "tags.rows": rows,
        }
        return self._contents("tagged", arrays, tags=size)

    def summary(self, context: str | None = "window") -> DocumentSummary:
        of_words, count, empty = (
            super().summary(None),
            self.tags.size,
            int(self.tags.unused().sum()),
        )
        line = f"{count:,}" + f"; zeros for {empty:,} with no word of the vocabulary" * bool(empty)
        figures: dict[str, Any] = vars(of_words) | {"lines": of_words.lines | {"Documents": line}}
        return DocumentSummary(**figures, documents=count, empty_documents=empty)


def read_tagged(
    texts: Any, ids: Any, per_file: bool, keywords: Mapping[str, Any]
) -> tuple[TaggedCorpus, Keys]:
    """`ids` has one for each text, or names a column, or is None for their positions."""
    settings = ReadingSettings.from_keywords(keywords)
    if isinstance(already_encoded(texts), EncodedCorpus):
        raise TypeError(
            "an encoded corpus has lost the places of its documents, since it leaves out empty "
            "ones and splits the others into lines; give the texts themselves"
        )
    are_tagged = isinstance(texts, list) and texts and hasattr(texts[0], "tags")
    if are_tagged or isinstance(texts, Mapping):
        raise TypeError(
            f"give the texts as a list, and their ids apart as {setting('ids')}; for gensim's "
            "TaggedDocument, use w2v.compat.gensim.Doc2Vec"
        )
    column = ids if isinstance(ids, str) else None
    keys = None if ids is None or column is not None else _keys_of(listed(ids))
    reader, has_text = DocumentReader(texts, settings, column, per_file), bytearray()
    if reader.is_list and settings.needs_column:
        raise no_table("column", settings.column)
    files = fingerprints_of(reader.files)

    def noting() -> Iterator[Any]:
        for text in reader:
            has_text.append(not _is_blank(text))
            yield text

    corpus = encode_documents(noting(), settings, keywords, reader.is_list)
    corpus = replace(
        corpus,
        settings=corpus.settings.with_optional_column(reader.column),
        stats=corpus.stats._replace(**vars(reader.tally)),
    )

    is_document = np.ones(len(has_text), bool)
    if keys is None and reader.ids:  # a spreadsheet's empty rows are none
        is_document = np.frombuffer(has_text, bool) | [as_id(id) != "" for id in reader.ids]
        keys = _keys_of(list(compress(reader.ids, is_document)))
    elif keys is None:
        keys = Keys({"integers": np.arange(len(has_text), dtype=np.int64)})
    elif len(keys) != len(has_text):
        raise ValueError(
            f"there are {counted(len(keys), 'id')} for {counted(len(has_text), 'text')}; "
            f"{setting('ids')} needs one for each, an empty one too"
        )
    tags = Tags(
        np.append(0, is_document.cumsum()), np.arange(len(keys), dtype=np.uint32), len(keys)
    )
    return TaggedCorpus.of(replace(corpus, files=files), tags), keys


def encode_documents(
    documents: Iterator[Any], settings: ReadingSettings, given: Mapping[str, Any], are_listed: bool
) -> EncodedCorpus:
    """With one sentence for each, an empty one too. If they `are_listed`, they are in no file."""
    documents, are_strings = _of_one_kind(documents)
    if are_listed:
        head, documents = peek(documents)
        check_not_file_names(head)
    scan, settings = scan_whole(documents, as_applied(settings, are_strings, given), are_strings)
    return encode(scan, settings, shortest=0)


def _is_blank(text: object) -> bool:
    return isinstance(text, str) and not text


def _of_one_kind(documents: Iterator[Any]) -> tuple[Iterator[Any], bool]:
    """The same, and whether they are strings. The first that is not missing decides."""
    head = []
    for document in documents:
        head.append(document)
        if not _is_blank(document):
            break
    documents = chain(head, documents)
    if not head or isinstance(head[-1], str):
        return all_of_kind(documents, str, "a string"), True
    return (
        () if _is_blank(each) else as_tokens(each, f"item {n} of `texts`")
        for n, each in enumerate(documents)
    ), False


def _keys_of(cells: Sequence[Any]) -> Keys:
    ids: list[Any] = list(map(as_id, cells))
    if unfit := [n for n, id in enumerate(ids) if id in (None, "")]:
        raise ValueError(
            f"document {unfit[0]:,}, counting from 0, has the id {cells[unfit[0]]!r:.60}; give "
            f"each a string or an integer, or leave {setting('ids')} out to number them"
        )
    keys = Keys.of(ids if len(set(map(type, ids))) == 1 else map(str, ids))
    if keys.repeated:
        raise ValueError(
            f"the id {keys.repeated[0]!r:.60} is that of more than one document; join their texts, "
            f"give other ids, or leave {setting('ids')} out to number them"
        )
    return keys
