"""The times in a log, as people write them. All become microseconds since 1970, in UTC.

One cell may not say what it means: 03/04/2020 is in March or in April, and 20200403 is a date or a
count. So each gets two readings, and the whole column decides between them.
"""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from typing import Any, SupportsIndex

import numpy as np

from w2v._support.arrays import Values
from w2v._support.messages import setting

SECOND = 10**6

_EPOCH = datetime(1970, 1, 1)
_UNITS = {
    "s sec second": 1,
    "m min minute": 60,
    "h hr hour": 3600,
    "d day": 86400,
    "w week": 604800,
}
_EARLIEST_UNIX = 1e8  # seconds, in 1973; lower numbers only give an order
_LARGEST = 1e21  # in nanoseconds, so that the microseconds between any two fit in 64 bits
_PARTS = re.compile(r"(.+?)(?:(?:,? |T|\s*at )\s*(\d\d?:\d\d.*))?", re.IGNORECASE)
_YEAR_LAST = re.compile(r"^(\D+ \d\d?) (\d\d:\d\d.*) (\d{4})$")  # as Twitter and `date` write
_CLOCK = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)? ?(?:Z|UTC|GMT)? ?(?:([-+])(\d\d?):?(\d\d)?)?"
)
_SHORT_YEAR_FIRST = re.compile(r"\s*\d\d-(0[1-9]|1[0-2])-([0-2]\d|3[01])\b")
_YEAR_FIRST = "%Y %m %d", "%Y %b %d"
_NAMED = [
    f"{order} {year}" for order in ("%d %b", "%b %d", "%d %B", "%B %d") for year in ("%Y", "%y")
]
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
_NO_TIME = math.nan, math.nan


def duration(gap: object) -> int | None:
    """In microseconds; None if it is no length of time.

    >>> duration("1.5 hours") / SECOND
    5400.0
    """
    if isinstance(gap, timedelta):
        return round(gap.total_seconds() * SECOND) if gap > timedelta() else None
    if found := isinstance(gap, str) and re.fullmatch(
        r"\s*(\d{1,20}|\d{,20}\.\d+)\s*([a-z]+?)s?\s*", gap.lower()
    ):
        for names, seconds in _UNITS.items():
            if found[2] in names.split():
                return round(float(found[1]) * seconds * SECOND) or None
    return None


def moment(when: object) -> int | None:
    """Of a date that can be read only one way."""
    first, second = readings_of(when) if isinstance(when, str | date) else _NO_TIME
    return int(first) if first == second else None


def readings_of(cell: object) -> tuple[float, float]:
    """With the day first, and with the month first. NaN where it cannot be read so."""
    if isinstance(cell, str):
        try:
            cell = datetime.fromisoformat(text := cell.strip())
        except ValueError:
            return _of_text(text)
    if not isinstance(cell, date):
        return _NO_TIME
    if not isinstance(cell, datetime):
        cell = datetime(cell.year, cell.month, cell.day)
    since = cell - (_EPOCH if cell.tzinfo is None else _EPOCH.replace(tzinfo=UTC))
    return (since // timedelta(microseconds=1),) * 2


def _of_text(text: str) -> tuple[float, float]:
    if len(text) > 60:
        return _NO_TIME
    if not (parts := _PARTS.fullmatch(_YEAR_LAST.sub(r"\1 \3 \2", " ".join(text.split())))):
        return _NO_TIME
    day_first, month_first = _of_date(parts[1])
    clock = _of_clock(parts[2]) if parts[2] else 0
    return day_first + clock, month_first + clock


@lru_cache(1 << 14)
def _of_date(text: str) -> tuple[float, float]:
    fields = " ".join(re.findall(r"\d+|[^\W\d_]{3,}", text)[-3:])  # without a weekday

    def read(*formats: str) -> float:
        for each in (*_YEAR_FIRST, *_NAMED, *formats):
            with suppress(ValueError):
                return readings_of(datetime.strptime(fields, each))[0]
        return math.nan

    return (
        (read(*_DAY_FIRST), read(*_MONTH_FIRST)) if len(re.findall(r"\d+", text)) <= 3 else _NO_TIME
    )


@lru_cache(1 << 17)
def _of_clock(text: str) -> float:
    if not (found := _CLOCK.fullmatch(text.upper())):
        return math.nan
    hour, minute, second, half, sign, zone_hours, zone_minutes = found.groups("")
    if int(hour) > (12 if half else 23) or int(minute) > 59 or int(second[:2] or 0) > 60:
        return math.nan
    if int(zone_hours or 0) > 23 or int(zone_minutes or 0) > 59:
        return math.nan
    hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour)
    seconds = 3600 * hours + 60 * int(minute) + float(second.replace(",", ".") or 0)
    ahead = int(sign + "1") * (3600 * int(zone_hours or 0) + 60 * int(zone_minutes or 0))
    return round((seconds - ahead) * SECOND)


class TimeColumn:
    """It reads cells a batch at a time, and then tells which of their readings holds."""

    def __init__(self, name: str, day_first: bool | None) -> None:
        self._name, self._day_first = name, day_first
        self._are_numbers: bool | None = None
        self._largest, self._may_start_with_year = 0.0, True
        self._unfit: list[str | None] = [None, None]  # for each reading, a cell that it fails on
        self._either: str | None = None  # a cell whose readings differ

    def read(self, cells: Sequence[Any], places: Sequence[Any], origin: str) -> Values:
        """(2, n) of cells that are not missing. A number is Unix time, or else a bare date."""

        def cell_at(at: SupportsIndex) -> str:
            return f"{origin} {places[int(at)]} has {cells[int(at)]!r:.60}"

        if not len(cells):
            return np.empty((2, 0))
        if self._are_numbers is None:
            self._are_numbers = not math.isnan(_number(cells[0]))
        if self._are_numbers:
            numbers = np.fromiter(map(_number, cells), np.float64, len(cells))
            if (are_large := abs(numbers) >= _LARGEST).any():
                raise ValueError(
                    f"{cell_at(are_large.argmax())} in the column {self._name!r:.80}, and a time "
                    f"must be between -{_LARGEST:g} and {_LARGEST:g}; mend or remove that row"
                )
            self._largest = max(self._largest, float(numbers.max()))
            readings = np.array([_unix_times(numbers), _bare_dates(numbers)])
        else:
            self._may_start_with_year &= all(_SHORT_YEAR_FIRST.match(str(each)) for each in cells)
            hashable = [cell if isinstance(cell, (str, date)) else None for cell in cells]
            # In a zone, the two times that a clock shows alike as summer ends compare as equal.
            read = readings_of if getattr(cells[0], "tzinfo", None) else cache(readings_of)
            readings = np.array(list(map(read, hashable)), np.float64).T

        unfit = ~np.isfinite(readings)
        if (neither := unfit.all(axis=0)).any():
            kind = "a number, as the first is" if self._are_numbers else "a date or a time"
            raise ValueError(
                f"{cell_at(neither.argmax())} in the column {self._name!r:.80}, which is not "
                f"{kind}; write times as 2020-03-31 14:05:00, 31/03/2020 14:05, or Unix seconds"
            )
        for reading in np.flatnonzero(unfit.any(axis=1)):
            self._unfit[reading] = self._unfit[reading] or cell_at(unfit[reading].argmax())
        if (differ := readings[0] != readings[1]).any():
            self._either = self._either or cell_at(differ.argmax())
        return readings

    @property
    def reading(self) -> int:
        """0 or 1."""
        if self._are_numbers:
            return int(not self._unfit[1])
        if self._day_first is not None:
            if cell := self._unfit[not self._day_first]:
                raise ValueError(
                    f"{cell}, which does not suit {setting('day_first', self._day_first)}"
                )
            return int(not self._day_first)
        if self._may_start_with_year and self._either:
            raise ValueError(
                f"the dates are ambiguous: {self._either}, and each could start with its year; "
                f"if so, write that in four digits, or else pass {setting('day_first', True)} "
                f"or {setting('day_first', False)}"
            )
        if all(self._unfit):
            raise ValueError(
                f"the column {self._name!r:.80} mixes dates with the month first and with the day "
                f"first: {self._unfit[0]}, and {self._unfit[1]}; write them all one way"
            )
        if self._either and not any(self._unfit):
            raise ValueError(
                f"the dates are ambiguous: {self._either}, and none shows whether the day or the "
                f"month is first; pass {setting('day_first', True)} or "
                f"{setting('day_first', False)}"
            )
        return int(bool(self._unfit[0]))

    @property
    def day_first(self) -> bool | None:
        """As it was given, or as the dates showed."""
        return not self.reading if self._either and not self._are_numbers else self._day_first

    @property
    def are_dates(self) -> bool:
        """Or else they are numbers that give only an order."""
        return not self._are_numbers or self.reading == 1 or self._largest >= _EARLIEST_UNIX


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except OverflowError:
        return math.inf
    except (TypeError, ValueError):
        return math.nan


def _unix_times(numbers: Values) -> Values:
    """They may be seconds, or thousandths, millionths or billionths of them."""
    return np.asarray(
        numbers * 1000.0 ** (2 - np.searchsorted([1e11, 1e14, 1e17], np.abs(numbers)))
    )


def _bare_dates(numbers: Values) -> Values:
    """Of numbers from 20200331 to 20200331140500."""
    digits = numbers * 100.0 ** (3 - np.searchsorted([1e8, 1e10, 1e12], numbers))
    dates = np.full(len(numbers), math.nan)
    if ((digits > 19e12) & (digits < 21e12) & (numbers % 1 == 0)).all():
        distinct, places = np.unique(digits.astype(np.int64), return_inverse=True)
        spelt = (f"{each // 10**6}T{each % 10**6:06}" for each in distinct.tolist())
        dates = np.array([readings_of(each)[0] for each in spelt], np.float64)[places]
    return dates
