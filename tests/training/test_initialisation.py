"""`update`, `freeze` and `initial_vectors`."""

import numpy as np
import pytest

import w2v
from tests.corpora import ANIMALS, COLOURS, separates_topics, two_topics
from tests.training.rig import bits
from w2v.models.model import state_of

PLAIN = {"subsampling": None, "embedding_dimension": 12, "epochs": 3, "threads": 1}
# Two new words take the places of two known ones.
MORE = [[{"cat": "yak", "red": "jade"}.get(word, word) for word in s] for s in two_topics(900)]
VARIANTS = [
    (w2v.SkipGram, {}),
    (w2v.CBOW, {}),
    (w2v.SkipGram, {"loss": "hierarchical"}),
    (w2v.SkipGram, {"loss": "softmax"}),
    (w2v.SkipGram, {"subwords": (2, 4)}),
    (w2v.SkipGram, {"backend": "blas"}),
]


def assert_new_words_found_their_topics(vectors):
    for word, topic in ("yak", ANIMALS), ("jade", COLOURS):
        assert set(dict(vectors.most_similar(word, top=7))) < set(topic)


def test_update_adds_words_and_counts_and_moves_no_weight():
    model = w2v.SkipGram([["a", "b", "b"]] * 50, **PLAIN).train()
    before = dict(
        zip(model.idx2word, zip(model.w0.copy(), model.w1.T.copy(), strict=True), strict=True)
    )
    assert len(model.word_distribution) == 2
    model.update([["c"] * 200 + ["a", "rare"], ["a", "d", "d"] * 3])
    assert list(model.word2count.items()) == [("c", 200), ("b", 100), ("a", 54), ("d", 6)]
    assert len(model.word_distribution) == 4
    for word, rows in before.items():
        np.testing.assert_array_equal(
            [model.w0[model.word2idx[word]], model.w1.T[model.word2idx[word]]], rows
        )

    assert [epoch.words_read for epoch in model.train().history] == [150] * 3 + [210] * 3
    np.testing.assert_array_equal(model.w0[1], before["b"][0])  # it is not in the new text
    np.testing.assert_array_equal(model.w1.T[1], before["b"][1])


@pytest.mark.parametrize(("kind", "settings"), VARIANTS)
@pytest.mark.parametrize("freeze", [False, True])
def test_a_loaded_model_learns_new_words(kind, settings, freeze, tmp_path):
    kind(two_topics(), **PLAIN, **settings).train().save(tmp_path / "model")
    model = w2v.load(tmp_path / "model")
    before = model.vectors
    copy = before.matrix.copy()
    model.update(MORE, freeze=freeze).train().save(tmp_path / "model")

    assert_new_words_found_their_topics(model.vectors)
    np.testing.assert_array_equal(before.matrix, copy)
    assert np.array_equal(model.vectors.subset(before.keys).matrix, copy) == freeze
    again = w2v.load(tmp_path / "model").update(two_topics(50), freeze=True).train()
    np.testing.assert_array_equal(again.vectors.subset(model.idx2word).matrix, model.vectors.matrix)


def test_freezing_holds_a_model_of_format_version_1(request):
    model = w2v.load(request.path.parents[1] / "data" / "version-1.w2v")
    before = model.vectors
    model.update(["the quick fox"] * 9, freeze=True).train()
    np.testing.assert_allclose(model.vectors.subset(before.keys).matrix, before.matrix, atol=1e-7)


def test_text_that_is_not_trained_yet_is_kept():
    model = w2v.SkipGram(two_topics(300), **PLAIN).update(w2v.Corpus(MORE[:300])).update(MORE[300:])
    assert model.train().history[0].words_read == model.total_words == 12_000
    assert_new_words_found_their_topics(model.vectors)


def test_a_freeze_that_is_waiting_holds_through_a_further_update():
    model = w2v.SkipGram(two_topics(), **PLAIN).train()
    before = model.vectors
    model.update(MORE[:300], freeze=True).update(MORE[300:600]).update(
        MORE[600:], freeze=True
    ).train()
    np.testing.assert_array_equal(model.vectors.subset(before.keys).matrix, before.matrix)
    assert_new_words_found_their_topics(model.vectors)


def test_a_corpus_that_was_read_otherwise_is_not_added_in_silence():
    model = w2v.SkipGram(["a b"] * 50, **PLAIN).train()
    corpus = w2v.Corpus(["A b"] * 5 + ["rare"], tokenizer="whitespace")
    with pytest.raises(ValueError, match="`min_count=1` conflicts"):
        model.update(corpus, min_count=1)
    with pytest.raises(ValueError, match=r"`tokenizer='clean'`.*two spellings"):
        model.update(w2v.Corpus(["A b"] * 5, tokenizer="clean"))
    assert state_of(model.update(corpus)).run.corpus.stats.tokens_read == 11


def test_an_update_may_change_its_reading_and_its_schedule():
    model = w2v.SkipGram(["a b"] * 50, **PLAIN).train()
    model.update(["A,New York"], delimiter=",", min_count=1, epochs=1, stepsize=0.01).train()
    assert model.idx2word == ("a", "b", "A", "New York")
    assert (len(model.history), model.settings.stepsize) == (4, 0.01)


def test_max_vocabulary_drops_no_known_word():
    model = w2v.SkipGram(["a b"] * 50, **PLAIN, max_vocabulary=3).train()
    with pytest.warns(UserWarning, match="1 new words are left out"):
        assert model.update(["c c d"] * 99).idx2word == ("c", "a", "b")


@pytest.mark.parametrize(
    ("sentences", "settings", "message"),
    [
        ([[1, 2]] * 9, {}, "must all be strings or integers"),
        (["unknown"], {}, "no word reaches"),
        ([], {}, "holds no words"),
        (MORE, {"embedding_dimension": 5}, "`embedding_dimension` cannot change"),
        (MORE, {"epoch": 5}, "did you mean `epochs`"),
        (MORE, {"freeze": "yes"}, "True or False"),
    ],
)
def test_a_refused_update_leaves_the_model_as_it_was(model, sentences, settings, message):
    before = model.vectors
    with pytest.raises((TypeError, ValueError), match=message):
        model.update(sentences, **settings)
    assert model.vectors is before


def test_random_vectors_are_never_frozen():
    with pytest.raises(ValueError, match="needs `initial_vectors`"):
        w2v.SkipGram(MORE, freeze=True)
    with pytest.raises(ValueError, match="not trained yet"):
        w2v.SkipGram(MORE).update(MORE, freeze=True)


def test_a_negative_exponent_after_an_update_draws_only_words_of_the_new_text():
    model = w2v.SkipGram(two_topics(), **PLAIN, negative_exponent=-0.5).train()
    assert separates_topics(model.update(two_topics(100)[::2]).train().vectors)


@pytest.mark.parametrize("subwords", [None, (1, 3)])
def test_known_words_start_from_their_vectors_and_the_others_as_usual(subwords):
    start = w2v.Vectors(["z", "c", "b"], [[9, 9], [1, 2], [3, 4]])
    model = w2v.SkipGram(["a b c"] * 5, initial_vectors=start, subwords=subwords)
    usual = w2v.SkipGram(["a b c"] * 5, embedding_dimension=2)
    assert (model.words_matched, usual.words_matched) == (2, None)
    np.testing.assert_allclose(model.vectors.matrix, [usual.w0[0], [3, 4], [1, 2]], rtol=1e-5)


@pytest.mark.parametrize(("kind", "settings"), VARIANTS)
def test_new_words_join_frozen_initial_vectors(model, kind, settings):
    start = w2v.Vectors(model.idx2word, model.w0)
    trained = kind(MORE + two_topics(), **PLAIN, **settings, initial_vectors=start, freeze=True)
    known = trained.train().vectors.subset(start.keys)
    np.testing.assert_allclose(known.matrix, start.matrix, rtol=1e-6)
    assert separates_topics(known)
    assert_new_words_found_their_topics(trained.vectors)


def test_ngram_rows_are_taken_over_too():
    first = w2v.SkipGram(two_topics(), **PLAIN, subwords=(2, 3)).train().vectors
    second = w2v.SkipGram(MORE + two_topics(), subwords=(2, 3), initial_vectors=first).vectors
    np.testing.assert_array_equal(second["dogs"], first["dogs"])


def test_integer_keys_match_their_export():
    start = w2v.Vectors(["10", "20"], [[1], [2]])
    assert w2v.CBOW([[20, 10]] * 5, initial_vectors=start).w0.tolist() == [[2], [1]]


def test_initial_vectors_that_do_not_fit(model):
    with pytest.raises(ValueError, match="have 12 dimensions, not `embedding_dimension=5`"):
        w2v.SkipGram("no such file", initial_vectors=model.vectors, embedding_dimension=5)
    with pytest.raises(ValueError, match=r"Vectors\.load"):
        w2v.SkipGram(MORE, initial_vectors="glove.txt")
    with pytest.raises(ValueError, match="has 0 of the vocabulary's 2 words, and lacks 'Cat'"):
        w2v.SkipGram([["Cat", "Dog"]] * 5, initial_vectors=model.vectors)
    with pytest.warns(UserWarning, match="has 1 of the vocabulary's 3 words"):
        w2v.SkipGram([["cat", "Dog", "Hen"]] * 5, initial_vectors=model.vectors)


def test_an_update_keeps_the_number_of_words_matched(model):
    started = w2v.SkipGram(MORE, **PLAIN, initial_vectors=model.vectors).train()
    assert started.update(MORE).words_matched == 14


def test_ngram_rows_that_were_hashed_otherwise_are_not_taken_over():
    first = w2v.SkipGram(two_topics(), **PLAIN, subwords=(2, 3)).train().vectors
    with_rows, without = (
        w2v.SkipGram(two_topics(), subwords=(2, 4), initial_vectors=start)
        for start in (first, w2v.Vectors(first.keys, first.matrix))
    )
    assert bits(with_rows) == bits(without)


def test_frozen_initial_vectors_still_get_context_vectors(model):
    trained = w2v.SkipGram(MORE, **PLAIN, initial_vectors=model.vectors, freeze=True).train()
    assert trained.w1.any(axis=0).all()
