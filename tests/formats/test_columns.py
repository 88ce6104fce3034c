"""Vectors to and from data frames and Parquet."""

import gzip
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from w2v import Vectors
from w2v.formats.parquet import connected

MATRIX = np.random.default_rng(0).normal(size=(3, 4)).astype(np.float32)
WORDS = ("new york", "007", "'\"\0北")
WIDE = pd.DataFrame(MATRIX).add_prefix("d")

STAR = "" if sys.platform == "win32" else "*"


def assert_holds(vectors, keys=WORDS, matrix=MATRIX):
    assert vectors.keys == keys
    assert_array_equal(vectors.matrix, matrix)


@pytest.mark.parametrize("keys", [WORDS, (2**62, 0, -1)])
@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_to_a_frame_and_back(keys, library):
    frame = Vectors(keys, MATRIX).to_frame(library)
    assert type(frame).__module__.startswith(library)
    assert_holds(Vectors.from_frame(frame), keys)


def test_a_pandas_frame_is_indexed_by_key_and_is_a_copy():
    frame = (vectors := Vectors(WORDS, MATRIX)).to_frame()
    assert_array_equal(frame.loc["007"], MATRIX[1])
    frame.iloc[0, 0] = 9
    assert_holds(vectors)


@pytest.mark.parametrize("keys", [WORDS, (2**62, 0, -1)])
@pytest.mark.parametrize("width", [1, 4])
def test_to_parquet_and_back(tmp_path, keys, width):
    matrix = MATRIX[:, :width]
    Vectors(keys, matrix, [5, 4, 3]).save(path := tmp_path / f"it's [a]{STAR}.parquet")
    assert_holds(loaded := Vectors.load(path), keys, matrix)
    assert loaded.counts.tolist() == [5, 4, 3]
    assert_holds(Vectors.load(path, limit=2), keys[:2], matrix[:2])
    assert pl.read_parquet(path.read_bytes()).to_dict(as_series=False) == {
        "key": list(keys),
        "vector": matrix.tolist(),
        "count": [5, 4, 3],
    }
    assert list(tmp_path.iterdir()) == [path]
    (tmp_path / "packed").write_bytes(gzip.compress(path.read_bytes()))
    assert_holds(Vectors.load(tmp_path / "packed"), keys, matrix)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(MATRIX, WORDS).rename(columns=str),
        WIDE.assign(name=WORDS),
        WIDE.assign(pos="n", Word=WORDS, score=0.5, rank=1).set_axis([7, 8, 9]),
        WIDE.set_axis(list("abcd"), axis=1).assign(word=WORDS, frequency=0.1),
        pd.DataFrame(MATRIX, WORDS, ["x", "y", "1", "2"]),
        pd.DataFrame({"id": WORDS, "embedding": list(MATRIX), "other": list(-MATRIX)}),
    ],
)
def test_other_peoples_tables(tmp_path, frame):
    assert_holds(Vectors.from_frame(frame))
    frame.to_parquet(tmp_path / "a")
    assert_holds(Vectors.load(tmp_path / "a"))


def test_keys_that_pandas_keeps_as_a_range(tmp_path):
    keys = range(7, 7 + len(MATRIX))
    pd.DataFrame(MATRIX, pd.Index(keys, name="item")).to_parquet(tmp_path / "a.parquet")
    assert_holds(Vectors.load(tmp_path / "a.parquet"), tuple(keys))


def test_a_list_is_no_key(tmp_path):
    pd.DataFrame({"key": [[1, 2]], "d0": [0.5]}).to_parquet(tmp_path / "a")
    with pytest.raises(TypeError, match="column 'key': keys must be all strings or all integers"):
        Vectors.load(tmp_path / "a")


def test_lists_of_polars_and_arrow():
    assert_holds(Vectors.from_frame(pl.DataFrame({"a": WORDS, "b": WORDS[::-1], "v": MATRIX}), "a"))
    assert_holds(Vectors.from_frame(pa.table({"n": [3, 1, 2], "v": MATRIX.tolist()})), (3, 1, 2))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (WIDE.assign(a=WORDS, b=WORDS), "no column that is clearly the keys; it has 'd0'"),
        (pd.DataFrame({"key": WORDS, "x": 0.5, "year": 2020}), "no columns that are clearly"),
        (pd.DataFrame({"id": WORDS, "text": "a", "price": 0.5}), "no columns that are clearly"),
        (WIDE.assign(key=["a", None, "b"]), "row 2: the key is missing"),
        (WIDE.assign(key=["a", "b", "a"]), "has the key 'a' more than once"),
        (WIDE.assign(key=WORDS, d1=[1, None, 1]), "the vector of '007' holds NaN"),
        (pd.DataFrame({"key": WORDS, "v": [[1.0], [1.0], [1.0, 2.0]]}), "row 3: the vector is"),
        (pd.DataFrame({"key": WORDS, "v": [None, [1.0], [1.0]]}), "row 1: the vector is missing"),
    ],
)
def test_unclear_or_broken_tables(tmp_path, frame, message):
    frame.to_parquet(tmp_path / "a")
    for load in lambda: Vectors.from_frame(frame), lambda: Vectors.load(tmp_path / "a"):
        with pytest.raises(ValueError, match=message):
            load()


def test_what_parquet_cannot_hold_is_refused(tmp_path):
    with pytest.raises(ValueError, match="not valid Unicode"):
        Vectors(["\udce9"], [[1]]).save(tmp_path / "a.parquet")
    with pytest.raises(ValueError, match=r"compresses itself; drop \.gz"):
        Vectors(["a"], [[1]]).save(tmp_path / "a.parquet.gz")
    assert not list(tmp_path.iterdir())


def test_duckdb_fetches_no_extension():
    query = "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'"
    with connected("") as connection:
        assert connection.execute(query).fetchall() == [("false",), ("false",)]


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, pl.Series, pa.array, iter])
def test_a_list_of_keys_gives_a_matrix(kind):
    assert_array_equal(Vectors("abc", MATRIX)[kind(["c", "a", "c"])], MATRIX[[2, 0, 2]])
    assert_array_equal(Vectors([7, 0, 1], MATRIX)[kind([0, 7])], MATRIX[[1, 0]])


def test_each_of_a_list_is_looked_up_as_one_key_is(model):
    vectors = model.vectors
    assert vectors[[]].shape == (0, 12)
    with pytest.raises(KeyError, match="'cta'"):
        vectors[["cat", "cta"]]
