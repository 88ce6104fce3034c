"""Where DuckDB would not do as w2v expects."""

import json
import os
import signal
import sys
import threading
from datetime import datetime, time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from w2v import Vectors
from w2v.formats.parquet import connected, open_parquet

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's names of files")


@on_linux
@pytest.mark.parametrize("folder", ["a\\b[1]", "caf\udce9", "link/..", "~"])
def test_any_path_is_only_a_path(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.makedirs("far/away")
    os.symlink("far/away", "link")
    os.makedirs(folder, exist_ok=True)
    Vectors(["a"], [[1]]).save(f"{folder}/a.parquet")
    assert Vectors.load(f"{folder}/a.parquet").keys == ("a",)


@on_linux
def test_it_spills_into_a_folder_whose_name_is_not_utf_8(tmp_path):
    (folder := tmp_path / "caf\udce9").mkdir()
    with connected("", temp_directory=str(folder), memory_limit="10MB") as connection:
        connection.execute("CREATE TABLE numbers AS SELECT hash(range) FROM range(2000000)")
        assert list(folder.iterdir())


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
def test_times_need_no_database_of_zones(unit, tmp_path):
    twice = [datetime(2020, 11, 1, hour, 30) for hour in (5, 6)]  # both are 1:30 in New York
    zoned = pa.array(twice, pa.timestamp(unit)).cast(pa.timestamp(unit, "UTC"))
    nested = pa.ListArray.from_arrays([0, 1, 2], zoned)
    pq.write_table(pa.table({"at": zoned, "visits": nested}), path := tmp_path / "a")
    with open_parquet(path) as file:
        file._connection.execute("SET TimeZone = 'America/New_York'")
        assert list(file.rows([0])) == [(each,) for each in twice]
        assert "tzinfo" not in repr([file.sample(2), list(file.rows([1]))])


def test_a_time_of_day_in_a_zone_has_an_array(tmp_path):
    with connected("") as connection:
        connection.sql("SELECT '10:00:00+02'::TIMETZ").write_parquet(str(tmp_path / "a"))
    with open_parquet(tmp_path / "a") as file:
        assert file.arrays(None)[0].tolist() == [time(8)]


def test_names_that_differ_only_after_a_null_character(tmp_path):
    pq.write_table(pa.table({"a\0b": [1], "a": [2]}), tmp_path / "a")
    with open_parquet(tmp_path / "a") as file:
        assert np.ravel(file.arrays(None)).tolist() == [1, 2]


def test_a_name_that_is_not_utf_8_is_damage(tmp_path):
    pq.write_table(pa.table({"café": [1]}), path := tmp_path / "a", store_schema=False)
    path.write_bytes(path.read_bytes().replace("é".encode(), b"\xe9\xe9"))
    with pytest.raises(OSError, match="is it damaged"):
        Vectors.load(path)


def test_early_geoparquet_is_read(tmp_path):
    geo = {"version": "0.4.0", "columns": {"at": {"encoding": "WKB", "geometry_type": "Point"}}}
    table = pa.table({"text": ["a b"], "at": [b""]}, metadata={"geo": json.dumps(geo)})
    pq.write_table(table, tmp_path / "a")
    with open_parquet(tmp_path / "a") as file:
        assert list(file.rows([0])) == [("a b",)]


def test_ctrl_c_in_a_query_is_a_keyboard_interrupt():
    def query():
        with connected("") as connection:
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            connection.execute("SELECT sum(hash(range)) FROM range(100000000000)").fetchall()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    try:
        with pytest.raises(KeyboardInterrupt):
            query()
    finally:
        signal.signal(signal.SIGINT, before)
