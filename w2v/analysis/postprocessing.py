"""Linear changes to a whole table. The result keeps its keys, counts, tokenizer and n-grams."""

import numpy as np

from w2v._support.arrays import Values
from w2v._support.options import TRUE_OR_FALSE, whole_number
from w2v.analysis.words import checked, frequencies
from w2v.vectors.linear import Affine, mean_of, principal_axes
from w2v.vectors.vectors import Vectors, table_of


def centre(vectors: Vectors, *, weighted: bool = False) -> Vectors:
    """Take away the mean: that of the keys, or if `weighted`, that of the words of the corpus.

    >>> bool(abs(centre(vectors).matrix.mean(axis=0)).max() < 1e-6)
    True
    """
    weights = _weights(vectors, weighted)
    return Affine(mean_of(vectors.matrix, weights)).of_vectors(vectors)


def pca(vectors: Vectors, dimension: int) -> Vectors:
    """Centre, and keep the `dimension` directions of most variance, the greatest first.

    >>> pca(vectors, 10)["paris"].shape
    (10,)
    """
    dimension = whole_number(1, _dimension_of(vectors)).check("dimension", dimension)
    mean = mean_of(vectors.matrix)
    kept = principal_axes(vectors.matrix, mean).directions[:, :dimension]
    return Affine(mean, kept).of_vectors(vectors)


def remove_top(vectors: Vectors, components: int | None = None) -> Vectors:
    """All-but-the-top (Mu and Viswanath 2018): centre, and project out the top directions.

    By default, one for each 100 dimensions.

    >>> remove_top(vectors, 2).save("without-the-top.w2v")
    """
    dimension = _dimension_of(vectors)
    components = max(1, round(dimension / 100)) if components is None else components
    # Removing as many directions as the rows span would leave only rounding errors.
    spanned = min(dimension, len(vectors) - 1)
    components = whole_number(0, spanned - 1).check("components", components)
    mean = mean_of(vectors.matrix)
    top = principal_axes(vectors.matrix, mean).directions[:, :components]
    return Affine(mean, np.eye(dimension) - top @ top.T).of_vectors(vectors)


def whiten(vectors: Vectors, *, weighted: bool = False) -> Vectors:
    """Centre, and give each principal direction a variance of 1; one that has none stays 0.

    If `weighted`, each key counts by its frequency: Zipfian whitening (Yokoi et al. 2024).

    >>> whiten(vectors, weighted=True).save("white.w2v")
    """
    weights = _weights(vectors, weighted)
    mean = mean_of(vectors.matrix, weights)
    axes = principal_axes(table_of(vectors).stored, mean, weights)
    if weights is None:  # those of a sample
        axes = axes._replace(variances=axes.variances * len(vectors) / (len(vectors) - 1))
    return Affine(mean, axes.whitening()).of_vectors(vectors)


def _dimension_of(vectors: Vectors) -> int:
    if len(checked(vectors)) < 2:
        raise ValueError(f"post-processing needs two vectors or more, not {len(vectors)}")
    return int(vectors.matrix.shape[1])


def _weights(vectors: Vectors, weighted: bool) -> Values | None:
    _dimension_of(vectors)
    return frequencies(table_of(vectors)) if TRUE_OR_FALSE.check("weighted", weighted) else None
