"""How `vectors` follow from the weights."""

import numpy as np
import pytest

import w2v
from tests.corpora import (
    two_topics,
)


@pytest.mark.parametrize(
    ("kind", "loss", "share"),
    [(w2v.SkipGram, "negative", 0.5), (w2v.CBOW, "negative", 1), (w2v.CBOW, "softmax", 1)],
)
@pytest.mark.filterwarnings("ignore:training barely moved")
def test_vectors_take_in_the_context_vectors_and_are_centred(kind, loss, share):
    model = kind(two_topics(50), loss=loss, subsampling=None, epochs=1).train()
    mixed = model.w0 + share * model.w1.T
    np.testing.assert_allclose(model.vectors.matrix, mixed - mixed.mean(axis=0), atol=1e-6)
    assert model.similarity("cat", "red") == model.vectors.similarity("cat", "red")


@pytest.mark.filterwarnings("ignore:training barely moved")
def test_hierarchical_softmax_has_word_vectors_only():
    model = w2v.SkipGram(two_topics(50), loss="hierarchical", subsampling=None, epochs=1).train()
    np.testing.assert_array_equal(model.vectors.matrix, model.w0)
    with pytest.raises(AttributeError, match="no context vectors"):
        _ = model.context_vectors


@pytest.mark.parametrize("context", ["left", "right"])
def test_a_one_sided_model_has_raw_vectors(context):
    model = w2v.SkipGram(two_topics(50), context=context, subsampling=None).train()
    np.testing.assert_array_equal(model.vectors.matrix, model.w0)
