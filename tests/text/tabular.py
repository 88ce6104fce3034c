"""One column of texts, in the forms that people keep it in."""

import csv
import io
import json

import pandas as pd

import w2v
from tests.corpora import decode

AWKWARD = [
    'She said "never", and then; she left',
    "a café in 北 京\nwith a second line",
    '"Quoted" at the start of it',
    "one\x85line with a tab\there",
    "NA",
]
TEXTS = AWKWARD + [f"the film number {n % 7} was good, but too long" for n in range(40)]
COLUMNS = {"id": list(range(len(TEXTS))), "review": TEXTS, "stars": [3] * len(TEXTS)}
ROWS = [list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]
EXACT = {"min_count": 1, "segment": False}


def as_csv(rows=ROWS, **dialect):
    csv.writer(file := io.StringIO(), **{"lineterminator": "\n"} | dialect).writerows(rows)
    return file.getvalue()


def as_json_lines(columns=COLUMNS):
    rows = zip(*columns.values(), strict=True)
    return "".join(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows)


def as_parquet(columns=COLUMNS):
    return pd.DataFrame(columns).to_parquet()


def as_spreadsheet(rows=ROWS):
    """With a byte order mark, semicolons, CRLF, a title, empty rows and an empty column."""
    padded = [[*row, ""] for row in rows]
    blank = [""] * len(padded[0])
    sheet = [["Review", *blank[1:]], blank, *padded[:9], blank, [], *padded[9:], blank]
    return as_csv(sheet, delimiter=";", lineterminator="\r\n").encode("utf-8-sig")


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(source, **settings):
    return decode(w2v.Corpus(source, **EXACT | settings))


EXPECTED = read(TEXTS)
