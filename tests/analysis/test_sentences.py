import copy
import csv
import lzma
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import fractional_matrix_power
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import w2v
from tests.analysis.spaces import lumpy, units
from w2v import Vectors
from w2v.analysis import SentenceEncoder, compare, evaluate_sentences

VECTORS = lumpy(60, 20)
RANDOM = np.random.default_rng(0)
TOKENS = [[f"w{n}" for n in RANDOM.integers(60, size=RANDOM.integers(1, 9))] for _ in range(300)]
SENTENCES = [" ".join(tokens) for tokens in TOKENS]


def plain_means(weight):
    return np.array([np.mean([weight(w) * VECTORS[w] for w in t], axis=0) for t in TOKENS], float)


def sif(word, smoothing=1e-2):
    return smoothing / (smoothing + VECTORS.counts[int(word[1:])] / VECTORS.counts.sum())


def trained(lines, **settings):
    small = {"embedding_dimension": 6, "min_count": 1, "subsampling": None, "threads": 1}
    return w2v.SkipGram(lines * 300, **small | settings).train().vectors


@pytest.mark.parametrize("given", [SENTENCES, TOKENS, np.array(SENTENCES), SENTENCES[:5]])
def test_the_mean_and_sif_are_their_formulas(given):
    mean, weighted = SentenceEncoder(VECTORS, "mean"), SentenceEncoder(VECTORS, smoothing=1e-3)
    assert_allclose(mean.transform(iter(given)), plain_means(lambda _: 1)[: len(given)], atol=1e-5)
    expected = plain_means(lambda word: sif(word, 1e-3))[: len(given)]
    assert_allclose(weighted.transform(given), expected, atol=1e-5)


def test_tfidf_has_the_weights_of_scikit_learn():
    peer = TfidfVectorizer(vocabulary=VECTORS.keys).fit(SENTENCES[:20])
    encoder = SentenceEncoder(VECTORS, "tfidf", 0).fit(SENTENCES[:20])
    expected = plain_means(lambda word: peer.idf_[int(word[1:])])
    assert_allclose(encoder.transform(SENTENCES), expected, atol=1e-5)


def test_the_common_components_are_those_of_the_fitted_sentences_uncentred():
    means = plain_means(sif)
    top = TruncatedSVD(3, algorithm="arpack").fit(means[:100]).components_
    encoder = SentenceEncoder(VECTORS, components=3)
    assert_allclose(
        encoder.fit_transform(SENTENCES[:100]), (means - means @ top.T @ top)[:100], atol=1e-5
    )
    assert_allclose(encoder.transform(SENTENCES), means - means @ top.T @ top, atol=1e-5)
    assert_allclose(encoder.components_, top, atol=1e-4)


@pytest.mark.parametrize(
    ("sentences", "components"),
    [
        (SENTENCES[:2], 0),
        (SENTENCES[:60], 1),
        (SENTENCES, 2),
        (SENTENCES[:6] * 50, 0),
        ([f"w{a} w{b} w{c}" for a in range(9) for b in range(a) for c in range(b)], 0),
    ],
)
def test_little_text_has_little_removed(sentences, components):
    encoder = SentenceEncoder(VECTORS, components=None).fit(sentences)
    assert encoder.components_.shape == (components, 20)
    assert np.linalg.norm(encoder.transform(sentences), axis=1).min() > 1e-3


def test_the_default_whitens_by_shrunk_moments_and_removes_nothing():
    means = units(plain_means(sif))
    distinct = np.unique(means[:100], axis=0)
    share = 2 / 3 * len(distinct) / (len(distinct) + 200)
    moments = share * 20 * distinct.T @ distinct / len(distinct) + (1 - share) * np.eye(20)
    expected = units(means @ fractional_matrix_power(moments, -0.5))
    encoder = SentenceEncoder(VECTORS)
    assert_allclose(encoder.fit_transform(SENTENCES[:100]), expected[:100], atol=1e-5)
    assert_allclose(encoder.transform(SENTENCES), expected, atol=1e-5)
    assert encoder.components_.shape == (0, 20)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_a_classifier_finds_labels_that_lie_along_the_top_direction(scale):
    vectors = Vectors(VECTORS.keys, scale * VECTORS.matrix, VECTORS.counts)
    means = plain_means(lambda _: 1)
    along = units(means) @ TruncatedSVD(1, algorithm="arpack").fit(means).components_[0]
    labels = along > np.median(along)
    pipeline = make_pipeline(SentenceEncoder(vectors), LogisticRegression())
    assert pipeline.fit(SENTENCES[:200], labels[:200]).score(SENTENCES[200:], labels[200:]) > 0.8


def test_real_reviews_are_classified_as_well_as_by_the_plain_mean(real_data):
    with lzma.open(real_data / "documents" / "imdb-10k.csv.xz", "rt", encoding="utf-8") as file:
        reviews, labels = zip(*list(csv.reader(file))[1:3001], strict=True)
    vectors = w2v.SkipGram(reviews, epochs=5, reproducible=True).train().vectors
    default, plain = (
        make_pipeline(encoder, LogisticRegression(max_iter=1000))
        .fit(reviews[:1500], labels[:1500])
        .score(reviews[1500:], labels[1500:])
        for encoder in (SentenceEncoder(vectors), SentenceEncoder(vectors, "mean", 0))
    )
    assert default > max(plain - 0.01, 0.7)


@pytest.mark.parametrize(("count", "cosine"), [(1, 0.999), (2, 0.999), (10, 0.99), (50, 0.9)])
def test_a_fit_on_few_sentences_changes_any_text_little(count, cosine):
    found = SentenceEncoder(VECTORS).fit(SENTENCES[:count]).transform(SENTENCES)
    assert (found * units(plain_means(sif))).sum(axis=1).min() > cosine


def test_a_direction_that_the_fitted_text_lacks_is_neither_lost_nor_blown_up():
    vectors = Vectors(["a", "b", "c"], np.eye(3))
    text = [["a"] * m + ["b"] * n for m in range(1, 30) for n in range(1, 30)]
    [(a, _, c)] = SentenceEncoder(vectors, "mean").fit(text).transform(["a c"])
    assert 1 < c / a < 2


def test_repeated_and_empty_sentences_do_not_sway_the_fit():
    once, often = (
        SentenceEncoder(VECTORS).fit(text).transform(SENTENCES)
        for text in (SENTENCES[:50], SENTENCES[:50] + [SENTENCES[0], "", "xyz"] * 500)
    )
    assert_allclose(often, once, atol=1e-6)


@pytest.mark.parametrize(
    "copied", [lambda it: pickle.loads(pickle.dumps(it)), copy.deepcopy, copy.copy]
)
@pytest.mark.parametrize(
    "settings", [{}, {"weighting": "tfidf", "components": 2, "tokenizer": str.split}]
)
def test_a_copy_keeps_the_settings_and_what_was_fitted(copied, settings):
    encoder = SentenceEncoder(VECTORS, smoothing=0.5, **settings)
    assert not hasattr(copied(encoder), "components_")
    encoder.fit(SENTENCES[:99]).note = "mine"
    again = copied(encoder)
    assert again.get_params() | {"vectors": VECTORS} == encoder.get_params()
    assert again.note == "mine"
    np.testing.assert_array_equal(again.components_, encoder.components_)
    np.testing.assert_array_equal(again.transform(SENTENCES), encoder.transform(SENTENCES))
    again.smoothing = 1
    assert not hasattr(again, "components_")


def test_a_pickle_names_no_inner_module():
    assert b"w2v.analysis.sentences" not in pickle.dumps(SentenceEncoder(VECTORS).fit(SENTENCES))


def test_with_no_counts_frequencies_come_from_ranks():
    shares = 1 / (np.arange(60) + 3.7)
    expected = plain_means(lambda word: 1e-2 / (1e-2 + shares[int(word[1:])] / shares.sum()))
    encoder = SentenceEncoder(Vectors(VECTORS.keys, VECTORS.matrix))
    assert_allclose(encoder.transform(SENTENCES), expected, atol=1e-5)


@pytest.mark.parametrize("weighting", ["mean", "tfidf", "sif"])
@pytest.mark.parametrize(("others", "components"), [(20, 2), (300, 2), (20, "whiten")])
def test_a_sentence_with_no_known_word_is_zero_and_counted(weighting, others, components):
    encoder = SentenceEncoder(VECTORS, weighting, components)
    sentences = ["", *SENTENCES[:others], "? xyz"]
    with pytest.warns(UserWarning, match=f"2 of {others + 2} sentences have no known word"):
        matrix = encoder.fit_transform(sentences)
    assert matrix.any(axis=1).tolist() == [False, *[True] * others, False]
    with pytest.warns(UserWarning, match="1 of 2 sentences"):
        assert encoder.similarity("w1", "xyz") == 0
    assert encoder.transform([]).shape == (0, 20)


def test_text_is_tokenised_as_the_model_did(tmp_path):
    lines = ["New York is big", "a fox is red", "a hen"]
    phrases = w2v.Phrases(["new york"] * 9, threshold=0.01)
    trained(lines, phrases=phrases).save(tmp_path / "v.w2v")
    vectors = Vectors.load(tmp_path / "v.w2v")
    for copies in 1, 500:
        found = SentenceEncoder(vectors, "mean").transform(["NEW York, 1999: Fox!"] * copies)
        assert_allclose(found[-1], (vectors["new_york"] + vectors["fox"]) / 2, atol=1e-6)


def test_items_ids_and_custom_tokenizers(tmp_path):
    items = trained(["whole milk,tea"], delimiter=",")
    assert_allclose(
        SentenceEncoder(items, "mean").transform(["whole milk, x"]), [items["whole milk"]]
    )
    ids = SentenceEncoder(Vectors([7, 9], np.eye(2)), "mean")
    for given in [[7, 9, 0]], np.array([[7, 9, 0]]), ["7 9 0"]:
        assert ids.transform(given).tolist() == [[0.5, 0.5]]
    trained(["abc"], tokenizer=list).save(tmp_path / "v.w2v")
    letters = Vectors.load(tmp_path / "v.w2v")
    with pytest.raises(ValueError, match="pass it again as `tokenizer`"):
        SentenceEncoder(letters).transform(["ab"])
    assert_allclose(
        SentenceEncoder(letters, "mean", tokenizer=list).transform(["aa"]), [letters["a"]]
    )


def test_unseen_words_are_spelt():
    vectors = trained(["fox hen"], subwords=(2, 3))
    found = SentenceEncoder(vectors, "mean").transform(["foxes hen qqq"])
    assert_allclose(found[0], (vectors["foxes"] + vectors["hen"]) / 2, atol=1e-6)


def test_another_programs_keys_are_found_despite_capitals_and_punctuation():
    encoder = SentenceEncoder(Vectors(["Bill", "bill", "c++", "don't", "c"], np.eye(5)), "mean")
    found = encoder.transform(["(Bill)", "BILL.", "C++", "Don't! c101"])
    assert found.tolist() == np.eye(4, 5).tolist()


def test_a_token_is_split_only_if_no_form_of_it_is_a_key_and_never_in_a_list():
    encoder = SentenceEncoder(Vectors(["u.s.", "us", "well", "known"], np.eye(4)), "mean")
    assert encoder.transform(["U.S. we'll", "Well-known, (US) us"]).tolist() == [
        [1, 0, 0, 0],
        [0, 0.5, 0.25, 0.25],
    ]
    assert encoder.transform([["US", "well"]]).tolist() == [[0, 0, 1, 0]]


def test_raw_text_loses_nothing_to_a_model_of_tidied_text():
    vectors = trained(["a fox ran"], tokenizer="whitespace")
    for copies in 1, 500:
        found = SentenceEncoder(vectors, "mean").transform(["A fox ran."] * copies)
        assert_allclose(found[-1], vectors.matrix.mean(axis=0), atol=1e-6)
    exact = SentenceEncoder(vectors, "mean", tokenizer="whitespace")
    assert_allclose(exact.transform(["A fox ran."]), [vectors["fox"]])


def test_the_phrases_of_tidied_text_are_found_in_raw_text():
    phrases = w2v.Phrases(["new york"] * 9, threshold=0.01, tokenizer="whitespace")
    vectors = trained(["new york fox"], tokenizer="whitespace", phrases=phrases)
    found = SentenceEncoder(vectors, "mean").transform(["(New York)"])
    assert_allclose(found, [vectors["new_york"]])


@pytest.mark.parametrize("order", [1, -1])
def test_a_sentence_is_read_alike_whatever_comes_with_it(order):
    encoder = SentenceEncoder(Vectors(["a", "b"], np.eye(2)), "mean")
    assert encoder.transform(["A b", ["A", "b"]][::order]).tolist() == [[0.5, 0.5], [0, 1]][::order]


def test_search_ranks_by_cosine_and_skips_empty_sentences():
    encoder = SentenceEncoder(VECTORS).fit(SENTENCES)
    cosines = units(encoder.transform(SENTENCES)) @ units(encoder.transform(["w5 w9"]))[0]
    with pytest.warns(UserWarning, match="1 of 301"):
        places, scores = zip(*encoder.search("w5 w9", ["", *SENTENCES], top=999), strict=True)
    assert_allclose(scores, np.sort(cosines)[::-1], atol=1e-5)
    assert_allclose(cosines[np.array(places) - 1], scores, atol=1e-5)
    with pytest.raises(ValueError, match="the query 'xyz' has no known word"):
        encoder.search("xyz", SENTENCES)


def test_it_drops_into_scikit_learn():
    labels = plain_means(lambda _: 1)[:, 0] > np.median(plain_means(lambda _: 1)[:, 0])
    pipeline = make_pipeline(SentenceEncoder(VECTORS, components=0), LogisticRegression())
    grid = GridSearchCV(pipeline, {"sentenceencoder__weighting": ["sif", "mean"]}, cv=2)
    assert grid.fit(SENTENCES, labels).best_params_ == {"sentenceencoder__weighting": "mean"}
    assert pickle.loads(pickle.dumps(grid)).score(SENTENCES, labels) > 0.9

    alone = make_pipeline(encoder := SentenceEncoder(VECTORS, "tfidf")).fit(SENTENCES)
    assert alone.transform(SENTENCES).shape == (300, 20)
    assert len(alone.get_feature_names_out()) == 20
    assert clone(encoder).vectors is VECTORS
    for fresh in clone(encoder), encoder.set_params(components=1):
        with pytest.raises(RuntimeError, match="call fit first"):
            fresh.transform(SENTENCES)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("w1 w2", "must be a list"),
        (np.array([["w1 w2", "a"], ["w3", "b"]]), "one column"),
        (["w1", 2.5], "item 1 of `sentences`.*2.5"),
        ([b"w1"], "decode bytes"),
    ],
)
def test_what_is_not_a_list_of_sentences_is_refused(given, message):
    with pytest.raises(TypeError, match=message):
        SentenceEncoder(VECTORS).transform(given)


@pytest.mark.parametrize(
    "setting",
    [
        {"weighting": "idf"},
        {"components": 20},
        {"components": "all"},
        {"smoothing": 0},
        {"tokenizer": "x"},
    ],
)
def test_bad_settings_are_refused_at_their_first_use(setting):
    encoder = SentenceEncoder(VECTORS, **setting)
    for use in encoder.fit, encoder.transform:
        with pytest.raises(ValueError, match=f"`{next(iter(setting))}` must be"):
            use(SENTENCES)


def test_a_changed_setting_takes_effect():
    (encoder := SentenceEncoder(VECTORS)).transform(["w0"])
    encoder.weighting = "mean"
    assert_allclose(encoder.transform(["w0"]), [VECTORS["w0"]])


def test_more_components_than_sentences_are_refused():
    with pytest.raises(ValueError, match="3 sentences span only 2 directions"):
        SentenceEncoder(VECTORS, components=2).fit(["w1", "w2", "xyz"])


def test_evaluation_scores_every_pair_and_fits_only_an_unfitted_copy(tmp_path):
    sentences, gold = ["x y z", *SENTENCES[1:]], np.random.default_rng(1).random(150).round(2)
    rows = zip(sentences[::2], sentences[1::2], map(str, gold), strict=True)
    (path := tmp_path / "pairs.tsv").write_text("\n".join(map("\t".join, rows)))

    def expected(fitted_on):
        encoder = SentenceEncoder(VECTORS).fit(fitted_on)
        found = units(encoder.transform(sentences[2:]))
        return spearmanr([0, *(found[::2] * found[1::2]).sum(axis=1)], gold).statistic

    fresh, fitted = SentenceEncoder(VECTORS), SentenceEncoder(VECTORS).fit(SENTENCES[:9])
    first, second = evaluate_sentences(fresh, path), evaluate_sentences(fitted, path)
    assert (first.covered, first.total) == (149, 150)
    assert first.spearman == pytest.approx(expected(sentences))
    assert second.spearman == pytest.approx(expected(SENTENCES[:9]))
    assert compare(first, second).difference == pytest.approx(second.spearman - first.spearman)
    assert not hasattr(fresh, "components_")
