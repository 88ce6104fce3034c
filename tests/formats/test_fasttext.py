"""fastText's .bin models."""

import gzip

import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes, load_facebook_vectors
from gensim.models.fasttext_inner import ft_hash_bytes
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.samples import INPUTS, WORDS, fasttext_model
from w2v import Vectors

UNSEEN = ["elephants", "a", "преступленіе", "žluťoučký"]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    def load(data, **keywords):
        (path := tmp_path_factory.mktemp("fasttext") / "model").write_bytes(data)
        return Vectors.load(path, **keywords)

    return load


@pytest.mark.parametrize("version", [0, 11, 12])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_layout(load, version, pack, tmp_path):
    vectors = load(pack(fasttext_model(version)))
    assert (list(vectors), vectors.counts.tolist()) == (WORDS, [9, 8, 7])
    assert np.array_equal(vectors["</s>"], INPUTS[1]) == (version == 12)
    vectors.save(tmp_path / "ours")
    for each in vectors, Vectors.load(tmp_path / "ours"):
        for word, own in ("café", [2]), ("cafés", []):
            rows = own + [3 + bucket for bucket in ft_ngram_hashes(word, 2, 4, 20)]
            np.testing.assert_allclose(each[word], INPUTS[rows].mean(axis=0), atol=1e-6)


def test_a_limit_keeps_the_ngrams(load):
    first = load(fasttext_model(), limit=1)
    assert first.keys == ("the",)
    np.testing.assert_array_equal(first["thé"], load(fasttext_model())["thé"])


def test_floret_in_fasttexts_mode(load):
    floret, plain = load(fasttext_model(floret_mode=1)), load(fasttext_model())
    np.testing.assert_array_equal(floret.matrix, plain.matrix)


def test_a_model_with_no_ngrams(load):
    vectors = load(fasttext_model(longest=0))
    np.testing.assert_array_equal(vectors.matrix, INPUTS[:3])
    with pytest.raises(KeyError):
        vectors["cafés"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (fasttext_model(kind=3), "a fastText classifier"),
        (fasttext_model(kind=3, quantised=1), r"quantised .*\.ftz"),
        (fasttext_model(floret_mode=2), "a floret model.*open the .vec"),
        (fasttext_model(version=13), "version 13"),
        (fasttext_model(pruned=0), "damaged"),
        (fasttext_model() + b"\0", "other bytes follow"),
    ],
)
def test_what_cannot_be_read_is_named(load, data, message):
    with pytest.raises(ValueError, match=message):
        load(data)


@pytest.mark.parametrize("version", [0, 12])
def test_a_file_cut_anywhere_is_refused(load, version):
    whole = fasttext_model(version)
    for length in range(32, len(whole), 5):
        with pytest.raises(ValueError, match="damaged or cut short"):
            load(whole[:length])


@given(st.integers(4, 160), st.binary(min_size=1, max_size=4))
@pytest.mark.filterwarnings("ignore:.*is not utf-8 text")
def test_a_spoilt_header_never_crashes(load, at, spoilt):
    whole = fasttext_model()
    try:
        vectors = load(whole[:at] + spoilt + whole[at + len(spoilt) :])
    except ValueError:
        return
    assert vectors.matrix.shape == (3, 4)


@pytest.mark.parametrize(
    "name", ["lee_fasttext", "lee_fasttext_new", "crime-and-punishment", "non_ascii_fasttext"]
)
def test_published_models_give_gensims_vectors(real_data, name):
    path = real_data / "formats" / f"{name}.bin"
    ours, theirs = Vectors.load(path), load_facebook_vectors(path)
    assert list(ours) == theirs.index_to_key
    unspelt = (
        {"</s>"} if name == "crime-and-punishment" else set()
    )  # gensim spells it in version 12
    for word in {*ours, *UNSEEN} - unspelt:
        np.testing.assert_allclose(ours[word], theirs[word], rtol=0, atol=1e-5)


@pytest.mark.parametrize("name", ["lee_fasttext", "crime-and-punishment"])
def test_published_models_give_the_vectors_that_fasttext_wrote(real_data, name):
    model, text = (Vectors.load(real_data / "formats" / f"{name}.{s}") for s in ("bin", "vec"))
    assert "</s>" in model
    np.testing.assert_allclose(model.matrix, text.matrix, rtol=1e-4, atol=1e-6)


def test_ngrams_are_those_of_the_bytes_in_the_file(real_data):
    """fastText knows no encodings. gensim hashes UTF-8, and so takes rows of other n-grams."""
    path = real_data / "formats" / "cp852_fasttext.bin"
    ours, theirs = Vectors.load(path, encoding="cp852"), load_facebook_vectors(path, "cp852")
    assert list(ours) == theirs.index_to_key
    for word in {*ours, "kterými", "nejsem"}:
        wrapped = b"<%s>" % word.encode("cp852")
        starts = [at for at, byte in enumerate(wrapped + b".") if byte >> 6 != 2]
        ngrams = [wrapped[a:b] for n in (2, 3, 4) for a, b in zip(starts, starts[n:], strict=False)]
        rows = [theirs.vectors_ngrams[ft_hash_bytes(ngram) % 1000] for ngram in ngrams]
        rows += [theirs.vectors_vocab[theirs.key_to_index[word]]] if word in ours else []
        expected = theirs[word] if word.isascii() else np.mean(rows, axis=0)
        np.testing.assert_allclose(ours[word], expected, rtol=0, atol=1e-5)
