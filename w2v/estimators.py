"""Transformers for scikit-learn that train when they are fitted."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

from w2v._support.arrays import Floats
from w2v._support.messages import require
from w2v._support.options import TRUE_OR_FALSE, one_of, option, signature_from
from w2v.analysis.sentences import ENCODER_SETTINGS, SentenceEncoder, check_encoding
from w2v.models.word2vec import CBOW, SkipGram
from w2v.text.bag_of_words import Sentence
from w2v.text.documents import documents_in
from w2v.training.settings import Settings

require("sklearn", "sklearn", "estimators")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402

__all__ = ["TextVectorizer"]

_MODELS = {"skip-gram": SkipGram, "cbow": CBOW}


@dataclass(frozen=True, kw_only=True)
class _Parameters(Settings):
    reproducible: bool = option(
        True, TRUE_OR_FALSE, "Give the same result from the same seed, as a search needs."
    )
    model: str = "skip-gram"
    weighting: str = "sif"
    components: int | Literal["whiten"] | None = "whiten"
    smoothing: float = 1e-2


class TextVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Trains word vectors on the texts that it is fitted on, and gives a row for each text.

    `model` is "skip-gram" or "cbow". `weighting`, `components` and `smoothing` are those of a
    `SentenceEncoder`. After `fit` it has `vectors_`, `encoder_` and `summary_`.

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
        parameters = self.get_params(deep=False)
        kind = _MODELS[one_of(*_MODELS).check("model", self.model)]
        # Some settings depend on whether others are given, so those at their defaults are not.
        usual = Settings.defaults()
        settings = {k: v for k, v in Settings.among(parameters).items() if v != usual[k]}
        asked = Settings.from_keywords(settings)
        encoding = {name: parameters[name] for name in ENCODER_SETTINGS}
        check_encoding(asked.embedding_dimension, **encoding)

        texts, column = documents = documents_in(X, asked)
        settings.pop("column", None)
        model = kind(documents.present(), **settings).train(progress=False)
        if callable(asked.tokenizer):  # which a pickle of the vectors would not keep
            encoding["tokenizer"] = asked.tokenizer
        encoder = SentenceEncoder(model.vectors, **encoding, column=column or asked.column_name)
        self.encoder_ = encoder.set_output(transform="default").fit(texts)
        self.vectors_, self.summary_ = model.vectors, model.summary
        self._n_features_out = asked.embedding_dimension
        return self

    def transform(self, X: Iterable[Sentence]) -> Floats:
        """(texts, d). A missing text, or one with no known word, is all zeros."""
        check_is_fitted(self)
        return self.encoder_.transform(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        tags.non_deterministic = not self.get_params(deep=False)["reproducible"]
        return tags
