"""Files that word2vec.c, gensim, GloVe and fastText really wrote."""

from contextlib import nullcontext

import numpy as np
import pytest
from gensim.models import KeyedVectors

from w2v import Vectors

PLAIN = [  # name, shape, first key, last key, first value
    ("word2vec-c.bin", (34, 50), "</s>", "as", 0.008005371),
    ("word2vec-c.txt", (235, 10), "</s>", "military", 0.040027),
    ("euclidean_vectors.bin", (2747, 10), "the", "fly", 0.4214533),
    ("word2vec_pre_kv_c", (1750, 10), "the", "indonesian", -0.561106),
    ("high_precision.kv.bin", (2, 2), "kangaroo.n.01", "horse.n.01", -0.0007367134),
    ("high_precision.kv.txt", (2, 2), "kangaroo.n.01", "horse.n.01", -0.0007369244245224787),
    ("test_glove.txt", (76, 50), "the", "into", 0.418),
    ("lee_fasttext.vec", (1762, 10), "the", "hundred", -0.65992),
    ("crime-and-punishment.vec", (291, 5), "и", "напротив;", -0.11189),
    ("fake_embeddings.5d.txt", (15, 5), "If", "àèìòù", 0.798),
]
PACKED = [(f"{PLAIN[-1][0]}.{suffix}", *PLAIN[-1][1:]) for suffix in ("gz", "bz2", "xz", "zip")]
FAULTY = {
    ("utf8-incomplete.dims", (3, 3), "meren", "rivieren", -1): r"row 2 .*zee.*xc3n.*not utf-8",
    ("utf8-incomplete.bin", (3, 3), "meren", "rivieren", -0.7071068): r"row 2 .*zee.*xbfn",
    ("wiki.en.vec", (99, 300), ",", "university", -0.023167): "declares 2519370 rows.*row 99;",
    ("pretrained.vec", (1, 5), "dummy", "dummy", 0.069324): "declares 3 rows.*row 1;",
}


@pytest.mark.parametrize("facts", [*PLAIN, *PACKED, *FAULTY], ids=lambda facts: facts[0])
def test_known_contents(real_data, facts):
    name, shape, first, last, value = facts
    with pytest.warns(UserWarning, match=FAULTY[facts]) if facts in FAULTY else nullcontext():
        vectors = Vectors.load(real_data / "formats" / name)
    assert (vectors.matrix.shape, vectors.keys[0], vectors.keys[-1]) == (shape, first, last)
    assert vectors.matrix[0, 0] == pytest.approx(value, rel=1e-7)


@pytest.mark.parametrize("name", [name for name, *_ in PLAIN])
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # gensim's open file
def test_every_value_is_gensims(real_data, name):
    path = real_data / "formats" / name
    theirs = KeyedVectors.load_word2vec_format(
        path, binary=name.endswith(".bin"), no_header=name.startswith(("test_glove", "fake"))
    )
    ours = Vectors.load(path)
    assert list(ours) == theirs.index_to_key
    np.testing.assert_array_equal(ours.matrix, theirs.vectors)
