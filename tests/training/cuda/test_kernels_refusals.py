"""What the GPU cannot do is refused, before the text is read where that can be known."""

import os
import subprocess
import sys

import pytest

import w2v
from tests.corpora import TEXT, two_topics
from tests.training.cuda import emulator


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


def test_no_compiler(emulate, monkeypatch):
    def fail(*_):
        raise RuntimeError("libnvrtc is missing")

    emulate()
    monkeypatch.setattr(emulator, "compiled", fail)
    with pytest.raises(RuntimeError, match=r"could not compile.*libnvrtc is missing.*; install"):
        w2v.SkipGram(unread(), backend="cuda")


def test_weights_too_large_for_the_card(emulate, monkeypatch):
    emulate()
    earlier = w2v.SkipGram(two_topics(), backend="cuda")
    monkeypatch.setattr(emulator.Device, "mem_info", (2 * 10**8, 8 * 10**9))
    with pytest.raises(MemoryError, match=r"needs 1.2 GB on the GPU, which has 200.0 MB free"):
        w2v.SkipGram([range(1_000_000)], min_count=1, backend="cuda")
    with pytest.raises(MemoryError, match="on the GPU"):  # others have taken the room since
        earlier.train()
