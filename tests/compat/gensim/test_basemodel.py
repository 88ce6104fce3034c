"""What spec2vec imports for an annotation."""

import pytest

from w2v.compat.gensim.models.basemodel import BaseTopicModel


def test_it_can_be_named_but_not_used():
    with pytest.raises(NotImplementedError, match="no topic models"):
        type("Mine", (BaseTopicModel,), {})()
