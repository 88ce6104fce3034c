"""The documents of several periods as one corpus, with their text kept to quote from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Integers, Key, Values, ragged
from w2v._support.messages import counted, setting, warn
from w2v._support.options import Rule
from w2v._support.resources import Spool
from w2v.text.corpus import EncodedCorpus, already_encoded
from w2v.text.documents import DocumentReader
from w2v.text.events import are_present
from w2v.text.settings import ReadingSettings, Tokenization
from w2v.text.sources import as_tokens
from w2v.text.tagged import encode_documents
from w2v.text.times import TimeColumn, moment

Division: TypeAlias = int | str | Sequence[Any]

MOST_PERIODS = 100

_CALENDAR = {"day": "D", "month": "M", "year": "Y", "decade": "10Y"}
_DIVISION = Rule(
    str,
    f"a number from 2 to {MOST_PERIODS}, one of {', '.join(map(repr, _CALENDAR))}, or a list of "
    "the years or dates that start new periods",
    lambda value: (
        (type(value) is int and 2 <= value <= MOST_PERIODS)
        or (isinstance(value, str) and value in _CALENDAR)
        or (isinstance(value, list | tuple | range) and 0 < len(value) < MOST_PERIODS)
    ),
)
_NUMBER = r"-?\d+(\.\d+)?"
_QUOTED = 100  # characters on each side of a word
_SEARCHED = 1 << 16  # bytes, around where a word is reckoned to be


@dataclass(frozen=True, eq=False)
class Periods:
    """Each sentence of the corpus is a document. Period p has those from starts[p] on."""

    names: tuple[Any, ...]
    corpus: EncodedCorpus
    starts: Integers  # (periods + 1,)
    files: Integers | None  # (documents,) each line's file; None if documents are known to be whole
    text: NDArray[np.uint8]  # UTF-8
    spans: Integers  # (documents, 2) of `text`

    @property
    def bounds(self) -> Integers:
        """(periods + 1,) where each starts among the corpus's ids."""
        return self.corpus.offsets[self.starts]

    def quote(self, position: int) -> str:
        """The text around that one of the corpus's ids, as it was written."""
        corpus = self.corpus
        document = corpus.offsets.searchsorted(position, "right") - 1
        (first, stop), (start, end) = corpus.offsets[document : document + 2], self.spans[document]
        share = (position - first + 0.5) / (stop - first)
        place = start + int(share * (end - start))
        piece = self.text[max(start, place - _SEARCHED) : min(place + _SEARCHED, end)].tobytes()
        near = len(piece[: min(place - start, _SEARCHED)].decode(errors="ignore"))
        word = corpus.vocabulary.words[corpus.ids[position]]
        return _around(word, piece.decode(errors="ignore"), near)


def _around(word: Key, text: str, near: int) -> str:
    """Its nearest occurrence: whole, or else as a stem would be; or else whatever is there."""
    # Each gap is matched one way only, or a run of underscores would take exponential time.
    first, *others = map(re.escape, str(word).split("_"))
    spelling = first + "".join(rf"(?>[\W_]{{1,{_QUOTED}}}?{part})" for part in others)
    for pattern in rf"(?<!\w){spelling}(?!\w)", spelling:
        if found := [match.start() for match in re.finditer(pattern, text, re.IGNORECASE)]:
            near = min(found, key=lambda start: abs(start - near))
            break
    before, after = text[:near], text[near:]
    if len(before) > _QUOTED:
        before = "…" + re.sub(r"^\S{,20}\s+", "", before[-_QUOTED:])
    if len(after) > _QUOTED:
        after = re.sub(r"\s+\S{,20}$", "", after[:_QUOTED]) + "…"
    return " ".join((before + after).split())


def read_periods(texts: Mapping[Any, Any], per_file: bool, keywords: Mapping[str, Any]) -> Periods:
    """From the name of each and its text, which may be encoded already."""
    if not 2 <= len(texts) <= MOST_PERIODS:
        raise ValueError(f"give from 2 to {MOST_PERIODS} periods, not {len(texts):,}")
    sources = [already_encoded(source) for source in texts.values()]
    corpora = [source for source in sources if isinstance(source, EncodedCorpus)]
    if 0 < len(corpora) < len(sources):
        raise TypeError("only some periods are encoded; give each as a Corpus, or each as text")
    tokenization = vars(corpora[0].settings.only(Tokenization)) if corpora else {}
    for corpus in corpora:
        corpus.check_agrees(tokenization | Tokenization.among(keywords))
    keywords = {name: value for name, value in keywords.items() if name not in tokenization}
    settings = ReadingSettings.from_keywords(keywords)
    readers = [
        _tokens_of(source)
        if isinstance(source, EncodedCorpus)
        else DocumentReader(source, settings, per_file=per_file)
        for source in sources
    ]
    labels: list[int] = []
    files: list[int] = []

    def documents() -> Iterator[Any]:
        for number, reader in enumerate(readers):
            for document in reader:
                labels.append(number)
                files.append(reader.files_read if isinstance(reader, DocumentReader) else 0)
                yield document

    are_listed = any(isinstance(each, DocumentReader) and each.is_list for each in readers)
    corpus, text, ends = _read(documents(), settings, keywords, are_listed)
    corpus = replace(corpus, settings=replace(corpus.settings, **tokenization))
    periods = _in_order(
        tuple(texts), np.array(labels), corpus, text, ends, None if per_file else np.array(files)
    )
    if empty := np.flatnonzero(np.diff(periods.starts) == 0).tolist():
        raise ValueError(
            f"the period {periods.names[empty[0]]!r:.60} has no word of the vocabulary; give it "
            "text, or leave it out"
        )
    return periods


def read_dated(
    table: Any,
    time: str,
    periods: Division,
    day_first: bool | None,
    keywords: Mapping[str, Any],
) -> Periods:
    """From the rows of a table, whose column `time` has dates, years or other numbers."""
    periods, settings = _DIVISION.check("periods", periods), ReadingSettings.from_keywords(keywords)
    reader = DocumentReader(table, settings, time, id_setting="time")
    corpus, text, ends = _read(iter(reader), settings, keywords)
    lengths = np.diff(corpus.offsets[: len(ends)])
    is_dated = are_present(reader.ids)
    if undated := int(np.count_nonzero(lengths[~is_dated])):
        warn(f"left out {counted(undated, 'row')} with text but no {time!r:.80}")

    rows, column = np.flatnonzero(is_dated & (lengths > 0)), TimeColumn(time, day_first)
    if not len(rows):
        raise ValueError(f"no row has both a text and a {time!r:.80}; check the columns' names")
    cells = [reader.ids[row] for row in rows.tolist()]
    if not all(re.fullmatch(_NUMBER, str(cell).strip()) for cell in cells):
        cells = [_with_a_day(cell, periods not in ("day", "month")) for cell in cells]
    times: NDArray[Any] = column.read(cells, (rows + 1).tolist(), "row")[column.reading]
    if column.are_dates:
        times = times.astype("datetime64[us]")
        _check_century(times, cells, rows)
    else:
        times = _as_years(np.array(cells, np.float64))
    names, labels = _divided(times, lengths[rows], periods)
    if not 2 <= len(names) <= MOST_PERIODS:
        raise ValueError(
            f"{setting('periods', periods)} makes {counted(len(names), 'period')} of the times "
            f"from {_spelt(times.min())} to {_spelt(times.max())}, and there must be from 2 to "
            f"{MOST_PERIODS}"
        )
    by_row = np.full(len(lengths), -1)
    by_row[rows] = labels
    return _in_order(names, by_row, corpus, text, ends)


def _tokens_of(corpus: EncodedCorpus) -> Iterator[list[Key]]:
    words = np.array(corpus.vocabulary.words, object)
    return (words[ids].tolist() for ids in ragged(corpus.offsets, corpus.ids))


def _read(
    documents: Iterator[Any],
    settings: ReadingSettings,
    keywords: Mapping[str, Any],
    are_listed: bool = False,
) -> tuple[EncodedCorpus, NDArray[np.uint8], Integers]:
    """The corpus still has its empty documents. Document n is text[ends[n] : ends[n + 1]]."""
    ends = [0]
    with Spool(np.uint8) as text:

        def noting() -> Iterator[Any]:
            for number, document in enumerate(documents):
                if not isinstance(line := document, str):
                    document = list(as_tokens(document, f"item {number} of `texts`"))
                    line = " ".join(map(str, document))
                text.append(np.frombuffer(line.encode(errors="replace"), np.uint8))
                ends.append(len(text))
                yield document

        corpus = encode_documents(noting(), settings, keywords, are_listed)
        return corpus, text.array(), np.array(ends)


def _in_order(
    names: tuple[Any, ...],
    labels: Integers,
    corpus: EncodedCorpus,
    text: NDArray[np.uint8],
    ends: Integers,
    files: Integers | None = None,
) -> Periods:
    """`labels` has each document's period, or -1. Within one, documents keep their order."""
    kept = np.flatnonzero((labels >= 0) & (np.diff(corpus.offsets[: len(ends)]) > 0))
    kept = kept[np.argsort(labels[kept], kind="stable")]
    starts = labels[kept].searchsorted(np.arange(len(names) + 1))
    spans = np.column_stack([ends[kept], ends[kept + 1]])
    return Periods(
        names, corpus.sample(kept), starts, None if files is None else files[kept], text, spans
    )


def _with_a_day(cell: Any, may_be_year: bool) -> Any:
    """Texts are often dated only to the month or the year."""
    text = str(cell).strip()
    if re.fullmatch(r"\d{4}[-/]\d\d?", text):
        return f"{text}-01"
    if month := re.fullmatch(r"(\d\d?|[^\W\d]{3,})[-/.,]* ?(?<!\d)(\d{4})", text):
        return f"{month[2]}-{month[1]}-01" if month[1].isdigit() else f"1 {text}"
    return f"{text}-01-01" if may_be_year and re.fullmatch(r"\d{4}", text) else cell


def _check_century(times: NDArray[Any], cells: list[Any], rows: Integers) -> None:
    """Two digits stand for a year from 1969 to 2068, which would put the oldest texts last."""
    latest = times.argmax()
    cell, year = str(cells[latest]), str(times[latest].astype("datetime64[Y]"))
    if times[latest] > np.datetime64("now") and year not in cell and not cell[:5].isdigit():
        raise ValueError(
            f"row {rows[latest] + 1} has {cell!r:.60}, which would be in {year}; write years in "
            "four digits"
        )


def _as_years(numbers: Values) -> NDArray[Any]:
    """Or as they are, if they are not years."""
    if (numbers % 1).any() or numbers.min() < 1000 or numbers.max() > 2999:
        return numbers
    return (numbers.astype(np.int64) - 1970).astype("datetime64[Y]")


def _divided(
    times: NDArray[Any], lengths: Integers, periods: Division
) -> tuple[tuple[str, ...], Integers]:
    """The names of the periods that have any text, and the number of each time's."""
    are_dates = times.dtype.kind == "M"
    if isinstance(periods, str):
        if not are_dates or (times.dtype == "datetime64[Y]" and periods in ("day", "month")):
            raise ValueError(
                f"{setting('periods', periods)} does not suit times from {_spelt(times.min())} to "
                f"{_spelt(times.max())}; give a number of periods, or the times that start new ones"
            )
        units, labels = np.unique(times.astype(f"M8[{_CALENDAR[periods]}]"), return_inverse=True)
        return tuple(f"{unit}{'s' * (periods == 'decade')}" for unit in units), labels
    if isinstance(periods, int):
        starts = _even_starts(times, lengths, periods)
    else:
        starts = np.sort([_start_of(each, are_dates) for each in periods])
    labels = np.unique(starts.searchsorted(times, "right"), return_inverse=True)[1]
    owns = (times[labels == number] for number in range(labels.max() + 1))
    extents = [(own.min(), own.max()) for own in owns]
    for is_exact in False, True:  # hours are shown only if days cannot tell the periods apart
        names = [" to ".join(dict.fromkeys(_spelt(t, is_exact) for t in both)) for both in extents]
        if len(set(names)) == len(names):
            break
    return tuple(names), labels


def _even_starts(times: NDArray[Any], lengths: Integers, count: int) -> NDArray[Any]:
    """Of periods after the first, with as nearly equal numbers of words as the times allow."""
    distinct, numbers = np.unique(times, return_inverse=True)
    totals = np.bincount(numbers, lengths).cumsum()
    if len(distinct) == 1:
        return distinct
    lasts = [abs(totals[:-1] - totals[-1] * n / count).argmin() for n in range(1, count)]
    return distinct[1:][lasts]


def _start_of(given: Any, are_dates: bool) -> Any:
    text = str(given).strip()
    if not are_dates and re.fullmatch(_NUMBER, text):
        return float(text)
    if are_dates and re.fullmatch(r"\d{4}(-(0[1-9]|1[0-2]))?", text):
        return np.datetime64(text, "us")
    if are_dates and (when := moment(given)) is not None:
        return np.datetime64(when, "us")
    wanted = "a year, or a date such as 2020-03-31" if are_dates else "a number, as the times are"
    raise ValueError(f"{setting('periods')} has {given!r:.60}, which is not {wanted}")


def _spelt(time: Any, is_exact: bool = False) -> str:
    if not isinstance(time, np.datetime64):
        return f"{time:.15g}"
    return str(np.datetime_as_string(time, "auto")) if is_exact else str(time)[:10]
