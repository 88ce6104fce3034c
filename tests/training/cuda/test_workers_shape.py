import numpy as np
import pytest

import w2v
from w2v.models.word2vec import state_of
from w2v.training.cuda.workers import LaunchShape

WORDS = 500_000
ZIPF = np.random.default_rng(0).zipf(1.1, WORDS) % 20_000


def shape_of(ids, kind=w2v.SkipGram, first_line=10, **settings):
    corpus = w2v.Corpus.from_ids(ids, [0, *range(first_line, len(ids) + 1, 10)])
    model = kind(corpus, **{"embedding_dimension": 4, "epochs": 50} | settings)
    return LaunchShape.of(state_of(model).job(), 2000)


def test_only_busy_rows_are_capped():
    shape = shape_of(ZIPF)
    assert shape.workers == 2000
    for caps in shape.caps:
        assert (np.diff(caps) >= 0).all()
        assert caps[1000] > 0.05
    assert shape.caps[1][0] < 0.05


def test_short_runs_and_tiny_vocabularies_get_fewer_workers():
    assert 1 < shape_of(ZIPF, epochs=1).workers < 500
    assert 1 < shape_of(ZIPF % 50, subsampling=0).workers < 500
    lone = shape_of(ZIPF[:1000], epochs=1)
    assert lone.workers == 1
    assert np.min(lone.caps[1]) > 1e9


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
def test_one_long_basket_costs_few_workers(kind):
    usual, outlier = (shape_of(ZIPF, kind, length, context="sentence") for length in (10, 1000))
    assert outlier.workers > 0.7 * usual.workers


def test_skip_gram_has_one_group_of_a_wide_window_under_way():
    wide, wider = (shape_of(ZIPF, first_line=WORDS, window_size=size) for size in (50, 500))
    assert wide.workers == wider.workers
    np.testing.assert_array_equal(wide.caps, wider.caps)


def test_a_batch_with_its_margins_stays_small(monkeypatch):
    monkeypatch.setattr("w2v.training.cuda.workers._MOST_WORDS", 100_000)
    shape = shape_of(ZIPF)
    assert 50_000 < shape.chunks_in_batch * shape.chunk_length < 100_000
