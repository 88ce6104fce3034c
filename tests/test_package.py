import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import w2v
from w2v._support.extras import require


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("from w2v import Vectors", {"w2v.training"}),
        (
            "from w2v import *; import w2v.analysis, w2v.baselines",
            {"scipy", "typer", "rich", "xopen", "matplotlib", "sklearn", "spacy", "nltk"},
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
    assert not hasattr(w2v, "Word2Vec")


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_package_imports_only_from_those_above_it_in_the_layout():
    root = Path(w2v.__file__).parent
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text("utf-8")
    layout = re.findall(r"^\| `w2v/(\w+)` \|", page, re.MULTILINE)
    assert set(layout) == {path.parent.name for path in root.glob("*/__init__.py")}
    upward = [
        f"{path.relative_to(root)} imports {name}"
        for place, package in enumerate(layout)
        for path in (root / package).rglob("*.py")
        for name in imported_by(path)
        if name.startswith("w2v.")
        and name.split(".")[1] not in [*layout[: place + 1], "__version__"]
    ]
    assert upward == []


def test_a_copy_that_was_never_installed_still_names_a_missing_extra(monkeypatch):
    monkeypatch.setattr("importlib.metadata.Distribution.discover", lambda **_: iter([]))
    with pytest.raises(ModuleNotFoundError, match=r'cats need absent.*pip install "\.\[plot\]"'):
        require("absent", "plot", "cats")
