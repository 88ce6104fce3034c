import itertools
import lzma
import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

import w2v
from tests.corpora import two_topics
from w2v._core.train import Replica, kernels
from w2v._support import resources
from w2v.training.job import KERNEL_VARIABLE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts a background job with SIGINT ignored, and so would Python and all its children.
signal.signal(signal.SIGINT, signal.default_int_handler)


# As in the extra `dev`. On an earlier Python, the lack of one of these is a failure.
LAST_PYTHON = {"gensim": (3, 13), "ot": (3, 14), "ray": (3, 14), "Stemmer": (3, 14)}
UNBUILT = {
    name: f"needs {name}, which has no build for this Python"
    for name, last in LAST_PYTHON.items()
    if sys.version_info[:2] > last and find_spec(name) is None
}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("unix"):
        pytest.skip("needs Unix")
    for mark in item.iter_markers("needs"):
        if reason := UNBUILT.get(*mark.args):
            pytest.skip(reason)
    return (yield from pytest_runtest_call())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except ModuleNotFoundError as error:
        if reason := UNBUILT.get(error.name):
            pytest.skip(reason)
        raise


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    for name, reason in UNBUILT.items():
        if report.failed and f"No module named '{name}'" in report.longreprtext:
            report.outcome, report.longrepr = "skipped", (str(collector.path), 1, reason)
    return report


@pytest.fixture(params=[*kernels(), "blas"])
def kernel(request):
    """Each fused kernel that this machine can run, and then the BLAS loop."""
    return request.param


@pytest.fixture
def backend(kernel, monkeypatch):
    """The `backend` setting that, with the environment, selects `kernel`."""
    if kernel == "blas":
        return "blas"
    monkeypatch.setenv(KERNEL_VARIABLE, kernel)
    return "fused"


@pytest.fixture
def before_each_chunk(monkeypatch):
    """Call it with a function, which each worker then calls with a plan before training on it."""

    def arrange(watch):
        class Watched(Replica):
            def train(self, plan):
                watch(plan)
                return super().train(plan)

        monkeypatch.setattr("w2v.training.parallel.hogwild.Replica", Watched)

    return arrange


@pytest.fixture(scope="session")
def model():
    """A finished model of `two_topics`."""
    settings = {"embedding_dimension": 12, "epochs": 3, "subsampling": None, "threads": 1}
    return w2v.SkipGram(two_topics(), **settings).train()


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("W2V_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs real corpora and benchmarks; set W2V_DATA to their folder")
    return folder.resolve()  # some tests change the working folder


@pytest.fixture(scope="session")
def million_words(real_data):
    with lzma.open(real_data / "corpora" / "enwiki-100mb.txt.xz", "rt", encoding="utf-8") as file:
        prose = (line for line in file if not line.startswith(("<doc", "</doc")))
        return w2v.Corpus(itertools.islice(filter(None, map(w2v.preprocess_line, prose)), 19_000))


@pytest.fixture(scope="session")
def tagger():
    if find_spec("en_core_web_sm") is None:
        pytest.skip("needs spaCy's model; run: python -m spacy download en_core_web_sm")


@pytest.fixture(scope="session")
def wordnet():
    try:
        return w2v.baselines.WordNet()
    except FileNotFoundError as error:
        pytest.skip(str(error))


@pytest.fixture
def memory_of(monkeypatch):
    """Call it with the bytes that this process is to have."""
    return lambda size: monkeypatch.setattr(resources, "memory_limit", lambda: size)
