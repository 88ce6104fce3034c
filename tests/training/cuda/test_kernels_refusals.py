"""What the GPU cannot do is refused, before the text is read where that can be known."""

import os
import shutil
import subprocess
import sys

import pytest

import w2v
from tests.corpora import TEXT, two_topics
from tests.training.cuda import emulator
from w2v.training.cuda import versions


def unread():
    pytest.fail("the corpus was read")
    yield


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"loss": "hierarchical"}, "does not support `loss='hierarchical'`.*`backend='fused'`"),
        ({"loss": "softmax"}, "does not support `loss='softmax'`"),
        ({"subwords": (3, 6)}, r"does not support `subwords=\(3, 6\)`"),
        ({"reproducible": True}, "does not support `reproducible=True`"),
        ({"embedding_dimension": 4097}, "limited to 4,096 dimensions"),
        ({"cluster": w2v.RayCluster("local", 2)}, "trains on one machine"),
    ],
)
def test_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        w2v.SkipGram(unread(), backend="cuda", **settings)


@pytest.fixture
def driver(monkeypatch, tmp_path):
    """Call it to put a library that only tells its version in the place of NVIDIA's."""

    def arrange(version):
        if not shutil.which("cc"):
            pytest.skip("needs a C compiler")
        source = f"int cuDriverGetVersion(int *version) {{ *version = {version}; return 0; }}"
        command = "cc", "-shared", "-fPIC", "-o", versions._DRIVER, "-x", "c", "-"
        subprocess.run(command, input=source, text=True, check=True)

    monkeypatch.setattr(versions, "_DRIVER", str(tmp_path / "driver.so"))
    return arrange


def fail(*_):
    raise RuntimeError("CUDA's own words")


@pytest.mark.parametrize(
    ("version", "message"),
    [(11080, "is for CUDA 11; update"), (12040, "`cuda12` extra"), (13000, "`cuda` extra")],
)
def test_the_extra_that_is_asked_for_suits_the_driver(driver, monkeypatch, version, message):
    driver(version)
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises((ModuleNotFoundError, RuntimeError), match=message):
        w2v.SkipGram(unread(), backend="cuda")


@pytest.mark.parametrize(("failing", "part"), [("Device", "CuPy"), ("compiled", "CuPy found")])
def test_a_driver_too_old_for_what_is_installed(driver, emulate, monkeypatch, failing, part):
    driver(12040)
    monkeypatch.setattr(emulator, failing, fail)
    monkeypatch.setattr("importlib.metadata.packages_distributions", lambda: {"cupy": ["theirs"]})
    emulate()
    remedy = "`pip uninstall theirs nvidia-cuda-nvrtc` and install w2v's `cuda12` extra"
    with pytest.raises(RuntimeError, match=f"{part} is for CUDA 13, .* CUDA 12; update.*{remedy}"):
        w2v.SkipGram(unread(), backend="cuda")


def test_a_cupy_for_amd(emulate):
    emulate()
    sys.modules["cupy"].cuda.runtime.is_hip = True
    with pytest.raises(RuntimeError, match="this CuPy is for AMD's"):
        w2v.SkipGram(unread(), backend="cuda")


@pytest.mark.usefixtures("driver")
def test_no_cupy(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    for start in w2v.CBOW, model.update:
        with pytest.raises(ModuleNotFoundError, match=r'need CuPy.*pip install "cupy-cuda13x'):
            start(unread(), backend="cuda")


def test_no_card(tmp_path):
    pytest.importorskip("cupy", reason="needs the `cuda` extra")
    (corpus := tmp_path / "corpus.txt").write_text(TEXT)
    command = "-m", "w2v", "train", corpus, "-o", tmp_path / "out.w2v", "--backend", "cuda"
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": "", "COLUMNS": "999"}
    result = subprocess.run([sys.executable, *command], env=hidden, capture_output=True, text=True)
    assert result.returncode == 1
    assert "found no NVIDIA GPU" in result.stderr
    assert "--backend fused" in result.stderr
    assert "Traceback" not in result.stderr
    assert list(tmp_path.iterdir()) == [corpus]


def test_an_old_card(emulate, monkeypatch):
    emulate()
    monkeypatch.setattr(emulator.Device, "compute_capability", "61")
    with pytest.raises(RuntimeError, match=r"capability 7.5 or later, and this one has 6.1"):
        w2v.SkipGram(unread(), backend="cuda")
    monkeypatch.setattr(emulator.Device, "compute_capability", "75")
    assert w2v.SkipGram(two_topics(), backend="cuda").settings.backend == "cuda"


def test_no_compiler_for_the_users_own_cupy(driver, emulate, monkeypatch):
    driver(13000)
    emulate()
    cuda = sys.modules["cupy"].cuda
    cuda.driver.get_build_version, cuda.nvrtc.getVersion = lambda: 12090, fail
    monkeypatch.setattr(emulator, "compiled", fail)
    remedy = r'`pip install -U "cuda-toolkit\[cudart,nvrtc\]==12\.\*"`'
    with pytest.raises(RuntimeError, match=f"could not compile.*own words.*{remedy}"):
        w2v.SkipGram(unread(), backend="cuda")


def test_weights_too_large_for_the_card(emulate, monkeypatch):
    emulate()
    earlier = w2v.SkipGram(two_topics(), backend="cuda")
    monkeypatch.setattr(emulator.Device, "mem_info", (2 * 10**8, 8 * 10**9))
    with pytest.raises(MemoryError, match=r"needs 1.2 GB on the GPU, which has 200.0 MB free"):
        w2v.SkipGram([range(1_000_000)], min_count=1, backend="cuda")
    with pytest.raises(MemoryError, match="on the GPU"):  # others have taken the room since
        earlier.train()
