"""A plain file that threads read in byte ranges gives what one reader of a stream does."""

import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import w2v
from tests.corpora import decode
from tests.text.reference import words_of
from w2v.text import files

BITS = [
    *" \t\n\r",
    "\r\n",
    "\u3000",
    "\ufeff",
    "a",
    "Σ",
    "é",
    "e\u0301",
    "don't",
    "1.5",
    "你好",
]


@pytest.fixture(autouse=True)
def ranges_read(monkeypatch):
    monkeypatch.setattr(files, "RANGE_SIZE", 7)
    monkeypatch.setattr(files, "_GLANCE", 3)
    ranges, read = [], files.ByteRange.read
    monkeypatch.setattr(files.ByteRange, "read", lambda each: ranges.append(each) or read(each))
    return ranges


def both_ways(folder, data):
    (folder / "plain").write_bytes(data)
    (folder / "packed").write_bytes(gzip.compress(data))
    return folder / "plain", folder / "packed"


@pytest.mark.filterwarnings("ignore:the tokenizer")
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    text=st.lists(st.sampled_from(BITS), max_size=60).map("".join),
    tokenizer=st.sampled_from(["unicode", "clean", "whitespace"]),
    encoding=st.sampled_from(["utf-8-sig", "utf-8", "cp1252", "utf-16"]),
    threads=st.integers(1, 3),
)
def test_any_text(tmp_path, ranges_read, text, tokenizer, encoding, threads):
    ranges_read.clear()
    asked = {"tokenizer": tokenizer, "encoding": encoding, "threads": threads, "min_count": 1}
    data = f"first words {text}".encode(encoding, "replace")
    plain, packed = (w2v.Corpus(path, **asked, segment=False) for path in both_ways(tmp_path, data))
    assert decode(plain) == decode(packed)
    assert words_of(plain) == words_of(packed)
    assert bool(ranges_read) == (encoding != "utf-16")


def test_files_of_both_kinds_keep_their_order_and_their_ends(tmp_path, ranges_read):
    plain, packed = both_ways(tmp_path, b"one two three four")
    (tmp_path / "short").write_text("five")
    corpus = w2v.Corpus([plain, tmp_path / "short", packed, plain], min_count=1)
    line = ["one", "two", "three", "four"]
    assert decode(corpus) == [line, ["five"], line, line]
    assert {each.file.path for each in ranges_read} == {plain}


def test_a_bad_byte_in_a_late_range_is_named_by_its_line(tmp_path, ranges_read):
    plain, _ = both_ways(tmp_path, b"some words\r\n" * 60_000 + b"caf\xe9 au lait\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "RANGE_SIZE", 100_000)
        with pytest.raises(ValueError, match=r"plain, line 60001: .*byte 0xe9.*cp1252"):
            w2v.Corpus(plain)
        assert ranges_read
        corpus = w2v.Corpus(plain, errors="replace", tokenizer="whitespace", min_count=1)
        assert "caf\ufffd" in words_of(corpus)


@pytest.mark.parametrize(("unit", "delimiter"), [(b"x", None), (b"x ", ",")])
def test_an_endless_token_is_refused_before_it_is_held(
    tmp_path, ranges_read, monkeypatch, unit, delimiter
):
    for module in "w2v.text.files", "w2v._support.streams":
        monkeypatch.setattr(f"{module}.LONGEST_TOKEN", 1000)
    plain, _ = both_ways(tmp_path, b"some words\n" * 3 + unit * 5000)
    monkeypatch.setattr("w2v._support.streams.BLOCK_SIZE", 500)
    monkeypatch.setattr(files, "BLOCK_SIZE", 500)
    with pytest.raises(ValueError, match=r"line 4: a token may take up to 1,000 bytes"):
        w2v.Corpus(plain, delimiter=delimiter)
    assert 0 < max(each.stop for each in ranges_read) < 100
