import pytest

from tests.corpora import many_topics
from tests.training.cluster.rig import keep_in_process


@pytest.fixture
def without_ray(monkeypatch):
    keep_in_process(monkeypatch)


@pytest.fixture
def text(tmp_path):
    """Of `many_topics`, sorted, so that the shards' subjects differ."""
    sentences = sorted(many_topics(300, 3000).tolist(), key=lambda items: items[0] % 10)
    path = tmp_path / "items.txt"
    path.write_text("".join(" ".join(f"sku{n}" for n in items) + "\n" for items in sentences))
    return path
