"""Reading the texts of several periods, and dividing a table by its dates."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.corpora import decode
from w2v.text.periods import _around, read_dated, read_periods

EVERY = {"min_count": 1}
DATES = ["2001-06-15", "1999-12-31", "2001-01-13", "2012-03-20"]
TEXTS = ["c c", "a a", "b b", "d d"]


def by_period(periods):
    documents, bounds = (
        decode(periods.corpus),
        zip(periods.starts, periods.starts[1:], strict=False),
    )
    firsts = ("".join(line[0] for line in documents[start:stop]) for start, stop in bounds)
    return dict(zip(periods.names, firsts, strict=True))


def dated(times, periods, day_first=None):
    frame = pd.DataFrame({"when": times, "text": TEXTS})
    return by_period(read_dated(frame, "when", periods, day_first, EVERY | {"column": "text"}))


@pytest.mark.parametrize(
    ("periods", "expected"),
    [
        (2, {"1999-12-31 to 2001-01-13": "ab", "2001-06-15 to 2012-03-20": "cd"}),
        ("year", {"1999": "a", "2001": "cb", "2012": "d"}),
        ("month", {"1999-12": "a", "2001-01": "b", "2001-06": "c", "2012-03": "d"}),
        ("decade", {"1990s": "a", "2000s": "cb", "2010s": "d"}),
        (
            [2012, "2001-06", 1800],
            {"1999-12-31 to 2001-01-13": "ab", "2001-06-15": "c", "2012-03-20": "d"},
        ),
    ],
)
@pytest.mark.parametrize(
    "spelling", [None, "%Y-%m-%d", "%d/%m/%Y", "%B %d, %Y", "%Y%m%d", "%a %b %d 00:00:00 +0000 %Y"]
)
def test_dates_in_any_spelling_are_divided(periods, expected, spelling):
    times = pd.to_datetime(DATES)
    assert dated(times.strftime(spelling) if spelling else times, periods) == expected


@pytest.mark.parametrize("kind", [int, float, str])
def test_years_and_other_numbers(kind):
    years, chapters = (list(map(kind, each)) for each in ([1901, 1850, 1900, 1955], [3, 1, 2, 10]))
    assert dated(years, "decade") == {"1850s": "a", "1900s": "cb", "1950s": "d"}
    assert dated(years, [1901]) == {"1850 to 1900": "ab", "1901 to 1955": "cd"}
    assert dated(chapters, [3]) == {"1 to 2": "ab", "3 to 10": "cd"}


@pytest.mark.parametrize("spelling", [None, "%Y-%m", "%m/%Y", "%B %Y", "%b-%Y"])
def test_months(spelling):
    times = pd.to_datetime(DATES)
    months = times.strftime(spelling) if spelling else times.to_period("M")
    assert dated(months, "month") == {
        "1999-12": "a",
        "2001-01": "b",
        "2001-06": "c",
        "2012-03": "d",
    }


def test_years_among_dates():
    assert dated(["2001", *DATES[1:]], "year") == {"1999": "a", "2001": "cb", "2012": "d"}


def test_rows_with_no_date_are_left_out_aloud():
    with pytest.warns(UserWarning, match="2 rows with text but no 'when'"):
        assert dated(["1990", None, "NA", "2000"], 2) == {"1990": "c", "2000": "d"}


@pytest.mark.parametrize(
    ("times", "periods", "message"),
    [
        (["01/02/2020", "03/04/2020"] * 2, 2, "day_first"),
        ([1990] * 4, 2, "makes 1 period of the times from 1990 to 1990"),
        ([1, 2, 3, 4], "year", "does not suit times from 1 to 4"),
        ([1990, 1991] * 2, "month", "does not suit times from 1990 to 1991"),
        (["15/03/55", "15/03/80"] * 2, 2, "row 1 has '15/03/55', which would be in 2055"),
        (["1990", *DATES[1:]], "month", "row 2 has"),
        (DATES, ["soon"], "'soon', which is not a year"),
        (DATES, 1990, "a list of the years"),
        ([*DATES[:3], "later"], 2, "row 4.*'later'"),
    ],
)
def test_what_cannot_be_divided_is_refused(times, periods, message):
    with pytest.raises(ValueError, match=message):
        dated(times, periods)


def test_periods_may_be_of_any_source_and_share_one_vocabulary(tmp_path):
    (tmp_path / "early.txt").write_text("Rare one\n\nboth two\n")
    periods = read_periods(
        {1: tmp_path / "early.txt", "late": ["Both", None]}, False, {"min_count": 2}
    )
    assert (decode(periods.corpus), by_period(periods)) == (
        [["both"]] * 2,
        {1: "both", "late": "both"},
    )
    corpora = {name: w2v.Corpus([f"{name} x"], **EVERY) for name in "ab"}
    assert by_period(read_periods(corpora, False, EVERY)) == {"a": "a", "b": "b"}
    with pytest.raises(ValueError, match="the period 'b' has no word"):
        read_periods({"a": ["x x"], "b": ["y"]}, False, {"min_count": 2})


def test_a_quotation_is_the_text_as_written_around_that_occurrence():
    long = "Été, " * 500 + "the first BANK, " + "filler " * 500 + "the second Bank!"
    periods = read_periods({1: ["A  bank's\tdoor."], 2: [long]}, False, EVERY)
    bank = periods.corpus.vocabulary.ids["bank"]
    short, first, second = map(periods.quote, (periods.corpus.ids == bank).nonzero()[0])
    assert short == "A bank's door."
    assert first[:5] + first[-7:] == "…Été,filler…"
    assert ("first BANK" in first, second.endswith("second Bank!"), len(first) < 210) == (True,) * 3


@pytest.mark.parametrize(
    ("word", "written"), [("new_york", "New - York"), ("_" * 40 + "x", "_" * 40 + "x")]
)
def test_a_word_with_underscores_is_found_beside_a_rule(word, written):
    text = f"{'-' * 60} {'filler ' * 50}{written} end"
    assert _around(word, text, 0).endswith(f"filler {written} end")


@given(st.lists(st.text("aéя𝒜", min_size=1, max_size=9), min_size=1, max_size=60))
def test_no_character_of_a_quotation_is_lost(words):
    periods = read_periods({1: [text := " ".join(words)], 2: ["x"]}, False, EVERY)
    for position in range(len(words)):
        assert periods.quote(position).strip("…") in text
