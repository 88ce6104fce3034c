"""Character n-grams: their hashes, their training, and the vectors of unseen words."""

import pickle

import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.corpora import many_topics, topic_accuracy
from tests.training.rig import stop_after_one
from w2v.analysis import evaluate_similarity
from w2v.models.model import state_of
from w2v.vectors.subwords import NgramIndex
from w2v.vectors.vectors import table_of

PLAIN = {"subsampling": None, "embedding_dimension": 16, "epochs": 3, "subwords": (3, 6)}
BEASTS = ["elephant", "giraffe", "crocodile", "antelope", "leopard", "kangaroo"]
TOWNS = ["münchen", "stockholm", "barcelona", "liverpool", "warszawa", "budapest"]
SENTENCES = [
    np.random.default_rng(n).choice([BEASTS, TOWNS][n % 2], 8).tolist() for n in range(600)
]


@pytest.fixture(scope="module")
def model():
    return w2v.SkipGram(SENTENCES, **PLAIN, threads=1).train()


def test_hashes_that_fasttext_gives():
    assert NgramIndex.of(["wh"], (3, 3), 2_000_000).used[0] == 167652
    assert NgramIndex.of(["café"], (3, 6), 2_000_000).used[-1] == 1609697


@given(st.text(max_size=12), st.integers(1, 4), st.integers(0, 3))
def test_ngrams_are_gensims(word, shortest, more):
    index = NgramIndex.of([word], (shortest, shortest + more), 1000)
    ours = index.used[index.spell([word]).rows].tolist()
    assert ours == ft_ngram_hashes(word, shortest, shortest + more, 1000)


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_misspelt_words_land_in_their_topic(backend, kind, loss):
    vectors = kind(SENTENCES, **PLAIN, loss=loss, backend=backend, threads=1).train().vectors
    for word, topic in ("elefants", BEASTS), ("girafe", BEASTS), ("münchner", TOWNS):
        assert word not in vectors
        assert set(dict(vectors.most_similar(word, top=6))) == set(topic)


@pytest.mark.parametrize("kind", [w2v.SkipGram, w2v.CBOW])
@pytest.mark.parametrize(("size", "threads"), [(50, 1), (50, 16), (2000, 2)])
def test_codes_that_share_most_of_their_ngrams_are_stable(kind, size, threads):
    sentences = np.char.add("product-code-", many_topics(size, 10_000).astype(str)).tolist()
    assert topic_accuracy(kind(sentences, **PLAIN, threads=threads).train().vectors) > 0.95


def test_a_vector_is_the_mean_of_its_rows(model):
    table, rows = table_of(model.vectors).ngrams
    by_bucket = dict(zip(table.used.tolist(), rows, strict=True))
    for word in "giraffe", "girafes":
        parts = [by_bucket[h] for h in ft_ngram_hashes(word, 3, 6, 2_000_000) if h in by_bucket]
        parts += [model.w0[model.word2idx[word]]] if word in model.vectors else []
        np.testing.assert_allclose(model.vectors[word], np.mean(parts, axis=0), atol=1e-6)


def test_unseen_words_work_in_every_query(model):
    vectors = model.vectors
    assert vectors.similarity("girafe", "leopards") > vectors.similarity("girafe", "budapests")
    assert vectors.analogy("budapest", "budapests", "girafe")[0][0] in BEASTS
    assert vectors.most_similar("girafe", method="mul")[0][0] in BEASTS
    assert vectors.keys[vectors.neighbours(["girafe"])[0][0, 0]] in BEASTS
    assert vectors.odd_one_out(["girafe", "leopard", "budapests"]) == "budapests"
    for unknown in "qqq", "", 7:
        with pytest.raises(KeyError):
            vectors.neighbours([unknown])


def test_unseen_words_are_kept_through_files_and_pickles(model, tmp_path):
    model.save(tmp_path / "model")
    model.vectors.subset(TOWNS).save(tmp_path / "vectors", dtype="float16")
    for vectors in (
        w2v.load(tmp_path / "model").vectors,
        w2v.Vectors.load(tmp_path / "model", limit=2),
        w2v.Vectors.load(tmp_path / "vectors"),
        pickle.loads(pickle.dumps(model)).vectors,
        pickle.loads(pickle.dumps(model.vectors)),
    ):
        np.testing.assert_array_equal(vectors["girafe"], model.vectors["girafe"])


def test_later_training_changes_no_snapshot(tmp_path):
    model = w2v.SkipGram(SENTENCES, **PLAIN).train(
        checkpoint=tmp_path / "run", callback=stop_after_one
    )
    for each in model, w2v.load(tmp_path / "run"):
        for go_on in each.train, lambda each=each: each.update(SENTENCES).train():
            snapshot = each.vectors
            before = snapshot["girafe"]
            assert not np.array_equal(go_on().vectors["girafe"], before)
            np.testing.assert_array_equal(snapshot["girafe"], before)


@pytest.mark.parametrize("freeze", [False, True])
def test_a_new_word_starts_from_its_ngrams(model, freeze):
    more = [["girafes", "leopard"]] * 5
    updated = pickle.loads(pickle.dumps(model)).update(more, freeze=freeze)
    restarted = w2v.SkipGram(more, **PLAIN, initial_vectors=model.vectors, freeze=freeze)
    for each in updated, restarted:
        assert state_of(each).snapshot().similarity("girafes", model.vectors["girafes"]) > 0.9


@pytest.mark.parametrize("freeze", [False, True])
def test_ngrams_start_from_vectors_that_have_none(freeze):
    start = w2v.Vectors(BEASTS + TOWNS, np.eye(12, 16))
    vectors = w2v.SkipGram(SENTENCES, **PLAIN, initial_vectors=start, freeze=freeze).train().vectors
    assert [vectors.most_similar(word)[0][0] for word in ("girafe", "budapests")] == [
        "giraffe",
        "budapest",
    ]


def test_evaluation_covers_unseen_words(model, tmp_path):
    rows = "girafe Leopard 9\nbudapests warszawa 8\ngirafe budapests 1\nqqq leopard 5\n"
    (tmp_path / "pairs").write_text(rows)
    score = evaluate_similarity(model.vectors, tmp_path / "pairs")
    assert (score.covered, score.total) == (3, 4)
    assert score.spearman >= 0.5


def test_words_too_short_for_any_ngram(tmp_path):
    model = w2v.SkipGram(["a b c"] * 50, subwords=(5, 6), subsampling=None).train()
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(w2v.load(tmp_path / "model").vectors.matrix, model.w0)


@pytest.mark.parametrize("subwords", [(0, 3), (4, 3), (3, 99), 3, (3,), (3.0, 6), "36", True])
def test_lengths_that_make_no_sense(subwords):
    with pytest.raises(ValueError, match=r"`subwords` must be .* such as \(3, 6\)"):
        w2v.SkipGram(SENTENCES, subwords=subwords)


def test_integers_have_no_spelling():
    with pytest.raises(ValueError, match="these keys are integers"):
        w2v.SkipGram([[1, 2]] * 5, subwords=(3, 6))
