import math
import pickle

import hypothesis
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.corpora import TEXT, decode, many_topics, separates_topics, topic_accuracy, two_topics
from w2v.analysis import evaluate_similarity
from w2v.baselines import cooccurrence, count_vectors, pmi, ppmi
from w2v.text.corpus import already_encoded

# With a reach of 1, the pairs are a-b three times, a-c once and b-c once.
TINY = ["a b a c", "a b", "b c"]
LINES = st.lists(st.lists(st.integers(0, 40), max_size=30), max_size=12).map(
    lambda lines: [[0, 1], *lines]
)
FEW = hypothesis.settings(max_examples=40)


@pytest.fixture
def tiny():
    return cooccurrence(TINY, window_size=1, min_count=1)


def plain_counts(corpus, reach):
    ids = already_encoded(corpus).vocabulary.ids
    counts = np.zeros((len(ids), len(ids)), np.int64)
    for sentence in decode(corpus):
        for place, word in enumerate(sentence):
            for context in w2v.retrieve_context(place, reach, sentence):
                counts[ids[word], ids[context]] += 1
    return counts


def test_counts_worked_by_hand(tiny):
    assert tiny.words == ("a", "b", "c")
    assert tiny.matrix.toarray().tolist() == [[0, 3, 1], [3, 0, 1], [1, 1, 0]]
    assert (tiny["a", "b"], tiny["c", "c"]) == (3, 0)
    assert tiny.vectors()["c"].tolist() == [1, 1, 0]
    assert tiny.vectors(contexts=2).matrix.tolist() == [[0, 3], [3, 0], [1, 1]]
    with pytest.raises(KeyError, match="not in the vocabulary"):
        tiny["a", 1]


def test_the_window_is_five_words_of_the_vocabulary_on_one_line():
    table = cooccurrence(["a rare b c d e f g", "a b c d e f g"], min_count=2)
    assert [table["a", word] for word in "abcdefg"] == [0, 2, 2, 2, 2, 2, 0]
    assert table["g", "a"] == 0


@FEW
@given(LINES, st.integers(1, 40), st.integers(1, 5))
def test_c_counts_as_python_does(lines, reach, threads):
    corpus = w2v.Corpus(lines, min_count=1)
    matrix = cooccurrence(corpus, window_size=reach, threads=threads).matrix
    assert np.array_equal(matrix.toarray(), expected := plain_counts(corpus, reach))
    assert np.array_equal(matrix.indices, expected.nonzero()[1])


def test_a_count_past_the_precision_of_float32():
    size, reach = 20_001, 999
    ids = np.append(np.zeros(size, np.int64), 1)
    table = cooccurrence(w2v.Corpus.from_ids(ids, [0, size + 1], min_count=1), window_size=reach)
    assert table[0, 0] == 2 * reach * size - reach * (reach + 1) > 2**25


def test_pmi_worked_by_hand(tiny):
    """The rows add up to 4, 4 and 2."""
    plain = pmi(tiny, smoothing=1)
    assert plain["a", "b"] == pytest.approx(math.log(3 * 10 / (4 * 4)))
    assert plain["a", "c"] == pytest.approx(math.log(10 / (4 * 2)))
    assert plain["a", "a"] == 0

    total = 2 * 4**0.75 + 2**0.75
    assert ppmi(tiny)["a", "c"] == pytest.approx(math.log(total / (4 * 2**0.75)))
    assert ppmi(tiny)["c", "a"] == pytest.approx(math.log(total / (2 * 4**0.75)))

    assert pmi(tiny, smoothing=1, shift=1.5)["a", "c"] == pytest.approx(math.log(1.25 / 1.5))
    shifted, top = ppmi(tiny, smoothing=1, shift=1.5).matrix, math.log(1.25)
    assert shifted.toarray() == pytest.approx(np.array([[0, top, 0], [top, 0, 0], [0, 0, 0]]))
    assert shifted.nnz == 2
    assert tiny.matrix.toarray().tolist() == [[0, 3, 1], [3, 0, 1], [1, 1, 0]]


@FEW
@given(LINES, st.sampled_from([0, 0.5, 0.75, 1]), st.sampled_from([1, 2.5]))
def test_ppmi_follows_its_formula(lines, smoothing, shift):
    table = cooccurrence(lines, min_count=1, window_size=2)
    counts = table.matrix.toarray()
    contexts = [total**smoothing if total else 0 for total in counts.sum(axis=0)]
    expected = np.zeros(counts.shape)
    for row, column in zip(*counts.nonzero(), strict=True):
        ratio = counts[row, column] / counts[row].sum() / (contexts[column] / sum(contexts))
        expected[row, column] = max(0, math.log(ratio / shift))
    found = ppmi(table, smoothing=smoothing, shift=shift).matrix.toarray()
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("weight", [0, 0.5, 1])
def test_count_vectors_are_the_svd_of_ppmi(weight):
    corpus = w2v.Corpus(many_topics(200, 2000))
    left, values, _ = np.linalg.svd(ppmi(cooccurrence(corpus), smoothing=1).matrix.toarray())
    expected = left[:, :10] * values[:10] ** weight
    found = count_vectors(corpus, embedding_dimension=10, eigenvalue_weight=weight).matrix
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=1e-3)


@pytest.mark.parametrize("method", ["svd", "lsa", "ppmi", "counts"])
def test_every_method_gives_vectors_like_a_models(method, tmp_path):
    small = {"embedding_dimension": 2} if method in ("svd", "lsa") else {}
    count_vectors(iter(TEXT.split("\n")), method=method, **small).save(tmp_path / "v.w2v")
    vectors, corpus = w2v.Vectors.load(tmp_path / "v.w2v"), w2v.Corpus(two_topics())
    assert separates_topics(vectors)
    assert vectors.keys == already_encoded(corpus).vocabulary.words
    assert np.array_equal(vectors.counts, already_encoded(corpus).vocabulary.counts)
    assert vectors.tokenize("Red, Fox!") == ["red", "fox"]


def test_integer_items_and_the_same_result_twice():
    corpus = w2v.Corpus(many_topics(500, 3000))
    first, second = (count_vectors(corpus, embedding_dimension=10, threads=n) for n in (1, 3))
    assert topic_accuracy(first) == 1
    assert np.array_equal(first.matrix, second.matrix)


def test_words_that_fall_outside_every_dimension_get_zeros():
    lines = [*many_topics(300, 3000).tolist(), *[[1000, 1001]] * 5]
    with pytest.warns(UserWarning, match=r"of 302 words, such as \d+, get a vector of zeros"):
        vectors = count_vectors(lines, embedding_dimension=3)
    assert not vectors[1000].any()


def test_a_table_pickles(tiny):
    assert pickle.loads(pickle.dumps(tiny))["a", "b"] == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "glove"}, "`method` must be one of"),
        ({"method": "lsa", "window_size": 2}, "`window_size` plays no part in `method='lsa'`"),
        ({"method": "counts", "shift": 2}, "`shift` plays no part"),
        ({"method": "ppmi", "embedding_dimension": 9}, "`embedding_dimension` plays no part"),
        ({"contexts": 9}, "`contexts` plays no part"),
        ({"shift": 0}, "`shift` must be"),
        ({"smoothing": math.nan}, "`smoothing` must be"),
        ({"window_size": 1001}, "from 1 to 1,000"),
        ({"window": 2}, "did you mean `window_size`"),
    ],
)
def test_settings_are_refused_before_the_text_is_read(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        count_vectors("absent.txt", **settings)


def test_what_has_nothing_to_count(tiny):
    with pytest.raises(ValueError, match="no sentence has two words"):
        count_vectors(["a", "b"] * 5)
    with pytest.raises(ValueError, match=r"every word would get a vector of zeros.*`shift`"):
        count_vectors(two_topics(), shift=50)
    with pytest.raises(ValueError, match="conflicts with the Corpus"):
        count_vectors(w2v.Corpus(two_topics()), min_count=2)
    for wrong in ppmi(tiny), TINY:
        with pytest.raises(TypeError, match=r"the counts that cooccurrence\(\) gives"):
            ppmi(wrong)


def test_each_matrix_that_would_not_fit_is_refused_with_its_size(memory_of):
    corpus = w2v.Corpus([list(range(300))], min_count=1)
    table = cooccurrence(corpus, window_size=300)
    memory_of(1_000_000)
    with pytest.raises(MemoryError, match=r"89,700 cells .* 1.1 MB .* `max_vocabulary` or `window"):
        cooccurrence(corpus, window_size=300)
    with pytest.raises(MemoryError, match=r"89,700 pairs of words needs 2.2 MB"):
        ppmi(table)
    with pytest.raises(MemoryError, match=r"300 by 300 needs .* lower `contexts`"):
        table.vectors()
    with pytest.raises(MemoryError, match=r"SVD .* lower `embedding_dimension`"):
        table.svd()


def test_a_large_dense_table_is_made_only_if_its_width_is_given():
    corpus = w2v.Corpus([[n, -1] for n in range(40_000)], min_count=1)
    with pytest.raises(ValueError, match=r"40,001 by 40,001 would take 6.4 GB; lower `contexts`"):
        count_vectors(corpus, method="counts")
    assert count_vectors(corpus, method="counts", contexts=2)[7].tolist() == [1, 0]


def test_quality_on_a_million_words(real_data, million_words):
    vectors = count_vectors(million_words)
    assert evaluate_similarity(vectors, real_data / "similarity/men.txt").spearman > 0.57
