"""word2vec's and fastText's formats, and the way to the native objects."""

import gzip
from pathlib import Path

import gensim.models as theirs
import numpy as np
import pytest
from gensim.test.utils import datapath

import w2v
import w2v.compat.gensim as ours
from tests.compat.alike import assert_alike, zipf_sentences
from tests.compat.gensim import rig
from tests.compat.gensim.rig import TOPICS, go_on
from tests.corpora import separates_topics
from w2v.compat.gensim import FastText, KeyedVectors, Word2Vec

SMALL = rig.SMALL | {"epochs": 2}


def test_an_append_is_whole_or_taken_back(tables, monkeypatch):
    def fail(*_):
        yield b"half a row"
        raise KeyboardInterrupt

    tables[0].save_word2vec_format("out.gz", total_vec=600)
    tables[0].save_word2vec_format("out.gz", write_header=False, prefix="+", append=True)
    monkeypatch.setattr("w2v.compat.gensim._files.encode_rows", fail)
    with pytest.raises(KeyboardInterrupt):
        tables[0].save_word2vec_format("out.gz", append=True)
    assert len(KeyedVectors.load_word2vec_format("out.gz")) == 600


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("options", [{}, {"prefix": "é/", "total_vec": 9}, {"write_header": False}])
def test_exports_are_gensims_byte_for_byte(tables, binary, options):
    for n, table in enumerate(tables):
        table.vectors[0, :4] = 1e-5, 0, 1e16, -123456
        for row, key in enumerate(table.index_to_key):
            table.set_vecattr(key, "count", row % 7)
        for _ in range(2):
            table.save_word2vec_format(f"{n}.out", f"{n}.vocab", binary, append=True, **options)
    for suffix in "out", "vocab":
        assert Path(f"0.{suffix}").read_bytes() == Path(f"1.{suffix}").read_bytes()


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    "options",
    [{}, {"limit": 7}, {"fvocab": "vocab"}, {"datatype": np.float16}, {"datatype": np.float64}],
)
def test_imports_are_gensims(binary, options):
    theirs.Word2Vec(zipf_sentences(), **SMALL).wv.save_word2vec_format("file.gz", "vocab", binary)
    mine, expected = (
        m.KeyedVectors.load_word2vec_format("file.gz", binary=binary, **options)
        for m in (ours, theirs)
    )
    assert (mine.index_to_key, mine.vectors.dtype) == (
        expected.index_to_key,
        expected.vectors.dtype,
    )
    assert_alike((mine.vectors, mine.expandos), (expected.vectors, expected.expandos), 0)


def test_a_key_that_could_not_be_read_back_is_refused_before_writing():
    table = KeyedVectors(2)
    table[["rome", "new york"]] = np.eye(2)
    with pytest.raises(ValueError, match="'new york'"):
        table.save_word2vec_format("out")
    assert not list(Path().iterdir())


def test_a_key_that_is_cut_inside_a_character():
    Path("cut.bin").write_bytes(b"2 2\nok " + bytes(8) + b"\ncaf\xc3 " + bytes(8) + b"\n")
    with pytest.raises(UnicodeDecodeError, match=r"row 2 of cut\.bin"):
        KeyedVectors.load_word2vec_format("cut.bin", binary=True)
    table = KeyedVectors.load_word2vec_format("cut.bin", binary=True, unicode_errors="ignore")
    assert table.index_to_key == ["ok", "caf"]
    Path("cut.bin").write_bytes(Path("cut.bin").read_bytes()[:-4])
    with pytest.raises(EOFError, match="row 2"):
        KeyedVectors.load_word2vec_format("cut.bin", binary=True)


def test_the_content_overrules_a_wrong_flag_with_a_warning():
    Path("glove.gz").write_bytes(gzip.compress(b"the 1 2\ncat 3 4\n"))
    with pytest.warns(UserWarning, match="`no_header=True`"):
        assert KeyedVectors.load_word2vec_format("glove.gz")["cat"].tolist() == [3, 4]


@pytest.mark.parametrize("loss", [{}, {"hs": 1, "negative": 0}], ids=str)
def test_fasttexts_format_both_ways(loss):
    model = FastText(TOPICS, sg=1, bucket=300, **SMALL, **loss)
    ours.save_facebook_model(model, "model.bin")
    back, read = (
        ours.load_facebook_model("model.bin"),
        theirs.fasttext.load_facebook_vectors("model.bin"),
    )
    assert_alike(read[["cat", "cats"]], model.wv[["cat", "cats"]])
    name = "syn1" if loss else "syn1neg"
    assert_alike((back.wv.vectors, getattr(back, name)), (model.wv.vectors, getattr(model, name)))
    assert (back.sg, back.hs, back.negative, back.epochs) == (1, model.hs, model.negative, 2)
    assert go_on(back).shape == (17, 12)


def test_a_model_from_fasttext_itself():
    path = datapath("lee_fasttext_new.bin")
    mine, expected = ours.load_facebook_model(path), theirs.fasttext.load_facebook_model(path)
    names = "sg", "window", "sample", "negative", "corpus_total_words", "syn1neg", "cum_table"
    assert_alike(*([getattr(model, name) for name in names] for model in (mine, expected)))
    assert_alike(*(model.predict_output_word(["the", "war"]) for model in (mine, expected)))


def test_to_the_native_model_and_back(trained):
    trained.build_vocab([["hen"] * 999], update=True)  # so that the words are out of order
    native = trained.to_native()
    assert native.idx2word[0] == "hen"
    assert type(native) is (w2v.SkipGram if trained.sg else w2v.CBOW)
    np.testing.assert_allclose(native.vectors.matrix, trained.wv[native.idx2word], atol=1e-6)
    native.save("native.w2v")
    back = type(trained).load("native.w2v")
    np.testing.assert_allclose(back.wv.vectors, native.vectors.matrix, atol=1e-6)
    if trained.negative:
        np.testing.assert_array_equal(back.syn1neg[0], trained.syn1neg[trained.wv.get_index("hen")])
    assert separates_topics(native.update(TOPICS).train().vectors)
    assert go_on(back).shape == (17, 12)


def test_to_native_vectors_and_back(trained):
    native = trained.wv.to_native()
    back = type(trained.wv).from_native(native)
    words = ["cat", "cats"] if isinstance(trained, FastText) else ["cat"]
    assert_alike([back[word] for word in words], [native[word] for word in words])
    assert_alike(back.most_similar("cat", topn=1), native.most_similar("cat", top=1))
    back.vectors[:] = trained.wv.vectors[:] = 0
    assert native.matrix.all()
    if isinstance(trained, FastText):
        trained.wv.vectors_ngrams[:] = 0
        assert native["cats"].all()


def test_what_cannot_cross_is_refused(model):
    for call in (
        Word2Vec(TOPICS, cbow_mean=0, alpha=0.01, **SMALL).to_native,
        lambda: Word2Vec.from_native(w2v.SkipGram(TOPICS, context="left")),
        lambda: Word2Vec.from_native(w2v.SkipGram(TOPICS, subwords=(3, 4))),
        lambda: ours.FastTextKeyedVectors.from_native(model.vectors),
    ):
        with pytest.raises(ValueError, match="; use"):
            call()


def test_made_up_counts_do_not_cross():
    Path("file").write_text("2 1\na 1\nb 2\n")
    assert KeyedVectors.load_word2vec_format("file").to_native().counts is None


def test_ngrams_are_not_written_in_another_encoding_than_they_were_hashed_in():
    with pytest.raises(ValueError, match="hashed as utf-8"):
        ours.save_facebook_model(FastText(TOPICS, bucket=300, **SMALL), "model.bin", "latin-1")
