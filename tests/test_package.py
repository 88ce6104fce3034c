import subprocess
import sys

import pytest

import w2v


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
