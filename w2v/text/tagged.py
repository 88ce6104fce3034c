"""Documents with their ids, as a corpus for paragraph vectors."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress, repeat
from typing import Any, NamedTuple, Self

import numpy as np

from w2v._support.arrays import Ids, Integers, Mask, checksum, spans
from w2v._support.keys import Keys
from w2v._support.messages import counted, setting
from w2v.formats.native import Contents
from w2v.text.bag_of_words import scan_whole
from w2v.text.corpus import EncodedCorpus, already_encoded, corpus_from
from w2v.text.documents import DocumentReader
from w2v.text.files import fingerprints_of
from w2v.text.ids import as_id, listed
from w2v.text.readers import all_of_kind, check_not_file_names, peek
from w2v.text.settings import ReadingSettings
from w2v.text.sources import as_applied
from w2v.text.summary import ReadingStats, Summary
from w2v.text.vocabulary import RareCounts, Vocabulary, choose_words


class Tags(NamedTuple):
    """Sentence s trains the documents' vectors rows[starts[s] : starts[s + 1]]."""

    starts: Integers
    rows: Ids
    count: int  # type: ignore[assignment]  # of those vectors; some may have no sentence

    def unused(self) -> Mask:
        return np.asarray(np.bincount(self.rows, minlength=self.count) == 0)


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
    def from_stored(cls, contents: Contents) -> Self:
        _, arrays, metadata = contents
        stored = metadata["corpus"]["tags"]
        tags = Tags(arrays["tags.starts"].copy(), arrays["tags.rows"].copy(), int(stored["count"]))
        plain: Any = corpus_from(contents)
        fit = len(tags.starts) == len(plain.offsets) and spans(tags.starts, len(tags.rows))
        if not (fit and tags.rows.max() < tags.count and stored["checksum"] == checksum(*tags[:2])):
            raise ValueError("its documents do not fit its sentences")
        info = plain.vocabulary, plain.settings, plain.stats, plain.files
        return cls(*info, plain.ids, plain.offsets, tags=tags)

    def contents(self) -> Contents:
        self.check_file()
        starts, rows, count = self.tags
        arrays: dict[str, Any] = {
            "ids": self.ids,
            "offsets": self.offsets,
            "tags.starts": starts,
            "tags.rows": rows,
        }
        tags = {"count": count, "checksum": checksum(starts, rows)}
        return self._contents("corpus", arrays, tags=tags)

    def summary(self, context: str | None = "window") -> DocumentSummary:
        of_words, count, empty = (
            super().summary(None),
            self.tags.count,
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
    given = None if ids is None or isinstance(ids, str) else _keys_of(listed(ids))
    reader = DocumentReader(texts, settings, ids if isinstance(ids, str) else None, per_file)
    files, has_text = fingerprints_of(reader.files), bytearray()

    def noting() -> Iterator[Any]:
        for text in reader:
            has_text.append(not isinstance(text, str) or bool(text))
            yield text

    documents, are_strings = _of_one_kind(noting())
    if reader.tally.rows == 0 == len(reader.files) and are_strings:
        head, documents = peek(documents)
        check_not_file_names(head)
    scan, settings = scan_whole(documents, as_applied(settings, are_strings, keywords), are_strings)
    scan.tally, kept = reader.tally, choose_words(scan, settings)
    rare = RareCounts.left_out(scan, kept)
    vocabulary = Vocabulary(tuple(scan.words(kept)), scan.counts()[kept], rare)
    words, offsets = scan.renumber(kept, shortest=0)
    lengths = np.diff(offsets[: len(has_text) + 1])

    if isinstance(ids, str):  # a spreadsheet's empty rows are no documents
        is_row = [has or as_id(id) != "" for has, id in zip(has_text, reader.ids, strict=True)]
        keys, lengths = (
            _keys_of(list(compress(reader.ids, is_row))),
            lengths[np.array(is_row, bool)],
        )
    elif given is None:
        names = map(os.fspath, reader.files)
        keys = (
            Keys.of(names) if per_file else Keys({"integers": np.arange(len(lengths), dtype="i8")})
        )
    elif len(keys := given) != len(lengths):
        raise ValueError(
            f"there are {counted(len(keys), 'id')} for {counted(len(lengths), 'text')}; "
            f"{setting('ids')} needs one for each, an empty one too"
        )
    rows = np.flatnonzero(lengths).astype(np.uint32)
    tags = Tags(np.arange(len(rows) + 1), rows, len(keys))
    info = vocabulary, settings.with_optional_column(reader.column), ReadingStats.of(scan), files
    return TaggedCorpus(*info, words, np.append(0, lengths[rows].cumsum()), tags=tags), keys


def _of_one_kind(documents: Iterator[Any]) -> tuple[Iterator[Any], bool]:
    """The same, and whether they are strings. The first that is not missing decides."""
    missing, first = 0, list[Any]()
    for document in documents:
        if not isinstance(document, str) or document:
            first = [document]
            break
        missing += 1
    documents = chain(repeat("", missing), first, documents)
    if not first or isinstance(first[0], str):
        return all_of_kind(documents, str, "a string"), True
    return (() if isinstance(each, str) and not each else each for each in documents), False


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
