"""Phrases, against a plain reference."""

import math
import pickle
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.corpora import decode
from tests.text import reference
from tests.text.reference import counts_of, words_of
from w2v.text import counting

FILLER = [[f"w{n % 97}", f"w{n % 89}"] for n in range(2000)]
TEXT = ["The New York Times", "Bank of the West", "in New York", "of", "the", "in"] * 20
TEXT += map(" ".join, FILLER)
WORDS = {"tokenizer": "words"}


@given(
    sentences=st.lists(st.lists(st.sampled_from(["a", "b", "c", "é", "a_b", "of", "the"]))),
    scoring=st.sampled_from([("word2phrase", 0.5), ("word2phrase", -1), ("npmi", -0.21)]),
    min_count=st.integers(1, 3),
    passes=st.integers(1, 3),
    connectors=st.sampled_from([(), ("of",), ("of", "the", "a_b")]),
    stretch=st.sampled_from([8, 24, 1 << 20]),
)
def test_phrases_are_those_of_the_reference(
    sentences, scoring, min_count, passes, connectors, stretch
):
    sentences.append(["z"])
    settings = {"scoring": scoring[0], "threshold": scoring[1], "min_count": min_count}
    expected, joined = reference.find_phrases(sentences, passes, connectors, **settings)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "IDS_AT_A_TIME", stretch)
        patch.setattr("w2v.text.phrases.IDS_AT_A_TIME", stretch)
        phrases = w2v.Phrases(sentences, passes=passes, connectors=connectors, **settings)
        corpus = w2v.Corpus(sentences, phrases=phrases, min_count=1)

    assert dict(phrases.scores) == pytest.approx(expected)
    assert list(map(phrases.apply, sentences)) == joined
    assert decode(corpus) == [sentence for sentence in joined if sentence]
    assert counts_of(corpus) == Counter(w for each in joined for w in each)


def test_the_scores_by_hand():
    sentences = [["a", "b"]] * 6 + [["a"]] * 2 + [["c"]] * 86
    assert w2v.Phrases(sentences, threshold=1).scores == {"a_b": (6 - 5) * 100 / (8 * 6)}
    npmi = math.log(0.06 / (0.08 * 0.06)) / -math.log(0.06)
    assert w2v.Phrases(sentences, scoring="npmi").scores["a_b"] == pytest.approx(npmi)


def test_no_phrase_spans_a_line_end_or_a_rare_word():
    sentences = [["a", f"rare{n}", "b"] for n in range(20)] + [["c"], ["d"]] * 20
    phrases = w2v.Phrases(sentences, threshold=0)
    assert len(phrases) == 0
    phrases = w2v.Phrases([["a", "b"], ["c", "d"]] * 20, threshold=0)
    assert words_of(w2v.Corpus(sentences, phrases=phrases)) == ("a", "b", "c", "d")


def test_a_model_remembers_its_tokenizer_and_phrases(tmp_path):
    phrases = w2v.Phrases(iter(TEXT), 20, 2, connectors={"of", "the", "in"}, **WORDS)
    model = w2v.SkipGram(TEXT, phrases=phrases, subsampling=None, min_count=20, **WORDS)
    with pytest.warns(UserWarning, match="never share a line"):
        model.train().save(tmp_path / "model")
    assert {"new_york_times", "bank_of_the_west", "new_york"} < set(model.idx2word)
    model.vectors.subset(["new_york"]).save(tmp_path / "vectors")
    phrases.save(tmp_path / "phrases")

    loaded = w2v.load(tmp_path / "model")
    assert loaded.settings.phrases == phrases == w2v.Phrases.load(tmp_path / "phrases")
    assert type(loaded.settings.phrases) is w2v.Phrases
    for vectors in (
        loaded.vectors,
        w2v.Vectors.load(tmp_path / "vectors"),
        pickle.loads(pickle.dumps(model)).vectors,
        pickle.loads(pickle.dumps(model.vectors)),
    ):
        assert vectors.tokenize("New-York Times, 1851") == ["new_york_times", "1851"]
    assert loaded.update(["NEW YORK in"] * 3).word2count["new_york"] == 23


def test_a_custom_tokenizer_must_be_passed_again(tmp_path):
    w2v.SkipGram(["a|b"] * 50, tokenizer=lambda s: s.split("|"), subsampling=0).train().save(
        tmp_path / "m"
    )
    model = w2v.load(tmp_path / "m")
    for read in model.vectors.tokenize, lambda line: model.update([line]):
        with pytest.raises(ValueError, match="pass it again as `tokenizer`"):
            read("a|b")
    assert model.vectors.tokenize("ab", tokenizer=list) == ["a", "b"]
    assert model.update(["ab"], tokenizer=list).word2count["a"] == 51


def test_phrases_of_a_corpus_that_has_lost_words_come_with_a_warning():
    whole = w2v.Corpus([*TEXT, "rarity"], min_count=1, **WORDS)
    assert w2v.Phrases(whole, 20).scores == w2v.Phrases([*TEXT, "rarity"], 20, **WORDS).scores != {}
    with pytest.warns(UserWarning, match="dropped 1 rare words"):
        w2v.Phrases(w2v.Corpus([*TEXT, "rarity"], **WORDS))


def test_phrases_of_another_tokenizer_come_with_a_warning():
    with pytest.warns(UserWarning, match="found with `tokenizer='words'`"):
        w2v.Corpus(TEXT, phrases=w2v.Phrases(TEXT, **WORDS), tokenizer="whitespace")


def test_pairs_that_do_not_fit_in_memory_are_pruned_aloud():
    pairs = [[f"a{n % 200}", f"b{n // 200}"] for n in range(40_000)]
    with pytest.warns(UserWarning, match="pairs of words did not fit"):
        phrases = w2v.Phrases(pairs + [["new", "york"]] * 50, counting_memory=1)
    assert list(phrases.scores) == ["new_york"]


@pytest.mark.parametrize(
    ("sentences", "settings", "message"),
    [
        ([[1, 2]], {}, "tokens are integers"),
        ([], {}, "holds no words"),
        (["a"], {"connectors": "of"}, "`connectors` must be a list of words"),
        (["a"], {"scoring": "npmi", "threshold": 100}, "between -1 and 1"),
        (["a"], {"threshold": math.nan}, "`threshold` must be"),
        (["a"], {"passes": 0}, "`passes` must be"),
        (["a"], {"max_vocabulary": 9}, "not of Phrases"),
        (["a"], {"connector": ["of"]}, "did you mean `connectors`"),
    ],
)
def test_bad_input(sentences, settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        w2v.Phrases(sentences, **settings)


def test_a_string_is_not_taken_for_its_letters():
    with pytest.raises(TypeError, match="split it first"):
        w2v.Phrases(["a b"]).apply("a b")


def test_real_text_gives_the_pairs_of_the_reference(real_data):
    sentences = reference.first_lines(real_data / "corpora" / "enwiki-100mb.txt.xz", 10_000)
    expected, _ = reference.find_phrases(sentences, 2, {"of", "the"}, "word2phrase", 100, 5)
    assert "united_states" in expected
    assert dict(w2v.Phrases(sentences, passes=2, connectors=["of", "the"]).scores) == expected
