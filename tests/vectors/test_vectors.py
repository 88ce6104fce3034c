import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v import Vectors
from w2v.vectors.vectors import table_of

PLANE = Vectors("abcdz", [[1, 0], [30, 40], [0, 1], [4, 3], [0, 0]])


def ranking(results):
    return [(key, round(score, 5)) for key, score in results]


def test_look_up():
    assert (len(PLANE), list(PLANE), PLANE.counts) == (5, list("abcdz"), None)
    assert PLANE["d"].tolist() == [4, 3]
    assert ("a" in PLANE, "e" in PLANE, 0 in PLANE, [] in PLANE) == (True, False, False, False)


def test_cosines():
    assert PLANE.similarity("a", "b") == pytest.approx(0.6)
    assert PLANE.similarity("a", np.array([-2.0, 0])) == -1
    assert PLANE.similarity("a", "z") == 0
    assert Vectors("ab", [[3e30, 4e30], [1e-30, 0]]).similarity("a", "b") == pytest.approx(0.6)


def test_rounding_never_takes_a_cosine_past_one():
    matrix = np.random.default_rng(0).normal(size=(200, 9))
    _, scores = Vectors(range(200), matrix).neighbours(matrix, top=1)
    assert scores.max() == 1


def test_neighbours_leave_out_the_query():
    assert ranking(PLANE.most_similar("a")) == [("d", 0.8), ("b", 0.6), ("c", 0), ("z", 0)]
    assert ranking(PLANE.most_similar(np.array([2.0, 0]), top=2)) == [("a", 1), ("d", 0.8)]
    assert ranking(PLANE.most_similar({"a": 3, "c": 4}, top=1)) == [("b", 1)]


@given(st.integers(0, 1000), st.integers(1, 40))
def test_analogy_against_a_plain_ranking(seed, top):
    matrix = np.random.default_rng(seed).normal(size=(30, 5))
    units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    direction = units[1] - units[0] + units[2]
    cosines = units @ direction / np.linalg.norm(direction)
    expected = sorted(range(3, 30), key=lambda row: -cosines[row])[:top]

    keys, scores = zip(*Vectors(range(30), matrix).analogy(0, 1, 2, top=top), strict=True)
    assert list(keys) == expected
    assert scores == pytest.approx(cosines[expected], abs=1e-5)


def test_nothing_changes_the_vectors_after_a_query():
    matrix = np.array([[1, 0], [1, 1], [0, 1]], np.float32)
    vectors = Vectors("abc", matrix)
    before = vectors.most_similar("a")
    matrix[1] = 30, 40
    for copy in vectors, pickle.loads(pickle.dumps(vectors)):
        with pytest.raises(ValueError, match="read-only"):
            copy["b"][0] = 30
        assert (copy["b"].tolist(), copy.most_similar("a")) == ([1, 1], before)


def test_nothing_cached_outlives_the_vectors_it_came_from():
    old = Vectors("abc", [[1, 0], [1, 1], [0, 1]])
    old.most_similar("a")
    new = Vectors([*old, "d"], [old["a"], [30, 40], old["c"], [4, 3]])
    assert ranking(new.most_similar("a")) == [("d", 0.8), ("b", 0.6), ("c", 0)]


def test_reordering_changes_no_answer():
    vectors = Vectors("abc", [[1, 0], [3, 4], [0, 10]], [9, 8, 7])
    before = ranking(vectors.most_similar("b"))
    reordered = vectors.subset(["c", "a", "b"])
    assert (reordered.keys, reordered.counts.tolist()) == (("c", "a", "b"), [7, 9, 8])
    assert ranking(reordered.most_similar("b")) == before == [("c", 0.8), ("a", 0.6)]


def test_among_limits_the_candidates_but_not_the_query():
    assert ranking(PLANE.most_similar("a", among=iter("cbac"))) == [("b", 0.6), ("c", 0)]
    assert PLANE.most_similar("a", among=[]) == PLANE.most_similar("a", among=["a"]) == []
    with pytest.raises(KeyError, match="'e' is not in"):
        PLANE.most_similar("a", among=["b", "e"])


def test_a_zero_query_is_reported_and_gives_no_nan():
    with pytest.warns(UserWarning, match=r"the query \['z'\] comes to a zero vector"):
        assert PLANE.most_similar("z", top=2) == [("a", 0), ("b", 0)]


def test_rows_of_extreme_length_keep_their_cosines():
    vectors = Vectors("abc", [[1, 0], [2.4e38, 3.2e38], [4e-40, 3e-40]])
    assert dict(vectors.most_similar("a")) == pytest.approx({"c": 0.8, "b": 0.6}, abs=1e-4)


def test_the_odd_one_out():
    assert PLANE.odd_one_out(["b", "a", "c"]) == "a"
    with pytest.raises(ValueError, match="three keys or more"):
        PLANE.odd_one_out(["a", "b", "a"])


def test_a_key_is_never_a_row_number():
    vectors = Vectors(np.array([100, 200, 300]), np.eye(3))
    assert vectors[np.int32(200)].tolist() == [0, 1, 0]
    assert np.int64(100).tobytes().decode() not in vectors
    for query in vectors.__getitem__, vectors.most_similar:
        with pytest.raises(KeyError, match="1 is not in the vocabulary"):
            query(1)


@pytest.mark.parametrize("typed", ["Paris", "pariss"])
def test_an_unknown_key_gets_near_spellings(typed):
    with pytest.raises(KeyError, match="did you mean 'paris'"):
        Vectors(["paris", "rome"], np.eye(2))[typed]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("aa", np.eye(2)), "'a' appears more than once"),
        (("abc", np.eye(2)), "a row for each of 3 keys"),
        (("ab", [[1], [np.inf]]), "'b' holds NaN or infinity"),
        (("ab", np.eye(2), [1]), "`counts` must have shape"),
        (([2**70], [[1]]), "64 bits"),
        ((["a", 1], np.eye(2)), "all strings or all integers"),
    ],
)
def test_vectors_that_make_no_sense(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Vectors(*arguments)


@pytest.mark.parametrize(
    ("query", "top", "message"),
    [
        ([], 1, "empty"),
        ("a", 0, "`top`"),
        (np.ones(3), 1, "2 finite"),
        ({"a": np.nan}, 1, "finite"),
    ],
)
def test_queries_that_make_no_sense(query, top, message):
    with pytest.raises(ValueError, match=message):
        PLANE.most_similar(query, top=top)


def test_loading_runs_the_constructor_of_a_subclass(model, tmp_path):
    class Lowered(Vectors):
        def __init__(self, keys, matrix, counts=None):
            super().__init__([key.lower() for key in keys], 2 * matrix, counts)

    Vectors(["Cat"], [[1, 2]]).save(tmp_path / "v")
    assert Lowered.load(tmp_path / "v")["cat"].tolist() == [2, 4]
    model.save(tmp_path / "model")
    assert table_of(Lowered.load(tmp_path / "model")).tokenization.tokenizer == "whitespace"


def test_rare_keys_can_be_left_out_of_results():
    counted = Vectors(PLANE.keys, PLANE.matrix, [1, 9, 5, 4, 9])
    assert ranking(counted.most_similar("a", top=2, min_count=5)) == [("b", 0.6), ("c", 0)]
    assert counted.analogy("c", "b", "a", min_count=5, method="mul")[0][0] == "z"
    assert counted.neighbours(["a"], among=["c", "d"], min_count=5)[0].tolist() == [[2]]
    with pytest.raises(ValueError, match="have no counts"):
        PLANE.most_similar("a", min_count=5)
