"""The package as a whole: its public names, its layers, and what type checkers see of it."""

import ast
import graphlib
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import w2v

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text("utf-8")
    )
    for path in (ROOT / "w2v").rglob("*.py")
}


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("from w2v import Vectors", {"w2v.training"}),
        (
            "from w2v.cli.usage import command_named; command_named('similar')",
            {"w2v.compat", "w2v.training", "w2v.analysis", "w2v.baselines", "w2v.text.corpus"}
            | {"duckdb", "scipy"},
        ),
        (
            "from w2v import *; import w2v.analysis, w2v.baselines",
            {"scipy", "click", "rich", "xopen", "loky", "matplotlib", "sklearn", "spacy", "nltk"}
            | {"duckdb", "pandas", "polars", "pyarrow", "IPython"},
        ),
    ],
)
def test_importing_loads_only_what_is_used(statement, unwanted):
    code = f"{statement}; import sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "w2v.vectors" in loaded
    assert not loaded & unwanted


def test_every_public_name_is_there_and_no_other():
    assert [getattr(w2v, name).__name__ for name in w2v.__all__] == w2v.__all__
    assert set(w2v.__all__) < set(dir(w2v))
    assert "estimators" not in dir(w2v)  # which needs an extra
    assert not hasattr(w2v, "Word2Vec")


def imported_by(module):
    """Also inside functions and for type checkers. The root only names its parts, lazily."""
    found = set()
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            whole = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in MODULES else node.module for name in whole}
    return (found & MODULES.keys()) - {"w2v"}


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: imported_by(module) for module in MODULES}
    assert "w2v.text.counting" in graph["w2v.text.corpus"]
    graphlib.TopologicalSorter(graph).prepare()


def test_a_package_imports_only_from_those_above_it_in_the_layout():
    page = (ROOT / "docs" / "development.md").read_text("utf-8")
    layout = re.findall(r"^\| `w2v/(\w+)(?:\.py)?` \|", page, re.MULTILINE)
    assert set(layout) == {path.parent.name for path in ROOT.glob("w2v/*/__init__.py")} | {
        "estimators"
    }
    places = {m: layout.index(m.split(".")[1]) for m in MODULES.keys() - {"w2v", "w2v.__main__"}}
    assert [(m, n) for m in places for n in imported_by(m) if places[n] > places[m]] == []


def test_only_gensim_shares_the_name_of_a_class():
    nodes = (node for tree in MODULES.values() for node in tree.body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert {name for name, times in names.items() if times > 1 and name[0] != "_"} == {
        "Doc2Vec",
        "Phrases",
    }
