"""Corpora that do not fit in memory: spilling, pruning, and the encoded file."""

import errno
import gc
import io
import mmap
import os
import pickle
import shutil
import sys
import tempfile
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.corpora import TEXT, decode, two_topics
from tests.text.reference import counts_of
from w2v._support import resources
from w2v.text import counting
from w2v.text.corpus import already_encoded


@pytest.fixture
def little_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(resources, "MOST_IN_MEMORY", 1000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def is_mapped(array):
    while isinstance(array, np.ndarray):
        array = array.base
    return array is not None and isinstance(array.obj, mmap.mmap)


def test_a_spilt_corpus_is_the_same_and_leaves_no_file(request, tmp_path):
    settings = {"subsampling": None, "epochs": 1, "threads": 1}
    sentences = [[*sentence, f"rare{n}"] for n, sentence in enumerate(two_topics())]
    held = w2v.Corpus(sentences)
    request.getfixturevalue("little_memory")
    spilt = w2v.Corpus(sentences)
    small, large = map(already_encoded, (held, spilt))
    assert list(map(is_mapped, (small.ids, large.ids, large.offsets))) == [False, True, True]
    assert (
        decode(spilt) == decode(held) == decode(pickle.loads(pickle.dumps(spilt))) == two_topics()
    )
    np.testing.assert_array_equal(*(w2v.SkipGram(c, **settings).train().w0 for c in (held, spilt)))
    if sys.platform == "win32":  # where the files have names for as long as they are used
        del spilt, large
        gc.collect()
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("little_memory")
def test_text_that_the_disk_cannot_hold_is_refused_at_its_first_block(tmp_path, monkeypatch):
    (path := tmp_path / "text").write_text("a b c d\n" * 1_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10_000_000))
    with pytest.raises(OSError, match=r"needs about 16.0 MB in .* has 10.0 MB free.*TMPDIR"):
        w2v.Corpus(path)


@pytest.mark.usefixtures("little_memory")
def test_a_disk_that_fills_while_reading(monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(OSError, match=r"needs more than .*No space left.*TMPDIR"):
        w2v.Corpus(two_topics())


def pruned_plainly(sentences, most):
    """Each sentence is a block. A pruned word loses its occurrences so far."""
    places = {}
    for row, sentence in enumerate(sentences):
        for column, word in enumerate(sentence):
            places.setdefault(word, []).append((row, column))
        while len(places) > most:
            median = sorted(map(len, places.values()))[len(places) // 2]
            places = {word: found for word, found in places.items() if len(found) > median}
    kept = {place for found in places.values() for place in found}
    return [[w for c, w in enumerate(s) if (r, c) in kept] for r, s in enumerate(sentences)]


@given(st.lists(st.lists(st.integers(0, 25), max_size=9), max_size=30), st.sampled_from([2, 16]))
@pytest.mark.filterwarnings("ignore:the distinct words did not fit")
def test_pruning_leaves_each_other_token_in_its_place(numbers, threads):
    sentences = [[f"{n:0{n}}" for n in row] for row in numbers] + [["z"] * 300]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "BLOCK_SIZE", 8)
        patch.setattr(counting, "_BYTES_PER_WORD", 120_000)
        patch.setattr(counting, "IDS_AT_A_TIME", 7)
        corpus = w2v.Corpus(sentences, min_count=1, counting_memory=1, threads=threads)
    expected = [sentence for sentence in pruned_plainly(sentences, 8) if sentence]
    assert decode(corpus) == expected
    assert counts_of(corpus) == Counter(w for s in expected for w in s)
    assert already_encoded(corpus).stats.tokens_read == sum(map(len, sentences))


@pytest.mark.parametrize("most_in_memory", [1000, 1 << 27])
def test_helpers_of_the_merge_change_nothing(most_in_memory, monkeypatch):
    monkeypatch.setattr(resources, "MOST_IN_MEMORY", most_in_memory)
    monkeypatch.setattr(counting, "BLOCK_SIZE", 8000)
    monkeypatch.setattr(counting, "IDS_AT_A_TIME", 999)
    numbers = np.random.default_rng(0).zipf(1.2, (2000, 20)).tolist()
    sentences = [[f"{n:0{n % 20}}" for n in row] for row in numbers]
    counts = Counter(word for sentence in sentences for word in sentence)
    for threads in 1, 3, 16:
        corpus = w2v.Corpus(sentences, min_count=2, threads=threads)
        assert decode(corpus) == [[word for word in s if counts[word] > 1] for s in sentences]
        assert list(counts_of(corpus).items()) == [(w, n) for w, n in counts.most_common() if n > 1]


def test_pruning_is_reported_and_is_the_same_on_any_threads():
    numbers = np.random.default_rng(0).zipf(1.1, (4000, 100))
    lines = [" ".join(map(str, row)) for row in numbers.tolist()]
    corpora = []
    for threads in 1, 2, 5:
        with pytest.warns(
            UserWarning, match=r"`counting_memory=1` MB.*pruned.*occurrences are lost"
        ):
            corpora.append(
                w2v.Corpus(lines, tokenizer="whitespace", counting_memory=1, threads=threads)
            )
    assert len({already_encoded(corpus).checksum for corpus in corpora}) == 1
    assert counts_of(corpora[0])["1"] == (numbers == 1).sum()


@pytest.mark.parametrize("sentences", [two_topics(30), [[5, -7, 2**62]] * 5], ids=["str", "int"])
def test_an_encoded_corpus_comes_back_whole_and_mapped(sentences, tmp_path, monkeypatch):
    monkeypatch.setattr("w2v.formats.stream.MOST_READ", 0)
    corpus = w2v.Corpus(sentences, min_count=2)
    corpus.save(path := tmp_path / "encoded")
    for loaded in w2v.Corpus.load(path), w2v.Corpus(path), w2v.Corpus([path], min_count=2):
        assert decode(loaded) == sentences
        assert already_encoded(loaded).settings == already_encoded(corpus).settings
        assert is_mapped(already_encoded(loaded).ids)
    assert w2v.CBOW(str(path)).word2count == counts_of(corpus)
    with pytest.raises(ValueError, match="`min_count=3` conflicts"):
        w2v.CBOW(path, min_count=3)


def test_a_changed_byte_in_an_encoded_corpus_is_noticed(tmp_path):
    w2v.Corpus(two_topics(10), min_count=1).save(path := tmp_path / "encoded")
    whole = path.read_bytes()
    for at in range(8 + int.from_bytes(whole[:8], "little"), len(whole), 5):
        (damaged := tmp_path / f"damaged{at}").write_bytes(
            whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
        )
        with pytest.raises(ValueError, match="damaged"):
            w2v.Corpus.load(damaged)


def test_text_that_changed_after_it_was_encoded_is_noticed(tmp_path):
    (text := tmp_path / "text").write_text(TEXT)
    w2v.Corpus(text).save(tmp_path / "encoded")
    text.write_text(TEXT + "more\n")
    with pytest.warns(UserWarning, match="text changed since .*encoded was encoded"):
        w2v.Corpus.load(tmp_path / "encoded")
    text.unlink()
    assert len(w2v.Corpus.load(tmp_path / "encoded")) == 600


def test_each_kind_of_file_names_what_opens_it(model, tmp_path):
    w2v.Corpus(two_topics(30)).save(tmp_path / "encoded")
    model.save(tmp_path / "model")
    for load in w2v.load, w2v.Vectors.load, w2v.Phrases.load:
        with pytest.raises(ValueError, match=r"holds an encoded corpus; open it with Corpus\.load"):
            load(tmp_path / "encoded")
    with pytest.raises(ValueError, match="holds a model"):
        w2v.SkipGram(tmp_path / "model")
