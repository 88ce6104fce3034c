"""In Python, another program's name gets an error that names ours."""

import pytest

import w2v
from tests.corpora import two_topics
from w2v._support import peers
from w2v.cli.catalogue import COMMANDS
from w2v.cli.usage import command_named
from w2v.compat import gensim


def test_each_name_that_is_offered_is_one_of_ours():
    flags = {flag for name in COMMANDS for flag in command_named(name).flags.values()}
    assert {f"--{name.replace('_', '-')}" for name in peers._THEIRS} <= flags


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("vector_size", "embedding_dimension"),
        ("workers", "threads"),
        ("alpha", "stepsize"),
        ("window", "window_size"),
        ("negative", "negative_rate"),
        ("iter", "epochs"),
        ("minCount", "min_count"),
    ],
)
@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.Doc2Vec, w2v.Ensemble])
def test_a_setting(kind, theirs, ours):
    with pytest.raises(TypeError, match=f"no setting '{theirs}'; did you mean `{ours}`"):
        kind(two_topics(), **{theirs: 2})


def test_a_keyword_of_a_method(model):
    with pytest.raises(TypeError, match=r"most_similar\(\) has no `topn`; w2v calls it `top`"):
        model.vectors.most_similar(model.idx2word[0], topn=2)
    with pytest.raises(TypeError, match="has no `epochs`; pass it when the model is made"):
        model.train(epochs=2)
    with pytest.raises(TypeError, match="has no `sg`; use `SkipGram` or `CBOW`"):
        w2v.SkipGram(two_topics(), sg=1)


def test_a_number_in_place_of_the_negative_words(model):
    with pytest.raises(TypeError, match="for 3 results, pass `top=3`"):
        model.vectors.most_similar(model.idx2word[0], 3)
    numbered = w2v.Vectors([1, 2, 3], [[1, 0], [1, 1], [0, 1]])
    assert numbered.most_similar(2, 3)[0][0] == 1


def test_an_attribute(model):
    with pytest.raises(AttributeError, match=r"no attribute 'wv'; use `\.vectors`"):
        _ = model.wv
    with pytest.raises(AttributeError, match=r"no attribute 'index_to_key'; use `\.keys`"):
        _ = model.vectors.index_to_key
    with pytest.raises(AttributeError, match="use SkipGram or CBOW"):
        _ = w2v.Word2Vec


@pytest.mark.parametrize("kind", [gensim.Word2Vec, gensim.FastText, gensim.Doc2Vec])
@pytest.mark.parametrize(("old", "new"), [("size", "vector_size"), ("iter", "epochs")])
def test_a_keyword_of_gensim_3(kind, old, new):
    with pytest.raises(TypeError, match=f"has no `{old}`; it went in gensim 4, so use `{new}`"):
        kind(**{old: 2})
