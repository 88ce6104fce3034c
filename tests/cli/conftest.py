import io
import re
import shlex
from pathlib import Path
from typing import NamedTuple

import pytest

import w2v
from tests.analysis.spaces import lumpy, turned
from tests.corpora import TEXT
from w2v.cli import main

SOURCE = lumpy(200, 16)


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
        command = re.sub(r"\b[A-Z]:\\\S+", lambda path: path[0].replace("\\", "/"), command)
        with pytest.raises(SystemExit) as exit:
            main(shlex.split(command))
        return Result(exit.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def ask(run, monkeypatch):
    """Run a command with text or bytes piped in, as Python opens a pipe in a UTF-8 locale."""

    def ask(command, piped, errors="surrogateescape"):
        data = io.BytesIO(piped.encode() if isinstance(piped, str) else piped)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(data, "utf-8", errors, "\n"))
        return run(command)

    return ask


@pytest.fixture
def two_spaces(_files):
    SOURCE.save("a.w2v")
    turned(SOURCE, "to_", noise=0.1).save("b.vec")
    for name, keys in ("train.txt", SOURCE.keys[:100]), ("test.txt", SOURCE.keys[100:]):
        Path(name).write_text("".join(f"{key} to_{key}\n" for key in [*keys, "unknown"]))
