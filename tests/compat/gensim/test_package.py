"""The layer as a whole: it needs no gensim, and passes gensim's tests."""

import subprocess
import sys
from pathlib import Path

import pytest


def test_gensim_is_never_imported():
    code = "from w2v.compat.gensim import *; Word2Vec([['a'] * 9]).save('m'); Word2Vec.load('m')"
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.modules['gensim'] = None; {code}"], check=True
    )


@pytest.mark.unix
@pytest.mark.needs("gensim")
def test_gensims_own_tests_pass():
    """Leaves out those that train for seconds; the script runs them all."""
    script = Path(__file__).parents[3] / ".ci" / "gensim-tests"
    slow = "_hs _neg fixedwindow parallel word_pairs warning analogies Save FastTextModel stem"
    quick = f"not ({' or '.join(slow.split())})"
    result = subprocess.run([sys.executable, script, "-k", quick], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
