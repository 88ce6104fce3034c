"""`utils`, `matutils`, `test.utils` and `glove2word2vec`, against gensim's."""

import gzip
import inspect
import os
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from gensim import matutils as their_matutils
from gensim import utils as their_utils
from gensim.test import utils as their_fixtures
from hypothesis import given
from hypothesis import strategies as st

from tests.compat.alike import assert_alike, outcome
from w2v.compat.gensim import matutils, utils
from w2v.compat.gensim.models.fasttext import ft_ngram_hashes
from w2v.compat.gensim.scripts.glove2word2vec import get_glove_info, glove2word2vec
from w2v.compat.gensim.test import utils as fixtures

TEXTS = st.text() | st.text("aÉé\N{COMBINING ACUTE ACCENT}İßж_7²٣ '\n")
VALUES = st.lists(st.integers(-9, 9), max_size=12)


@pytest.mark.parametrize(
    "name",
    [
        "utils",
        "matutils",
        "downloader",
        "test.utils",
        "parsing.porter",
        "parsing.preprocessing",
        "scripts.glove2word2vec",
    ],
)
def test_the_signatures_are_gensims(name):
    def shapes(module):
        found = (inspect.signature(getattr(module, each)).parameters.values() for each in names)
        return [[(p.name, p.name == "filters" or p.default) for p in each] for each in found]

    ours = import_module(f"w2v.compat.gensim.{name}")
    own = {n for n, v in vars(ours).items() if getattr(v, "__module__", "") == ours.__name__}
    names = sorted(each for each in own if each[0] != "_" and each != "open")  # smart_open's
    assert names
    assert shapes(ours) == shapes(import_module(f"gensim.{name}"))


@given(TEXTS | TEXTS.map(str.encode) | st.binary(), st.booleans(), st.booleans())
def test_text_is_decoded_and_split_as_in_gensim(text, lower, deacc):
    def results(module):
        return [
            outcome(lambda: list(module.tokenize(text, lower, deacc))),
            list(module.tokenize(text, deacc=deacc, encoding="latin-1", to_lower=lower)),
            outcome(module.deaccent, text),
            outcome(module.to_unicode, text),
            outcome(module.any2utf8, text),
            module.to_utf8(text, "replace", "ascii"),
        ]

    assert results(utils) == results(their_utils)


@given(TEXTS, st.integers(1, 4), st.integers(0, 6))
def test_ngrams_are_hashed_as_in_gensim(word, shortest, longest):
    from gensim.models.fasttext import ft_ngram_hashes as theirs

    assert ft_ngram_hashes(word, shortest, longest, 997) == theirs(word, shortest, longest, 997)


@given(VALUES, st.integers(1, 20))
def test_corpora_are_repeated_and_cut_as_in_gensim(corpus, number):
    for name in "RepeatCorpus", "RepeatCorpusNTimes", "ClippedCorpus", "grouper":
        ours, theirs = (getattr(module, name)(corpus, number) for module in (utils, their_utils))
        assert outcome(len, ours) == outcome(len, theirs)
        assert list(ours) == list(theirs)


def test_trim_rules_and_numbers_of_jobs():
    for rule in None, *(lambda *_, r=r: r for r in (None, 0, 1, 2)):
        for case in ("a", 4, 5, rule), ("a", 5, 5, rule):
            assert utils.keep_vocab_item(*case) == their_utils.keep_vocab_item(*case)
    jobs = [outcome(utils.effective_n_jobs, n) for n in (None, 3, -9999, 0)]
    assert jobs == [1, 3, 1, ValueError]


@pytest.mark.parametrize("name", ["a.txt", "a.gz", "a.bz2", "a.xz"])
def test_open_writes_what_gensim_reads(name):
    with utils.open(name, "wb", encoding="cp1252") as file:
        file.write("é\n")
    with utils.open(Path(name), "ab") as file:
        file.write(b"b\n")
    for module in utils, their_utils:
        with module.open(name, "rb") as raw, module.open(name, encoding="cp1252") as text:
            assert (raw.read(), list(text)) == (b"\xe9%bb\n" % os.linesep.encode(), ["é\n", "b\n"])
    with utils.open(name, "rb", compression="disable") as file:
        assert file.read() == Path(name).read_bytes()


def test_open_takes_only_local_paths():
    with pytest.raises(ValueError, match="not a local path"):
        utils.open("s3://bucket/key")


@given(VALUES, st.sampled_from(["l1", "l2", "unique"]), st.sampled_from(["f4", "f8", "i8"]))
def test_unitvec_is_gensims(values, norm, dtype):
    vector = np.array(values, dtype)
    ours = matutils.unitvec(vector, norm, True)
    theirs = their_matutils.unitvec(vector.copy(), norm, True)  # which may scale it in place
    assert_alike(ours, theirs)
    assert vector.tolist() == values
    assert ours[0].dtype == ("f4" if dtype == "f4" else "f8")
    pairs = matutils.full2sparse(vector)
    assert_alike(matutils.unitvec(pairs, norm), their_matutils.unitvec(pairs, norm))
    row = scipy.sparse.csr_matrix(vector[None])
    assert_alike(matutils.unitvec(row, norm).toarray()[0], theirs[0])


def test_unitvec_refuses_a_plain_list_and_an_unknown_norm():
    assert outcome(matutils.unitvec, [3.0, 4.0]) is ValueError
    assert outcome(matutils.unitvec, np.ones(2), "l3") is ValueError


@given(VALUES, st.none() | st.integers(-2, 14), st.booleans())
def test_argsort_is_gensims(values, topn, reverse):
    scores = np.array(values, float)
    expected = list(their_matutils.argsort(scores, topn, reverse))
    assert matutils.argsort(scores, topn, reverse).tolist() == expected
    unsigned = (scores + 9).astype(np.uint8)
    assert scores[matutils.argsort(unsigned, topn, reverse)].tolist() == scores[expected].tolist()


@given(VALUES, VALUES)
def test_sparse_vectors_are_gensims(first, second):
    def results(module):
        a, b = module.any2sparse(np.array(first)), module.full2sparse(second)
        row = module.any2sparse(scipy.sparse.csr_matrix([[0, *first]]))
        return a, b, row, module.cossim(a, b), module.veclen(a), module.sparse2full(a, 12)

    assert_alike(results(matutils), results(their_matutils))


def test_zeros_are_aligned():
    zeros = matutils.zeros_aligned((3, 5), np.float32, "F", 256)
    assert (zeros.ctypes.data % 256, zeros.flags.f_contiguous) == (0, True)
    assert zeros.tolist() == [[0] * 5] * 3


def test_the_fixtures_are_gensims():
    assert fixtures.common_texts == their_fixtures.common_texts
    assert fixtures.lee_corpus_list == their_fixtures.lee_corpus_list
    assert fixtures.datapath("a.txt") == their_fixtures.datapath("a.txt")


def test_datapath_without_gensim(monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "path", [])
        assert fixtures.datapath(tmp_path / "mine") == str(tmp_path / "mine")
        with pytest.raises(FileNotFoundError, match="gensim is not installed; give the whole path"):
            fixtures.datapath("lee.cor")


def test_temporary_paths():
    with fixtures.temporary_file("a.txt") as path:
        Path(path).touch(exist_ok=False)
    assert (Path(path).name, Path(path).parent.exists()) == ("a.txt", False)
    folder, name = os.path.split(fixtures.get_tmpfile("b.txt"))
    assert name == "b.txt"
    os.rmdir(folder)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_glove2word2vec_writes_gensims_file():
    from gensim.scripts.glove2word2vec import glove2word2vec as theirs

    source = fixtures.datapath("test_glove.txt")
    with pytest.warns(DeprecationWarning, match="no_header=True"):
        sizes = glove2word2vec(source, "ours.gz"), theirs(source, "theirs.txt")
    assert sizes == (get_glove_info(source),) * 2
    assert gzip.decompress(Path("ours.gz").read_bytes()) == Path("theirs.txt").read_bytes()
