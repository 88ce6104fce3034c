"""The tiles, workers and batches that a job gets."""

import numpy as np
import pytest

import w2v
from w2v.models.model import state_of
from w2v.training.cuda.pacing import LaunchShape

WORDS = 500_000
ZIPF = np.random.default_rng(0).zipf(1.1, WORDS) % 20_000
KINDS = pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])


def shape_of(ids, kind=w2v.SkipGram, first_line=10, **settings):
    corpus = w2v.Corpus.from_ids(ids, [0, *range(first_line, len(ids) + 1, 10)])
    model = kind(corpus, **{"embedding_dimension": 4, "epochs": 500} | settings)
    return LaunchShape.of(state_of(model).job(), 1000)


def test_short_runs_get_fewer_workers_and_so_higher_caps():
    long, short = shape_of(ZIPF), shape_of(ZIPF, epochs=5)
    assert long.workers == 1000 > 100 > short.workers > 1
    np.testing.assert_allclose(long.workers * long.caps, short.workers * short.caps, rtol=1e-6)
    assert shape_of(ZIPF[:1000], epochs=1).workers == 1


@KINDS
def test_one_long_basket_hardly_lowers_the_caps(kind):
    usual, outlier = (shape_of(ZIPF, kind, length, context="sentence") for length in (10, 1000))
    assert (outlier.caps > 0.7 * usual.caps).all()


def test_skip_gram_has_only_some_of_a_wide_window_under_way():
    wide, wider = (shape_of(ZIPF, first_line=WORDS, window_size=size) for size in (50, 500))
    np.testing.assert_array_equal(wide.caps, wider.caps)


@KINDS
@pytest.mark.parametrize("negatives", [1, 5, 200])
@pytest.mark.parametrize("step", [1e-5, 0.05, 30])
def test_a_tiles_negatives_weigh_what_a_pairs_would(kind, negatives, step):
    tiling = shape_of(ZIPF[:5000], kind, negative_rate=negatives, stepsize=step).tiling
    assert tiling.negatives * tiling.share == pytest.approx(negatives)
    assert 1 <= tiling.rows <= (1 if step > 1 else 16)


def test_a_batch_with_its_margins_stays_small(monkeypatch):
    monkeypatch.setattr("w2v.training.cuda.pacing._MOST_WORDS", 100_000)
    shape = shape_of(ZIPF)
    assert 50_000 < shape.chunks_in_batch * shape.chunk_length < 100_000
