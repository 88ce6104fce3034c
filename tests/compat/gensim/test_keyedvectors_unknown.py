"""Where no word is known, gensim often makes an answer up. Here that is an error."""

from pathlib import Path

import numpy as np
import pytest

import w2v.compat.gensim as ours
from tests.compat.alike import assert_alike
from tests.compat.gensim.rig import SMALL, TOPICS, again

# Within POT, whenever its source is compiled.
pytestmark = pytest.mark.filterwarnings("ignore:invalid escape sequence")


@pytest.fixture(scope="module", params=[ours.Word2Vec, ours.FastText])
def model(request):
    """No n-gram of "qqq" is trained."""
    hashing = {"bucket": 10_000} if request.param is ours.FastText else {}
    return request.param(TOPICS, hs=1, negative=0, epochs=1, **SMALL, **hashing)


@pytest.mark.parametrize(
    "query",
    [
        "wv.n_similarity(['cat'], ['qqq'])",
        "wv.n_similarity(['qqq', ''], ['cat'])",
        "wv.get_mean_vector(['qqq'])",
        "wv.get_mean_vector(['cat', 'qqq'], ignore_missing=False)",
        "wv.similarity('cat', 'qqq')",
        "wv.distance('qqq', 'cat')",
        "wv.distances('qqq')",
        "wv.distances('cat', ['qqq'])",
        "wv.most_similar('qqq')",
        "wv.most_similar_cosmul('qqq')",
        "wv.most_similar_to_given('qqq', ['cat', 'dog'])",
        "wv.relative_cosine_similarity('cat', 'qqq')",
        "score([['cat', 'dog'], ['qqq']])",
    ],
)
def test_a_query_with_no_known_word_is_an_error(model, query):
    with pytest.raises(KeyError, match=r"qqq.* in the vocabulary"):
        eval(f"model.{query}")


def test_unknown_words_beside_known_ones_are_left_out(model):
    table = model.wv
    assert_alike(table.n_similarity(["cat", "qqq"], ["dog"]), table.similarity("cat", "dog"))
    assert_alike(table.rank_by_centrality(["cat", "qqq"]), [(1.0, "cat")])
    assert_alike(model.score([["cat", "qqq", "dog"]]), model.score([["cat", "dog"]]))
    assert table.wmdistance(["cat"], ["qqq"]) == np.inf


def test_a_benchmark_or_a_file_with_no_known_word_is_an_error(model):
    Path("questions.txt").write_text(": all\ncat dog hen qqq\n")
    with pytest.raises(ValueError, match=r"no question of questions\.txt"):
        model.wv.evaluate_word_analogies("questions.txt")
    assert model.wv.evaluate_word_analogies("questions.txt", dummy4unknown=True)[0] == 0
    Path("other.vec").write_text("1 12\nqqq" + " 1" * 12 + "\n")
    with pytest.raises(ValueError, match=r"other\.vec has none of the 16 keys"):
        model.wv.intersect_word2vec_format("other.vec")


def test_training_that_would_leave_the_vectors_random_is_an_error():
    with pytest.raises(ValueError, match="no sentence has two words"):
        ours.Word2Vec([[" ".join(sentence)] for sentence in TOPICS], min_count=1)
    (model := ours.Word2Vec(**SMALL)).build_vocab(TOPICS)
    with pytest.raises(ValueError, match="no word of the corpus is in the vocabulary"):
        again(model, [[word.upper() for word in sentence] for sentence in TOPICS])
    assert again(model, [["qqq"]]) == (0, 2)  # one small batch of many


def test_score_stops_early_only_if_it_is_told_to():
    model = ours.Word2Vec(TOPICS, hs=1, negative=0, epochs=1, **SMALL)
    scores = model.score([*[[]] * 1_000_000, TOPICS[0]])
    assert (len(scores), scores[-1]) == (1_000_001, model.score(TOPICS, total_sentences=1).item())
