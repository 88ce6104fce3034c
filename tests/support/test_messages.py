"""How settings are worded, and where warnings point."""

import inspect
import math
from contextvars import copy_context

import pytest

import w2v
from w2v._support.messages import in_units, printable, setting, span, three_places, wording


def with_flags(function, *arguments, **settings):
    def call():
        wording.set(lambda name, value: f"--{name}" if value is ... else f"--{name} {value}")
        return function(*arguments, **settings)

    return copy_context().run(call)


def test_a_setting_is_worded_by_the_front_end():
    assert with_flags(setting, "errors") == "--errors"
    assert with_flags(setting, "errors", None) == "--errors None"
    assert setting("errors") == "`errors`"
    assert setting("errors", None) == "`errors=None`"
    assert setting("errors", "replace") == "`errors='replace'`"


def test_so_is_one_in_an_error_from_a_reading_thread(tmp_path, monkeypatch):
    monkeypatch.setattr("w2v.text.files.RANGE_SIZE", 100_000)
    (path := tmp_path / "text").write_bytes(b"a b\n" * 100_000 + b"\xff")
    with pytest.raises(ValueError, match="such as --encoding cp1252"):
        with_flags(w2v.Corpus, path, threads=2)


@pytest.mark.parametrize(
    "call",
    [
        lambda _: w2v.Corpus([["a"]], min_count=1, tokenizer="clean"),
        lambda _: w2v.Corpus(["a 1 2"], min_count=1, tokenizer="clean"),
        lambda _: w2v.Vectors("a", [[0]]).most_similar("a"),
        lambda path: w2v.Vectors.load(path),
        lambda path: w2v.Vectors("a", [[1]]).save(path.with_suffix(".zip"), "text"),
    ],
    ids=["lists", "digits", "query", "loading", "through contextlib"],
)
def test_a_warning_points_at_the_callers_line(call, tmp_path):
    (path := tmp_path / "vectors").write_text("2 2\na 1 2\n")
    with pytest.warns(UserWarning) as caught:  # noqa: PT030
        call(path)
    places = [(each.filename, each.lineno) for each in caught]
    assert places == [(__file__, inspect.getsourcelines(call)[1])]


def test_control_characters_are_escaped_but_not_joiners():
    assert printable("é\x1b[2J\n\u200c") == "é\\x1b[2J\\n\u200c"


def test_figures():
    assert list(map(in_units, [0, 1500, 2e15])) == ["0.0 kB", "1.5 kB", "2,000.0 TB"]
    assert (three_places(0.12345), three_places(math.nan)) == ("0.123", "-")
    assert (span((0.1, 0.25)), span((math.nan, math.nan))) == ("0.100 to 0.250", "-")
