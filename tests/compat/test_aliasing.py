"""`install` and `w2v run`. Each test has its own Python, since the other tests need gensim."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import w2v.compat

RUN = "-m", "w2v", "run"

INSTALLS = """
import multiprocessing, sys
from importlib.metadata import distribution
from importlib.util import find_spec

def look():
    from gensim.models.word2vec import Word2Vec
    return Word2Vec.__module__, distribution("gensim").version

if __name__ == "__main__":
    import w2v.compat
    assert "numpy" not in sys.modules and "w2v" not in distribution("gensim").metadata["Summary"]
    w2v.compat.install()
    before = sys.path[:], sys.meta_path[:]
    w2v.compat.install()
    assert (sys.path, sys.meta_path) == before
    assert "w2v" in distribution("gensim").metadata["Summary"]
    assert find_spec("gensim").submodule_search_locations

    import gensim.scripts.glove2word2vec, gensim.test.utils, gensim.downloader
    from gensim.models.keyedvectors import FastTextKeyedVectors
    from gensim.parsing import preprocess_string
    for name in [name for name in sys.modules if name.partition(".")[0] == "gensim"]:
        assert sys.modules[name] is sys.modules[f"w2v.compat.{name}"]
        assert sys.modules[name].__spec__.name == f"w2v.compat.{name}"
    w2v.compat.install()

    import loky
    with multiprocessing.get_context("spawn").Pool(1) as pool, loky.ProcessPoolExecutor(1) as other:
        results = pool.apply_async(look), other.submit(look)
        expected = "w2v.compat.gensim.models.word2vec", gensim.__version__
        assert results[0].get() == results[1].result() == look() == expected

    for statement in "import gensim.corpora", "from gensim.models.ldamodel import LdaModel":
        try:
            exec(statement)
        except ImportError as error:
            print(error)

    from w2v.cli import main
    main(["convert", "--from", "gensim", gensim.test.utils.datapath("word2vec_old"), "new.w2v"])
"""

CHILD = """
from importlib.metadata import metadata
assert "w2v" in metadata("gensim")["Summary"]
import gensim
print(gensim.__name__)
raise SystemExit(7)
"""

FAILS = """
import sys, warnings
print(__name__, __file__, sys.argv, sys.path[0], input())
warnings.warn("old", DeprecationWarning)
raise KeyError("lost")
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(*arguments, **variables):
    environment = os.environ | variables
    done = subprocess.run(
        [sys.executable, *arguments], input="typed", capture_output=True, text=True, env=environment
    )
    return done.returncode, done.stdout, done.stderr


@pytest.mark.needs("gensim")
def test_the_drop_in_takes_gensims_name_here_and_in_workers():
    Path("script.py").write_text(INSTALLS)
    status, printed, errors = python("script.py")
    assert "w2v: error: only gensim itself can open" in errors
    assert (status, printed.count("is not in w2v's drop-in")) == (1, 2)


def test_it_is_too_late_once_gensim_is_imported():
    import gensim

    before = sys.path[:], sys.meta_path[:], gensim
    with pytest.raises(RuntimeError, match="gensim itself is already imported"):
        w2v.compat.install()
    assert (sys.path, sys.meta_path, sys.modules["gensim"]) == before


@pytest.mark.parametrize("script", [["tools/fail.py"], ["-m", "tools.fail"]], ids=" ".join)
def test_a_script_runs_as_under_python(script):
    Path("tools").mkdir()
    Path("tools", "fail.py").write_text(FAILS)
    arguments = *script, "-h", "--", "--help", "a b"
    expected = python(*arguments)
    assert "KeyError: 'lost'" in expected[2]
    assert python(*RUN, *arguments) == expected


def test_the_scripts_own_children_have_the_drop_in_and_the_users_path():
    Path("lib").mkdir()
    Path("lib", "mine.py").write_text(CHILD)
    parent = "import subprocess, sys; sys.exit(subprocess.call([sys.executable, '-m', 'mine']))"
    path = os.pathsep.join(["lib", os.environ.get("PYTHONPATH", "")])
    assert python(*RUN, "-c", parent, PYTHONPATH=path) == (7, "w2v.compat.gensim\n", "")


def test_an_option_that_could_hide_the_drop_in_is_refused():
    status, _, errors = python(*RUN, "-I", "script.py")
    assert (status, "-I is not a script" in errors) == (1, True)


def test_a_module_of_the_drop_in_runs_as_a_program():
    Path("glove.txt").write_text("a 0.5 1.5\nb 2.5 3.5\n")
    python(*RUN, "-m", "gensim.scripts.glove2word2vec", "-i", "glove.txt", "--output", "out.txt")
    assert Path("out.txt").read_text() == "2 2\na 0.5 1.5\nb 2.5 3.5\n"
