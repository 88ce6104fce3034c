"""Settings as data: their checks, and the signatures that show them."""

import inspect
from dataclasses import dataclass

import numpy as np
import pytest

import w2v
from w2v._support.options import COUNT, Options, number, option, signature_from


@dataclass(frozen=True, kw_only=True)
class Some(Options):
    size: int = option(3, COUNT, "How large.", "always")
    share: float | None = option(None, number("below 1", lambda x: x < 1).or_none(), "How much.")


def documented(**options):
    @signature_from(Some, **options)
    def function(first, share=0.5, **settings):
        """Does it."""
        return settings

    return function


def test_values_become_plain_python():
    assert type(Some(size=np.int8(2)).size) is int


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"size": 0}, "`size` must be a whole number of at least 1, not 0"),
        ({"size": True}, "not True"),
        ({"size": None}, "not None"),
        ({"share": "0"}, "`share` must be a number below 1, not '0'"),
        ({"share": -(10**400)}, "`share` must be a number below 1"),
        ({"sise": 1}, "no setting 'sise'; did you mean `size`"),
        ({"x": 1}, "use size, share"),
    ],
)
def test_a_wrong_setting_is_named(keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Some.from_keywords(keywords)


def test_names_by_their_freedom_to_change():
    assert (Some.names(), Some.names("always")) == (["size", "share"], ["size"])


@pytest.mark.parametrize(
    ("options", "signature"),
    [
        ({}, "(first, share=0.5, *, size=3)"),
        ({"defaults": False}, "(first, share=0.5, *, size=Ellipsis)"),
        ({"without": ["size"]}, "(first, share=0.5)"),
    ],
)
def test_the_signature_shows_the_settings(options, signature):
    assert str(inspect.signature(documented(**options))) == signature


def test_so_does_the_docstring_and_the_call_is_unchanged():
    assert documented().__doc__ == "Does it.\n\nsize: How large.\nshare: How much."
    assert documented()(0, size=2) == {"size": 2}


@pytest.mark.parametrize("function", [w2v.Corpus, w2v.Corpus.from_ids, w2v.Phrases])
def test_public_signatures_have_the_settings_that_are_taken(function):
    parameters = inspect.signature(function).parameters
    assert (parameters["min_count"].default, "settings" in parameters) == (5, False)
    is_phrases = function is w2v.Phrases
    assert ("connectors" in parameters, "phrases" not in parameters) == (is_phrases, is_phrases)
