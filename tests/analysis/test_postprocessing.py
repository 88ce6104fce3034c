import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

import w2v
from tests.analysis.spaces import lumpy
from tests.corpora import two_topics
from w2v import Vectors
from w2v.analysis import centre, pca, remove_top, whiten
from w2v.vectors import linear
from w2v.vectors.vectors import table_of

VECTORS = lumpy()
MATRIX = VECTORS.matrix.astype(np.float64)
CHANGES = [centre, whiten, remove_top, lambda vectors: pca(vectors, 3)]


@given(st.integers(20, 3000), st.integers(2, 12), st.integers(0, 99), st.data())
def test_pca_and_whitening_agree_with_scikit_learn(size, dimension, seed, data):
    vectors, kept = lumpy(size, dimension, seed), data.draw(st.integers(1, dimension))
    matrix = vectors.matrix.astype(np.float64)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linear, "_VALUES_AT_A_TIME", 1)  # the larger ones take several blocks
        reduced, white = pca(vectors, kept), whiten(vectors)
    assert_allclose(reduced.matrix, PCA(kept, svd_solver="full").fit_transform(matrix), atol=1e-5)
    assert_allclose(white.matrix, PCA(whiten=True).fit_transform(matrix), atol=1e-5)


def test_centring_takes_the_mean_of_the_keys_or_of_the_corpus():
    assert_allclose(centre(VECTORS).matrix, MATRIX - MATRIX.mean(axis=0), atol=1e-6)
    mean = np.average(MATRIX, axis=0, weights=VECTORS.counts)
    assert_allclose(centre(VECTORS, weighted=True).matrix, MATRIX - mean, atol=1e-6)


@pytest.mark.parametrize(("asked", "removed"), [(None, 1), (3, 3)])
def test_all_but_the_top_leaves_what_pca_does_not_explain(asked, removed):
    top = PCA(removed).fit(MATRIX)
    rest = MATRIX - top.inverse_transform(top.transform(MATRIX))
    assert_allclose(remove_top(VECTORS, asked).matrix, rest, atol=1e-5)


@pytest.mark.parametrize("counts", [VECTORS.counts, None])
def test_weighted_whitening_is_white_over_the_corpus(counts):
    weights = 1 / (np.arange(len(VECTORS)) + 3.7) if counts is None else counts
    white = whiten(Vectors(VECTORS.keys, MATRIX, counts), weighted=True).matrix
    assert_allclose(np.average(white, axis=0, weights=weights), 0, atol=1e-6)
    assert_allclose(np.cov(white.T, aweights=weights, bias=True), np.eye(8), atol=1e-5)


def test_ranks_are_not_taken_for_frequencies_if_the_keys_are_sorted():
    alphabetical = Vectors(sorted(VECTORS.keys), MATRIX)
    assert centre(alphabetical, weighted=True).matrix == pytest.approx(centre(alphabetical).matrix)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_whitening_does_not_blow_up_rounding_errors(dtype, tmp_path):
    remove_top(VECTORS, 2).save(tmp_path / "v.w2v", dtype=dtype)
    white = whiten(Vectors.load(tmp_path / "v.w2v")).matrix
    assert_allclose(white.var(axis=0, ddof=1), [1] * 6 + [0] * 2, atol=1e-5)
    assert not whiten(Vectors("abc", [[0.1, 0.7]] * 3)).matrix.any()


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_whitening_does_not_depend_on_the_scale(scale):
    scaled = Vectors(VECTORS.keys, MATRIX * scale)
    assert_allclose(whiten(scaled).matrix, whiten(VECTORS).matrix, atol=1e-4)


@pytest.mark.parametrize("change", CHANGES)
def test_the_tokenizer_counts_and_unseen_words_come_along(change, tmp_path):
    settings = {"embedding_dimension": 8, "epochs": 3, "subwords": (2, 3), "subsampling": None}
    before = w2v.SkipGram(two_topics(), threads=1, **settings).train().vectors
    change(before).save(tmp_path / "after.w2v")
    after, unseen = Vectors.load(tmp_path / "after.w2v"), before.keys[0] + "s"
    assert (after.keys, after.counts.tolist()) == (before.keys, before.counts.tolist())
    assert after.tokenize("a b") == ["a", "b"]
    assert table_of(after).tokenizing() == table_of(before).tokenizing()
    affine = np.linalg.lstsq(np.c_[before.matrix, np.ones(len(before))], after.matrix, None)[0]
    assert_allclose(after[unseen], np.array([*before[unseen], 1]) @ affine, rtol=1e-2, atol=1e-2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pca(VECTORS, 9), "`dimension` must be a whole number from 1 to 8, not 9"),
        (lambda: remove_top(VECTORS, 8), "`components` must be a whole number from 0 to 7"),
        (lambda: remove_top(VECTORS.subset(["w0", "w1", "w2"]), 2), "from 0 to 1, not 2"),
        (lambda: whiten(VECTORS.subset(["w0"])), "two vectors or more, not 1"),
        (lambda: pca(Vectors("ab", np.eye(2, 20_000)), 2), "up to 16,384 dimensions"),
    ],
)
def test_what_cannot_be_done_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
