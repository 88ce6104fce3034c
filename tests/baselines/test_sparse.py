import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from w2v.baselines.sparse import truncated_svd


@given(
    st.integers(1, 40), st.integers(1, 40), st.integers(0, 40), st.integers(1, 12), st.booleans()
)
def test_any_shape_and_rank_as_lapack_has_it(height, width, rank, dimension, in_blocks):
    random = np.random.default_rng(height * width)
    dense = random.integers(-2, 3, (height, rank)) @ random.integers(-2, 3, (rank, width))
    if in_blocks:
        dense[: height // 2, : width // 2] = dense[height // 2 :, width // 2 :] = 0
    left, values, right = np.linalg.svd(dense, full_matrices=False)
    svd, close = truncated_svd(csr_array(dense), dimension), 1e-3 * values[0] + 1e-9

    assert svd.values == pytest.approx(np.pad(values, (0, dimension))[:dimension], abs=close)
    best = left[:, :dimension] * values[:dimension] @ right[:dimension]
    ours = svd.project(csr_array(dense)) @ svd.directions.T
    assert np.linalg.norm(dense - ours) == pytest.approx(np.linalg.norm(dense - best), abs=close)
    assert not svd.directions[:, np.linalg.matrix_rank(dense) :].any()


def test_singular_values_that_are_all_equal():
    svd = truncated_svd(csr_array(3 * np.eye(50)), 5)
    assert svd.values == pytest.approx([3] * 5)
    assert svd.directions.T @ svd.directions == pytest.approx(np.eye(5), abs=1e-5)
