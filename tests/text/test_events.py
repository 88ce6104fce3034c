"""Logs of events, against a plain sort, and as people save them."""

import pickle
from datetime import UTC, date, datetime, timedelta
from itertools import groupby

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import w2v
from tests.corpora import decode
from tests.text.tabular import as_csv, as_json_lines, as_parquet, as_spreadsheet, write
from w2v.text import events, times
from w2v.text.corpus import already_encoded

NAMES = {"group": "user", "item": "sku", "time": "at"}
COLUMNS = {
    "user": ["b", "a", "b", "a", "b", "a"],
    "sku": ["007", "85123A", "7", "007", "a, b", "7"],
    "at": [f"2020-03-{day} 10:00:00" for day in (15, 14, 13, 14, 20, 13)],
}
ROWS = [list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]
EXPECTED = [["7", "007", "a, b"], ["7", "85123A", "007"]]


def read(log, **changes):
    return w2v.Corpus.from_events(log, **NAMES | changes)


def times_of(*cells, **changes):
    log = read([{"user": 1, "sku": n, "at": cell} for n, cell in enumerate(cells)], **changes)
    return already_encoded(log).events.times.astype("M8[us]").tolist()


@settings(max_examples=25)
@given(
    st.lists(st.tuples(*[st.integers(0, 3)] * 3, st.integers(0, 9)), min_size=1, max_size=30),
    st.sampled_from([None, 2]),
)
def test_sequences_are_those_of_a_stable_sort(rows, gap):
    expected, groups = [], list(dict.fromkeys(row[:2] for row in rows))
    ordered = sorted(rows, key=lambda row: (groups.index(row[:2]), row[3]))
    for _, own in groupby(ordered, lambda row: row[:2]):
        last = None
        for *_, item, minute in own:
            if last is None or (gap and minute - last > gap):
                expected.append([])
            expected[-1].append(item)
            last = minute
    records = [{"a": a, "b": b, "sku": sku, "at": 1.6e9 + 60 * at} for a, b, sku, at in rows]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("w2v.text.tables._ROWS_AT_A_TIME", 11)
        patch.setattr(events, "IDS_AT_A_TIME", 7)
        assert decode(read(records, group=["a", "b"], gap=gap and f"{gap} min")) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.csv", as_csv(ROWS)),
        ("log.txt", as_csv(ROWS, delimiter="\t")),
        ("log.csv", as_spreadsheet(ROWS)),
        ("log.csv", as_csv([[" USER", " Sku", " At"], *([f" {c}" for c in r] for r in ROWS[1:])])),
        ("log.csv", as_csv([*ROWS[:3], ROWS[0], *ROWS[3:]])),
        ("log.jsonl", as_json_lines(COLUMNS)),
        ("log.parquet", as_parquet(COLUMNS | {"at": pd.to_datetime(COLUMNS["at"], utc=True)})),
    ],
    ids=["csv", "tabs", "spreadsheet", "spaced", "joined", "jsonl", "parquet"],
)
def test_every_form_gives_the_same_sequences(name, content, tmp_path):
    assert decode(read(write(tmp_path / name, content))) == EXPECTED


def test_frames_several_files_and_no_header(tmp_path):
    assert decode(read(pd.DataFrame(COLUMNS))) == decode(read(pl.DataFrame(COLUMNS))) == EXPECTED
    write(tmp_path / "log/1.csv", as_csv(ROWS[:3]))
    write(tmp_path / "log/2.csv", as_csv([row[::-1] for row in [ROWS[0], *ROWS[3:]]]))
    assert decode(read(tmp_path / "log")) == EXPECTED
    bare = write(tmp_path / "u.data", as_csv(ROWS[1:], delimiter="\t"))
    assert decode(read(bare, group=0, item=1, time=2)) == EXPECTED
    assert decode(read(bare, group=0, item=1, time=None))[0] == ["007", "7", "a, b"]


def test_rows_with_a_missing_cell_are_counted(tmp_path):
    lacking = [("", "x", COLUMNS["at"][0]), ("a", "NULL", COLUMNS["at"][0]), ("a", "x", " ")]
    log = read(write(tmp_path / "log.csv", as_csv(ROWS + lacking)))
    assert decode(log) == EXPECTED
    assert "3 rows with no group, item or time" in repr(log.summary)
    frame = pd.DataFrame({"user": [1, None, 1, 1], "sku": [5, 6, None, 7], "at": range(4)})
    assert decode(read(frame)) == [[5, 7]]


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "2020-03-31T14:05:00",
            "2020-03-31T16:05:00+02:00",
            "2020-03-31 16:05 GMT+2",
            202003311405,
        ),
        *("2020/3/31 14:05", "31/03/2020 14:05", "3/31/20 2:05 PM", "31.03.2020, 14:05:00"),
        *("31-Mar-2020 14:05", "March 31, 2020 2:05:00 pm", "Tue, 31 Mar 2020 09:05:00 -0500"),
        *("1585663500", 1585663500, 1585663500000, "1585663500000000", 1585663500.0),
        *(
            20200331140500,
            datetime(2020, 3, 31, 14, 5, tzinfo=UTC),
            pd.Timestamp("2020-03-31 14:05"),
        ),
    ],
    ids=str,
)
def test_spellings_of_one_time(cell):
    assert times_of(cell) == [datetime(2020, 3, 31, 14, 5)]


@given(st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)), st.sampled_from("/.-"))
def test_each_reading_undoes_its_spelling(when, between):
    exact = times.readings_of(when := when.replace(microsecond=0))[0]
    for place, order in enumerate(["%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p"]):
        assert times.readings_of(when.strftime(order.replace("/", between)))[place] == exact


def test_the_hour_that_a_clock_repeats_is_two_hours():
    utc = pl.Series([datetime(2020, 11, 1, hour, 30, tzinfo=UTC) for hour in (5, 6)])
    cells = utc.dt.convert_time_zone("America/New_York").to_list()
    first, second = times.TimeColumn("at", None).read(cells, [1, 2], "")[0]
    assert second - first == 3600 * times.SECOND


def test_the_whole_column_tells_whether_the_day_is_first():
    april, march = datetime(2020, 4, 3), datetime(2020, 3, 4)
    assert times_of("03/04/2020", "13/04/2020")[0] == april
    assert times_of("03/04/2020", "04/13/2020")[0] == march
    assert times_of("03/04/2020", day_first=True) == times_of(date(2020, 4, 3)) == [april]
    assert times_of("03/04/2020", day_first=False) == times_of("20200304") == [march]


@pytest.mark.parametrize(
    ("cells", "changes", "message"),
    [
        (["03/04/2020", "05/04/2020"], {}, "ambiguous.*item 0 has '03/04/2020'.*`day_first=True`"),
        (["24-01-31", "24-02-01"], {}, "each could start with its year"),
        (["13/04/2020", "04/13/2020"], {}, "mixes dates with the month first and"),
        (["13/04/2020"], {"day_first": False}, "does not suit `day_first=False`"),
        (["2020-03-31", "soon"], {}, "item 1 has 'soon' in the column 'at', which is not a date"),
        (["2020-02-30"], {}, "not a date"),
        ([5, "2020-03-31"], {}, "not a number, as the first is"),
        (["31/03/2020 14:05:75"], {}, "not a date"),
        (["31/03/2020 14:05 +75:00"], {}, "not a date"),
        (["2020-03-31", ["2020-04-01"]], {}, r"item 1 has \['2020-04-01'\] in the column 'at'"),
        ([5, 1e30], {}, r"item 1 has 1e\+30 .* must be between -1e\+21 and 1e\+21"),
        (["-inf"], {}, "must be between"),
        ([10**400], {}, "must be between"),
        ([1], {"gap": "9" * 400 + "h"}, "`gap` must be a length of time"),
        ([1], {"gap": "9" * 10**6}, "`gap` must be a length of time"),
        ([1, 2], {"gap": "1h"}, "`gap` needs dates or Unix times"),
        ([1], {"gap": "30"}, "`gap` must be a length of time"),
        ([1], {"gap": "1h", "time": None}, "`gap` needs `time`"),
        ([1], {"item": "product"}, "no column named 'product'; it has 'user', 'sku', 'at'"),
        ([1], {"item": "user"}, "`item` must be a column of its own"),
        ([None], {}, "1 row, and none has all of"),
    ],
)
def test_errors_name_their_cause(cells, changes, message):
    with pytest.raises(ValueError, match=message):
        times_of(*cells, **changes)


def test_a_log_is_not_taken_for_baskets(tmp_path):
    rows = [("userId", "movieId", "timestamp"), *((n // 3, n % 7, 10**9 + n) for n in range(30))]
    path = write(tmp_path / "ratings.csv", as_csv(rows))
    for reading in {"delimiter": ","}, {}:
        with pytest.raises(ValueError, match=r"If each row is an event.*from_events"):
            w2v.SkipGram(path, **reading)


def test_a_log_is_saved_with_its_groups_and_times(tmp_path):
    log = read(pd.DataFrame(COLUMNS), gap=timedelta(days=3))
    log.save(tmp_path / "log.w2v")
    before = already_encoded(log).events
    for copy in w2v.Corpus.load(tmp_path / "log.w2v"), pickle.loads(pickle.dumps(log)):
        after = already_encoded(copy).events
        assert decode(copy) == [["7", "007"], ["a, b"], EXPECTED[1]]
        assert (after.groups.all, after.owners.tolist()) == (("b", "a"), [0, 0, 1])
        assert times.duration(after.settings.gap) == 3 * 86400 * times.SECOND
        np.testing.assert_array_equal(after.times, before.times)
