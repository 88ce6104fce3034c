"""A log of events, as a sequence of items for each group, in order of time.

Cells are numbered as they are read. DuckDB sorts those numbers, on disk if there are many.
"""

import math
import re
import reprlib
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from w2v._core.text import Lexicon, Tokens
from w2v._support.arrays import Ids, Integers, Key, Mask, Values, blocks
from w2v._support.frames import is_missing
from w2v._support.keys import Keys
from w2v._support.messages import counted, setting, warn
from w2v._support.options import TRUE_OR_FALSE, Options, Rule, option
from w2v._support.resources import Spool
from w2v.formats.native import Arrays
from w2v.formats.parquet import connected
from w2v.text.columns import Tally, TextColumn
from w2v.text.counting import IDS_AT_A_TIME, Scan
from w2v.text.ids import as_id, row_of_id
from w2v.text.readers import Opened, readers_of
from w2v.text.settings import ReadingSettings
from w2v.text.summary import ReadingStats
from w2v.text.tables import Table
from w2v.text.times import TimeColumn, duration
from w2v.text.vocabulary import Vocabulary, choose_words

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

NOT_FOR_EVENTS = "tokenizer", "segment", "delimiter", "phrases", "column", "counting_memory"
BETWEEN_COLUMNS = "\N{INFORMATION SEPARATOR ONE}"  # in the key of a group

# As databases, R and pandas write a missing cell.
MISSING = {"", "NULL", "null", "\\N", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NaT"}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{,18}")
_NO_EVENTS = Keys.of([]), np.empty(0, np.uint32), None
_MANY_ITEMS = 10
_SORTING_MEMORY, _MOST_SORTING = "1GB", 4  # each thread takes its share of that


def _is_column(value: object) -> bool:
    return type(value) in (str, int)


def _are_columns(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and all(map(_is_column, value))


COLUMN = Rule(str, "the name of one column", _is_column)
_COLUMNS = Rule(
    list[str], "the names of one or more columns", lambda v: _is_column(v) or _are_columns(v)
)
_GAP = Rule(str, "a length of time, such as '30min', '2h' or '1d'", lambda v: bool(duration(v)))


@dataclass(frozen=True, kw_only=True)
class EventSettings(Options):
    group: str | int | Sequence[str | int] | None = option(
        None,
        _COLUMNS,
        "The column of the user, session or basket, or several that tell it together.",
    )
    item: str | int | None = option(None, COLUMN, "The column of the item.")
    time: str | int | None = option(
        None, COLUMN.or_none(), "The column of the time. Without it, rows keep their order."
    )
    gap: str | timedelta | None = option(
        None, _GAP.or_none(), "Start a new session after a pause longer than this, such as 30min."
    )
    day_first: bool | None = option(
        None,
        TRUE_OR_FALSE.or_none(),
        "Whether 03/04/2020 is in April. By default, as the other dates show.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gap is not None and self.time is None:
            raise ValueError(f"{setting('gap')} needs {setting('time')}, the column of the times")

    @property
    def group_columns(self) -> list[str]:
        return list(map(str, self.group if isinstance(self.group, list | tuple) else [self.group]))

    @property
    def columns(self) -> list[str]:
        return [
            *self.group_columns,
            *(str(each) for each in (self.item, self.time) if each is not None),
        ]

    def stored(self) -> dict[str, Any]:
        gap = f"{self.gap.total_seconds():f}s" if isinstance(self.gap, timedelta) else self.gap
        return vars(self) | {"gap": gap}


class Events(NamedTuple):
    """What a corpus keeps of its log, besides the items."""

    settings: EventSettings
    groups: Keys
    owners: Ids  # (sequences,) the group of each. They rise, and a group's sessions are in order
    times: Integers | None  # (events,) in microseconds
    are_dates: bool  # or else the times give only an order

    def arrays(self) -> Arrays:
        arrays = self.groups.named("groups") | {"owners": self.owners}
        return arrays if self.times is None else arrays | {"times": self.times}

    def stored(self) -> dict[str, Any]:
        return {"settings": self.settings.stored(), "are_dates": self.are_dates}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any], arrays: Arrays) -> Self:
        groups, owners = Keys.from_named("groups", arrays), arrays["owners"].copy()
        fit = len(owners) == len(arrays["offsets"]) - 1 and owners.max() < len(groups)
        if not (fit and (owners[:-1] <= owners[1:]).all()):
            raise ValueError("its groups do not fit its sequences")
        settings = EventSettings(**stored["settings"])
        return cls(settings, groups, owners, arrays.get("times"), bool(stored["are_dates"]))


class EmptyLogError(ValueError):
    pass


class Log(NamedTuple):
    """Sequence s is ids[offsets[s] : offsets[s + 1]]."""

    vocabulary: Vocabulary
    stats: ReadingStats
    ids: Ids
    offsets: Integers
    events: Events


class IdColumn:
    """It numbers its cells by their spelling. The lowest numbers are those of missing cells."""

    def __init__(self, missing: Iterable[str] = MISSING) -> None:
        self.lexicon, self.are_integers = Lexicon(), True
        self.number(list(missing))

    def keys(self, numbers: Integers) -> Sequence[Key]:
        spellings = Scan(lexicon=self.lexicon).words(numbers)
        return list(map(int, spellings)) if self.are_integers else spellings

    def number_like(self, keys: Sequence[Key], earlier: Keys) -> Ids:
        """A key takes the spelling that it had. Integers stay so if new keys spell integers."""
        rows = [row_of_id(key, earlier) for key in keys]
        own = [str(k if row < 0 else earlier.all[row]) for k, row in zip(keys, rows, strict=True)]
        self.are_integers &= earlier.are_integers and all(map(_spells_integer, own))
        return self.number(own)

    def number(self, spellings: list[str]) -> Ids:
        return self.lexicon.count(Tokens.of_strings(spellings), weight=0)

    def spell(self, cells: list[Any], origin: str) -> list[str]:
        kinds = set(map(type, cells))
        if kinds == {str}:
            self.are_integers = False
            return list(map(str.strip, cells))
        keys = cells if kinds == {int} else [as_id(cell) for cell in cells]
        if None in keys:
            cell = reprlib.repr(cells[keys.index(None)])
            raise TypeError(f"{origin} has {cell}, where an id is expected; put one in each cell")
        self.are_integers &= all(not key or (type(key) is int and abs(key) < 2**63) for key in keys)
        return list(map(str, keys))


def _spells_integer(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text)) and abs(int(text)) < 2**63


def tables_of(source: Any, column: str, reading: ReadingSettings) -> Iterator[Table]:
    """The name of a `column`, if one is known, helps to find each header."""
    opened = readers_of(source, reading.with_column_of_ids(column))
    if not isinstance(opened, Opened):
        raise TypeError(
            f"a log must be a table, as a path, a data frame or dictionaries, not {source!r:.80}"
        )
    for reader in opened.readers:
        if isinstance(reader, TextColumn):  # or else the file is empty
            yield reader.table


class Sorter:
    """It takes in events in any order. Among those of one time, that order holds."""

    def __init__(self, database: "DuckDBPyConnection") -> None:
        self.groups, self.items, self.length = IdColumn(), IdColumn(), 0
        self._database = database
        database.execute(
            "CREATE TABLE log (owner UINT32, item UINT32, t0 DOUBLE, t1 DOUBLE, n INT64)"
        )

    def add(self, owners: Ids, items: Ids, times: Values) -> None:
        """`times` (2, n) has both readings of each."""
        t0, t1 = np.ascontiguousarray(times)
        numbers = self.length + np.arange(len(items))
        batch = {"owner": owners, "item": items, "t0": t0, "t1": t1, "n": numbers}
        self._database.register("batch", batch).execute("INSERT INTO log FROM batch")
        self.length += len(items)

    def drop_copies(self, first: int) -> int:
        """Of the events before that one. Returns how many there were."""
        [(count,)] = self._database.execute(
            "DELETE FROM log WHERE n >= $1 AND "
            "(owner, item, t0) IN (SELECT (owner, item, t0) FROM log WHERE n < $1)",
            [first],
        ).fetchall()
        self.length -= count
        return int(count)

    def finish(self, about: Events, reading: ReadingSettings, tally: Tally, time: int = 0) -> Log:
        """`about` has the settings, and `time` says which reading holds."""
        self._database.execute(
            f"CREATE TABLE sorted AS SELECT owner, item, t{time:d}::INT64 AS time FROM log "
            f"ORDER BY owner, t{time:d}, n; DROP TABLE log"
        )
        scan = Scan(lexicon=self.items.lexicon, tally=tally)
        for [items] in self._blocks("item"):
            scan.lexicon.add_ids(items)
        kept = choose_words(scan, reading)
        ranks = np.full(len(scan.lexicon), -1)
        ranks[kept] = np.arange(len(kept))
        ids, times, starts, owners = self._sequences(ranks, duration(about.settings.gap))
        used, numbers = np.unique(owners, return_inverse=True)
        events = about._replace(
            groups=Keys.of(self.groups.keys(used.astype(np.int64))),
            owners=numbers.astype(np.uint32),
            times=None if about.settings.time is None else times,
        )
        vocabulary = Vocabulary(tuple(self.items.keys(kept)), scan.counts()[kept])
        return Log(vocabulary, ReadingStats.of(scan), ids, np.append(starts, len(ids)), events)

    def _sequences(self, ranks: Integers, gap: int | None) -> tuple[Ids, Integers, Integers, Ids]:
        """Each event's item and time, and each sequence's start and owner."""
        starts, owners, last_owner, last_time = [], [], -1, 0
        with Spool(np.uint32) as ids, Spool(np.int64) as times:
            for block in self._blocks("owner, item, time"):
                owner, item, time = (column[ranks[block[1]] >= 0] for column in block)
                if not len(item):
                    continue
                is_first = np.diff(owner.astype(np.int64), prepend=last_owner) != 0
                is_first |= np.diff(time, prepend=last_time) > (gap or math.inf)
                starts.append(len(ids) + np.flatnonzero(is_first))
                owners.append(owner[is_first])
                ids.append(ranks[item])
                times.append(time)
                last_owner, last_time = int(owner[-1]), time[-1]
            return ids.array(), times.array(), np.concatenate(starts), np.concatenate(owners)

    def _blocks(self, columns: str) -> Iterator[list[NDArray[Any]]]:
        for block in blocks(self.length, IDS_AT_A_TIME):
            rows = f"rowid >= {block.start:d} AND rowid < {block.stop:d}"
            found = self._database.execute(f"SELECT {columns} FROM sorted WHERE {rows}")
            yield list(map(np.asarray, found.fetchnumpy().values()))


@contextmanager
def _sorting(threads: int | None) -> Iterator[Sorter]:
    fault = f"cannot sort the log in {tempfile.gettempdir()}; set TMPDIR to a larger disk."
    limits = {"memory_limit": _SORTING_MEMORY, "threads": min(threads or 1, _MOST_SORTING)}
    with (
        tempfile.TemporaryDirectory(prefix="w2v-") as folder,
        connected(fault, temp_directory=folder, **limits) as database,
    ):
        yield Sorter(database)


def read_log(source: Any, settings: EventSettings, reading: ReadingSettings) -> Log:
    times, tally = TimeColumn(str(settings.time), settings.day_first), Tally()
    with _sorting(reading.threads) as sorter:
        for table in tables_of(source, str(settings.item), reading):
            _read_table(table, settings, times, sorter, tally)
        if not sorter.length:
            wanted = ", ".join(f"{name!r:.80}" for name in settings.columns)
            raise EmptyLogError(
                f"the log has {counted(tally.rows, 'row')}, and none has all of {wanted}"
            )
        if settings.gap is not None and not times.are_dates:
            raise ValueError(
                f"{setting('gap')} needs dates or Unix times, and the column {settings.time!r:.80} "
                "has small numbers, whose unit is unknown; convert them, or leave it out"
            )
        are_dates = settings.time is not None and times.are_dates
        about = Events(replace(settings, day_first=times.day_first), *_NO_EVENTS, are_dates)
        return sorter.finish(about, reading, tally, times.reading)


def _read_table(
    table: Table, settings: EventSettings, times: TimeColumn, sorter: Sorter, tally: Tally
) -> None:
    places, width = list(map(table.place_of, settings.columns)), len(settings.group_columns)
    if len(set(places)) < len(places) and places.count(places[width]) > 1:
        raise ValueError(
            f"{setting('item')} must be a column of its own; there are {table.listing()}"
        )
    names = [table.columns[place] for place in places]
    origins = list(map(table.describe, places))
    tally.add(Tally(lines_left_out=table.titles, columns=(names[width],)))
    for lines, *cells in table.batches(*places):
        sorter.groups.are_integers &= width == 1
        groups = sorter.groups.number(_joined(map(sorter.groups.spell, cells[:width], origins)))
        items = sorter.items.number(sorter.items.spell(cells[width], origins[width]))
        kept = np.minimum(groups, items) >= len(MISSING)
        if table.has_header and names[width] in cells[width]:  # files may have been joined
            pairs = zip(cells[0], cells[width], strict=True)
            kept &= [str(a).lstrip("\ufeff") != names[0] or b != names[width] for a, b in pairs]
        if settings.time is None:
            readings = np.zeros((2, kept.sum()))
        else:
            kept &= are_present(cells[-1])
            timed, lines = (list(compress(each, kept.tolist())) for each in (cells[-1], lines))
            readings = times.read(timed, lines, f"{table.name}, {table.unit}")
        sorter.add(groups[kept], items[kept], readings)
        tally.add(Tally(len(kept), len(kept) - int(kept.sum())))


def _joined(columns: Iterable[list[str]]) -> list[str]:
    first, *others = columns
    if not others:
        return first
    rows = zip(first, *others, strict=True)
    return [BETWEEN_COLUMNS.join(row) if MISSING.isdisjoint(row) else "" for row in rows]


def are_present(cells: list[Any]) -> Mask:
    if set(map(type, cells)) == {str}:
        return ~np.fromiter(map(MISSING.__contains__, map(str.strip, cells)), bool)
    return np.array([not (is_missing(x) or (isinstance(x, str) and x in MISSING)) for x in cells])


def join_logs(old: Log, new: Log, reading: ReadingSettings) -> Log:
    """Exports often overlap, so a new event with an old one's group, item and time is left out."""
    kinds = [(log.events.times is None, log.events.are_dates) for log in (old, new)]
    if kinds[0] != kinds[1]:
        raise ValueError("the new events have another kind of times than the earlier ones, or none")
    known, words = Keys.of(old.vocabulary.words), new.vocabulary.words
    if len(words) >= _MANY_ITEMS and all(row_of_id(word, known) < 0 for word in words):
        warn(
            f"no item of the new events is known. They are like {words[0]!r:.60}, and the earlier "
            f"ones like {known.all[0]!r:.60}; check that both are spelt alike"
        )
    with _sorting(reading.threads) as sorter:
        for vocabulary, _, ids, offsets, events in old, new:
            items = sorter.items.number_like(vocabulary.words, known)
            groups = sorter.groups.number_like(events.groups.all, old.events.groups)
            for block in blocks(len(ids), IDS_AT_A_TIME):
                places = block.start + np.arange(len(ids[block]))
                owners = events.owners[offsets.searchsorted(places, "right") - 1]
                times = 0 * places if events.times is None else events.times[block]
                sorter.add(groups[owners], items[ids[block]], np.array([times, times], np.float64))
        if old.events.times is not None and (copies := sorter.drop_copies(len(old.ids))):
            warn(f"{counted(copies, 'event')} of the {len(new.ids):,} were known, and are left out")
        tally = Tally(*old.stats[4:])
        tally.add(Tally(*new.stats[4:]))
        return sorter.finish(old.events, reading, tally)
