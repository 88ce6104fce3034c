"""`SentenceEncoder`, a scikit-learn transformer that does not need scikit-learn."""

import math
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, Integers, blocks
from w2v._support.options import Rule, number, one_of, whole_number
from w2v.analysis.bootstrap import Values
from w2v.analysis.linear import principal_axes
from w2v.analysis.sentences.lookup import Known, look_up, respelt_bags, warn_of_empty
from w2v.analysis.vocabulary import checked, frequencies
from w2v.text.bags import Sentence, bags_of, inverse_frequencies, listed
from w2v.text.pipeline import CustomTokenizer
from w2v.vectors.search import highest_products, unit_rows
from w2v.vectors.vectors import Vectors

WEIGHTINGS = "sif", "tfidf", "mean"

_PARAMETERS = "vectors", "weighting", "components", "smoothing", "tokenizer"
# docs/experiments.md has the reasons for these figures.
_LEAST_SHRINKAGE, _PRIOR_SENTENCES = 1 / 3, 200
_DIMENSIONS_PER_COMPONENT, _SENTENCES_PER_COMPONENT, _MOST_COMPONENTS = 10, 50, 15


class _Fit(NamedTuple):
    weights: Values  # (V + 1,) the last is for a word that is spelt from n-grams
    common: Floats  # (components, d)
    whitening: Floats | None = None  # (d, d)


class SentenceEncoder:
    """Turns sentences into weighted means of their words' vectors, and damps what they share.

    `weighting` is "sif" (Arora et al. 2017), a / (a + frequency) with a = `smoothing`; "tfidf"; or
    "mean". `fit` learns the document frequencies and the singular directions of the means.
    `components="whiten"` damps the strong directions, removes none, and gives rows of length 1.
    A number removes that many, and None chooses the number. Before `fit` the means are left as
    they are. `tokenizer` replaces that of the model.
    """

    _fit: _Fit | None = None
    _is_fitted = False

    def __init__(
        self,
        vectors: Vectors,
        weighting: str = "sif",
        components: int | Literal["whiten"] | None = "whiten",
        *,
        smoothing: float = 1e-2,
        tokenizer: str | CustomTokenizer | None = None,
    ) -> None:
        self.vectors, self.weighting, self.components = vectors, weighting, components
        self.smoothing, self.tokenizer = smoothing, tokenizer
        self._check()

    def fit(self, sentences: Iterable[Sentence], y: object = None) -> Self:
        """Each sentence is a string, or a list of tokens. `y` is ignored."""
        self._learn(self._read(listed(sentences)))
        return self

    def transform(self, sentences: Iterable[Sentence]) -> Floats:
        """(sentences, d). One with no known word is all zeros, and a warning counts those."""
        known = self._read(sentences := listed(sentences))
        warn_of_empty(known, sentences)
        return self._encode(known)

    def fit_transform(self, sentences: Iterable[Sentence], y: object = None) -> Floats:
        known = self._read(sentences := listed(sentences))
        encoded = self._learn(known)
        warn_of_empty(known, sentences)
        return encoded

    def similarity(self, first: Sentence, second: Sentence) -> float:
        """The cosine of two sentences; 0 if either has no known word."""
        a, b = unit_rows(self.transform([first, second]))
        return float(np.clip(a @ b, -1, 1))

    def search(
        self, query: Sentence, sentences: Iterable[Sentence], *, top: int = 10
    ) -> list[tuple[int, float]]:
        """The positions of the sentences nearest to `query`, with their cosines."""
        top = whole_number(1).check("top", top)
        if not (asked := self._read([query])).lengths.any():
            raise ValueError(f"the query {query!r:.80} has no known word; try other words")
        matrix = self.transform(sentences)
        if not len(places := np.flatnonzero(matrix.any(axis=1))):
            return []
        query_row, rows = unit_rows(self._encode(asked)), unit_rows(matrix[places])
        [found], [cosines] = highest_products(query_row, rows, top)
        return list(zip(places[found].tolist(), cosines.clip(-1, 1).tolist(), strict=True))

    @property
    def components_(self) -> Floats:
        """(components, d): the directions that are removed."""
        if not self._is_fitted:
            raise AttributeError("`components_` comes from fit(), which has not run")
        return self._fitted().common.copy()

    def _check(self) -> None:
        dimension = checked(self.vectors).matrix.shape[1]
        one_of(*WEIGHTINGS).check("weighting", self.weighting)
        count = whole_number(0, dimension - 1).or_none()
        allowed = f"'whiten', None or {count.allowed}"
        Rule(str, allowed, lambda n: count.accepts(n) or n == "whiten").check(
            "components", self.components
        )
        number("above 0", lambda a: 0 < a < math.inf).check("smoothing", self.smoothing)
        self.vectors._pipeline_with(self.tokenizer)

    def _read(self, sentences: list[Sentence]) -> Known:
        pipeline = self.vectors._pipeline_with(self.tokenizer)
        # Such a model's text may have been tidied beforehand, and nothing says how.
        if self.tokenizer is None and pipeline.tokenizer == "whitespace" and not pipeline.delimiter:
            return look_up(respelt_bags(sentences, pipeline, self.vectors), self.vectors)
        return look_up(bags_of(sentences, pipeline), self.vectors)

    def _learn(self, known: Known) -> Floats:
        """Returns the sentences encoded, since it needs their means anyway."""
        self._check()
        if not known.lengths.any():
            raise ValueError(
                f"none of the {len(known.lengths):,} sentences has a known word, so there is "
                "nothing to fit; do they suit these vectors?"
            )
        weights = self._weights(known)
        means = _means(known, weights)
        if self.components == "whiten":
            self._fit = _Fit(weights, _common(means, 0), _whitening(means))
        else:
            self._fit = _Fit(weights, _common(means, self.components))
        self._is_fitted = True
        return self._adjusted(means)

    def _fitted(self) -> _Fit:
        if self._fit is None:
            if self.weighting == "tfidf" or self.components not in ("whiten", None, 0):
                raise RuntimeError(
                    "`weighting='tfidf'` and `components` are learnt from sentences; call fit first"
                )
            nothing = np.empty((0, self.vectors.matrix.shape[1]), np.float32)
            self._fit = _Fit(self._weights(None), nothing)
        return self._fit

    def _weights(self, known: Known | None) -> Values:
        if self.weighting == "sif":
            shares: Values = np.append(frequencies(self.vectors), 0)
            return self.smoothing / (self.smoothing + shares)
        if self.weighting == "tfidf" and known:
            counts = _document_counts(known, len(self.vectors) + 1)
            return inverse_frequencies(counts, len(known.lengths))
        return np.ones(len(self.vectors) + 1)

    def _encode(self, known: Known) -> Floats:
        return self._adjusted(_means(known, self._fitted().weights))

    def _adjusted(self, means: Floats) -> Floats:
        """In place. Nothing is centred, so a zero vector stays one."""
        _, common, whitening = self._fitted()
        for block in blocks(len(means), 4096):
            if whitening is not None:
                means[block] = unit_rows(means[block] @ whitening)
            elif len(common):
                means[block] -= means[block] @ common.T @ common
        return means

    # What scikit-learn asks of an estimator.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _PARAMETERS}

    def set_params(self, **parameters: Any) -> Self:
        type(self)(**self.get_params() | parameters)  # checks them
        for name, value in parameters.items():
            setattr(self, name, value)
        return self

    def __setattr__(self, name: str, value: object) -> None:
        """What `fit` learnt does not outlive the settings that it was learnt with."""
        if name in _PARAMETERS:
            vars(self).update(_fit=None, _is_fitted=False)
        super().__setattr__(name, value)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array(
            [f"sentenceencoder{n}" for n in range(self.vectors.matrix.shape[1])], object
        )

    def __sklearn_clone__(self) -> Self:
        """Shares the vectors, which cannot change."""
        return type(self)(**self.get_params())

    def __sklearn_is_fitted__(self) -> bool:
        return self._is_fitted

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(two_d_array=False, string=True),
        )

    def __repr__(self) -> str:
        return f"SentenceEncoder({self.vectors!r}, {self.weighting!r}, {self.components!r})"


def _means(known: Known, weights: Values) -> Floats:
    weighted = known.table * weights[known.rows, None].astype(np.float32)
    sums = sum_rows(weighted, known.offsets, known.ids)
    sums /= known.lengths.clip(min=1).astype(np.float32)[:, None]
    return sums


def _whitening(means: Floats) -> Floats:
    """(d, d): the inverse square root of the sentences' second moments, shrunk to the identity.

    The fewer the sentences, the more it is shrunk. So a direction that they do not span is neither
    lost nor blown up. It is symmetric, and each column of a result keeps its meaning.
    """
    dimension, distinct = means.shape[1], means[_distinct(means)]
    units = unit_rows(distinct[distinct.any(axis=1)])
    variances, directions = principal_axes(units, np.zeros(dimension))
    share = (1 - _LEAST_SHRINKAGE) * len(units) / (len(units) + _PRIOR_SENTENCES)
    shrunk = share * dimension * variances + (1 - share)  # (d,) their mean is 1
    return np.asarray(directions / np.sqrt(shrunk) @ directions.T, np.float32)


def _common(means: Floats, components: int | None) -> Floats:
    """The top singular directions. Text that repeats itself spans few, and must keep most."""
    dimension = means.shape[1]
    if components == 0:
        return np.empty((0, dimension), np.float32)
    variances, directions = principal_axes(means, np.zeros(dimension))
    spanned = int(np.count_nonzero(variances))
    if components is None:
        distinct = len(_distinct(means))
        by_size = spanned // _DIMENSIONS_PER_COMPONENT, distinct // _SENTENCES_PER_COMPONENT
        components = min(*by_size, _MOST_COMPONENTS)
    elif components >= spanned:
        raise ValueError(
            f"these {len(means):,} sentences span only {spanned} directions, so removing "
            f"`components={components}` would leave nothing; lower it, or give more varied text"
        )
    return directions.T[:components].astype(np.float32)


def _distinct(means: Floats) -> Integers:
    """The first of each set of equal rows, which one product tells apart."""
    marks = np.einsum("ij,j", means, np.linspace(1, 2, means.shape[1], dtype="f4"))
    return np.unique(marks, return_index=True)[1]


def _document_counts(known: Known, size: int) -> Integers:
    """For each of `size` rows, the number of sentences that have it."""
    rows = known.rows[known.ids]
    sentences = np.repeat(np.arange(len(known.lengths)), known.lengths)
    return np.bincount(np.unique((sentences * size + rows)[rows >= 0]) % size, minlength=size)
