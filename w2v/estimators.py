"""Transformers for scikit-learn that train when they are fitted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self

from w2v._support.arrays import Floats
from w2v._support.messages import require
from w2v._support.options import COUNT, TRUE_OR_FALSE, one_of, option, signature_from
from w2v.analysis.sentences import ENCODER_SETTINGS, SentenceEncoder, check_encoding
from w2v.models.doc2vec import Doc2Vec
from w2v.models.model import Model
from w2v.models.word2vec import CBOW, SkipGram
from w2v.text.bag_of_words import Sentence
from w2v.text.documents import documents_in
from w2v.training.settings import DocumentSettings, Settings

require("sklearn", "sklearn", "estimators")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402

__all__ = ["TextVectorizer"]

_MODELS = {"skip-gram": SkipGram, "cbow": CBOW}
_DOCUMENTS = "doc2vec"


@dataclass(frozen=True, kw_only=True)
class _Parameters(DocumentSettings):
    embedding_dimension: Any = option(None, COUNT, "The size of each vector, if not the model's.")
    min_count: Any = option(None, COUNT, "Keep words seen this often, if not as the model does.")
    reproducible: bool = option(
        True, TRUE_OR_FALSE, "Give the same result from the same seed, as a search needs."
    )
    model: str = "skip-gram"
    weighting: str = "sif"
    components: int | Literal["whiten"] | None = "whiten"
    smoothing: float = 1e-2


class TextVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Trains vectors on the texts that it is fitted on, and gives a row for each text.

    `model` is "skip-gram", "cbow" or "doc2vec". `weighting`, `components` and `smoothing` are for
    the first two, and are those of a `SentenceEncoder`. `method` and `train_words` are for the
    last. After `fit` it has `vectors_`, `summary_`, and `encoder_`, which is that or the `Doc2Vec`.

    >>> texts = open("corpus.txt").read().splitlines()
    >>> w2v.estimators.TextVectorizer(embedding_dimension=20).fit(texts).transform(["Ice"]).shape
    (1, 20)
    """

    @signature_from(_Parameters)
    def __init__(
        self,
        *,
        model: str = "skip-gram",
        weighting: str = "sif",
        components: int | Literal["whiten"] | None = "whiten",
        smoothing: float = 1e-2,
        **settings: Any,
    ) -> None:
        """As scikit-learn asks, values are checked only by `fit`."""
        self.model, self.weighting = model, weighting
        self.components, self.smoothing = components, smoothing
        _Parameters.check_names(settings)
        for name, value in (_Parameters.defaults() | settings).items():
            setattr(self, name, value)

    def fit(self, X: Iterable[Sentence], y: object = None) -> Self:
        """Train on texts or token lists, in a list, a series or a table. `y` is ignored."""
        self._fit(X)
        return self

    def _fit(self, X: Iterable[Sentence]) -> list[Sentence]:
        """Returns the texts that it read."""
        is_of_words = one_of(*_MODELS, _DOCUMENTS).check("model", self.model) in _MODELS
        # Some settings depend on whether others are given, so those at their defaults are not.
        parameters, usual = self.get_params(deep=False), _Parameters.defaults()
        settings = {k: v for k, v in _Parameters.among(parameters).items() if v != usual[k]}
        encoding = {name: parameters[name] for name in ENCODER_SETTINGS}
        if is_of_words:  # one search may cover both kinds, so the other's parameters are let be
            settings = Settings.among(settings)
        asked = (Settings if is_of_words else DocumentSettings).from_keywords(settings)
        if is_of_words:
            check_encoding(asked.embedding_dimension, **encoding)

        texts, column = documents = documents_in(X, asked)
        settings.pop("column", None)
        self._column = column or asked.column_name
        # A pickle of a model or its vectors would not keep a custom one.
        self._tokenizer = asked.tokenizer if callable(asked.tokenizer) else None
        self.encoder_: SentenceEncoder | Doc2Vec
        if is_of_words:
            model: Model = _MODELS[self.model](documents.present(), **settings).train(
                progress=False
            )
            encoder = SentenceEncoder(
                model.vectors, **encoding, tokenizer=self._tokenizer, column=self._column
            )
            self.encoder_ = encoder.set_output(transform="default").fit(texts)
        else:
            self.encoder_ = model = Doc2Vec(texts, **settings).train(progress=False)
        self.vectors_, self.summary_ = model.vectors, model.summary
        self._n_features_out = asked.embedding_dimension
        return texts

    def transform(self, X: Iterable[Sentence]) -> Floats:
        """(texts, d). A missing text, or one with no known word, is all zeros."""
        check_is_fitted(self)
        if isinstance(self.encoder_, SentenceEncoder):
            return self.encoder_.transform(X)
        own = {name: getattr(self, name) for name in ("encoding", "threads")}
        return self.encoder_.infer(X, column=self._column, tokenizer=self._tokenizer, **own)

    def fit_transform(self, X: Iterable[Sentence], y: object = None) -> Floats:
        """`fit` and then `transform`, also of texts that can be read only once."""
        if isinstance(X, Iterator):
            return self.transform(self._fit(X))
        return self.fit(X).transform(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        tags.non_deterministic = not self.get_params(deep=False)["reproducible"]
        return tags
