"""TextVectorizer and SentenceEncoder, as scikit-learn uses them."""

import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks as checks

import w2v
from tests.corpora import topical, two_topics
from w2v.analysis import SentenceEncoder
from w2v.estimators import TextVectorizer

TEXTS = [" ".join(words) for words in two_topics(200)]
TOPICS = np.arange(len(TEXTS)) % 2
SMALL = {"embedding_dimension": 6, "epochs": 3, "subsampling": None, "threads": 1}
VECTORS = w2v.Vectors([f"w{n}" for n in range(50)], np.random.default_rng(0).normal(size=(50, 6)))


def as_texts(X):
    """scikit-learn's checks bring numbers, so each becomes a word."""
    if isinstance(X, pd.Series | pl.Series) or isinstance(X[0] if isinstance(X, list) else 0, str):
        return X
    texts = [" ".join(f"w{int(9 * value) % 50}" for value in [*row, 0]) for row in np.asarray(X)]
    return pd.Series(texts, getattr(X, "index", None) if isinstance(X, pd.DataFrame) else None)


class VectorizerOfNumbers(TextVectorizer):
    def fit(self, X, y=None):
        return super().fit(as_texts(X), y)

    def transform(self, X):
        return super().transform(as_texts(X))


class EncoderOfNumbers(SentenceEncoder):
    def _listed(self, sentences, column):
        return super()._listed(as_texts(sentences), column)


WITHOUT_DATA = [
    checks.check_estimator_cloneable,
    checks.check_estimator_tags_renamed,
    checks.check_valid_tag_types,
    checks.check_estimator_repr,
    checks.check_no_attributes_set_in_init,
    checks.check_do_not_raise_errors_in_init_or_set_params,
    checks.check_mixin_order,
    checks.check_parameters_default_constructible,
    checks.check_get_params_invariance,
    checks.check_set_params,
]
WITH_DATA = [
    checks.check_fit_score_takes_y,
    checks.check_estimators_overwrite_params,
    checks.check_dont_overwrite_parameters,
    checks.check_estimators_fit_returns_self,
    checks.check_readonly_memmap_input,
    checks.check_estimators_pickle,
    checks.check_pipeline_consistency,
    checks.check_methods_sample_order_invariance,
    checks.check_methods_subset_invariance,
    checks.check_dict_unchanged,
    checks.check_fit_idempotent,
    checks.check_fit_check_is_fitted,
    checks.check_set_output_transform,
    checks.check_set_output_transform_pandas,
    checks.check_global_output_transform_pandas,
    checks.check_set_output_transform_polars,
    checks.check_global_set_output_transform_polars,
]


@pytest.mark.parametrize("check", WITHOUT_DATA)
@pytest.mark.parametrize("estimator", [TextVectorizer(), SentenceEncoder(VECTORS)], ids=type)
def test_conventions(estimator, check):
    check(type(estimator).__name__, estimator)


@pytest.mark.filterwarnings("ignore:.*(barely|apart|too little|neighbour)")
@pytest.mark.parametrize("check", WITH_DATA)
@pytest.mark.parametrize(
    "estimator",
    [VectorizerOfNumbers(**SMALL, min_count=1), EncoderOfNumbers(VECTORS)],
    ids=type,
)
def test_conventions_with_data(estimator, check):
    check(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    "check", [checks.check_get_feature_names_out_error, checks.check_transformers_unfitted]
)
def test_it_must_be_fitted_though_an_encoder_need_not(check):
    check("TextVectorizer", VectorizerOfNumbers())


@pytest.mark.filterwarnings("ignore:.*(does not inherit|Can't test estimator)")
@pytest.mark.parametrize("estimator", [TextVectorizer(), SentenceEncoder(VECTORS)], ids=type)
def test_the_tags_keep_check_estimator_from_bringing_numbers(estimator):
    checks.check_estimator(estimator)


def test_it_is_a_model_and_then_an_encoder():
    rows = TextVectorizer(model="cbow", weighting="mean", **SMALL).fit_transform(TEXTS)
    vectors = w2v.CBOW(TEXTS, reproducible=True, **SMALL).train().vectors
    assert_array_equal(rows, SentenceEncoder(vectors, "mean").fit_transform(TEXTS))


def test_a_grid_search_varies_the_dimension():
    pipeline = make_pipeline(TextVectorizer(**SMALL), LogisticRegression())
    grid = {"textvectorizer__embedding_dimension": np.array([4, 9])}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(pd.Series(TEXTS), TOPICS)
    assert search.best_score_ == 1
    assert search.best_estimator_[-1].n_features_in_ == 4


@pytest.fixture(params=["vectorizer", "encoder"])
def make(request, model):
    if request.param == "encoder":
        return lambda **settings: SentenceEncoder(model.vectors, **settings)
    return lambda **settings: TextVectorizer(**SMALL, **settings)


def test_a_frame_keeps_its_rows_and_its_index(make):
    frame = pd.DataFrame({"a": [None, *TEXTS], "b": "some other long text"}, range(5, 206))
    with pytest.warns(UserWarning, match="1 of 201 sentences have no known word"):
        rows = clone(make(column="a").set_output(transform="pandas")).fit_transform(frame)
    assert rows.index.equals(frame.index)
    assert rows.any(axis=1).tolist() == [False] + [True] * 200


@pytest.mark.filterwarnings("ignore:3 of 203")
@pytest.mark.parametrize("kind", [list, pd.Series, lambda x: np.array(x, object)[:, None]])
def test_a_missing_text_is_zeros(make, kind):
    rows = make().fit_transform(kind([None, np.nan, pd.NA, *TEXTS]))
    assert rows.any(axis=1).tolist() == [False] * 3 + [True] * 200


def test_texts_that_can_be_read_only_once(make):
    assert_array_equal(make().fit_transform(iter(TEXTS)), make().fit_transform(TEXTS))


def test_doc2vec_on_an_open_table():
    table = io.StringIO("n,text\n" + "".join(f"1,{text}\n" for text in topical(40)[0]))
    rows = TextVectorizer(model="doc2vec", column="text", epochs=20).fit_transform(table)
    assert rows.any(axis=1).tolist() == [True] * 40


def test_a_frame_must_have_the_column(make):
    with pytest.raises(ValueError, match="no column named 'a'; it has 'b'"):
        make(column="a").fit(TEXTS).transform(pd.DataFrame({"b": TEXTS}))


def test_transform_reads_the_column_that_fit_chose(make):
    with pytest.warns(UserWarning, match="the column 'a'"):
        fitted = make().fit(pl.DataFrame({"a": TEXTS, "b": ["x"] * 200}))
    restored = pickle.loads(pickle.dumps(fitted))
    rows = restored.transform(pl.DataFrame({"a": ["cat"], "b": TEXTS[1:2]}))
    assert_array_equal(rows, fitted.transform(["cat"]))


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_in_a_column_transformer(make, column):
    frame = pd.DataFrame({"text": TEXTS, "n": TOPICS})
    steps = make_column_transformer((make(), column), remainder="passthrough")
    rows = steps.set_output(transform="polars").fit_transform(frame)
    assert rows.columns == steps.get_feature_names_out().tolist()
    assert rows[:, -1].to_list() == TOPICS.tolist()


def test_the_encoders_own_work_is_not_framed(model):
    encoder = SentenceEncoder(model.vectors)
    expected = encoder.similarity("cat", "dog"), encoder.search("cat", TEXTS)
    with config_context(transform_output="pandas"):
        assert (encoder.similarity("cat", "dog"), encoder.search("cat", TEXTS)) == expected


def test_a_pickle_keeps_a_tokenizer_of_ones_own():
    fitted = TextVectorizer(tokenizer=str.split, **SMALL).fit(TEXTS)
    assert_array_equal(pickle.loads(pickle.dumps(fitted)).transform(TEXTS), fitted.transform(TEXTS))


@pytest.mark.parametrize("setting", [{"model": "glove"}, {"components": 100}, {"epochs": 0}])
def test_a_bad_value_is_refused_before_the_text_is_read(setting):
    with pytest.raises(ValueError, match=f"`{next(iter(setting))}` must be"):
        TextVectorizer(**setting).fit(1 / 0 for _ in "x")


def test_a_misspelt_setting_is_refused():
    with pytest.raises(TypeError, match="`epochs`"):
        TextVectorizer(epoch=3)


def test_doc2vec_has_its_own_defaults_and_transforms_by_inference():
    texts, _ = topical(40)
    fitted = TextVectorizer(model="doc2vec", epochs=20, tokenizer=str.split).fit([*texts, None])
    model = w2v.Doc2Vec([*texts, None], epochs=20, tokenizer=str.split, threads=1).train()
    copy = pickle.loads(pickle.dumps(fitted))
    assert np.array_equal(copy.transform(texts), model.document_vectors.matrix[:-1])
    other = clone(fitted).set_params(method="dm", embedding_dimension=100, epochs=99).fit(texts)
    assert (other.encoder_.settings.method, other.transform(texts).shape) == ("dm", (40, 100))
