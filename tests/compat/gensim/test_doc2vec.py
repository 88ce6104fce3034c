"""The drop-in's `Doc2Vec`, beside gensim's."""

import inspect
import pickle
import subprocess
import sys
from datetime import date

import numpy as np
import pytest
from gensim.models import doc2vec as theirs

import w2v
from tests.corpora import topical
from w2v.compat.gensim import Doc2Vec, TaggedDocument, TaggedLineDocument, Word2Vec
from w2v.compat.gensim_pickles import load_gensim_pickle
from w2v.vectors.search import unit_rows

TEXTS, TOPICS = topical()
WORDS = [text.split() for text in TEXTS]
NUMBERED = [TaggedDocument(words, [n]) for n, words in enumerate(WORDS)]
MIXED = [TaggedDocument(words, [2 * n, f"topic {n % 4}"]) for n, words in enumerate(WORDS)]
QUICK = {"vector_size": 16, "epochs": 20, "workers": 1, "sample": 0}


class InJobs(Doc2Vec):
    def _do_train_job(self, job, alpha, inits):
        self.jobs = getattr(self, "jobs", 0) + 1
        return super()._do_train_job(job, alpha, inits)


def test_the_signatures_are_gensims():
    def parameters(method):
        return [(p.name, p.default) for p in inspect.signature(method).parameters.values()]

    names = {"__init__", *(name for name in vars(theirs.Doc2Vec) if name[0] != "_")} - {"load"}
    for name in names:
        if callable(method := getattr(theirs.Doc2Vec, name)):
            assert parameters(getattr(Doc2Vec, name)) == parameters(method), name


def test_the_tags_and_their_first_vectors_are_gensims():
    ours, real = Doc2Vec(**QUICK), theirs.Doc2Vec(**QUICK)
    for model in ours, real:
        model.build_vocab(MIXED)
    assert (ours.dv.index_to_key, ours.dv.key_to_index) == (
        real.dv.index_to_key,
        real.dv.key_to_index,
    )
    assert np.allclose(ours.dv.vectors, real.dv.vectors)
    for name in "doc_count", "word_count":
        assert ours.dv.get_vecattr("topic 1", name) == real.dv.get_vecattr("topic 1", name)
    assert ours.estimate_memory() == real.estimate_memory()


@pytest.mark.parametrize("kind", [Doc2Vec, InJobs])
@pytest.mark.parametrize(
    "settings", [{}, {"dm": 0}, {"dm": 0, "dbow_words": 1}, {"dm": 0, "hs": 1}], ids=str
)
def test_it_learns_and_infers_what_gensim_does(kind, settings):
    ours, real = (each(MIXED, **QUICK, **settings) for each in (kind, theirs.Doc2Vec))
    assert str(ours).partition("<")[2] == str(real).partition("<")[2]
    assert hasattr(ours, "jobs") == (kind is InJobs)
    used = [*range(0, 400, 2), -1]
    for model in ours, real:
        model.rows = np.vstack([model.dv.vectors[used], *map(model.infer_vector, WORDS[:40])])
    cosines = [(unit_rows(m.rows) @ unit_rows(m.rows).T).ravel() for m in (ours, real)]
    assert np.corrcoef(cosines)[0, 1] > 0.8
    assert np.linalg.norm(ours.rows) == pytest.approx(np.linalg.norm(real.rows), rel=0.15)
    assert np.array_equal(ours.dv.vectors[1:399:2], real.dv.vectors[1:399:2])  # tags of no document


@pytest.mark.parametrize("dm", [0, 1])
def test_inference_repeats_and_follows_the_weights(dm, caplog):
    model = Doc2Vec(NUMBERED, dm=dm, **QUICK)
    first = model.infer_vector(WORDS[0])
    model.infer_vector(WORDS[1])
    assert np.array_equal(first, pickle.loads(pickle.dumps(model)).infer_vector(["?", *WORDS[0]]))
    assert not np.array_equal(first, model.infer_vector(WORDS[0], epochs=3))
    for change in "wv", "in place", "replaced":
        model.wv.vectors *= 1.5 if change == "wv" else 1
        model.syn1neg *= 1.5 if change == "in place" else 1
        model.syn1neg = model.syn1neg / 2 if change == "replaced" else model.syn1neg
        fresh = pickle.loads(pickle.dumps(model))
        assert np.array_equal(model.infer_vector(WORDS[0]), fresh.infer_vector(WORDS[0]))
    assert not model.infer_vector(["nope"]).any()
    assert "its vector is zeros" in caplog.text


@pytest.mark.parametrize("kind", [Doc2Vec, InJobs])
def test_empty_documents_and_lines_keep_the_others_tags_in_place(kind, tmp_path):
    (tmp_path / "lines").write_text("\n".join(["", "nope", *TEXTS, "t3w0"]))
    assert next(iter(TaggedLineDocument(tmp_path / "lines"))) == ([], [0])
    model = kind(corpus_file=tmp_path / "lines", dm=0, window=0, **QUICK)
    untrained = Doc2Vec(**QUICK)
    untrained.build_vocab(corpus_file=tmp_path / "lines")
    assert (model.dv.vectors != untrained.dv.vectors).any(axis=1).tolist() == [0, 0] + [1] * 201
    nearest = [model.dv.most_similar(n, clip_start=2, clip_end=202)[0][0] for n in range(2, 202)]
    assert TOPICS[np.array(nearest) - 2].tolist() == TOPICS.tolist()


def test_an_update_adds_tags_and_keeps_the_old_ones():
    model = Doc2Vec(MIXED, dm=0, **QUICK)
    before, more = model.dv[[6, "topic 3"]], [TaggedDocument(WORDS[1], [400, "new"])]
    model.build_vocab(more, update=True)
    model.train(more, total_examples=1, epochs=20)
    assert model.dv.index_to_key[400:] == [400, *(f"topic {n}" for n in range(4)), "new"]
    assert np.array_equal(model.dv[[6, "topic 3"]], before)
    assert model.dv.most_similar_to_given("new", ["topic 0", "topic 1", "topic 2"]) == "topic 1"


@pytest.mark.parametrize("kind", [Doc2Vec, InJobs])
@pytest.mark.parametrize("dm", [0, 1])
def test_locked_rows_stay(kind, dm):
    model = kind(dm=dm, dbow_words=1, **QUICK)
    model.build_vocab(NUMBERED)
    model.wv.vectors_lockf, model.dv.vectors_lockf = np.zeros(1), np.float32([0, 1])
    words, tags = model.wv.vectors.copy(), model.dv.vectors.copy()
    model.train(NUMBERED, total_examples=200, epochs=2)
    assert np.array_equal(model.wv.vectors, words)
    assert (model.dv.vectors != tags).any(axis=1).tolist() == [False, True] * 100


@pytest.mark.parametrize("tags", [lambda n: [n], lambda n: f"d{n}", lambda n: [n, str(n % 3)]])
def test_any_tags_are_saved(tags, tmp_path):
    model = Doc2Vec([TaggedDocument(words, tags(n)) for n, words in enumerate(WORDS)], **QUICK)
    model.save(tmp_path / "m")
    copy = Doc2Vec.load(tmp_path / "m")
    assert len(copy.dv) in (200, 203)
    assert (copy.dv.index_to_key, copy.dv.key_to_index) == (
        model.dv.index_to_key,
        model.dv.key_to_index,
    )
    assert np.array_equal(copy.dv.vectors, model.dv.vectors)
    assert np.array_equal(copy.infer_vector(WORDS[0]), model.infer_vector(WORDS[0]))
    assert np.array_equal(copy[[0, "c0"]], [model.dv[0], model.wv["c0"]])


@pytest.mark.parametrize("settings", [{}, {"dm": 0, "hs": 1, "negative": 0}], ids=str)
def test_gensims_own_models_convert_and_infer_alike(settings, tmp_path):
    real = theirs.Doc2Vec(MIXED, **QUICK, **settings)
    real.save(str(tmp_path / "old"))
    load_gensim_pickle(tmp_path / "old").save(tmp_path / "new")
    model = Doc2Vec.load(tmp_path / "new")
    assert (str(model), model.dv.index_to_key) == (str(real), real.dv.index_to_key)
    assert np.array_equal(model.dv["topic 2"], real.dv["topic 2"])
    ours, wanted = (unit_rows(np.array([*map(m.infer_vector, WORDS[:20])])) for m in (model, real))
    assert np.mean(np.sum(ours * wanted, axis=1)) > 0.9


def test_concatenation_is_refused_by_name_but_its_vectors_convert(tmp_path):
    with pytest.raises(NotImplementedError, match="`dm_concat=1`"):
        Doc2Vec(dm_concat=1)
    (real := theirs.Doc2Vec(NUMBERED, dm_concat=1, vector_size=4, epochs=1)).save(
        str(tmp_path / "old")
    )
    load_gensim_pickle(tmp_path / "old").save(tmp_path / "new")
    model = Doc2Vec.load(tmp_path / "new")
    assert np.array_equal(model.dv.vectors, real.dv.vectors)
    with pytest.raises(NotImplementedError, match="`dm_concat=1`"):
        model.infer_vector(WORDS[0])


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (WORDS, r"must be TaggedDocument\(words, \[tag\]\)"),
        ([TaggedDocument(WORDS[0], 0)], r"must be TaggedDocument\(words, \[tag\]\)"),
        ("corpus.txt", "use TaggedLineDocument"),
        ([TaggedDocument(WORDS[0], [-1])], "the tag -1 is no row"),
        ([TaggedDocument(WORDS[0], [10**13])], "make them strings"),
    ],
)
def test_mistakes_are_named(documents, message):
    with pytest.raises((TypeError, ValueError, MemoryError), match=message):
        Doc2Vec(documents, min_count=1)


def test_no_file_is_half_written_and_no_model_loses_its_documents(tmp_path):
    with pytest.raises(ValueError, match="topic 0"):
        Doc2Vec(MIXED, epochs=1).save_word2vec_format(tmp_path / "v", doctag_vec=True)
    assert not (tmp_path / "v").exists()
    with pytest.raises(TypeError, match="not Doc2Vec"):
        Word2Vec.from_native(w2v.Doc2Vec(TEXTS, epochs=1).train())


@pytest.mark.parametrize(
    "tags", [[4.0, 4.5], [np.float32(0.5), "a"], [("a", 1), ("a", 2)], ["a", 1.5, "b"]], ids=str
)
def test_tags_of_every_plain_kind_are_saved(tags, tmp_path):
    documents = [TaggedDocument(words, [tags[n % len(tags)]]) for n, words in enumerate(WORDS)]
    model = Doc2Vec(documents, **QUICK)
    model.random.seed(0)
    model.save(tmp_path / "model")
    loaded = Doc2Vec.load(tmp_path / "model")
    assert loaded.dv.index_to_key == tags
    assert np.array_equal(loaded.dv.vectors, model.dv.vectors)
    with pytest.raises(ValueError, match="an object of the drop-in"):
        w2v.load(tmp_path / "model")


@pytest.mark.parametrize("tag", [date(2020, 1, 1), ("a", b"b")], ids=str)
def test_a_tag_that_no_file_could_hold_is_refused_before_training_or_converting(tag, tmp_path):
    documents = [TaggedDocument(words, [tag]) for words in WORDS]
    with pytest.raises(TypeError, match="could not be saved"):
        Doc2Vec(**QUICK).build_vocab(documents)
    theirs.Doc2Vec(documents, **QUICK).save(str(tmp_path / "old"))
    with pytest.raises(TypeError, match="could not be saved"):
        load_gensim_pickle(tmp_path / "old").save(tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_unpickling_gensims_own_model_under_the_drop_in_says_to_convert_it(tmp_path):
    theirs.Doc2Vec(NUMBERED, **QUICK).save(str(tmp_path / "old"))
    code = "import pickle; pickle.load(open('old', 'rb'))"
    command = [sys.executable, "-m", "w2v", "run", "-c", code]
    errors = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "w2v convert --from gensim" in errors
