"""Sentences as weighted means of their words, in a transformer that needs no scikit-learn."""

import math
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any, Literal, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, Integers, Key, Values, blocks, ragged_take
from w2v._support.files import PathLike
from w2v._support.frames import frame_of, index_of
from w2v._support.keys import Keys
from w2v._support.messages import setting, warn
from w2v._support.options import COUNT, Rule, number, one_of, whole_number
from w2v._support.pickling import Picklable
from w2v.analysis.evaluation import SimilarityScore
from w2v.analysis.words import checked, frequencies
from w2v.formats.benchmarks import read_sentence_pairs
from w2v.text.bag_of_words import BagsOfWords, Sentence, bags_of, inverse_frequencies
from w2v.text.documents import Documents, Utf8Settings, documents_in
from w2v.text.phrase_table import PhraseTable
from w2v.text.settings import CustomTokenizer, Tokenization
from w2v.vectors.linear import principal_axes
from w2v.vectors.search import highest_products, unit_rows
from w2v.vectors.vectors import Vectors, table_of

ENCODER_SETTINGS = "weighting", "components", "smoothing"

_WEIGHTINGS = one_of("sif", "tfidf", "mean")
_PARAMETERS = "vectors", *ENCODER_SETTINGS, "tokenizer", "column"
_OUTPUTS = one_of("default", "pandas", "polars")
# docs/performance.md has the reasons for these figures.
_LEAST_SHRINKAGE, _PRIOR_SENTENCES = 1 / 3, 200
_DIMENSIONS_PER_COMPONENT, _SENTENCES_PER_COMPONENT, _MOST_COMPONENTS = 10, 50, 15

_BETWEEN_PUNCTUATION = re.compile(r"\w(?:.*\w)?", re.DOTALL)
_PART = re.compile(r"\w+")


class _KnownWords(NamedTuple):
    """Sentence s has the vectors table[ids[offsets[s] : offsets[s + 1]]]."""

    table: Floats  # a row for each distinct token that is known
    rows: Integers  # where each is in the Vectors; -1 if it was spelt from n-grams
    ids: Integers
    offsets: Integers

    @property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)


class _Fit(NamedTuple):
    weights: Values  # (V + 1,) the last is for a word that is spelt from n-grams
    common: Floats  # (components, d)
    whitening: Floats | None = None  # (d, d)


class SentenceEncoder(Picklable):
    """Turns sentences into weighted means of their words' vectors, and damps what they share.

    `weighting` is "sif" (Arora et al. 2017), a / (a + frequency) with a = `smoothing`; "tfidf"; or
    "mean". `fit` learns the document frequencies and the singular directions of the means.
    `components="whiten"` damps the strong directions, removes none, and gives rows of length 1.
    A number removes that many, and None chooses the number. Before `fit` the means are left as
    they are. `tokenizer` replaces that of the model, and `column` is a table's text.

    >>> encoder = SentenceEncoder(vectors)
    >>> len(encoder.fit_transform(["A man plays a guitar.", "Someone is making music."]))
    2
    """

    _public_name = "w2v.analysis:SentenceEncoder"
    _fit: _Fit | None = None
    _is_fitted: bool = False
    column = _column = None  # the second is the one that `fit` read, and so `transform` reads

    def __init__(
        self,
        vectors: Vectors,
        weighting: str = "sif",
        components: int | Literal["whiten"] | None = "whiten",
        *,
        smoothing: float = 1e-2,
        tokenizer: str | CustomTokenizer | None = None,
        column: str | int | None = None,
    ) -> None:
        """As scikit-learn asks, values are checked only when they are used."""
        self.vectors, self.weighting, self.components = vectors, weighting, components
        self.smoothing, self.tokenizer, self.column = smoothing, tokenizer, column

    def fit(self, sentences: Iterable[Sentence], y: object = None) -> Self:
        """Each is a string or a list of tokens, in a list, a series or a table. `y` is ignored."""
        texts, column = self._listed(sentences, self.column)
        self._learn(self._read(texts), column)
        return self

    def transform(self, sentences: Iterable[Sentence]) -> Floats:
        """(sentences, d). One with no known word is all zeros, and a warning counts those."""
        return self._as_output(self._rows(sentences), sentences)

    def fit_transform(self, sentences: Iterable[Sentence], y: object = None) -> Floats:
        """`fit` and then `transform`, with one reading of the sentences."""
        texts, column = self._listed(sentences, self.column)
        encoded = self._learn(known := self._read(texts), column)
        _warn_of_empty(known, texts)
        return self._as_output(encoded, sentences)

    def similarity(self, first: Sentence, second: Sentence) -> float:
        """The cosine of two sentences; 0 if either has no known word."""
        a, b = unit_rows(self._rows([first, second]))
        return float(np.clip(a @ b, -1, 1))

    def search(
        self, query: Sentence, sentences: Iterable[Sentence], *, top: int = 10
    ) -> list[tuple[int, float]]:
        """The positions of the sentences nearest to `query`, with their cosines."""
        top = COUNT.check("top", top)
        if not (asked := self._read([query])).lengths.any():
            raise ValueError(f"the query {query!r:.80} has no known word; try other words")
        matrix = self._rows(sentences)
        if not len(places := np.flatnonzero(matrix.any(axis=1))):
            return []
        query_row, rows = unit_rows(self._encode(asked)), unit_rows(matrix[places])
        [found], [cosines] = highest_products(query_row, rows, top)
        return list(zip(places[found].tolist(), cosines.clip(-1, 1).tolist(), strict=True))

    @property
    def components_(self) -> Floats:
        """(components, d): the directions that are removed; none when whitening."""
        if not self._is_fitted:
            raise AttributeError("`components_` comes from fit(), which has not run")
        return self._fitted().common.copy()

    def _listed(self, sentences: Iterable[Sentence], column: str | int | None) -> Documents:
        return documents_in(sentences, Utf8Settings(column=column))

    def _read(self, sentences: list[Sentence]) -> _KnownWords:
        check_encoding(
            checked(self.vectors).dimension, self.weighting, self.components, self.smoothing
        )
        return _look_up(sentences, self.vectors, self.tokenizer)

    def _rows(self, sentences: Iterable[Sentence]) -> Floats:
        texts, _ = self._listed(sentences, self._column or self.column)
        known = self._read(texts)
        _warn_of_empty(known, texts)
        return self._encode(known)

    def _learn(self, known: _KnownWords, column: str | None) -> Floats:
        """Returns the sentences encoded, since it needs their means anyway."""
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
        self._is_fitted, self._column = True, column
        return self._adjusted(means)

    def _fitted(self) -> _Fit:
        if self._fit is None:
            if self.weighting == "tfidf" or self.components not in ("whiten", None, 0):
                raise RuntimeError(
                    f"{setting('weighting', 'tfidf')} and {setting('components')} are learnt from "
                    "sentences; call fit first"
                )
            nothing = np.empty((0, self.vectors.matrix.shape[1]), np.float32)
            self._fit = _Fit(self._weights(None), nothing)
        return self._fit

    def _weights(self, known: _KnownWords | None) -> Values:
        if self.weighting == "sif":
            shares: Values = np.append(frequencies(table_of(self.vectors)), 0)
            return self.smoothing / (self.smoothing + shares)
        if self.weighting == "tfidf" and known:
            counts = _document_counts(known, len(self.vectors) + 1)
            return inverse_frequencies(counts, len(known.lengths))
        return np.ones(len(self.vectors) + 1)

    def _encode(self, known: _KnownWords) -> Floats:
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
        """The constructor's arguments, for scikit-learn."""
        return {name: getattr(self, name) for name in _PARAMETERS}

    def set_params(self, **parameters: Any) -> Self:
        """Change some of the constructor's arguments, and forget what was fitted."""
        if unknown := [name for name in parameters if name not in _PARAMETERS]:
            raise ValueError(f"there is no parameter {unknown[0]!r}; use {', '.join(_PARAMETERS)}")
        for name, value in parameters.items():
            setattr(self, name, value)
        return self

    def __setattr__(self, name: str, value: object) -> None:
        """What `fit` learnt does not outlive the settings that it was learnt with."""
        if name in _PARAMETERS:
            vars(self).update(_fit=None, _is_fitted=False, _column=None)
        super().__setattr__(name, value)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """A name for each column of `transform`, for scikit-learn."""
        dimension = table_of(self.vectors).dimension
        return np.array([f"sentenceencoder{n}" for n in range(dimension)], object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Have `transform` give a frame of "pandas" or "polars", or by "default" an array."""
        if transform is not None:
            self._sklearn_output_config = {"transform": _OUTPUTS.check("transform", transform)}
        return self

    def _output(self) -> str | None:
        return getattr(self, "_sklearn_output_config", {}).get("transform")

    def _as_output(self, rows: Floats, sentences: object) -> Floats:
        sklearn = sys.modules.get("sklearn")  # which has no settings until it is imported
        output = self._output() or (sklearn.get_config()["transform_output"] if sklearn else None)
        if output in (None, "default"):
            return rows
        names = list(self.get_feature_names_out())
        return cast(Floats, frame_of(str(output), rows, names, index_of(sentences)))

    def __sklearn_clone__(self) -> Self:
        """Shares the vectors, which cannot change."""
        return type(self)(**self.get_params()).set_output(transform=self._output())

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

    def _pickled(self) -> tuple[Any, ...]:
        """The parameters are attributes, and so are kept as they are."""
        return self._fit and tuple(self._fit), self._is_fitted

    def _unpickle(self, *state: Any) -> None:
        self._fit, self._is_fitted = state[0] and _Fit(*state[0]), state[1]


def check_encoding(
    dimension: int, weighting: object, components: object, smoothing: object
) -> None:
    _WEIGHTINGS.check("weighting", weighting)
    count = whole_number(0, dimension - 1).or_none()
    allowed = f"'whiten', None or {count.allowed}"
    rule = Rule(str, allowed, lambda n: count.accepts(n) or (isinstance(n, str) and n == "whiten"))
    rule.check("components", components)
    number("above 0", lambda a: 0 < a < math.inf).check("smoothing", smoothing)


def evaluate_sentences(encoder: SentenceEncoder, path: PathLike) -> SimilarityScore:
    """Spearman's correlation between cosines and the scores of a file of sentence pairs.

    If `encoder` is not fitted, a copy of it is fitted on the file's sentences, without the scores.
    Every pair is scored. One with a sentence of no known word has a cosine of 0, and is not
    counted in `covered`.

    >>> spearman = evaluate_sentences(SentenceEncoder(vectors), "sts-dev.csv").spearman
    """
    if not isinstance(encoder, SentenceEncoder):
        raise TypeError(f"expected a SentenceEncoder(vectors), not {type(encoder).__name__}")
    pairs = read_sentence_pairs(path)
    sentences: list[Sentence] = [sentence for pair in pairs for sentence in pair[:2]]
    known = _look_up(sentences, encoder.vectors, encoder.tokenizer)
    cosines = np.zeros(len(pairs))
    if covered := int(known.lengths.reshape(-1, 2).all(axis=1).sum()):
        if not encoder.__sklearn_is_fitted__():
            encoder = encoder.__sklearn_clone__().fit(sentences)
        with warnings.catch_warnings(action="ignore"):  # `covered` tells of the empty ones
            units = unit_rows(np.asarray(encoder.transform(sentences)))
        cosines[:] = np.einsum("ij,ij->i", units[::2], units[1::2])
    return SimilarityScore.of(pairs, cosines, covered)


def _look_up(
    sentences: list[Sentence], vectors: Vectors, tokenizer: str | CustomTokenizer | None
) -> _KnownWords:
    model = table_of(vectors)
    how = model.tokenizing(tokenizer)
    # Such a model's text may have been tidied beforehand, and nothing says how.
    is_unknown = tokenizer is None and how.tokenizer == "whitespace" and not how.delimiter
    bags = _respelt_bags(sentences, how, model.keys) if is_unknown else bags_of(sentences, how)
    rows = np.array([_find(word, model.keys) for word in bags.words], np.int64)
    is_known = rows >= 0
    table = np.zeros((len(rows), vectors.matrix.shape[1]), np.float32)
    table[is_known] = vectors.matrix[rows[is_known]]
    if ngrams := model.ngrams:
        unseen = np.flatnonzero(~is_known)
        spelt = ngrams.table.spell(bags.words[n] for n in unseen.tolist())
        table[unseen] = sum_rows(ngrams.rows, *spelt) / spelt.lengths.clip(min=1)[:, None]
        is_known[unseen] = spelt.lengths > 0

    ids, offsets = bags.keeping(is_known)
    return _KnownWords(table[is_known], rows[is_known], (np.cumsum(is_known) - 1)[ids], offsets)


def _respelt_bags(sentences: list[Sentence], tokenization: Tokenization, keys: Keys) -> BagsOfWords:
    """In a string, an unknown token loses its capitals or punctuation, and may become several."""
    in_phrases = _words_in(tokenization.phrases) if tokenization.phrases else ()

    @cache
    def respell(token: Key) -> list[Key]:
        return _respellings(token, lambda form: form in in_phrases or _find(form, keys) >= 0)

    def split(line: str) -> Iterable[Key]:
        return chain.from_iterable(map(respell, next(tokenization.split_all([line]))))

    if in_phrases or not all(isinstance(sentence, str) for sentence in sentences):
        return bags_of(sentences, tokenization.with_tokenizer(split))
    bags = bags_of(sentences, tokenization)  # the same, but split in C
    return _replaced(bags, list(map(respell, bags.words)))


def _warn_of_empty(known: _KnownWords, sentences: Sequence[object]) -> None:
    if len(empty := np.flatnonzero(known.lengths == 0)):
        warn(
            f"{len(empty):,} of {len(sentences):,} sentences have no known word, and get a zero "
            f"vector; the first is {sentences[empty[0]]!r:.80}"
        )


def _find(word: Key, keys: Keys) -> int:
    return keys.find(keys.typed(word))


@lru_cache(1)
def _words_in(phrases: PhraseTable) -> set[str]:
    """Some are no keys, for they never came alone."""
    return {word for scores in phrases.rules.passes for words in scores for word in words}


def _respellings(word: Key, is_known: Callable[[Key], bool]) -> list[Key]:
    """The first of its forms that is known; or else its parts between punctuation, likewise."""
    if is_known(word) or not (bare := _BETWEEN_PUNCTUATION.search(text := str(word))):
        return [word]
    for form in text.lower(), bare[0], bare[0].lower():
        if is_known(form):
            return [form]
    if len(parts := _PART.findall(text)) == 1:
        return [*parts]
    return [key for part in parts for key in _respellings(part, is_known)]


def _replaced(bags: BagsOfWords, spellings: Sequence[Sequence[Key]]) -> BagsOfWords:
    """With the tokens spellings[n] in place of each word n."""
    words, firsts = list(chain.from_iterable(spellings)), np.cumsum([0, *map(len, spellings)])
    ids, starts = ragged_take(firsts, np.arange(len(words), dtype=np.uint32), bags.ids)
    return BagsOfWords(words, ids, starts[bags.offsets])


def _means(known: _KnownWords, weights: Values) -> Floats:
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
            f"{setting('components', components)} would leave nothing; lower it, or give more "
            "varied text"
        )
    return directions.T[:components].astype(np.float32)


def _distinct(means: Floats) -> Integers:
    """The first of each set of equal rows, which one product tells apart."""
    marks = np.einsum("ij,j", means, np.linspace(1, 2, means.shape[1], dtype="f4"))
    return np.unique(marks, return_index=True)[1]


def _document_counts(known: _KnownWords, size: int) -> Integers:
    """For each of `size` rows, the number of sentences that have it."""
    rows = known.rows[known.ids]
    sentences = np.repeat(np.arange(len(known.lengths)), known.lengths)
    return np.bincount(np.unique((sentences * size + rows)[rows >= 0]) % size, minlength=size)
