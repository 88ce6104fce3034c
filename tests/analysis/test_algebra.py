import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from tests.analysis.spaces import lumpy, units
from w2v import Vectors
from w2v.analysis import Relation, project, word_classes

LANDS, CITIES = ["france", "italy", "japan", "peru"], ["paris", "rome", "tokyo", "lima"]
PLACES = Vectors(LANDS + CITIES, np.c_[np.tile(np.eye(4), (2, 1)), [-1] * 4 + [1] * 4])
VECTORS = lumpy(50)


def test_a_relation_carries_over_to_a_new_word():
    relation = Relation(PLACES, {"France": "paris", "italy": "rome"})
    assert relation.consistency == pytest.approx(1)
    assert relation.apply("japan") == [("tokyo", pytest.approx(1))]
    assert [key for key, _ in relation.apply("japan", 5, among=["japan", "lima"])] == ["lima"]


def test_consistency_is_the_mean_cosine_between_offsets():
    pairs = [(f"w{n}", f"w{n + 10}") for n in range(6)]
    offsets = np.array([units(VECTORS[b]) - units(VECTORS[a]) for a, b in pairs])
    relation, directions = Relation(VECTORS, pairs), units(offsets)
    cosines = [a @ b for a, b in itertools.combinations(directions, 2)]
    assert relation.consistency == pytest.approx(np.mean(cosines), abs=1e-6)
    assert_allclose(relation.offset, offsets.mean(axis=0), atol=1e-6)
    first = directions[0] @ units(directions[1:].mean(axis=0))
    assert relation.examples[pairs[0]] == pytest.approx(first, abs=1e-6)
    assert np.isnan(Relation(VECTORS, pairs[:1]).consistency)


def test_examples_that_cannot_serve_are_reported():
    with pytest.warns(UserWarning, match="1 of 2 pairs are left out: 'pariss' is not.*'paris'"):
        assert list(Relation(PLACES, [("france", "pariss"), ("peru", "lima")]).examples) == [
            ("peru", "lima")
        ]
    with pytest.raises(KeyError, match="'spain' is not in the vocabulary"):
        Relation(PLACES, [("spain", "madrid")])
    with pytest.raises(ValueError, match="same way round"):
        Relation(PLACES, [("peru", "lima"), ("rome", "italy")])
    with pytest.raises(TypeError, match="each of `pairs` must be two keys, not 'ab'"):
        Relation(PLACES, ["ab", "cd"])


def test_a_first_example_that_may_be_a_header_gets_a_warning():
    with pytest.warns(UserWarning, match="fits worst.*if it is a header"):
        Relation(PLACES, [("peru", "rome"), *zip(LANDS, CITIES, strict=True)])


def test_projection_is_the_cosine_to_the_axis():
    axis = units((units(VECTORS["w1"]) + units(VECTORS["w2"])) / 2 - units(VECTORS["w0"]))
    expected = sorted(((key, units(VECTORS[key]) @ axis) for key in VECTORS), key=lambda p: -p[1])
    for words in None, VECTORS.keys:
        found = project(VECTORS, words, "w0", ["w1", "w2"])
        assert found == [(key, pytest.approx(cosine, abs=1e-6)) for key, cosine in expected]
    assert project(VECTORS, [], "w0", "w1") == []
    with pytest.raises(ValueError, match="in the same place"):
        project(VECTORS, None, "w0", "w0")


@given(st.integers(1, 12), st.integers(0, 99))
def test_classes_that_are_far_apart_are_found_whatever_the_lengths(classes, seed):
    random = np.random.default_rng(seed)
    truth = np.tile(np.arange(classes), 15)
    matrix = np.eye(12)[truth] + 0.02 * random.normal(size=(len(truth), 12))
    vectors = Vectors(range(len(truth)), matrix * random.uniform(0.1, 10, (len(truth), 1)))
    assert list(word_classes(vectors, classes, seed=seed).values()) == truth.tolist()


def test_each_key_ends_in_the_class_with_the_nearest_mean():
    vectors = lumpy(500)
    labels, rows = np.array(list(word_classes(vectors, 20).values())), units(vectors.matrix)
    means = units(np.array([rows[labels == n].mean(axis=0) for n in range(20)]))
    assert (rows @ means.T).argmax(axis=1).tolist() == labels.tolist()


def test_zero_vectors_have_no_class_and_copies_share_one():
    vectors = Vectors("abcd", [[1, 0], [0, 0], [1, 0], [0, 1]])
    assert word_classes(vectors, 3) == {"a": 0, "b": -1, "c": 0, "d": 1}
    with pytest.raises(ValueError, match="`classes=4` is more than the 3 non-zero"):
        word_classes(vectors, 4)
