"""Runs that must not pass for a success."""

import numpy as np
import pytest

import w2v
from tests.corpora import many_topics, two_topics
from w2v.models.model import state_of

PLAIN = {"subsampling": None, "embedding_dimension": 10, "epochs": 3}
SENTENCES = two_topics(200)


@pytest.mark.parametrize("stepsize", [50, 1_000_000])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_divergence_names_the_learning_rate(backend, loss, stepsize, tmp_path):
    model = w2v.SkipGram(SENTENCES, **PLAIN, loss=loss, backend=backend, stepsize=stepsize)
    for use in model.train, model.train, lambda: model.vectors, lambda: model.save(tmp_path / "m"):
        with pytest.raises(RuntimeError, match=r"diverged.*learning rate `stepsize="):
            use()


@pytest.mark.filterwarnings("ignore:1 of 17 words")
@pytest.mark.parametrize(("callback", "epochs_done"), [(None, 2), (lambda *_: None, 0)])
def test_huge_weights_under_a_sound_loss_are_found_before_anyone_sees_them(callback, epochs_done):
    model = w2v.SkipGram([*SENTENCES, ["lone"]], **PLAIN | {"epochs": 3, "min_count": 1})
    state_of(model).weights.inputs[-1] = 1e6  # which is in no window
    with pytest.raises(RuntimeError, match=r"diverged.*largest weight 1e\+06"):
        model.train(callback=callback, precision="float32")
    assert len(model.history) == epochs_done


def test_divergence_names_initial_vectors_only_if_there_are_some():
    with pytest.raises(RuntimeError, match=r"with a lower one$"):
        w2v.SkipGram(SENTENCES, **PLAIN, stepsize=50).train()
    vectors = w2v.SkipGram(SENTENCES, **PLAIN).train().vectors
    large = w2v.Vectors(vectors.keys, 1000 * vectors.matrix)
    with pytest.raises(RuntimeError, match=r"diverged.*scale `initial_vectors` down"):
        w2v.SkipGram(SENTENCES, **PLAIN, initial_vectors=large).train()


@pytest.mark.parametrize(
    ("lines", "reason"), [(["a a a"] * 5, "the one word 'a'"), (["a", "b"] * 5, "no sentence")]
)
def test_a_corpus_with_nothing_to_learn(lines, reason):
    with pytest.raises(ValueError, match=f"nothing to learn: .*{reason}"):
        w2v.SkipGram(lines).train()


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"subsampling": 1e-4}, "pass `subsampling=0`"),
        ({"subsampling": 0, "stepsize": 1e-9}, "raise .* `stepsize`"),
    ],
)
def test_a_run_that_learns_next_to_nothing_warns(settings, remedy):
    with pytest.warns(UserWarning, match=f"mostly random; {remedy}"):
        w2v.SkipGram(two_topics(50, length=8), **settings).train()


def test_words_with_no_neighbour_are_reported_and_are_not_synonyms():
    model = w2v.SkipGram(
        [*two_topics(4000), *[["apple"], ["violin"]] * 50], subsampling=None, epochs=1
    )
    with pytest.warns(UserWarning, match="2 of 18 words, such as 'apple', never share a line"):
        model.train()
    assert abs(model.similarity("apple", "violin")) < 0.4


def test_words_with_nothing_on_their_side_are_reported():
    with pytest.warns(UserWarning, match="such as 'start', never follow another word"):
        w2v.SkipGram(["start a b"] * 99, **PLAIN, context="left").train()


def test_a_basket_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="limited to 10,000 items, and one has 10,001"):
        w2v.SkipGram([np.arange(10_001) % 7], context="sentence")


def test_vectors_that_are_all_alike_get_a_warning():
    model = w2v.SkipGram(many_topics(4000, 18_000), subsampling=3e-5, epochs=5, stepsize=0.025)
    with pytest.warns(UserWarning, match="have not come apart.*`subsampling=0`"):
        model.train()


def test_a_lack_of_memory_shows_before_any_weights_are_made(memory_of):
    memory_of(10**9)
    with pytest.raises(
        MemoryError, match=r"needs 16.0 GB of memory.* 1.0 GB; lower `embedding_dim"
    ):
        w2v.SkipGram([range(10_000)], min_count=1, embedding_dimension=100_000)


def test_the_memory_for_an_update_counts_the_old_weights_too(memory_of):
    settings = {"min_count": 1, "embedding_dimension": 1000, "subwords": (2, 2)}
    model = w2v.SkipGram([words := list(map(str, range(1000)))], **settings)
    memory_of(20 * 10**6)
    assert w2v.SkipGram([words], **settings).vocab_size == 1000
    with pytest.raises(MemoryError, match="`embedding_dimension`, `buckets` or `max_vocabulary`"):
        model.update([words])


def test_an_update_too_short_to_move_anything_gets_no_warning():
    with pytest.warns(UserWarning, match="barely moved"):
        model = w2v.SkipGram(SENTENCES, **PLAIN, stepsize=1e-9).train()
    assert len(model.update(SENTENCES).train().history) == 6
