"""`Doc2Vec`: what it learns, that inference repeats, and its files."""

import csv
import lzma
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import w2v
from tests.corpora import topical
from w2v.compat.gensim import TaggedDocument
from w2v.models.model import state_of
from w2v.vectors.search import unit_rows

TEXTS, TOPICS = topical()
QUICK = {"embedding_dimension": 24, "epochs": 30, "threads": 1}
STORED = Path(__file__).parents[1] / "data" / "version-6-doc2vec.w2v"


@pytest.fixture(scope="module", params=["dbow", "dm"])
def model(request):
    return w2v.Doc2Vec(TEXTS, method=request.param, **QUICK).train()


def share_of_same_topic(rows):
    cosines = unit_rows(rows) @ unit_rows(rows).T - 2 * np.eye(len(rows))
    return np.mean(TOPICS[cosines.argmax(axis=1)] == TOPICS)


@pytest.mark.parametrize(
    "settings",
    [
        {"train_words": True},
        {"method": "dm"},
        {"loss": "hierarchical"},
        {"backend": "blas"},
        {"precision": "float32", "threads": 2},
        {"reproducible": True, "threads": 2},
    ],
    ids=str,
)
def test_documents_and_words_of_one_topic_come_together(settings):
    model = w2v.Doc2Vec(TEXTS, **QUICK | settings).train()
    assert share_of_same_topic(model.document_vectors.matrix) > 0.9
    assert {word[:2] for word, _ in model.vectors.most_similar("t0w0", top=5)} == {"t0"}


@pytest.mark.parametrize("words", [2, 3000])
def test_no_settings_suit_any_length(words):
    texts, topics = topical(400 if words == 2 else 12, words, own_share=1 if words == 2 else 0.2)
    vectors = w2v.Doc2Vec(texts).train().document_vectors
    assert np.mean([topics[vectors.most_similar(n)[0][0]] == topics[n] for n in vectors]) > 0.9


def test_a_document_s_vector_depends_on_nothing_but_its_words(model):
    texts = [*TEXTS, " ".join(TEXTS)]
    together = model.infer(texts)
    assert together.dtype == np.float32
    assert np.array_equal(together[:-1], model.document_vectors.matrix)
    assert np.array_equal(together[::-1], model.infer(texts[::-1], threads=3))
    for n in 0, 7, -1:
        assert np.array_equal(together[n], model.infer([texts[n]], threads=1)[0])
        assert np.array_equal(together[n], model.infer([["nope", *texts[n].split()]])[0])


def test_the_end_of_a_long_document_counts(model):
    first, second = (" ".join(np.array(TEXTS)[topic == TOPICS]) for topic in (0, 1))
    start = " ".join(f"c{n % 40}" for n in range(11_000))
    a, b, *alone = unit_rows(model.infer([f"{start} {first}", f"{start} {second}", first, second]))
    assert (a - b) @ (alone[0] - alone[1]) > 0.3


def test_documents_with_no_known_word_get_zeros_and_are_counted(model):
    with pytest.warns(UserWarning, match="3 of 4 documents have no known word.*the first is ''"):
        rows = model.infer(["", TEXTS[0], None, "nope"])
    assert rows.any(axis=1).tolist() == [False, True, False, False]
    assert model.infer([]).shape == (0, 24)
    other = w2v.Doc2Vec(["", "hapax", *TEXTS, ""], **QUICK).train()
    assert np.flatnonzero(~other.document_vectors.matrix.any(axis=1)).tolist() == [0, 1, 202]
    assert "203; zeros for 3" in str(other.summary)


def test_search_finds_the_document(model):
    assert model.search(TEXTS[5], top=1) == [(5, pytest.approx(1))]
    with pytest.raises(ValueError, match="has no known word"):
        model.search("nope")
    with pytest.raises(TypeError, match="put a text in a list"):
        model.infer(TEXTS[0])


def test_a_table_s_column_serves_for_later_tables_and_lists():
    frame = pd.DataFrame({"n": [f"d{n}" for n in range(200)], "a": TEXTS[::-1], "b": TEXTS})
    model = w2v.Doc2Vec(frame, "n", column="b", **QUICK).train()
    for texts in frame[:3], frame["b"][:3], TEXTS[:3]:
        assert np.array_equal(model.infer(texts), model.document_vectors[["d0", "d1", "d2"]])
    assert np.array_equal(model.infer(frame[:1], column="a")[0], model.document_vectors["d199"])


def test_a_saved_or_pickled_model_infers_the_same(model, tmp_path):
    model.save(tmp_path / "m.w2v")
    for copy in w2v.load(tmp_path / "m.w2v"), pickle.loads(pickle.dumps(model)):
        assert (type(copy), copy.settings) == (w2v.Doc2Vec, model.settings)
        assert copy.document_vectors.keys == model.document_vectors.keys
        assert np.array_equal(copy.document_vectors.matrix, model.document_vectors.matrix)
        assert np.array_equal(copy.infer(TEXTS[:9]), model.document_vectors.matrix[:9])


def test_a_stopped_run_has_inferred_vectors_and_ends_as_a_whole_one_does(tmp_path):
    texts, ids = ["", *TEXTS], [f"d{n}" for n in range(201)]
    whole = w2v.Doc2Vec(texts, ids, **QUICK).train()
    part = w2v.Doc2Vec(texts, ids, **QUICK)
    with pytest.raises(RuntimeError, match="call train"):
        part.infer(TEXTS)
    part.train(checkpoint=tmp_path / "run", callback=lambda _, epoch: epoch < 9)
    part.save(tmp_path / "m.w2v")
    for each in part, w2v.load(tmp_path / "m.w2v"), w2v.load(tmp_path / "run"):
        assert np.array_equal(each.document_vectors.matrix[1:], part.infer(TEXTS))
    for resumed in (
        w2v.load(tmp_path / "run").train(),
        pickle.loads(pickle.dumps(part)).train(),
        w2v.Doc2Vec(texts, ids, **QUICK).train(checkpoint=tmp_path / "run"),
        w2v.load(tmp_path / "run"),
    ):
        assert resumed.document_vectors.keys == tuple(ids)
        assert np.array_equal(resumed.document_vectors.matrix, whole.document_vectors.matrix)


def test_a_checkpoint_is_not_resumed_with_documents_in_other_places(tmp_path):
    stop = {"checkpoint": tmp_path / "run", "callback": lambda *_: False}
    w2v.Doc2Vec(["", *TEXTS], **QUICK).train(**stop)
    for moved in [*TEXTS, ""], ["", *TEXTS, ""]:
        with pytest.raises(ValueError, match="the corpus has changed"):
            w2v.Doc2Vec(moved, **QUICK).train(**stop)


def test_a_stored_checkpoint_opens(tmp_path):
    for path in STORED.parent.glob(f"{STORED.name}*"):
        shutil.copy(path, tmp_path)
    vectors = w2v.load(tmp_path / STORED.name).train().document_vectors
    assert vectors.keys == ("a", "b", "c", "d", "e")
    assert vectors.most_similar("a", top=1)[0][0] == "d"
    assert not vectors["c"].any()


def test_a_corpus_of_other_documents_gives_no_vectors():
    run = state_of(model := w2v.load(STORED)).run
    run.text = replace(run.corpus, tags=run.corpus.tags._replace(size=6))
    with pytest.raises(ValueError, match="its documents do not fit its corpus"):
        _ = model.document_vectors


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"subwords": (3, 6)}, "does not apply to documents"),
        ({"backend": "cuda"}, "does not train on documents"),
        ({"method": "concat"}, "'dbow'"),
        ({"stepsize": 500}, "training diverged"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises((TypeError, ValueError, RuntimeError), match=message):
        w2v.Doc2Vec(TEXTS, **QUICK | settings).train()


def test_reviews_with_no_settings(real_data):
    with lzma.open(
        real_data / "documents/imdb-10k.csv.xz", "rt", encoding="utf-8", newline=""
    ) as file:
        texts, labels = zip(*list(csv.reader(file))[1:], strict=True)
    rows = unit_rows(w2v.Doc2Vec(texts).train().document_vectors.matrix)
    rows = rows * 10**0.5  # which weakens the penalty tenfold
    classifier = LogisticRegression().fit(rows[:5000], labels[:5000])
    assert classifier.score(rows[5000:], labels[5000:]) > 0.868


@pytest.mark.filterwarnings("ignore:training barely")
def test_two_documents_are_alike_only_if_their_words_are():
    other = TEXTS[int(np.argmax(TOPICS[0] != TOPICS))]
    same, unlike = (
        w2v.Doc2Vec([TEXTS[0], text], min_count=1).train().document_vectors.similarity(0, 1)
        for text in (f"{TEXTS[0]} today", other)
    )
    assert same > 0.9 > unlike > 0


def test_a_new_file_does_not_take_the_encoding_of_the_one_that_was_trained_on(tmp_path):
    texts = [f"{text} café café" for text in TEXTS]
    for encoding in "cp1252", "utf-8":
        (tmp_path / encoding).write_text("\n".join(texts), encoding)
    model = w2v.Doc2Vec(tmp_path / "cp1252", encoding="cp1252", **QUICK).train()
    for rows in (
        model.infer(tmp_path / "utf-8"),
        model.infer(tmp_path / "cp1252", encoding="cp1252"),
    ):
        assert np.array_equal(rows, model.document_vectors.matrix)


def test_ids_among_the_texts_are_noticed():
    for texts in dict(enumerate(TEXTS)), [TaggedDocument(["a", "b"], [0])]:
        with pytest.raises(TypeError, match="their ids apart"):
            w2v.Doc2Vec(texts)
    pairs = [(f"d{n}", text) for n, text in enumerate(TEXTS[:20])]
    with pytest.warns(UserWarning, match="19 of 21 documents have no word"):
        w2v.Doc2Vec([*pairs, pairs[0]]).train()


def test_errors_advise_only_what_it_has(model):
    with pytest.raises(TypeError, match="no setting 'dm'") as unknown:
        w2v.Doc2Vec(TEXTS, dm=0)
    with pytest.raises(RuntimeError, match="nothing left") as finished:
        model.train()
    assert "subwords" not in str(unknown.value)
    assert "update" not in str(finished.value)


@pytest.mark.parametrize("method", ["dbow", "dm"])
def test_a_text_of_common_words_is_not_lost_to_subsampling(method):
    texts = [f"{text} {'the ' * 200}" for text in TEXTS]
    model = w2v.Doc2Vec(texts, method=method, subsampling=1e-4, **QUICK).train()
    rows = model.infer([TEXTS[0], "the", "the the"])
    assert rows.any(axis=1).all()
    assert np.array_equal(rows[1:], model.infer(["the", "the the"]))
