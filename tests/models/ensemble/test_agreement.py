"""Intervals, shares and stability, against plain references and against fresh ensembles."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from tests.corpora import on_a_ring
from w2v import Ensemble, Vectors
from w2v.analysis import project

TEXT = on_a_ring(600)
QUICK = {"embedding_dimension": 16, "epochs": 8, "threads": 1}


@pytest.fixture(scope="module")
def four():
    return Ensemble(TEXT, runs=4, **QUICK).train()


def by_jackknife(ensemble, measure, level=0.95):
    runs = np.array([run.matrix for run in ensemble.runs])
    others = [np.delete(runs, n, axis=0).mean(axis=0) for n in range(len(runs))]
    values = np.array([measure(Vectors(ensemble.idx2word, matrix)) for matrix in others])
    error = np.sqrt((len(runs) - 1) / len(runs) * ((values - values.mean()) ** 2).sum())
    value = measure(ensemble.vectors)
    interval = stats.t.interval(level, len(runs) - 1, value, np.sqrt(2) * error)
    return pytest.approx((value, *interval), abs=1e-4)


def nearest(vectors, *query, **options):
    return dict(vectors.most_similar(*query, **options))


@pytest.mark.parametrize("level", [0.5, 0.95])
def test_a_similaritys_interval_is_the_jackknifes(four, level):
    expected = by_jackknife(four, lambda vectors: vectors.similarity("w1", "w9"), level)
    assert four.similarity("w1", "w9", level=level) == expected


def test_so_is_that_of_a_place_on_an_axis(four):
    poles = ["w0", "w1"], "w20"
    placed = four.project(["w3", "w18"], *poles)
    assert [word for word, _ in placed] == ["w18", "w3"]
    for word, place in placed:
        assert place == by_jackknife(four, lambda v, word=word: project(v, [word], *poles)[0][1])
    assert len(four.project(None, *poles)) == 120


def test_neighbours_have_intervals_shares_and_counts(four):
    query, options = ({"w1": 1, "w5": 0.5}, "w60"), {"top": 6, "min_count": 48}
    found, counts = (
        four.most_similar(*query, **options),
        dict(zip(four.idx2word, four.vectors.counts, strict=True)),
    )
    assert {near.key: near.score for near in found} == nearest(four.vectors, *query, **options)
    for near in found:
        lists = [nearest(run, *query, **options) for run in four.runs]
        assert near.share == np.mean([near.key in each for each in lists])
        assert near.count == counts[near.key] >= 48
        expected = by_jackknife(four, lambda v, key=near.key: nearest(v, *query, among=[key])[key])
        assert (near.score, near.low, near.high) == expected
    assert min(near.share for near in four.most_similar("w1")) < 1
    assert four.most_similar("w1", min_count=10**6) == []


def test_stability_is_the_mean_overlap_of_two_runs(four):
    words = four.idx2word[::7]
    overlaps = [
        [len(nearest(a, word, top=4).keys() & nearest(b, word, top=4).keys()) for word in words]
        for a, b in combinations(four.runs, 2)
    ]
    assert four.stability(words, top=4) == pytest.approx(np.mean(overlaps, axis=0) / 4)
    assert four.stability(words[0], top=4) == pytest.approx(np.mean(overlaps, axis=0)[0] / 4)
    assert four.stability("w1", top=1000) == 1


def test_one_run_has_no_doubt_to_give():
    one = Ensemble(TEXT, runs=1, **QUICK).train()
    with pytest.raises(ValueError, match="more `runs`, or ask its `vectors`"):
        one.similarity("w1", "w2")


def test_a_word_of_one_document_is_doubted_only_when_documents_are_resampled():
    text = [*TEXT, ["w1", "once", "w2"] * 30]
    plain, resampled = (Ensemble(text, runs=6, resample=r, **QUICK).train() for r in (False, True))
    assert not all(run["once"].any() for run in resampled.runs)
    assert resampled.vectors.similarity("once", "w1") > 0.3
    assert resampled.stability("once") < 0.6 < plain.stability("once")
    assert max(near.share for near in resampled.most_similar("once")) < 1


@pytest.mark.statistical
@pytest.mark.parametrize("resample", [False, True])
def test_intervals_hold_about_as_often_as_they_claim(resample):
    pairs, held = [(f"w{n}", f"w{(n + gap) % 120}") for n in range(120) for gap in (3, 9, 40)], []
    for seed in 0, 2, 4:
        first, fresh = (
            Ensemble(
                on_a_ring(600, seed=own * resample), resample=resample, seed=own, **QUICK
            ).train()
            for own in (seed, seed + 1)
        )
        for pair in pairs:
            _, low, high = first.similarity(*pair, level=0.8)
            held.append(low <= fresh.vectors.similarity(*pair) <= high)
    assert 0.72 < np.mean(held) < 0.92
