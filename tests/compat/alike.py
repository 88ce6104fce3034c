"""Comparing our results with gensim's."""

import numpy as np


def assert_alike(ours, theirs, tolerance=1e-5):
    """The same structure, with numbers that agree."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_alike(ours[key], theirs[key], tolerance)
    elif isinstance(theirs, list | tuple):
        assert (type(ours), len(ours)) == (type(theirs), len(theirs))
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair, tolerance)
    elif isinstance(theirs, float | np.floating | np.ndarray):
        assert np.shape(ours) == np.shape(theirs)
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)
    else:
        assert ours == theirs


def outcome(call, *arguments):
    """The result, or else the type of the error."""
    try:
        return call(*arguments)
    except Exception as error:
        return type(error)


def zipf_sentences(count=400, words=300, seed=0):
    random = np.random.default_rng(seed)
    ranks = (words * random.random((count, 12)) ** 3).astype(int)
    return [[f"w{rank}" for rank in row[: random.integers(13)]] for row in ranks]
