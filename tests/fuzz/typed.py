"""Text that is typed, or that one cell holds: words, numbers, times and queries."""

import csv
import io
import re
from datetime import datetime, timedelta

import numpy as np

import w2v
from tests.corpora import decode
from tests.fuzz.harness import Target, may_refuse
from w2v._core.vectors import read_text_rows
from w2v.cli.queries import parse_query
from w2v.formats.benchmarks import split_pair
from w2v.text.times import TimeColumn, duration, moment, readings_of
from w2v.text.tokenizers import TOKENIZERS, split_items
from w2v.vectors.vectors import table_of

TEXTS = {
    b"Don't panic: it's 42!\r\nNo": ["don", "t", "panic", "it", "s", "42", "no"],
    "İstanbul ΟΔΟΣ\u2028naïve 𝒜 ٣".encode(): ["istanbul", "οδος", "naïve", "𝒜", "٣"],
    "1,000.5 3,14 e\u0301\u0316 co\xadop".encode(): ["1,000.5", "3,14", "é\u0316", "coop"],
    "北京 👍🏽\u200d♂🇫🇷 می\u200cرود".encode(): ["北京", "👍🏽\u200d♂", "🇫🇷", "می\u200cرود"],
    b"averylongwordofmanybytes_a": ["averylongwordofmanybytes", "a"],
}


def check_tokenizers(_, data):
    text = data.decode("utf-8", "surrogateescape")
    for name, plain in TOKENIZERS.items():
        expected = list(filter(None, map(plain, re.split("[\r\n]", text))))
        if expected:
            corpus = w2v.Corpus([text], tokenizer=name, segment=False, min_count=1, threads=1)
            assert decode(corpus) == expected
    return TOKENIZERS["unicode"](text)


NUMBERS = {
    b"0": "0.0",
    b"-1.5e-7": "-1.5e-07",
    b"+.340282346E39": "3.4028235e+38",
    b"1e-45": "1e-45",
    b"0.100000001490116119384765625": "0.1",
    b"nan": "nan",
}


def check_number(_, data):
    keys, matrix = [], np.zeros((1, 1), np.float32)
    read_text_rows(b"key " + data + b"\n", keys, matrix)
    if keys == [b"key"] and np.isfinite(matrix[0, 0]):
        number = float(data.split(b"\n")[0])
        assert abs(matrix[0, 0] - number) <= np.spacing(abs(matrix[0, 0]))
    return str(matrix[0, 0]) if keys else None


TIMES = {
    b"2020-03-31T14:05:00+02:00\n2020-04-01": [1585656300, 1585699200],
    b"31/03/2020 2:05 PM\n01.04.20": [1585663500, 1585699200],
    b"Tue Mar 31 14:05:00 +0000 2020\nApril 1, 2020 at 0:00:00,5": [1585663500, 1585699200.5],
    b"1585663500\n1585699200000": [1585663500, 1585699200],
    b"20200331140500\n20200401": [1585663500, 1585699200],
    b"1.5 hours": 5400,
}
SPELLINGS = "%d/%m/%Y %H:%M:%S", "%m-%d-%Y %I:%M:%S %p", "%a, %d %b %Y %H:%M:%S GMT"


def check_times(_, data):
    """In seconds. Whatever time is read must be read the same from its other spellings."""
    cells = data.decode("utf-8", "surrogateescape").split("\n")
    if gap := duration(cells[0]):
        return gap / 1e6
    if (when := moment(cells[0])) is not None and -3e16 < when < 2.5e17:
        written = datetime(1970, 1, 1) + timedelta(seconds=when // 10**6)
        for spelling in SPELLINGS:
            assert when // 10**6 * 1e6 in readings_of(written.strftime(spelling))
    with may_refuse():
        column = TimeColumn("time", None)
        times = column.read(cells, range(len(cells)), "row")[column.reading]
        assert (abs(times) < 2**63).all()
        return (times / 1e6).tolist()


QUERIES = {
    b'king - 0.5 * man + "new york"': {"king": 1, "man": -0.5, "new york": 1},
    b"new york": {"new york": 1},
    b'"a, b" ,king': {'"a, b" ,king': 1},
}
KEYS = table_of(w2v.Vectors(["king", "man", "new york", "-"], np.eye(4)))


def check_queries(_, data):
    """As a sum of keys, as a pair of words, and as a row of items."""
    text = data.decode("utf-8", "surrogateescape")
    with may_refuse():
        assert all(split_pair(text))
    with may_refuse():
        items = split_items(text, ",")
        if not {"\r", "\n"} & {*text}:
            csv.writer(row := io.StringIO(), lineterminator="").writerow(items)
            assert split_items(row.getvalue(), ",") == items
    with may_refuse():
        return parse_query(text, KEYS)


TARGETS = {
    "tokenizers": Target(lambda _: TEXTS, check_tokenizers),
    "numbers": Target(lambda _: NUMBERS, check_number),
    "times": Target(lambda _: TIMES, check_times),
    "queries": Target(lambda _: QUERIES, check_queries),
}
