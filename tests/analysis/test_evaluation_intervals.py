"""Confidence intervals and paired comparisons, against SciPy."""

import numpy as np
import pytest
from scipy import stats

from w2v import Vectors
from w2v.analysis import compare, evaluate_analogies, evaluate_similarity

RANDOM = np.random.default_rng(0)
HUMAN = RANDOM.uniform(size=200).round(1)
COSINES = np.tanh(HUMAN + 0.4 * RANDOM.normal(size=200))
BETTER_COSINES = 0.9 * COSINES + 0.1 * HUMAN


@pytest.fixture
def pairs(tmp_path):
    (tmp_path / "pairs").write_text("".join(f"x k{n} {score}\n" for n, score in enumerate(HUMAN)))
    return tmp_path / "pairs"


def with_cosines(cosines):
    keys = ["x", *(f"k{n}" for n in range(len(cosines)))]
    return Vectors(keys, [[1, 0], *zip(cosines, np.sqrt(1 - cosines**2), strict=True)])


def spearman(x, y):
    return stats.spearmanr(x, y).statistic


def scipys_interval(statistic, *columns):
    options = {"paired": True, "method": "percentile", "n_resamples": 1000, "random_state": 1}
    return stats.bootstrap(columns, statistic, **options).confidence_interval


def test_resamples_that_cannot_be_ranked_are_left_out(tmp_path):
    (path := tmp_path / "pairs").write_text("x k0 1\nx k1 2\nx k2 3\n")
    cosines = np.array([0.1, 0.2, 0.3])
    assert evaluate_similarity(with_cosines(cosines), path).interval == pytest.approx((1, 1))
    two = evaluate_similarity(with_cosines(cosines[:2]), path)
    assert two.spearman == pytest.approx(1)
    assert np.isnan(two.interval).all()
    alike = evaluate_similarity(with_cosines(0 * cosines), path)
    assert np.isnan([alike.spearman, *alike.interval]).all()


def test_the_interval_of_a_correlation(pairs):
    score, again = (evaluate_similarity(with_cosines(COSINES), pairs) for _ in range(2))
    assert score.interval == pytest.approx(scipys_interval(spearman, COSINES, HUMAN), abs=0.02)
    assert score.interval == again.interval


def test_the_interval_of_an_accuracy(tmp_path):
    (path := tmp_path / "questions").write_text("a b c d\n" * 300 + "a b c e\n" * 100)
    vectors = Vectors("abcde", [[1, 0], [1, 0], [0, 1], [0, 1], [1, 1]])
    score = evaluate_analogies(vectors, path)
    assert score.interval == pytest.approx(
        stats.binom.ppf([0.025, 0.975], 400, 0.75) / 400, abs=0.01
    )
    assert compare(score, evaluate_analogies(vectors.subset(["e", *"abcd"]), path)).interval == (
        0,
        0,
    )


def test_pairing_shows_a_difference_that_separate_intervals_hide(pairs):
    first, second = (evaluate_similarity(with_cosines(c), pairs) for c in (COSINES, BETTER_COSINES))
    result = compare(first, second)
    expected = scipys_interval(
        lambda a, b, human: spearman(b, human) - spearman(a, human), COSINES, BETTER_COSINES, HUMAN
    )
    assert second.interval[0] < first.interval[1]
    assert result.interval[0] > 0
    assert result.interval == pytest.approx(expected, abs=0.005)


def test_only_the_items_that_both_cover_are_compared(pairs):
    scores = (evaluate_similarity(with_cosines(c), pairs) for c in (COSINES, COSINES[:50]))
    result = compare(*scores)
    assert (result.covered, result.total, result.difference) == (50, 200, 0)
    assert result.first == pytest.approx(spearman(COSINES[:50], HUMAN[:50]))


def test_scores_of_different_benchmarks_are_not_compared(pairs):
    first = evaluate_similarity(with_cosines(COSINES), pairs)
    pairs.write_text(pairs.read_text().replace("k7 ", "k8 "))
    with pytest.raises(ValueError, match="different benchmarks"):
        compare(first, evaluate_similarity(with_cosines(COSINES), pairs))
