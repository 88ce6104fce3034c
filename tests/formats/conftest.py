import pytest

from w2v import Vectors


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Vectors from the bytes or text of a file, as a dict of lists."""
    path = tmp_path_factory.mktemp("formats") / "vectors"

    def load(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        vectors = Vectors.load(path, **options)
        return dict(zip(vectors, vectors.matrix.tolist(), strict=True))

    return load
