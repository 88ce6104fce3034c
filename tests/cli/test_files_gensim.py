"""`w2v convert --from gensim`."""

import sys
from pathlib import Path

import gensim.models as theirs
import pytest
from gensim.test.utils import common_texts, datapath

import w2v
import w2v.compat.gensim as ours
from tests.compat.alike import assert_alike
from tests.corpora import separates_topics, two_topics

TOPICS = two_topics()


@pytest.mark.parametrize("options", [{"sg": 1}, {}, {"cbow_mean": 0, "alpha": 0.01}], ids=str)
@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
def test_a_model_comes_over_whole(run, kind, options):
    options = options | ({"bucket": 300} if kind == "FastText" else {})
    original = getattr(theirs, kind)(TOPICS, vector_size=8, sample=0, hs=1, workers=1, **options)
    original.save("pickled", sep_limit=0)
    result = run("convert --from gensim pickled out.w2v")
    assert (result.status, "runs any code" in result.err, str(original) in result.out) == (
        0,
        True,
        True,
    )

    model = getattr(ours, kind).load("out.w2v")
    both = model, original
    assert_alike(*(each.wv[["cat", "cats" if kind == "FastText" else "dog"]] for each in both))
    assert_alike(*(each.predict_output_word(["cat", "hen"]) for each in both))
    # gensim reads its logarithms from a table of 1,000 steps, which puts it about 2% low.
    assert_alike(*(each.score(TOPICS[:20]) for each in both), tolerance=0.03)
    model.train(TOPICS, total_examples=model.corpus_count, epochs=model.epochs)
    assert separates_topics(model.wv.to_native())


def test_a_model_that_came_over_is_replaced_only_by_another(run):
    original = theirs.Word2Vec(TOPICS, vector_size=8)
    original.save("whole")
    original.wv.save("bare")
    assert [run("convert --from gensim whole out.w2v").status for _ in range(2)] == [0, 0]
    for source in "--from gensim bare", "--from gensim whole --limit 3", "model.w2v":
        assert "out.w2v holds a saved Word2Vec" in run(f"convert {source} out.w2v").err
    assert "model.w2v holds a model" in run("convert --from gensim whole model.w2v").err


def test_to_another_format(run):
    original = theirs.Word2Vec(TOPICS, vector_size=8).wv
    original.save("pickled")
    assert run("convert pickled out.bin --from gensim --limit 3").status == 0
    assert_alike(w2v.Vectors.load("out.bin").matrix, original.vectors[:3], 0)


@pytest.mark.parametrize(
    "name", ["model-from-gensim-3.8.0.w2v", "word2vec_old_sep", "old_w2v_models/w2v_1.0.0.mdl"]
)
def test_models_of_old_versions(run, name):
    assert run(f"convert --from gensim {datapath(name)} out.w2v").status == 0
    model = ours.Word2Vec.load("out.w2v")
    assert_alike(model.wv.vectors, theirs.Word2Vec.load(datapath(name)).wv.vectors, 0)
    model.build_vocab(TOPICS, update=True)
    assert model.train(TOPICS, total_examples=600, epochs=1)[1] == 6000


@pytest.mark.parametrize("name", ["phrases-3.6.0.model", "phraser-3.6.0.model"])
def test_phrases(run, name):
    assert run(f"convert --from gensim {datapath(name)} out.w2v").status == 0
    mine, expected = ours.Phrases.load("out.w2v"), theirs.Phrases.load(datapath(name))
    assert_alike(mine.find_phrases(common_texts), expected.find_phrases(common_texts))
    assert "holds phrases" in run(f"convert --from gensim {datapath(name)} out.txt").err


def test_without_the_flag_no_code_runs(run):
    Path("trap").write_bytes(b"\x80\x02cos\nmkdir\nX\x03\x00\x00\x00ran\x85R.")
    result = run("convert trap out.w2v")
    assert (result.status, "w2v convert --from gensim" in result.err) == (1, True)
    assert not Path("ran").exists()


def test_what_gensim_cannot_read(run, monkeypatch):
    assert "gensim cannot open corpus.txt" in run("convert --from gensim corpus.txt out.w2v").err
    assert run("convert --from spacy corpus.txt out.w2v").status == 2
    monkeypatch.setitem(sys.modules, "gensim", None)
    assert 'pip install "gensim~=' in run("convert --from gensim corpus.txt out.w2v").err
    assert not Path("out.w2v").exists()
