import numpy as np
import pytest

import w2v
from w2v.training.cuda import pacing
from w2v.training.loads import usage_of

WORDS = 500_000
ZIPF = np.random.default_rng(0).zipf(1.1, WORDS) % 20_000


def pace_of(ids, kind=w2v.SkipGram, first_line=10, **settings):
    corpus = w2v.Corpus.from_ids(ids, [0, *range(first_line, len(ids) + 1, 10)])
    state = kind(corpus, **{"embedding_dimension": 4, "epochs": 50} | settings)._state
    return pacing.pace_of(state, corpus, usage_of(state, corpus), 2000)


def test_only_busy_rows_are_capped():
    pace = pace_of(ZIPF)
    assert pace.walkers == 2000
    for caps in pace.caps:
        assert (np.diff(caps) >= 0).all()
        assert caps[1000] > 0.05
    assert pace.caps[1][0] < 0.05


def test_short_runs_and_tiny_vocabularies_get_fewer_walkers():
    assert 1 < pace_of(ZIPF, epochs=1).walkers < 500
    assert 1 < pace_of(ZIPF % 50, subsampling=0).walkers < 500
    lone = pace_of(ZIPF[:1000], epochs=1)
    assert lone.walkers == 1
    assert np.min(lone.caps[1]) > 1e9


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
def test_one_long_basket_costs_few_walkers(kind):
    usual, outlier = (pace_of(ZIPF, kind, length, context="sentence") for length in (10, 1000))
    assert outlier.walkers > 0.7 * usual.walkers
