import numpy as np
import pytest

import w2v.compat.gensim as ours
from tests.compat.gensim.rig import SMALL, TOPICS


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tables():
    """Ours and gensim's, with the same 300 vectors. A tenth of the keys are casings of others."""
    import gensim.models as theirs

    random = np.random.default_rng(0)
    keys = [f"w{n}" for n in range(270)] + [f"W{n}" for n in range(30)]
    matrix = random.normal(size=(300, 6)) * random.uniform(0.1, 5, (300, 1))
    pair = ours.KeyedVectors(6), theirs.KeyedVectors(6)
    for table in pair:
        table.add_vectors(keys, matrix)
    return pair


@pytest.fixture(params=["negative", "tree", "ngrams"])
def trained(request):
    kind, options = {
        "negative": (ours.Word2Vec, {"sg": 1}),
        "tree": (ours.Word2Vec, {"hs": 1, "negative": 0}),
        "ngrams": (ours.FastText, {"bucket": 300}),
    }[request.param]
    return kind(TOPICS, epochs=2, **options, **SMALL)
