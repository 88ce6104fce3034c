"""Approximate search, against exact search."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import w2v
from w2v.formats import native

pytest.importorskip("faiss", reason="needs the `search` extra")

RANDOM = np.random.default_rng(0)
MATRIX = RANDOM.normal(size=(60, 16)).repeat(100, 0) + 1.3 * RANDOM.normal(size=(6000, 16))
VECTORS = w2v.Vectors([f"k{n}" for n in range(6000)], MATRIX * RANDOM.uniform(1, 9, (6000, 1)))


@pytest.fixture(scope="module")
def index():
    return VECTORS.index()


def recall_of(index, **how):
    found, exact = (each.neighbours(VECTORS.keys[::7], **how)[0] for each in (index, VECTORS))
    return np.mean([np.isin(a, b).mean() for a, b in zip(found, exact, strict=True)])


def test_its_recall_is_as_asked_and_as_reported(index):
    rough = VECTORS.index(recall=0.6)
    assert index.recall >= 0.945 > rough.recall >= 0.59
    for each in index, rough:
        assert recall_of(each) == pytest.approx(each.recall, abs=0.03)


@pytest.mark.parametrize(
    "query", [["k5"], [["k5", "k7"], "k9"], [{"k1": 2, "k2": 0.5}], [MATRIX[3]]]
)
def test_queries_are_those_of_vectors(index, query):
    found, exact = dict(index.most_similar(*query)), dict(VECTORS.most_similar(*query, top=40))
    assert len(found) == 10
    assert found == pytest.approx({key: exact[key] for key in found}, abs=0.01)


def test_few_candidates_and_many_results_are_all_found(index):
    assert recall_of(index, among=VECTORS.keys[::40]) > 0.95
    assert [key for key, _ in index.most_similar("k1", among=["k1", "k5999"])] == ["k5999"]
    assert index.most_similar("k1", among=[]) == []
    assert len(index.most_similar("k1", top=10**9)) == 5999
    with pytest.raises(KeyError, match="did you mean 'k1'"):
        index.most_similar("K1")


@pytest.mark.parametrize("size", [1, 2, 30])
def test_very_few_vectors(size):
    index = w2v.Vectors(range(size), MATRIX[::100][:size]).index()
    assert len(index.most_similar(0)) == min(size - 1, 10)


def test_a_zero_vector_has_a_cosine_of_zero_with_any_other():
    rows = [[1, 0], [1, 3], [0, 0], [-1, 1], [0, 0]]
    built = w2v.Vectors(["a", "near", "zero", "far", "none"], rows).index()
    for index in built, pickle.loads(pickle.dumps(built)):
        keys, cosines = zip(*index.most_similar("a"), strict=True)
        assert keys == ("near", "zero", "none", "far")
        assert cosines == pytest.approx([0.1**0.5, 0, 0, -(0.5**0.5)], abs=0.01)
        assert index.most_similar("a", top=1)[0][0] == "near"
        assert [key for key, _ in index.most_similar("a", among=["far", "none"])] == ["none", "far"]
        assert dict(index.most_similar("zero")) == dict.fromkeys(["a", "near", "far", "none"], 0)


def test_rows_that_k_means_did_not_see_are_not_clipped():
    matrix = np.hstack([MATRIX[:79], np.zeros((79, 8))])  # it sees 40 of them
    matrix[:16] = np.eye(24)[16:].repeat(2, 0) * np.tile([[1], [-1]], (8, 1))
    rows, cosines = w2v.Vectors(range(79), matrix).index().neighbours(list(matrix[:16]), top=1)
    assert rows[:, 0].tolist() == list(range(16))
    assert cosines == pytest.approx(1, abs=0.01)


@pytest.mark.skipif(sys.platform != "linux", reason="only there is it safe to fork")
def test_a_forked_process_can_search(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    program = """if True:
        import os, signal, numpy, w2v
        index = w2v.Vectors(range(200), numpy.random.default_rng(0).normal(size=(200, 8))).index()
        if not os.fork():
            signal.alarm(20)
            index.neighbours(range(200))
            os._exit(0)
        assert os.wait()[1] == 0
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_file_gives_the_same_answers_and_is_checked(index, tmp_path):
    index.save(path := tmp_path / "index")
    assert path.stat().st_size < VECTORS.matrix.nbytes * 0.7
    for loaded in w2v.Index.load(path), pickle.loads(pickle.dumps(index)):
        assert (loaded.most_similar("k5"), repr(loaded)) == (index.most_similar("k5"), repr(index))
    contents = native.load(path, "index")
    beyond = {"index.lists": contents.arrays["index.lists"] + 1}
    native.write(tmp_path / "bad", contents._replace(arrays=contents.arrays | beyond))
    with pytest.raises(ValueError, match="damaged"):
        w2v.Index.load(tmp_path / "bad")


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "faiss", None)
    with pytest.raises(ModuleNotFoundError, match="need FAISS, of w2v's `search` extra"):
        VECTORS.index()


def test_a_stored_index_opens():
    index = w2v.Index.load(Path(__file__).parents[1] / "data" / "version-6-index.w2v")
    assert index.most_similar("cat", top=1) == [("dog", pytest.approx(0.5**0.5, abs=0.01))]
