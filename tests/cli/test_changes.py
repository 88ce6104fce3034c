"""`w2v changes`."""

import json
from pathlib import Path

import pytest

from tests.analysis.test_semantic_change import EARLY, LATE, swapped

QUICK = "--embedding-dimension 24 --epochs 5 --threads 1"


@pytest.fixture(autouse=True)
def _periods(_files):
    rows = ["Day;Text\r\n"]
    for name, day, text in (
        ("early", "31.1.1999", EARLY),
        ("late", "1.2.2020", swapped(LATE, "w20", "w80")),
    ):
        lines = [" ".join(line) + " \x1b" for line in text]
        Path(f"{name}.txt").write_text("\n".join(lines))
        rows += [f"{day};{line}\r\n" for line in lines]
    Path("posts.csv").write_text("".join(rows), "utf-8-sig")


def test_it_lists_and_draws_the_words_that_changed(run):
    out = run(f"changes early.txt late.txt --top 1 --plot moved.svg {QUICK}").out
    assert out.startswith("2 of 120 words changed")
    assert all(part in out for part in ("0: changed; distance", "early", "near w", "\nAlso: w"))
    assert ("\\x1b" in out, "\x1b" in out) == (True, False)
    assert ">late<" in Path("moved.svg").read_text()


@pytest.mark.parametrize(
    ("periods", "names"),
    [("Decade", ["1990s", "2020s"]), ("2000,2010-05", ["1999-01-31", "2020-02-01"])],
)
def test_a_table_with_chosen_words(run, periods, names):
    flags = f"--time day --column text --periods {periods} --word w20 --word w50 --json {QUICK}"
    record = json.loads(run(f"changes posts.csv {flags}").out)
    assert (record["periods"], record["changed"]) == (names, ["w20"])
    assert [(each["key"], each["changed"]) for each in record["words"]] == [
        ("w20", True),
        ("w50", False),
    ]


def test_with_no_change_there_is_no_plot(run):
    Path("again.txt").write_text("\n".join(map(" ".join, LATE)))
    status, out, err = run(f"changes early.txt again.txt --plot moved.png {QUICK}")
    assert (status, out[:8], Path("moved.png").exists()) == (0, "0 of 120", False)
    assert "moved.png is not written" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("posts.csv", "--time"),
        ("model.w2v late.txt", "w2v drift"),
        ("early.txt early.txt", "given twice"),
        ("early.txt --time day", "--time day names a column"),
        ("posts.csv --column text --time date", "'Day'"),
        ("latin.txt late.txt --plot moved.pdf", "end its name in .png or .svg"),
    ],
)
def test_mistakes_are_named(run, arguments, message):
    assert message in run(f"changes {arguments}").err
