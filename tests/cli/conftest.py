import shlex
from pathlib import Path
from typing import NamedTuple

import pytest

import w2v
from tests.corpora import TEXT
from w2v.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch, model):
    monkeypatch.setenv("PYTHONPATH", str(Path(w2v.__file__).parents[1]))
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text(TEXT + "a rarity of 1999\n")
    Path("latin.txt").write_bytes(b"ok\ncaf\xe9\n")
    model.save("model.w2v")


@pytest.fixture
def run(capsys):
    def run(command):
        with pytest.raises(SystemExit) as exit:
            main(shlex.split(command))
        return Result(exit.value.code, *capsys.readouterr())

    return run
